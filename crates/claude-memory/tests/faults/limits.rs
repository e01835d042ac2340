//! Input past a stated limit is refused with its cause, in less memory than the input would take.

use std::path::Path;

use serde_json::json;
use testkit::{Home, Output, write};

use crate::support::{data, hooks, messages};

const CAP_KB: u64 = 250 << 10;
const HUGE_BYTES: u64 = 400 << 20;

/// Runs one of our binaries under `ulimit` with this option. Windows has no such limits.
fn limited(home: &Home, limit: &str, binary: &str, arguments: &[&str], input: &[u8]) -> Output {
    if cfg!(windows) {
        return home.run(home.command(binary).args(arguments), input);
    }
    let script = format!("ulimit {limit} 2>/dev/null; exec \"$@\"");
    let mut shell = home.program("/bin/sh".as_ref());
    home.run(shell.args(["-c", &script, "sh"]).arg(testkit::binary(binary)).args(arguments), input)
}

fn capped(home: &Home, binary: &str, arguments: &[&str], input: &[u8]) -> Output {
    limited(home, &format!("-d {CAP_KB}"), binary, arguments, input)
}

/// With a hole, which takes no room on the disk.
fn lengthen(path: &Path) {
    std::fs::File::options().write(true).open(path).unwrap().set_len(HUGE_BYTES).unwrap();
}

fn nested(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}

#[test]
fn hook_input_over_32_mb_is_refused() {
    let home = Home::new();
    let input =
        home.session().payload("Stop", json!({"prompt": "WORDS"})).replace("WORDS", &"x".repeat(33 << 20));
    for (hook, ..) in hooks() {
        assert_eq!(capped(&home, hook, &[], input.as_bytes()).to_string(), "");
        // On a busy machine the hook's patience may end first.
        let last = home.log().lines().last().unwrap().to_owned();
        assert!(
            last.contains(hook) && (last.contains("over 32 MB") || last.contains("did not arrive")),
            "{last}"
        );
    }
    assert!(!data(&home, "spool").exists());
}

#[test]
fn a_transcript_line_over_64_mb_costs_only_itself() {
    let home = Home::new();
    let mut session = home.session();
    lengthen(&session.user("A first walrus.").transcript);
    session.append("\n").user("A second walrus.");
    capped(&home, "claude-memory", &["index"], b"").ok();
    assert!(home.log().contains("skipped damage in 1 transcript line"), "{}", home.log());
    assert_eq!(messages(&home, "walrus"), ["A first walrus.", "A second walrus."]);
    let payload = session.payload("SessionStart", json!({"source": "compact"}));
    assert!(capped(&home, "recharge-inject", &[], payload.as_bytes()).ok().contains("A second walrus."));
}

#[test]
fn a_memory_file_over_32_mb_is_named_and_left_alone() {
    let home = Home::new();
    home.write_memory_md("- Old.\n");
    lengthen(&home.memory_md_path());
    for command in [&["remember", "New."][..], &["gc"]] {
        let refusal = capped(&home, "claude-memory", command, b"").failure();
        assert!(refusal.contains("MEMORY.md is over the limit of 32 MB"), "{refusal}");
    }
    for (hook, event, fields) in hooks() {
        let output = capped(&home, hook, &[], home.session().payload(event, fields).as_bytes());
        assert_eq!((output.code, output.stderr.as_str()), (Some(0), ""), "{hook}");
    }
    assert_eq!(home.memory_md_path().metadata().unwrap().len(), HUGE_BYTES);
}

#[test]
fn a_hook_names_a_file_over_1_mb_and_does_not_read_it_while_commands_do() {
    let home = Home::new();
    let large = "We decided that the walrus export hangs on Mondays. ".repeat(21_000);
    let journal = data(&home, "journal").join(memcore::encode_path(&home.project));
    let day = journal.join(format!("{}.md", testkit::today()));
    let paths = [home.memory_md_path(), home.global_path(), home.memory.join("topic.md"), day];
    paths.iter().for_each(|path| write(path, &large));
    let _away = home.keep_worker_away();
    let started = home.session().start();
    assert!(started.notice().contains("MEMORY.md is over the limit of 1 MB"), "{started}");
    assert!(!started.context().contains("walrus"), "{started}");
    for path in &paths {
        assert!(
            home.log().contains(&format!("{} is over the limit of 1 MB", path.display())),
            "{}",
            home.log()
        );
        assert_eq!(testkit::read(path), large);
    }
    home.cli(&["remember", "New."]).ok();
    assert!(home.memory_md().contains(&large) && home.memory_md().contains("- New."));
}

/// Quadratic redaction of these would take hours. The limit on processor time is far above what they need.
#[test]
fn a_long_line_that_repeats_the_start_of_a_secret_does_not_stall_indexing() {
    let home = Home::new();
    let starts =
        ["sk-a-", "password=<", "token:,", "eyJaaaaaaaaaaaa-", "://a:", "mysql ", "`<private>", "a.Zq7="];
    for start in starts {
        home.session().user(&format!("A walrus. {}", start.repeat(200_000 / start.len())));
    }
    limited(&home, "-t 120", "claude-memory", &["index"], b"").ok();
    assert_eq!(messages(&home, "walrus").len(), starts.len());
}

#[test]
fn json_nested_100_000_deep_is_passed_over_wherever_it_stands() {
    let (home, deep) = (Home::new(), nested(100_000));
    write(home.config.join("settings.json"), format!("{{\"cleanupPeriodDays\": {deep}}}"));
    let mut session = home.session();
    session.user("A first walrus.").append(format!("{deep}\n"));
    let call = format!(r#"{{"type":"tool_use","id":"t","name":"Bash","input":{{"command":{deep}}}}}"#);
    for content in [&deep, &call] {
        session.append(format!(
            "{{\"type\":\"assistant\",\"uuid\":\"u\",\"message\":{{\"content\":[{content}]}}}}\n"
        ));
    }
    session.user("A second walrus.");
    let payload = session
        .payload("SessionStart", json!({"source": "compact", "extra": "DEEP"}))
        .replace("\"DEEP\"", &deep);
    assert_eq!(capped(&home, "recharge-inject", &[], payload.as_bytes()).ok().matches("walrus").count(), 2);
    capped(&home, "claude-memory", &["index"], b"").ok();
    assert_eq!(messages(&home, "walrus").len(), 2);
}
