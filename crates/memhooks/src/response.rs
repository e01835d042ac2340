//! A hook's answer in the JSON form, which can carry text for both the model and the user.

use serde_json::{Map, json};

#[derive(Default)]
pub struct Response {
    /// For the model.
    pub context: String,
    /// For the user.
    pub notice: String,
}

impl Response {
    /// Empty when there is nothing to say.
    pub fn to_json(&self, event: &str) -> String {
        let mut output = Map::new();
        if !self.context.is_empty() {
            output.insert(
                "hookSpecificOutput".into(),
                json!({"hookEventName": event, "additionalContext": self.context}),
            );
        }
        if !self.notice.is_empty() {
            output.insert("systemMessage".into(), json!(self.notice));
        }
        if output.is_empty() { String::new() } else { format!("{}\n", json!(output)) }
    }
}
