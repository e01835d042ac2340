//! Reads what `claude -p` printed. Its exit code and `subtype` both say "success" for some failures,
//! so only a structured answer with no error beside it counts.

use memcore::settings::Provider;
use memhttp::safe_cause;
use serde_json::Value;

use crate::model::Reply;
use crate::{Error, Price, Request};

pub(crate) fn interpret(request: &Request, exited_with_0: bool, output: &str, errors: &str) -> Reply {
    // A wrapper script may print lines of its own before the result.
    let parsed = output.parse().ok().or_else(|| output.trim().lines().last()?.parse().ok());
    // A `verbose` setting turns the output into a list that ends with the result.
    let mut result = match parsed {
        Some(Value::Array(mut messages)) => messages.pop().unwrap_or_default(),
        other => other.unwrap_or_default(),
    };
    let mut usd = result["total_cost_usd"].as_f64().unwrap_or(0.0).max(0.0);
    if result["api_error"] == "request_timeout" {
        // The client gave up first, and reports no cost for that request.
        usd += Price::listed(request).of_unfinished(request);
    }
    let answer = if !result.is_object() {
        Err(classify(
            &result,
            if errors.trim().is_empty() { "Claude Code printed no result" } else { errors },
        ))
    } else if result["stop_reason"] == "refusal" {
        Err(Error::Declined)
    } else if result["is_error"] == true || !exited_with_0 {
        let message = result["result"].as_str().or(result["errors"][0].as_str()).unwrap_or(errors);
        Err(classify(&result, message))
    } else if result["structured_output"].is_object() {
        Ok(result["structured_output"].take())
    } else {
        Err(Error::Other("it gave no structured answer".into()))
    };
    Reply { usd, answer, retry_after: None }
}

fn classify(result: &Value, message: &str) -> Error {
    let status = result["api_error_status"].as_u64().and_then(|status| status.try_into().ok());
    // Where the result has no such field, or the client only printed its error.
    let status = status.or_else(|| message.split_once("API Error: ")?.1.get(..3)?.parse().ok());
    let code = result["api_error"].as_str().or(result["api_error_type"].as_str()).unwrap_or_default();
    Error::reported(Provider::Client, status, code, safe_cause(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_that_is_only_in_the_message_counts() {
        for (message, pauses) in [
            ("API Error: 503 upstream reset", true),
            ("API Error: 401 token has expired", true),
            ("API Error: 400 prompt is too long", false),
            ("API Error: très long", false),
        ] {
            assert_eq!(classify(&Value::Null, message).stops_all_calls(), pauses, "{message}");
        }
    }
}
