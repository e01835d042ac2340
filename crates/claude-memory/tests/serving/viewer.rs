//! Who may ask the viewer, and what its routes answer.

use serde_json::json;
use testkit::{Home, Task, write};

use crate::viewer_client::Viewer;

#[test]
fn a_request_needs_this_runs_token_its_host_and_no_other_origin() {
    let home = Home::new();
    let (viewer, other) = (Viewer::start(&home), Viewer::start(&home));
    let (host, token) = (&viewer.host, &viewer.token);
    let cases = [
        (format!("/?token={token}"), format!("Host: {host}\r\nOrigin: http://{host}"), 200),
        (format!("/{token}/app.js"), format!("Host: {host}"), 200),
        (format!("/{token}/..%2F..%2Fsettings.json"), format!("Host: {host}"), 404),
        ("/".into(), format!("Host: {host}"), 403),
        ("/api/memory?token=".into(), format!("Host: {host}"), 403),
        (format!("/?token={}", other.token), format!("Host: {host}"), 403),
        (format!("/?token={token}"), "Host: rebound.example".into(), 403),
        (format!("/?token={token}"), format!("Host: {host}\r\nOrigin: http://{}", other.host), 403),
        (format!("/?token={token}"), format!("Host: {host}\r\nOrigin: null"), 403),
    ];
    for (path, headers, status) in cases {
        let response = viewer.send(&format!("GET {path}"), &format!("{headers}\r\n"), "");
        assert!(
            response.starts_with(&format!("HTTP/1.1 {status}")) && response.contains("default-src 'none'"),
            "{path} {headers}: {response}"
        );
    }
}

#[test]
fn no_get_changes_memory_or_shows_a_secret_and_no_request_chooses_a_path_or_purges() {
    let home = Home::new();
    let secret = "sk-ant-api03-Zx81kQp27LmN04vB";
    let memory_md = format!("- [Keys](keys.md) — the key is {secret}\n");
    home.write_memory_md(&memory_md);
    write(home.memory.join("keys.md"), format!("More on the key {secret}"));
    let session = home.hold_session(&format!("The key is {secret}")).id;
    let viewer = Viewer::start(&home);
    let id = home.id_of("Keys");
    let released =
        ["projects", "memory", "entry", "history", "search", "expand", "sessions", "brief", "usage"];
    for route in released.into_iter().chain(["rules", "review", "days", "session"]) {
        let id = if route == "session" { &session } else { &id };
        let (status, body) = viewer.api(&format!("GET /api/{route}?id={id}&q=key&action=forget"), "");
        assert!(status == 200 && !body.to_string().contains(secret), "{route}: {status} {body}");
    }
    assert_eq!(viewer.api(&format!("GET /api/change?action=forget&id={id}"), "").0, 405);
    assert_eq!(viewer.api(&format!("GET /api/memory?project={}", home.root.display()), "").0, 400);
    assert_eq!(viewer.change(json!({"action": "purge", "id": id})).0, 422);
    assert_eq!(home.memory_md(), memory_md);
}

#[test]
fn usage_has_each_days_spend_and_injected_tokens() {
    let home = Home::new();
    home.answer(Task::Learn, json!({"operations": []}));
    let session = home.hold_session("Some words.");
    let tokens = [session.start().context(), session.recharged()].map(|text| memcore::text::tokens(&text));
    let today = Viewer::start(&home).api("GET /api/usage", "").1["days"][29].take();
    assert_eq!(
        json!([today["usd"], today["calls"], today["brief"], today["compaction"], today["recall"]]),
        json!([0.01, 1, tokens[0], tokens[1], 0])
    );
}

#[test]
fn the_search_is_by_meaning_too_and_says_when_it_cannot_be() {
    let home = Home::with_meaning();
    home.write_memory_md("- Customers get their money back within five working days.\n");
    let viewer = Viewer::start(&home);
    let counts = || {
        let (_, found) = viewer.api("GET /api/search?project=&q=refund+time+for+buyers", "");
        ["hits", "warnings"].map(|field| found[field].as_array().unwrap().len())
    };
    assert_eq!(counts(), [1, 0]);
    std::fs::remove_dir_all(home.models()).unwrap();
    assert_eq!(counts(), [0, 1]);
}

#[test]
fn a_hit_says_whether_it_is_an_entry() {
    let home = Home::new();
    home.write_memory_md("- Refunds take five days.\n");
    write(home.memory.join("unlinked.md"), "Refunds go through the ledger.");
    home.hold_session("Why are refunds slow?");
    let hits = Viewer::start(&home).get("search?q=refunds")["hits"].take();
    let hits = hits.as_array().unwrap();
    let entries = Vec::from_iter(hits.iter().filter(|hit| hit["is_entry"] == true).map(|hit| &hit["id"]));
    assert_eq!(json!(entries), json!([home.id_of("Refunds take")]));
    assert!(hits.len() >= 3, "{hits:?}");
}
