//! Runs `review` and its subcommands.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use memapi::{Action, Memory, ProposalView, Selection};
use memcore::memory::Scope;
use memcore::text::{count, one_line};

use crate::app::App;
use crate::cli::{Proposals, ReviewAction};
use crate::output::{FAINT, STRONG, change_lines, local_time, paint, printable, read_answer, runnable};

pub fn run(app: &App, action: Option<ReviewAction>) -> Result<()> {
    let memory = app.memory()?;
    match action {
        None => list(app, &memory, true),
        Some(ReviewAction::List) => list(app, &memory, false),
        Some(ReviewAction::Accept { which, text }) => {
            app.print_change(memory.accept(selection(&which), text.as_deref())?)
        }
        Some(ReviewAction::Reject(which)) => app.print_change(memory.reject(selection(&which))?),
    }
}

fn selection(Proposals { ids, all }: &Proposals) -> Selection<'_> {
    if *all { Selection::All } else { Selection::Ids(ids) }
}

fn list(app: &App, memory: &Memory, may_ask: bool) -> Result<()> {
    let review = memory.proposals()?;
    let is_watched = stdin().is_terminal() && std::io::stdout().is_terminal() && stderr().is_terminal();
    if may_ask && is_watched && !app.prints_json() && !review.proposals.is_empty() {
        return go_through(app, memory);
    }
    let mut lines = Vec::from_iter(
        review.proposals.iter().flat_map(|one| describe(one).into_iter().chain([String::new()])),
    );
    lines.push(runnable(match review.proposals.len() {
        0 if review.enabled => "Nothing waits for review.".into(),
        0 => "Nothing waits, because review is off and what is learnt goes straight into memory.\n\
              To see each entry first, run `claude-memory config set learning.review true`."
            .into(),
        waiting => format!(
            "{} to review. Run `claude-memory review accept ID` or `claude-memory review reject ID`.\n\
             Both take --all, and `accept ID --text TEXT` rewords the entry first.",
            count(waiting, "proposal")
        ),
    }));
    app.print(&review, lines)
}

/// Asks about each proposal. The list is read anew each time, since an answer may change what the next acts on.
fn go_through(app: &App, memory: &Memory) -> Result<()> {
    let mut skipped = Vec::new();
    while let Some(proposal) =
        memory.proposals()?.proposals.into_iter().find(|one| !skipped.contains(&one.id))
    {
        describe(&proposal).iter().try_for_each(|line| app.tell(line))?;
        let (this, has_text) =
            (Selection::Ids(std::slice::from_ref(&proposal.id)), !proposal.text.is_empty());
        let question =
            format!("[a]ccept, {}[r]eject, [s]kip or [q]uit?", if has_text { "[e]dit, " } else { "" });
        let decided = loop {
            match read_answer(&question)?.map(|answer| answer.to_lowercase()).as_deref() {
                Some("a" | "accept" | "y" | "yes") => break Some(memory.accept(this, None)?),
                Some("r" | "reject" | "n" | "no") => break Some(memory.reject(this)?),
                Some("e" | "edit") if has_text => {
                    let text = read_answer("The new text, or nothing to go back:")?;
                    if let Some(text) = text.filter(|text| text.contains(char::is_alphanumeric)) {
                        break Some(memory.accept(this, Some(&text))?);
                    }
                }
                Some("" | "s" | "skip") => break None,
                None | Some("q" | "quit") => return closing(app, memory),
                Some(_) => {}
            }
        };
        decided.iter().flat_map(change_lines).chain([String::new()]).try_for_each(|line| app.tell(&line))?;
        skipped.push(proposal.id);
    }
    closing(app, memory)
}

fn closing(app: &App, memory: &Memory) -> Result<()> {
    Ok(app.tell(&match memory.proposals()?.proposals.len() {
        0 => "Nothing more waits for review.".into(),
        waiting => format!("{} left to review.", count(waiting, "proposal")),
    })?)
}

fn describe(proposal: &ProposalView) -> Vec<String> {
    let (headline, old) = match proposal.action {
        Action::Add => ("Add an entry", ""),
        Action::Replace => ("Replace an entry", "Replaces"),
        Action::Merge => ("Merge entries", "Replaces"),
        Action::Archive => ("Archive an entry", "Entry"),
        Action::Trigger => ("Make an entry a rule", "Entry"),
    };
    let scope = if proposal.scope == Scope::Global { ", for every project" } else { "" };
    let mut lines =
        vec![format!("{}  {}", paint(FAINT, &proposal.id), paint(STRONG, format!("{headline}{scope}")))];
    let mut row = |name: &str, value: &str| {
        lines.extend((!value.is_empty()).then(|| format!("  {name:<10} {}", printable(one_line(value)))));
    };
    row("Text", &proposal.text);
    proposal.entries.iter().for_each(|entry| row(old, &format!("{}  {}", entry.id, entry.text)));
    row("Detail", &proposal.detail);
    row("Why", &proposal.why);
    row("Instead of", &proposal.alternatives);
    row("Trigger", proposal.trigger.as_deref().unwrap_or_default());
    if let Some(origin) = &proposal.origin {
        row(if origin.said_by_user { "You said" } else { "Quoted" }, &format!("\"{}\"", origin.evidence));
    }
    let time = proposal.origin.as_ref().map_or(proposal.at, |origin| origin.said_at);
    row("Session", &format!("{}, {}", proposal.session.short(), local_time(time)));
    lines
}
