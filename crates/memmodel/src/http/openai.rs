//! Chat completions, as OpenAI, llama.cpp, Ollama and vLLM serve them.

use memcore::settings::Address;
use serde_json::{Value, json};

use super::dialect::{Completion, Dialect, Ending, closed_schema};
use crate::Request;

pub(super) struct Chat {
    has_path_in_address: bool,
}

impl Chat {
    pub fn at(address: &Address) -> Self {
        Self { has_path_in_address: address.as_str().split('/').count() > 3 }
    }
}

impl Dialect for Chat {
    fn path(&self) -> &'static str {
        if self.has_path_in_address { "/chat/completions" } else { "/v1/chat/completions" }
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
        let choice = &reply["choices"][0];
        Completion {
            text: choice["message"]["content"].as_str().unwrap_or_default().to_owned(),
            ending: match choice["finish_reason"].as_str() {
                Some("length") => Ending::CutShort,
                Some("content_filter") => Ending::Declined,
                _ if choice["message"]["refusal"].as_str().is_some_and(|words| !words.is_empty()) => {
                    Ending::Declined
                }
                _ => Ending::Finished,
            },
            tokens: reply["usage"]["prompt_tokens"]
                .as_f64()
                .zip(reply["usage"]["completion_tokens"].as_f64()),
        }
    }
}
