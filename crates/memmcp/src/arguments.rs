//! Defines the tools' arguments. An unknown one is an error, so that `purge` is refused and not ignored.

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchArguments {
    /// A question, or words that would have been used then. Double quotes mark a phrase. Optional if `since` is given.
    #[serde(default)]
    pub query: String,
    /// 5 by default, and 20 at most.
    pub limit: Option<usize>,
    /// A date such as 2026-03-04, or last-week.
    pub since: Option<String>,
    #[serde(default)]
    pub all_projects: bool,
    /// Order the hits more accurately, which is slower. Use it for a question in plain words.
    #[serde(default)]
    pub rerank: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionsArguments {
    /// Active at or after this time: a date such as 2026-03-04, or yesterday or last-week.
    pub since: Option<String>,
    /// Active up to this time. A date includes that day.
    pub until: Option<String>,
    /// Edited this file, or a file in this folder. The file's name is enough.
    pub file: Option<String>,
    /// Ended on this git branch.
    pub branch: Option<String>,
    /// 10 by default, and 50 at most.
    pub limit: Option<usize>,
    #[serde(default)]
    pub all_projects: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpandArguments {
    /// A hit's or a session's id.
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RememberArguments {
    /// One sentence that makes sense without the conversation.
    pub text: String,
    /// feedback, fact (the default), solution, architecture, project or decision.
    pub kind: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ForgetArguments {
    /// The id of a `memory` hit.
    pub id: String,
}
