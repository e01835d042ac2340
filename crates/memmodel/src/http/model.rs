//! Calls a model over HTTP, in the same way for every provider.

use std::time::{Duration, Instant};

use http::{StatusCode, Uri};
use memcore::settings::{Address, FullPath, Provider, Secret};
use memcore::{Environment, Settings};
use memhttp::{Response, Server};
use serde_json::{Value, json};

use super::answer::{json_object, was_cut};
use super::{Completion, Dialect, anthropic, openai};
use crate::model::{Model, Reply};
use crate::{Error, Price, Request, Result};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_MEGABYTES: u32 = 16;
/// A longer wait becomes a pause, so that the worker can do other things.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const MAX_REQUESTS: usize = 3;

pub(crate) struct HttpModel<'a> {
    provider: Provider,
    dialect: &'static dyn Dialect,
    address: &'a Address,
    key: Option<&'a Secret>,
    /// The variable that usually holds the key. It is read only for the provider's own address.
    usual_variable: Option<&'static str>,
    ca_file: Option<&'a FullPath>,
    max_output_tokens: u32,
    /// The prices of input and output that the user has set.
    prices: [Option<f64>; 2],
    environment: &'a Environment,
}

/// The providers' tables in the settings have the same fields, but not the same type.
macro_rules! constructor {
    ($table:ident, $provider:expr, $dialect:expr, $variable:literal) => {
        pub fn $table(settings: &'a Settings, environment: &'a Environment) -> Self {
            let table = &settings.$table;
            Self {
                provider: $provider,
                dialect: &$dialect,
                address: &table.base_url,
                key: table.api_key.as_ref(),
                usual_variable: (table.base_url == Settings::default().$table.base_url).then_some($variable),
                ca_file: table.ca_file.as_ref(),
                max_output_tokens: table.max_output_tokens,
                prices: [table.usd_per_million_input, table.usd_per_million_output],
                environment,
            }
        }
    };
}

impl Model for HttpModel<'_> {
    fn ask(&self, request: &Request) -> Reply {
        self.call(request).unwrap_or_else(Reply::from)
    }

    /// Another address or key is another account, so correcting either ends a pause.
    fn account(&self) -> String {
        let key = self.key.and_then(|key| key.reveal(self.environment).ok()).unwrap_or_default();
        memcore::text::fingerprint([self.provider.name(), self.address.as_str(), key].join("\0"))
    }
}

/// Turns an error in a successful response into its status. OpenRouter sends 200 before its own provider has answered.
fn with_inner_error(mut response: Response) -> Response {
    let choice = &response.body["choices"][0];
    let error = [&response.body["error"], &choice["error"]]
        .into_iter()
        .find(|error| error.is_object() || error.as_str().is_some_and(|words| !words.is_empty()))
        .cloned()
        .or_else(|| (choice["finish_reason"] == "error").then(|| "the answer broke off".into()));
    if let Some(error) = error.filter(|_| response.status.is_success()) {
        let code = error["code"].as_u64().filter(|code| (400..600).contains(code));
        response.status =
            code.and_then(|code| (code as u16).try_into().ok()).unwrap_or(StatusCode::BAD_GATEWAY);
        response.body = json!({"error": error});
    }
    response
}

impl<'a> HttpModel<'a> {
    constructor!(anthropic, Provider::Anthropic, anthropic::Messages, "ANTHROPIC_API_KEY");
    constructor!(openai, Provider::OpenAi, openai::Chat, "OPENAI_API_KEY");

    fn call(&self, request: &Request) -> Result<Reply> {
        let Self { provider, dialect, address, environment, .. } = *self;
        let deadline = Instant::now() + request.timeout;
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let mut server =
            Server::new(address, self.ca_file, CONNECT_TIMEOUT, MAX_REPLY_MEGABYTES, environment)
                .map_err(|cause| Error::Unreachable(provider.name(), cause.to_string()))?;
        server.headers = dialect.headers(self.key()?);
        let path = dialect.path(address.as_str().parse::<Uri>().unwrap_or_default().path());
        let mut body = dialect.body(request, self.affordable_output(request)?);
        let mut requests = 0;
        loop {
            requests += 1;
            let response = match server.post(path, &body, time_left()).map(with_inner_error) {
                Ok(response) if response.status.is_success() => {
                    return Ok(self.reply(&response.body, request));
                }
                Ok(response) => response,
                Err(error) => return Ok(self.unanswered(error, request)),
            };
            let (status, cause) = (response.status.as_u16(), server.cause(&response));
            let retry_after = response.retry_after(environment.now());
            let may_retry = requests < MAX_REQUESTS;
            match retry_after.filter(|wait| *wait <= LONGEST_WAIT && *wait < time_left()) {
                Some(wait) if may_retry => std::thread::sleep(wait),
                None if may_retry && matches!(status, 400 | 422) && dialect.simplify(&mut body, &cause) => {}
                _ => {
                    let failure = match Error::reported(provider, Some(status), "", cause) {
                        Error::Other(cause) if retry_after.is_some() => Error::Limit(cause),
                        failure => failure,
                    };
                    return Ok(Reply { retry_after, ..failure.into() });
                }
            }
        }
    }

    fn price(&self, request: &Request) -> Price {
        let price = match self.prices[0] {
            Some(input) => Price::from_input(input),
            None if self.provider == Provider::Anthropic => Price::listed(request),
            None if self.address.is_loopback() => Price::from_input(0.0),
            None => Price::UNKNOWN,
        };
        Price { output: self.prices[1].unwrap_or(price.output), ..price }
    }

    fn key(&self) -> Result<Option<&'a str>> {
        let (provider, environment) = (self.provider.name(), self.environment);
        let usual = || self.usual_variable.map(|name| environment.text(name).map(str::trim).ok_or(name));
        let key = self.key.map(|key| key.reveal(environment)).or_else(usual);
        key.transpose().map_err(|name| Error::Key(provider, format!("the variable {name} is not set")))
    }

    fn affordable_output(&self, request: &Request) -> Result<u32> {
        let input_usd = self.price(request).of(request.input_tokens(), 0.0);
        let tokens = (request.max_usd - input_usd) / self.price(request).of(0.0, 1.0);
        if tokens < 1.0 {
            return Err(Error::Other(format!(
                "its input alone would cost about ${input_usd:.2}, which is more than spend.usd_per_call"
            )));
        }
        Ok(tokens.min(self.max_output_tokens.into()) as u32)
    }

    fn reply(&self, body: &Value, request: &Request) -> Reply {
        let Completion { text, is_declined, is_cut_short, tokens } = self.dialect.read(body);
        let (input_tokens, output_tokens) =
            tokens.unwrap_or((request.input_tokens(), text.len() as f64 / Request::BYTES_PER_TOKEN));
        let answer = if is_declined {
            Err(Error::Declined)
        } else if was_cut(&[&request.system_prompt, &request.input], input_tokens) {
            Err(Error::PromptCut(input_tokens as u64))
        } else if is_cut_short {
            let limits = format!("{}.max_output_tokens, spend.usd_per_call", self.provider.name());
            Err(Error::Other(format!("its answer was cut short by {limits} or the model's context")))
        } else {
            json_object(&text).ok_or_else(|| Error::Other("it gave no structured answer".into()))
        };
        Reply { usd: self.price(request).of(input_tokens, output_tokens), answer, retry_after: None }
    }

    /// Reports a request that got no response. One that may have arrived is counted as paid for.
    fn unanswered(&self, error: memhttp::Error, request: &Request) -> Reply {
        let failure = match error {
            memhttp::Error::Timeout => Error::Timeout(request.timeout.as_secs()),
            memhttp::Error::TooLarge => {
                Error::Other(format!("its reply is over the limit of {MAX_REPLY_MEGABYTES} MB"))
            }
            memhttp::Error::Broken(cause) => Error::Outage(cause),
            _ => return Error::Unreachable(self.provider.name(), error.to_string()).into(),
        };
        Reply { usd: self.price(request).of_unfinished(request), ..failure.into() }
    }
}
