//! Runs `forget`.

use anyhow::Result;
use memapi::{ErasedPassage, ForgetOptions, Memory, PurgePlan, SYNC_BRANCH, Target};
use memcore::text;

use crate::app::App;
use crate::cli::Forget;
use crate::exit::Unfinished;
use crate::output::{caution, change_lines, confirm, printable, runnable, warn};

const QUOTED_CHARS: usize = 200;
const PLACES_NAMED: usize = 3;

pub fn run(app: &App, Forget { id, session, purge, yes, .. }: Forget) -> Result<()> {
    let memory = app.memory()?;
    let session = session.map(|name| memory.session(Some(name))).transpose()?;
    let target = id.map(Target::Entry).or(session.map(Target::Session)).unwrap_or(Target::Everything);
    if !purge {
        return forget(app, &memory, &target);
    }
    let shown = (!yes).then(|| confirm_purge(&memory, &target)).transpose()?;
    let purged = memory.purge(&target, shown.as_ref())?;
    let mut lines = change_lines(&purged.summary);
    if yes {
        lines.extend(plan_lines("These were erased too:", &purged.also_erased));
    }
    for place in &purged.still_in {
        lines.push(caution(format!("The text, or a part of it, is also in {place}, which was not changed.")));
    }
    for path in &purged.damaged_databases {
        let line = format!("The damaged database {path} may hold the text. Delete it if you do not need it.");
        lines.push(caution(line));
    }
    let transcripts = format!("Claude Code's own transcripts in {}", app.layout.projects().display());
    let out_of_reach = format!("{transcripts}, sessions that are open now, and your backups");
    lines.push(format!("memcore cannot erase it from {out_of_reach}."));
    let mut data = serde_json::to_value(&purged)?;
    if let Some(status) = memory.sync_status()? {
        let advice = format!(
            "The next sync erases it on your other machines too, but git's history in {} still has any text that was synced. \
             So do the files there of any machine that no longer syncs. To drop it all, run `claude-memory sync` on each machine, delete the branch `{SYNC_BRANCH}` or the whole repository, \
             and sync again. A host may keep a deleted branch's commits, so a new repository is the surer way.",
            status.url
        );
        lines.push(caution(&advice));
        data["sync"] = advice.into();
    }
    data["out_of_reach"] = out_of_reach.into();
    app.print(data, lines)?;
    warn_of_shared_copies(&memory)?;
    Ok(memapi::ensure_finished(&purged).map_err(|error| Unfinished(error.to_string()))?)
}

pub fn forget(app: &App, memory: &Memory, target: &Target) -> Result<()> {
    let summary = memory.forget(target, ForgetOptions::default())?;
    // By its number, since a session may learn something before the user gets to it.
    let way_back =
        summary.change.map(|change| runnable(format!("`claude-memory undo {change}` brings it back.")));
    app.print(&summary, change_lines(&summary).into_iter().chain(way_back))?;
    warn_of_shared_copies(memory)
}

fn warn_of_shared_copies(memory: &Memory) -> Result<()> {
    if let entries @ 1.. = memory.pending_withdrawals()? {
        let fix = "Turn service.enabled on and run `claude-memory sync` to withdraw them.";
        warn(format!(
            "the team's service still has {} that you removed. {fix}",
            text::count(entries, "entry")
        ));
    }
    Ok(())
}

fn confirm_purge(memory: &Memory, target: &Target) -> Result<PurgePlan> {
    let what = match target {
        Target::Entry(id) => format!("\"{}\"", text::short_line(&memory.text_of(id)?, QUOTED_CHARS)),
        Target::Session(id) => format!("everything that came from session {id}"),
        Target::Lines(path, _) => format!("lines of {}", path.display()),
        Target::Everything => {
            format!("all memory and stored conversations of {}", memory.project.root.display())
        }
    };
    let plan = memory.plan_purge(target)?;
    let mut lines = plan_lines("These would be erased too:", &plan);
    lines.push(printable(format!("Erase {what} for good?")));
    confirm(&lines.join("\n"), "nothing was erased")?;
    Ok(plan)
}

/// Lists every entry, file and passage of a plan, however many there are.
fn plan_lines(heading: &str, plan: &PurgePlan) -> Vec<String> {
    let quoted = |words: &str| format!("\"{}\"", text::shorten_middle(&text::one_line(words), QUOTED_CHARS));
    let passage = |ErasedPassage { text, sentence, places, .. }: &ErasedPassage| {
        let part = if text == sentence { String::new() } else { format!(" out of {}", quoted(sentence)) };
        let places: Vec<&str> = places.iter().map(String::as_str).collect();
        let (named, rest) = places.split_at(places.len().min(PLACES_NAMED));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        format!("{}{part}, in {}{more}", quoted(text), named.join(", "))
    };
    let items = (plan.entries.iter().map(|entry| format!("the entry {}", quoted(entry))))
        .chain(plan.files.iter().map(|path| format!("the file {}", path.display())))
        .chain(plan.passages.iter().map(passage));
    let lines: Vec<String> = items.map(|item| format!("  {}", printable(item))).collect();
    (!lines.is_empty()).then(|| heading.to_owned()).into_iter().chain(lines).collect()
}
