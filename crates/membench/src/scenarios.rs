//! Measures indexing, transcript reading, the hooks and the commands.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use memagents::Agent;
use memcore::files::Lock;
use memcore::transcript::Cursor;
use memcore::{Environment, Layout};
use serde_json::{Value, json};

use crate::corpus::{Corpus, ERROR};
use crate::deadline;
use crate::home::Home;
use crate::measure::Samples;
use crate::prose::Prose;
use crate::rules;

const PEAK_RUNS: usize = 20;
const HEADER: &str =
    "| | Median, ms | p99, ms | × empty | Peak MB | Launched, ms | Spoke |\n|---|---|---|---|---|---|---|";

/// Times `index` on the whole history, beside a plain read of the same files.
pub fn indexing(home: &Home, runs: usize) -> Result<()> {
    // Files that were just written would be flushed during the runs.
    deadline::output(&mut home.program("sync"))?;
    let (mut counting, mut indexing) = (Samples::default(), Samples::default());
    for _ in 0..runs {
        counting
            .run(home.program("sh").args(["-c", "cat \"$0\"/*.jsonl | wc -l"]).arg(&home.transcripts), "")?;
        let _ = (
            std::fs::remove_file(home.data.join("state.db")),
            std::fs::remove_dir_all(home.data.join("index")),
        );
        indexing.run(home.binary("claude-memory").arg("index"), "")?;
    }
    let count = counting.percentile(50) / 1e3;
    let index = indexing.percentile(50) / 1e3;
    println!(
        "`index`: {index:.2} s and {:.0} MB, {:.1} × `cat | wc -l` ({count:.2} s).\n",
        indexing.peak_megabytes(),
        index / count
    );
    Ok(())
}

/// Times the parsing of every transcript, on one thread and with redaction.
pub fn transcript_reading(home: &Home, corpus: &Corpus) -> Result<()> {
    let started = Instant::now();
    for path in memcore::files::list(&home.transcripts)?.iter().filter(|path| path.is_file()) {
        Agent::ClaudeCode.transcripts().read(path, &Cursor::default(), u64::MAX, &mut drop)?;
    }
    println!(
        "Reading transcripts: {:.0} MB/s.\n",
        corpus.bytes as f64 / 1e6 / started.elapsed().as_secs_f64()
    );
    Ok(())
}

/// Prints a table with a row for each hook, `search` and `remember`.
pub fn hooks_and_commands(home: &Home, corpus: &Corpus, runs: usize, launcher: Option<&Path>) -> Result<()> {
    let long = &corpus.sessions[corpus.sessions.len() - 1];
    std::fs::write(
        home.data.join("config.toml"),
        "[learning]\nenabled = false\n[session_memory]\nenabled = false\n[gc]\nautomatic = false\n",
    )?;
    Samples::default()
        .run(&mut home.binary("extract-learnings"), &home.payload(long, "Stop", ("", Value::Null)))?;
    home.cli(&["flush"])?;

    let mut prose = Prose::new(2);
    let prompt = |run: usize| corpus.prompts[run % corpus.prompts.len()].as_str();
    let paste = prose.words(160_000);
    let fresh: Vec<memcore::SessionId> =
        (0..2 * runs + PEAK_RUNS).map(|_| prose.uuid().parse()).collect::<Result<_, _>>()?;
    let hook = |name, session, event, field| (home.binary(name), home.payload(session, event, field));
    let cli = |arguments: &[&str]| cli(home, arguments);
    let empty = |_| (home.program("/usr/bin/true"), String::new());

    println!("{HEADER}");
    let table = Table { home, launcher, runs, empty: &empty };
    table.row("An empty process", &empty)?;
    table.row("`search`", &|run| cli(&["search", prompt(run)]))?;

    // Each hook finds a worker present, as it does for most of a session. None runs, so it takes no core.
    let environment: Environment = [("HOME", &home.root)].into_iter().collect();
    let lock_path = memagents::wake::worker_lock(&Layout::from_environment(&environment)?, &environment);
    let worker_lock = deadline::poll("the worker exits", || Lock::try_take(&lock_path))?;
    table.row("`session-start`", &|run| {
        hook("session-start", &fresh[run], "SessionStart", ("source", json!("startup")))
    })?;
    table.row("`extract-learnings`", &|_| hook("extract-learnings", long, "Stop", ("", Value::Null)))?;
    table
        .row("`capture-learnings`", &|_| hook("capture-learnings", long, "PreCompact", ("", Value::Null)))?;
    table.row("`gc-memory`", &|_| hook("gc-memory", long, "SessionEnd", ("", Value::Null)))?;
    table.row("`recharge-inject`, longest transcript", &|_| {
        hook("recharge-inject", long, "SessionStart", ("source", json!("compact")))
    })?;
    table.row("`prompt-recall`, in the longest session", &|run| {
        hook("prompt-recall", long, "UserPromptSubmit", ("prompt", json!(prompt(run))))
    })?;
    table.row("`prompt-recall`, a session's first prompt", &|run| {
        hook("prompt-recall", &fresh[run], "UserPromptSubmit", ("prompt", json!(prompt(run))))
    })?;
    table.row("`prompt-recall`, 1 MB prompt", &|run| {
        hook("prompt-recall", &fresh[run], "UserPromptSubmit", ("prompt", json!(paste)))
    })?;
    table.row("`prompt-recall`, failed tool", &|run| {
        hook("prompt-recall", &fresh[run], "PostToolUseFailure", ("error", json!(ERROR)))
    })?;
    rules::write(home)?;
    let call = |session, line: &str| (home.binary("tool-guard"), rules::payload(home, session, line));
    table.row("`tool-guard`, 200 rules, longest transcript", &|run| {
        call(long, rules::USUAL[run % rules::USUAL.len()])
    })?;
    table.row("`tool-guard`, holding a call", &|run| call(&fresh[run], &rules::held(run)))?;
    table.row("`remember`", &|run| cli(&["remember", &format!("Note {}.", run % 2)]))?;
    drop(worker_lock);

    let log = std::fs::read_to_string(home.data.join("memcore.log")).unwrap_or_default();
    ensure!(!log.contains("prompt-recall:") && !log.contains("crashed"), "a hook failed:\n{log}");
    Ok(())
}

/// Prints the same table for what uses the models.
pub fn with_meaning(home: &Home, corpus: &Corpus, runs: usize) -> Result<()> {
    let prompt = |run: usize| corpus.prompts[run % corpus.prompts.len()].trim_end_matches('?');
    let session: memcore::SessionId = Prose::new(4).uuid().parse()?;
    let recall = |prompt: String| {
        (home.binary("prompt-recall"), home.payload(&session, "UserPromptSubmit", ("prompt", json!(prompt))))
    };
    let empty = |_| (home.program("/usr/bin/true"), String::new());
    println!("{HEADER}");
    let table = Table { home, launcher: None, runs, empty: &empty };
    table.row("`search`", &|run| cli(home, &["search", prompt(run)]))?;
    table.row("`search --rerank`", &|run| cli(home, &["search", "--rerank", prompt(run)]))?;
    table.row("`prompt-recall`, a request", &|run| recall(format!("Add {}", prompt(run))))?;
    table.row("`prompt-recall`, about the past", &|run| recall(format!("Why did we {}?", prompt(run))))
}

fn cli(home: &Home, arguments: &[&str]) -> (Command, String) {
    let mut command = home.binary("claude-memory");
    command.args(arguments);
    (command, String::new())
}

/// Makes the command and the input for the run with this number.
type Case<'a> = &'a dyn Fn(usize) -> (Command, String);

struct Table<'a> {
    home: &'a Home,
    launcher: Option<&'a Path>,
    runs: usize,
    empty: Case<'a>,
}

impl Table<'_> {
    /// Prints one row. An empty process runs between the runs, so that the ratio holds on a machine whose speed drifts.
    fn row(&self, name: &str, case: Case) -> Result<()> {
        let (mut own, mut empty) = (Samples::default(), Samples::default());
        for run in 0..self.runs {
            for (samples, (mut command, input)) in [(&mut empty, (self.empty)(run)), (&mut own, case(run))] {
                samples.run(&mut command, &input)?;
            }
        }
        let mut launched = Samples::default();
        for (command, input) in (self.runs + PEAK_RUNS..2 * self.runs + PEAK_RUNS).map(case) {
            let own = Path::new(command.get_program()).strip_prefix(&self.home.binaries).ok();
            if let Some((folder, name)) = self.launcher.zip(own) {
                launched.run(self.home.program(folder.join(name)).args(command.get_args()), &input)?;
            }
        }
        let launched =
            if launched.is_empty() { String::new() } else { format!("{:.1}", launched.percentile(50)) };
        let mut peak = 0f64;
        for (command, input) in (self.runs..self.runs + PEAK_RUNS).map(case) {
            peak = peak.max(Samples::peak_megabytes_of(&command, &input)?);
        }
        let (median, p99) = (own.percentile(50), own.percentile(99));
        println!(
            "| {name} | {median:.1} | {p99:.1} | {:.1} | {peak:.0} | {launched} | {}% |",
            median / empty.percentile(50),
            100 * own.with_output / self.runs
        );
        Ok(())
    }
}
