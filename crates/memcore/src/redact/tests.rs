use proptest::prelude::*;

use super::*;

/// Kept apart from the prefixes, so that no scanner takes this source for a leak.
const RANDOM: &str = "Q7W2E9R4T6Y1U8I3O5P0A7S2D9F4G6H1J8K3";

#[test]
fn every_pattern_redacts_its_sample() {
    for pattern in PATTERNS {
        for (before, after) in [("see ", " here"), ("\"", "\""), ("密钥", "。"), ("a\\n", "")] {
            let redacted = redact(&format!("{before}{}{after}", pattern.sample.replace("{}", RANDOM)));
            assert!(redacted.contains(MASK) && !redacted.contains(&RANDOM[..8]), "{redacted}");
            assert!(redacted.ends_with(after), "{redacted}");
        }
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
    ];
    for (text, expected) in cases {
        assert_eq!(redact(text), expected);
    }
}

#[test]
fn code_and_prose_are_left_alone() {
    let cases = [
        "let token = lexer.next();",
        "max_tokens: 750 and max_tokens=100000",
        "password: String,",
        "password: Option<String>",
        "PASSWORD=$DB_PASSWORD and TOKEN=${CI_TOKEN}",
        "api_key = os.environ[\"KEY\"]",
        "cache_key=user_profile_v2",
        "if password == other {",
        "The password is stored in the vault, and the token is refreshed hourly.",
        "Keep it secret: nobody should know",
        "task-runner-with-a-long-descriptive-name and sk-learn",
        "http://localhost:8080/users/@me and git@github.com:org/repo.git",
        "docker run -u 1000:1000 app",
        "commit 394f81fab87f71aa8938d91ff7a067c524ff344b",
        "usedTokens: promptTokens,",
        "connect(password=password_from_vault, token=auth_token)",
        "cancellationToken: CancellationToken",
        "const token = getToken2(); const apiKey = process.env.API_KEY2;",
        "**API key**: `SHOP_API_KEY`",
        "tokens: 120000k",
        "private_key=~/.ssh/id_ed25519",
        "credentials: 'same-origin'",
        "first_pass=done",
        "use mysql for the read-primary, with --protocol tcp",
        "Bearer authentication/authorization is used",
        "Wrap it in `<private>` to hide it",
    ];
    for text in cases {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn private_spans_go_even_when_nested_or_unclosed() {
    assert_eq!(redact("a <private>b\nc</private> d"), "a [private] d");
    assert_eq!(redact("a <PRIVATE>b <private>c</private> d</Private> e"), "a [private] e");
    assert_eq!(redact("a </private> b <private>c"), "a </private> b [private]");
}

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
}
