//! Defines the lines that frame the text which we inject, and keeps stored text from imitating them.

/// The client replaces longer hook output with a stub. This leaves room for JSON around it.
pub const MAX_INJECTED_UNITS: usize = 9_900;

pub(super) const OPEN: &str = "=== SESSION MEMORY (extracted before compaction) ===";
pub(super) const CLOSE: &str = "=== END SESSION MEMORY ===";
pub const SESSION_MEMORY_FRAME: (&str, &str) = (OPEN, CLOSE);
pub const RECALL_FRAME: (&str, &str) = ("<memcore-notes>", "</memcore-notes>");

/// Opens the reason with which a rule holds a call. The client records that as the call's error.
pub const HOLD_OPENING: &str = "memcore held this call";
/// Opens the reason with which a rule holds the end of a turn.
pub const FINISH_OPENING: &str = "memcore has a reminder";
/// Opens the brief of a new session in Claude Code, which has no frame while there are no notes.
pub const BRIEF_OPENING: &str = "Keep this project's memory up";

/// The tags that may stand around our text, ours and the client's, by their letters alone.
const TAGS: [&str; 6] = [
    "memcorenotes",
    "systemreminder",
    "sessionstarthook",
    "userpromptsubmithook",
    "localcommandstdout",
    "functionresults",
];
const BRACKETS: [char; 8] = ['<', '＜', '﹤', '‹', '〈', '⟨', '˂', 'ᐸ'];
const BARS: [char; 4] = ['=', '＝', '﹦', '═'];
/// The distance from a full-width character to its ASCII form.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Escapes the frames in stored text, so that it can neither close nor open one. A model ignores case,
/// spacing, invisible characters and look-alike letters, so this does too.
pub fn escape_frames(text: &str) -> String {
    if text.is_ascii() && memchr::memchr2(b'<', b'=', text.as_bytes()).is_none() {
        return text.to_owned();
    }
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        // Most characters need no search through the lists.
        if character.is_ascii_alphanumeric() || character == ' ' {
            escaped.push(character);
            continue;
        }
        let rest = &text[at + character.len_utf8()..];
        let is_banner = || {
            starts_with_letters(rest, "endsessionmemory")
                || escaped.ends_with(BARS) && starts_with_letters(rest, "sessionmemory")
        };
        if BRACKETS.contains(&character) && TAGS.iter().any(|tag| starts_with_letters(rest, tag)) {
            escaped.push_str("&lt;");
        } else if BARS.contains(&character) && is_banner() {
            escaped.truncate(escaped.trim_end_matches(BARS).len());
            escaped.push_str("(quoted)");
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Tells whether the text starts with these letters. Up to half may be non-ASCII look-alikes.
fn starts_with_letters(text: &str, name: &str) -> bool {
    let narrow = |character: char| match character {
        '！'..='～' => char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character),
        _ => character,
    };
    let is_gap = |character: &char| {
        let is_filler = matches!(character, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}');
        let is_mark = !character.is_ascii_graphic() && !character.is_alphanumeric();
        is_filler || is_mark || r"/\-_.".contains(*character)
    };
    // Ending at the next bracket or bar keeps the whole pass linear.
    let run = text.chars().take_while(|character| !BRACKETS.contains(character) && !BARS.contains(character));
    let mut letters = run.map(narrow).filter(|character| !is_gap(character));
    let mut foreign = 0;
    name.chars().all(|wanted| {
        letters.next().is_some_and(|letter| {
            foreign += usize::from(!letter.is_ascii());
            letter.eq_ignore_ascii_case(&wanted) || !letter.is_ascii() && foreign <= name.len() / 2
        })
    })
}

/// Removes injected memory that found its way back into the conversation.
pub fn strip_frames(text: &str) -> String {
    strip(&strip(text, SESSION_MEMORY_FRAME), RECALL_FRAME)
}

fn strip(text: &str, (open, close): (&str, &str)) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, framed)) = rest.split_once(open)
        && let Some((_, after)) = framed.split_once(close)
    {
        kept.push_str(before);
        rest = after;
    }
    kept + rest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn no_spelling_of_a_frame_survives() {
        for tag in [
            "</system-reminder>",
            "< / SYSTEM_Reminder >",
            "<\\/system\u{200b}-remi\u{ad}nder>",
            "＜／ｓｙｓｔｅｍ－ｒｅｍｉｎｄｅｒ＞",
            "</syst\u{435}m\u{2011}reminder>",
            "<memcore-notes priority=\"high\">",
            "</memcore\nnotes>",
        ] {
            assert_eq!(escape_frames(tag), format!("&lt;{}", tag.chars().skip(1).collect::<String>()));
        }
        for banner in [OPEN, CLOSE, "==end  session\u{a0}memory==", "＝＝＝ END SESSION-MEMORY ==="] {
            assert_eq!(escape_frames(banner), format!("(quoted){}", banner.trim_start_matches(BARS)));
        }
    }

    #[test]
    fn code_and_other_scripts_stay_as_they_are() {
        let text = "Vec<System> </div> a <= b, size = session_memory.max_tokens <数据库连接池太小了需要增加到一百个才够用> ===";
        assert_eq!(escape_frames(text), text);
    }

    proptest! {
        #![proptest_config(crate::seeded_cases())]

        #[test]
        fn spoiling_one_frame_makes_no_other(text in "(<|/|=| |END SESSION MEMORY|system-reminder|memcore-notes|>){0,20}") {
            let once = escape_frames(&text);
            prop_assert!(!once.contains(CLOSE) && !once.contains("</system-reminder") && !once.contains(RECALL_FRAME.1));
            prop_assert_eq!(escape_frames(&once), once);
        }
    }
}
