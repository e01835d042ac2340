//! Moves an entry into CLAUDE.md, AGENTS.md or a rules file, where a team can share it.

use std::path::{Path, PathBuf};

use memcore::memory::{Category, Document, Entry, PIN, Scope, topic, without_imports_outside_code};
use memcore::{files, redact_markdown};
use memstore::db::{Actor, Summary};
use memstore::edit::{Change, Found, is_topic};
use memstore::instructions::{self, AGENTS_FILE, CLAUDE_FILES};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Error, Memory, Result};

#[derive(Debug, Serialize)]
pub struct Promoted {
    #[serde(flatten)]
    pub summary: Summary,
    pub file: PathBuf,
    /// The file's text before and after.
    #[serde(skip)]
    pub texts: (String, String),
    /// What the user may not expect.
    pub warnings: Vec<String>,
}

impl Memory {
    /// Moves an entry to the file `to`, or else to the project's CLAUDE.md. A `dry_run` writes nothing.
    pub fn promote(&self, id: &str, to: Option<&Path>, dry_run: bool) -> Result<Promoted> {
        self.write(Depth::Nothing, |Opened { context, project, .. }, changes| {
            let mut change = Change::begin(context, project, Actor::User)?;
            let Found { scope, key, .. } = change.find_live(id)?;
            let file = destination(&change, to)?;
            let copies = change.copies(scope, &key, None)?;
            let mut warnings = cautions(&change, scope, &file);
            for entry in copies.iter().take(1) {
                add_to_file(&mut change, scope, entry, &file, &mut warnings)?;
            }
            let name = files::name_in(project.checkout(), &file).unwrap_or(files::name_of(&file).into());
            change.mark_promoted(scope, &copies, &name)?;

            let draft = change.draft(&file)?;
            let texts = (draft.original_text().to_owned(), draft.text().to_owned());
            let summary = match dry_run {
                true => change.summary,
                false => change.commit().inspect(|summary| changes.add(project, summary))?,
            };
            Ok(Promoted { summary, file, texts, warnings })
        })
    }
}

/// Checks the file that the user named. A relative name starts at the top of the checkout.
fn destination(Change { context, project, .. }: &Change, to: Option<&Path>) -> Result<PathBuf> {
    let [at_top, in_folder] = [0, 1].map(|at| files::under(project.checkout(), CLAUDE_FILES[at]));
    let file = match to {
        Some(to) => files::without_dots(&project.checkout().join(to)),
        None if !at_top.exists() && in_folder.exists() => in_folder,
        None => at_top,
    };
    project.ensure_confined(&file)?;
    let real = files::real_path(&file).unwrap_or(file.clone());
    let is_ours = |path: &PathBuf| {
        let layout = &context.layout;
        path.starts_with(layout.data())
            || path.starts_with(&project.memory) && project.memory != project.checkout()
            || [project.memory_file(), project.archive(), layout.global_memory(), layout.global_archive()]
                .contains(path)
    };
    let cause = match () {
        _ if file.is_dir() => "is a folder",
        _ if !["md", "mdc"].iter().any(|extension| files::has_extension(&file, extension)) => {
            "is no Markdown file"
        }
        _ if is_ours(&file) || is_ours(&real) => "belongs to the memory itself",
        _ => return Ok(file),
    };
    let example = "Name a file such as CLAUDE.md, AGENTS.md or .claude/rules/testing.md.";
    Err(Error::Refused(format!("{} {cause}. {example}", file.display())))
}

/// Says where the entry will no longer be loaded.
fn cautions(Change { context, project, .. }: &Change, scope: Scope, file: &Path) -> Vec<String> {
    let (layout, name) = (&context.layout, files::name_of(file));
    let claude_files = CLAUDE_FILES.map(|name| files::under(project.checkout(), name));
    let is_agents_file = file == project.checkout().join(AGENTS_FILE);
    let import = format!("@{}", files::name_in(project.checkout(), file).unwrap_or(name.into()));
    let is_linked =
        |path: &PathBuf| path.exists() && files::real_path(path).ok() == files::real_path(file).ok();
    let is_loaded = CLAUDE_FILES.contains(&name)
        || instructions::rules_folders(layout, project).iter().any(|folder| file.starts_with(folder))
        || is_agents_file && !claude_files.iter().any(|path| path.exists())
        || claude_files.iter().any(is_linked)
        || !instructions::files_where(layout, project, |text| text.replace("@./", "@").contains(&import))
            .is_empty();
    let unloaded = format!(
        "Claude Code does not load {name} here. Add the line {import} to CLAUDE.md, so that it does."
    );
    let narrowed = "This entry is global, and will no longer apply in your other projects.".to_owned();
    let is_narrowed = scope == Scope::Global && !file.starts_with(layout.config());
    [(!is_loaded).then_some(unloaded), is_narrowed.then_some(narrowed)].into_iter().flatten().collect()
}

fn add_to_file(
    change: &mut Change,
    scope: Scope,
    entry: &Entry,
    file: &Path,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let (project, text) = (change.project, standalone_text(change, scope, entry)?);
    let raw = without_imports_outside_code(&redact_markdown(&text));
    if redact_markdown(&text) != text {
        warnings
            .push("The entry holds a secret, which is left out of the file. The archive keeps it.".into());
    }
    let hides_agents_file = file
        .strip_prefix(project.checkout())
        .is_ok_and(|name| name == CLAUDE_FILES[0] || name == CLAUDE_FILES[2])
        && !CLAUDE_FILES.iter().any(|name| project.checkout().join(name).exists())
        && project.has_file(&project.checkout().join(AGENTS_FILE));
    let draft = change.draft(file)?;
    if hides_agents_file {
        draft.append(&format!("@{AGENTS_FILE}\n"));
        warnings.push(format!(
            "The new file imports {AGENTS_FILE}, because Claude Code would otherwise stop loading that."
        ));
    }
    let new = Document::parse(raw.as_str());
    if new.entries().first().is_some_and(|new| draft.document().find(&new.key).is_some()) {
        warnings.push(format!("{} has this entry already, so it only leaves memory.", files::name_of(file)));
        return Ok(());
    }
    let heading = match entry.category() {
        Some(Category::Feedback) => "Conventions",
        Some(category) => category.section(),
        None => "Notes",
    };
    draft.add_below(None, Some(heading), &raw);
    Ok(())
}

/// Returns the entry's lines for a reader who has no memory folder: without its pin, and with its topic files' text.
fn standalone_text(change: &mut Change, scope: Scope, entry: &Entry) -> Result<String> {
    let (project, mut details) = (change.project, Vec::new());
    let links = topic::links(&entry.text).into_iter().filter(|_| scope == Scope::Project);
    for path in links.map(|link| project.memory.join(link.file)).filter(|path| is_topic(project, path)) {
        details.push(topic::current(topic::body(change.draft(&path)?.text())).replace("\r\n", "\n"));
    }
    let unpinned = |text: &str| text.replace(&format!("{PIN} "), "").replace(PIN, "");
    if details.is_empty() {
        let marker = if entry.marker.is_empty() {
            ""
        } else if entry.text.contains('\n') {
            &entry.marker
        } else {
            "- "
        };
        return Ok(format!("{marker}{}\n", unpinned(&entry.text)));
    }
    let summary = unpinned(&topic::unlinked(topic::summary(&entry.text)));
    // The topic file of a long entry starts with all of it.
    let is_repeated = summary.trim().is_empty() || instructions::has_entry(&details[0], &summary);
    let text = (!is_repeated).then_some(summary).into_iter().chain(details).collect::<Vec<_>>().join("\n\n");
    let indented = text.trim().lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n");
    Ok(format!("- {}", indented.collect::<String>().trim_start()))
}
