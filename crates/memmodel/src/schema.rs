//! Evens out what structured output does not guarantee.

use serde_json::Value;

/// Gives each choice in the answer the schema's spelling, since models may write "Feedback" for "feedback".
pub(super) fn match_enum_case(answer: &mut Value, schema: &Value) {
    match answer {
        Value::String(given) => {
            let mut choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            if let Some(choice) = choices.find(|choice| choice.eq_ignore_ascii_case(given.trim())) {
                *given = choice.to_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| match_enum_case(item, &schema["items"])),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| match_enum_case(field, &schema["properties"][name]));
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_choices_change_and_only_to_one_of_the_schema() {
        let schema = json!({"properties": {"all": {"items": {"properties": {"kind": {"enum": ["fact"]}}}}}});
        let mut answer =
            json!({"all": [{"kind": "FACT ", "text": "Fact"}, {"kind": "Facts"}], "kind": "Fact"});
        match_enum_case(&mut answer, &schema);
        assert_eq!(
            answer,
            json!({"all": [{"kind": "fact", "text": "Fact"}, {"kind": "Facts"}], "kind": "Fact"})
        );
    }
}
