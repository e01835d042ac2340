//! Copes with what local model servers do to a prompt and to an answer.

use serde_json::Value;

/// How many braces may stand in the prose before an answer.
const MAX_FALSE_STARTS: usize = 8;
/// No server cuts a prompt to less. A smaller count leaves out tokens that were cached.
const SMALLEST_CUT_PROMPT: f64 = 1_024.0;

/// Returns whether the server dropped part of the prompt. Ollama does that to one that is longer than its
/// context, and only its count of tokens shows it.
pub(super) fn was_cut(prompt: &[&str], tokens_read: f64) -> bool {
    // Every tokenizer needs a token for each word, and more for a very long word or text without spaces.
    let words = prompt.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric()));
    let fewest_tokens = words.map(|word| word.len().div_ceil(16)).sum::<usize>() as f64;
    // A cut prompt fills the context or half of it, give or take a few tokens. Then less proof will do.
    let fills_a_context = (tokens_read - tokens_read.log2().round().exp2()).abs() <= 4.0;
    let margin = if fills_a_context { 1.15 } else { 0.9 };
    (SMALLEST_CUT_PROMPT..fewest_tokens * margin).contains(&tokens_read)
}

/// Finds the answer in the text. A local model may think aloud first, or put its answer in a code fence.
pub(super) fn json_object(text: &str) -> Option<Value> {
    let whole = serde_json::from_str(text).ok();
    let inner = || {
        let answer = text.split_once("</think>").map_or(text, |(_, answer)| answer);
        let mut starts = answer.match_indices('{').take(MAX_FALSE_STARTS);
        starts.find_map(|(at, _)| serde_json::Deserializer::from_str(&answer[at..]).into_iter().next()?.ok())
    };
    whole.or_else(inner).filter(Value::is_object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_counts_as_cut_only_when_no_tokenizer_could_give_that_count() {
        let words = "Run the tests before each commit. ".repeat(700);
        assert!([2_050.0, 3_000.0, 4_096.0].into_iter().all(|read| was_cut(&[&words], read)));
        assert!([0.0, 100.0, 4_200.0, 4_900.0, 8_192.0].into_iter().all(|read| !was_cut(&[&words], read)));
        assert!(was_cut(&[&"提交之前先运行所有的测试".repeat(2_000)], 2_050.0));
        assert!(!was_cut(&[&format!("{}{}\n", " ".repeat(40), "-".repeat(80)).repeat(500)], 2_048.0));
    }

    #[test]
    fn an_answer_is_found_behind_thoughts_prose_and_a_fence() {
        let answer = Some(serde_json::json!({"goal": "a {b}"}));
        assert_eq!(json_object(r#"<think>{"goal": "no"}</think> {"goal": "a {b}"}"#), answer);
        assert_eq!(json_object("Use {braces}:\n```json\n{\"goal\": \"a {b}\"}\n```"), answer);
        assert_eq!(json_object("[1, 2]"), None);
    }
}
