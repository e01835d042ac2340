//! Search by meaning, through the real binaries and the real models.

mod damage;
mod memory;
mod searching;
mod setup;
mod vectors;

use serde_json::Value;
use testkit::{Home, files_in};

testkit::every_file_is_declared!();

const REFUND: &str = "Customers get their money back within five working days when they return a parcel.";
/// Has none of the words of `REFUND`.
const ABOUT_REFUND: &str = "how long does a refund take for buyers";
const OTHERS: [&str; 3] = [
    "The logo in the page header is blue, and the footer is grey.",
    "The nightly job compacts the database and rebuilds its statistics.",
    "Passwords are hashed with argon2 before they are stored.",
];

/// Makes a home in which each message is a session of its own, and all are embedded.
fn home_with(messages: &[&str]) -> Home {
    let home = Home::with_meaning();
    OTHERS.iter().chain(messages).for_each(|message| _ = home.session().claude(message));
    home.cli(&["index"]).ok();
    home
}

fn search(home: &Home, arguments: &[&str]) -> Value {
    home.cli(&[&["search", "--json"], arguments].concat()).json()
}

/// The hits' texts, best first.
fn texts(home: &Home, arguments: &[&str]) -> Vec<String> {
    let hits = search(home, arguments)["hits"].take();
    hits.as_array().unwrap().iter().map(|hit| hit["text"].as_str().unwrap().to_owned()).collect()
}

/// Runs `index`, and returns how many texts it had to embed.
fn embed(home: &Home) -> u64 {
    home.cli(&["index", "--json"]).json()["embedded"].as_u64().unwrap()
}

/// Every vector that is on disk.
fn stored_vectors(home: &Home) -> Vec<Vec<u8>> {
    let mut paths = files_in(&home.config.join("memcore/index/vectors"));
    paths.retain(|path| memcore::files::has_extension(path, "vectors"));
    let bytes: Vec<u8> = paths.iter().flat_map(|path| std::fs::read(path).unwrap()).collect();
    bytes.chunks(memcore::Vector::BYTES).map(<[u8]>::to_vec).collect()
}

/// Adds more messages than a search would embed by itself.
fn add_backlog(home: &Home, messages: usize) {
    let mut session = home.session();
    (0..messages)
        .for_each(|number| _ = session.claude(&format!("Build number {number} has passed on the server.")));
}
