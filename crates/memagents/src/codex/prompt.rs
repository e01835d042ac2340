//! Separates the user's request from what Codex's editors put before it.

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

pub fn request(prompt: &str) -> &str {
    let has_context = CONTEXT_HEADINGS.iter().any(|heading| prompt.trim_start().starts_with(heading));
    // The last one counts, since a selection may have the same words.
    let starts = REQUEST_HEADINGS.iter().filter_map(|heading| Some(prompt.rfind(heading)? + heading.len()));
    match starts.max() {
        Some(start) if has_context || prompt.contains(REQUEST_HEADINGS[0]) => prompt[start..].trim(),
        _ => prompt,
    }
}
