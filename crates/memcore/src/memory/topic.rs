//! Reads and formats topic files, which hold the detail of a line of MEMORY.md, as the client writes them.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Parser, Tag};

use super::{Category, PIN};
use crate::{SessionId, files, front_matter, platform, redact, text};

const RESERVED_NAMES: [&str; 4] = ["memory", "decisions", "archive", "claude"];
const SUPERSEDED: &str = "## Superseded ";
const TITLE_WORDS: usize = 6;
const TITLE_CHARS: usize = 48;
const NAME_CHARS: usize = 48;
/// How much stays in MEMORY.md of a text that moves to a topic file.
const SUMMARY_CHARS: usize = 140;

#[derive(Debug, PartialEq)]
pub struct Link {
    /// Relative to the memory folder, and inside it.
    pub file: String,
    /// The whole of `[title](file)`.
    pub span: Range<usize>,
}

/// Returns an entry's first link to a topic file.
pub fn link(text: &str) -> Option<Link> {
    links(text).into_iter().next()
}

/// Lists the links to topic files. Links that leave the memory folder do not count.
pub fn links(text: &str) -> Vec<Link> {
    if !text.contains("](") {
        return Vec::new();
    }
    let topic = |(event, span)| {
        let Event::Start(Tag::Link { link_type: LinkType::Inline, dest_url, .. }) = event else {
            return None;
        };
        let file = dest_url.split('#').next()?.trim_start_matches("./").replace("%20", " ");
        let stays_inside = files::is_plain_name(&file);
        (stays_inside && file.ends_with(".md") && !file.contains([':', '~'])).then_some(Link { file, span })
    };
    Parser::new(text).into_offset_iter().filter_map(topic).collect()
}

/// Returns what an entry says after its leading link, or all of it if it has none.
pub fn summary(text: &str) -> &str {
    let leading = link(text).filter(|link| text::normalise(&text[..link.span.start]).is_empty());
    leading.map_or(text, |link| text[link.span.end..].trim_start_matches([' ', '—', '–', '-', ':', '*']))
}

/// Returns an entry's `summary` for quoting to Claude: redacted, and without its pin and its links.
pub fn plain_summary(text: &str) -> String {
    redact(&unlinked(summary(text)).replace(PIN, ""))
}

/// Returns the text with each link to a topic file reduced to its title.
pub fn unlinked(text: &str) -> String {
    let mut plain = text.to_owned();
    for link in links(text).into_iter().rev() {
        let title = text[link.span.clone()].rsplit_once("](").and_then(|(title, _)| title.strip_prefix('['));
        plain.replace_range(link.span, title.filter(|title| !title.trim().is_empty()).unwrap_or(&link.file));
    }
    plain
}

/// Returns a topic file's text without its front matter.
pub fn body(file: &str) -> &str {
    file[front_matter::length(file)..].trim()
}

/// Splits a topic file into what comes before its body, the body, and the white space after it.
pub fn split(file: &str) -> (&str, &str, &str) {
    let rest = file[front_matter::length(file)..].trim_start();
    let (body, end) = rest.split_at(rest.trim_end().len());
    (&file[..file.len() - rest.len()], body, end)
}

/// Returns the passage to append to a topic file when its entry is superseded.
pub fn supersession(date: chrono::NaiveDate, now: &str) -> String {
    format!("\n{SUPERSEDED}{date}: the text above may no longer hold\n\n{}\n", now.trim())
}

/// Returns the part of a body that came after its last supersession.
pub fn current(body: &str) -> &str {
    let after = body.rsplit_once(SUPERSEDED).and_then(|(_, rest)| rest.split_once('\n'));
    after.map_or(body, |(_, rest)| rest.trim())
}

/// Returns the description and the body, for a topic file that no entry links to.
pub fn with_description(file: &str) -> String {
    with_new_description(file, "")
}

/// Returns the description and the body. A description that repeats the body or the entry is left out.
pub fn with_new_description(file: &str, entry_text: &str) -> String {
    let is_new = |description: &String| {
        ![body(file), entry_text].iter().any(|text| text.contains(description.trim_end_matches('…')))
    };
    let description = front_matter::field(file, "description").filter(is_new);
    format!("{}\n\n{}", description.unwrap_or_default(), body(file)).trim().to_owned()
}

/// Returns the type in a topic file's front matter, whether it is flat or nested under `metadata`.
pub fn kind(file: &str) -> Option<String> {
    front_matter::field(file, "type")
}

/// Returns the first few words of a note, safe inside a link's brackets.
pub fn title(text: &str) -> String {
    let plain = text.replace(['[', ']', '`', '*', '\\', '<', '>'], "");
    let words: Vec<&str> = plain.split_whitespace().take(TITLE_WORDS).collect();
    text::shorten(words.join(" ").trim_end_matches(['.', ',', ':', ';']), TITLE_CHARS)
}

/// Makes an unused file name from the title's letters and digits.
pub fn free_name(title: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(NAME_CHARS).collect();
    // A device's name is avoided on every system, since the file may be synced to Windows.
    let is_reserved = RESERVED_NAMES.contains(&stem.as_str()) || platform::is_device_name(&stem);
    let prefix = if stem.is_empty() || is_reserved { "note-" } else { "" };
    let stem = format!("{prefix}{stem}").trim_end_matches('-').to_owned();
    let numbered = (2..).map(|number| format!("{stem}-{number}.md"));
    [format!("{stem}.md")].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

pub struct Topic<'a> {
    pub file: &'a str,
    pub description: &'a str,
    pub category: Option<Category>,
    pub session: Option<&'a SessionId>,
    pub body: &'a str,
}

impl Topic<'_> {
    pub fn to_file(&self) -> String {
        let kind = match self.category {
            Some(Category::Feedback) => "feedback",
            Some(Category::Fact | Category::Solution) => "reference",
            _ => "project",
        };
        let origin =
            self.session.map(|session| format!("  originSessionId: {session}\n")).unwrap_or_default();
        // A JSON string is valid YAML whatever it holds.
        let description = serde_json::Value::from(self.description);
        format!(
            "---\nname: {}\ndescription: {description}\nmetadata:\n  type: {kind}\n{origin}---\n\n{}\n",
            self.file.trim_end_matches(".md"),
            self.body.trim_end(),
        )
    }
}

/// Shortens a text, without leaving a link or a code span open.
pub fn summarise(text: &str) -> String {
    let short = text::shorten(text, SUMMARY_CHARS);
    let open_code = short.rfind('`').filter(|_| short.matches('`').count() % 2 == 1);
    let open_link = short.rfind('[').filter(|&at| !short[at..].contains(')'));
    let between_words = short.rfind(' ').filter(|&at| at > short.len() / 2);
    match [open_code, open_link, between_words].into_iter().flatten().filter(|&at| at > 0).min() {
        Some(end) if short != text => format!("{}…", short[..end].trim_end_matches([' ', ',', ';', ':'])),
        _ => short,
    }
}
