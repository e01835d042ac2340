//! Runs `rules` and its subcommands.

use anyhow::Result;
use memapi::{MAX_HELD_PERCENT, Memory, RuleOrigin, RuleState, RuleView, Suggestion, Trial, Trigger};
use memcore::memory::Scope;
use memcore::text::{count, short_line};

use crate::app::App;
use crate::cli::RulesAction;
use crate::output::{FAINT, STRONG, ask, caution, change_lines, paint, printable, runnable};

const TEXT_CHARS: usize = 240;
const INDENT: &str = "         ";

pub fn run(app: &App, action: Option<RulesAction>) -> Result<()> {
    let memory = app.memory()?;
    let switch = |id: &str, on| {
        let rules = memory.switch_rule(id, on)?;
        app.print(serde_json::json!({"rules": rules}), rules.iter().flat_map(rule_lines))
    };
    match action {
        None | Some(RulesAction::List) => list(app, &memory),
        Some(RulesAction::Set { id, trigger }) => {
            let trigger = trigger.required()?;
            let summary = memory.set_rule(&id, &trigger)?;
            app.print(&summary, [change_lines(&summary), verdict(app, &memory, &trigger)].concat())
        }
        Some(RulesAction::On { id }) => switch(&id, true),
        Some(RulesAction::Off { id }) => switch(&id, false),
        Some(RulesAction::Test(trigger)) => {
            let trial = memory.try_trigger(&trigger.required()?)?;
            app.print(&trial, trial_lines(&trial))
        }
        Some(RulesAction::Suggest { yes }) => suggest(app, &memory, yes),
    }
}

/// Says what a trigger that was just set would have caught. It is set by now, so a failure here is no error.
pub fn verdict(app: &App, memory: &Memory, trigger: &Trigger) -> Vec<String> {
    let trial = (!app.prints_json())
        .then(|| memory.try_trigger(trigger).ok())
        .flatten()
        .filter(|trial| trial.calls > 0);
    trial.as_ref().map(trial_lines).unwrap_or_default()
}

fn list(app: &App, memory: &Memory) -> Result<()> {
    let rules = memory.rules()?;
    let mut lines: Vec<String> = rules.rules.iter().flat_map(rule_lines).collect();
    if lines.is_empty() {
        lines.push(runnable(
            "There are no rules yet. `claude-memory rules suggest` proposes some, or add one:",
        ));
        lines.push(runnable("  `claude-memory remember \"Use pnpm.\" --before 'npm install'`"));
    }
    lines.extend(rules.files.iter().map(|path| paint(FAINT, format!("Triggers: {}", path.display()))));
    let off = "Rules are off here, because rules.enabled is false or the project is excluded.";
    lines.extend((!rules.enabled).then(|| caution(off)));
    lines.extend(rules.warnings.iter().map(caution));
    app.print(&rules, lines)
}

fn rule_lines(
    RuleView { id, scope, text, trigger, origin, state, promoted, tally }: &RuleView,
) -> [String; 3] {
    let origin = match origin {
        RuleOrigin::User => "set by you",
        RuleOrigin::Learning => "learnt from your words",
        RuleOrigin::Lesson => "a lesson from failed calls",
    };
    let scope = if *scope == Scope::Global { ", global" } else { "" };
    let place = if *promoted { ", promoted out of memory" } else { "" };
    let record = match tally.held {
        0 => "has not held a call yet".into(),
        _ => format!("followed {}, overridden {}", tally.followed, tally.overridden),
    };
    let state = match state {
        RuleState::On => String::new(),
        RuleState::Off => caution("  (off)"),
        RuleState::Suggested => caution(format!("  (suggested; `rules on {id}` accepts it)")),
        RuleState::Quiet => {
            caution(format!("  (quiet, since Claude kept overriding it; `rules on {id}` turns it back on)"))
        }
    };
    [
        format!("{}  {}", paint(FAINT, id), short_line(text, TEXT_CHARS)),
        format!("{INDENT}{}{state}", paint(STRONG, trigger)),
        format!("{INDENT}{}", paint(FAINT, format!("{origin}{scope}{place}; {record}"))),
    ]
}

fn trial_lines(trial: &Trial) -> Vec<String> {
    if trial.calls == 0 {
        return vec!["This project has no stored tool calls to try the trigger on.".into()];
    }
    let mut headline =
        format!("It would have held {} of {}", trial.held, count(trial.calls, "past tool call"));
    if trial.held > 0 {
        let share = 100.0 * trial.held as f64 / trial.calls as f64;
        headline +=
            &format!(" ({share:.1}%), in {} of {}", trial.held_in_sessions, count(trial.sessions, "session"));
    }
    if trial.held_and_failed > 0 {
        headline += &format!("; {} of them failed", trial.held_and_failed);
    }
    let mut lines = vec![headline + if trial.examples.is_empty() { "." } else { ". The latest:" }];
    lines.extend(trial.examples.iter().map(|example| paint(FAINT, format!("  {example}"))));
    let advice = "so it would often get in the way. Narrow it, or add an exception such as --unless-has.";
    lines.extend(trial.too_broad.then(|| caution(format!("That is over {MAX_HELD_PERCENT}%, {advice}"))));
    lines
}

fn suggest(app: &App, memory: &Memory, yes: bool) -> Result<()> {
    let found = memory.suggest_rules()?;
    let mut accepted = 0;
    for suggestion @ Suggestion { id, file, text, trigger, trial, .. } in &found.suggestions {
        let source = file.as_ref().map(|path| path.display().to_string()).or(id.clone()).unwrap_or_default();
        app.tell(&format!("{}  {}", paint(FAINT, source), printable(short_line(text, TEXT_CHARS))))?;
        for line in [paint(STRONG, trigger)].into_iter().chain(trial_lines(trial)) {
            app.tell(&format!("  {line}"))?;
        }
        let question =
            if id.is_some() { "  Set this trigger?" } else { "  Add it to memory, with this trigger?" };
        // These two are for the user alone to choose, one by one.
        let needs_answer = trial.too_broad || trigger.block;
        if if yes { !needs_answer } else { !app.prints_json() && ask(question)? } {
            change_lines(&memory.accept_suggestion(suggestion)?)
                .iter()
                .try_for_each(|line| app.tell(&format!("  {line}")))?;
            accepted += 1;
        }
        app.tell("")?;
    }
    let closing = match found.suggestions.len() {
        0 => runnable("Nothing to suggest. `claude-memory rules set ID` gives any entry a trigger."),
        all => format!("Accepted {accepted} of {}.", count(all, "suggestion")),
    };
    let warnings = found.warnings.iter().map(caution);
    app.print(&found, warnings.chain([closing]))
}
