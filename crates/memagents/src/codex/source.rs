//! Finds Codex's transcripts. Their folders go by date, so only a transcript itself tells its project.

use std::io::Read;
use std::path::{Path, PathBuf};

use memcore::settings::OtherAgent;
use memcore::transcript::{Cursor, Event};
use memcore::{Environment, Layout, Project, SessionId};

use super::meta;
use super::reader::{self, State};
use super::rollout::{self, Name};
use crate::jsonl::string;
use crate::transcript::project_or_named;
use crate::{Header, Progress, Reading, Result, TranscriptSource, homes};

/// An old rollout names its directory in its first message, so within this many bytes.
const MAX_OPENING_BYTES: u64 = 256 << 10;

pub struct Transcripts;

impl TranscriptSource for Transcripts {
    fn folders(&self, _: Option<&Project>, layout: &Layout) -> Result<Vec<PathBuf>> {
        Ok(homes::all(OtherAgent::Codex, layout).iter().flat_map(|home| rollout::folders(home)).collect())
    }

    fn session_id(&self, path: &Path) -> Option<SessionId> {
        Some(Name::of(path)?.session)
    }

    fn generation(&self, path: &Path) -> String {
        Name::of(path).map(|name| name.segment).unwrap_or_default()
    }

    fn find(&self, session: &SessionId, layout: &Layout) -> Option<PathBuf> {
        let homes = homes::all(OtherAgent::Codex, layout);
        let files = homes.iter().flat_map(|home| rollout::of_session(session, home));
        files.max_by(|(one, _), (other, _)| one.segment.cmp(&other.segment)).map(|(_, path)| path)
    }

    fn checked_path(&self, path: &Path, layout: &Layout) -> Result<PathBuf> {
        let homes = homes::all(OtherAgent::Codex, layout);
        homes::inside(
            path,
            &Vec::from_iter(homes.iter().flat_map(|home| meta::folders(home))),
            Some(OtherAgent::Codex),
        )
    }

    fn header(&self, path: &Path) -> Option<Header> {
        let meta = rollout::read_meta(path).filter(|meta| meta["id"].is_string())?;
        let cwd = meta["cwd"].as_str().map(PathBuf::from).or_else(|| directory_in_opening(path));
        let cwd = cwd.unwrap_or_default();
        // The app makes its worktrees in `worktrees/ID/NAME`.
        let is_checkout = meta["git"].is_object() || cwd.iter().any(|name| name == "worktrees");
        let remote = is_checkout.then(|| string(&meta["git"]["repository_url"]).to_owned());
        Some(Header { cwd, is_attended: meta::is_attended(&meta), started: None, remote })
    }

    fn project(&self, _: &Path, cwd: Option<&Path>, layout: &Layout, environment: &Environment) -> Project {
        project_or_named(cwd, "codex", layout, environment)
    }

    /// It reads all that is new, since no hook calls it.
    fn read(&self, path: &Path, from: &Cursor, _: u64, visit: &mut dyn FnMut(Event)) -> Result<Reading> {
        reader::read(path, from, visit)
    }

    fn progress(&self, cursor: Cursor) -> Option<Progress> {
        Some(State::of(&cursor)?.progress(cursor))
    }

    fn resume(&self, session: &SessionId, transcript: &Path, layout: &Layout) -> Option<String> {
        let path = if transcript.exists() { transcript.to_owned() } else { self.find(session, layout)? };
        let is_archived = rollout::home_of(&path).is_some_and(|(_, is_archived)| is_archived);
        let codex = homes::variable_for(OtherAgent::Codex, &path, layout) + "codex";
        let first = if is_archived { format!("{codex} unarchive {session} && ") } else { String::new() };
        (!rollout::is_document(&path)).then(|| format!("{first}{codex} resume {session}"))
    }
}

fn directory_in_opening(path: &Path) -> Option<PathBuf> {
    let mut opening = Vec::new();
    rollout::content(path).ok()?.take(MAX_OPENING_BYTES).read_to_end(&mut opening).ok()?;
    let opening = String::from_utf8_lossy(&opening);
    let (_, context) = opening.split_once("<environment_context>")?;
    let (context, _) = context.split_once("</environment_context>")?;
    let between = |start, end| Some(context.split_once(start)?.1.split_once(end)?.0);
    let escaped = between("<cwd>", "</cwd>").or_else(|| between("Current working directory: ", "\\n"))?;
    serde_json::from_str(&format!("\"{escaped}\"")).ok()
}
