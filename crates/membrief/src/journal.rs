//! Reads the newest journal lines, ours and memsearch's. They have their own caps, and are not scored.

use std::cmp::Reverse;
use std::path::PathBuf;

use chrono::Days;
use memcore::journals::{self, Block, Day, Folder};
use memcore::{Passage, Time, decode_folder, is_folder_for, text};

use crate::inputs::BriefInputs;

use crate::{BriefRequest, Item, Section};

/// This many days are looked up by name, which usually saves listing the folder.
const DAYS_TRIED: u64 = 14;
/// Bounds the search in a folder whose days are empty, or other projects'.
const MAX_EMPTY_FILES: usize = 30;

/// Returns the lines with the newest first, and whether older ones were left out.
pub(crate) fn recent_lines(
    request: &BriefRequest,
    inputs: &BriefInputs,
    warnings: &mut Vec<String>,
) -> (Vec<Item>, bool) {
    let limits = &request.settings.session_start;
    let (mut files, mut has_older) = (Vec::new(), false);
    for folder in journals::folders(request.layout, request.project, request.environment)
        .iter()
        .filter(|folder| folder.path.exists() && folder.ensure_confined().is_ok())
    {
        let mut days = newest_first(folder).take(limits.max_files + MAX_EMPTY_FILES);
        let mut found = 0;
        let key = (!folder.path.starts_with(request.layout.journals())).then(|| request.project.key());
        while let Some(day) = (found < limits.max_files).then(|| days.next()).flatten() {
            let mut blocks =
                day.blocks().inspect_err(|error| warnings.push(error.to_string())).unwrap_or_default();
            let is_hidden =
                |block: &Block| inputs.forgotten.hides(Passage::of_journal(block, key.as_deref()));
            blocks.retain(|block| is_about_project(block, folder, request) && !is_hidden(block));
            if let Some(newest) = blocks.iter().map(|block| block.time).max() {
                insert(&mut files, (day.is_tracked(), newest, blocks));
                found += 1;
            }
        }
        has_older |= days.next().is_some();
    }
    has_older |= files.len() > limits.max_files;

    let mut items = Vec::new();
    for (is_tracked, _, blocks) in files.iter().take(limits.max_files) {
        let lines =
            blocks.iter().rev().flat_map(|block| block.lines.iter().rev().map(move |line| (block, line)));
        let mut lines = lines.filter(|(block, text)| {
            !text::is_chore(text)
                && !inputs.forgotten.suppresses(Passage { text, ..Passage::of_journal(block, None) })
        });
        for (block, line) in lines.by_ref().take(limits.max_lines_per_file) {
            let age = text::age(block.time, request.now);
            let label = if *is_tracked { format!("{}; dated {age}", journals::REPOSITORY) } else { age };
            let text = text::shorten_to_sentence(&text::one_line(line), limits.max_item_chars);
            let (time, session) = (Some(block.time), block.session.clone());
            let item = Item { label, time, session, ..Item::new(Section::Journal, text) };
            insert(&mut items, (*is_tracked, block.time, item));
        }
        has_older |= lines.next().is_some();
    }
    (items.into_iter().map(|(.., item)| item).collect(), has_older)
}

/// Keeps a list with the newest first. What git tracks comes last, so that it never crowds out the user's own
/// work. Sorting would add to the size of the hook.
fn insert<T>(list: &mut Vec<(bool, Time, T)>, new: (bool, Time, T)) {
    let key = |(is_tracked, time, _): &(bool, Time, T)| (*is_tracked, Reverse(*time));
    list.insert(list.partition_point(|known| key(known) <= key(&new)), new);
}

fn newest_first(folder: &Folder) -> impl Iterator<Item = Day> {
    let tried = (0..DAYS_TRIED).map(|back| folder.last_date - Days::new(back));
    let named = tried.clone().filter_map(|date| folder.day(date));
    let listed = std::iter::once_with(|| folder.days().into_iter().rev()).flatten();
    named.chain(listed.filter(move |day| tried.clone().all(|date| date != day.date)))
}

fn is_about_project(block: &Block, folder: &Folder, request: &BriefRequest) -> bool {
    let BriefRequest { layout, project, .. } = request;
    let is_below_checkout = |folder: PathBuf| project.checkouts().iter().any(|top| folder.starts_with(top));
    let is_own =
        |name| is_folder_for(name, &project.root) || decode_folder(name).is_some_and(is_below_checkout);
    !folder.is_shared || block.client_folder(layout).is_none_or(is_own)
}
