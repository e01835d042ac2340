use anyhow::Result;
use memcore::text;

use crate::app::App;
use crate::output::{FAINT, STRONG, paint, printable, warn};

pub fn run(app: &App) -> Result<()> {
    let found = app.memory()?.preferences()?;
    let least = app.settings()?.preferences.min_sessions;
    found.limits.iter().for_each(|limit| warn(limit));
    app.print(&found, |found| {
        let mut lines = Vec::new();
        for (title, habits) in
            [("Skills", &found.skills), ("Agents", &found.agents), ("Feedback", &found.feedback)]
        {
            lines.extend((!habits.is_empty()).then(|| paint(STRONG, title)));
            let sessions = |count| paint(FAINT, format!("({})", text::count(count, "session")));
            lines.extend(habits.iter().map(|habit| {
                format!("  {} {}", printable(&text::one_line(&habit.name)), sessions(habit.sessions))
            }));
        }
        let none = format!(
            "No preferences yet: no skill, agent or piece of feedback has come up in {}.",
            text::count(least, "session")
        );
        if lines.is_empty() { vec![none] } else { lines }
    })
}
