//! A scripted HTTP server on loopback, which stops when it is dropped.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde_json::Value;

use crate::wait::{LONG_DEADLINE, SHORT_DEADLINE, poll};

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    thread: JoinHandle<()>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The method and the path, such as `GET /api/health`.
    pub target: String,
    /// The header lines, in lower case.
    pub headers: String,
    pub body: Value,
}

pub enum Response {
    Json(u16, Value),
    /// Sends JSON with one more header line.
    WithHeader(u16, String, Value),
    /// Sends these bytes, and claims that this many more will follow.
    Bytes(u16, Vec<u8>, usize),
    /// Sends nothing until the client gives up.
    Silence,
    /// Closes the connection without a reply.
    HangUp,
}

impl Server {
    /// Starts a server that answers one request at a time with `respond`.
    pub fn start(mut respond: impl FnMut(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let log = Arc::clone(&requests);
        let thread = std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // These fail only when the client has gone already.
                let _ = stream.set_read_timeout(Some(LONG_DEADLINE));
                let _ = stream.set_write_timeout(Some(LONG_DEADLINE));
                let Some(request) = read(&stream) else { continue };
                if request.target.starts_with("STOP") {
                    return;
                }
                log.lock().unwrap().push(request.clone());
                write(stream, respond(&request));
            }
        });
        Self { url, requests, thread }
    }

    /// Lists the requests so far, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(mut stream) = TcpStream::connect(self.url.trim_start_matches("http://")) {
            let _ = stream.write_all(b"STOP / HTTP/1.1\r\n\r\n");
        }
        let has_stopped = poll(SHORT_DEADLINE, || self.thread.is_finished());
        assert!(has_stopped || std::thread::panicking(), "gave up waiting until the server stops");
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let target = head.first()?.rsplit_once(' ')?.0.to_owned();
    let headers = head[1..].join("\n").to_lowercase();
    let length = headers.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    Some(Request { target, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

fn write(mut stream: TcpStream, response: Response) {
    let (status, header, body, missing) = match response {
        Response::Json(status, body) => (status, String::new(), body.to_string().into_bytes(), 0),
        Response::WithHeader(status, header, body) => {
            (status, header + "\r\n", body.to_string().into_bytes(), 0)
        }
        Response::Bytes(status, body, missing) => (status, String::new(), body, missing),
        Response::Silence => return drop(stream.read_to_end(&mut Vec::new())),
        Response::HangUp => return,
    };
    let length = body.len() + missing;
    let head = format!(
        "HTTP/1.1 {status} Scripted\r\n{header}connection: close\r\ncontent-length: {length}\r\n\r\n"
    );
    // A client may rightly leave before it has read all of it.
    let _ = stream.write_all(&[head.into_bytes(), body].concat());
}
