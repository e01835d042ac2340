//! A model call over HTTP: what is the same for every provider.

mod anthropic;
mod openai;

use std::time::{Duration, Instant};

use memcore::settings::{Address, FullPath, Provider, Secret};
use memcore::{Environment, Settings};
use memhttp::{Fault, Response, Server};
use serde_json::{Value, json};

use crate::{Failure, Price, Reply, Request};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_MEGABYTES: u32 = 16;
/// A longer wait becomes a pause, so that the worker can do other things.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const MAX_REQUESTS: usize = 3;
/// Braces in the prose before an answer.
const MAX_FALSE_STARTS: usize = 8;
/// No server cuts a prompt to less. A smaller count leaves out tokens that were cached.
const SMALLEST_CUT_PROMPT: f64 = 1_024.0;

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
    ending: Ending,
    /// Of input and output.
    tokens: Option<(f64, f64)>,
}

enum Ending {
    Finished,
    CutShort,
    Declined,
}

struct Account<'a> {
    address: &'a Address,
    key: Option<&'a Secret>,
    /// Only at the provider's own address, where that key belongs.
    usual_variable: Option<&'static str>,
    ca_file: Option<&'a FullPath>,
    max_output_tokens: u32,
    price: Price,
}

pub(crate) fn ask(request: &Request, settings: &Settings, environment: &Environment) -> Reply {
    macro_rules! account {
        ($table:ident, $variable:literal, $usual_price:expr) => {{
            let table = &settings.$table;
            let price = table.usd_per_million_input.map_or($usual_price, Price::from_input);
            Account {
                address: &table.base_url,
                key: table.api_key.as_ref(),
                usual_variable: (table.base_url == Settings::default().$table.base_url).then_some($variable),
                ca_file: table.ca_file.as_ref(),
                max_output_tokens: table.max_output_tokens,
                price: Price { output: table.usd_per_million_output.unwrap_or(price.output), ..price },
            }
        }};
    }
    let called = if request.provider == Provider::Anthropic {
        let account = account!(anthropic, "ANTHROPIC_API_KEY", Price::listed(request));
        call(&anthropic::Messages::at(account.address), &account, request, environment)
    } else {
        let account = account!(
            openai,
            "OPENAI_API_KEY",
            if settings.openai.base_url.is_loopback() { Price::from_input(0.0) } else { Price::UNKNOWN }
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
    let mut body = dialect.body(request, account.affordable_output(request)?);
    let mut requests = 0;
    loop {
        requests += 1;
        let response =
            match server.post(dialect.path(), &body, request.timeout.saturating_sub(started.elapsed())) {
                Ok(response) => with_inner_error(response),
                Err(fault) => return account.broken_call(fault, request),
            };
        if response.is_success() {
            return Ok(account.reply(dialect.read(&response.body), request));
        }
        let cause = server.cause(&response);
        let retry_after = response.retry_after(environment.now());
        let time_left = request.timeout.saturating_sub(started.elapsed());
        match retry_after.filter(|wait| *wait <= LONGEST_WAIT && *wait < time_left) {
            Some(wait) if requests < MAX_REQUESTS => std::thread::sleep(wait),
            None if requests < MAX_REQUESTS
                && matches!(response.status, 400 | 422)
                && dialect.simplify(&mut body, &cause) => {}
            _ => {
                let failure = match Failure::reported(request.provider, Some(response.status), "", cause) {
                    Failure::Other(cause) if retry_after.is_some() => Failure::Limit(cause),
                    failure => failure,
                };
                return Ok(Reply { retry_after, ..failure.into() });
            }
        }
    }
}

/// OpenRouter sends status 200 before its own provider has answered, and then puts an error in the body.
fn with_inner_error(mut response: Response) -> Response {
    let choice = &response.body["choices"][0];
    let error = [&response.body["error"], &choice["error"]]
        .into_iter()
        .find(|error| error.is_object() || error.as_str().is_some_and(|words| !words.is_empty()))
        .cloned()
        .or_else(|| (choice["finish_reason"] == "error").then(|| "the answer broke off".into()));
    if let Some(error) = error.filter(|_| response.is_success()) {
        let code = error["code"].as_u64().filter(|code| (400..600).contains(code));
        response.status = code.map_or(502, |code| code as u16);
        response.body = json!({"error": error});
    }
    response
}

impl<'a> Account<'a> {
    fn key(&self, provider: &'static str, environment: &'a Environment) -> Result<Option<&'a str>, Failure> {
        let usual = || self.usual_variable.map(|name| environment.text(name).map(str::trim).ok_or(name));
        let key = self.key.map(|key| key.reveal(environment)).or_else(usual);
        key.transpose().map_err(|name| Failure::Key(provider, format!("the variable {name} is not set")))
    }

    fn affordable_output(&self, request: &Request) -> Result<u32, Failure> {
        let input_usd = self.price.of(request.input_tokens(), 0.0);
        let tokens = (request.max_usd - input_usd) / self.price.of(0.0, 1.0);
        if tokens < 1.0 {
            return Err(Failure::Other(format!(
                "its input alone would cost about ${input_usd:.2}, which is more than spend.usd_per_call"
            )));
        }
        Ok(tokens.min(self.max_output_tokens.into()) as u32)
    }

    fn reply(&self, Completion { text, ending, tokens }: Completion, request: &Request) -> Reply {
        let (input_tokens, output_tokens) =
            tokens.unwrap_or((request.input_tokens(), text.len() as f64 / Request::BYTES_PER_TOKEN));
        let answer = match ending {
            Ending::Declined => Err(Failure::Declined),
            _ if was_cut(&[&request.system_prompt, &request.input], input_tokens) => {
                Err(Failure::PromptCut(input_tokens as u64))
            }
            Ending::CutShort => Err(Failure::Other(format!(
                "its answer was cut short by {}.max_output_tokens, spend.usd_per_call or the model's context",
                request.provider.name()
            ))),
            Ending::Finished => {
                json_object(&text).ok_or_else(|| Failure::Other("it gave no structured answer".into()))
            }
        };
        Reply { usd: self.price.of(input_tokens, output_tokens), answer, retry_after: None }
    }

    /// A request that may have arrived is counted as paid for.
    fn broken_call(&self, fault: Fault, request: &Request) -> Result<Reply, Failure> {
        let failure = match fault {
            Fault::Unreachable(cause) => return Err(Failure::Unreachable(request.provider.name(), cause)),
            Fault::ConnectTimeout => {
                return Err(Failure::Unreachable(request.provider.name(), "connecting timed out".into()));
            }
            Fault::Timeout => Failure::Timeout(request.timeout.as_secs()),
            Fault::TooLarge => {
                Failure::Other(format!("its reply is over the limit of {MAX_REPLY_MEGABYTES} MB"))
            }
            Fault::Broken(cause) => Failure::Outage(cause),
        };
        Ok(Reply { usd: self.price.of_unfinished(request), ..failure.into() })
    }
}

/// Ollama drops the start of a prompt that is longer than its context, and only its count of tokens shows it.
fn was_cut(prompt: &[&str], tokens_read: f64) -> bool {
    // Every tokenizer needs a token for each word, and more for a very long word or text without spaces.
    let words = prompt.iter().flat_map(|part| part.split(|letter: char| !letter.is_alphanumeric()));
    let fewest_tokens = words.map(|word| word.len().div_ceil(16)).sum::<usize>() as f64;
    // A cut prompt fills the context or half of it, give or take a few tokens. Then less proof will do.
    let fills_a_context = (tokens_read - tokens_read.log2().round().exp2()).abs() <= 4.0;
    let margin = if fills_a_context { 1.15 } else { 0.9 };
    (SMALLEST_CUT_PROMPT..fewest_tokens * margin).contains(&tokens_read)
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
/// Required fields come first, since Claude may skip an optional one that stands before them.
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
        let required = fields.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        if let Some(properties) = fields.get_mut("properties").and_then(Value::as_object_mut) {
            properties.values_mut().for_each(close);
            let mut in_order = Vec::from_iter(std::mem::take(properties));
            in_order.sort_by_key(|(name, _)| !required.iter().any(|required| required == name));
            properties.extend(in_order);
            fields.insert("additionalProperties".into(), false.into());
        }
    }
    let mut schema = serde_json::from_str(request.schema).unwrap_or_default();
    close(&mut schema);
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_counts_as_cut_only_when_no_tokenizer_could_give_that_count() {
        let words = "Run the tests before each commit. ".repeat(700);
        assert!([2_050.0, 3_000.0, 4_096.0].into_iter().all(|read| was_cut(&[&words], read)));
        assert!([0.0, 100.0, 4_200.0, 4_900.0, 8_192.0].into_iter().all(|read| !was_cut(&[&words], read)));
        assert!(was_cut(&[&"提交之前先运行所有的测试".repeat(2_000)], 2_050.0));
        assert!(!was_cut(&[&format!("{}{}\n", " ".repeat(40), "-".repeat(80)).repeat(500)], 2_048.0));
    }
}
