//! What memcore is for, from one end to the other, in a home and a project with spaces in their names.
//!
//! `.ci/cross` runs these tests under Wine, so they use no shell, no git and no links.

mod files;
mod rules;
mod sessions;

use testkit::Home;

testkit::every_file_is_declared!();

fn home() -> Home {
    Home::named("Ann Lee ", "tea shop")
}

/// Lists the texts that a search finds.
#[track_caller]
fn found(home: &Home, query: &str) -> Vec<String> {
    let results = home.cli(&["search", query, "--json"]).json();
    results["hits"].as_array().unwrap().iter().map(|hit| hit["text"].as_str().unwrap().to_owned()).collect()
}
