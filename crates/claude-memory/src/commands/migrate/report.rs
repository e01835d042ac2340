//! The plan as people read it.

use super::plan::Plan;
use super::step::{Carried, Step};
use crate::output::{FAINT, STRONG, paint, printable};

const LINE_CHARS: usize = 100;

pub fn lines(plan: &Plan) -> Vec<String> {
    let names: Vec<&str> = plan.tools.iter().map(|tool| tool.name()).collect();
    if names.is_empty() && plan.notes.is_empty() {
        return vec![
            "Found none of cc-simple-memory, session-recharge, memsearch and mcp-memory-service.".into(),
        ];
    }
    let mut lines = Vec::from_iter((!names.is_empty()).then(|| format!("Found {}.\n", names.join(", "))));
    let mut section = |title: String, items: Vec<String>| {
        lines.push(paint(STRONG, title));
        lines.extend(items.iter().map(|item| format!("  {item}")));
        lines.push(String::new());
    };
    for (title, items) in plan.steps.iter().map(describe) {
        section(title, items);
    }
    for unmatched in &plan.no_equivalent {
        section(
            format!("No equivalent, in {}", unmatched.file.display()),
            wrapped(&grouped(&unmatched.settings)),
        );
    }
    if !plan.notes.is_empty() {
        section("Notes".into(), plan.notes.iter().map(|note| printable(note)).collect());
    }
    // The user should know this before answering.
    if !plan.problems.is_empty() && !plan.steps.is_empty() {
        section("Cannot be done".into(), plan.problems.iter().map(|problem| printable(problem)).collect());
    }
    lines
}

fn describe(step: &Step) -> (String, Vec<String>) {
    let line = |text: String| vec![printable(&text)];
    match step {
        Step::SwitchOff(edit) => (
            format!("Switch off, in {}", edit.file.display()),
            edit.switches
                .iter()
                .flat_map(|switch| line(format!("{}: {}", switch.tool.name(), switch.what)))
                .collect(),
        ),
        Step::RenameCommand { tool, file, to } => (
            format!("Rename {}'s command, which hides ours", tool.name()),
            line(format!("{} to {}", file.display(), to.file_name().unwrap_or_default().display())),
        ),
        Step::RepointLink { link, from, to } => (
            format!("Repoint {}", link.display()),
            line(format!("from {} to {}", from.display(), to.display())),
        ),
        Step::CarrySettings { from, settings } => {
            let setting = |Carried { old_key, key, shown: value, .. }: &Carried| {
                let setting = printable(&format!("{key} = {value}"));
                format!("{setting:<48} {}", paint(FAINT, format!("# {old_key}")))
            };
            (format!("Carry over, from {}", from.display()), settings.iter().map(setting).collect())
        }
        Step::MergeMemory { from, project } => (
            "Merge memory from a folder that Claude Code does not load".into(),
            [format!("from {}", from.display()), format!("into {}", project.memory.display())]
                .map(|text| printable(&text))
                .into(),
        ),
    }
}

/// Neighbours in one table share its name: `git.{days, weight}`.
fn grouped(names: &[String]) -> String {
    let parts: Vec<(&str, &str)> =
        names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
    let groups = parts.chunk_by(|one, other| one.0 == other.0).map(|group| {
        let keys = group.iter().map(|(_, key)| *key).collect::<Vec<_>>().join(", ");
        match group {
            [("", _), ..] | [] => keys,
            [(table, _)] => format!("{table}.{keys}"),
            [(table, _), ..] => format!("{table}.{{{keys}}}"),
        }
    });
    printable(&groups.collect::<Vec<_>>().join(", "))
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < LINE_CHARS) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}
