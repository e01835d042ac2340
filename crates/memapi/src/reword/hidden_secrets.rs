//! Puts the secrets back into a text that the user has edited in its redacted form.

const MASKS: [&str; 2] = ["[redacted]", "[private]"];

/// Splits the text at its masks.
fn pieces(text: &str) -> Vec<&str> {
    text.split(MASKS[0]).flat_map(|piece| piece.split(MASKS[1])).collect()
}

fn count(text: &str) -> usize {
    pieces(text).len() - 1
}

/// Tells whether redaction hides something in the text.
pub(super) fn has_any(text: &str, redact: fn(&str) -> String) -> bool {
    count(&redact(text)) > count(text)
}

/// Replaces each mask in `edited` by what it hid in `original`. Returns `None` if it is unclear which secret
/// a mask stands for, or if a secret would no longer be recognised as one. `redact` is what made the masks.
pub(super) fn restore(original: &str, edited: &str, redact: fn(&str) -> String) -> Option<String> {
    let shown = redact(original);
    let (old, new) = (pieces(&shown), pieces(edited));
    let secrets = hidden(original, &old)?;
    let label = |piece: &str| memcore::text::words(piece).pop();
    let mut restored = new[0].to_owned();
    for (at, pair) in new.windows(2).enumerate() {
        let namesakes: Vec<usize> =
            (0..secrets.len()).filter(|&own| label(old[own]) == label(pair[0])).collect();
        let secret = match namesakes[..] {
            [only] => secrets[only],
            _ if old.len() == new.len() => secrets[at],
            _ => return None,
        };
        restored.extend([secret, pair[1]]);
    }
    let shown_now = redact(&restored);
    secrets.iter().all(|secret| !shown_now.contains(secret) || edited.contains(secret)).then_some(restored)
}

/// Returns what stands between the pieces in the original, if there is only one way to read it.
fn hidden<'a>(original: &'a str, pieces: &[&str]) -> Option<Vec<&'a str>> {
    let [first, middle @ .., last] = pieces else { return Some(Vec::new()) };
    let inner = original.strip_prefix(first)?.strip_suffix(last)?;
    let (mut forwards, mut backwards) = (vec![inner], vec![inner]);
    for (early, late) in middle.iter().zip(middle.iter().rev()) {
        let (secret, rest) = forwards.pop()?.split_once(early)?;
        forwards.extend([secret, rest]);
        let (rest, secret) = backwards.pop()?.rsplit_once(late)?;
        backwards.extend([secret, rest]);
    }
    backwards.reverse();
    (forwards == backwards).then_some(forwards)
}

#[cfg(test)]
mod tests {
    use memcore::redact;

    fn restore(original: &str, edited: &str) -> Option<String> {
        super::restore(original, edited, redact)
    }

    const ORIGINAL: &str = "Use DB_PASSWORD=Zx81kQp27L and SMTP_TOKEN=mN04vB77aQ here.";

    #[test]
    fn each_mask_gets_its_own_secret_when_words_are_added_moved_or_dropped() {
        for wanted in [
            "Always use DB_PASSWORD=Zx81kQp27L and also SMTP_TOKEN=mN04vB77aQ there.",
            "Use SMTP_TOKEN=mN04vB77aQ and DB_PASSWORD=Zx81kQp27L here.",
            "Use SMTP_TOKEN=mN04vB77aQ here.",
            "Use DB_SECRET=Zx81kQp27L and SMTP_TOKEN=mN04vB77aQ here.",
            "Use nothing.",
        ] {
            assert_eq!(restore(ORIGINAL, &redact(wanted)).as_deref(), Some(wanted));
        }
        let restored = restore("Ask <private>Kim Lee</private> first.", "Ask [private] last.");
        assert_eq!(restored.as_deref(), Some("Ask <private>Kim Lee</private> last."));
    }

    #[test]
    fn an_unclear_mask_or_a_secret_that_would_show_is_refused() {
        assert_eq!(restore(ORIGINAL, "Use API_SECRET=[redacted] here."), None);
        assert_eq!(restore(ORIGINAL, "Use [redacted] and SMTP_TOKEN=[redacted] here."), None);
        assert_eq!(restore("<private>a b</private> <private>c</private>", "See [private]."), None);
    }
}
