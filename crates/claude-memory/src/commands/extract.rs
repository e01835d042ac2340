use anyhow::Result;
use clap::Args;
use memapi::{Preview, SessionName, Verdict};
use memcore::text;

use crate::app::App;
use crate::output::{STRONG, paint, printable};
use crate::report::{check_report, report_json, report_lines};

#[derive(Args)]
pub struct Extract {
    /// Print the verdict and the exact prompt, and call nothing
    #[arg(long)]
    dry_run: bool,
    /// The session's id [default: the one that this runs in, or the project's newest]
    #[arg(long, value_name = "ID")]
    session: Option<SessionName>,
    /// Learn from the project's sessions from before memcore, after showing the cost
    #[arg(long, conflicts_with = "session")]
    backfill: bool,
    /// Backfill without asking
    #[arg(long, short)]
    yes: bool,
}

impl Extract {
    pub fn run(self, app: &App) -> Result<()> {
        if self.backfill {
            return super::backfill::run(app, self.dry_run, self.yes);
        }
        let memory = app.memory()?;
        let session = memory.session(self.session)?;
        if self.dry_run {
            return app.print(&memory.preview_extraction(&session)?, preview_lines);
        }
        let (verdict, report) = memory.extract(&session)?;
        let mut data = report_json(&report);
        data["verdict"] = serde_json::to_value(verdict)?;
        app.print(&data, |_| match verdict {
            Verdict::Learn | Verdict::CondenseThenLearn => report_lines(&report),
            skipped => vec![format!("Session {session}: {}", explain(skipped))],
        })?;
        check_report(&report)
    }
}

fn preview_lines(preview: &Preview) -> Vec<String> {
    let mut lines = vec![
        format!("Session: {}", preview.session),
        format!(
            "New text: {} characters of prose, {}",
            preview.prose_chars,
            text::count(preview.user_messages, "user message")
        ),
        format!("Verdict: {}", explain(preview.verdict)),
    ];
    for (number, call) in (1..).zip(&preview.calls) {
        let title = |part| {
            paint(
                STRONG,
                format!("\n--- Call {number} of {} ({}): {part} ---", preview.calls.len(), call.model),
            )
        };
        lines.extend([title("system prompt"), call.system_prompt.trim_end().to_owned()]);
        lines.extend([title("input"), printable(call.input.trim_end())]);
    }
    lines
}

fn explain(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Learn => "learn from it",
        Verdict::CondenseThenLearn => {
            "condense, then learn; Claude's replies will be shorter than the learning call shows"
        }
        Verdict::NothingNew => "skip: it has no text that is not learnt from yet",
        Verdict::TooShort => "skip: too short to be worth a call (learning.min_chars)",
        Verdict::OptedOut => "skip: opted out, by SKIP_MEMORY_EXTRACTION or CLAUDE_SKIP_SESSION_LEARNINGS",
        Verdict::Excluded => "skip: the project is excluded under [privacy]",
        Verdict::LearningOff => "skip: learning is switched off for this session under [learning]",
    }
}
