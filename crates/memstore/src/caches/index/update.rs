//! Brings the index up to date with `state.db` and the Markdown, and rebuilds it when it cannot be used.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use memcore::{Project, files, text};
use memindex::{Reader, Writer};
use serde::{Deserialize, Serialize};

use super::markdown::ItemReader;
use super::overlay::{self, index_folder};
use super::sources::{self, Group, Source};
use super::turns;
use crate::db::Watermarks;
use crate::{Context, Error, LockKind, Result, ingest};

/// Says whose Markdown to look at. Global memory and new turns are always taken in.
#[derive(Clone, Copy)]
pub enum Coverage<'a> {
    Projects(&'a [Project]),
    /// All known projects and the given one, which may have had no session yet.
    All(Option<&'a Project>),
    /// As `All`, and down to the oldest day of each journal.
    Thorough(Option<&'a Project>),
}

/// Committed with the index, so that after a crash it never claims more than it holds.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Bookmark {
    marks: Watermarks,
    has_turns: bool,
}

/// Has each source's stamp. It is saved after the commit, so a crash in between only repeats some work.
type Stamps = BTreeMap<String, String>;

struct Plan {
    reader: Option<Reader>,
    from: Bookmark,
    to: Bookmark,
    /// Only those that have changed, with the stamps that were indexed.
    groups: Vec<(Group, Stamps)>,
}

/// Updates the index and runs `read` on it. Damage that shows only on reading is repaired, and `read` runs again.
/// Also returns the warnings of `update`.
pub fn read<T>(
    context: &Context,
    coverage: Coverage,
    read: impl Fn(&Reader) -> memindex::Result<T>,
) -> Result<(T, Vec<String>)> {
    let (reader, warnings) = update(context, coverage)?;
    let result = read(&reader).or_else(|error| {
        context.log(error);
        check(context, true)?;
        Ok::<_, Error>(read(&update(context, coverage)?.0)?)
    });
    Ok((result?, warnings))
}

/// Returns the index, and a warning for each file that could not be read. When nothing has changed,
/// it takes no lock.
pub fn update(context: &Context, coverage: Coverage) -> Result<(Reader, Vec<String>)> {
    if let Some(reader) =
        Some(Plan::new(context, coverage)?).filter(Plan::is_current).and_then(|plan| plan.reader)
    {
        return Ok((reader, Vec::new()));
    }
    let _index = context.lock(LockKind::Index)?;
    if let Err(error) = overlay::ensure_writable(context) {
        let warning = format!(
            "the latest changes were not searched, because no temporary folder could be made: {error}"
        );
        return Ok((Plan::new(context, coverage)?.reader.ok_or(error)?, vec![warning]));
    }
    let folder = index_folder(context);
    let fails_checksums =
        || Reader::open(&folder).ok().flatten().is_some_and(|reader| reader.verify().is_err());
    let warnings = match Plan::new(context, coverage)?.run(context) {
        // Writing reads too, and so can be the first to meet damage.
        Err(Error::Index(error)) if fails_checksums() => {
            discard(context, error)?;
            Plan::new(context, coverage)?.run(context)?
        }
        other => other?,
    };
    let gone = || memindex::Error::Damaged("it was removed meanwhile".into());
    Ok((Reader::open(&folder)?.ok_or_else(gone)?, warnings))
}

/// Reads all of the index, and discards it if it is damaged or `always`.
pub fn check(context: &Context, always: bool) -> Result<()> {
    let _index = context.lock(LockKind::Index)?;
    overlay::ensure_writable(context)?;
    if always {
        return discard(context, "a new one is needed");
    }
    let verified = Reader::open(&index_folder(context))
        .and_then(|reader| reader.map_or(Ok(()), |reader| reader.verify()));
    verified.or_else(|error| discard(context, error))
}

fn discard(context: &Context, reason: impl std::fmt::Display) -> Result<()> {
    context.log(format_args!("building the search index again: {reason}"));
    Ok(Writer::discard(&index_folder(context))?)
}

impl Plan {
    fn new(context: &Context, coverage: Coverage) -> Result<Self> {
        let usable = |reader: Reader| {
            let bookmark: Bookmark = serde_json::from_str(reader.bookmark()).ok()?;
            Some((reader, bookmark))
        };
        let opened = Reader::open(&index_folder(context)).ok().flatten().and_then(usable);
        // With a broken settings file, the last choice stands.
        let last_choice = opened.as_ref().is_some_and(|(_, from)| from.has_turns);
        let has_turns = context.global_settings().map_or(last_choice, |settings| settings.history.enabled);
        let to = Bookmark { marks: context.store.marks()?, has_turns };
        let fits = |(_, from): &(Reader, Bookmark)| {
            from.has_turns == has_turns
                && from.marks.database == to.marks.database
                && from.marks.turn <= to.marks.turn
        };
        let (reader, from) = opened.filter(fits).unzip();
        let from = from.unwrap_or_default();

        let projects = match coverage {
            // Erased text may have been in any project's files.
            Coverage::Projects(projects) if reader.is_some() && from.marks.erasures == to.marks.erasures => {
                projects.to_vec()
            }
            Coverage::Projects(projects) => [projects.to_vec(), ingest::all_projects(context)?].concat(),
            Coverage::All(own) | Coverage::Thorough(own) => {
                own.cloned().into_iter().chain(ingest::all_projects(context)?).collect()
            }
        };
        let is_quick = reader.is_some() && !matches!(coverage, Coverage::Thorough(_));
        let indexed_summary =
            |folder: &Path| std::fs::read_to_string(summary_path(context, folder)).unwrap_or_default();
        let is_unchanged = |folder: &Path, summary: &str| is_quick && indexed_summary(folder) == summary;
        let mut groups = Vec::new();
        for group in sources::groups(context, &projects, is_unchanged)? {
            let indexed = reader.as_ref().map(|_| files::read_cache(&stamps_path(context, &group.folder)));
            let indexed: Stamps = indexed.unwrap_or_default();
            if indexed != stamps_of(&group) || is_quick && !group.summary.is_empty() {
                groups.push((group, indexed));
            }
        }
        Ok(Self { reader, from, to, groups })
    }

    fn is_current(&self) -> bool {
        self.reader.is_some() && self.from == self.to && self.groups.is_empty()
    }

    fn run(self, context: &Context) -> Result<Vec<String>> {
        let folder = index_folder(context);
        if self.is_current() {
            return Ok(Vec::new());
        }
        let mut items =
            ItemReader { context, forgotten: context.store.forgotten(None)?, warnings: Vec::new() };
        let is_new = self.reader.is_none();
        drop(self.reader);
        let mut writer = if is_new { Writer::create(&folder)? } else { Writer::open(&folder)? };
        if self.to.has_turns {
            for (session, seq) in context.store.sessions_changed_since(self.from.marks)? {
                turns::index(context, &mut writer, &session, seq, is_new)?;
            }
        }
        for (group, indexed) in &self.groups {
            let now = stamps_of(group);
            indexed.keys().filter(|name| !now.contains_key(*name)).for_each(|name| writer.remove(name));
            let has_changed = |source: &&Source| indexed.get(&source.name) != Some(&source.stamp);
            for source in group.sources.iter().filter(has_changed) {
                writer.remove(&source.name);
                writer.add(&[&source.name], &source.items(&mut items)?)?;
            }
        }

        let bookmark = |bookmark: Bookmark| serde_json::to_string(&bookmark).unwrap_or_default();
        if !is_new && self.from.marks.erasures != self.to.marks.erasures {
            let not_yet_erased = Watermarks { erasures: self.from.marks.erasures, ..self.to.marks };
            writer.commit(bookmark(Bookmark { marks: not_yet_erased, ..self.to }))?;
            Writer::open(&folder)?.erase_removed()?;
            writer = Writer::open(&folder)?;
        }
        writer.commit(bookmark(self.to))?;
        for (group, _) in &self.groups {
            let stamps = serde_json::to_vec(&stamps_of(group)).unwrap_or_default();
            files::replace_cache(&stamps_path(context, &group.folder), &stamps)?;
            files::replace_cache(&summary_path(context, &group.folder), group.summary.as_bytes())?;
        }
        Ok(items.warnings)
    }
}

fn stamps_of(group: &Group) -> Stamps {
    group.sources.iter().map(|source| (source.name.clone(), source.stamp.clone())).collect()
}

fn stamps_path(context: &Context, folder: &Path) -> PathBuf {
    let name = text::fingerprint(folder.as_os_str().as_encoded_bytes());
    index_folder(context).join("sources").join(name)
}

fn summary_path(context: &Context, folder: &Path) -> PathBuf {
    stamps_path(context, folder).with_extension("summary")
}
