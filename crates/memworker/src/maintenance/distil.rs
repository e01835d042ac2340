//! Turns a procedure that several sessions show into a candidate skill.

use memcore::memory::{Scope, entry_line};
use memcore::supplements::Skill;
use memcore::{Project, SessionId, Settings, files, text};
use memmodel::{Payer, Task};
use memstore::Context;
use memstore::db::{Actor, Chore, Verb};
use memstore::edit::Change;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::input::Input;
use crate::conversation::escape_tags;
use crate::evidence::literals;
use crate::operation;
use crate::refusal::{Refusal, require};
use crate::{Result, evidence};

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

pub(super) fn distil(context: &Context, payer: &Payer, shown: &Input, settings: &Settings) -> Result<String> {
    let project = &payer.project;
    let mut known = known_names(context, project)?;
    let sessions = shown.sessions();
    let mut input = format!(
        "A skill needs {} sessions.\nKnown skills: {}\n",
        settings.skills.min_sessions,
        escape_tags(&known.join(", "))
    );
    for (at, session) in sessions.iter().enumerate() {
        let lines = shown.lines.iter().filter(|line| line.session.as_ref() == Some(session));
        input += &format!(
            "<journal session=\"s{}\">\n{}</journal>\n",
            at + 1,
            lines.map(|line| format!("{}\n", line.text)).collect::<String>()
        );
    }
    let answer: Answer = memmodel::ask(context, payer, Task::Skills, input, settings)?;

    // The user may have forgotten some of it during the call.
    let current = Input::gather(context, payer, Chore::Skills, settings)?;
    let mut change = Change::begin(context, project, Actor::Maintenance)?;
    let refusals = operation::apply_each(answer.skills, |proposal| {
        let skill = checked(proposal, &sessions, &current, settings)?;
        if !known.contains(&skill.name) {
            require(change.summary.lines.len() < settings.skills.max_candidates, Refusal::TooManyAdditions)?;
            change.draft(&skill.own_path(&context.layout, project))?.write_whole(&skill.to_candidate_file());
            change.remark(Verb::Added, Scope::Project, format!("skill candidate {}", skill.name));
            known.push(skill.name);
        }
        Ok(())
    })?;
    let summary = change.commit()?;
    operation::count_refusals(context, project, &refusals)?;
    if !summary.lines.is_empty() {
        let message = format!(
            "memcore has {} for you to review, with /memory-to-skill. Nothing is installed.",
            text::count(summary.lines.len(), "new skill candidate")
        );
        memcore::notice::Subject::of_project("skills", project).post(&context.layout, &message)?;
    }
    Ok(summary.tally() + &operation::describe(&refusals))
}

/// Returns the names of the candidates, dismissed ones too, and the skills that are installed.
fn known_names(context: &Context, project: &Project) -> Result<Vec<String>> {
    let mut names: Vec<String> = Skill::all(&context.layout, project, &context.environment)?
        .into_iter()
        .map(|skill| skill.name)
        .collect();
    let [of_project, of_user] = skill_folders(context, project);
    let installed =
        project.list_folder(&of_project).into_iter().chain(files::list(&of_user).unwrap_or_default());
    names.extend(installed.filter_map(|path| Some(Skill::safe_name(path.file_name()?.to_str()?))));
    names.sort();
    names.dedup();
    Ok(names)
}

fn checked(
    proposal: Proposal,
    handles: &[&SessionId],
    current: &Input,
    settings: &Settings,
) -> Result<Skill, Refusal> {
    let line = |text: &String| entry_line(text, Scope::Project);
    let name = Skill::safe_name(&memcore::redact(&proposal.name));
    let description = line(&proposal.description);
    let steps: Vec<String> = proposal.steps.iter().map(line).filter(|step| !step.is_empty()).collect();
    require(!name.is_empty() && !description.is_empty() && steps.len() >= 2, Refusal::Malformed)?;
    require(
        steps.len() <= MAX_STEPS
            && steps.iter().chain([&description]).all(|line| line.chars().count() <= MAX_LINE_CHARS),
        Refusal::TooLong,
    )?;
    let (whole, mut sessions) = (steps.join("\n"), Vec::new());
    for Occurrence { session, evidence } in &proposal.seen {
        let session = crate::handles::numbered(session, 's', handles).filter(|session| {
            current.find(evidence, Some(session)).is_some() && evidence::shares_subject(&whole, evidence)
        });
        sessions.extend(
            session.filter(|session| !sessions.contains(**session)).map(|session| (*session).clone()),
        );
    }
    require(sessions.len() >= settings.skills.min_sessions, Refusal::TooFewSessions)?;
    // Claude will run these, so each must have been run before.
    let is_founded = |line: &String| {
        let mut commands = literals::code_spans(line).into_iter().filter(|span| span.trim().contains(' '));
        current.has_literals(&literals::literals(line)) && commands.all(|command| current.was_run(&command))
    };
    require(steps.iter().chain([&description]).all(is_founded), Refusal::Unfounded)?;
    let steps = steps
        .iter()
        .zip(1..)
        .map(|(step, number)| format!("{number}. {step}"))
        .collect::<Vec<_>>()
        .join("\n");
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
