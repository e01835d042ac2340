//! Judges by its name whether a value is secret: `DB_PASSWORD`, `apiKey`, `--token`, `cache_key`.

use std::ops::Range;

use super::scan::{is_listed, run_length, window, window_before};
use super::shape::{has_digit, parts};

pub(super) const KEYWORDS: [&str; 35] = [
    "pass",
    "pw",
    "psk",
    "secret",
    "token",
    "key",
    "cred",
    "auth",
    "sig",
    "session",
    "salt",
    "pepper",
    "_pat",
    "_api",
    "jwt",
    "identified by",
    "to-securestring",
    "contraseña",
    "senha",
    "kennwort",
    "wachtwoord",
    "mot de passe",
    "пароль",
    "Пароль",
    "密码",
    "密碼",
    "密钥",
    "パスワード",
    "비밀번호",
    "hasło",
    "şifre",
    "mật khẩu",
    "كلمة المرور",
    "पासवर्ड",
    "รหัสผ่าน",
];
const PASSWORD_ENDINGS: [&str; 8] =
    ["password", "passwords", "passwd", "passphrase", "passcode", "passwort", "pwd", "psk"];
const SHORT_PASSWORDS: &str = "pass pw dbpass requirepass storepass keypass sshpass rootpw bindpw";
/// Before these, "pass" is a round of work or a result.
const ROUNDS: &str =
    "first second third final last single multi render one two next by should must will all tests test";
const SECRET_ENDINGS: [&str; 7] =
    ["secret", "secrets", "token", "tokens", "credential", "credentials", "creds"];
/// A key is a secret after one of these words, and never after one of `PLAIN_KEYS`.
const SECRET_KEYS: &str = "api access secret private auth signing encryption master license account app wifi";
const PLAIN_KEYS: &str = "cache primary foreign sort partition public pub publishable idempotency storage \
    object row map hot short index lookup group project issue entry host gpg routing query";
const WEAK_NAMES: &str =
    "auth masterauth sig signature session sessionid jsessionid phpsessid salt pepper pat api jwt";
/// After a secret's name, these make it the name of something else.
const PROPERTIES: &str = "file path dir name names id ids url uri endpoint length len size count limit type kind \
    env var field header prefix hash policy ttl expiry expires timeout label ref arn version usage regex pattern \
    placeholder error message stdin fingerprint format algorithm provider method mode input";
/// After a secret's name, these only say which secret it is.
const VARIANTS: &str =
    "prod production staging stage dev development test qa local live old new base value admin root";

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Kind {
    /// Often holds something else, so only a generated value counts.
    Doubtful,
    Secret,
    /// A person may have chosen it, so it can look like any word.
    Password,
}

pub(super) struct Name<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    /// The window before it.
    pub before: &'a str,
    pub kind: Kind,
    /// Unset when the name may mean something else, as `pass` and `password_rules` do.
    pub is_certain: bool,
}

impl<'a> Name<'a> {
    /// Returns the name that contains this keyword, if it is the name of a secret.
    pub fn around(text: &'a str, keyword: Range<usize>) -> Option<Self> {
        let word = &text[keyword.clone()];
        let before = window_before(text, keyword.start);
        if word.len() > "session".len() || !word.is_ascii() || word.eq_ignore_ascii_case("senha") {
            return Some(Self { text: word, span: keyword, before, kind: Kind::Password, is_certain: true });
        }
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let start =
            keyword.start - before.bytes().rev().take(48).take_while(|&byte| is_in_name(byte)).count();
        let end = keyword.end + run_length(window(text, keyword.end), is_in_name).min(48);
        let name = &text[start..end];
        let words: Vec<&str> = parts(name).collect();
        let word_before =
            window_before(text, start).strip_suffix(' ').and_then(|rest| rest.rsplit(' ').next());
        let (at, (kind, is_certain)) = words.iter().enumerate().rev().find_map(|(at, word)| {
            let previous = at.checked_sub(1).map(|at| words[at]).or(word_before).unwrap_or_default();
            Some((at, kind_of(word, previous, name)?))
        })?;
        let suffix = &words[at + 1..];
        if suffix.last().is_some_and(|last| is_listed(PROPERTIES, last)) {
            return None;
        }
        let is_certain = is_certain && suffix.iter().all(|word| has_digit(word) || is_listed(VARIANTS, word));
        Some(Self { text: name, before: window_before(text, start), span: start..end, kind, is_certain })
    }

    /// Tells whether the name is in upper case, as environment variables and SQL's keywords are.
    pub fn is_upper_case(&self) -> bool {
        self.text.is_ascii() && !self.text.contains(char::is_lowercase)
    }
}

/// Returns the kind of secret that a word names, and whether that is certain.
fn kind_of(word: &str, previous: &str, name: &str) -> Option<(Kind, bool)> {
    let word = word.to_ascii_lowercase();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
    if ends_with(&PASSWORD_ENDINGS) {
        Some((Kind::Password, !word.ends_with('s')))
    } else if is_listed(SHORT_PASSWORDS, &word) {
        let stands_alone = word.len() == name.len() && word.len() <= "pass".len();
        (!is_listed(ROUNDS, previous)).then_some((Kind::Password, !stands_alone))
    } else if ends_with(&SECRET_ENDINGS) {
        // `max_tokens` is a count.
        Some((if word.ends_with("tokens") { Kind::Doubtful } else { Kind::Secret }, true))
    } else if let Some(stem) = word.strip_suffix("key").or(word.strip_suffix("keys")) {
        let qualifier = if stem.is_empty() { previous } else { stem };
        match () {
            _ if is_listed(SECRET_KEYS, qualifier) => Some((Kind::Secret, true)),
            _ if is_listed(PLAIN_KEYS, qualifier) => None,
            _ if name.contains("_KEY") => Some((Kind::Secret, false)),
            _ => Some((Kind::Doubtful, true)),
        }
    } else {
        is_listed(WEAK_NAMES, &word).then_some((Kind::Doubtful, true))
    }
}
