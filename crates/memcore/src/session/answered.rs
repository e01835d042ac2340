//! Finds what a message such as "yes" or "2" answers in Claude's reply before it.

use crate::text;

/// A longer message says by itself what it is about, unless it opens with a yes or names an option.
const BRIEF_WORDS: usize = 8;
const ENDING_CHARS: usize = 240;
const OPTION_CHARS: usize = 160;
const ALL_OPTIONS_CHARS: usize = 800;
const ASKS_FOR_NUMBER: [&str; 3] = ["how many", "how much", "how long"];
/// These offer something, so a message with a subject of its own does not answer them.
const OFFERS: [&str; 4] = ["want me to", "like me to", "shall i", "should i"];

/// Returns the options that the message picks, or else the end of the reply. Returns `None` for a message
/// that needs neither.
pub(super) fn answered(message: &str, reply: &str) -> Option<String> {
    let is_brief = message.split_whitespace().nth(BRIEF_WORDS).is_none();
    let ending = text::last_sentences(reply, ENDING_CHARS);
    let question = text::sentences(&ending).filter(|sentence| asks(sentence)).last().unwrap_or_default();
    let pick = |(label, is_sure): (String, bool)| option(reply, &label).filter(|line| is_sure || asks(line));
    let picked: Vec<String> = labels(message, is_brief).into_iter().filter_map(pick).collect();
    if !picked.is_empty() && !text::has_phrase(question, ASKS_FOR_NUMBER) {
        return Some(text::shorten(&picked.join(" / "), ALL_OPTIONS_CHARS));
    }
    let words = text::words(message);
    let has_subject = words.iter().any(|word| word.chars().count() > 2 && !text::is_stop_word(word));
    let declines = words.first().is_some_and(|word| text::is_negation(word));
    let goes_on = words.first().is_some_and(|word| text::is_stop_word(word))
        || words.iter().any(|word| word.len() > 3 && text::has_phrase(question, [word.as_str()]));
    let is_new_request = text::has_phrase(question, OFFERS) && words.len() > 2 && !goes_on;
    let is_answer = match asks(&ending) {
        _ if is_brief && (text::agrees(message) || !has_subject) => true,
        true => text::agrees(message) || declines || is_brief && !asks(message) && !is_new_request,
        false => false,
    };
    (is_answer && !ending.is_empty()).then_some(ending)
}

fn asks(words: &str) -> bool {
    words.contains(['?', '？', '؟'])
}

/// Lists the numbers and letters in the message that may name an option, in lower case, each with whether it
/// surely does. A list in a long message may be the user's own, or may answer a list of questions.
fn labels(message: &str, is_brief: bool) -> Vec<(String, bool)> {
    let words: Vec<&str> = message.split_whitespace().collect();
    let mut labels: Vec<(String, bool)> = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| words[before].to_lowercase()).unwrap_or_default();
        let is_named = word.starts_with('#') || before.starts_with("option");
        let is_listed = word.ends_with([')', ':', '.']);
        for label in word.trim_matches(|mark: char| !mark.is_alphanumeric()).split([',', '+', '&']) {
            let is_label = match label.as_bytes() {
                [b'0'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'] => before != "all",
                // "A" and "a" are also words.
                [b'a' | b'A'] => is_named || is_listed || at + 1 == words.len(),
                [b'b'..=b'h' | b'B'..=b'H'] => true,
                _ => false,
            };
            let (label, is_sure) = (label.to_lowercase(), is_named || is_brief);
            if is_label && (is_sure || is_listed) && labels.iter().all(|(known, _)| *known != label) {
                labels.push((label, is_sure));
            }
        }
    }
    labels
}

/// Finds the line with this label. Of several lists it takes one that says "option", and then an outer one. If
/// that leaves two, it gives both.
fn option(reply: &str, label: &str) -> Option<String> {
    let lines: Vec<&str> = reply.split("```").step_by(2).flat_map(str::lines).collect();
    let rank = |(at, line): (usize, &&str)| {
        let lower = line.to_lowercase();
        let start = lower.trim_start_matches(|mark: char| !mark.is_alphanumeric());
        let named = start.strip_prefix("option ");
        let after = named.unwrap_or(start).strip_prefix(label)?;
        let is_label = match named {
            // "Option 1 is simpler" only talks about it.
            Some(_) => !after.trim_start().starts_with(char::is_alphanumeric),
            None => [". ", ".*", ")", ": ", ":*", " |"].iter().any(|mark| after.starts_with(mark)),
        };
        is_label.then_some(((named.is_some(), line.starts_with('#'), !line.starts_with(' ')), at))
    };
    let ranked = Vec::from_iter(lines.iter().enumerate().filter_map(rank));
    let (best, _) = ranked.iter().max()?;
    let shown = |&(_, at): &(_, usize)| {
        // A heading such as "Option B" may leave it to the next line to say what that is.
        let count =
            if text::words(lines[at]).len() <= 2 && lines[at].starts_with(['#', '*']) { 2 } else { 1 };
        let own: Vec<&str> =
            lines[at..].iter().copied().filter(|line| !line.is_empty()).take(count).collect();
        let plain = text::one_line(own.join(" ").replace("**", "").trim_start_matches(['#', '-', ' ']));
        text::shorten_to_sentence(&plain, OPTION_CHARS)
    };
    let options = Vec::from_iter(ranked.iter().filter(|(rank, _)| rank == best).map(shown));
    Some(options[options.len().saturating_sub(2)..].join(", or else "))
}

#[cfg(test)]
mod tests {
    use super::answered;

    const CHOICE: &str = "I found a race.\n\nWe could:\n1. **Lock** the file\n2. Use a queue\n   \
        1. Add Redis\n3. Do nothing\n\nWhich one?";

    #[test]
    fn a_number_or_a_letter_brings_its_option() {
        assert_eq!(answered("2", CHOICE).unwrap(), "2. Use a queue");
        assert_eq!(answered("do 1 and 3", CHOICE).unwrap(), "1. Lock the file / 3. Do nothing");
        let long = "I think that option 3 is the one that we can live with for now";
        assert_eq!(answered(long, CHOICE).unwrap(), "3. Do nothing");
        let headed =
            "### Option A: Retry\n1. Wrap it\n\n### Option B\n\nCache the answer.\n\nOption B is cheap.";
        assert_eq!(answered("B", headed).unwrap(), "Option B Cache the answer.");
        assert_eq!(answered("option a", headed).unwrap(), "Option A: Retry");
        let answers = "1. yes, keep them for a year 2. only the ones in the main region";
        assert_eq!(
            answered(answers, "1. Keep logs?\n2. Which hosts?").unwrap(),
            "1. Keep logs? / 2. Which hosts?"
        );
        let two_lists = "1. Redis\n2. Memcached\n\nThen:\n1. Install\n2. Add the client\n\nWhich?";
        assert_eq!(answered("2", two_lists).unwrap(), "2. Memcached, or else 2. Add the client");
        assert!(answered("2", "1. Added\n2. Tested\n\nHow many retries?").unwrap().ends_with("retries?"));
        assert!(answered("fix all 3", CHOICE).unwrap().ends_with("Which one?"));
    }

    #[test]
    fn a_yes_or_a_brief_answer_brings_the_end_of_the_reply() {
        let reply = format!("{}The index is stale. Shall I drop it?", "That took a while. ".repeat(30));
        for message in
            ["yes", "нет", "only on staging", "7", "👍", "No, since the reports still read from it at night"]
        {
            assert!(answered(message, &reply).unwrap().ends_with("The index is stale. Shall I drop it?"));
        }
        assert_eq!(answered("go ahead", "I would drop the index.").unwrap(), "I would drop the index.");
    }

    #[test]
    fn a_message_that_stands_alone_brings_nothing() {
        assert_eq!(answered("commit and push", "The tests pass."), None);
        assert_eq!(answered("fix the login bug", "Want me to add docs?"), None);
        assert_eq!(answered("what does the worker do?", CHOICE), None);
        assert_eq!(answered("2. Add a test for the metadata that old versions wrote", CHOICE), None);
        assert_eq!(answered("add a test", "a) The tests pass."), None);
        assert_eq!(answered("Raise the limit to 2 and then write a page about the export", CHOICE), None);
    }
}
