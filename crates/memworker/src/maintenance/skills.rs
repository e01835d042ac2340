//! Turns a procedure that several sessions show into a candidate skill.

use itertools::Itertools;
use memcore::extra_notes::Skill;
use memcore::memory::{Scope, entry_line};
use memcore::{Project, SessionId, Settings, files, text};
use memmodel::{Caller, Task};
use memstore::Context;
use memstore::db::{Actor, MaintenanceTask, Verb};
use memstore::edit::Change;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::input::Input;
use crate::conversation::escape_tags;
use crate::evidence::{self, literals};
use crate::refusal::{Refusal, require};
use crate::{Result, operation, refresh, shown_entries};

const MAX_STEPS: usize = 30;
const MAX_LINE_CHARS: usize = 1_000;

#[derive(Deserialize, JsonSchema)]
struct Answer {
    #[schemars(with = "Vec<Proposal>")]
    skills: Vec<Value>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    name: String,
    description: String,
    steps: Vec<String>,
    seen: Vec<Occurrence>,
}

#[derive(Deserialize, JsonSchema)]
struct Occurrence {
    /// A handle such as s3
    session: String,
    /// An exact quotation from one line of that session
    evidence: String,
}

/// Asks the model for skill candidates, and saves those that pass. Returns a line for the log.
pub(super) fn propose(caller: &Caller, shown: &Input) -> Result<String> {
    let Caller { context, project, settings, .. } = *caller;
    let mut known = known_names(context, project)?;
    let sessions = shown.sessions();
    let names = escape_tags(&known.join(", "));
    let mut input =
        format!("A skill needs {} sessions.\nKnown skills: {names}\n", settings.skills.min_sessions);
    for (session, number) in sessions.iter().zip(1..) {
        let lines = shown.lines.iter().filter(|line| line.session.as_ref() == Some(session));
        let text = lines.map(|line| &line.text).join("\n");
        input += &format!("<journal session=\"s{number}\">\n{text}\n</journal>\n");
    }
    let answer: Answer = caller.ask(Task::Skills, input)?;

    // The user may have forgotten some of it during the call.
    let current = Input::gather(caller, MaintenanceTask::Skills)?;
    let mut change = Change::begin(context, project, Actor::Maintenance)?;
    let refusals = operation::apply_each(answer.skills, |proposal| {
        let skill = checked(proposal, &sessions, &current, settings)?;
        if !known.contains(&skill.name) {
            require(change.summary.lines.len() < settings.skills.max_candidates, Refusal::TooManyAdditions)?;
            change.draft(&skill.own_path(&context.layout, project))?.write_whole(&skill.to_candidate_file());
            change.report(Verb::Added, Scope::Project, format!("skill candidate {}", skill.name));
            known.push(skill.name);
        }
        Ok(())
    })?;
    let summary = refresh::commit(change)?;
    let refused = operation::count_refusals(context, project, &refusals)?;
    if !summary.lines.is_empty() {
        let count = text::count(summary.lines.len(), "new skill candidate");
        let message = format!(
            "memcore has {count} for you to review with `claude-memory skills`. Nothing is installed yet."
        );
        memcore::notice::Subject::of_project("skills", project).post(&context.layout, &message)?;
    }
    Ok(summary.tally() + &refused)
}

/// Returns the names of the candidates, dismissed ones too, and the skills that are installed.
fn known_names(context: &Context, project: &Project) -> Result<Vec<String>> {
    let candidates = Skill::all(&context.layout, project, &context.environment)?;
    let [of_project, of_user] = skill_folders(context, project);
    let installed =
        project.list_folder(&of_project).into_iter().chain(files::list(&of_user).unwrap_or_default());
    let installed = installed.filter_map(|path| Some(Skill::safe_name(path.file_name()?.to_str()?)));
    Ok(candidates.into_iter().map(|skill| skill.name).chain(installed).sorted().dedup().collect())
}

fn checked(proposal: Proposal, shown: &[&SessionId], current: &Input, settings: &Settings) -> Result<Skill> {
    let line = |text: &String| entry_line(text, Scope::Project);
    let name = Skill::safe_name(&memcore::redact(&proposal.name));
    let description = line(&proposal.description);
    let steps: Vec<String> = proposal.steps.iter().map(line).filter(|step| !step.is_empty()).collect();
    require(!name.is_empty() && !description.is_empty() && steps.len() >= 2, Refusal::Malformed)?;
    let lines = || steps.iter().chain([&description]);
    let fits = steps.len() <= MAX_STEPS && lines().all(|line| line.chars().count() <= MAX_LINE_CHARS);
    require(fits, Refusal::TooLong)?;
    let whole = steps.join("\n");
    let session_of = |Occurrence { session, evidence }: &Occurrence| {
        let session = *shown_entries::by_label(session, 's', shown)?;
        current.find(evidence, Some(session))?;
        evidence::shares_subject(&whole, evidence).then(|| session.clone())
    };
    let sessions = proposal.seen.iter().filter_map(session_of).unique().collect_vec();
    require(sessions.len() >= settings.skills.min_sessions, Refusal::TooFewSessions)?;
    // Claude will run these, so each must have been run before.
    let is_founded = |line: &String| {
        let mut commands = literals::code_spans(line).into_iter().filter(|span| span.trim().contains(' '));
        current.has_literals(&literals::literals(line)) && commands.all(|command| current.was_run(&command))
    };
    require(lines().all(is_founded), Refusal::Unfounded)?;
    let steps = steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")).join("\n");
    Ok(Skill { name, description, steps, sessions, ..Skill::default() })
}

/// Returns where the client looks for skills: the project's, and then the user's.
pub fn skill_folders(context: &Context, project: &Project) -> [std::path::PathBuf; 2] {
    [project.checkout().join(".claude/skills"), context.layout.config().join("skills")]
}

#[cfg(test)]
mod tests {
    #[test]
    fn schema() {
        insta::assert_snapshot!(format!("{:#}", memmodel::schema_of::<super::Answer>()));
    }
}
