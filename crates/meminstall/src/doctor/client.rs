//! Checks that the client can make our model calls, and says who pays for them.

use memagents::claude_code::account::Obstacle;
use memcore::Environment;
use serde::Deserialize;

use super::report::Report;
use crate::client::Client;

/// The first to run a hook without a shell, which a path with a space needs.
const OLDEST_CLIENT: [u32; 3] = [2, 1, 139];
const UPDATE: &str = "Run `claude update`.";

/// What `claude auth status` prints, without the account's name and address.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Login {
    logged_in: bool,
    #[serde(default)]
    auth_method: String,
    #[serde(default)]
    api_provider: String,
    api_key_source: Option<String>,
}

pub fn check(report: &mut Report, client: &Client, environment: &Environment) {
    let Some(output) = report.or_problem("client", client.output(&["--version"], None)) else { return };
    let version = output.split_whitespace().next().unwrap_or_default();
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    if numbers[..] < OLDEST_CLIENT[..] {
        let oldest = OLDEST_CLIENT.map(|number| number.to_string()).join(".");
        report.problem("client", format!("Claude Code {version}; the hooks need {oldest}"), UPDATE);
    } else {
        report.ok("client", format!("Claude Code {version}"));
    }
    flags(report, client);
    match client.login() {
        Ok(login) => billing(report, &login, environment),
        Err(error) => report.warning("billing", format!("unknown: {error}"), UPDATE),
    }
}

fn flags(report: &mut Report, client: &Client) {
    let Some(help) = report.or_problem("client flags", client.output(&["--help"], None)) else { return };
    let lacks = |flag: &&str| !help.split([' ', ',', '\n']).any(|word| word == *flag);
    let missing: Vec<&str> = memmodel::required_flags().filter(lacks).collect();
    if !missing.is_empty() {
        report.problem("client flags", format!("model calls need {}", missing.join(", ")), UPDATE);
    } else if lacks(&memmodel::SAFE_MODE) {
        let detail = "no --safe-mode, so model calls switch off hooks, CLAUDE.md and memory one by one";
        report.warning("client flags", detail, UPDATE);
    } else {
        report.ok("client flags", "Claude Code has every flag that model calls need");
    }
}

fn billing(report: &mut Report, login: &Login, environment: &Environment) {
    let log_in = "Run `claude auth login`, or set ANTHROPIC_API_KEY.";
    let has = |name| environment.text(name).is_some();
    let token = "CLAUDE_CODE_OAUTH_TOKEN";
    if !login.logged_in && has(token) {
        let detail = format!("the only login is {token}, which hooks do not inherit, so nothing is learnt");
        let fix = format!("{log_in} Until then, `claude-memory flush` in this shell does the waiting work.");
        report.problem("login", detail, fix);
    } else if !login.logged_in {
        let detail =
            format!("hooks have no login to use, so nothing is learnt ({token} is not passed to them)");
        report.problem("login", detail, log_in);
    } else if has(token) && !has("ANTHROPIC_API_KEY") {
        let detail = format!("sessions from this shell use {token}, which hooks do not inherit");
        report.warning("billing", detail, Obstacle::Withheld.advice());
    } else {
        let payer = match (login.auth_method.as_str(), &login.api_key_source) {
            ("third_party", _) => format!("are billed by your cloud provider ({})", login.api_provider),
            _ if has("ANTHROPIC_AUTH_TOKEN") => "are billed to ANTHROPIC_AUTH_TOKEN".into(),
            (_, Some(source)) => {
                format!("are billed per token to the API key from {source}, not to a subscription")
            }
            ("claude.ai", None) => "count against your subscription's limits".into(),
            (method, None) => format!("are billed to your login ({method})"),
        };
        let route = if has("ANTHROPIC_BASE_URL") { ", through ANTHROPIC_BASE_URL" } else { "" };
        report.ok("billing", format!("model calls {payer}{route}"));
    }
}
