//! Secrets that can be told by their shape.

pub(super) struct Pattern {
    /// The text at which `regex` is tried, in any case.
    pub keyword: &'static str,
    /// The secret is its first group, or else the whole match.
    pub regex: &'static str,
    /// The start of a made-up secret, which the test of the whole table completes.
    #[cfg(test)]
    pub sample: &'static str,
}

macro_rules! patterns {
    ($($keyword:literal, $regex:literal, $sample:literal;)*) => {
        pub(super) const PATTERNS: &[Pattern] =
            &[$(Pattern { keyword: $keyword, regex: $regex, #[cfg(test)] sample: $sample }),*];
    };
}

patterns! {
    "sk-", r"sk-(?:ant|proj|or|svcacct|admin)-[\w-]{12,}|sk-[\w-]*[A-Za-z0-9]{20}[\w-]*", "sk-ant-api03-{}";
    "sk_", r"sk_(?:live|test)_\w{12,}", "sk_live_{}";
    "rk_", r"rk_(?:live|test)_\w{12,}", "rk_test_{}";
    "whsec_", r"whsec_\w{16,}", "whsec_{}";
    "ghp_", r"ghp_\w{20,}", "ghp_{}";
    "gho_", r"gho_\w{20,}", "gho_{}";
    "ghu_", r"ghu_\w{20,}", "ghu_{}";
    "ghs_", r"ghs_\w{20,}", "ghs_{}";
    "ghr_", r"ghr_\w{20,}", "ghr_{}";
    "github_pat_", r"github_pat_\w{20,}", "github_pat_{}";
    "glpat-", r"glpat-[\w.-]{15,}[\w-]", "glpat-{}";
    "xox", r"xox[a-z]-[\w-]{10,}", "xoxb-1234-{}";
    "xapp-", r"xapp-\d-[\w-]{10,}", "xapp-1-{}";
    "hooks.slack.com/", r"hooks\.slack\.com/\w+/([\w/]{16,})", "https://hooks.slack.com/services/T0/B0/{}";
    "api/webhooks/", r"api/webhooks/\d+/([\w-]{24,})", "https://discord.com/api/webhooks/12/{}";
    "akia", r"AKIA[A-Z0-9]{16,}", "AKIA{}";
    "asia", r"ASIA[A-Z0-9]{16,}", "ASIA{}";
    "aiza", r"AIza[\w-]{30,}", "AIza{}";
    "ya29.", r"ya29\.[\w.-]{20,}", "ya29.{}";
    "gocspx-", r"GOCSPX-[\w-]{20,}", "GOCSPX-{}";
    "npm_", r"npm_[A-Za-z0-9]{30,}", "npm_{}";
    "pypi-", r"pypi-AgE[\w-]{20,}", "pypi-AgE{}";
    "hf_", r"hf_[A-Za-z0-9]{30,}", "hf_{}";
    "gsk_", r"gsk_[A-Za-z0-9]{30,}", "gsk_{}";
    "xai-", r"xai-[A-Za-z0-9]{30,}", "xai-{}";
    "pplx-", r"pplx-[A-Za-z0-9]{30,}", "pplx-{}";
    "dop_v1_", r"dop_v1_\w{30,}", "dop_v1_{}";
    "dckr_pat_", r"dckr_pat_[\w-]{20,}", "dckr_pat_{}";
    "shpat_", r"shpat_\w{30,}", "shpat_{}";
    "lin_api_", r"lin_api_\w{30,}", "lin_api_{}";
    "hvs.", r"hvs\.[\w-]{24,}", "hvs.{}";
    "sg.", r"SG\.[\w-]{16,}\.[\w-]{16,}", "SG.{}.{}";
    "age-secret-key-", r"AGE-SECRET-KEY-1\w{30,}", "AGE-SECRET-KEY-1{}";
    "eyj", r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*", "eyJ{}.eyJ{}.{}";
    "bearer ", r"(?i:bearer) +([\w.~+/-]*\d[\w.~+/-]{7,}=*|[\w.~+/-]*[A-Za-z]{16}[\w.~+/-]*=*)", "Authorization: Bearer {}";
    "authorization", r#"(?i:authorization["']?: *["']?(?:basic|token)) +([\w+/.-]{8,}=*)"#, "authorization: Basic {}";
    "://", r#"://[^\s:/"'<>]{0,128}:([^\s/"'<>]{1,256})@[\w\[]"#, "postgres://app:p@ss{}@db/shop";
    " -u ", r#" -u +["']?[\w.@-]*[A-Za-z][\w.@-]*:([^\s"'/]{4,})"#, "curl -u admin:{} host";
    "mysql", r"mysql\w* (?:[^\n|;&]{0,120}? )?-p([^\s-]\S{3,})", "mysql -u root -p{} shop";
    "-----begin", r"-----BEGIN[A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:[\s\S]{0,32}?(?:[\w+/=:,-]|\s|\\[rn])*?-----END[A-Z0-9 ]*-----|(?:(?:\s|\\[rn])*[\w+/=]{16,})*)",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n{}==\n-----END RSA PRIVATE KEY-----";
}
