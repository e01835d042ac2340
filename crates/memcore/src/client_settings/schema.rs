//! Finds the mistakes for which the client ignores a whole settings file.
//!
//! It checks hundreds of keys, and these are the ones that people write. For the rest, `doctor` compares
//! our memory folder with the one that the client named in its last transcript.

use serde_json::Value;

type Test = fn(&Value) -> bool;

/// Each row has keys, with `/` for nesting, and the test that their values must pass.
const RULES: [(&str, Test); 11] = [
    (
        "$schema agent apiKeyHelper autoMemoryDirectory awsAuthRefresh awsCredentialExport language \
         minimumVersion model otelHeadersHelper outputStyle plansDirectory",
        Value::is_string,
    ),
    (
        "alwaysThinkingEnabled autoCompactEnabled autoDreamEnabled autoMemoryEnabled disableAllHooks \
         enableAllProjectMcpServers fastMode includeCoAuthoredBy includeGitInstructions prefersReducedMotion \
         respectGitignore sandbox/enabled showThinkingSummaries skipDangerousModePermissionPrompt \
         skipWebFetchPreflight spinnerTipsEnabled syntaxHighlightingDisabled verbose voiceEnabled",
        Value::is_boolean,
    ),
    (
        "env extraKnownMarketplaces modelOverrides permissions pluginConfigs sandbox spinnerVerbs worktree",
        Value::is_object,
    ),
    (
        "availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers enabledMcpjsonServers \
         permissions/additionalDirectories permissions/allow permissions/ask permissions/deny",
        Value::is_array,
    ),
    ("cleanupPeriodDays", |days| days.as_f64().is_some_and(|days| days >= 1.0 && days.fract() == 0.0)),
    ("fileSuggestion statusLine", |line| line["type"] == "command" && line["command"].is_string()),
    ("enabledPlugins", |plugins| {
        plugins.as_object().is_some_and(|all| all.values().all(|on| on.is_boolean() || on.is_array()))
    }),
    ("permissions/defaultMode", |mode| {
        is_one_of(mode, "acceptEdits auto bypassPermissions default dontAsk manual plan")
    }),
    ("autoUpdatesChannel", |channel| is_one_of(channel, "latest rc stable")),
    ("defaultShell", |shell| is_one_of(shell, "bash powershell")),
    // A broken Stop hook, say, is only skipped.
    ("hooks/PreToolUse", |groups| {
        groups.as_array().is_none_or(|groups| groups.iter().all(|group| group["hooks"].is_array()))
    }),
];

/// Returns the key of the first value that the client would not accept.
pub(super) fn first_fault(settings: &Value) -> Option<String> {
    let value = |key: &str| key.split('/').try_fold(settings, |table, name| table.get(name));
    let faulty = |(keys, accepts): &(&'static str, Test)| {
        keys.split(' ').find(|key| value(key).is_some_and(|value| !accepts(value)))
    };
    RULES.iter().find_map(faulty).map(|key| key.replace('/', "."))
}

fn is_one_of(value: &Value, names: &str) -> bool {
    names.split(' ').any(|name| value == name)
}
