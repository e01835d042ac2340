//! The Anthropic Messages API.

use memcore::settings::Address;
use memworker::remote::Request;
use serde_json::{Value, json};

use super::{Completion, Dialect, closed_schema};

/// Each family's short name, which only the client knows, with a model and its price for a million tokens of input.
const FAMILIES: [(&str, &str, f64); 3] = [
    ("haiku", "claude-haiku-5-5", 1.0),
    ("sonnet", "claude-sonnet-5-5", 3.0),
    ("opus", "claude-opus-5-6", 5.0),
];

pub(super) struct Messages {
    has_version_in_address: bool,
}

pub(super) fn input_price(model: &str) -> Option<f64> {
    FAMILIES.iter().find(|(family, ..)| model.contains(family)).map(|(.., price)| *price)
}

impl Messages {
    pub fn at(address: &Address) -> Self {
        Self { has_version_in_address: address.as_str().ends_with("/v1") }
    }
}

impl Dialect for Messages {
    fn path(&self) -> &'static str {
        if self.has_version_in_address { "/messages" } else { "/v1/messages" }
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        [("anthropic-version", "2023-06-01".into())]
            .into_iter()
            .chain(key.map(|key| ("x-api-key", key.into())))
            .collect()
    }

    fn body(&self, request: &Request, max_tokens: u32) -> Value {
        json!({
            "model": FAMILIES.iter().find(|(family, ..)| *family == request.model).map_or(request.model.as_str(), |(_, model, _)| model),
            "max_tokens": max_tokens,
            "system": request.system_prompt,
            "messages": [{"role": "user", "content": request.input}],
            "output_config": {"format": {"type": "json_schema", "schema": closed_schema(request)}},
        })
    }

    /// An older model or a gateway gets the schema as a tool that it must call.
    fn simplify(&self, body: &mut Value, refusal: &str) -> bool {
        let is_about_format = ["output_config", "format", "schema", "structured"]
            .iter()
            .any(|word| refusal.to_lowercase().contains(word));
        let Some(mut config) =
            body.as_object_mut().filter(|_| is_about_format).and_then(|body| body.remove("output_config"))
        else {
            return false;
        };
        body["tools"] = json!([{"name": "answer", "description": "Takes the answer.", "input_schema": config["format"]["schema"].take()}]);
        body["tool_choice"] = json!({"type": "tool", "name": "answer"});
        true
    }

    fn read(&self, reply: &Value) -> Completion {
        let blocks = || reply["content"].as_array().into_iter().flatten();
        let tool_input =
            blocks().find(|block| block["type"] == "tool_use").map(|block| block["input"].to_string());
        Completion {
            text: tool_input.unwrap_or_else(|| blocks().filter_map(|block| block["text"].as_str()).collect()),
            was_cut_short: reply["stop_reason"] == "max_tokens",
            tokens: reply["usage"]["input_tokens"].as_f64().zip(reply["usage"]["output_tokens"].as_f64()),
        }
    }
}
