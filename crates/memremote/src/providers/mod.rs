//! A model call over HTTP: what is the same for every provider.

mod anthropic;
mod openai;

use std::time::{Duration, Instant};

use memcore::settings::{Address, FullPath, Provider, Secret};
use memcore::{Environment, Settings};
use memworker::remote::{Failure, Reply, Request};
use serde_json::Value;

use crate::http::{Fault, Response, Server};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_MEGABYTES: u32 = 16;
/// A longer wait becomes a pause, so that the worker can do other things.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const MAX_REQUESTS: usize = 3;
/// Braces in the prose before an answer.
const MAX_FALSE_STARTS: usize = 8;
/// On the low side, so that a guess at the cost is on the high side.
const BYTES_PER_TOKEN: f64 = 3.0;
const OUTPUT_PRICE_FACTOR: f64 = 5.0;
/// For a model whose price nobody has given, so that the caps still hold.
const UNKNOWN_PRICE: f64 = 5.0;

/// One provider's way of saying it.
trait Dialect {
    fn path(&self) -> &'static str;
    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)>;
    fn body(&self, request: &Request, max_tokens: u32) -> Value;
    /// Changes the body so that a server which has refused it with these words may take it.
    fn simplify(&self, _body: &mut Value, _refusal: &str) -> bool {
        false
    }
    fn read(&self, reply: &Value) -> Completion;
}

struct Completion {
    text: String,
    was_cut_short: bool,
    /// Of input and output.
    tokens: Option<(f64, f64)>,
}

struct Account<'a> {
    address: &'a Address,
    key: Option<&'a Secret>,
    /// Only at the provider's own address, where that key belongs.
    usual_variable: Option<&'static str>,
    ca_file: Option<&'a FullPath>,
    max_output_tokens: u32,
    /// Dollars for a million tokens of input and of output.
    prices: (f64, f64),
}

pub(crate) fn ask(request: &Request, settings: &Settings, environment: &Environment) -> Reply {
    macro_rules! account {
        ($table:ident, $variable:literal, $usual_price:expr) => {{
            let table = &settings.$table;
            let input_price = table.usd_per_million_input.unwrap_or($usual_price);
            Account {
                address: &table.base_url,
                key: table.api_key.as_ref(),
                usual_variable: (table.base_url == Settings::default().$table.base_url).then_some($variable),
                ca_file: table.ca_file.as_ref(),
                max_output_tokens: table.max_output_tokens,
                prices: (
                    input_price,
                    table.usd_per_million_output.unwrap_or(input_price * OUTPUT_PRICE_FACTOR),
                ),
            }
        }};
    }
    let called = if request.provider == Provider::Anthropic {
        let account = account!(
            anthropic,
            "ANTHROPIC_API_KEY",
            anthropic::input_price(&request.model).unwrap_or(UNKNOWN_PRICE)
        );
        call(&anthropic::Messages::at(account.address), &account, request, environment)
    } else {
        let account = account!(
            openai,
            "OPENAI_API_KEY",
            if settings.openai.base_url.is_loopback() { 0.0 } else { UNKNOWN_PRICE }
        );
        call(&openai::Chat::at(account.address), &account, request, environment)
    };
    called.unwrap_or_else(Reply::from)
}

fn call(
    dialect: &dyn Dialect,
    account: &Account,
    request: &Request,
    environment: &Environment,
) -> Result<Reply, Failure> {
    let provider = request.provider.name();
    let started = Instant::now();
    let mut server =
        Server::new(account.address, account.ca_file, CONNECT_TIMEOUT, MAX_REPLY_MEGABYTES, environment)
            .map_err(|cause| Failure::Unreachable(provider, cause))?;
    dialect
        .headers(account.key(provider, environment)?)
        .into_iter()
        .for_each(|(name, value)| server.add_header(name, value));
    let input_tokens =
        (request.system_prompt.len() + request.schema.len() + request.input.len()) as f64 / BYTES_PER_TOKEN;
    let mut body = dialect.body(request, account.affordable_output(input_tokens, request.max_usd)?);
    let mut requests = 0;
    loop {
        requests += 1;
        let response =
            match server.post(dialect.path(), &body, request.timeout.saturating_sub(started.elapsed())) {
                Ok(response) if response.is_success() => {
                    return Ok(account.reply(dialect.read(&response.body), input_tokens, provider));
                }
                Ok(response) => response,
                Err(fault) => return account.broken_call(fault, input_tokens, request),
            };
        let cause = server.cause(&response);
        let retry_after = response.retry_after(environment.now());
        let time_left = request.timeout.saturating_sub(started.elapsed());
        match retry_after.filter(|wait| *wait <= LONGEST_WAIT && *wait < time_left) {
            Some(wait) if requests < MAX_REQUESTS => std::thread::sleep(wait),
            None if requests < MAX_REQUESTS
                && matches!(response.status, 400 | 422)
                && dialect.simplify(&mut body, &cause) => {}
            _ => {
                return Ok(Reply {
                    retry_after,
                    ..refusal(&response, cause, retry_after.is_some(), provider).into()
                });
            }
        }
    }
}

fn refusal(response: &Response, cause: String, says_to_wait: bool, provider: &'static str) -> Failure {
    match response.status {
        401 | 403 => Failure::Key(provider, cause),
        status if says_to_wait || matches!(status, 402 | 429) => Failure::Limit(cause),
        300..=399 | 404 | 405 => Failure::Unreachable(provider, cause),
        _ => Failure::Other(cause),
    }
}

impl<'a> Account<'a> {
    fn key(&self, provider: &'static str, environment: &'a Environment) -> Result<Option<&'a str>, Failure> {
        let usual = || self.usual_variable.map(|name| environment.text(name).map(str::trim).ok_or(name));
        let key = self.key.map(|key| key.reveal(environment)).or_else(usual);
        key.transpose().map_err(|name| Failure::Key(provider, format!("the variable {name} is not set")))
    }

    fn cost(&self, (input, output): (f64, f64)) -> f64 {
        (input.max(0.0) * self.prices.0 + output.max(0.0) * self.prices.1) / 1e6
    }

    fn affordable_output(&self, input_tokens: f64, max_usd: f64) -> Result<u32, Failure> {
        let input_usd = self.cost((input_tokens, 0.0));
        let tokens = (max_usd - input_usd) / self.cost((0.0, 1.0));
        if tokens < 1.0 {
            return Err(Failure::Other(format!(
                "its input alone would cost about ${input_usd:.2}, which is more than spend.usd_per_call"
            )));
        }
        Ok(tokens.min(self.max_output_tokens.into()) as u32)
    }

    fn reply(&self, completion: Completion, input_tokens: f64, provider: &str) -> Reply {
        let usd = self.cost(
            completion.tokens.unwrap_or((input_tokens, completion.text.len() as f64 / BYTES_PER_TOKEN)),
        );
        let answer = if completion.was_cut_short {
            Err(Failure::Other(format!(
                "its answer was cut short by {provider}.max_output_tokens, spend.usd_per_call or the model's context"
            )))
        } else {
            json_object(&completion.text).ok_or_else(|| Failure::Other("it gave no structured answer".into()))
        };
        Reply { usd, answer, retry_after: None }
    }

    /// A request that may have arrived is counted as paid for.
    fn broken_call(&self, fault: Fault, input_tokens: f64, request: &Request) -> Result<Reply, Failure> {
        let failure = match fault {
            Fault::Unreachable(cause) => return Err(Failure::Unreachable(request.provider.name(), cause)),
            Fault::ConnectTimeout => {
                return Err(Failure::Unreachable(request.provider.name(), "connecting timed out".into()));
            }
            Fault::Timeout => Failure::Timeout(request.timeout.as_secs()),
            Fault::TooLarge => {
                Failure::Other(format!("its reply is over the limit of {MAX_REPLY_MEGABYTES} MB"))
            }
            Fault::Broken(cause) => Failure::Other(cause),
        };
        Ok(Reply { usd: self.cost((input_tokens, 0.0)), ..failure.into() })
    }
}

/// A local model may think aloud first, or put its answer in a code fence.
fn json_object(text: &str) -> Option<Value> {
    let whole = serde_json::from_str(text).ok();
    let inner = || {
        let answer = text.split_once("</think>").map_or(text, |(_, answer)| answer);
        let mut starts = answer.match_indices('{').take(MAX_FALSE_STARTS);
        starts.find_map(|(at, _)| serde_json::Deserializer::from_str(&answer[at..]).into_iter().next()?.ok())
    };
    whole.or_else(inner).filter(Value::is_object)
}

/// With no room for other fields, as structured output demands, and with a type for each choice.
fn closed_schema(request: &Request) -> Value {
    fn close(schema: &mut Value) {
        let Some(fields) = schema.as_object_mut() else { return };
        if fields.contains_key("enum") {
            fields.insert("type".into(), "string".into());
        }
        // The one field with two types is a text or a list, and a text will do.
        if fields.get("type").is_some_and(Value::is_array) {
            fields.insert("type".into(), "string".into());
            fields.remove("items");
        }
        fields.get_mut("items").into_iter().for_each(close);
        if let Some(properties) = fields.get_mut("properties").and_then(Value::as_object_mut) {
            properties.values_mut().for_each(close);
            fields.insert("additionalProperties".into(), false.into());
        }
    }
    let mut schema = serde_json::from_str(request.schema).unwrap_or_default();
    close(&mut schema);
    schema
}
