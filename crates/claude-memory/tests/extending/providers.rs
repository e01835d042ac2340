//! The Anthropic API and OpenAI-compatible servers, on a loopback mock.

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::server::{Response, Server};
use testkit::{Home, Task, write};

use crate::{ENTRY, RULE, SECRET, learning_home, learnt};

const KEY: &str = "plain-words-as-key";

type Respond = fn() -> Response;

fn completion(content: impl ToString) -> Response {
    let choice = json!({"message": {"content": content.to_string()}, "finish_reason": "stop"});
    Response::Json(
        200,
        json!({"choices": [choice], "usage": {"prompt_tokens": 2000, "completion_tokens": 100}}),
    )
}

fn message(block: Value) -> Response {
    Response::Json(200, json!({"content": [block], "usage": {"input_tokens": 2000, "output_tokens": 100}}))
}

/// The responses in order, and the last one from then on.
fn scripted(responses: &[fn() -> Response]) -> Server {
    let (responses, mut at) = (responses.to_vec(), 0);
    Server::start(move |_| {
        at += 1;
        responses[at.min(responses.len()) - 1]()
    })
}

/// With a session that waits to be learnt from.
fn home_using(provider: &str, server: &Server, more: &str) -> Home {
    let home = Home::new();
    home.set("MY_KEY", KEY);
    let learning = format!("[learning]\nprovider = '{provider}'\ntimeout_seconds = 3\n");
    home.configure(&format!(
        "{learning}[{provider}]\nbase_url = '{}'\napi_key = 'env:MY_KEY'\n{more}",
        server.url
    ));
    let _away = home.keep_worker_away();
    home.session().exchange(&format!("{RULE} The token is {SECRET}.")).end();
    home
}

fn stats(home: &Home) -> Value {
    home.cli(&["stats", "--json"]).json()
}

#[test]
fn the_anthropic_api_gets_a_redacted_structured_request_and_its_tokens_count_against_the_cap() {
    let server = scripted(&[|| message(json!({"type": "text", "text": learnt().to_string()}))]);
    let home = home_using("anthropic", &server, "");
    home.cli(&["flush"]).ok();
    let [request] = &server.requests()[..] else { panic!("{:?}", server.requests()) };
    assert_eq!(request.target, "POST /v1/messages");
    assert!(
        request.headers.contains(&format!("x-api-key: {KEY}"))
            && request.headers.contains("anthropic-version")
    );
    assert!(request.body["model"].as_str().unwrap().starts_with("claude-sonnet-"));
    let schema = &request.body["output_config"]["format"]["schema"];
    assert_eq!(schema["properties"]["operations"]["items"]["additionalProperties"], false);
    assert!(request.body.to_string().contains(RULE) && !request.body.to_string().contains(SECRET));
    assert!(home.memory_md().contains(ENTRY) && home.call_count() == 0 && home.files_holding(KEY).is_empty());
    assert_eq!(stats(&home)["spend"]["today"]["usd"], 0.005);
}

#[test]
fn a_local_server_does_its_task_for_nothing_while_the_client_keeps_the_others() {
    let server = scripted(&[|| completion(format!("<think>{{a}}</think>Here:\n```json\n{}\n```", learnt()))]);
    let home = home_using("openai", &server, "");
    home.cli(&["flush"]).ok();
    let request = server.requests().remove(0);
    assert_eq!(
        (request.target.as_str(), &request.body["response_format"]["type"]),
        ("POST /v1/chat/completions", &json!("json_schema"))
    );
    assert!(home.memory_md().contains(ENTRY) && request.headers.contains(&format!("bearer {KEY}")));
    assert_eq!(stats(&home)["spend"]["today"]["usd"], 0.0);

    home.session().exchange(RULE).pre_compact();
    home.cli(&["flush"]).ok();
    assert_eq!(
        (home.calls(Task::Notes).len(), home.calls(Task::Learn).len(), server.requests().len()),
        (1, 0, 2)
    );
}

#[test]
fn a_server_that_refuses_the_form_of_a_request_gets_a_plainer_one() {
    let server = scripted(&[
        || Response::Json(400, json!({"error": {"message": "Use 'max_completion_tokens' instead."}})),
        || Response::Json(400, json!({"error": "response_format must be json_object"})),
        || completion(learnt()),
    ]);
    let home = home_using("openai", &server, "");
    home.cli(&["flush"]).ok();
    let body = server.requests().remove(2).body;
    assert!(
        body["max_tokens"].is_null()
            && body["max_completion_tokens"] == 8192
            && body["response_format"]["type"] == "json_object"
    );

    let refusal = || Response::Json(400, json!({"error": "unknown field response_format"}));
    let chatty = || {
        let content = format!("I fill in {{operations}}: {}", learnt());
        Response::Json(200, json!({"choices": [{"message": {"content": content}}]}))
    };
    let server = scripted(&[refusal, refusal, chatty]);
    let plain = home_using("openai", &server, "");
    plain.cli(&["flush"]).ok();
    assert!(plain.memory_md().contains(ENTRY) && server.requests()[2].body["response_format"].is_null());

    let server = scripted(&[
        || {
            Response::Json(
                400,
                json!({"error": {"message": "output_config: Extra inputs are not permitted"}}),
            )
        },
        || message(json!({"type": "tool_use", "input": learnt()})),
    ]);
    let other = home_using("anthropic", &server, "");
    other.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY) && other.memory_md().contains(ENTRY));
    let body = server.requests().remove(1).body;
    assert!(body["tools"][0]["name"] == "answer" && body["tool_choice"].is_null(), "{body}");
}

#[test]
fn a_short_retry_after_is_waited_for_and_a_long_one_is_a_pause_of_that_length_for_that_provider_alone() {
    let server = scripted(&[
        || Response::WithHeader(429, "retry-after: 0.1".into(), json!({})),
        || completion(learnt()),
    ]);
    let home = home_using("openai", &server, "");
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY) && server.requests().len() == 2);

    let in_two_hours = || {
        let date = (chrono::Utc::now() + chrono::TimeDelta::hours(2)).format("%a, %d %b %Y %H:%M:%S GMT");
        Response::WithHeader(503, format!("Retry-After: {date}"), json!({}))
    };
    for first in [in_two_hours, || Response::WithHeader(429, "retry-after: 7200".into(), json!({}))] {
        let server = scripted(&[first, || completion(learnt())]);
        let home = home_using("openai", &server, "");
        home.cli(&["worker"]).ok();
        home.shift_clock(3_600);
        home.session().exchange("Carry on with the cart.").pre_compact();
        testkit::wait_until("the notes are asked for", || home.calls(Task::Notes).len() == 1);
        home.settle();
        assert_eq!(server.requests().len(), 1);
        home.shift_clock(7_300);
        home.cli(&["worker"]).ok();
        assert!(home.memory_md().contains(ENTRY));
    }
}

#[test]
fn each_failure_names_its_cause_and_harms_nothing() {
    let failures: [fn() -> Response; 9] = [
        || Response::Json(401, json!({"error": {"message": format!("Incorrect API key: {KEY}")}})),
        || Response::Json(404, json!({"error": "model 'sonnet' not found"})),
        || Response::Json(500, json!({"error": {"message": "out of memory"}})),
        || Response::WithHeader(307, "location: /elsewhere".into(), json!({})),
        || Response::Silence,
        || completion("I cannot help with that."),
        || completion(json!({"operations": "none"})),
        || {
            Response::Json(
                200,
                json!({"choices": [{"message": {"content": "{\"operations\": ["}, "finish_reason": "length"}]}),
            )
        },
        || completion("x".repeat(17 << 20)),
    ];
    let outcome = |failure| {
        let server = scripted(&[failure]);
        let home = home_using("openai", &server, "");
        let message = home.cli(&["flush"]).failure();
        assert!(
            !home.memory_md_path().exists()
                && home.files_holding(KEY).is_empty()
                && server.requests().len() == 1
        );
        assert_eq!(stats(&home)["queue"].as_array().unwrap().len(), 1);
        message.lines().next().unwrap().split_once("shop: ").unwrap().1.to_owned()
    };
    assert_snapshot!(failures.map(outcome).join("\n"), @"
    the openai provider has no valid key (HTTP 401 Incorrect API key: [redacted]). Check openai.api_key in memcore/config.toml.
    cannot use the openai provider (HTTP 404 model 'sonnet' not found). Start its server, or check [openai] and the task's model in memcore/config.toml.
    the model's provider is not available (HTTP 500 out of memory).
    cannot use the openai provider (HTTP 307). Start its server, or check [openai] and the task's model in memcore/config.toml.
    the model did not answer within 3 seconds.
    the model call failed (it gave no structured answer).
    the model call failed (its answer did not follow the schema).
    the model call failed (its answer was cut short by openai.max_output_tokens, spend.usd_per_call or the model's context).
    the model call failed (its reply is over the limit of 16 MB).
    ");
}

#[test]
fn an_outage_pauses_the_provider_costs_no_attempt_or_call_and_ends_by_itself() {
    fn error(status: u16, message: &str) -> Response {
        Response::Json(status, json!({"error": {"message": message}}))
    }
    let outages: [(&str, Respond); 8] = [
        ("anthropic", || error(529, "Overloaded")),
        ("anthropic", || error(400, "Your credit balance is too low to access the Anthropic API.")),
        ("anthropic", || error(400, "This organization has been disabled.")),
        ("anthropic", || error(400, "You have reached your specified API usage limits.")),
        ("openai", || error(503, "Loading model")),
        ("openai", || Response::HangUp),
        ("openai", || Response::Json(200, json!({"error": {"code": 502, "message": "Provider is down"}}))),
        ("openai", || {
            let choice = json!({"message": {"content": learnt().to_string()}, "error": {"code": 429}});
            Response::Json(200, json!({"choices": [choice]}))
        }),
    ];
    for (provider, outage) in outages {
        let answer: fn() -> Response = match provider {
            "openai" => || completion(learnt()),
            _ => || message(json!({"type": "text", "text": learnt().to_string()})),
        };
        let server = scripted(&[outage, answer]);
        let home = home_using(provider, &server, "");
        home.cli(&["flush"]).failure();
        let stats = stats(&home);
        assert!(stats["paused"].is_object() && stats["queue"][0]["attempts"] == 0, "{stats}");
        assert_eq!(stats["spend"]["today"]["calls"], 0);
        home.shift_clock(16 * 60);
        home.session().start();
        home.settle();
        assert!(home.memory_md().contains(ENTRY), "{stats}");
    }
}

#[test]
fn a_job_that_always_crashes_the_server_holds_up_no_other() {
    let server = Server::start(|request| match request.body.to_string().contains("The token is") {
        true => Response::Json(500, json!({"error": "out of memory"})),
        false => completion(learnt()),
    });
    let home = home_using("openai", &server, "");
    home.session().exchange(RULE).end();
    testkit::wait_until("the provider is paused", || stats(&home)["paused"].is_object());
    home.settle();
    home.shift_clock(16 * 60);
    home.session().start();
    home.settle();
    assert!(home.memory_md().contains(ENTRY));
}

#[test]
fn a_prompt_that_the_server_cut_is_told_and_learnt_from_once_it_fits() {
    fn reading(tokens: u32, answer: Value) -> Response {
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": 9});
        Response::Json(
            200,
            json!({"choices": [{"message": {"content": answer.to_string()}}], "usage": usage}),
        )
    }
    let server = scripted(&[
        || completion(json!({"operations": []})),
        || reading(2_050, json!({"operations": []})),
        || reading(7_000, learnt()),
    ]);
    let home = home_using("openai", &server, "");
    home.cli(&["flush"]).ok();
    let mut session = home.session();
    session.user(RULE);
    for step in 0..20 {
        session.claude(&format!("Step {step} of the plan is done. ").repeat(30));
    }
    session.end();
    home.settle();
    let notice = home.session().start().notice();
    assert!(notice.contains("only 2050 tokens") && notice.contains("OLLAMA_CONTEXT_LENGTH"), "{notice}");
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY));
}

#[test]
fn a_refusal_is_set_aside_at_once() {
    let refusals: [(&str, Respond); 3] = [
        ("anthropic", || Response::Json(200, json!({"content": [], "stop_reason": "refusal"}))),
        ("openai", || Response::Json(200, json!({"choices": [{"message": {"refusal": "No."}}]}))),
        ("openai", || Response::Json(403, json!({"error": {"message": "Your input was flagged"}}))),
    ];
    for (provider, refusal) in refusals {
        let server = scripted(&[refusal]);
        let home = home_using(provider, &server, "");
        assert!(home.cli(&["flush"]).failure().contains("declined"));
        home.shift_clock(24 * 3_600);
        assert!(home.session().start().notice().contains("stopped retrying"));
        home.settle();
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn each_anthropic_model_gets_an_effort_if_it_takes_one_and_is_counted_at_its_own_price() {
    let outcome = |model| {
        let server = scripted(&[|| message(json!({"type": "text", "text": learnt().to_string()}))]);
        let home = home_using("anthropic", &server, "");
        home.cli(&["config", "set", "learning.model", model]).ok();
        home.cli(&["flush"]).ok();
        let (body, usd) = (server.requests().remove(0).body, stats(&home)["spend"]["today"]["usd"].take());
        format!("{} {} {usd}", body["model"], body["output_config"]["effort"])
    };
    assert_snapshot!(["haiku", "opus", "claude-haiku-4-5", "claude-fable-5-1"].map(outcome).join("\n"), @r#"
    "claude-haiku-5-5" "medium" 0.00025
    "claude-opus-5-6" "medium" 0.01
    "claude-haiku-4-5" null 0.0025
    "claude-fable-5-1" "medium" 0.025
    "#);

    let server = scripted(&[
        || Response::Json(400, json!({"error": {"message": "output_config.effort: not supported"}})),
        || message(json!({"type": "text", "text": learnt().to_string()})),
    ]);
    home_using("anthropic", &server, "").cli(&["flush"]).ok();
    let config = server.requests().remove(1).body["output_config"].take();
    assert!(config["effort"].is_null() && config["format"].is_object());
}

#[test]
fn a_choice_is_taken_in_any_case() {
    let server = scripted(&[|| {
        let mut answer = learnt();
        for (field, choice) in [("op", "Add"), ("scope", "PROJECT"), ("kind", "Feedback")] {
            answer["operations"][0][field] = choice.into();
        }
        message(json!({"type": "text", "text": answer.to_string()}))
    }]);
    let home = home_using("anthropic", &server, "");
    home.cli(&["flush"]).ok();
    assert!(home.memory_md().contains(ENTRY));
}

#[test]
fn a_schema_lists_its_required_fields_first() {
    let server = scripted(&[|| message(json!({"type": "text", "text": "{\"operations\": []}"}))]);
    let home = Home::new();
    home.write_memory_md(format!("- {ENTRY}\n"));
    let review = "[project_review]\nenabled = true\nprovider = 'anthropic'";
    home.configure(&format!("{review}\n[anthropic]\nbase_url = '{}'", server.url));
    home.cli(&["maintain"]).ok();
    let schema = server.requests().remove(0).body["output_config"]["format"]["schema"].take();
    let fields = schema["properties"]["operations"]["items"]["properties"].as_object().unwrap();
    assert_eq!(Vec::from_iter(fields.keys().take(2)), ["op", "evidence"]);
}

#[test]
fn nothing_is_sent_past_a_cap_or_without_the_named_key_and_the_usual_key_goes_to_no_other_address() {
    let server = scripted(&[|| completion(learnt())]);
    for more in ["usd_per_million_input = 9000", "[spend]\ncalls_per_day = 0"] {
        let output = home_using("openai", &server, more).cli(&["flush"]).to_string();
        assert!(output.contains("spend") && server.requests().is_empty(), "{output}");
    }
    let home = home_using("openai", &server, "usd_per_million_input = 0\nusd_per_million_output = 1000");
    home.set("MY_KEY", "");
    assert!(home.cli(&["flush"]).failure().contains("MY_KEY is not set") && server.requests().is_empty());

    home.set("OPENAI_API_KEY", KEY);
    home.cli(&["config", "unset", "openai.api_key"]).ok();
    home.cli(&["flush"]).ok();
    let request = server.requests().remove(0);
    assert!(!request.headers.contains(KEY) && request.body["max_tokens"] == 1000, "{request:?}");
}

#[test]
fn a_mistyped_provider_stops_capture_and_a_project_can_name_no_address_key_or_prompt() {
    let home = learning_home();
    home.configure("[learning]\nprovider = 'local'\n");
    home.session().exchange(RULE).end();
    assert!(home.cli(&["flush"]).failure().contains("client, anthropic or openai") && home.call_count() == 0);

    home.configure("");
    let settings = "[learning]\nprovider = 'openai'\nprompt_file = '/p.md'\n[openai]\nbase_url = 'http://127.0.0.1:1'\napi_key = 'env:X'\n\
                    [service]\nenabled = true\npush = true\nserver_command = 'true'\n[skills]\nenabled = true\n";
    write(home.project.join(".claude/memcore.toml"), settings);
    assert_eq!(home.cli(&["config", "list"]).failure().matches("may not set").count(), 8);
}

#[test]
fn a_key_is_never_printed_and_plain_http_beyond_loopback_draws_a_warning() {
    let home = Home::new();
    let outputs = [
        &["config", "set", "service.api_key", KEY][..],
        &["config", "get", "service.api_key"],
        &["config", "set", "openai.api_key", "env:MY_KEY"],
        &["config", "set", "anthropic.api_key", &format!("{KEY} and a space")],
        &["config", "set", "service.endpoint", "http://[::1]:8000/"],
        &["config", "set", "service.endpoint", "http://localhost.example.com:8000"],
    ];
    assert_snapshot!(outputs.map(|arguments| home.cli(arguments).to_string()).concat(), @r#"
    service.api_key = "[redacted]"                     # global file ~/.claude/memcore/config.toml
    [redacted]
    openai.api_key = "env:MY_KEY"                      # global file ~/.claude/memcore/config.toml
    --- stderr
    claude-memory: anthropic.api_key is "[redacted]", but must be a key, or env:NAME.
    --- exit 1
    service.endpoint = "http://[::1]:8000"             # global file ~/.claude/memcore/config.toml
    service.endpoint = "http://localhost.example.com:8000" # global file ~/.claude/memcore/config.toml
    --- stderr
    claude-memory: service.endpoint is plain HTTP to localhost.example.com, so others on the network can read the text and the key. Use https.
    "#);
    assert!(!home.cli(&["config", "list", "--json"]).ok().contains(KEY));
}

#[test]
fn a_prompt_file_replaces_the_prompt_and_a_missing_one_costs_no_call() {
    let home = learning_home();
    home.configure("[learning]\nprompt_file = '~/learn.md'\n");
    let away = home.keep_worker_away();
    home.session().exchange(RULE).end();
    assert!(home.cli(&["flush"]).failure().contains("learning.prompt_file") && home.call_count() == 0);
    write(home.root.join("learn.md"), format!("\u{feff}Watch {{{{AGENT_NAME}}}}.\r\n{SECRET}"));
    home.cli(&["flush"]).ok();
    drop(away);
    assert_eq!(home.calls(Task::Learn)[0].system_prompt, "Watch Claude Code.\n[redacted]");
}
