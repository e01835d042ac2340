//! The form of a learning call's answer. The doc comments on fields are part of the schema that the model reads.

use memcore::memory::{Category, Scope};
use memrules::{Before, Trigger};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Answer {
    #[schemars(with = "Vec<Operation>")]
    pub operations: Vec<Value>,
    pub journal: Option<Vec<String>>,
    pub left_off: Option<String>,
    pub blockers: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Operation {
    Add {
        #[schemars(with = "Option<String>", extend("enum" = Scope::ALL))]
        scope: Option<Scope>,
        #[schemars(with = "Option<String>", extend("enum" = Category::ALL))]
        kind: Option<Category>,
        #[serde(flatten)]
        claim: Claim,
    },
    Supersede {
        /// A handle such as e3
        entry: String,
        #[serde(flatten)]
        claim: Claim,
    },
    Confirm {
        entry: String,
    },
    Merge {
        /// The handles to merge
        entries: Vec<String>,
        text: String,
    },
    Archive {
        entry: String,
        evidence: Option<String>,
        reason: Option<String>,
    },
    Trigger {
        entry: String,
        evidence: Option<String>,
        #[schemars(with = "Option<ProposedTrigger>")]
        trigger: Value,
    },
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Claim {
    pub text: String,
    /// An exact quotation from one message
    pub evidence: Option<String>,
    pub tags: Option<Vec<String>>,
    pub detail: Option<String>,
    pub why: Option<String>,
    #[serde(default)]
    #[schemars(extend("type" = ["string", "array"], "items" = {"type": "string"}))]
    alternatives: Value,
    #[serde(default)]
    #[schemars(with = "Option<ProposedTrigger>")]
    pub trigger: Value,
}

/// It is decoded apart from its claim, so that a bad trigger does not cost the entry.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ProposedTrigger {
    before: Option<String>,
    #[serde(alias = "before-edit")]
    before_edit: Option<String>,
    #[serde(alias = "before-tool")]
    before_tool: Option<String>,
    #[serde(alias = "before-finish")]
    before_finish: Option<String>,
    #[serde(default, alias = "unless-has")]
    #[schemars(with = "Option<String>")]
    unless_has: Value,
    #[serde(default, alias = "unless-ran")]
    #[schemars(with = "Option<String>")]
    unless_ran: Value,
    #[serde(default, alias = "unless-edited")]
    #[schemars(with = "Option<String>")]
    unless_edited: Value,
    block: Option<bool>,
}

impl Answer {
    pub fn has_trigger(&self) -> bool {
        self.operations.iter().any(|operation| is_given(&operation["trigger"]))
    }
}

impl ProposedTrigger {
    /// Returns the trigger that a model has written, if it is a valid one.
    pub fn checked(written: Value) -> Option<Trigger> {
        let this: Self = serde_json::from_value(written).ok()?;
        let given = |value: Option<String>| value.filter(|value| !value.is_empty());
        let mut befores = (given(this.before).map(Before::Command).into_iter())
            .chain(given(this.before_edit).map(Before::Edit))
            .chain(given(this.before_tool).map(Before::Tool))
            .chain(given(this.before_finish).map(Before::Finish));
        let before = befores.next().filter(|_| befores.next().is_none())?;
        let [unless_has, unless_ran, unless_edited] = [this.unless_has, this.unless_ran, this.unless_edited]
            .map(|value| texts(&value).filter(|text| !text.is_empty()).map(str::to_owned).collect());
        Trigger { before, unless_has, unless_ran, unless_edited, block: this.block == Some(true) }
            .checked()
            .ok()
    }
}

/// Models fill a field that they do not need with `null`, `{}` or empty texts.
pub(super) fn is_given(trigger: &Value) -> bool {
    match trigger {
        Value::Object(fields) => fields.values().flat_map(texts).any(|text| !text.is_empty()),
        other => texts(other).any(|text| !text.is_empty()),
    }
}

/// Lists the texts of a value that is either one text or a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

impl Claim {
    pub fn alternatives(&self) -> String {
        texts(&self.alternatives).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
