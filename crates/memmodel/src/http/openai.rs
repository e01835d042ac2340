//! Chat completions, as OpenAI, llama.cpp, Ollama and vLLM serve them.

use serde_json::{Value, json};

use super::{Completion, Dialect, closed_schema};
use crate::Request;

pub(super) struct Chat;

impl Dialect for Chat {
    fn path(&self, base: &str) -> &'static str {
        if base == "/" { "/v1/chat/completions" } else { "/chat/completions" }
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        Vec::from_iter(key.map(|key| ("authorization", format!("Bearer {key}"))))
    }

    fn body(&self, request: &Request, max_tokens: u32) -> Value {
        let schema = closed_schema(request);
        // A local server holds the model to the schema, but does not show it.
        let system =
            format!("{}\nAnswer with one JSON object of this schema:\n{schema}", request.system_prompt);
        json!({
            "model": request.model,
            "max_tokens": max_tokens,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.input}],
            "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
        })
    }

    /// OpenAI's newer models have another name for the limit, and some servers take no schema.
    fn simplify(&self, body: &mut Value, refusal: &str) -> bool {
        if refusal.contains("max_completion_tokens")
            && let Some(limit) = body.as_object_mut().and_then(|body| body.remove("max_tokens"))
        {
            body["max_completion_tokens"] = limit;
            return true;
        }
        if !["response_format", "json_schema", "json_object"].iter().any(|word| refusal.contains(word)) {
            return false;
        }
        if body["response_format"]["type"] == "json_schema" {
            body["response_format"] = json!({"type": "json_object"});
            return true;
        }
        body.as_object_mut().and_then(|body| body.remove("response_format")).is_some()
    }

    fn read(&self, reply: &Value) -> Completion {
        let (choice, usage) = (&reply["choices"][0], &reply["usage"]);
        let refusal = choice["message"]["refusal"].as_str().unwrap_or_default();
        Completion {
            text: choice["message"]["content"].as_str().unwrap_or_default().to_owned(),
            is_declined: choice["finish_reason"] == "content_filter" || !refusal.is_empty(),
            is_cut_short: choice["finish_reason"] == "length",
            tokens: usage["prompt_tokens"].as_f64().zip(usage["completion_tokens"].as_f64()),
        }
    }
}
