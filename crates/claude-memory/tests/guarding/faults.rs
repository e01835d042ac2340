//! Rule files as people edit and save them, and faults, none of which may hold a call.

use testkit::{read, write};

use crate::{RULE, before_command, holds, home_with_rule, rule_file};

#[test]
fn an_edit_of_the_rule_file_counts_at_once_however_it_is_saved() {
    let home = home_with_rule();
    let edited = read(rule_file(&home)).replace("'npm install'", "\"yarn add\"").replace('\n', "\r\n");
    let utf16: Vec<u8> = format!("\u{feff}{edited}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [edited.trim_end().into(), format!("\u{feff}{edited}").into_bytes(), utf16] {
        write(rule_file(&home), bytes);
        assert!(holds(&home.session(), "yarn add a") && !holds(&home.session(), "npm install"));
        home.cli(&["remember", "Use make.", "--before", "gcc"]).ok();
        assert!(holds(&home.session(), "yarn add a") && holds(&home.session(), "gcc a.c"));
    }
}

#[test]
fn with_a_damaged_file_every_call_passes_and_the_user_is_told_once() {
    let home = home_with_rule();
    let cut = read(rule_file(&home)).split("install'").next().unwrap().to_owned();
    for damage in [cut.as_bytes(), b"\xff\xfe\x00\xd8\x80", b"\0\0\0\0", b"{\"rules\": ["] {
        write(rule_file(&home), damage);
        let session = home.session();
        let first = before_command(&session, "npm install").json();
        assert_eq!(first.as_object().unwrap().len(), 1);
        assert!(
            first["systemMessage"].as_str().unwrap().contains(rule_file(&home).to_str().unwrap()),
            "{first}"
        );
        assert_eq!(before_command(&session, "npm install").ok(), "");
        assert_eq!(home.cli(&["rules", "--json"]).json()["warnings"].as_array().unwrap().len(), 1);
        home.cli(&["remember", "Memory still works."]).ok();
        assert_eq!(std::fs::read(rule_file(&home)).unwrap(), damage);
    }
    assert_eq!(home.log().matches("tool-guard").count(), 4);
}

#[test]
fn a_broken_line_is_named_and_kept_and_the_others_act() {
    let home = home_with_rule();
    let id = home.id_of(RULE);
    let typed = format!("# Mine\n{id} --before “yarn add”\n1234567 --before make\n{id} --before 'a && b'\n");
    write(rule_file(&home), typed.clone() + &read(rule_file(&home)));
    assert!(holds(&home.session(), "npm install") && !holds(&home.session(), "make"));
    insta::assert_snapshot!(home.cli(&["rules"]), @r"
    95eec40  Install packages with pnpm, never with npm.
             --before 'npm install'
             set by you; followed 1, overridden 0
    Triggers: ~/.claude/memcore/rules/project-HOME-shop.txt
    ~/.claude/memcore/rules/project-HOME-shop.txt: line 2: add” is not an option of a trigger. Put a value of several words in straight quotes.
    ~/.claude/memcore/rules/project-HOME-shop.txt: line 3: no entry in memory has this id. `claude-memory show` lists the ids.
    ~/.claude/memcore/rules/project-HOME-shop.txt: line 4: --before takes the first words of one command, such as 'npm install', with no variable, pipe or `&&`.
    ");
    home.cli(&["remember", "Use make.", "--before", "gcc"]).ok();
    assert!(read(rule_file(&home)).starts_with(&typed));
}

#[test]
fn a_hold_that_cannot_be_recorded_is_not_made() {
    let home = home_with_rule();
    write(home.config.join("memcore/rules/holds"), "a file in the folder's place");
    assert!(!holds(&home.session(), "npm install"));
    assert!(home.log().contains("tool-guard"));
}
