//! Manages the rules in the client's settings.json that let Claude look things up and add to global memory unasked.
//! A receipt names what we added, so that a rule the user wrote is never removed.

use std::path::PathBuf;

use jsonc_parser::cst::{CstNode, CstObject};
use jsonc_parser::json;
use memcore::files::{self, TextFile};
use memcore::{Environment, Layout, platform};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json_file::{JsonFile, member};
use crate::{Error, Result};

const RECEIPT: &str = "setup.json";
const BACKUP: &str = "settings.before-setup.json";
/// No flag or argument makes these change memory or settings, call a model or use the network. `rules` has
/// subcommands that do, so it is allowed only by itself.
const READ_ONLY: [&str; 13] = [
    "search *",
    "sessions *",
    "expand *",
    "show *",
    "why *",
    "history *",
    "decisions *",
    "brief *",
    "preferences *",
    "stats *",
    "log *",
    "rules",
    "rules test *",
];
/// The client asks before Claude loads a skill that allows commands. This one allows only some of those above.
const RECALL_SKILL: &str = "Skill(memcore:memory-recall)";

#[derive(Default, Serialize, Deserialize)]
struct Receipt {
    rules: Vec<String>,
    made_file: bool,
    made_permissions: bool,
    made_allow: bool,
}

/// Reads the user's settings.json and its values. Fails unless rules could be added to it.
pub fn read_settings(layout: &Layout) -> Result<(JsonFile, Value)> {
    let file = JsonFile::read(layout.client_settings())?;
    let is_sound = |rules: &Value| rules.is_object() && rules.get("allow").is_none_or(Value::is_array);
    // It is parsed as any value, since the parser's message for a wrong type would quote the file.
    let cause = match serde_json::from_str::<Value>(file.text()) {
        Err(error) => error.to_string(),
        Ok(values) if !values.is_object() => "it is not an object".into(),
        Ok(values) if values.get("permissions").is_none_or(is_sound) => return Ok((file, values)),
        Ok(_) => "permissions.allow is not a list".into(),
    };
    Err(Error::new(format!("{} is invalid ({cause}) and was left alone", file.path.display()), "Correct it."))
}

/// Lists those of our rules that the settings lack.
pub fn missing_rules(settings: &Value, layout: &Layout, environment: &Environment) -> Vec<String> {
    let home = environment.home();
    // In a rule, one slash starts at the settings file's folder, and two at the root.
    let read = |path: PathBuf| match home.as_ref().and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) => format!("Read(~/{})", files::slashed(rest)),
        None => format!("Read(/{})", platform::to_shell_path(&path)),
    };
    // An `Edit` rule would do nothing: the client asks before any edit of a rules file. Our command's
    // additions are redacted, recorded and undoable.
    let commands = |tool| {
        let allowed = ["remember --global *"].into_iter().chain(READ_ONLY);
        allowed.map(move |command| format!("{tool}(claude-memory {command})"))
    };
    let shells = ["Bash"].into_iter().chain(platform::HAS_POWERSHELL.then_some("PowerShell"));
    [read(layout.global_memory()), read(layout.global_archive())]
        .into_iter()
        .chain(shells.flat_map(commands))
        .chain([RECALL_SKILL.into()])
        .filter(|rule| !is_allowed(settings, rule))
        .collect()
}

/// Adds the missing rules.
pub fn grant(layout: &Layout, environment: &Environment) -> Result<()> {
    let (file, settings) = read_settings(layout)?;
    let missing = missing_rules(&settings, layout, environment);
    if missing.is_empty() {
        return Ok(());
    }
    files::ensure_writable(&file.path)?;
    let mut receipt: Receipt = files::read_cache(&layout.data().join(RECEIPT));
    receipt.rules.retain(|rule| !missing.contains(rule));
    receipt.rules.extend(missing.iter().cloned());
    receipt.made_file |= file.bytes().is_none();
    receipt.made_permissions |= settings["permissions"].is_null();
    receipt.made_allow |= settings["permissions"]["allow"].is_null();
    let text = file.edited(|root| {
        let permissions =
            member(root, "permissions").unwrap_or_else(|| root.append("permissions", json!({})));
        let permissions = permissions.object_value()?;
        let allow = member(&permissions, "allow").unwrap_or_else(|| permissions.append("allow", json!([])));
        let rules = allow.array_value()?;
        rules.ensure_multiline();
        missing.into_iter().for_each(|rule| drop(rules.append(rule.into())));
        Some(())
    })?;

    if let Some(bytes) = file.bytes() {
        files::replace_cache(&layout.data().join(BACKUP), &bytes)?;
    }
    // The receipt first: after a crash it may name a rule that is not there, but it misses none.
    files::replace_cache(&layout.data().join(RECEIPT), serde_json::json!(receipt).to_string().as_bytes())?;
    file.save(Some(&text))
}

/// Removes the rules that `grant` added, and returns them.
pub fn revoke(layout: &Layout) -> Result<Vec<String>> {
    let (file, settings) = read_settings(layout)?;
    let mut receipt: Receipt = files::read_cache(&layout.data().join(RECEIPT));
    receipt.rules.retain(|rule| is_allowed(&settings, rule));
    if !receipt.rules.is_empty() {
        let text = file.edited(|root| remove_rules(root, &receipt))?;
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap_or_default();
        let (left, backup) = (parse(&text), TextFile::read_text(&layout.data().join(BACKUP)));
        match backup {
            _ if receipt.made_file && left == serde_json::json!({}) => file.save(None),
            // If nothing else has changed since, the list gets its own layout back too.
            Ok(backup) if parse(&backup) == left => file.save(Some(&backup)),
            // A file that we made keeps the layout that the client gives it.
            _ if receipt.made_file => file.save(Some(&text.replace(text.trim(), &format!("{left:#}")))),
            _ => file.save(Some(&text)),
        }?;
    }
    files::remove_if_present(&layout.data().join(RECEIPT))?;
    files::remove_if_present(&layout.data().join(BACKUP))?;
    Ok(receipt.rules)
}

/// Removes the receipt's rules, and then the list and the table that we made for them if those are empty.
fn remove_rules(root: &CstObject, receipt: &Receipt) -> Option<()> {
    let permissions = member(root, "permissions")?;
    let allow = member(&permissions.object_value()?, "allow")?;
    for rule in &receipt.rules {
        let is_it = |node: &CstNode| node.to_serde_value().is_some_and(|allowed| allowed == *rule);
        allow.array_value()?.elements().into_iter().filter(is_it).take(1).for_each(CstNode::remove);
    }
    if receipt.made_allow && allow.array_value()?.elements().is_empty() {
        allow.remove();
    }
    if receipt.made_permissions && permissions.object_value()?.properties().is_empty() {
        permissions.remove();
    }
    Some(())
}

fn is_allowed(settings: &Value, rule: &str) -> bool {
    settings["permissions"]["allow"].as_array().is_some_and(|rules| rules.contains(&rule.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns settings.json after a grant, and after a revocation that follows the user's `edit`.
    fn granted_and_revoked(text: &str, edit: fn(&str) -> String) -> [String; 2] {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::from_iter([(memcore::platform::HOME_VARIABLE, home.path())]);
        let layout = Layout::from_environment(&environment).unwrap();
        let path = layout.client_settings();
        files::replace_cache(&path, text.as_bytes()).unwrap();
        grant(&layout, &environment).unwrap();
        let granted = fs_err::read_to_string(&path).unwrap();
        assert_eq!(missing_rules(&read_settings(&layout).unwrap().1, &layout, &environment), [""; 0]);
        fs_err::write(&path, edit(&granted)).unwrap();
        let shells = if cfg!(windows) { 2 } else { 1 };
        assert_eq!(revoke(&layout).unwrap().len(), shells * (READ_ONLY.len() + 1) + 3);
        [granted, fs_err::read_to_string(&path).unwrap()]
    }

    #[test]
    fn the_users_other_bytes_stay() {
        let text = "\u{feff}{\r\n\t\"a\" : [1.50, \"\\u00e9\"]\r\n}\r\n";
        let [granted, revoked] = granted_and_revoked(text, |text| text.replace("1.50", "2.50"));
        assert!(granted.starts_with(text.trim_end_matches(['\r', '\n', '}'])), "{granted}");
        assert_eq!(granted.matches('\n').count(), granted.matches("\r\n").count());
        assert_eq!(revoked, text.replace("1.50", "2.50"));
    }

    #[test]
    fn a_file_that_has_not_changed_since_is_put_back_as_it_was() {
        let twice = r#"{"permissions": {"allow": ["a"]}, "permissions": {"allow": ["b"]}}"#;
        for text in ["{}", r#"{"permissions":{}}"#, r#"{"permissions": {"allow": []}}"#, twice] {
            assert_eq!(granted_and_revoked(text, str::to_owned)[1], text);
        }
    }
}
