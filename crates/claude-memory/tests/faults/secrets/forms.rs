//! Secrets and invisible characters, by each way in. The redactor's own table has the full list of forms.

use std::path::PathBuf;

use serde_json::json;
use testkit::{Home, Task, write};

const NOWHERE: [PathBuf; 0] = [];
const PASSWORD: &str = "k9Lq/Zp3(xWv7)";
const HEX: &str = "0f3a9c71d2e84b65a7c09e1f5b3d8a42";
const HIDDEN: [char; 5] = ['\u{202e}', '\u{2066}', '\u{e0041}', '\u{200b}', '\u{9b}'];

#[test]
fn a_secret_of_each_family_is_neither_stored_nor_sent() {
    let home = Home::new();
    let named = [
        "SMTP_PASS={}",
        "postgres://app:{}@db/shop",
        "- name: DB_PASSWORD\n  value: {}",
        "Server=db;Pwd={};",
        "sshpass -p {} ssh db",
        "the password for staging is {}",
    ];
    let mut session = home.session();
    for sample in named.map(|sample| sample.replace("{}", PASSWORD)).into_iter().chain([format!("dapi{HEX}")])
    {
        session.exchange(&format!("A walrus needs {sample}")).ran(&sample);
        home.cli(&["remember", &format!("A walrus needs {sample}")]).ok();
    }
    session.end();
    home.cli(&["flush"]).ok();
    assert!(home.calls(Task::Learn)[0].input.contains("sshpass -p [redacted] ssh db"));
    assert!(home.cli(&["search", "walrus"]).ok().contains("[redacted]"));
    assert_eq!([home.files_holding("xWv7"), home.files_holding(&HEX[8..])], [NOWHERE; 2]);
}

#[test]
fn invisible_characters_reach_no_file_or_listing_and_joiners_stay() {
    let home = Home::new();
    let joined = "👩\u{200d}💻 می\u{200c}خواهم";
    let text = |source: &str| format!("The wal{}rus {source} says {joined}", String::from_iter(HIDDEN));
    home.cli(&["remember", &text("typed"), "--tag", &text("tag")]).ok();
    let learnt = json!({"op": "add", "text": text("learnt"), "detail": text("detail"), "evidence": "we keep a pet here"});
    home.answer(Task::Learn, json!({"operations": [learnt], "journal": [text("journal")]}));
    home.hold_session(&format!("{}, and we keep a pet here", text("said")));
    write(home.project.join("theirs.json"), json!({"memories": [{"content": text("imported")}]}).to_string());
    home.cli(&["import", "theirs.json"]).ok();
    std::fs::remove_file(home.project.join("theirs.json")).unwrap();
    home.settle();
    assert_eq!(
        HIDDEN[..4].iter().flat_map(|mark| home.files_holding(&format!("{mark}rus"))).collect::<Vec<_>>(),
        NOWHERE
    );
    assert!(home.memory_md().contains(&format!("The walrus learnt says {joined}")), "{}", home.memory_md());
    assert!(!home.memory_md().contains(HIDDEN));

    home.write_memory_md(format!("{}\n## {}\n- {}\n", home.memory_md(), text("heading"), text("edited")));
    write(home.memory.join("pets.md"), text("topic"));
    let id = home.id_of("edited");
    for command in
        [&["show"][..], &["history"], &["search", "walrus"], &["why", &id], &["brief"], &["export"]]
    {
        for format in [&[][..], &["--json"]].into_iter().take(if command == ["export"] { 1 } else { 2 }) {
            let listing = home.cli(&[command, format].concat()).ok();
            assert!(listing.contains(joined) && !listing.contains(HIDDEN), "{command:?}: {listing}");
        }
    }
}
