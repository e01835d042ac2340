//! Takes out of Claude's replies what teaches nothing: announcements, listings and the detail of work reports.

use itertools::Itertools;
use memcore::text;

use crate::evidence::cues::has_any;

/// A block of this many lines may be a command or an error, and stays whole.
const MAX_LISTING_LINES: usize = 4;
const KEPT_CODE_LINES: usize = 1;
/// A table's heading takes two of these.
const KEPT_TABLE_LINES: usize = 4;
/// A longer remark between two tool calls is an explanation.
const MAX_REMARK_BYTES: usize = 500;
/// How much is kept of each end of a report on edits, which the code shows too, and of any other answer.
const REPORT_END_BYTES: usize = 200;
const ANSWER_END_BYTES: usize = 350;
const ITEM_CHARS: usize = 80;
/// The lines that are kept after "## Root cause" or "because:".
const INTRODUCED_LINES: usize = 2;
const ANNOUNCES: &str = "let me,let s,i ll,i will,i need to,i also need,i m going,now i";
const REPORTS_PROGRESS: &str =
    "pass,passes,passed,passing,clean,done,good,great,perfect,excellent,compiles,succeeds";
const MAX_PROGRESS_WORDS: usize = 10;
const CAUSES: &str = "because,cause,caused,reason,the issue,the problem,the bug,recommend,recommendation";
const CHANGES_COURSE: &str = "instead,but,not,wrong,mistake,revert";

/// Cuts each long code block or table down to its first lines.
pub(super) fn without_listings(reply: &str) -> String {
    let mut in_fence = false;
    let is_listed = |line: &&str| {
        let is_fence = line.trim_start().starts_with("```");
        in_fence ^= is_fence;
        !is_fence && (in_fence || line.starts_with('|'))
    };
    let mut kept = String::new();
    for (is_listing, lines) in &reply.split_inclusive('\n').chunk_by(is_listed) {
        let lines: Vec<&str> = lines.collect();
        let count = if lines[0].starts_with('|') { KEPT_TABLE_LINES } else { KEPT_CODE_LINES };
        if is_listing && lines.len() > MAX_LISTING_LINES.max(count + 1) {
            kept.extend(lines[..count].iter().copied());
            kept += &format!("[…{} lines cut…]\n", lines.len() - count);
        } else {
            kept.extend(lines);
        }
    }
    kept
}

/// Returns what a reply in the middle of Claude's work says, besides what comes next and that all is well.
pub(super) fn without_narration(reply: &str) -> String {
    if reply.len() > MAX_REMARK_BYTES {
        return outline(reply, false);
    }
    let sentences: Vec<&str> = text::sentences(reply.trim_end()).collect();
    let says_something = |&(at, sentence): &(usize, &&str)| {
        let words = text::words(sentence);
        let has = |cues| has_any(sentence, cues);
        // In any language, a colon at the very end leads to a tool call.
        let leads_on = at + 1 == sentences.len() && sentence.ends_with([':', '：']);
        let is_progress = words.len() <= MAX_PROGRESS_WORDS && has(REPORTS_PROGRESS);
        let announces = has(ANNOUNCES) || sentence.starts_with("Now ") || sentence.starts_with('#');
        has(CAUSES) || has(CHANGES_COURSE) || !(leads_on || is_progress || announces)
    };
    sentences
        .iter()
        .enumerate()
        .filter(says_something)
        .map(|(_, sentence)| *sentence)
        .join("")
        .trim()
        .to_owned()
}

/// Keeps the start of a long reply, which has the outcome, and its end, which has any question. Of the middle it
/// keeps what explains, and the numbered items that "do 2" may refer to.
pub(super) fn outline(reply: &str, has_edited: bool) -> String {
    let end_bytes = if has_edited { REPORT_END_BYTES } else { ANSWER_END_BYTES };
    // A cut that saves only a few words is not worth its mark.
    if reply.len() < 3 * end_bytes {
        return reply.to_owned();
    }
    let (mut kept, mut at, mut lines_to_keep) = (String::new(), 0, 0);
    for line in reply.split_inclusive('\n') {
        let is_at_end = at < end_bytes || at + line.len() + end_bytes > reply.len();
        at += line.len();
        let is_blank = line.trim().is_empty();
        if has_any(line, CAUSES) {
            let introduces = line.starts_with('#') || line.trim_end().trim_end_matches('*').ends_with(':');
            lines_to_keep = lines_to_keep.max(if introduces { 1 + INTRODUCED_LINES } else { 1 });
        }
        if is_at_end || lines_to_keep > 0 {
            lines_to_keep = usize::saturating_sub(lines_to_keep, usize::from(!is_blank));
            kept += line;
        } else if is_numbered(line) && !has_edited {
            kept += &(text::shorten(line.trim_end(), ITEM_CHARS) + "\n");
        } else if !is_blank && !kept.ends_with("…\n") {
            kept.truncate(kept.trim_end().len());
            kept += " …\n";
        }
    }
    kept
}

/// Recognises a line that opens like `2. Retry` or `### Option B`.
fn is_numbered(line: &str) -> bool {
    let is_label = |word: &str| {
        let word = word.trim_matches(['*', '.', ':', ')']);
        word.parse::<u8>().is_ok() || word.len() == 1 && word.starts_with(char::is_uppercase)
    };
    let is_heading = line.starts_with('#') || line.starts_with("**");
    let is_item = line.starts_with(|first: char| first.is_ascii_digit());
    is_item || is_heading && line.trim_start_matches('#').split_whitespace().take(2).any(is_label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn announcements_and_progress_go_and_findings_stay() {
        for (reply, kept) in [
            ("Good. All 12 tests pass. Now let me read the router.", ""),
            ("The cache key lacks the locale. I'll add it.", "The cache key lacks the locale."),
            ("Der Port ist belegt. Ich prüfe die Konfiguration:", "Der Port ist belegt."),
            ("Let me use the socket instead.", "Let me use the socket instead."),
            ("The tests do not pass.", "The tests do not pass."),
        ] {
            assert_eq!(without_narration(reply), kept);
        }
    }

    #[test]
    fn a_long_listing_is_cut_and_says_so() {
        let short = "Run:\n```sh\nmake\nmake install\n```\nDone.";
        assert_eq!(without_listings(short), short);
        assert_eq!(without_listings("A\n```\n1\n2\n3\n4\n5\n```\nB"), "A\n```\n1\n[…4 lines cut…]\n```\nB");
        assert_eq!(without_listings("```\n1\n2\n3\n4\n5"), "```\n1\n[…4 lines cut…]\n");
    }

    #[test]
    fn a_long_reply_keeps_its_ends_its_causes_and_its_options() {
        let filler = "- One more line of detail.\n".repeat(30);
        let middle = "## Cause\n\nA lock.\nIt is never freed.\n### Option B\n2. Drop the cache\n";
        let reply = format!("Found it.\n{filler}{middle}{filler}Shall I push?");
        let [answer, report] = [false, true].map(|has_edited| outline(&reply, has_edited));
        assert!(answer.contains(&format!("detail. …\n{}", middle.trim_end())) && answer.len() < 850);
        assert!(report.starts_with("Found it.") && report.ends_with("Shall I push?") && report.len() < 500);
        assert!(report.contains("never freed"));
        assert_eq!(outline(&filler, false), filler);
    }
}
