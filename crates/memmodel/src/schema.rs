//! Makes the JSON schema of an answer from its type.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value, json};

/// Returns the schema in the plain form that every provider takes: with no references, nulls or alternatives.
pub fn schema_of<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::default()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let simplify = RecursiveTransform(|schema: &mut schemars::Schema| {
        schema.as_object_mut().into_iter().for_each(simplify)
    });
    settings.with_transform(simplify).into_generator().into_root_schema_for::<A>().to_value()
}

fn simplify(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(variants)) = schema.remove("oneOf") {
        *schema = merge_variants(&variants);
    }
    // A field's doc comment is for the model, and a type's is for us.
    let is_object = schema.contains_key("properties");
    schema.retain(|key, _| key != "title" && key != "default" && !(is_object && key == "description"));
    if let Some(Value::Array(types)) = schema.get("type").filter(|types| types[1] == "null") {
        schema["type"] = types[0].clone();
    }
}

/// Makes one object of an enum's variants. It has all their fields, and requires those that all of them do.
fn merge_variants(variants: &[Value]) -> Map<String, Value> {
    let mut properties = Map::new();
    for variant in variants {
        let mut next = 0;
        for (name, field) in variant["properties"].as_object().into_iter().flatten() {
            let choices =
                || variants.iter().map(|variant| &variant["properties"][name]["const"]).collect::<Vec<_>>();
            let known = properties.keys().position(|known| known == name);
            if known.is_none() {
                let is_tag = field.get("const").is_some();
                properties.shift_insert(
                    next,
                    name.clone(),
                    if is_tag { json!({"type": "string", "enum": choices()}) } else { field.clone() },
                );
            }
            next = known.unwrap_or(next) + 1;
        }
    }
    let requires = |variant: &Value, name: &str| {
        variant["required"].as_array().is_some_and(|all| all.contains(&json!(name)))
    };
    let required: Vec<&String> =
        properties.keys().filter(|name| variants.iter().all(|variant| requires(variant, name))).collect();
    let required = json!(required);
    Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), properties.into()),
        ("required".into(), required),
    ])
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
