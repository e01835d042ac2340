//! Files that several processes use at once.

use std::fs::File;
use std::time::Duration;

use memmap2::Mmap;
use testkit::{Process, files_in, read, wait_until};

use crate::{found, home};

#[test]
fn two_writers_lose_and_repeat_nothing() {
    let home = home();
    let notes = |writer: &'static str| (0..4).map(move |number| format!("{writer} wrote note {number}."));
    std::thread::scope(|scope| {
        for writer in ["Ann", "Bob"] {
            let home = &home;
            scope.spawn(move || notes(writer).for_each(|note| drop(home.cli(&["remember", &note]).ok())));
        }
    });
    let memory_md = home.memory_md();
    assert!(
        notes("Ann").chain(notes("Bob")).all(|note| memory_md.matches(&note).count() == 1),
        "{memory_md}"
    );
    assert_eq!(home.cli(&["history", "--json"]).json()["changes"].as_array().unwrap().len(), 8);
    assert_eq!(found(&home, "wrote").len(), 8);
}

#[test]
fn memory_md_is_replaced_under_a_reader_who_still_gets_the_old_text_whole() {
    let home = home();
    home.write_memory_md("## Key Facts\n- Old.\n");
    let reader = File::open(home.memory_md_path()).unwrap();
    let mut writer = Process::start(home.command("claude-memory").args(["remember", "New."]));
    // Some Windows file systems refuse to replace an open file. There the writer waits, with its new file ready.
    wait_until("the new text is written", || {
        files_in(&home.memory).iter().any(|path| read(path).contains("New."))
    });
    std::thread::sleep(Duration::from_millis(200));
    assert_eq!(std::io::read_to_string(reader).unwrap(), "## Key Facts\n- Old.\n");
    writer.finish().ok();
    assert_eq!(home.memory_md(), "## Key Facts\n- Old.\n- New.\n");
    assert_eq!(files_in(&home.memory), [home.memory_md_path()]);
}

#[test]
fn the_index_grows_and_is_rebuilt_while_a_reader_has_it_mapped() {
    let home = home();
    home.session().user("A first walrus.");
    home.cli(&["index"]).ok();
    home.settle();
    // A search maps the files of the segments, whose names are ids of 32 digits.
    let mut segments = files_in(&home.config.join("memcore/index"));
    segments.retain(|path| path.file_stem().unwrap().len() == 32);
    // SAFETY: nothing writes to a segment's file, and the test checks that.
    #[expect(unsafe_code)]
    let map = |path| unsafe { Mmap::map(&File::open(path).unwrap()) }.unwrap();
    let maps: Vec<Mmap> = segments.iter().map(map).collect();
    let contents = || maps.iter().map(|map| map.to_vec()).collect::<Vec<_>>();
    let before = contents();

    home.session().user("A second walrus.");
    home.cli(&["index"]).ok();
    assert_eq!(found(&home, "walrus").len(), 2);
    home.cli(&["index", "--rebuild"]).ok();
    assert_eq!(found(&home, "walrus").len(), 2);
    assert!(!before.is_empty() && contents() == before);

    drop(maps);
    home.session().user("A third walrus.");
    home.cli(&["index"]).ok();
    let left = files_in(&home.config.join("memcore/index"));
    let is_left = |old: &std::path::PathBuf| {
        left.iter().any(|path| path.to_str().unwrap().ends_with(memcore::files::name_of(old)))
    };
    assert!(!segments.iter().any(is_left), "the old files go once nobody has them: {left:?}");
}
