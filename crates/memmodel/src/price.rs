//! Works out what a call costs, where the provider does not say.

use crate::Request;

/// Anthropic's list prices, in dollars for a million tokens of input. The first row that is part of a
/// model's name counts.
const INPUT_PRICES: [(&str, f64); 12] = [
    ("haiku-5", 0.1),
    ("haiku", 1.0),
    ("sonnet-5", 2.0),
    ("sonnet", 3.0),
    ("opus-5-5", 4.0),
    ("opus-5-6", 4.0),
    ("opus-4-1", 15.0),
    ("opus-4-2025", 15.0),
    ("opus", 5.0),
    ("fable-5-2", 8.0),
    ("fable", 10.0),
    ("mythos", 10.0),
];
/// What Claude Code means by each short name. The API does not know them.
const SHORT_NAMES: [(&str, &str); 4] = [
    ("haiku", "claude-haiku-5-5"),
    ("sonnet", "claude-sonnet-5-6"),
    ("opus", "claude-opus-5-6"),
    ("fable", "claude-fable-5-2"),
];
/// Haiku 5 costs five times as much for a prompt of more tokens than this.
const LONG_PROMPT_TOKENS: f64 = 100_000.0;
const OUTPUT_PRICE_FACTOR: f64 = 5.0;
/// A guess at what a model has written, thinking included, when a call is cut off.
const UNSEEN_OUTPUT_TOKENS: f64 = 2_000.0;

/// A price in dollars for a million tokens.
#[derive(Clone, Copy)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

impl Price {
    /// The price that is assumed where nobody has given one, so that the caps still hold.
    pub(crate) const UNKNOWN: Self = Self::from_input(5.0);

    pub(crate) const fn from_input(input: f64) -> Self {
        Self { input, output: input * OUTPUT_PRICE_FACTOR }
    }

    /// Returns Anthropic's price for the request's model.
    pub fn listed(request: &Request) -> Self {
        let is_long = request.input_tokens() > LONG_PROMPT_TOKENS;
        match INPUT_PRICES.iter().find(|(part, _)| full_model_name(&request.model).contains(part)) {
            Some(("haiku-5", price)) if is_long => Self::from_input(price * 5.0),
            Some((_, price)) => Self::from_input(*price),
            None => Self::UNKNOWN,
        }
    }

    pub fn of(self, input_tokens: f64, output_tokens: f64) -> f64 {
        (input_tokens.max(0.0) * self.input + output_tokens.max(0.0) * self.output) / 1e6
    }

    /// Estimates the cost of a call that the provider may have worked on, but whose bill we never saw.
    pub(crate) fn of_unfinished(self, request: &Request) -> f64 {
        self.of(request.input_tokens(), UNSEEN_OUTPUT_TOKENS).min(request.max_usd)
    }
}

pub(crate) fn full_model_name(model: &str) -> &str {
    SHORT_NAMES.iter().find(|(short, _)| *short == model).map_or(model, |(_, full)| full)
}
