//! Parts, once, what version 0.1 stored together for folders that the client encodes alike.
//!
//! Every step can be repeated, and the folder of keys appears last, so a kill costs nothing.

use std::collections::HashMap;
use std::path::Path;

use memcore::files::{self, TextFile};
use memcore::memory::{Document, journal};
use memcore::supplements::Summary;
use memcore::{Project, SessionId, claim_key, encode_path};

use crate::{Activity, Context, Result};

pub(crate) fn part(context: &Context) -> Result<()> {
    let keys = context.layout.keys();
    if keys.exists() {
        return Ok(());
    }
    let _locks = (context.lock(Activity::Intake)?, context.lock(Activity::Edit)?);
    if keys.exists() {
        return Ok(());
    }
    let draft = keys.with_extension("new");
    files::if_present(fs_err::remove_dir_all(&draft))?;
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
    Ok(fs_err::rename(draft, keys)?)
}

/// What names no session, such as an import, stays with the owner.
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
    crate::caches::brief::discard(context, Some(owner))?;
    context.store.move_to_own_key(namesake)
}

/// `split` returns the text that stays and the text that moves, which is saved first.
fn split_file(
    context: &Context,
    path: &Path,
    folder: &Path,
    split: impl Fn(&str) -> (String, String),
) -> Result<()> {
    let file = files::ensure_writable(path).and_then(|()| TextFile::read(path));
    let Ok(Some(file)) = file.inspect_err(|error| context.log(error)) else { return Ok(()) };
    let (stays, moves) = split(&file.text);
    if stays == file.text {
        return Ok(());
    }
    let target = folder.join(path.file_name().unwrap_or_default());
    let there = TextFile::read(&target)?.map(|file| file.text);
    let before = there.as_deref().unwrap_or_default();
    let after = if before.contains(&moves) { before.to_owned() } else { format!("{before}{moves}") };
    let is_done =
        files::replace_unless_changed(&target, there.as_deref().map(str::as_bytes), Some(after.as_bytes()))?
            && files::replace_unless_changed(
                path,
                Some(&file.encode(&file.text)),
                Some(&file.encode(&stays)),
            )?;
    if is_done { Ok(()) } else { Err(memcore::Error::Contended(path.to_owned()).into()) }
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

/// Both get the headings.
fn split_summary(text: &str, sessions: &[SessionId]) -> (String, String) {
    let marks: Vec<String> = sessions.iter().map(Summary::source_mark).collect();
    let is_own = |line: &str| marks.iter().any(|mark| line.trim_end().ends_with(mark));
    let lines = || text.split_inclusive('\n');
    let moves = lines().filter(|line| is_own(line) || line.starts_with('#') || line.trim().is_empty());
    (lines().filter(|line| !is_own(line)).collect(), moves.collect())
}
