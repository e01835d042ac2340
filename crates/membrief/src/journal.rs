//! The newest journal lines, ours and memsearch's. They have their own caps, and are not scored.

use std::cmp::Reverse;

use chrono::Days;
use memcore::journals::{self, Block, Day, Folder};
use memcore::{encode_path, text};

use crate::{Item, Section, Situation, Surroundings};

/// Looking for these days by name spares listing years of them.
const DAYS_TRIED: u64 = 14;
/// Bounds the search in a folder whose days are empty, or other projects'.
const MAX_EMPTY_FILES: usize = 30;

/// Newest first, and whether there are older files.
pub(crate) fn recent_lines(
    situation: &Situation,
    around: &Surroundings,
    warnings: &mut Vec<String>,
) -> (Vec<Item>, bool) {
    let limits = &situation.settings.session_start;
    let (mut files, mut has_older) = (Vec::new(), false);
    for folder in journals::folders(situation.layout, situation.project, situation.environment)
        .iter()
        .filter(|folder| folder.path.exists() && folder.ensure_confined().is_ok())
    {
        let mut days = newest_first(folder).take(limits.max_files + MAX_EMPTY_FILES);
        let mut found = 0;
        while let Some(day) = (found < limits.max_files).then(|| days.next()).flatten() {
            let mut blocks =
                day.blocks().inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default();
            blocks.retain(|block| belongs(block, folder, situation, around));
            if let Some(newest) = blocks.iter().map(|block| block.time).max() {
                files.push((day.is_tracked(), newest, blocks));
                found += 1;
            }
        }
        has_older |= days.next().is_some();
    }
    // The repository's come last, so that they never crowd out the user's own work.
    files.sort_by_key(|(is_tracked, newest, _)| (*is_tracked, Reverse(*newest)));
    has_older |= files.len() > limits.max_files;

    let mut items = Vec::new();
    for (is_tracked, _, blocks) in files.iter().take(limits.max_files) {
        let lines =
            blocks.iter().rev().flat_map(|block| block.lines.iter().rev().map(move |line| (block, line)));
        let mut lines =
            lines.filter(|(block, line)| !around.was_removed(line, block.time, block.session.as_ref()));
        let label = |time| {
            let age = text::age(time, situation.now);
            if *is_tracked { format!("{}; dated {age}", journals::REPOSITORY) } else { age }
        };
        items.extend(lines.by_ref().take(limits.max_lines_per_file).map(|(block, line)| Item {
            label: label(block.time),
            time: Some(block.time),
            session: block.session.clone(),
            ..Item::new(
                Section::Journal,
                text::shorten_to_sentence(&text::one_line(line), limits.max_item_chars),
            )
        }));
        has_older |= lines.next().is_some();
    }
    items.sort_by_key(|item| (item.label.starts_with(journals::REPOSITORY), Reverse(item.time)));
    (items, has_older)
}

fn newest_first(folder: &Folder) -> impl Iterator<Item = Day> {
    let tried = (0..DAYS_TRIED).map(|back| folder.last_date - Days::new(back));
    let named = tried.clone().filter_map(|date| folder.day(date));
    let listed = std::iter::once_with(|| folder.days().into_iter().rev()).flatten();
    named.chain(listed.filter(move |day| tried.clone().all(|date| date != day.date)))
}

fn belongs(
    block: &Block,
    folder: &Folder,
    Situation { layout, project, .. }: &Situation,
    around: &Surroundings,
) -> bool {
    let is_own = |name: &str| {
        let Some(directory) = memcore::decode_folder(name) else { return name == encode_path(&project.root) };
        project.checkouts().iter().any(|checkout| directory.starts_with(checkout))
    };
    let is_kept_out = block.session.as_ref().is_some_and(|session| around.state.kept_out.contains(session));
    !is_kept_out
        && around
            .state
            .forgotten_at
            .is_none_or(|time| block.time > time || folder.path.starts_with(layout.journals()))
        && (!folder.is_shared
            || block
                .client_folder(layout)
                .is_none_or(|name| name == encode_path(&project.root) || is_own(name)))
}
