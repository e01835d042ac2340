//! Whether the client can make our model calls, and who pays for them.

use memagents::claude_code::account::Obstacle;
use meminstall::{ClientCommand, Login};

use super::Finding;
use crate::app::App;

/// The first to run a hook without a shell, which a path with a space needs.
const OLDEST_CLIENT: [u32; 3] = [2, 1, 139];
const UPDATE: &str = "Run `claude update`.";

pub fn check(app: &App, client: &meminstall::Result<ClientCommand>) -> Vec<Finding> {
    let client = match client {
        Ok(client) => client,
        Err(error) => return vec![Finding::error("client", error)],
    };
    match client.version() {
        Ok(number) => vec![version(&number), flags(client), billing(app, client)],
        Err(error) => vec![Finding::error("client", error)],
    }
}

fn version(version: &str) -> Finding {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    if numbers[..] < OLDEST_CLIENT[..] {
        let oldest = OLDEST_CLIENT.map(|number| number.to_string()).join(".");
        Finding::problem("client", format!("Claude Code {version}; the hooks need {oldest}"), UPDATE)
    } else {
        Finding::ok("client", format!("Claude Code {version}"))
    }
}

fn flags(client: &ClientCommand) -> Finding {
    match client.flags() {
        Err(error) => Finding::error("client flags", error),
        Ok((missing, _)) if !missing.is_empty() => {
            Finding::problem("client flags", format!("model calls need {}", missing.join(", ")), UPDATE)
        }
        Ok((_, false)) => Finding::warning(
            "client flags",
            "no --safe-mode, so model calls switch off hooks, CLAUDE.md and memory one by one",
            UPDATE,
        ),
        Ok(_) => Finding::ok("client flags", "all that model calls need"),
    }
}

fn billing(app: &App, client: &ClientCommand) -> Finding {
    let log_in = "Run `claude auth login`, or set ANTHROPIC_API_KEY.";
    let has = |name| app.environment.text(name).is_some();
    let uses_token = has("CLAUDE_CODE_OAUTH_TOKEN") && !has("ANTHROPIC_API_KEY");
    match client.login() {
        Err(error) => Finding::warning("billing", format!("unknown: {error}"), UPDATE),
        Ok(login) if login.logged_in && uses_token => Finding::warning(
            "billing",
            "sessions from this shell use CLAUDE_CODE_OAUTH_TOKEN, which hooks do not inherit",
            Obstacle::Withheld.advice(),
        ),
        Ok(login) if login.logged_in => {
            let has_gateway = app.environment.text("ANTHROPIC_BASE_URL").is_some();
            let route = if has_gateway { ", through ANTHROPIC_BASE_URL" } else { "" };
            Finding::ok("billing", format!("model calls {}{route}", payer(app, &login)))
        }
        Ok(_) if app.environment.text("CLAUDE_CODE_OAUTH_TOKEN").is_some() => Finding::problem(
            "login",
            "the only login is CLAUDE_CODE_OAUTH_TOKEN, which hooks do not inherit, so nothing is learnt",
            format!("{log_in} Until then, `claude-memory flush` in this shell does the waiting work."),
        ),
        Ok(_) => Finding::problem(
            "login",
            "there is none that hooks can inherit (CLAUDE_CODE_OAUTH_TOKEN is not), so nothing is learnt",
            log_in,
        ),
    }
}

fn payer(app: &App, login: &Login) -> String {
    match (login.auth_method.as_str(), &login.api_key_source) {
        ("third_party", _) => format!("are billed by your cloud provider ({})", login.api_provider),
        _ if app.environment.text("ANTHROPIC_AUTH_TOKEN").is_some() => {
            "are billed to ANTHROPIC_AUTH_TOKEN".into()
        }
        (_, Some(source)) => {
            format!("are billed by the token to the API key from {source}, not to a subscription")
        }
        ("claude.ai", None) => "count against your subscription's limits".into(),
        (method, None) => format!("are billed to your login ({method})"),
    }
}
