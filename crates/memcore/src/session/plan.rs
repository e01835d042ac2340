//! Shortens an approved plan to its headings, each with the start of its section.

use serde::{Deserialize, Serialize};

use crate::text;
use crate::transcript::Turn;

const MAX_HEADINGS: usize = 40;
const HEADING_CHARS: usize = 120;
/// How much of each section is shown, as room allows.
const SECTION_CHARS: [usize; 5] = [0, 100, 200, 350, 600];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    pub seq: u64,
    /// Its line in the transcript.
    pub line: u64,
    /// Its file, if that is known.
    pub file: String,
    sections: Vec<Section>,
    dropped_headings: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Section {
    level: usize,
    heading: String,
    start: String,
}

impl From<&Turn> for Plan {
    fn from(turn: &Turn) -> Self {
        let mut sections: Vec<Section> = Vec::new();
        let mut is_code = false;
        for line in turn.text.lines().filter(|line| line.contains(|mark: char| !" -|:".contains(mark))) {
            let is_fence = line.trim_start().starts_with("```");
            is_code ^= is_fence;
            let title = line.trim_start_matches('#');
            let level = if title.starts_with(' ') { line.len() - title.len() } else { 0 };
            match sections.last_mut() {
                _ if is_code || is_fence => {}
                Some(section) if level == 0 => section.start.extend([line, " "]),
                _ if level == 0 => {
                    sections.push(Section { level: 1, heading: line.to_owned(), start: String::new() })
                }
                _ => sections.push(Section { level, heading: title.to_owned(), start: String::new() }),
            }
        }
        let count = sections.len();
        // The deepest headings go first, so that the outline still reaches the plan's end.
        while sections.len() > MAX_HEADINGS
            && let Some(deepest) = (0..sections.len()).max_by_key(|&at| sections[at].level)
        {
            sections.remove(deepest);
        }
        for section in &mut sections {
            section.heading = text::short_line(&section.heading, HEADING_CHARS);
            section.start = text::short_line(&section.start.replace("**", ""), 2 * SECTION_CHARS[4]);
        }
        let dropped_headings = count - sections.len();
        Self { seq: turn.seq, line: turn.line, file: turn.detail.clone(), sections, dropped_headings }
    }
}

impl Plan {
    /// Returns ever longer outlines. The first has only the headings, unless the plan has just one.
    pub fn outlines(&self) -> impl Iterator<Item = String> {
        let top = self.sections.iter().map(|section| section.level).min().unwrap_or_default();
        let sizes = if self.sections.len() > 1 { SECTION_CHARS.to_vec() } else { vec![350, 1200] };
        sizes.into_iter().map(move |chars| {
            let line = |Section { level, heading, start }: &Section| {
                let line = format!("{}- {heading}", "  ".repeat(level - top));
                match chars == 0 || start.is_empty() {
                    true => line,
                    false => format!("{line}: {}", text::shorten_to_sentence(start, chars)),
                }
            };
            let more = (self.dropped_headings > 0)
                .then(|| format!("- and {}", text::count(self.dropped_headings, "more heading")));
            self.sections.iter().map(line).chain(more).collect::<Vec<_>>().join("\n")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::Kind;

    fn outlines(text: &str) -> Vec<String> {
        Plan::from(&Turn::example(1, Kind::Plan, text)).outlines().collect()
    }

    #[test]
    fn a_comment_in_code_is_no_heading() {
        let plan = outlines(
            "# Export\n\n## Steps\nAdd **a** job.\n```sh\n# run it\n```\n#1 is next.\n---\n### Test",
        );
        assert_eq!(plan[0], "- Export\n  - Steps\n    - Test");
        assert_eq!(plan[1], "- Export\n  - Steps: Add a job. #1 is next.\n    - Test");
    }

    #[test]
    fn a_plan_without_headings_shows_its_start_and_a_huge_one_its_outer_headings() {
        assert_eq!(outlines("Two steps\n1. Add it\n2. Ship it")[0], "- Two steps: 1. Add it 2. Ship it");
        let huge = outlines(&format!("# Export\n{}## Verify", "### Step\n".repeat(50)));
        assert!(huge[0].ends_with("    - Step\n  - Verify\n- and 12 more headings"));
    }
}
