//! Finds secrets that need no name: tokens with a service's prefix, private keys, and long random words.

use std::ops::Range;
use std::sync::LazyLock;

use super::scan::{is_listed, run_length, window, window_before};
use super::shape::{has_both_cases, has_digit, has_named_folder, is_generated, is_made_of_words, parts};

/// Only secrets start like these.
pub(super) const PREFIXES: &str = "sk-ant- sk-proj- sk-or- sk-svcacct- sk-admin- sk_live_ sk_test_ sk_prod_ \
    rk_live_ rk_test_ rk_prod_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glft- glptt- glcbt- \
    glimt- gloas- glsoat- glffct- glagent- GR1348941 glc_ glsa_ xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- \
    xoxr- xoxs- xapp- AIza ya29. GOCSPX- pypi-Ag dop_v1_ doo_v1_ dor_v1_ dckr_pat_ dckr_oat_ shpat_ shpca_ \
    shppa_ shpss_ lin_api_ lin_oauth_ hvs. hvb. hvr. AGE-SECRET-KEY-1 ATATT3 ATCTT3 sbp_ sb_secret_ ops_eyJ \
    dp.pt. dp.st. dp.sa. dp.ct. dt0c01. duffel_live_ duffel_test_ FLWSECK fio-u- HRKU- NRAK- NRII- NRJS- PMAK- \
    pscale_tkn_ pscale_pw_ pscale_oauth_ sntrys_ sntryu_ sm_aat_ sm_pat_ sm_sat_ shippo_live_ shippo_test_ \
    sq0atp- sq0csp- xkeysib- xsmtpsib- sha256~ tskey- dnkey- CLOJARS_ s-s4t2 bedrock-api-key- nvapi- lsv2_ \
    figd_ tk-us- p8e- fo1_ fm1a_ fm1r_ fm2_ access-sandbox- access-development- access-production-";
/// Words and identifiers start like these too, so a generated string must follow.
pub(super) const SHORT_PREFIXES: &str = "sk- sk_ SK SG. npm_ hf_ api_org_ gsk_ xai- pplx- dapi pul- pnu_ \
    rdme_ rubygems_ ntn_ secret_ key- sgp_ squ_ sqp_ sqa_ tfp_ ico- API- A3- r8_ re_ nfp_ tvly- bkua_ rnd_ pat- \
    pat. sat. sl. live_ v1.0- AKIA ASIA ABIA ACCA LTAI AKCp ABSK AQVN EAAA EZAK EZTK";
/// These start the ids that services give their objects, and other random text that is public.
const PUBLIC_PREFIXES: &str = "toolu srvtoolu msg msgbatch req call resp chatcmpl asst thread run file org \
    env proj user session sess agent wf evt cus sub price prod acct pi ch in cs pm pk dpl prj team sha1 sha256 \
    sha384 sha512 md5";
/// Words that come before public random text.
const PUBLIC_LABELS: &str = "id ids uid uuid sha hash digest checksum integrity fingerprint etag commit \
    revision cursor nonce public pub pubkey address base ssh ecdsa h";
const BEGIN: &str = "-----BEGIN";
const MIN_TOKEN_BYTES: usize = 14;
const MIN_BODY_BYTES: usize = 10;
/// Ids of 20 to 22 characters are common. With letters of one case, so are ids of up to 26.
const MIN_RANDOM_BYTES: usize = 24;
const MIN_ONE_CASE_BYTES: usize = 30;

/// All the prefixes, sorted, each with whether it is one of the short ones.
static SORTED_PREFIXES: LazyLock<Vec<(&str, bool)>> = LazyLock::new(|| {
    let marked = |list: &'static str, is_short| list.split(' ').map(move |prefix| (prefix, is_short));
    let mut prefixes: Vec<_> = marked(PREFIXES, false).chain(marked(SHORT_PREFIXES, true)).collect();
    prefixes.sort_unstable();
    prefixes
});

/// Tells which bytes a token can have. It is a table because every byte of every text is looked up.
const IN_TOKEN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+' | b'/' | b'=' | b'~');
        byte += 1;
    }
    table
};

#[inline(always)]
fn is_in_token(byte: u8) -> bool {
    IN_TOKEN[usize::from(byte)]
}

pub(super) fn find_all(text: &str, found: &mut Vec<Range<usize>>) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    // A run that is long enough has a character at this distance, so shorter ones are jumped over.
    while let Some(&last) = bytes.get(at + BEGIN.len() - 1) {
        let probe = at + BEGIN.len() - 1;
        if !is_in_token(last) {
            at = probe + 1;
            continue;
        }
        let start = probe - bytes[at..probe].iter().rev().take_while(|&&byte| is_in_token(byte)).count();
        at = probe + run_length(&text[probe..], is_in_token);
        if text[start..at].ends_with(BEGIN) {
            let begin = at - BEGIN.len();
            find_in_run(text, start..begin, found);
            at = read_armoured(text, begin, found).max(at);
        } else if at - start >= MIN_TOKEN_BYTES {
            // An escape such as `\n` or `%3D` is no part of the word.
            let escape = match &text.as_bytes()[start.saturating_sub(1)..] {
                [b'\\', b'n' | b'r' | b't', ..] => 1,
                [b'%', b'0'..=b'9', b'0'..=b'9' | b'A'..=b'F', ..] => 2,
                _ => 0,
            };
            find_in_run(text, start + escape..at, found);
        }
    }
}

fn find_in_run(text: &str, run: Range<usize>, found: &mut Vec<Range<usize>>) {
    let (bytes, mut at) = (text.as_bytes(), run.start);
    while at + MIN_TOKEN_BYTES <= run.end {
        let starts_word = at == run.start || matches!(bytes[at - 1], b'=' | b'.' | b'~');
        let rest = &text[at..run.end];
        let length = prefixed_length(rest)
            .or_else(|| (starts_word && rest.len() >= MIN_RANDOM_BYTES).then(|| random_length(text, at))?);
        found.extend(length.map(|length| at..at + length));
        at += length.unwrap_or_else(|| run_length(rest, |byte| byte.is_ascii_alphanumeric()) + 1);
    }
}

/// Returns the length of the token at the start of a run, if it has a known prefix.
fn prefixed_length(run: &str) -> Option<usize> {
    let start = &run[..run.len().min(96)];
    let alike = &SORTED_PREFIXES
        [SORTED_PREFIXES.partition_point(|(prefix, _)| prefix.as_bytes()[..2] < start.as_bytes()[..2])..];
    let mut bodies = alike
        .iter()
        .take_while(|(prefix, _)| prefix[..2] == start[..2])
        .filter_map(|(prefix, is_short)| Some((start.strip_prefix(prefix)?, *is_short)));
    let is_in_word = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    let is_key = |body: &str| {
        let mut words = body.split(['_', '-', '.', '/', '=']);
        body.len() >= MIN_BODY_BYTES
            && !body.trim_start_matches("api03-").trim_matches(['x', 'X', '.', '-']).is_empty()
            && (words.any(|word| word.len() >= 16) || !is_made_of_words(body))
    };
    let is_generated_key = |body: &str| {
        let word = &body[..run_length(body, is_in_word)];
        word.len() >= 16
            && (is_generated(word) || word.split(['_', '-']).any(|part| part.len() >= 20 && has_digit(part)))
    };
    let is_web_token =
        start.starts_with("eyJ") && run_length(start, is_in_word) >= 11 && window(run, 0).contains('.');
    let is_azure_secret =
        matches!(start.as_bytes(), [_, _, _, b'0'..=b'9', b'Q', b'~', body @ ..] if body.len() >= 30);
    let is_mailchimp_key =
        start.get(32..35) == Some("-us") && run_length(start, |byte| byte.is_ascii_hexdigit()) == 32;
    let is_airtable_token = start.starts_with("pat")
        && start.get(17..18) == Some(".")
        && start.len() >= 82
        && is_generated(start);
    let is_token = is_web_token
        || is_airtable_token
        || is_azure_secret
        || is_mailchimp_key
        || bodies.any(|(body, is_short)| if is_short { is_generated_key(body) } else { is_key(body) });
    is_token.then(|| run.trim_end_matches('.').len())
}

/// Returns the length of the random word that starts here. Hex does not count: it is usually a commit.
fn random_length(text: &str, start: usize) -> Option<usize> {
    let is_in_word = |byte: u8| is_in_token(byte) && !b".=~".contains(&byte);
    let ahead = window(text, start);
    let word = &ahead[..run_length(ahead, is_in_word)];
    if word.len() < MIN_RANDOM_BYTES {
        return None;
    }
    let is_random = |run: &str| {
        if run.len() < MIN_RANDOM_BYTES {
            return false;
        }
        let is_hex = run.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_long = has_both_cases(run) || run.len() >= MIN_ONE_CASE_BYTES;
        is_long
            && !is_hex
            && (has_digit(run) || has_both_cases(run))
            && parts(run).count() >= 6
            && !is_made_of_words(run)
    };
    // Base64 has a few signs among its letters, where a slug or a dated name has many.
    let runs = || word.split(['_', '-', '+', '/']);
    let is_encoded = has_both_cases(word)
        && runs().count() * 8 <= word.len() + 8
        && runs().any(|run| has_both_cases(run) && is_generated(run))
        && is_random(word);
    if !(is_encoded || runs().any(is_random))
        || is_public(window_before(text, start), word, &ahead[word.len()..])
    {
        return None;
    }
    let length = run_length(&text[start..], is_in_word);
    Some(length + run_length(&text[start + length..], |byte| byte == b'='))
}

/// Tells whether a random word is a path, a file's name, an id, a checksum or a public key.
fn is_public(before: &str, word: &str, after: &str) -> bool {
    let extension =
        after.strip_prefix('.').map_or(0, |rest| run_length(rest, |byte| byte.is_ascii_alphanumeric()));
    let is_path = has_named_folder(word)
        || word.contains('/') && before.ends_with(['.', '~', '}'])
        || before.ends_with('\\');
    let label = before.trim_end_matches([' ', ':', '=', '"', '\'', '`', ',', '*', '\\', '(']);
    let label = label.rsplit(|mark: char| !mark.is_ascii_alphanumeric() && !"-_".contains(mark)).next();
    let is_labelled = label.is_some_and(|label| {
        let last = parts(label).filter(|part| !has_digit(part)).last();
        last.is_some_and(|last| is_listed(PUBLIC_LABELS, last))
            || parts(label).any(|part| is_listed("public ssh ecdsa", part))
    });
    is_path
        || (1..=4).contains(&extension)
        || is_labelled
        || word
            .split_once(['_', '-'])
            .is_some_and(|(prefix, rest)| is_listed(PUBLIC_PREFIXES, prefix) || rest.starts_with("kwD"))
}

/// Masks a private key, passes over a certificate or a public key, and returns where the block ends.
fn read_armoured(text: &str, start: usize, found: &mut Vec<Range<usize>>) -> usize {
    let Some((title, _)) = window(text, start + "-----".len()).split_once("-----") else { return start };
    if title.contains('\n') {
        return start;
    }
    let mut end = start + title.len() + 2 * "-----".len();
    // Each step takes one line of the body. A key may be quoted, escaped, or cut off before its last line.
    let mut at = end;
    loop {
        let ahead = window(text, at);
        let line = ahead.trim_start_matches(|mark: char| mark.is_whitespace() || "\"',>#".contains(mark));
        let line = line.strip_prefix("+ ").unwrap_or(line);
        at += ahead.len() - line.len();
        if let Some((title, _)) = line.strip_prefix("-----END").and_then(|rest| rest.split_once("-----")) {
            end = at + "-----END".len() + title.len() + "-----".len();
            break;
        }
        let length = run_length(&text[at..], |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        let is_header =
            ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"].iter().any(|name| line.starts_with(name));
        let is_before_end = |rest: &str| rest.find("-----END").is_some_and(|gap| gap < 16);
        at += match length {
            _ if line.starts_with("\\n") || line.starts_with("\\r") => 2,
            _ if is_header => line.find(['\n', '\\']).unwrap_or(line.len()),
            0 => break,
            16.. => length,
            _ if line.get(length..).is_some_and(is_before_end) => length,
            _ => break,
        };
        end = if length >= 16 { at } else { end };
    }
    found.extend(title.contains("PRIVATE KEY").then_some(start..end));
    end
}
