//! Counts the model calls, and the bytes sent, for one session that the worker follows turn by turn.

use std::io::Write;

use anyhow::Result;
use memcore::SessionId;
use serde_json::{Value, json};

use crate::home::Home;
use crate::measure::Samples;
use crate::prose::Prose;

const TURNS: usize = 200;
const TURNS_PER_COMPACTION: usize = 70;
const EMPTY_ANSWER: &str =
    "#!/bin/sh\necho '{\"structured_output\": {\"operations\": [], \"replies\": [], \"goal\": \"\"}}'\n";

pub fn session(home: &Home) -> Result<()> {
    std::fs::write(home.stand_in(), EMPTY_ANSWER)?;
    #[cfg(unix)]
    std::fs::set_permissions(home.stand_in(), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    let mut prose = Prose::new(3);
    let session: SessionId = prose.uuid().parse()?;
    let mut prose_bytes = 0;
    let mut transcript = std::fs::File::create(home.transcript(&session))?;
    let hook = |name, event| {
        Samples::default().run(&mut home.binary(name), &home.payload(&session, event, ("", Value::Null)))
    };
    for turn in 1..=TURNS {
        for (role, words) in [("user", 20), ("assistant", 65)] {
            let text = prose.words(words);
            prose_bytes += text.len();
            writeln!(
                transcript,
                "{}",
                json!({"type": role, "uuid": prose.uuid(), "message": {"content": text}})
            )?;
        }
        hook("extract-learnings", "Stop")?;
        // Reads the turn now, as the worker would before the user's next one.
        home.cli(&["stats"])?;
        if turn % TURNS_PER_COMPACTION == 0 {
            hook("capture-learnings", "PreCompact")?;
            home.cli(&["flush"])?;
        }
    }
    hook("capture-learnings", "SessionEnd")?;
    home.cli(&["flush"])?;
    home.cli(&["worker", "--wait"])?;
    let today = serde_json::from_str::<Value>(&home.cli(&["stats", "--json"])?)?["spend"]["today"].take();
    let calls = &today["calls"];
    let sent = today["bytes_sent"].as_u64().unwrap_or(0) / 1000;
    println!(
        "A session of {TURNS} turns, {} KB of prose and two compactions: {calls} model calls, {sent} KB sent.",
        prose_bytes / 1000
    );
    Ok(())
}
