//! Where values come from, and what a fault in a settings file costs.

use std::path::Path;

use insta::assert_snapshot;
use memcore::Settings;
use memcore::settings::{Access, KEYS, TABLES};
use testkit::{Home, read, write};

use crate::brief;

fn changed(home: &Home) -> String {
    home.cli(&["config", "list", "--all"])
        .to_string()
        .lines()
        .filter(|line| !line.ends_with("# default"))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn each_source_goes_over_the_weaker_ones_and_list_names_it() {
    let home = Home::new();
    home.configure("preset = \"research\"\n[ranking]\nmin_score = 0.5\n[session_start]\nmax_tokens = 1\nmax_files = 1\nmax_memories = 1\n");
    write(home.project.join(".claude/memcore.toml"), "[session_start]\nmax_files = 5\nmax_memories = 5\n");
    home.set("MEMCORE_SESSION_START_MAX_MEMORIES", 9);
    assert_snapshot!(changed(&home), @r#"
    preset = "research"                                # global file ~/.claude/memcore/config.toml
    session_start.max_tokens = 1                       # global file ~/.claude/memcore/config.toml
    session_start.max_memories = 9                     # environment MEMCORE_SESSION_START_MAX_MEMORIES
    session_start.max_files = 5                        # project file ~/shop/.claude/memcore.toml
    ranking.time_decay = 0.25                          # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.tag_relevance = 0.35                       # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.content_relevance = 0.2                    # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.content_quality = 0.3                      # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.conversation_relevance = 0.2               # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.time_decay_rate = 0.03                     # preset research, from the global file ~/.claude/memcore/config.toml
    ranking.min_score = 0.5                            # global file ~/.claude/memcore/config.toml
    git.weight = 1.0                                   # preset research, from the global file ~/.claude/memcore/config.toml
    "#);
}

#[test]
fn a_projects_file_may_only_tune_lower_and_switch_off() {
    let home = Home::new();
    home.configure("[gc]\nautomatic = false\n");
    let file = "[spend]\nusd_per_day = 50\ncalls_per_day = 5\n[learning]\nmodel = \"opus\"\nunattended = false\n[gc]\nautomatic = true\n";
    write(home.project.join(".claude/memcore.toml"), file);
    assert_snapshot!(changed(&home), @"
    learning.unattended = false                        # project file ~/shop/.claude/memcore.toml
    gc.automatic = false                               # global file ~/.claude/memcore/config.toml
    spend.calls_per_day = 5                            # project file ~/shop/.claude/memcore.toml
    --- stderr
    claude-memory: ~/shop/.claude/memcore.toml: line 2: a project's file may not set spend.usd_per_day that way. Set it in your own config.toml.
    ~/shop/.claude/memcore.toml: line 5: a project's file may not set learning.model that way. Set it in your own config.toml.
    ~/shop/.claude/memcore.toml: line 8: a project's file may not set gc.automatic that way. Set it in your own config.toml.
    --- exit 1
    ");
    assert!(
        home.cli(&["config", "set", "--local", "spend.usd_per_day", "9"])
            .failure()
            .contains("without --local")
    );
}

#[test]
fn set_and_unset_keep_comments_and_check_the_value() {
    let home = Home::new();
    home.configure("# Mine.\r\n[Session_Start]\r\n# Small, please.\r\nmax_tokens = 500 # for now\r\n# Why one.\r\nmax_files = 1\r\n");
    for (key, value) in [
        ("session_start.max_tokens", "400"),
        ("preset", "research"),
        ("git.enabled", "off"),
        ("ranking.note_bonus", "-0.2"),
        ("privacy.excluded_projects", "~/a b, /c"),
    ] {
        home.cli(&["config", "set", key, value]).ok();
    }
    home.cli(&["config", "unset", "session_start.max_files"]).ok();
    let file = read(home.config.join("memcore/config.toml"));
    assert_eq!(file.matches('\n').count(), file.matches("\r\n").count());
    assert_snapshot!(file.replace('\r', ""), @r#"
    preset = "research"
    # Mine.
    [Session_Start]
    # Small, please.
    max_tokens = 400 # for now
    # Why one.

    [git]
    enabled = false

    [ranking]
    note_bonus = -0.2

    [privacy]
    excluded_projects = ["~/a b", "/c"]
    "#);
    assert_eq!(home.cli(&["config", "get", "git.weight"]).ok(), "1.0\n");

    let wrong = [
        ["session_start.max_token", "1"],
        ["max_files", "1"],
        ["ranking.min_score", "2"],
        ["ranking.min_score", "nan"],
        ["session_start.max_files", "1.5"],
        ["preset", "fast"],
    ];
    assert_snapshot!(wrong.map(|[key, value]| home.cli(&["config", "set", key, value]).failure()).concat(), @r#"
    claude-memory: there is no setting session_start.max_token. Did you mean session_start.max_tokens?
    claude-memory: there is no setting max_files. Did you mean session_start.max_files?
    claude-memory: ranking.min_score is 2, but must be a number from 0 to 1.
    claude-memory: ranking.min_score is nan, but must be a number from 0 to 1.
    claude-memory: session_start.max_files is 1.5, but must be a whole number from 0 to 1000.
    claude-memory: preset is "fast", but must be active-development or research.
    "#);
    assert_eq!(read(home.config.join("memcore/config.toml")), file);
}

#[test]
fn a_fault_is_told_with_its_line_and_stops_capture_only_if_it_may_be_about_privacy_or_spend() {
    let files = [
        "[session_start]\nmax_tokens = \n",
        "[session_start]\nmax_tokns = 1\n",
        "[ranking]\nmin_score = \"high\"\n",
        "[spend]\nusd_per_day = \"$1\"\n",
        "[privcy]\ncapture = false\n",
        "[git]\n[privacy\ncapture = false\n",
        "[spend]\n[spend]\n",
        "\nnot toml at all\n",
    ];
    let told = files.map(|file| {
        let home = Home::new();
        home.configure(file);
        let mut session = home.session();
        let start = session.start();
        session.exchange("Some words.").end();
        home.settle();
        assert!(start.context().contains("Keep this project's memory"));
        assert_eq!(home.call_count() == 0, start.notice().contains("No session is stored"), "{file}");
        start.notice().split_once("config.toml: ").unwrap().1.to_owned()
    });
    assert_snapshot!(told.join("\n"), @r#"
    line 2: string values must be quoted, expected literal string. Correct or remove that line.
    line 2: there is no setting session_start.max_tokns. Did you mean session_start.max_tokens?
    line 2: ranking.min_score is "high", but must be a number from 0 to 1.
    line 2: spend.usd_per_day is "$1", but must be a number from 0 to 10000. No session is stored or learnt from until that is fixed.
    line 2: there is no setting privcy.capture. Did you mean privacy.capture? No session is stored or learnt from until that is fixed.
    line 2: unclosed table, expected `]`. Correct or remove that line. No session is stored or learnt from until that is fixed.
    line 2: duplicate key. Correct or remove that line. No session is stored or learnt from until that is fixed.
    line 2: key with no value, expected `=`. Correct or remove that line. No session is stored or learnt from until that is fixed.
    "#);
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let text = "[session_start]\nenabled = false\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        text.replace('\n', " \r\n").into(),
        format!("\u{feff}{text}").into(),
        utf16,
        b" [ Session-Start ]\n  ENABLED=false".to_vec(),
    ] {
        let home = Home::new();
        write(home.config.join("memcore/config.toml"), bytes);
        assert!(brief(&home).is_empty() && home.cli(&["config", "list"]).code == Some(0));
    }
}

#[test]
fn the_reference_in_the_docs_is_the_schemas() {
    const MARK: &str = "<!-- The rest is generated from the schema. -->\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/settings.md");
    let mut page = read(&path).split_inclusive(MARK).next().unwrap_or_default().to_owned();
    for (table, about) in TABLES {
        page += &format!(
            "\n## [{table}]\n\n{about}\n\n| Key | Default | Takes | In a project | Meaning |\n|---|---|---|---|---|\n"
        );
        for (key, name) in
            KEYS.iter().filter_map(|key| Some((key, key.name.strip_prefix(table)?.strip_prefix('.')?)))
        {
            let default = key.value_in(&Settings::default());
            let project = match key.access {
                Access::User | Access::UserGuarded => "no",
                _ if default.as_ref().is_some_and(|value| value.is_bool()) => "off",
                Access::Guarded => "lower",
                Access::Tuning => "yes",
            };
            let takes = key.range.map_or(key.expected.into(), |(least, most)| format!("{least} to {most}"));
            let default = default.map_or("unset".into(), |value| format!("`{value}`"));
            page += &format!("| `{name}` | {default} | {takes} | {project} | {} |\n", key.description());
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        write(&path, &page);
    }
    assert!(read(&path) == page, "docs/settings.md is out of date: run the tests with UPDATE_DOCS=1");
}
