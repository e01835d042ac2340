//! Lists the variables that decide who pays for a model call, and where its text goes.

use std::collections::BTreeMap;

use memcore::{Environment, text};

/// A variable whose name starts with one of these sends calls to a cloud provider or a gateway.
const SWITCHES: [&str; 6] = [
    "CLAUDE_CODE_USE_ANTHROPIC_",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_GATEWAY",
    "CLAUDE_CODE_USE_MANTLE",
    "CLAUDE_CODE_USE_VERTEX",
];
/// These count only while a switch is on, since people also set them for their own work.
const CLOUD_PREFIXES: [&str; 7] =
    ["AWS_", "AZURE_", "CLOUDSDK_", "CLOUD_ML_", "GCLOUD_", "GOOGLE_", "VERTEX_REGION_"];
const LOGIN_PREFIXES: [&str; 8] = [
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CUSTOM_OAUTH_URL",
    "CLAUDE_CODE_HOST_CREDS_FILE",
    "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
    OAUTH_TOKEN,
    "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR",
    "CLAUDE_SECURESTORAGE_CONFIG_DIR",
];
/// An `ANTHROPIC_` variable with one of these words chooses no account. Any other one might.
const HARMLESS: [&str; 4] = ["ADMIN", "BETAS", "LOG", "MODEL"];

/// Version 0.1.0 told accounts apart by these alone. Its hashes are stored, so the list is frozen.
const RELEASED_VARIABLES: [&str; 14] = [
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_FOUNDRY_API_KEY",
    "ANTHROPIC_FOUNDRY_BASE_URL",
    "ANTHROPIC_FOUNDRY_RESOURCE",
    "ANTHROPIC_VERTEX_BASE_URL",
    "ANTHROPIC_VERTEX_PROJECT_ID",
    "AWS_BEARER_TOKEN_BEDROCK",
    "AWS_PROFILE",
    "CLAUDE_CODE_USE_BEDROCK",
    "CLAUDE_CODE_USE_FOUNDRY",
    "CLAUDE_CODE_USE_VERTEX",
];

pub(super) const API_KEY: &str = "ANTHROPIC_API_KEY";
pub(super) const OAUTH_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";

pub(super) type Variables = BTreeMap<String, String>;

/// Returns the variables that choose an account.
pub(super) fn account_variables(environment: &Environment) -> Variables {
    let starts_with = |name: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_switch = |name: &str| starts_with(name, &SWITCHES) && environment.is_on(name);
    let uses_cloud = environment.texts().any(|(name, _)| is_switch(name));
    let chooses = |name: &str| {
        is_switch(name)
            || starts_with(name, &LOGIN_PREFIXES)
            || name.starts_with("ANTHROPIC_") && !name.split('_').any(|word| HARMLESS.contains(&word))
            || uses_cloud && starts_with(name, &CLOUD_PREFIXES)
    };
    let mut chosen = Variables::new();
    for (name, value) in environment.texts().filter(|(name, value)| !value.is_empty() && chooses(name)) {
        chosen.insert(name.into(), if is_switch(name) { "1" } else { value }.into());
    }
    chosen
}

/// Returns a hash of the variables that choose an account. Each account's worker is named by it.
pub fn worker_id(environment: &Environment) -> String {
    let mut others = account_variables(environment);
    others.retain(|name, _| !RELEASED_VARIABLES.contains(&name.as_str()));
    let add = |hash, (name, value)| text::fingerprint(format!("{hash}\0{name}={value}"));
    others.into_iter().fold(released_hash(environment), add)
}

pub(super) fn released_hash(environment: &Environment) -> String {
    let values = RELEASED_VARIABLES.map(|name| environment.text(name).unwrap_or_default());
    text::fingerprint(values.join("\0"))
}

/// Tells whether the variables hold a credential, so that calls need no stored login.
pub(super) fn has_credential(variables: &Variables) -> bool {
    variables.keys().any(|name| {
        [API_KEY, "ANTHROPIC_AUTH_TOKEN", OAUTH_TOKEN].contains(&name.as_str())
            || name.starts_with("CLAUDE_CODE_USE_")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(variables: &[(&str, &str)]) -> String {
        Vec::from_iter(account_variables(&variables.iter().copied().collect()).into_keys()).join(" ")
    }

    #[test]
    fn models_idle_switches_and_cloud_variables_without_a_switch_choose_nothing() {
        let idle = [
            ("ANTHROPIC_MODEL", "opus"),
            ("ANTHROPIC_DEFAULT_OPUS_MODEL_NAME", "Opus"),
            ("ANTHROPIC_API_KEY", ""),
            ("CLAUDE_CODE_USE_MANTLE", "0"),
            ("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1"),
            ("AWS_PROFILE", "work"),
        ];
        assert_eq!(names(&idle), "");
        let on =
            [("CLAUDE_CODE_USE_ANTHROPIC_AWS", "true"), ("AWS_PROFILE", "work"), ("ANTHROPIC_LOGIN", "x")];
        assert_eq!(names(&on), "ANTHROPIC_LOGIN AWS_PROFILE CLAUDE_CODE_USE_ANTHROPIC_AWS");
    }
}
