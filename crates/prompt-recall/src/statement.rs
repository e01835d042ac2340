//! Picks from a text the run of whole sentences that answers a query best.

use memcore::text;
use memindex::{Query, TermSet};

use crate::cues;
use crate::intent::is_question;
use crate::sentences::{self, Block, Sentence};
use crate::words::Words;

/// Bounds the time that one huge text can take.
const MAX_TEXT_BYTES: usize = 20_000;
/// A statement this short takes in the next paragraph, whatever that is about.
const SHORT_TOKENS: usize = 25;
const MAX_ROUTINE_WORDS: usize = 9;
/// Giving a cause or a fix is worth this share of the query.
const EXPLAINING_BONUS: f32 = 0.15;

#[derive(Debug)]
pub struct Statement {
    pub text: String,
    /// The query's terms that it has.
    pub terms: TermSet,
    pub explains: bool,
    /// Whether the reranker has found it to the point, which its words then need not show.
    pub is_confirmed: bool,
    /// What the text goes on to give as the solution, if the statement itself does not reach that.
    pub solution: Option<String>,
}

struct Candidate {
    sentence: Sentence,
    terms: TermSet,
    explains: bool,
    /// In a conversation, questions, narration and listings state nothing.
    is_usable: bool,
}

impl Statement {
    /// Returns `None` if the text states nothing, or no sentence of it fits.
    pub fn best(query: &Query, markdown: &str, max_tokens: usize, is_talk: bool) -> Option<Self> {
        let candidate = |sentence: Sentence| {
            let words = Words::of(&sentence.text);
            let explains = words.has(cues::EXPLAINS);
            let is_aside = || {
                sentence.block != Block::Heading && is_question(&sentence.text)
                    || words.has(cues::ANNOUNCES) && !words.has("because")
            };
            let is_usable = !(is_talk && (sentence.block == Block::Row || is_aside()));
            Candidate { terms: query.terms_in(&sentence.text), explains, is_usable, sentence }
        };
        let markdown = text::head_and_tail(markdown, MAX_TEXT_BYTES / 2);
        let mut sentences = sentences::of(&markdown);
        let mut is_block_open = false;
        sentences.retain_mut(|sentence| {
            let is_kept = !(is_talk && is_filler(sentence, query));
            sentence.starts_block |= is_block_open;
            is_block_open = sentence.starts_block && !is_kept;
            is_kept
        });
        let all: Vec<Candidate> = sentences.into_iter().map(candidate).collect();
        let mut runs = Vec::new();
        let has_terms = |one: &Candidate| !one.terms.is_empty();
        let is_unmatched = !all.iter().any(has_terms);
        for (start, first) in all.iter().enumerate() {
            let opens_subject =
                || is_unmatched || leads_on(first) || rest_of_block(&all, start).any(has_terms);
            // Of runs that are as good, the first wins, so one starts inside a paragraph only if it must.
            let is_fresh_start = first.sentence.starts_block || start > 0 && !all[start - 1].is_usable;
            if has_terms(first) || is_fresh_start && opens_subject() {
                let run = &all[start..start + run_length(&all[start..], max_tokens)];
                runs.extend((!run.is_empty()).then(|| (Self::of(run), start + run.len())));
            }
        }
        let (best, end) = runs
            .into_iter()
            .rev()
            .max_by(|one, other| one.0.worth(query).total_cmp(&other.0.worth(query)))?;
        let introduces_solution = |at: &usize| {
            leads_on(&all[*at]) && Words::of(&all[*at].sentence.text).starts_with(cues::SOLUTION)
        };
        let solution = (end..all.len())
            .find(introduces_solution)
            .map(|at| &all[at..at + run_length(&all[at..], max_tokens)]);
        Some(Self { solution: solution.filter(|run| !run.is_empty()).map(|run| Self::of(run).text), ..best })
    }

    pub fn worth(&self, query: &Query) -> f32 {
        query.coverage(self.terms) + if self.explains { EXPLAINING_BONUS } else { 0.0 }
    }

    fn of(run: &[Candidate]) -> Self {
        let mut text = String::new();
        for (at, Candidate { sentence, .. }) in run.iter().enumerate() {
            if at > 0 && sentence.starts_block {
                text.truncate(text.trim_end().len());
                text += match run[at - 1].sentence.block {
                    _ if text.ends_with(['.', ':', '!', '?', ';', ',', '。', '：']) => " ",
                    Block::Heading => ": ",
                    _ => "; ",
                };
            }
            text += &sentence.text;
        }
        let terms = run.iter().fold(TermSet::default(), |terms, next| terms.union(next.terms));
        Self {
            text: text.trim_end().into(),
            terms,
            explains: run.iter().any(|one| one.explains),
            is_confirmed: false,
            solution: None,
        }
    }
}

/// Recognises "All tests pass.", "Here's a summary:" and a heading such as "Context".
fn is_filler(sentence: &Sentence, query: &Query) -> bool {
    let words = Words::of(&sentence.text);
    let is_routine = || {
        words.count() <= MAX_ROUTINE_WORDS
            && !sentence.text.contains('`')
            && words.has(cues::ROUTINE)
            && query.subject_words(query.terms_in(&sentence.text)) == 0
    };
    words.is(cues::LABELS) || sentence.block == Block::Paragraph && is_routine()
}

fn rest_of_block(sentences: &[Candidate], at: usize) -> impl Iterator<Item = &Candidate> {
    sentences[at + 1..].iter().take_while(|later| !later.sentence.starts_block)
}

fn leads_on(one: &Candidate) -> bool {
    let text = &one.sentence.text;
    let is_label = || text.starts_with("File:") || text.starts_with("Files:");
    one.sentence.block == Block::Heading || text.trim_end().ends_with([':', '：']) || is_label()
}

/// Counts the sentences, from the first on, that belong together and fit.
fn run_length(sentences: &[Candidate], max_tokens: usize) -> usize {
    let (mut length, mut tokens, mut terms) = (0, 0, TermSet::default());
    for (at, next) in sentences.iter().enumerate() {
        let goes_on = || {
            let last = &sentences[at - 1];
            let adds = |one: &Candidate| one.explains || terms.union(one.terms) != terms;
            let is_in_list = last.sentence.block == Block::ListItem && next.sentence.block == Block::ListItem;
            let is_introduced = is_in_list && sentences[..at].iter().any(leads_on);
            leads_on(last)
                || is_introduced
                || tokens < SHORT_TOKENS && !is_in_list
                || adds(next)
                || rest_of_block(sentences, at).any(adds)
        };
        let with_next = tokens + text::tokens(&next.sentence.text);
        // One long sentence is better whole than not at all.
        let room = if at == 0 { 2 * max_tokens } else { max_tokens };
        if !next.is_usable || with_next > room || at > 0 && next.sentence.starts_block && !goes_on() {
            break;
        }
        (tokens, terms) = (with_next, terms.union(next.terms));
        if !leads_on(next) {
            length = at + 1;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn best(markdown: &str, max_tokens: usize) -> Option<Statement> {
        let query = Query::of_words("invoice export hang", Default::default());
        Statement::best(&query, markdown, max_tokens, true)
    }

    #[test]
    fn filler_narration_questions_and_other_subjects_are_left_out() {
        let reply = "Perfect! All tests pass.\n\nThe logo is blue now.\n\n## Summary\n\nThe invoice export hangs \
            because cron holds the advisory lock that it needs, and never gives it back before dawn. Let me look \
            further.\n\nShall I restart the invoice export?";
        assert_eq!(
            best(reply, 40).unwrap().text,
            "The invoice export hangs because cron holds the advisory lock that it needs, and never gives it back before dawn."
        );
        assert!(best("I'll check why the export hangs. Does the invoice export hang?", 100).is_none());
    }

    #[test]
    fn a_lead_in_comes_with_its_list_or_not_at_all() {
        let reply = "The export hangs in two cases:\n- cron runs\n- the disk is full\n";
        assert_eq!(
            best(reply, 100).unwrap().text,
            "The export hangs in two cases: cron runs; the disk is full"
        );
        assert_eq!(best("The export hangs. See:\n```\na\nb\nc\n```", 100).unwrap().text, "The export hangs.");
    }

    #[test]
    fn a_solution_further_down_is_kept_beside_the_problem() {
        let plan = "The invoice export hangs at night.\n\n|a|\n|-|\n\n## Solution\n\nRun cron at noon.";
        assert_eq!(best(plan, 100).unwrap().solution.unwrap(), "Solution: Run cron at noon.");
    }

    #[test]
    fn a_statement_is_whole_sentences_at_any_budget() {
        let text = (0..40)
            .map(|at| format!("Step {at} of the invoice export takes {} long. ", "very ".repeat(at % 7)))
            .collect::<String>();
        for max_tokens in 0..120 {
            let Some(Statement { text, .. }) = best(&text, max_tokens) else {
                assert!(max_tokens < 6, "{max_tokens}");
                continue;
            };
            assert!(
                text.starts_with("Step ") && text.ends_with("long.") && text::tokens(&text) <= 2 * max_tokens,
                "{text}"
            );
        }
    }
}
