//! Calls providers over HTTP. A `Dialect` holds what differs between their APIs.

mod answer;
mod anthropic;
mod model;
mod openai;

use serde_json::Value;

use crate::Request;
pub(crate) use model::HttpModel;

/// Writes one provider's requests, and reads its replies.
trait Dialect {
    /// Returns what to add to the user's address, whose own path is `base`.
    fn path(&self, base: &str) -> &'static str;
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;
    fn body(&self, request: &Request, max_tokens: u32) -> Value;
    /// Changes the body so that a server which has refused it with these words may take it.
    fn simplify(&self, body: &mut Value, refusal: &str) -> bool;
    fn read(&self, reply: &Value) -> Completion;
}

struct Completion {
    text: String,
    is_declined: bool,
    is_cut_short: bool,
    /// The tokens of input and output, if the server counts them.
    tokens: Option<(f64, f64)>,
}

/// Returns the schema with no room for other fields, as structured output demands.
/// Required fields come first, since Claude may skip an optional one that stands before them.
fn closed_schema(request: &Request) -> Value {
    fn close(schema: &mut Value) {
        let Some(fields) = schema.as_object_mut() else { return };
        // The one field with two types is a text or a list, and a text will do.
        if fields.get("type").is_some_and(Value::is_array) {
            fields.insert("type".into(), "string".into());
            fields.remove("items");
        }
        fields.get_mut("items").into_iter().for_each(close);
        let required = fields.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        if let Some(properties) = fields.get_mut("properties").and_then(Value::as_object_mut) {
            properties.values_mut().for_each(close);
            let mut in_order = Vec::from_iter(std::mem::take(properties));
            in_order.sort_by_key(|(name, _)| !required.iter().any(|required| required == name));
            properties.extend(in_order);
            fields.insert("additionalProperties".into(), false.into());
        }
    }
    let mut schema = serde_json::from_str(&request.schema).unwrap_or_default();
    close(&mut schema);
    schema
}
