//! Makes up text whose words are as unevenly spread as a language's.

use fastrand::Rng;

const VOCABULARY: usize = 60_000;
const SYLLABLES: [&str; 24] = [
    "ba", "con", "de", "ex", "fil", "gra", "hu", "in", "jo", "ker", "lo", "mat", "ni", "or", "pro", "qua",
    "re", "sto", "tra", "un", "ver", "wi", "xa", "zo",
];
const COMMON: [&str; 24] = [
    "the", "to", "and", "a", "is", "in", "that", "it", "for", "with", "this", "we", "now", "not", "test",
    "file", "fix", "run", "add", "error", "use", "change", "check", "code",
];

pub struct Prose {
    pub random: Rng,
    vocabulary: Vec<String>,
}

impl Prose {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let mut word =
            || (0..random.usize(2..=4)).map(|_| SYLLABLES[random.usize(..SYLLABLES.len())]).collect();
        let vocabulary = (0..VOCABULARY).map(|_| word()).collect();
        Self { random, vocabulary }
    }

    /// Picks a word by Zipf's law. The most frequent ranks are left out, because `COMMON` stands for them.
    pub fn word(&mut self) -> &str {
        const HEAD: f64 = 10.0;
        let rank = HEAD * (VOCABULARY as f64 / HEAD).powf(self.random.f64());
        &self.vocabulary[(rank as usize).min(VOCABULARY - 1)]
    }

    pub fn words(&mut self, count: usize) -> String {
        let mut text = String::new();
        for at in 0..count {
            text += if at == 0 {
                ""
            } else if at % 13 == 0 {
                ". "
            } else {
                " "
            };
            match self.random.u8(..100) {
                ..50 => text += COMMON[self.random.usize(..COMMON.len())],
                50..53 => text += &self.path(),
                _ => text += self.word(),
            }
        }
        text
    }

    pub fn path(&mut self) -> String {
        format!("src/{}_{}.rs", self.word().to_owned(), self.word())
    }

    pub fn uuid(&mut self) -> String {
        let hex = format!("{:032x}", self.random.u128(..));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }
}
