//! History and search, through the real binaries.

mod freshness;
mod history;
mod namesakes;
mod opt_outs;
mod pages;
mod queries;
mod sessions;
mod sources;
mod titles;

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

/// One field of each session that is listed, newest first.
fn listed(home: &Home, field: &str, arguments: &[&str]) -> Vec<String> {
    let sessions = home.cli(&[&["sessions", "--json"], arguments].concat()).json()["sessions"].take();
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    sessions.as_array().unwrap().iter().map(|session| text(&session[field])).collect()
}

/// Each message is a session of its own, of which no hook has told.
fn home_with(messages: &[&str]) -> Home {
    let home = Home::new();
    messages.iter().for_each(|message| _ = home.session().user(message));
    home
}
