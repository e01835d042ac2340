//! Starts the viewer, and talks HTTP to it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use testkit::{Home, Process, SHORT_DEADLINE};

pub struct Viewer {
    _process: Process,
    pub host: String,
    pub token: String,
}

impl Viewer {
    pub fn start(home: &Home) -> Self {
        let mut process = Process::start(home.command("claude-memory").args(["ui", "--no-open"]));
        let line = process.read_line();
        let (host, token) = line.trim().split_once("http://").unwrap().1.split_once("/?token=").unwrap();
        Self { host: host.into(), token: token.into(), _process: process }
    }

    /// Sends a request, and returns the whole response.
    pub fn send(&self, request: &str, headers: &str, body: &str) -> String {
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

    pub fn api(&self, request: &str, body: &str) -> (u16, Value) {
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

    pub fn change(&self, mut action: Value) -> (u16, Value) {
        action["project"] = "".into();
        self.api("POST /api/change", &action.to_string())
    }

    /// Returns the answer of a route that must succeed.
    #[track_caller]
    pub fn get(&self, route: &str) -> Value {
        let (status, answer) = self.api(&format!("GET /api/{route}"), "");
        assert_eq!(status, 200, "{route}: {answer}");
        answer
    }
}
