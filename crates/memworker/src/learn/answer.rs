//! The form of a learning call's answer. The doc comments on fields are part of the schema that the model reads.

use memcore::memory::{Category, Scope};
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
}

impl Claim {
    pub fn alternatives(&self) -> String {
        let list =
            self.alternatives.as_array().map_or(std::slice::from_ref(&self.alternatives), Vec::as_slice);
        list.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
