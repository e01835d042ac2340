use anyhow::Result;
use clap::Args;
use membrief::{Judged, Profile, Section};
use memcore::text;
use serde_json::json;

use crate::app::App;
use crate::output::{ADDED, FAINT, STRONG, paint, printable, warn};

const TEXT_CHARS: usize = 100;

#[derive(Args)]
pub struct Brief {
    /// Also show each candidate's components, and why it is in or out
    #[arg(long)]
    explain: bool,
}

impl Brief {
    pub fn run(self, app: &App) -> Result<()> {
        let (memory, settings) = (app.memory()?, app.settings()?);
        let brief = memory.brief(membrief::Host::ClaudeCode)?;
        let problems =
            settings.problems.iter().map(ToString::to_string).chain(membrief::budget_notice(&settings));
        problems.chain(brief.warnings.clone()).for_each(|problem| warn(&problem));
        let page = || printable(brief.text.trim_end());
        if !self.explain {
            return app.print(
                &json!({"text": brief.text, "tokens": brief.tokens, "max_tokens": brief.max_tokens}),
                |_| vec![page()],
            );
        }
        let profile = Profile::detect(&memory.project);
        let mut data = serde_json::to_value(&brief)?;
        data["project"] = serde_json::to_value(&profile)?;
        app.print(&data, |_| [vec![page(), String::new()], explanation(&brief, &profile)].concat())
    }
}

fn explanation(brief: &membrief::Brief, profile: &Profile) -> Vec<String> {
    let traits =
        [&profile.name, &profile.language].into_iter().chain(&profile.frameworks).chain(&profile.tools);
    let traits: Vec<&str> = traits.map(String::as_str).filter(|name| !name.is_empty()).collect();
    let branch = brief.branch.as_ref().map(|branch| format!(", on branch {branch}")).unwrap_or_default();
    let mut lines = vec![paint(
        STRONG,
        format!("{} of {} tokens. Project: {}{branch}", brief.tokens, brief.max_tokens, traits.join(", ")),
    )];
    if brief.memories.is_empty() {
        lines.push("No memory competes: there is none beyond what Claude Code loads itself.".into());
    }
    lines.extend(brief.memories.iter().flat_map(memory_lines));
    for item in brief.items.iter().filter(|item| item.section != Section::Memory) {
        let line = |reason| {
            format!(
                "out        {}\n           {}",
                printable(&text::shorten(&item.text, TEXT_CHARS)),
                paint(FAINT, reason)
            )
        };
        lines.extend(item.left_out.map(line));
    }
    lines
}

fn memory_lines(Judged { candidate, score, included, reason, .. }: &Judged) -> [String; 3] {
    let fit = candidate.fit;
    let conversation =
        fit.conversation_relevance.map(|value| format!(", conversation {value:.2}")).unwrap_or_default();
    let causes = [
        (candidate.matches_git, "git match"),
        (candidate.is_stale, "stale"),
        (candidate.is_lasting, "no decay"),
    ];
    let causes: String =
        causes.iter().filter(|(holds, _)| *holds).map(|(_, name)| format!(", {name}")).collect();
    let components = format!(
        "time decay {:.2}, tags {:.2}, content {:.2}, quality {:.2}{conversation}; type {:+.2}, recency {:+.2}; times {:.2}{causes}; unclamped {:.2}",
        score.time_decay,
        fit.tag_relevance,
        fit.content_relevance,
        fit.content_quality,
        score.type_bonus,
        score.recency_bonus,
        score.factor,
        score.unclamped,
    );
    let verdict = if *included { paint(ADDED, "in ") } else { "out".into() };
    let source = if candidate.file.is_empty() { "MEMORY.md" } else { &candidate.file };
    [
        format!("{verdict}  {:.2}  {}", score.score, printable(&text::shorten(&candidate.text, TEXT_CHARS))),
        format!("           {}", paint(FAINT, format!("{source}: {reason}"))),
        format!("           {}", paint(FAINT, components)),
    ]
}
