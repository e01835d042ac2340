use std::io::{Read, Write};
use std::net::TcpStream;

use insta::assert_snapshot;
use serde_json::{Value, json};
use testkit::{Home, Process, SHORT_DEADLINE, Task, write};

struct Viewer {
    _process: Process,
    host: String,
    token: String,
}

impl Viewer {
    fn start(home: &Home) -> Self {
        let mut process = Process::start(home.command("claude-memory").args(["ui", "--no-open"]));
        let line = process.read_line();
        let (host, token) = line.trim().split_once("http://").unwrap().1.split_once("/?token=").unwrap();
        Self { host: host.into(), token: token.into(), _process: process }
    }

    /// Sends a request, and returns the whole response.
    fn send(&self, request: &str, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(SHORT_DEADLINE)).unwrap();
        stream.set_write_timeout(Some(SHORT_DEADLINE)).unwrap();
        write!(
            stream,
            "{request} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap_or_else(|error| panic!("no reply to {request}: {error}"));
        response
    }

    fn api(&self, request: &str, body: &str) -> (u16, Value) {
        let headers = format!(
            "Host: {}\r\nX-Memcore-Token: {}\r\nContent-Type: application/json\r\n",
            self.host, self.token
        );
        let response = self.send(request, &headers, body);
        (
            response[9..12].parse().unwrap(),
            serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap_or_default(),
        )
    }

    fn change(&self, mut action: Value) -> (u16, Value) {
        action["project"] = "".into();
        self.api("POST /api/change", &action.to_string())
    }
}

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
    home.hold_session(&format!("The key is {secret}"));
    let viewer = Viewer::start(&home);
    let id = home.id_of("Keys");
    for route in ["projects", "memory", "entry", "history", "search", "expand", "sessions", "brief", "usage"]
    {
        let (status, body) = viewer.api(&format!("GET /api/{route}?id={id}&q=key&action=forget"), "");
        assert!(status == 200 && !body.to_string().contains(secret), "{route}: {status} {body}");
    }
    assert_eq!(viewer.api(&format!("GET /api/change?action=forget&id={id}"), "").0, 405);
    assert_eq!(viewer.api(&format!("GET /api/memory?project={}", home.root.display()), "").0, 400);
    assert_eq!(viewer.change(json!({"action": "purge", "id": id})).0, 422);
    assert_eq!(home.memory_md(), memory_md);
}

#[test]
fn an_edit_keeps_the_pin_shows_as_a_diff_and_is_refused_once_the_entry_has_changed() {
    let home = Home::new();
    let was = "📌 Staging listens on port 5000 behind the proxy.";
    home.write_memory_md(format!("- {was}\n"));
    let viewer = Viewer::start(&home);
    let id = home.id_of("Staging");
    let edit = json!({"action": "edit", "id": id, "was": was, "text": "Staging listens on port 6432 behind the proxy."});
    assert_eq!(viewer.change(edit.clone()).0, 200);
    assert_eq!(home.memory_md(), "- 📌 Staging listens on port 6432 behind the proxy.\n");
    let changes = viewer.api(&format!("GET /api/entry?id={}", home.id_of("Staging")), "").1["changes"].take();
    assert_snapshot!(changes[0]["diff"], @r#"[["same","📌 Staging listens on port "],["removed","5000"],["added","6432"],["same"," behind the proxy."]]"#);

    home.write_memory_md("- 📌 Staging listens on port 7000 behind the proxy.\n");
    let (status, refusal) = viewer.change(edit);
    assert!(
        status == 409
            && refusal["now"]["text"].as_str().unwrap().contains("7000")
            && home.memory_md().contains("7000"),
        "{refusal}"
    );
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
fn an_edit_keeps_a_secret_in_the_file_and_out_of_every_answer_or_is_refused() {
    let home = Home::new();
    let line = "📌 Staging takes DB_PASSWORD=Zx81kQp27L for now.";
    home.write_memory_md(format!("- {line}\n"));
    let viewer = Viewer::start(&home);
    let was = line.replace("Zx81kQp27L", "[redacted]");
    let edit = |text: String| {
        viewer.change(json!({"action": "edit", "id": home.id_of("Staging"), "was": was, "text": text}))
    };
    for refused in [was.replace("DB_PASSWORD=", ""), was.replace("[redacted]", "mN04vB77aQ")] {
        assert_eq!((edit(refused).0, home.memory_md()), (400, format!("- {line}\n")));
    }
    let (status, answer) = edit(was.replace("takes", "still takes"));
    assert_eq!((status, home.memory_md()), (200, format!("- {}\n", line.replace("takes", "still takes"))));
    let shown = viewer.api(&format!("GET /api/entry?id={}", home.id_of("Staging")), "").1;
    assert!(!format!("{answer}{shown}").contains("Zx81"), "{shown}");
}

#[test]
fn each_action_can_name_one_of_equal_lines_unless_their_number_has_changed() {
    let memory_md = "## Staging\n- Port 80.\n\n## Production\n- Port 80.\n";
    let second = json!({"number": 2, "of": 2});
    for (action, last_line) in
        [("edit", "- Port 443.\n"), ("pin", "- 📌 Port 80.\n"), ("archive", ""), ("forget", "")]
    {
        let home = Home::new();
        home.write_memory_md(memory_md);
        let viewer = Viewer::start(&home);
        assert_eq!(viewer.api("GET /api/memory", "").1["files"][0]["entries"][1]["copy"], second);
        let request = json!({"action": action, "id": home.id_of("Port"), "copy": second, "was": "Port 80.", "text": "Port 443."});
        let (_, outcome) = viewer.change(request.clone());
        assert_eq!(home.memory_md(), format!("## Staging\n- Port 80.\n\n## Production\n{last_line}"));
        assert_eq!(viewer.change(json!({"action": "undo", "change": outcome["change"]})).0, 200);
        assert_eq!(home.memory_md(), memory_md);

        home.write_memory_md(format!("- Port 80.\n\n{memory_md}"));
        assert_eq!(viewer.change(request).0, 400);
    }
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
