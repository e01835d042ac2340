//! PreToolUse and Stop: holds a call, or the end of a turn, until Claude has read the rule that is about it.
//! It never grants a permission.

use memagents::{HookEvent, Response};
use memcore::injected::{self, Occasion};
use memhooks::Hook;
use memrules::{Guard, Verdict};

fn main() {
    memhooks::run("tool-guard", respond);
}

fn respond(hook: &Hook) -> Response {
    let Hook { layout, environment, project, session, .. } = hook;
    let (subagent, turn) = (hook.subagent.as_deref(), hook.turn.as_deref());
    let guard =
        Guard { layout, environment, project, session, subagent, turn, assistant: hook.agent.assistant() };
    let Verdict { reason, notices, problems } = match &hook.event {
        HookEvent::ToolCalled(call) => guard.before_call(call.clone()),
        HookEvent::Finishing { was_sent_back } => guard.before_finish(*was_sent_back),
        _ => return Response::Nothing,
    };
    problems.iter().for_each(|problem| hook.log(problem));
    injected::count(layout, environment.now(), Occasion::Hold, &reason);
    let notice = memcore::runnable(&notices.join("\n"), environment);
    match hook.event {
        _ if reason.is_empty() => Response::Notice(notice),
        HookEvent::ToolCalled(_) => Response::HoldCall { reason, notice },
        _ => Response::SendBack { reason, notice },
    }
}
