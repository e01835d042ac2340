//! The replaced tools' own settings.

use testkit::{Home, read, write};

use crate::support::{legacy_home, shows, variant};

fn ours(home: &Home) -> String {
    read(home.config.join("memcore/config.toml"))
}

#[test]
fn equivalents_arrive_as_valid_settings() {
    let home = legacy_home();
    home.cli(&["migrate", "--yes"]).ok();
    // TOML puts a path with backslashes in single quotes.
    shows!(home.shorten(&ours(&home)).replace('\'', "\""), @r#"
    [service]
    api_key = "example-not-a-key"
    server_command = ["uv", "run", "memory", "server", "-s", "hybrid"]
    working_dir = "~/mcp-memory-service"

    [session_start]
    recent_window = "last-week"
    fallback_window = "last-2-weeks"
    max_item_chars = 500

    [ranking]
    time_decay = 0.5
    tag_relevance = 0.2
    time_decay_rate = 0.15

    [git]
    weight = 1.2

    [recall]
    max_hits = 5

    [openai]
    api_key = "env:EXAMPLE_LLM_KEY"
    base_url = "https://llm.example.com/v1"

    [learning]
    model = "haiku"
    "#);
    assert_eq!(home.cli(&["config", "get", "git.weight"]).to_string(), "1.2\n");
}

#[test]
fn the_users_own_values_and_preset_win() {
    let home = Home::new();
    write(home.config.join("hooks/config.json"), variant("mcp-hooks-config-old-flat"));
    let own = "# Mine.\npreset = \"research\"\n\n[session_start]\nmax_memories = 8\n";
    home.configure(own);
    shows!(home.cli(&["migrate", "--yes"]), @r#"
    Found mcp-memory-service.

    Carry over, from ~/.claude/hooks/config.json
      service.endpoint = "https://memory.example.com:8443" # memoryService.endpoint
      service.api_key = "[redacted]"                   # memoryService.apiKey

    No equivalent, in ~/.claude/hooks/config.json
      memoryScoring.weights.typeBonus

    Notes
      memoryService.maxMemoriesPerSession is not carried over: you have set session_start.max_memories yourself.
      memoryScoring.weights.timeDecay is not carried over: you have set ranking.time_decay yourself.
      memoryScoring.weights.tagRelevance is not carried over: you have set ranking.tag_relevance yourself.
      memoryScoring.timeDecayRate is not carried over: you have set ranking.time_decay_rate yourself.
      The memory service stays off until `claude-memory config set service.enabled true`.

    Done. The backup is in ~/.claude/memcore/migration/backup-[time].
    Restart any open Claude Code session, which may still run the old hooks.
    "#);
    assert!(ours(&home).starts_with(own));
}

#[test]
fn nothing_is_written_into_a_file_that_has_a_fault() {
    let home = legacy_home();
    home.configure("[git]\nweight = \"heavy\"\n");
    assert!(home.cli(&["migrate", "--yes"]).failure().contains("git.weight is \"heavy\""));
    assert_eq!(ours(&home), "[git]\nweight = \"heavy\"\n");
}

#[test]
fn a_value_out_of_range_and_another_providers_model_are_not_taken() {
    let home = Home::new();
    write(home.config.join("hooks/config.json"), r#"{"gitAnalysis": {"maxCommits": -4}}"#);
    let summarize = "[plugins.claude-code.summarize]\nprovider = \"local\"\nmodel = \"small-chat\"\n";
    write(home.root.join(".memsearch/config.toml"), summarize);
    shows!(home.cli(&["migrate", "--yes"]), @r"
    Found memsearch, mcp-memory-service.

    No equivalent, in ~/.memsearch/config.toml
      plugins.claude-code.summarize.{model, provider}

    Notes
      gitAnalysis.maxCommits is not carried over: git.max_commits must be a whole number from 1 to 1000.
      To keep searching by meaning, run `claude-memory setup --semantic`.

    Nothing needs changing.
    ");
    assert_eq!(ours(&home), "");
}

#[test]
fn no_key_is_printed_and_what_uses_the_network_arrives_switched_off() {
    let home = legacy_home();
    write(home.project.join(".memsearch.toml"), "api_key = example-not-a-key\n");
    for arguments in [&["migrate", "--dry-run"][..], &["migrate", "--yes", "--json"]] {
        let output = home.cli(arguments).to_string();
        assert!(output.contains("apiKey") && output.contains("cannot be read or parsed"), "{output}");
        assert!(!output.contains("example-not-a-key"), "{output}");
    }
    assert_eq!(home.files_holding("example-not-a-key").len(), 3);
    for key in ["service.enabled", "service.push", "project_review.enabled"] {
        assert_eq!(home.cli(&["config", "get", key]).ok(), "false\n");
    }
}

#[test]
fn another_providers_server_and_the_chores_settings_arrive_but_nothing_uses_them_yet() {
    let home = Home::new();
    let theirs = "[llm.providers.spare]\ntype = 'openai'\nbase_url = 'https://spare.example.com/v1'\n\
        [llm.providers.local]\ntype = 'openai-compatible'\nmodel = 'small'\nbase_url = 'http://127.0.0.1:8080/v1'\n\
        [prompts]\nuser_profile = '~/profile.md'\nsummarize = '~/summary.md'\n\
        [plugins.claude-code.memory_to_skill]\nenabled = true\nprovider = 'local'\nmin_occurrences = 4\n";
    write(home.root.join(".memsearch/config.toml"), theirs);
    shows!(home.cli(&["migrate", "--dry-run"]), @r#"
    Found memsearch.

    Carry over, from ~/.memsearch/config.toml
      openai.base_url = "http://127.0.0.1:8080/v1"     # llm.providers.local.base_url
      skills.min_sessions = 4                          # plugins.claude-code.memory_to_skill.min_occurrences
      user_profile.prompt_file = "~/profile.md"        # prompts.user_profile

    No equivalent, in ~/.memsearch/config.toml
      llm.providers.spare.{base_url, type}, prompts.summarize

    Notes
      memory_to_skill calls a model, and stays off until `claude-memory config set skills.enabled true`.
      skills goes through Claude Code until you set skills.provider to openai and skills.model to small.
      To keep searching by meaning, run `claude-memory setup --semantic`.

    This was a dry run: nothing was changed.
    "#);
}
