//! Runs `migrate`: shows the plan, asks, and carries it out.

use anyhow::Result;
use meminstall::migrate::{self, Carried, Plan, Step};
use serde_json::json;
use textwrap::{Options, WordSplitter};

use crate::app::App;
use crate::exit::{Unfinished, ensure_none};
use crate::output::{FAINT, STRONG, confirm, paint, printable, runnable};

const LINE_CHARS: usize = 100;

pub fn run(app: &App, dry_run: bool, yes: bool) -> Result<()> {
    let memory = app.memory()?;
    let mut plan = migrate::make_plan(&memory);
    let shown = app.tell(&plan_text(&plan));
    let acts = !dry_run && !plan.steps.is_empty();
    // With --yes, a reader that has gone is no reason to stop.
    if acts && !yes {
        shown?;
        confirm("Go ahead?", "nothing was changed")?;
    }
    let backup = acts.then(|| migrate::apply(&mut plan, &memory)).transpose()?;
    let closing = match backup.as_ref().map(|folder| folder.display()) {
        Some(folder) if !plan.problems.is_empty() => format!("Partly done. The backup is in {folder}."),
        Some(folder) => format!(
            "Done. The backup is in {folder}.\nRestart any open Claude Code session, which may still run the old hooks."
        ),
        None if !plan.steps.is_empty() => "This was a dry run: nothing was changed.".into(),
        None if plan.problems.is_empty() => "Nothing needs changing.".into(),
        None => "Nothing was changed.".into(),
    };
    let mut data = json!({"dry_run": dry_run, "backup": backup});
    for (name, part) in serde_json::to_value(&plan)?.as_object().into_iter().flatten() {
        data[name] = part.clone();
    }
    let printed = app.print(data, [printable(closing)]);
    let unfinished = |causes| Unfinished(format!("{causes}\nThen run `claude-memory migrate` again."));
    ensure_none(plan.problems).map_err(unfinished)?;
    printed
}

fn plan_text(plan: &Plan) -> String {
    let names: Vec<&str> = plan.tools.iter().map(|tool| tool.name()).collect();
    if names.is_empty() && plan.notes.is_empty() {
        return "Found none of cc-simple-memory, session-recharge, memsearch and mcp-memory-service.".into();
    }
    let mut parts = Vec::from_iter((!names.is_empty()).then(|| format!("Found {}.\n", names.join(", "))));
    parts.extend(plan.steps.iter().map(describe));
    let width = Options::new(LINE_CHARS).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    for unmatched in &plan.no_equivalent {
        let title = format!("No equivalent, in {}", unmatched.file.display());
        parts.push(section(&title, textwrap::wrap(&grouped(&unmatched.settings), &width)));
    }
    if !plan.notes.is_empty() {
        parts.push(section("Notes", plan.notes.iter().map(runnable)));
    }
    // The user should know this before answering.
    if !plan.problems.is_empty() && !plan.steps.is_empty() {
        parts.push(section("Cannot be done", &plan.problems));
    }
    parts.join("\n")
}

fn section(title: &str, items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    let items: String = items.into_iter().map(|item| format!("  {}\n", printable(item))).collect();
    format!("{}\n{items}", paint(STRONG, title))
}

fn describe(step: &Step) -> String {
    match step {
        Step::SwitchOff { file, switches } => {
            let items = switches.iter().map(|switch| format!("{}: {}", switch.tool.name(), switch.what));
            section(&format!("Switch off, in {}", file.display()), items)
        }
        Step::RenameCommand { tool, file, to } => {
            let item = format!("{} to {}", file.display(), memcore::files::name_of(to));
            section(&format!("Rename {}'s command, which hides memcore's", tool.name()), [item])
        }
        Step::RepointLink { link, from, to } => {
            let item = format!("from {} to {}", from.display(), to.display());
            section(&format!("Repoint {}", link.display()), [item])
        }
        Step::CarrySettings { from, settings } => {
            let mut text = paint(STRONG, format!("Carry over, from {}", from.display())) + "\n";
            for Carried { old_key, key, shown, .. } in settings {
                let setting = printable(format!("{key} = {shown}"));
                text += &format!("  {setting:<48} {}\n", paint(FAINT, format!("# {old_key}")));
            }
            text
        }
        Step::MergeMemory { from, project } => {
            let items = [format!("from {}", from.display()), format!("into {}", project.memory.display())];
            section("Merge memory from a folder that Claude Code does not load", items)
        }
    }
}

/// Joins names so that neighbours in one table share its name: `git.{days, weight}`.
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
    groups.collect::<Vec<_>>().join(", ")
}
