//! Any text is a memory file whose entries do not overlap, and removing one can be undone to the byte.
#![no_main]

use memcore::memory::{Document, Draft, loaded_part};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let document = Document::parse(text);
    assert!(document.entries().windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    assert!(text.starts_with(loaded_part(text)));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let Ok(mut draft) = Draft::open(file.path(), None) else { return };
    let entries = draft.document().entries();
    let chosen = Vec::from_iter(entries.get(entries.len() / 2).cloned());
    draft.remove(&chosen);
    draft.close_gaps(&chosen);
    if let Some(edits) = draft.edits() {
        draft.replay(&edits.reversed());
        assert_eq!(draft.text(), draft.original_text());
    }
});
