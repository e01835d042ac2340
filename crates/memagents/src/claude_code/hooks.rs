//! Decodes the input of Claude Code's hooks, and encodes their output. Codex has taken over most of the format.

use std::path::PathBuf;
use std::time::Duration;

use memcore::{Environment, Layout};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, json};

use super::tools;
use super::transcript::Transcripts;
use crate::user_text::own_words;
use crate::{
    Error, HookDialect, HookEvent, HookInput, Response, Result, StartCause, TranscriptSource, jsonl,
};

pub struct Hooks;

/// The fields that we use, of all events together.
#[derive(Deserialize)]
pub(crate) struct Payload {
    pub session_id: String,
    /// It must be there, but Codex may give `null`.
    #[serde(deserialize_with = "Option::deserialize")]
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    agent_type: Option<String>,
    prompt_id: Option<String>,
    tool_name: Option<String>,
    tool_input: Option<Box<RawValue>>,
    stop_hook_active: Option<bool>,
    seconds_since_last_response: Option<f64>,
    pub hook_event_name: Option<String>,
    source: Option<String>,
    prompt: Option<String>,
    expansion_type: Option<String>,
    command_name: Option<String>,
    command_args: Option<String>,
    command_source: Option<String>,
    pub error: Option<String>,
    is_interrupt: Option<bool>,
    /// Only from Codex: the turn's id, a tool's output, and the directory from which a patch counts its paths.
    pub turn_id: Option<String>,
    pub tool_response: Option<Box<RawValue>>,
    pub workspace_cwd: Option<PathBuf>,
}

impl Payload {
    pub fn parse(json: &[u8]) -> Result<Self> {
        let json = jsonl::repair_unicode(json);
        Self::deserialize(&mut serde_json::Deserializer::from_str(&json)).map_err(Error::HookInput)
    }
}

impl Hooks {
    pub(crate) fn decode(
        mut payload: Payload,
        layout: &Layout,
        environment: &Environment,
    ) -> Result<HookInput> {
        Ok(HookInput {
            session: payload.session_id.parse()?,
            transcript: Transcripts
                .checked_path(&payload.transcript_path.take().unwrap_or_default(), layout)?,
            // `cwd` follows Claude's `cd`, and the variable does not.
            directory: environment.path("CLAUDE_PROJECT_DIR").or(payload.cwd.take()).unwrap_or(".".into()),
            subagent: payload.agent_id.clone(),
            turn: payload.prompt_id.take(),
            is_attended: None,
            event: event_of(payload),
        })
    }
}

impl HookDialect for Hooks {
    fn own_words(&self, prompt: &str) -> Option<String> {
        own_words(prompt)
    }

    fn encode(&self, response: Response) -> String {
        encode(response, "PostToolUseFailure")
    }
}

/// `after_failure` is the agent's name for the event that follows a failed tool call.
pub(crate) fn encode(response: Response, after_failure: &str) -> String {
    let mut output = Map::new();
    let (event, context, notice) = match response {
        Response::Nothing => return String::new(),
        // The client takes plain text here, and hands PreCompact's to the summariser as it is.
        Response::CompactionInstructions(text) | Response::SessionMemory(text) => return text,
        Response::Brief { context, notice } => ("SessionStart", context, notice),
        Response::PromptNotes { context, notice } => ("UserPromptSubmit", context, notice),
        Response::FailureNotes { context, notice } => (after_failure, context, notice),
        Response::CommandResult { context, notice } => ("UserPromptExpansion", context, notice),
        Response::SubagentNotes(context) => ("SubagentStart", context, String::new()),
        Response::Notice(notice) => ("", String::new(), notice),
        // Context would reach the model only after the tool has run.
        Response::HoldCall { reason, notice } => {
            let denial = json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason});
            output.insert("hookSpecificOutput".into(), denial);
            ("", String::new(), notice)
        }
        Response::SendBack { reason, notice } => {
            output.insert("decision".into(), "block".into());
            output.insert("reason".into(), reason.into());
            ("", String::new(), notice)
        }
    };
    if !context.is_empty() {
        let specific = json!({"hookEventName": event, "additionalContext": context});
        output.insert("hookSpecificOutput".into(), specific);
    }
    if !notice.is_empty() {
        output.insert("systemMessage".into(), json!(notice));
    }
    if output.is_empty() { String::new() } else { format!("{}\n", json!(output)) }
}

/// Tells the event by its name, or by its fields where it has some of its own: a script may leave the name out.
pub(crate) fn event_of(payload: Payload) -> HookEvent {
    // A repository or an MCP server can define a command of the same name, but not from the same source.
    let is_plugins = payload.expansion_type.is_some_and(|kind| kind == "slash_command")
        && payload.command_source.is_some_and(|source| source == "plugin");
    let command = payload.command_name.filter(|_| is_plugins && payload.agent_id.is_none());
    let cause = payload.source.filter(|source| !source.is_empty()).map(|source| match source.as_str() {
        "resume" => StartCause::Resumed,
        "fork" => StartCause::Forked,
        "compact" => StartCause::Compacted,
        _ => StartCause::New,
    });
    let duration = |seconds: f64| Duration::try_from_secs_f64(seconds.min(1e9)).ok();
    let idle = payload.seconds_since_last_response.and_then(duration);
    let [name, prompt, arguments, output] =
        [payload.hook_event_name, payload.prompt, payload.command_args, payload.error]
            .map(Option::unwrap_or_default);
    let call = || tools::call(payload.tool_name.unwrap_or_default(), payload.tool_input.as_deref());
    match (name.as_str(), command.as_deref().and_then(|name| name.strip_prefix("memcore:"))) {
        (_, Some(name)) => HookEvent::CommandTyped { name: name.into(), arguments },
        ("PreToolUse", _) => HookEvent::ToolCalled(call()),
        ("Stop", _) => HookEvent::Finishing { was_sent_back: payload.stop_hook_active == Some(true) },
        ("SubagentStart", _) => HookEvent::SubagentStarted {
            has_memory: !matches!(payload.agent_type.as_deref(), Some("Explore" | "Plan")),
        },
        ("PreCompact", _) => HookEvent::Compacting,
        ("SessionEnd", _) => HookEvent::SessionEnded,
        ("PostToolUseFailure", _) => {
            HookEvent::ToolFailed(call(), (payload.is_interrupt != Some(true)).then_some(output))
        }
        _ if !prompt.is_empty() => HookEvent::PromptSubmitted(prompt),
        _ if name == "SessionStart" || cause.is_some() => HookEvent::SessionStarted { cause, idle },
        _ => HookEvent::Other,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn event(mut fields: Value) -> HookEvent {
        (fields["session_id"], fields["transcript_path"]) = ("".into(), "".into());
        event_of(serde_json::from_value(fields).unwrap())
    }

    #[test]
    fn an_event_is_known_by_its_name_or_by_its_fields() {
        let started = |cause, idle| HookEvent::SessionStarted { cause, idle };
        let resumed = json!({"source": "resume", "seconds_since_last_response": 90});
        assert_eq!(event(resumed), started(Some(StartCause::Resumed), Some(Duration::from_secs(90))));
        let negative = json!({"hook_event_name": "SessionStart", "seconds_since_last_response": -1});
        assert_eq!(event(negative), started(None, None));
        assert_eq!(event(json!({"source": "from-a-later-client"})), started(Some(StartCause::New), None));
        assert_eq!(
            event(json!({"prompt": "Why?", "source": "user"})),
            HookEvent::PromptSubmitted("Why?".into())
        );
        assert_eq!(event(json!({"hook_event_name": "PreCompact"})), HookEvent::Compacting);
        let failure = |stopped| json!({"hook_event_name": "PostToolUseFailure", "error": "No.", "is_interrupt": stopped});
        assert!(matches!(event(failure(false)), HookEvent::ToolFailed(_, Some(output)) if output == "No."));
        assert!(matches!(event(failure(true)), HookEvent::ToolFailed(_, None)));
        assert_eq!(event(json!({"hook_event_name": "Stop"})), HookEvent::Finishing { was_sent_back: false });
        assert_eq!(event(json!({"hook_event_name": "StopFailure"})), HookEvent::Other);
    }

    #[test]
    fn only_the_plugins_own_command_typed_in_the_main_session_is_ours() {
        let typed = json!({
            "expansion_type": "slash_command", "command_source": "plugin",
            "command_name": "memcore:remember", "command_args": "Use tabs.",
        });
        let expected = HookEvent::CommandTyped { name: "remember".into(), arguments: "Use tabs.".into() };
        assert_eq!(event(typed.clone()), expected);
        for (field, value) in [
            ("command_source", "projectSettings"),
            ("expansion_type", "mcp_prompt"),
            ("command_name", "other:remember"),
            ("agent_id", "a1"),
        ] {
            let mut other = typed.clone();
            other[field] = value.into();
            assert_eq!(event(other), HookEvent::Other, "{field}");
        }
    }

    #[test]
    fn an_empty_part_of_a_response_is_left_out() {
        let brief = |context: &str, notice: &str| {
            Hooks.encode(Response::Brief { context: context.into(), notice: notice.into() })
        };
        assert_eq!(brief("", ""), "");
        assert_eq!(brief("", "Hello."), "{\"systemMessage\":\"Hello.\"}\n");
        let expected = r#"{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"A."}}"#;
        assert_eq!(brief("A.", "").trim_end(), expected);
    }
}
