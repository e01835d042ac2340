//! Bytes of the search index that change while the file's size and time stay.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, copy_folder, files_in, modified, set_modified, write};

use crate::support::{data, messages, seed};

const DAY: i64 = 24 * 3600;
const TALK: &str = "The walrus export hangs on Mondays because the advisory lock is still held.";

fn indexed_home() -> Home {
    let home = Home::new();
    let mut session = home.session();
    for number in 0..20 {
        session.user(&format!("Invoice {number} is paid."));
    }
    session.user(TALK);
    home.cli(&["index"]).ok();
    home
}

fn part(home: &Home, ending: &str) -> PathBuf {
    let has_ending = |path: &PathBuf| path.extension().is_some_and(|own| own == ending);
    files_in(&data(home, "index")).into_iter().find(has_ending).unwrap()
}

fn rot(path: &PathBuf, change: impl FnOnce(&mut Vec<u8>)) {
    let time = modified(path);
    let mut bytes = std::fs::read(path).unwrap();
    change(&mut bytes);
    write(path, bytes);
    set_modified(path, time);
}

#[test]
fn rot_fails_one_search_at_most_and_is_gone_by_the_next_day() {
    let home = indexed_home();
    let mut random = fastrand::Rng::with_seed(seed());
    let start = home.root.join("start");
    copy_folder(&home.config, &start);
    for ending in ["idx", "term", "store", "fast", "fieldnorm"].repeat(2) {
        copy_folder(&start, &home.config);
        home.shift_clock(0);
        rot(&part(&home, ending), |bytes| {
            let at = random.usize(..bytes.len());
            bytes[at..].iter_mut().take(24).for_each(|byte| *byte ^= random.u8(1..));
        });
        if home.cli(&["search", "walrus"]).code != Some(0) {
            assert_eq!(messages(&home, "walrus"), [TALK], "{ending}");
        }
        home.shift_clock(DAY);
        if home.cli(&["worker"]).code != Some(0) {
            home.cli(&["worker"]).ok();
        }
        assert_eq!(messages(&home, "walrus"), [TALK], "{ending}");
    }
}

#[test]
fn rot_that_only_a_hook_has_met_is_mended_by_the_next_worker() {
    for (ending, symptom) in [("store", "cannot be used"), ("idx", "crashed")] {
        let home = indexed_home();
        rot(&part(&home, ending), |bytes| bytes[8..200].fill(0x7f));
        let ask = || {
            let prompt = json!({"prompt": "Why does the walrus export hang on Mondays?"});
            let context = home.session().hook("prompt-recall", "UserPromptSubmit", prompt).context();
            home.settle();
            context
        };
        assert_eq!(ask(), "", "{ending}");
        assert!(home.log().contains(symptom), "{ending}: {}", home.log());
        home.cli(&["worker"]).ok();
        assert!(ask().contains("advisory lock"), "{ending}: {}", home.log());
    }
}
