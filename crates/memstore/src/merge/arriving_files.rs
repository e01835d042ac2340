//! Merges the topic files, the decision log and the imported memories of an export.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use memcore::files::TextFile;
use memcore::memory::{Scope, decisions, folder};
use memcore::{redact_markdown, text};

use super::Versions;
use super::arrival::{Arrival, Arriving, Passed};
use super::folder::{Renamed, merge_log};
use crate::Result;
use crate::db::Verb;
use crate::edit::{Change, imported_names};

/// Inside the project's `forgotten` folder.
pub(crate) const REPLACED: &str = "replaced";
const MERGED_HEADING: &str = "## From an import";

/// Its text is redacted already.
pub struct ArrivingFile {
    pub name: String,
    pub text: String,
    /// This version of it, and those that the other side has had.
    pub versions: BTreeSet<String>,
}

/// What becomes of the entries that may link to the files.
#[derive(Default)]
pub(super) struct Fates<'a> {
    pub new: Vec<&'a Arrival>,
    pub unwanted: Vec<&'a Arrival>,
    /// The files of entries that both sides have.
    pub shared_files: HashSet<String>,
}

impl Change<'_> {
    pub(super) fn merge_files(
        &mut self,
        arriving: &Arriving,
        fates: &Fates,
        passed: &mut Passed,
    ) -> Result<Renamed> {
        let links = |arrivals: &[&Arrival]| arrivals.iter().flat_map(|arrival| arrival.files()).collect();
        let needed: HashSet<String> = links(&fates.new);
        let not_needed: HashSet<String> = links(&fates.unwanted);
        let forgotten = self.context.layout.forgotten(self.project);
        let own = self.topic_versions()?;
        let known = Versions::load(self)?;
        // What has been here and is not now was taken out on purpose.
        let dropped = Some(&known).filter(|_| !arriving.restore);
        let mut seen = known.clone();
        let mut renamed = Renamed::new();
        for file in &arriving.files {
            let is_old = dropped.is_some_and(|known| known.has(&Versions::of(&file.text)));
            if file.name == decisions::FILE_NAME {
                self.merge_decisions(&file.text, fates, dropped)?;
                seen.add_parts(&file.name, &file.text);
                continue;
            }
            let is_needed = needed.contains(&file.name);
            let was_forgotten = forgotten.join(&file.name).exists() && !arriving.restore;
            if !is_needed && (not_needed.contains(&file.name) || was_forgotten) {
                continue;
            }
            let is_shared = fates.shared_files.contains(&file.name);
            if is_shared && self.is_borrowed(&self.project.memory.join(&file.name)) {
                continue;
            }
            let name = match self.counterpart(file, &arriving.files, &own, &known, is_shared)? {
                Some(name) if is_old => name,
                Some(name) => {
                    let is_later = file.versions.contains(&own[&name]) && !arriving.restore;
                    self.update_topic(&name, &file.text, is_later, dropped)?;
                    name
                }
                None if is_old && !is_needed => {
                    passed.removed += 1;
                    continue;
                }
                None => {
                    let is_reserved = |name: &str| arriving.files.iter().any(|other| other.name == name);
                    self.merge_topic(&file.name, &file.text, is_reserved)?.unwrap_or(file.name.clone())
                }
            };
            file.versions.iter().for_each(|version| seen.add(&name, version));
            seen.add_parts(&name, &file.text);
            renamed.extend((name != file.name).then(|| (file.name.clone(), name)));
        }
        self.merge_imported(&arriving.imported, dropped, &mut seen)?;
        seen.save(self)?;
        Ok(renamed)
    }

    /// By name.
    fn topic_versions(&self) -> Result<BTreeMap<String, String>> {
        let memory = &self.project.memory;
        let paths = folder::own_files(&self.context.layout, self.project)?.into_iter();
        let topics = paths.filter(|path| self.is_topic(path) && !self.is_borrowed(path)).filter_map(|path| {
            let name = path.strip_prefix(memory).ok()?.to_str()?.to_owned();
            Some((name, Versions::of(&redact_markdown(&TextFile::read_text(&path).ok()?))))
        });
        Ok(topics.collect())
    }

    /// The name of the topic file here that is this one, in some version.
    fn counterpart(
        &mut self,
        file: &ArrivingFile,
        all: &[ArrivingFile],
        own: &BTreeMap<String, String>,
        known: &Versions,
        is_shared: bool,
    ) -> Result<Option<String>> {
        let is_related = |name: &String, file: &ArrivingFile| {
            file.versions.contains(&own[name]) || !known.of_file(name).is_disjoint(&file.versions)
        };
        // A copy shares a past with its original, which arrives under its own name.
        let is_taken = |name: &String| all.iter().any(|other| other.name == *name && is_related(name, other));
        let namesake = own.get_key_value(&file.name).map(|(name, _)| name);
        let renamed = || own.keys().find(|name| is_related(name, file) && !is_taken(name));
        if let Some(name) = namesake.filter(|name| is_related(name, file)).or_else(renamed) {
            return Ok(Some(name.clone()));
        }
        let Some(name) = namesake else { return Ok(None) };
        let text = redact_markdown(self.draft(&self.project.memory.join(name))?.text()).replace("\r\n", "\n");
        let (ours, theirs) = (Versions::content(&text), Versions::content(&file.text));
        Ok((is_shared || ours.contains(theirs) || theirs.starts_with(ours)).then(|| name.clone()))
    }

    /// A later version takes the place of ours. When both sides have changed it, ours gains what it lacks.
    fn update_topic(
        &mut self,
        name: &str,
        text: &str,
        is_later: bool,
        dropped: Option<&Versions>,
    ) -> Result<()> {
        let path = self.project.memory.join(name);
        let draft = self.draft(&path)?;
        let redacted = redact_markdown(draft.text());
        // The other side has never had our secrets, so its version cannot stand in for ours.
        let can_be_replaced = is_later && redacted == draft.text();
        let redacted = redacted.replace("\r\n", "\n");
        let (ours, theirs) = (Versions::content(&redacted), Versions::content(text));
        let was_dropped =
            |part: &str| !ours.contains(part) && dropped.is_some_and(|known| known.has_part(name, part));
        let brings_back = Versions::parts(name, text).any(was_dropped);
        match theirs.strip_prefix(ours) {
            Some("") => return Ok(()),
            Some(rest) if rest.starts_with('\n') && !brings_back => {
                draft.append(&format!("{}\n", &rest[1..]))
            }
            _ if can_be_replaced => {
                let kept = self.context.layout.forgotten(self.project).join(REPLACED).join(name);
                self.move_file(&path, &kept)?;
                self.draft(&path)?.write_whole(text);
            }
            _ => {
                let is_missing =
                    |part: &&str| *part != MERGED_HEADING && !ours.contains(part) && !was_dropped(part);
                let missing: Vec<&str> = Versions::parts(name, text).filter(is_missing).collect();
                if missing.is_empty() {
                    return Ok(());
                }
                if !ours.contains(MERGED_HEADING) {
                    draft.append(&format!("\n{MERGED_HEADING}\n"));
                }
                draft.append(&format!("\n{}\n", missing.join("\n\n")));
            }
        }
        self.remark(Verb::Merged, Scope::Project, name.into());
        Ok(())
    }

    fn merge_decisions(&mut self, log: &str, fates: &Fates, dropped: Option<&Versions>) -> Result<()> {
        let is_wanted = |&(at, part): &(usize, &str)| {
            let Some(decision) = decisions::parse(&format!("## {part}")).pop().filter(|_| at > 0) else {
                return true;
            };
            let is_of =
                |arrivals: &[&Arrival]| arrivals.iter().any(|one| decision.is_about(&one.record.text));
            let was_here = dropped.is_some_and(|known| known.has_part(decisions::FILE_NAME, part));
            !is_of(&fates.unwanted) && (!was_here || is_of(&fates.new))
        };
        // So that a log with no title splits as any other.
        let log = format!("\n{log}");
        let parts: Vec<&str> =
            log.split("\n## ").enumerate().filter(is_wanted).map(|(_, part)| part).collect();
        let log = parts.join("\n## ");
        if merge_log(self.draft(&self.project.decisions())?, &log) {
            self.remark(Verb::Merged, Scope::Project, decisions::FILE_NAME.into());
        }
        Ok(())
    }

    fn merge_imported(
        &mut self,
        imported: &[ArrivingFile],
        dropped: Option<&Versions>,
        seen: &mut Versions,
    ) -> Result<()> {
        let folder = self.context.layout.imported(self.project);
        let names = imported_names(self.context, self.project, None)?;
        let mut added = 0;
        for file in imported {
            let version = Versions::of(&file.text);
            let is_old = dropped.is_some_and(|known| known.has(&version));
            if !is_old && !names.contains(file.name.rsplit('/').next().unwrap_or_default()) {
                self.draft(&folder.join(&file.name))?.write_whole(&file.text);
                added += 1;
            }
            seen.add(&file.name, &version);
        }
        if added > 0 {
            self.remark(Verb::Added, Scope::Project, text::count(added, "imported memory"));
        }
        Ok(())
    }
}
