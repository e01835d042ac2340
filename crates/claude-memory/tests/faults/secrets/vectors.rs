//! A vector holds no text, but much of a text can be worked out from it.

use testkit::{Home, write};

use super::planted::{assert_is_only_in, assert_is_redacted, leaky};
use crate::support::stored_vectors;

/// Embeds a message, an entry that was typed into the file, and a topic file, all of which end with `text`.
fn embed(text: &str) -> Home {
    let home = Home::with_meaning();
    home.session().user(&format!("Customers get their money back with {text}"));
    home.write_memory_md(format!("- The page header turns blue with {text}\n"));
    write(home.memory.join("jobs.md"), format!("The nightly job compacts the tables with {text}\n"));
    assert_eq!(home.cli(&["index", "--json"]).json()["embedded"], 3);
    home
}

#[test]
fn a_vector_is_that_of_the_redacted_text() {
    let text = leaky("the login");
    let [leaky, redacted, other] = [&text, &memcore::redact(&text), "the login of our team"].map(embed);
    assert!(stored_vectors(&leaky) == stored_vectors(&redacted));
    assert!(stored_vectors(&leaky).iter().all(|vector| !stored_vectors(&other).contains(vector)));
    let found = leaky.cli(&["search", "--rerank", "do buyers get money refunded", "--json"]).ok();
    assert_is_redacted(&found, &["money back with the login"]);
    assert_is_only_in(&leaky, &[leaky.memory_md_path(), leaky.memory.join("jobs.md")]);
}
