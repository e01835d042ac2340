//! Any bytes can be read as any agent's transcript, and reading them in two steps gives what one step gives.
#![no_main]

use std::io::Write;
use std::path::Path;

use memagents::{Agent, Progress};
use memcore::transcript::{Event, Kind};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| Agent::ALL.into_iter().for_each(|agent| check(agent, bytes)));

fn check(agent: Agent, bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let middle = bytes[..bytes.len() / 2].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
    let mut in_steps = Vec::new();
    let mut progress = Progress::default();
    for part in [&bytes[..middle], &bytes[middle..]] {
        file.write_all(part).unwrap();
        progress = read(agent, file.path(), progress, &mut in_steps);
    }
    let mut at_once = Vec::new();
    assert_eq!(read(agent, file.path(), Progress::default(), &mut at_once).bytes, progress.bytes);
    // Gemini CLI's reader gives the title at the end of each reading.
    let is_title = |event: &Event| matches!(event, Event::Turn(turn) if turn.kind == Kind::Title);
    for events in [&mut at_once, &mut in_steps] {
        events.retain(|event| agent != Agent::Gemini || !is_title(event));
    }
    assert_eq!(at_once, in_steps);
}

fn read(agent: Agent, path: &Path, progress: Progress, events: &mut Vec<Event>) -> Progress {
    let source = agent.transcripts();
    source.read(path, &progress.cursor, u64::MAX, &mut |event| events.push(event)).unwrap().progress
}
