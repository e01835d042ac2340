//! Decodes the input of Codex's hooks, and encodes their output. Both differ little from Claude Code's.

use std::path::{Path, PathBuf};

use memcore::files::{self, TextFile};
use memcore::settings::OtherAgent;
use memcore::transcript::{Kind, ToolCall};
use memcore::{Environment, Layout};

use super::{meta, patch, prompt};
use crate::claude_code::hooks::{Payload, encode, event_of};
use crate::{HookDialect, HookEvent, HookInput, Response, Result, StartCause, homes, jsonl, user_text};

/// The user's own hooks, in Codex's folder.
pub const HOOKS_FILE: &str = "hooks.json";
/// Each command that `setup` puts there sets this variable, by which it is known for ours.
pub const HOOK_MARK: &str = "MEMCORE_HOOK=codex";

/// Tells whether Codex runs this hook from our plugin's folder, and runs it from its own file as well.
pub fn is_second_copy(layout: &Layout, environment: &Environment) -> bool {
    environment.text("CLAUDE_PLUGIN_ROOT").is_some()
        && environment.text("MEMCORE_HOOK") != Some("codex")
        && TextFile::read_text(&layout.codex().join(HOOKS_FILE)).is_ok_and(|hooks| hooks.contains(HOOK_MARK))
}

pub struct Hooks;

impl Hooks {
    /// Tells whether this input is Codex's. Its variables do not tell, since one agent may run inside the other.
    pub fn has_sent(payload: &Payload) -> bool {
        payload.transcript_path.as_ref().is_none_or(|path| files::name_of(path).starts_with("rollout-"))
    }

    pub fn decode(mut payload: Payload, layout: &Layout) -> Result<HookInput> {
        let session = payload.session_id.parse()?;
        let subagent = payload.agent_id.clone();
        // Inside a subagent the id is the parent's, and the path is not.
        let transcript = match payload.transcript_path.take().filter(|_| subagent.is_none()) {
            Some(path) => homes::inside(&path, &meta::folders(layout.codex()), Some(OtherAgent::Codex))?,
            None => PathBuf::new(),
        };
        let meta = jsonl::open_file(&transcript).ok().and_then(meta::read);
        let directory = payload.cwd.take().unwrap_or(".".into());
        let (turn, patched_in) = (payload.turn_id.take(), payload.workspace_cwd.take());
        // No event or field says that a command failed. Recall answers only an output that it knows as an error.
        if let Some(output) = payload.tool_response.take() {
            payload.hook_event_name = Some("PostToolUseFailure".into());
            payload.error = serde_json::from_str(output.get()).ok();
        }
        // A rewind to the first prompt takes the brief away too. Codex goes on in a segment that builds on nothing.
        let starts_afresh = files::name_of(&transcript).contains('_')
            && meta.as_ref().is_some_and(|meta| meta["history_base"].is_null());
        let event = match event_of(payload) {
            HookEvent::SessionStarted { cause: Some(StartCause::Resumed), idle } if starts_afresh => {
                HookEvent::SessionStarted { cause: Some(StartCause::Emptied), idle }
            }
            HookEvent::SubagentStarted { .. } => HookEvent::SubagentStarted { has_memory: false },
            HookEvent::ToolCalled(call) if call.tool == patch::TOOL => {
                HookEvent::ToolCalled(as_edit(call, patched_in.as_ref().unwrap_or(&directory)))
            }
            event => event,
        };
        // Only `codex exec` can go without a transcript.
        let is_attended = Some(meta.map_or(transcript.is_absolute(), |meta| meta::is_attended(&meta)));
        Ok(HookInput { session, transcript, directory, subagent, turn, is_attended, event })
    }
}

impl HookDialect for Hooks {
    fn own_words(&self, prompt: &str) -> Option<String> {
        user_text::own_words(prompt::request(prompt))
    }

    fn encode(&self, response: Response) -> String {
        let response = match response {
            // Codex gives its summariser nothing from a hook.
            Response::CompactionInstructions(_) => Response::Nothing,
            Response::SessionMemory(context) => Response::Brief { context, notice: String::new() },
            response => response,
        };
        encode(response, "PostToolUse")
    }
}

fn as_edit(call: ToolCall, directory: &Path) -> ToolCall {
    let subject = patch::paths(&call.input, directory);
    // Two patches to one file differ in what they take out.
    let replaces = call.input.lines().filter(|line| line.starts_with('-')).collect();
    ToolCall { kind: Kind::Edit, subject, replaces, ..call }
}
