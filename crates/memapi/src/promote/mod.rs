//! Moves an entry into CLAUDE.md, AGENTS.md or a rules file, where a team can share it.

mod destination;
mod standalone;

use std::path::{Path, PathBuf};

use memcore::memory::{Document, Entry, Scope, without_imports_outside_code};
use memcore::{files, platform, redact_markdown};
use memstore::db::{Actor, Summary};
use memstore::edit::{Change, Found};
use memworker::Depth;
use serde::Serialize;

use crate::memory::Opened;
use crate::{Memory, Result};
use destination::Destination;

#[derive(Debug, Serialize)]
pub struct Promoted {
    #[serde(flatten)]
    pub summary: Summary,
    pub file: PathBuf,
    /// Whether it is a file that a team commits.
    pub shared: bool,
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
            let to = Destination::new(&context.layout, project, to)?;
            let copies = change.copies(scope, &key, None)?;
            let mut warnings = Vec::new();
            if !to.is_loaded() {
                let name = to.name();
                warnings.push(format!("Claude Code does not load this file here. Add the line @{name} to CLAUDE.md, so that it does."));
            }
            if scope == Scope::Global && !to.file.starts_with(context.layout.config()) {
                let has_trigger = !change.triggers(scope, &key)?.is_empty();
                let trigger = if has_trigger { " Its trigger goes on acting in all of them." } else { "" };
                warnings.push(format!("This entry is global, and Claude will no longer read it in your other projects.{trigger}"));
            }
            for entry in copies.iter().take(1) {
                warnings.extend(add_to_file(&mut change, scope, entry, &to)?);
            }
            change.mark_promoted(scope, &copies, &to.name())?;

            let draft = change.draft(&to.file)?;
            let texts = (draft.original_text().to_owned(), draft.text().to_owned());
            let summary = match dry_run {
                true => change.summary,
                false => commit(change, &to).inspect(|summary| changes.add(project, summary))?,
            };
            Ok(Promoted { summary, shared: to.is_shared(), file: to.file, texts, warnings })
        })
    }
}

/// Our own new files and folders are private, but those of a team are like any other in the checkout.
fn commit(change: Change, to: &Destination) -> Result<Summary> {
    let Some(folder) = to.file.parent().filter(|_| to.is_shared() && !to.file.exists()) else {
        return Ok(change.commit()?);
    };
    fs_err::create_dir_all(folder)?;
    let (context, summary) = (change.context, change.commit()?);
    platform::share_like_folder(&to.file, folder).unwrap_or_else(|error| context.log(error));
    Ok(summary)
}

/// Drafts the entry into the file, and returns the warnings.
fn add_to_file(change: &mut Change, scope: Scope, entry: &Entry, to: &Destination) -> Result<Vec<String>> {
    let safe = |text: &str| without_imports_outside_code(&redact_markdown(text));
    let (text, mut warnings) = (standalone::lines(change, scope, entry)?, Vec::new());
    if redact_markdown(&text) != text {
        warnings.push(
            "The entry holds a secret, which is left out of the file. `restore` brings back the original."
                .into(),
        );
    }
    let (draft, text) = (change.draft(&to.file)?, safe(&text));
    if let Some(import) = to.import_of_agents_file() {
        // As framing, it stays when this change is undone after another entry has followed.
        draft.append_framing(&format!("{import}\n"));
        warnings.push(
            "The new file imports AGENTS.md, because Claude Code would otherwise stop loading that.".into(),
        );
    }
    match Document::parse(text.as_str()).entries().first().and_then(|new| draft.document().find(&new.key)) {
        Some(_) => warnings
            .push(format!("{} has this entry already, so it only leaves memory.", files::name_of(&to.file))),
        None => draft.add_last(&safe(&standalone::heading(entry)), &text),
    }
    Ok(warnings)
}
