//! Separates the user's request from what Codex and its editors write in a prompt.

use memcore::redact;
use memcore::transcript::paste;

use crate::turn_part::TurnPart;
use crate::user_text::{self, Sender};

/// An editor lists open files, a selection or attachments under such a heading.
const CONTEXT_HEADINGS: [&str; 6] = [
    "# Context from my IDE setup",
    "# Files mentioned by the user",
    "# Selected text",
    "# In app browser",
    "# Diff comments",
    "# Review findings",
];
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
/// The prompts of `/init` and of an automation's timer.
const GENERATED_STARTS: [&str; 2] =
    ["Generate a file named AGENTS.md that serves as a contributor guide", "<heartbeat>"];
/// Codex sends this whole text, or a plan after one of these starts, when the user approves the plan.
const APPROVAL: &str = "Implement the plan.";
const PLAN_STARTS: [&str; 2] = ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below"];

pub fn words(prompt: &str, sender: Sender) -> Option<TurnPart> {
    // A private part may span the heading at which the prompt is cut.
    let redacted = has_context(prompt).then(|| redact(prompt));
    let own = request(redacted.as_deref().unwrap_or(prompt)).trim();
    let words = match sender {
        _ if GENERATED_STARTS.iter().any(|start| own.starts_with(start)) => None,
        Sender::Person if own == APPROVAL => user_text::message(own, Sender::Suggestion),
        Sender::Person if PLAN_STARTS.iter().any(|start| own.starts_with(start)) => {
            user_text::message(&paste::wrap(own), sender)
        }
        // An editor may have written a part of it.
        Sender::Person if has_context(own) || own.contains(REQUEST_HEADINGS[0]) => {
            user_text::message(own, Sender::Unconfirmed)
        }
        _ => user_text::message(own, sender),
    };
    user_text::or_opt_out(words, prompt)
}

pub fn request(prompt: &str) -> &str {
    // The last one counts, since a selection may have the same words.
    let starts = REQUEST_HEADINGS.iter().filter_map(|heading| Some(prompt.rfind(heading)? + heading.len()));
    starts.max().filter(|_| has_context(prompt)).map_or(prompt, |start| prompt[start..].trim())
}

fn has_context(prompt: &str) -> bool {
    CONTEXT_HEADINGS.iter().any(|heading| prompt.trim_start().starts_with(heading))
}
