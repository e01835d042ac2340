//! Describes entries, their changes, their rules and their place in the brief for the page.

use memapi::{EntryView, Error, HistoryItem, Memory, Result, RuleView, Step};
use membrief::Host;
use memcore::memory::{LOAD_LIMIT, PIN, Scope};
use serde_json::{Value, json};

use crate::diff;
use crate::markdown::{self, Node};

const CHANGES: usize = 200;
const ARCHIVED_ENTRIES: usize = 200;
/// The page lists only the memories that come with their Markdown.
const BRIEF_ROWS: usize = 100;

pub(super) fn list(memory: &Memory) -> Result<Value> {
    let (live, mut archives) = (memory.show(&Scope::ALL, false)?, memory.show(&Scope::ALL, true)?);
    let mut archived = archives.take_archived(&live);
    let older = archived.drain(archived.len().min(ARCHIVED_ENTRIES)..).count();
    let warnings: Vec<String> = live.errors.iter().chain(&archives.errors).map(Error::to_string).collect();
    let files = live.files.iter().map(|file| {
        json!({"scope": file.scope, "path": file.path, "size": file.size, "entries": described(&file.entries)})
    });
    Ok(json!({
        "files": Value::from_iter(files), "archived": described(&archived), "older": older,
        "limit": LOAD_LIMIT, "auto_memory": memory.has_auto_memory(), "warnings": warnings,
    }))
}

pub(super) fn one(memory: &Memory, id: &str) -> Result<Value> {
    let provenance = memory.why(id)?;
    let files = memory.show(&[provenance.scope], false)?.files.into_iter();
    let copies =
        Vec::from_iter(files.flat_map(|file| file.entries).filter(|entry| entry.id == provenance.id));
    let step = |step: Step| json!({"diff": diff::words(&step.before, &step.after), "step": step});
    Ok(json!({
        "entry": provenance, "copies": copies, "markdown": formatted(&provenance.record.text),
        "topic": provenance.topic, "topic_markdown": provenance.topic.as_deref().map(markdown::parse),
        "changes": Value::from_iter(memory.steps(&provenance.id)?.into_iter().map(step)),
    }))
}

pub(super) fn history(memory: &Memory) -> Result<Value> {
    let history = memory.history(CHANGES)?;
    let describe = |change: &HistoryItem| {
        let mut described = json!(change);
        for (at, line) in change.summary.lines.iter().enumerate() {
            let diff = memory.rewording(change.id, line)?.map(|(before, after)| diff::words(&before, &after));
            described["lines"][at]["diff"] = json!(diff);
            described["lines"][at]["markdown"] = json!(formatted(&line.text));
        }
        Ok(described)
    };
    let changes = history.changes.iter().map(describe).collect::<Result<Value>>()?;
    Ok(json!({"changes": changes, "older": history.older}))
}

pub(super) fn rules(memory: &Memory) -> Result<Value> {
    let rules = memory.rules()?;
    let described = rules.rules.iter().map(|rule: &RuleView| with_markdown(json!(rule), &rule.text));
    Ok(json!({"enabled": rules.enabled, "rules": Value::from_iter(described), "warnings": rules.warnings}))
}

pub(super) fn brief(memory: &Memory) -> Result<Value> {
    let mut brief = json!(memory.brief(Host::ClaudeCode)?);
    for judged in brief["memories"].as_array_mut().into_iter().flatten().take(BRIEF_ROWS) {
        judged["markdown"] = json!(formatted(judged["text"].as_str().unwrap_or_default()));
    }
    Ok(brief)
}

fn described(entries: &[EntryView]) -> Value {
    entries.iter().map(|entry| with_markdown(json!(entry), &entry.text)).collect()
}

fn with_markdown(mut object: Value, entry_text: &str) -> Value {
    object["markdown"] = json!(formatted(entry_text));
    object
}

/// The page shows a pin as a badge.
fn formatted(entry_text: &str) -> Vec<Node> {
    markdown::parse(entry_text.trim_start_matches(PIN))
}
