use proptest::prelude::*;

use super::samples::{HARMLESS, KEYS, PASSWORDS};
use super::*;

/// Kept apart from the prefixes, so that no scanner takes this source for a leak.
const RANDOM: &str = "Q7W2E9R4T6Y1U8I3O5P0A7S2D9F4G6H1J8K3";
const HEX: &str = "0f3a9c71d2e84b65a7c09e1f5b3d8a42";
const CHOSEN: [&str; 5] = ["hunter22", "Summer(2024)x", "k9Lq/Zp3xWv7", "Tr0ub4dor&3", "c0rrect-h0rse!"];

/// The samples in which a part of the secret is left, or which a second redaction changes.
fn leaks(samples: &[&str], secrets: &[&str]) -> Vec<String> {
    let mut leaks = Vec::new();
    for (sample, secret) in
        samples.iter().flat_map(|sample| secrets.iter().map(move |secret| (sample, secret)))
    {
        let redacted = redact(&sample.replace("{}", secret));
        let is_left = redacted.contains(&secret[..5]) || redacted.contains(&secret[secret.len() - 4..]);
        leaks.extend((is_left || redact(&redacted) != redacted).then_some(redacted));
    }
    leaks
}

#[test]
fn every_sample_loses_its_secret() {
    assert_eq!(leaks(PASSWORDS, &CHOSEN), [""; 0]);
    assert_eq!(leaks(&[PASSWORDS, KEYS].concat(), &[RANDOM, HEX]), [""; 0]);
}

#[test]
fn every_prefix_marks_a_token_whatever_stands_around_it() {
    let prefixes = token::PREFIXES.split(' ').chain(token::SHORT_PREFIXES.split(' '));
    let tokens = prefixes.map(|prefix| format!("{prefix}{HEX}")).chain([
        format!("eyJ{HEX}.eyJ{HEX}.{HEX}"),
        format!("abc8Q~{HEX}"),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n{HEX}\nAb==\n-----END RSA PRIVATE KEY-----"),
        format!("-----BEGIN PRIVATE KEY-----\\n{RANDOM}\\nAb==\\n-----END PRIVATE KEY-----"),
        format!("-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 1\n\n{HEX}\n=Ab\n-----END PGP PRIVATE KEY BLOCK-----"),
    ]);
    for token in tokens {
        for (before, after) in [("see ", " here"), ("\"", "\""), ("密钥", "。"), ("a\\n", ""), ("x=", ".")]
        {
            assert_eq!(redact(&format!("{before}{token}{after}")), format!("{before}{MASK}{after}"));
        }
    }
}

#[test]
fn nearly_every_long_random_word_is_redacted() {
    let letters: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for (signs, length, least) in [("", 32, 980), ("+/", 40, 960), ("-_", 43, 970)] {
        let alphabet = [letters.clone(), signs.chars().collect()].concat();
        let words =
            (0..1000).map(|_| String::from_iter((0..length).filter_map(|_| random.choice(&alphabet))));
        let found = words.filter(|word| redact(&format!("try {word} now")) == "try [redacted] now").count();
        assert!(found >= least, "{found} of 1000 with {signs:?}");
    }
}

#[test]
fn named_values_are_redacted() {
    let cases = [
        ("DB_PASSWORD=swordfish make run", "DB_PASSWORD=[redacted] make run"),
        ("export PGPASSWORD='two words'", "export PGPASSWORD='[redacted]'"),
        ("password: swordfish\nuser: app", "password: [redacted]\nuser: app"),
        ("password = hunter2hunter2, then", "password = [redacted], then"),
        (r#"{"apiKey": "abcdefghijkl"}"#, r#"{"apiKey": "[redacted]"}"#),
        (r#"-d "{\"password\":\"swordfish\"}""#, r#"-d "{\"password\":\"[redacted]\"}""#),
        ("aws_secret_access_key = wJalr/K7MDENG+bPxRfi", "aws_secret_access_key = [redacted]"),
        ("login --token abcdefghijkl --yes", "login --token [redacted] --yes"),
        ("The staging password is Tr0ub4dor.", "The staging password is [redacted]."),
        ("the password, by the way, is Maple2931x.", "the password, by the way, is [redacted]."),
        ("das Passwort lautet Maple2931x", "das Passwort lautet [redacted]"),
        ("пароль от базы Maple2931x", "пароль от базы [redacted]"),
        ("my API key is 0a1b2c3d4e5f60718293", "my API key is [redacted]"),
        ("**Password:** hunter22", "**Password:** [redacted]"),
        ("DB_PASSWORD=mySecretPassword", "DB_PASSWORD=[redacted]"),
        ("connect(password='my_secret')", "connect(password='[redacted]')"),
        ("api_key=/K7MDENG+bPxRfi", "api_key=[redacted]"),
        ("API_TOKENS=0a1b2c3d4e5f60718293", "API_TOKENS=[redacted]"),
        ("mysql -pswordfish shop", "mysql -p[redacted] shop"),
        ("Bearer QwErTyUiOpAsDfGhJkLz", "Bearer [redacted]"),
        ("redis://:swordfish@cache:6379/0", "redis://:[redacted]@cache:6379/0"),
        ("-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0\nand more", "[redacted]\nand more"),
        ("DB_PASSWORD=my.Secret[24] PW_2=1", "DB_PASSWORD=[redacted] PW_2=[redacted]"),
        ("DB_PASSWORD=it's-me password: 'it''s me'", "DB_PASSWORD=[redacted] password: '[redacted]'"),
        ("Uid=app;Pwd=two;three;Db=shop", "Uid=app;Pwd=[redacted];Db=shop"),
        ("DB_PASSWORD=Summer(2024)x make", "DB_PASSWORD=[redacted] make"),
        ("postgres://app:a/b@c#d@db/shop?to=a@b", "postgres://app:[redacted]@db/shop?to=a@b"),
        ("password: |\n  one\n  two\nuser: app", "password: |\n  [redacted]\nuser: app"),
    ];
    for (text, expected) in cases {
        assert_eq!(redact(text), expected);
    }
}

#[test]
fn code_prose_and_public_ids_are_left_alone() {
    let changed =
        HARMLESS.iter().map(|text| (text, redact(text))).filter(|(text, redacted)| *text != redacted);
    assert_eq!(changed.collect::<Vec<_>>(), []);
}

#[test]
fn a_secret_that_is_longer_than_a_window_goes_whole() {
    let long = HEX.repeat(100);
    assert_eq!(
        redact(&format!("token={long} a token: \"{long}\" b")),
        "token=[redacted] a token: \"[redacted]\" b"
    );
}

#[test]
fn an_invisible_character_hides_neither_a_secret_nor_a_tag() {
    assert_eq!(redact(&["gh\u{200b}p_", HEX, " <pri\u{202e}vate>a"].concat()), "[redacted] [private]");
}

#[test]
fn private_spans_go_even_when_nested_or_unclosed() {
    assert_eq!(redact("a <private>b\nc</private> d"), "a [private] d");
    assert_eq!(redact("a <PRIVATE>b <private>c</private> d</Private> e"), "a [private] e");
    assert_eq!(redact("a </private> b <private>c"), "a </private> b [private]");
}

#[test]
fn a_tag_in_code_hides_no_more_than_that_code() {
    for text in [
        "`<private>` and `</private>` b",
        "`grep <private>` b",
        "``a ` <private>`` b",
        "```\n<private>\n```\nb",
    ] {
        assert_eq!(redact(text), text);
    }
    assert_eq!(redact("`<private>a` b `c</private>` d"), "`[private]` b `c</private>` d");
    assert_eq!(redact("```\nx <private>a\nb\n```\nc"), "```\nx [private]\n```\nc");
    assert_eq!(redact("<private>a `</private>` b</private> c"), "[private] c");
    assert_eq!(redact("it`s <private>a ` b</private> c"), "it`s [private] c");
}

/// Pieces of every rule, which in a row make the text that is hardest for them.
const FRAGMENTS: &str = "(password|_KEY|token|pass|://|@|sk-|ghp_|eyJ|Bearer |Cookie: |mysql | -p| -u | is |value\
    |-----BEGIN PRIVATE KEY-----|<private>|</private>|hunter22|Zq7Lm2Xv9Rt4|a|[ =:;,.|<>/\\\\()\"'`é日\n\u{200d}])";

proptest! {
    #![proptest_config(crate::seeded_cases())]

    #[test]
    fn a_key_is_redacted_whatever_surrounds_it(
        before in "(password|key|token|://|[ =:\"'`é日\n]|<private>|</private>){0,12}",
        after in "\\PC{0,20}",
    ) {
        let redacted = redact(&format!("{before} ghp_{RANDOM} {after}"));
        prop_assert!(!redacted.contains(RANDOM), "{}", redacted);
    }

    #[test]
    fn a_second_redaction_changes_nothing(text in proptest::string::string_regex(&format!("{FRAGMENTS}{{0,40}}")).unwrap()) {
        let redacted = redact(&text);
        prop_assert_eq!(redact(&redacted), redacted);
    }
}
