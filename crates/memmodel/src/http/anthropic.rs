//! The Anthropic Messages API.

use serde_json::{Value, json};

use super::{Completion, Dialect, closed_schema};
use crate::Request;
use crate::price::full_model_name;

/// Parts of the names of older models, which refuse a request that sets an effort.
const WITHOUT_EFFORT: [&str; 6] = ["claude-3", "haiku-4", "sonnet-4-5", "opus-4-1", "-4-0", "-4-2025"];

pub(super) struct Messages;

impl Dialect for Messages {
    fn path(&self, base: &str) -> &'static str {
        if base.ends_with("/v1") { "/messages" } else { "/v1/messages" }
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.into()));
        [("anthropic-version", "2023-06-01".into())].into_iter().chain(key).collect()
    }

    fn body(&self, request: &Request, max_tokens: u32) -> Value {
        let model = full_model_name(&request.model);
        let mut config = json!({"format": {"type": "json_schema", "schema": closed_schema(request)}});
        if !WITHOUT_EFFORT.iter().any(|part| model.contains(part)) {
            config["effort"] = request.effort().into();
        }
        json!({
            "model": model,
            "max_tokens": max_tokens,
            "system": request.system_prompt,
            "messages": [{"role": "user", "content": request.input}],
            "output_config": config,
        })
    }

    /// An older model or a gateway gets no effort, or the schema as a tool. The prompt asks for that tool,
    /// because current models refuse a forced `tool_choice`.
    fn simplify(&self, body: &mut Value, refusal: &str) -> bool {
        let says = |word: &str| refusal.to_lowercase().contains(word);
        let Some(config) = body.get_mut("output_config").and_then(Value::as_object_mut) else { return false };
        if says("effort") {
            return config.remove("effort").is_some();
        }
        if !["output_config", "format", "schema", "structured"].into_iter().any(says) {
            return false;
        }
        let schema = body["output_config"]["format"]["schema"].take();
        body.as_object_mut().and_then(|body| body.remove("output_config"));
        body["tools"] =
            json!([{"name": "answer", "description": "Takes the answer.", "input_schema": schema}]);
        let prompt = body["system"].as_str().unwrap_or_default();
        body["system"] = format!("{prompt}\nGive your answer by calling the `answer` tool once.").into();
        true
    }

    fn read(&self, reply: &Value) -> Completion {
        let blocks = || reply["content"].as_array().into_iter().flatten();
        let tool_input =
            blocks().find(|block| block["type"] == "tool_use").map(|block| block["input"].to_string());
        let tokens = |name: &str| reply["usage"][name].as_f64();
        // A gateway may cache the prompt, and cached tokens are counted apart.
        let cached: f64 =
            ["cache_read_input_tokens", "cache_creation_input_tokens"].into_iter().filter_map(tokens).sum();
        let stop_reason = &reply["stop_reason"];
        Completion {
            text: tool_input.unwrap_or_else(|| blocks().filter_map(|block| block["text"].as_str()).collect()),
            is_declined: stop_reason == "refusal",
            is_cut_short: stop_reason == "max_tokens" || stop_reason == "model_context_window_exceeded",
            tokens: tokens("input_tokens").map(|new| new + cached).zip(tokens("output_tokens")),
        }
    }
}
