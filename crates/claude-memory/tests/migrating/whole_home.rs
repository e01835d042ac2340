//! A home in which all four tools were used.

use serde_json::json;
use testkit::{Home, Task, read, write};

use crate::support::{FAILED_SESSION, SESSION, contents, legacy_home, settings, shows};

#[cfg(unix)]
#[test]
fn the_plan_is_shown_and_a_dry_run_writes_nothing() {
    let home = legacy_home();
    let before = contents(&home);
    shows!(home.cli(&["migrate", "--dry-run"]), @r#"
    Found cc-simple-memory, session-recharge, memsearch, mcp-memory-service.

    Switch off, in ~/.claude/settings.json
      session-recharge: PreCompact hook "\~/.claude/hooks/session-memory/extract.sh"
      session-recharge: SessionStart hook "\~/.claude/hooks/session-memory/inject.sh"

    Rename session-recharge's command, which hides memcore's
      ~/.claude/commands/session-recharge.md to session-recharge.md.off

    Repoint ~/bin/claude-memory
      from ~/.claude/plugins/cache/cc-simple-memory-dev/bin/claude-memory to [ours]

    Carry over, from ~/.claude/hooks/config.json
      service.api_key = "[redacted]"                   # memoryService.http.apiKey
      service.server_command = ["uv", "run", "memory", "server", "-s", "hybrid"] # memoryService.mcp.serverCommand
      service.working_dir = "~/mcp-memory-service" # memoryService.mcp.serverWorkingDir
      session_start.recent_window = "last-week"        # memoryService.recentTimeWindow
      session_start.fallback_window = "last-2-weeks"   # memoryService.fallbackTimeWindow
      ranking.time_decay = 0.5                         # memoryScoring.weights.timeDecay
      ranking.tag_relevance = 0.2                      # memoryScoring.weights.tagRelevance
      ranking.time_decay_rate = 0.15                   # memoryScoring.timeDecayRate
      session_start.max_item_chars = 500               # contextFormatting.maxContentLength
      git.weight = 1.2                                 # gitAnalysis.gitContextWeight
      recall.max_hits = 5                              # naturalTriggers.maxMemoriesPerTrigger

    Carry over, from ~/.memsearch/config.toml
      openai.api_key = "env:EXAMPLE_LLM_KEY"           # llm.providers.local.api_key
      openai.base_url = "https://llm.example.com/v1"   # llm.providers.local.base_url
      learning.model = "haiku"                         # plugins.claude-code.summarize.model

    No equivalent, in ~/.claude/hooks/config.json
      codeExecution.{enabled, timeout, fallbackToMCP, enableMetrics, pythonPath},
      memoryService.http.useDetailedHealthCheck, memoryService.{defaultTags, enableSessionConsolidation,
      injectAfterCompacting, showStorageSource, sourceDisplayMode}, projectDetection.{gitRepository,
      packageFiles, frameworkDetection, languageDetection, confidenceThreshold},
      memoryScoring.{enableConversationContext, autoCalibrate}, contextFormatting.{includeProjectSummary,
      includeRelevanceScores, groupByCategory, maxContentLengthCLI, maxContentLengthCategorized,
      includeTimestamps, truncationMode}, sessionAnalysis.{extractTopics, extractDecisions,
      extractInsights, extractCodeChanges, extractNextSteps, minSessionLength, minConfidence},
      autoCapture.{enabled, minLength, maxLength, patterns, debugMode},
      autoCapture.userOverrides.{forceRemember, forceSkip, applyTo}, hooks.sessionStart.{timeout,
      priority}, hooks.midConversation.{timeout, priority}, hooks.sessionEnd.{enabled, timeout, priority},
      hooks.topicChange.{enabled, timeout, priority}, output.{verbose, showMemoryDetails,
      showProjectDetails, showScoringDetails, showRecencyInfo, showPhaseDetails, showGitAnalysis,
      cleanMode, style, showScoringBreakdown, adaptiveTruncation, prioritySections},
      contentLength.{manyMemories, fewMemories, veryFewMemories}, naturalTriggers.{triggerThreshold,
      cooldownPeriod}

    No equivalent, in ~/.memsearch/config.toml
      embedding.provider, llm.providers.local.model

    No equivalent, in ~/shop/.memsearch.toml
      chunking.max_chunk_size

    Notes
      The memory service stays off until `claude-memory config set service.enabled true`.
      project_review calls a model, and stays off until `claude-memory config set project_review.enabled true`.
      cc-simple-memory's memory, decisions and archives are used where they are.
      What went to /tmp/claude/extract-learnings.log now goes to ~/.claude/memcore/memcore.log.
      Session notes continue from the LastLine of 1 file.
      ~/.claude/session-memories/9d04e6aa-15c3-4b7f-8e21-6f0b3a9c5d72.md holds an error text or no memory. It is ignored, and so is its LastLine.
      What went to ~/.claude/session-memories/debug.log now goes to ~/.claude/memcore/memcore.log.
      The journals in ~/shop/.memsearch/memory are read where they are. New ones go to ~/.claude/memcore/journal.
      ~/shop/.memsearch/PROJECT.md is read where it is.
      ~/shop/.memsearch/USER.md is read where it is.
      The journals in ~/.memsearch/memory are read where they are. New ones go to ~/.claude/memcore/journal.
      To keep searching by meaning, run `claude-memory setup --semantic`.

    This was a dry run: nothing was changed.
    "#);
    assert_eq!(contents(&home), before);
}

#[test]
fn only_a_yes_changes_anything() {
    let home = legacy_home();
    let before = contents(&home);
    let answer = |answer: &str| home.run(home.command("claude-memory").arg("migrate"), answer.as_bytes());
    for refusal in ["", "\n", "n\n"] {
        assert!(answer(refusal).failure().contains("nothing was changed"));
        assert_eq!(contents(&home), before);
    }
    assert!(answer("y\n").ok().contains("Done. The backup is in"));
}

#[cfg(unix)]
#[test]
fn all_that_changes_is_backed_up_and_a_second_run_changes_nothing() {
    use std::os::unix::fs::PermissionsExt;

    let home = legacy_home();
    let before = contents(&home);
    let backup = std::path::PathBuf::from(
        home.cli(&["migrate", "--yes", "--json"]).json()["backup"].as_str().unwrap(),
    );
    let after = contents(&home);

    let changed = before.keys().filter(|path| before.get(*path) != after.get(*path));
    let changed: Vec<_> =
        changed.map(|path| path.strip_prefix(&home.root).unwrap().to_str().unwrap()).collect();
    assert_eq!(
        changed,
        [".claude/commands/session-recharge.md", ".claude/settings.json", "bin/claude-memory"]
    );
    for (copy, original) in
        changed.iter().map(|name| (name.replace("claude-memory", "claude-memory.link"), name))
    {
        assert_eq!(read(backup.join(copy)).trim(), before[&home.root.join(original)].trim());
    }
    assert!(
        testkit::files_in(&backup)
            .iter()
            .all(|file| file.metadata().unwrap().permissions().mode() & 0o77 == 0)
    );
    assert!(home.config.join("commands/session-recharge.md.off").exists());
    let linked = home.run(home.program(&home.root.join("bin/claude-memory")).arg("show"), b"");
    assert!(linked.ok().contains("Amounts are stored as integer cents."));

    let after = contents(&home);
    assert!(home.cli(&["migrate", "--yes"]).ok().ends_with("Nothing needs changing.\n"));
    assert_eq!((contents(&home), home.call_count()), (after, 0));
}

#[test]
fn without_a_backup_nothing_is_changed() {
    let home = legacy_home();
    write(home.config.join("memcore/migration"), "a file in the folder's place");
    let before = read(settings(&home));
    assert!(home.cli(&["migrate", "--yes"]).failure().contains("no backup could be made"));
    assert_eq!(read(settings(&home)), before);
}

#[test]
fn a_home_without_the_old_tools_is_left_alone() {
    let home = Home::new();
    write(home.config.join("commands/session-recharge.md"), "My own command.");
    write(home.config.join("hooks/config.json"), r#"{"linter": true}"#);
    #[cfg(unix)]
    testkit::symlink("/opt/other/claude-memory", home.root.join("bin/claude-memory"));
    let before = contents(&home);
    shows!(home.cli(&["migrate", "--yes"]), @"
    Found none of cc-simple-memory, session-recharge, memsearch and mcp-memory-service.
    Nothing needs changing.
    ");
    assert_eq!(contents(&home), before);
}

#[test]
fn session_memory_goes_on_from_last_line() {
    let home = legacy_home();
    home.cli(&["migrate", "--yes"]).ok();
    home.answer(Task::Notes, json!({"goal": "", "decisions": ["Batches hold 500 rows."]}));
    let memory = home.cli(&["recharge", SESSION]).ok();
    assert!(memory.contains("Postgres job table") && memory.contains("Batches hold 500 rows."), "{memory}");
    let sent = &home.calls(Task::Notes)[0].input;
    assert!(sent.contains("Keep batches under 500 rows.") && !sent.contains("off cron. No Redis."), "{sent}");
    assert!(read(home.config.join(format!("session-memories/{SESSION}.md"))).contains("LastLine: 4 "));
}

#[test]
fn a_stored_error_text_is_no_memory_and_its_last_line_does_not_count() {
    let home = legacy_home();
    let mut session = home.session();
    session.id = FAILED_SESSION.into();
    session.transcript.set_file_name(format!("{FAILED_SESSION}.jsonl"));
    for number in 0..25 {
        session.exchange(&format!("Step {number} of the plan."));
    }
    home.cli(&["migrate", "--yes"]).ok();
    assert!(!session.recharged().contains("overloaded"));
    home.cli(&["recharge", FAILED_SESSION]).ok();
    let sent = &home.calls(Task::Notes)[0].input;
    assert!(sent.contains("Step 0 of the plan.") && !sent.contains("overloaded"), "{sent}");
}

#[test]
fn memsearch_journals_are_searched_where_they_are() {
    let home = legacy_home();
    home.cli(&["migrate", "--yes"]).ok();
    home.cli(&["index"]).ok();
    let found =
        |query: &str| home.cli(&["search", query, "--kind", "journal", "--json"]).json()["hits"].clone();
    assert!(found("rounded half to even")[0]["text"].as_str().unwrap().contains("Tax amounts"));
    assert_eq!(found("summarizer timed out"), json!([]));
}
