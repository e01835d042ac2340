//! Tells from a prompt's wording what it is for. That decides whether earlier conversations may answer it.

use memcore::text;
use memcore::transcript::paste::APPROVED_PLAN;

use crate::cues;
use crate::words::Words;

/// A longer prompt has something pasted in it, and only its first and last paragraphs may be the user's own.
const MAX_TYPED_CHARS: usize = 500;
const MAX_TYPED_LINES: usize = 8;
/// In a log or in code, fewer of the words are plain words.
const MIN_PROSE_SHARE: f32 = 0.6;
const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    /// It names an earlier time or conversation.
    PointsBack,
    /// It asks or tells what was done, which may have been in this session.
    PastTense,
    /// A question that may be about anything.
    Question,
    /// A question that suggests work: "Could we cache this?"
    Proposal,
    /// It asks for work, or goes on with it.
    Request,
    /// A plan, a log, or something about the work in hand.
    Present,
}

impl Intent {
    pub fn of(prompt: &str) -> Self {
        let lines = || prompt.lines().filter(|line| !line.trim().is_empty());
        if is_plan(prompt) {
            return Self::Present;
        }
        let is_typed = |text: &&str| text.chars().nth(MAX_TYPED_CHARS).is_none() && is_prose(text);
        let has_output = lines().filter(|line| !is_prose(line)).nth(1).is_some();
        if is_typed(&prompt) && lines().nth(MAX_TYPED_LINES).is_none() && !has_output {
            return Self::of_typed(prompt);
        }
        let mut ends =
            lines().next().into_iter().chain(lines().next_back()).filter(is_typed).map(Self::of_typed);
        if let Some(past) = ends.find(|end| matches!(end, Self::PointsBack | Self::PastTense)) {
            past
        } else if has_output || !is_prose(prompt) || Words::of(prompt).has(cues::THIS_WORK) {
            Self::Present
        } else {
            Self::Request
        }
    }

    fn of_typed(prompt: &str) -> Self {
        let words = Words::of(prompt);
        let is_order = words.has(cues::ORDERS);
        let asks = if is_order {
            words.has(cues::ASKS_TO_EXPLAIN)
        } else {
            text::sentences(prompt).any(is_question)
        };
        let opens_with_past = |sentence| Words::of(sentence).starts_with(cues::PAST_OPENINGS);
        let is_past_tense = words.has(cues::PAST_TENSE)
            || asks && words.has(cues::PAST_TENSE_IN_QUESTION)
            || text::sentences(prompt).any(opens_with_past);
        let recounts = || asks || is_past_tense || words.has(cues::RECOUNTS);
        match asks {
            _ if words.has(cues::THIS_WORK) => Self::Present,
            _ if words.has(cues::EARLIER_TALK) || words.has(cues::EARLIER_TIME) && recounts() => {
                Self::PointsBack
            }
            _ if words.has(cues::JUST_NOW) => Self::Present,
            _ if is_past_tense => Self::PastTense,
            true if words.has(cues::PROPOSES) => Self::Proposal,
            true => Self::Question,
            false => Self::Request,
        }
    }
}

/// Recognises a plan, or another written document, by its headings.
pub fn is_plan(text: &str) -> bool {
    text.starts_with(APPROVED_PLAN) || text.lines().any(|line| line.starts_with("## "))
}

pub fn is_question(sentence: &str) -> bool {
    let end = sentence.trim_end().trim_end_matches(['!', '"', '*', ')']);
    let is_open_ended = !end.ends_with(['.', ':']) && !end.contains(',');
    end.ends_with(QUESTION_MARKS) || is_open_ended && Words::of(sentence).starts_with(cues::QUESTION_WORDS)
}

fn is_prose(text: &str) -> bool {
    let is_plain = |word: &&str| {
        let word = word.trim_matches(|mark: char| !mark.is_alphanumeric());
        !word.is_ascii()
            || !word.is_empty() && word.chars().all(|letter| letter.is_alphabetic() || "'-".contains(letter))
    };
    let words = text.split_whitespace();
    words.clone().filter(is_plain).count() as f32 >= MIN_PROSE_SHARE * words.count() as f32
}

#[cfg(test)]
mod tests {
    use super::Intent;

    fn assert_all(intent: Intent, prompts: &[&str]) {
        for prompt in prompts {
            assert_eq!(Intent::of(prompt), intent, "{prompt}");
        }
    }

    #[test]
    fn a_prompt_can_be_about_the_past_in_many_languages_with_or_without_accents() {
        assert_all(
            Intent::PointsBack,
            &[
                "Set up the queue as it was last week",
                "On Monday we changed the port",
                "Comment on a réglé l'export, la dernière fois ?",
                "que puerto usamos la ultima vez",
                "上次发票导出是怎么修的",
                "前回のエクスポートの修正を教えて",
                "지난번에 포트를 뭘로 정했지",
            ],
        );
        assert_all(
            Intent::PastTense,
            &[
                "Remind me which port staging uses",
                "Warum haben wir Redis gewählt?",
                "Como resolvemos o bloqueio?",
                "Dlaczego wybraliśmy Redisa?",
                "Почему мы выбрали Redis?",
                "ماذا قررنا بشأن الفواتير",
            ],
        );
    }

    #[test]
    fn such_words_in_a_task_do_not_point_back() {
        assert_all(
            Intent::Request,
            &[
                "Remember to close the pool",
                "Remind me to check the export later",
                "Filter the export to orders from last month",
                "Jetzt haben wir hier einen Fehler",
                "以前的代码删掉",
            ],
        );
    }

    #[test]
    fn asking_what_was_done_differs_from_asking_for_work() {
        assert_all(
            Intent::PastTense,
            &["Why didn't we use Redis?", "Do it the way we handled refunds", "what was the flag called"],
        );
        assert_all(
            Intent::Question,
            &["how does the export work", "Can you explain the lock?", "Miksi vienti jumittuu?"],
        );
        assert_all(Intent::Proposal, &["Could we cache the prices?"]);
        assert_all(
            Intent::Request,
            &["Can you add an export?", "yes, keep what was there", "we need a second queue"],
        );
    }

    #[test]
    fn the_work_in_hand_a_plan_and_a_log_are_about_the_present() {
        let log = "--- FAIL: TestExport (0.04s)\n    export_test.go:65: got 1, want 2\nFAIL shop/export 0.2s";
        let plan = "Implement the following plan:\n\nWhy did we lock the export last week?";
        assert_all(
            Intent::Present,
            &["What did we change in this PR?", "Was haben wir gestern in diesem PR geändert?", log, plan],
        );
        assert_all(Intent::PointsBack, &[&format!("This is the same as yesterday:\n{log}")]);
    }
}
