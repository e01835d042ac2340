//! Other agents' sessions in search and in the list of sessions.

use chrono::{TimeDelta, Utc};
use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, read, set_modified, write};

use crate::support::{Codex, gemini, hits, home_with};

fn sessions(home: &Home, arguments: &[&str]) -> Vec<Value> {
    home.cli(&[&["sessions", "--json"], arguments].concat()).json()["sessions"].as_array().unwrap().clone()
}

#[test]
fn each_agent_is_taken_in_only_while_it_is_listed() {
    let home = Home::new();
    home.session().user("The walrus is from Claude Code.");
    let codex = Codex::new(&home, 1);
    codex.user("The walrus is from Codex.").end();
    gemini(&home, 1, Utc::now(), "The walrus is from Gemini.");
    let agents = || {
        let mut agents =
            Vec::from_iter(hits(&home, "walrus").iter().map(|hit| hit["agent"].as_str().unwrap().to_owned()));
        agents.sort();
        agents
    };
    assert_eq!(agents(), ["claude_code"]);
    assert!(home.cli(&["recharge", &codex.id]).failure().contains("transcript"));
    assert_eq!(home.files_holding("from Codex").len(), 0);
    home.cli(&["config", "set", "history.agents", "codex,gemini"]).ok();
    assert_eq!(agents(), ["claude_code", "codex", "gemini"]);

    codex.start("resume");
    home.cli(&["flush"]).ok();
    home.configure("[history]\nagents = [\"gemini\"]\n");
    codex.user("A second walrus.").end();
    Codex::new(&home, 2).user("A third walrus.");
    home.cli(&["index"]).ok();
    assert_eq!(agents(), ["claude_code", "codex", "gemini"]);
}

#[test]
fn a_session_shows_its_agent_its_files_and_how_to_resume_it() {
    let home = home_with("codex,gemini");
    gemini(&home, 1, Utc::now(), "Explain the invoices.");
    Codex::new(&home, 1).user("Speed up the cart.").edited("src/cart.ts");
    Codex::new(&home, 2).user("Rename the basket.");
    Codex::with(&home, 3, ".codex", json!({"source": {"subagent": "review"}})).user("Review it.");
    insta::with_settings!({filters => vec![(r"\w+ \d+-\d+-\d+ [\d:]+( to [\d:]+)?", "TIME"), (r"\d+-\d+-\d+ [\d:]+", "TIME"), (r"t\d+ ", "ID ")]}, {
        assert_snapshot!(home.cli(&["sessions"]), @r"
        01900000-0002  Rename the basket.
          TIME, branch cart, in Codex
          cd ~/shop && codex resume 01900000-0002-7000-8000-000000000000

        01900000-0001  Speed up the cart.
          TIME, branch cart, in Codex
          Edited src/cart.ts
          cd ~/shop && codex resume 01900000-0001-7000-8000-000000000000

        bbbbbb01  Explain the invoices.
          TIME, in Gemini CLI
          cd ~/shop && gemini --resume bbbbbb01-0000-4000-8000-000000000000

        `claude-memory expand ID` shows what was asked and how it ended.
        ");
    });
    assert!(
        home.cli(&["search", "basket"]).ok().contains("in Codex session 01900000-0002: Rename the basket")
    );
    assert_eq!(
        Vec::from_iter(sessions(&home, &["--file", "src/cart.ts"]).iter().map(|one| &one["agent"])),
        ["codex"]
    );
    assert_eq!(home.cli(&["expand", "01900000-0001", "--json"]).json()["turns"][0]["agent"], "codex");
    home.cli(&["forget", "--session", "01900000-0001"]).ok();
    assert_eq!((hits(&home, "speed").len(), hits(&home, "basket").len()), (0, 1));
}

#[test]
fn a_rollout_that_is_archived_or_compressed_stays_one_session() {
    let home = home_with("codex");
    let codex = Codex::new(&home, 1);
    codex.user("The first walrus.");
    assert_eq!(hits(&home, "walrus").len(), 1);
    let archived = home.root.join(".codex/archived_sessions").join(codex.path.file_name().unwrap());
    std::fs::create_dir_all(archived.parent().unwrap()).unwrap();
    std::fs::rename(&codex.path, &archived).unwrap();
    let resume = sessions(&home, &[])[0]["resume"].as_str().unwrap().to_owned();
    assert!(resume.ends_with(&format!("codex unarchive {0} && codex resume {0}", codex.id)), "{resume}");

    std::fs::rename(&archived, &codex.path).unwrap();
    let plain = read(&codex.user("The second walrus.").path);
    let level = ruzstd::encoding::CompressionLevel::Fastest;
    write(codex.path.with_extension("jsonl.zst"), ruzstd::encoding::compress_to_vec(plain.as_bytes(), level));
    std::fs::remove_file(&codex.path).unwrap();
    assert_eq!((hits(&home, "walrus").len(), sessions(&home, &[]).len()), (2, 1));
}

#[test]
fn the_file_that_a_rewind_left_behind_does_not_come_back() {
    let home = home_with("codex");
    let mut codex = Codex::new(&home, 1);
    codex.user("The kept walrus.").user("The abandoned walrus.");
    assert_eq!(hits(&home, "walrus").len(), 2);
    let first = codex.path.clone();
    codex.path = testkit::native(home.root.join(
        testkit::relative(&first, &home.root).replace("01/02/", "01/03/").replace(".jsonl", "_1.jsonl"),
    ));
    codex
        .meta(json!({"history_base": {"thread_id": codex.id, "end_ordinal_exclusive": 2}}))
        .user("A new walrus.");
    for _ in 0..2 {
        let texts = Value::from_iter(hits(&home, "walrus").iter().map(|hit| hit["text"].clone())).to_string();
        assert!(texts.contains("kept") && texts.contains("new") && !texts.contains("abandoned"), "{texts}");
        Codex::new(&home, 2).user("The old folder changes.");
    }
}

#[test]
fn secrets_opt_outs_exclusions_and_the_age_limit_hold() {
    const SECRET: &str = "ghp_0123456789abcdefghijklmnopqrstuvwxyz";
    let home = Home::new();
    home.configure("[history]\nagents = [\"codex\", \"gemini\"]\nkeep_days = 30\n[privacy]\nexcluded_projects = [\"~/client\"]\n");
    let words = format!("The walrus has {SECRET} <private>and a tusk</private>.");
    Codex::new(&home, 1).user(&words).ran(&format!("login {SECRET}"), 1, &format!("error: bad {SECRET}"));
    gemini(&home, 1, Utc::now(), &words);
    let parent = Codex::new(&home, 2);
    parent.user("A hidden walrus.").user("SKIP_MEMORY_EXTRACTION");
    Codex::with(&home, 3, ".codex", json!({"forked_from_id": parent.id})).user("A hidden walrus, forked.");
    Codex::with(&home, 4, ".codex", json!({"cwd": home.root.join("client")}))
        .user("A hidden walrus, excluded.");
    gemini(&home, 2, Utc::now(), "A hidden walrus.\nSKIP_MEMORY_EXTRACTION");
    let long_ago = Utc::now() - TimeDelta::days(40);
    set_modified(&gemini(&home, 3, long_ago, "A hidden walrus, too old."), long_ago.into());
    let placeless = gemini(&home, 4, Utc::now(), "A hidden walrus, from who knows where.");
    write(
        home.root.join(testkit::relative(&placeless, &home.root).replace("tmp/shop", "tmp/0123abcd")),
        read(&placeless),
    );
    std::fs::remove_file(placeless).unwrap();
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    Codex::new(&home, 5).user("A hidden walrus, by the variable.").start("startup");
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");

    home.cli(&["index"]).ok();
    assert_eq!(hits(&home, "walrus").len(), 2);
    for text in [SECRET, "tusk", "hidden walrus"] {
        assert_eq!(home.files_holding(text), [] as [std::path::PathBuf; 0], "{text}");
    }
}

#[test]
fn a_folder_that_was_set_up_is_read_without_its_variable() {
    let home = Home::new();
    home.set("CODEX_HOME", home.root.join("elsewhere").display());
    home.cli(&["setup", "--agent", "codex"]).ok();
    home.set("CODEX_HOME", "");
    Codex::with(&home, 1, "elsewhere", json!({})).user("A walrus.");
    assert_eq!(hits(&home, "walrus").len(), 1);
    let resume = sessions(&home, &[])[0]["resume"].as_str().unwrap().to_owned();
    assert!(home.shorten(&resume).contains("&& CODEX_HOME=~/elsewhere codex resume"), "{resume}");
}

#[test]
fn a_rollout_whose_first_record_is_damaged_is_named() {
    let home = home_with("codex");
    write(&Codex::new(&home, 1).path, "{\"cut\n");
    let warnings = home.cli(&["search", "walrus"]).stderr;
    assert!(warnings.contains("000.jsonl was not stored: its first record cannot be read"), "{warnings}");
}

#[test]
fn a_folder_that_a_hook_has_reported_is_read_without_its_variable() {
    let home = home_with("codex");
    home.set("CODEX_HOME", home.root.join("elsewhere").display());
    let codex = Codex::with(&home, 1, "elsewhere", json!({}));
    codex.user("A walrus.").end();
    home.set("CODEX_HOME", "");
    codex.user("A second walrus.");
    home.cli(&["flush"]).ok();
    assert_eq!(hits(&home, "walrus").len(), 2);
}

#[test]
fn the_variable_keeps_out_a_session_that_ran_while_codex_was_off() {
    let home = Home::new();
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", 1);
    Codex::new(&home, 1).user("A hidden walrus.").start("startup");
    home.set("CLAUDE_SKIP_SESSION_LEARNINGS", "");
    Codex::new(&home, 2).user("A walrus.");
    home.cli(&["config", "set", "history.agents", "codex"]).ok();
    assert_eq!((hits(&home, "walrus").len(), home.files_holding("hidden walrus").len()), (1, 0));
}

#[test]
fn the_turns_that_a_session_spends_in_an_excluded_folder_are_left_out() {
    let home = home_with("codex");
    home.cli(&["config", "set", "privacy.excluded_projects", "~/client"]).ok();
    let (codex, client) = (Codex::new(&home, 1), home.root.join("client"));
    codex.user("A walrus.").says("Yes.").end();
    codex.moves_to(&client).user("A hidden walrus.");
    assert_eq!(hits(&home, "walrus").len(), 1);
    codex.says("A hidden walrus indeed.").moves_to(&home.project).user("The last walrus.").end();
    let begun_there = Codex::with(&home, 2, ".codex", json!({"cwd": client}));
    begun_there.user("A hidden walrus, first.").moves_to(&home.project).user("One more walrus.").end();
    assert_eq!((hits(&home, "walrus").len(), home.files_holding("hidden walrus").len()), (3, 0));
}

#[test]
fn a_worktree_that_is_gone_is_known_by_its_remote() {
    for (excluded, expected) in [("", 2), ("~/other", 1), ("~/shop", 0)] {
        let home = home_with("codex");
        home.git(&["init", "--quiet"]);
        home.git(&["remote", "add", "origin", "git@example.com:team/shop.git"]);
        home.cli(&["config", "set", "privacy.excluded_projects", excluded]).ok();
        for (number, name) in [(1, "shop"), (2, "unknown")] {
            let cwd = home.root.join(".codex/worktrees/9a6a").join(name);
            let git = json!({"repository_url": format!("https://example.com/team/{name}")});
            Codex::with(&home, number, ".codex", json!({"cwd": cwd, "git": git})).user("A walrus.");
        }
        assert_eq!(sessions(&home, &[]).len(), expected.min(1), "{excluded}");
        assert_eq!(sessions(&home, &["--all"]).len(), expected, "{excluded}");
    }
}
