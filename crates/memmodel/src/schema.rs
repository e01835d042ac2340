//! Makes the JSON schema of an answer from its type.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, json_schema};
use serde_json::{Map, Value, json};

/// Returns the schema in the plain form that every provider takes: with no references, nulls or alternatives.
pub fn schema_of<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::default()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    settings.with_transform(RecursiveTransform(simplify)).into_generator().root_schema_for::<A>().to_value()
}

fn simplify(schema: &mut Schema) {
    if let Some(Value::Array(variants)) = schema.remove("oneOf") {
        *schema = merge_variants(&variants);
    }
    let Some(schema) = schema.as_object_mut() else { return };
    // A field's doc comment is for the model, and a type's is for us.
    let is_object = schema.contains_key("properties");
    schema.retain(|key, _| key != "title" && key != "default" && !(is_object && key == "description"));
    if let Some(Value::Array(types)) = schema.get("type").filter(|types| types[1] == "null") {
        schema["type"] = types[0].clone();
    }
}

/// Makes one object of an enum's variants. It has all their fields, and requires those that all of them do.
fn merge_variants(variants: &[Value]) -> Schema {
    let mut properties = Map::new();
    for variant in variants {
        // A new field goes before the next one of its variant, so that the model writes them in their order.
        let mut next = properties.len();
        for (name, field) in variant["properties"].as_object().into_iter().flatten().rev() {
            if let Some(known) = properties.keys().position(|known| known == name) {
                next = known;
            } else if field.get("const").is_some() {
                let tags =
                    Value::from_iter(variants.iter().map(|other| other["properties"][name]["const"].clone()));
                properties.shift_insert(0, name.clone(), json!({"type": "string", "enum": tags}));
            } else {
                properties.shift_insert(next, name.clone(), field.clone());
            }
        }
    }
    let mut required: Vec<Value> = properties.keys().map(|name| json!(name)).collect();
    for variant in variants {
        required.retain(|name| variant["required"].as_array().is_some_and(|all| all.contains(name)));
    }
    json_schema!({"type": "object", "properties": properties, "required": required})
}

/// Gives each choice in the answer the schema's spelling, since models may write "Feedback" for "feedback".
pub(crate) fn match_enum_case(answer: &mut Value, schema: &Value) {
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
