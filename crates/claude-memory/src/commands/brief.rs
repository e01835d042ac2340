//! Runs `brief`.

use anyhow::Result;
use membrief::{Judged, Profile, Section};
use memcore::text;
use serde_json::json;

use crate::app::App;
use crate::output::{ADDED, FAINT, STRONG, paint, printable, warn};

const TEXT_CHARS: usize = 100;

pub fn run(app: &App, explain: bool) -> Result<()> {
    let (memory, settings) = (app.memory()?, app.settings()?);
    let brief = memory.brief(membrief::Host::ClaudeCode)?;
    settings.problems.iter().for_each(warn);
    membrief::budget_notice(&settings).iter().chain(&brief.warnings).for_each(warn);
    let page = printable(brief.text.trim_end());
    if !explain {
        let data = json!({"text": brief.text, "tokens": brief.tokens, "max_tokens": brief.max_tokens});
        return app.print(data, [page]);
    }
    let profile = Profile::detect(&memory.project);
    let mut data = serde_json::to_value(&brief)?;
    data["project"] = serde_json::to_value(&profile)?;
    app.print(data, [vec![page, String::new()], explanation(&brief, &profile)].concat())
}

fn explanation(brief: &membrief::Brief, profile: &Profile) -> Vec<String> {
    let traits =
        [&profile.name, &profile.language].into_iter().chain(&profile.frameworks).chain(&profile.tools);
    let traits: Vec<&str> = traits.map(String::as_str).filter(|name| !name.is_empty()).collect();
    let branch = brief.branch.as_ref().map(|branch| format!(", on branch {branch}")).unwrap_or_default();
    let size = format!("{} of {} tokens", brief.tokens, brief.max_tokens);
    let mut lines = vec![paint(STRONG, format!("{size}. Project: {}{branch}", traits.join(", ")))];
    if brief.memories.is_empty() {
        lines.push("There are no memories to rank. Claude Code loads all of them itself.".into());
    }
    lines.extend(brief.memories.iter().flat_map(memory_lines));
    for item in brief.items.iter().filter(|item| item.section != Section::Memory) {
        let text = printable(text::shorten(&item.text, TEXT_CHARS));
        lines.extend(item.left_out.map(|reason| format!("out        {text}\n{}", detail(reason))));
    }
    lines
}

fn memory_lines(Judged { candidate, score, included, reason, .. }: &Judged) -> [String; 3] {
    let mut components = format!(
        "newness {:.2}, tags {:.2}, keywords {:.2}, quality {:.2}",
        score.time_decay, candidate.tag_relevance, candidate.content_relevance, candidate.content_quality,
    );
    components.extend(candidate.conversation_relevance.map(|value| format!(", current work {value:.2}")));
    components +=
        &format!("; bonus for type {:+.2}, for being recent {:+.2}", score.type_bonus, score.recency_bonus);
    components += &format!("; multiplied by {:.2}", score.factor);
    components.extend(candidate.matches_git.then_some(", matches recent commits"));
    components.extend(candidate.is_stale.then_some(", names a missing file"));
    components.extend(candidate.is_lasting.then_some(", does not age"));
    components += &format!("; total {:.2}", score.unclamped);
    let verdict = if *included { paint(ADDED, "in ") } else { "out".into() };
    let source = if candidate.file.is_empty() { "MEMORY.md" } else { &candidate.file };
    let text = printable(text::shorten(&candidate.text, TEXT_CHARS));
    [
        format!("{verdict}  {:.2}  {text}", score.score),
        detail(format!("{source}: {reason}")),
        detail(components),
    ]
}

fn detail(text: impl std::fmt::Display) -> String {
    format!("           {}", paint(FAINT, text))
}
