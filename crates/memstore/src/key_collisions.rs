//! Separates the projects that version 0.1 stored under one key, because the client gives their folders the
//! same encoded name. One of them, the owner, keeps the key. Each other one, a namesake, gets a new key.
//!
//! Every step can be repeated, and the folder of keys appears last, so a kill costs nothing.

use std::collections::HashMap;
use std::path::Path;

use memcore::extra_notes::Summary;
use memcore::memory::{Document, Draft, journal};
use memcore::{Project, SessionId, claim_key, encode_path, files};

use crate::{Context, LockKind, Result};

/// Does the whole migration, unless it has been done before.
pub(crate) fn split_projects(context: &Context) -> Result<()> {
    let keys = context.layout.keys();
    if keys.exists() {
        return Ok(());
    }
    let _locks = (context.lock(LockKind::Intake)?, context.lock(LockKind::Edit)?);
    if keys.exists() {
        return Ok(());
    }
    let draft = keys.with_extension("new");
    files::remove_folder(&draft)?;
    files::create_folder(&draft)?;
    let mut owners = HashMap::<String, Project>::new();
    for project in context.store.projects_by_root()?.into_iter().filter(|project| project.root.is_absolute())
    {
        let name = encode_path(&project.root);
        if let Some(owner) = owners.get(&name) {
            move_out(context, owner, &Project { is_namesake: true, ..project })?;
        } else if !project.is_namesake {
            claim_key(&draft, &project.root)?;
            owners.insert(name, project);
        }
    }
    Ok(files::rename(&draft, &keys)?)
}

/// Moves what came from a namesake's sessions. What names no session, such as an import, stays.
fn move_out(context: &Context, owner: &Project, namesake: &Project) -> Result<()> {
    let layout = &context.layout;
    let sessions = context.store.sessions_at_root(namesake)?;
    for day in files::markdown_in(&layout.journal(owner))? {
        split_file(context, &day, &layout.journal(namesake), |text| split_journal(text, &sessions))?;
    }
    for summary in Summary::ALL {
        let path = layout.distilled(owner).join(summary.file_name());
        split_file(context, &path, &layout.distilled(namesake), |text| split_summary(text, &sessions))?;
    }
    crate::caches::clear(context, Some(owner))?;
    context.store.move_to_own_key(namesake)
}

/// Moves part of a file into `folder`. `split` returns the text that stays and the text that moves.
fn split_file(
    context: &Context,
    path: &Path,
    folder: &Path,
    split: impl Fn(&str) -> (String, String),
) -> Result<()> {
    let source = files::ensure_writable(path).and_then(|()| Draft::open(path, None));
    let Ok(mut source) = source.inspect_err(|error| context.log(error)) else { return Ok(()) };
    let (stays, moves) = split(source.text());
    if stays == source.text() {
        return Ok(());
    }
    let mut target = Draft::open(&folder.join(path.file_name().unwrap_or_default()), None)?;
    if !target.text().contains(&moves) {
        target.append(&moves);
    }
    source.write_whole(&stays);
    if target.save()? && source.save()? { Ok(()) } else { Err(memcore::Error::Contended(path.into()).into()) }
}

fn split_journal(text: &str, sessions: &[SessionId]) -> (String, String) {
    let (mut stays, mut moves) = (text.to_owned(), String::new());
    for session in sessions.iter().filter(|session| text.contains(session.as_str())) {
        let start = moves.len();
        for span in journal::blocks_of(&Document::parse(stays.as_str()), session) {
            moves.insert_str(start, stays.drain(span).as_str());
        }
    }
    (stays, moves)
}

/// Splits a summary by the sessions that its lines name. Both parts get the headings.
fn split_summary(text: &str, sessions: &[SessionId]) -> (String, String) {
    let marks: Vec<String> = sessions.iter().map(Summary::source_mark).collect();
    let is_own = |line: &str| marks.iter().any(|mark| line.trim_end().ends_with(mark));
    let lines = || text.split_inclusive('\n');
    let moves = lines().filter(|line| is_own(line) || line.starts_with('#') || line.trim().is_empty());
    (lines().filter(|line| !is_own(line)).collect(), moves.collect())
}
