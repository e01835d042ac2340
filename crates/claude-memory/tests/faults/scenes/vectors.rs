//! Scenes that write the files of vectors, with the real model.

use testkit::{Home, write};

use super::base::{Outcome, Scene, assert_is_purged, command, used};
use crate::support::stored_vectors;

const REFUND: &str = "Customers get their money back within five working days when they return a parcel.";
const LOGO: &str = "The logo in the page header is blue, and the footer is grey.";
/// Each has none of the words of the text that it must find.
const QUESTIONS: [(&str, &str); 2] =
    [("how long does a refund take for buyers", REFUND), ("what colours does our website use", LOGO)];
const PURGED: &str = "The warehouse door opens with the code on the yellow card.";
const FILES: &[&str] = &[".vectors", ".keys"];

pub const SCENES: &[Scene] = &[
    Scene {
        name: "embedding",
        writes: FILES,
        prepare: |home| {
            embedded(home, &[LOGO]).session().claude(REFUND);
            command(home, &["index"])
        },
        check: |home, _| is_found_by_meaning(home),
    },
    Scene {
        name: "merge",
        writes: FILES,
        // A command is not embedded, so each vector that this step writes is carried over to the merged segment.
        prepare: |home| {
            embedded(home, &[LOGO, REFUND]).session().ran("make");
            command(home, &["index"])
        },
        check: |home, _| is_found_by_meaning(home),
    },
    Scene {
        name: "purged vector",
        writes: FILES,
        prepare: |home| {
            let others = stored_vectors(embedded(home, &[LOGO, REFUND]));
            home.cli(&["remember", PURGED]).ok();
            home.cli(&["index"]).ok();
            let new = stored_vectors(home).into_iter().find(|vector| !others.contains(vector));
            write(home.root.join("purged vector"), new.unwrap());
            command(home, &["forget", &home.id_of(PURGED), "--purge", "--yes"])
        },
        check: leaves_no_vector,
    },
];

/// Switches search by meaning on, and puts each message into a segment of its own.
fn embedded<'a>(home: &'a Home, messages: &[&str]) -> &'a Home {
    used(home).switch_meaning_on();
    for message in messages {
        home.session().claude(message);
        home.cli(&["index"]).ok();
    }
    home
}

/// `index` also checks each vector against its key, and would start a new index if one did not fit.
fn is_found_by_meaning(home: &Home) {
    home.cli(&["index"]).ok();
    assert!(!home.log().contains("building the search index again"), "{}", home.log());
    for (question, text) in QUESTIONS {
        let found = home.cli(&["search", question, "--kind", "message", "--json"]).json();
        let texts = Vec::from_iter(found["hits"].as_array().unwrap().iter().map(|hit| &hit["text"]));
        assert!(
            texts.first().is_some_and(|first| *first == text) && !texts[1..].contains(&texts[0]),
            "{found}"
        );
    }
}

fn leaves_no_vector(home: &Home, outcome: &Outcome) {
    assert_is_purged(home, outcome, PURGED);
    let purged = std::fs::read(home.root.join("purged vector")).unwrap();
    assert!(!stored_vectors(home).contains(&purged), "the purged text's vector is still on disk");
    is_found_by_meaning(home);
}
