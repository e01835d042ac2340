//! History and search, through the real binaries.

mod freshness;
mod history;
mod namesakes;
mod opt_outs;
mod queries;
mod sources;

use serde_json::Value;
use testkit::Home;

testkit::every_file_is_declared!();

fn hits(home: &Home, arguments: &[&str]) -> Vec<Value> {
    home.cli(&[&["search", "--json"], arguments].concat()).json()["hits"].as_array().unwrap().clone()
}

/// The hits' texts, best first.
fn texts(home: &Home, arguments: &[&str]) -> Vec<String> {
    hits(home, arguments).iter().map(|hit| hit["text"].as_str().unwrap().to_owned()).collect()
}

/// Each message is a session of its own, of which no hook has told.
fn home_with(messages: &[&str]) -> Home {
    let home = Home::new();
    messages.iter().for_each(|message| _ = home.session().user(message));
    home
}
