//! Times the viewer's routes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::corpus::Corpus;
use crate::deadline::{self, DEADLINE};
use crate::home::Home;

const RUNS: usize = 11;

pub fn routes(home: &Home, corpus: &Corpus) -> Result<()> {
    let mut command = home.binary("claude-memory");
    let mut viewer = command.args(["ui", "--no-open"]).stdout(Stdio::piped()).spawn()?;
    let mut line = String::new();
    let mut stdout = BufReader::new(viewer.stdout.take().context("no output")?);
    let read = deadline::wait_for(&command, viewer.id(), || stdout.read_line(&mut line));
    let timed = read.and_then(|read| Ok(read?)).and_then(|_| medians(line.trim(), corpus));
    viewer.kill()?;
    deadline::wait_for(&command, viewer.id(), || viewer.wait())??;
    println!("\nThe viewer answers in: {}.", timed?.join(", "));
    Ok(())
}

fn medians(first_line: &str, corpus: &Corpus) -> Result<Vec<String>> {
    let address = first_line.split_once("http://").and_then(|(_, url)| url.split_once("/?"));
    let (host, token) = address.context("the viewer printed no address")?;
    let median = |route: &str| {
        let mut milliseconds = Vec::new();
        for prompt in corpus.prompts.iter().take(RUNS) {
            let query = prompt.replace([' ', '?'], "+");
            let started = Instant::now();
            let mut response = String::new();
            let mut stream = TcpStream::connect(host)?;
            stream.set_read_timeout(Some(DEADLINE))?;
            stream.write_all(
                format!(
                    "GET /api/{route}?{token}&q={query} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"
                )
                .as_bytes(),
            )?;
            stream.read_to_string(&mut response).with_context(|| format!("no reply from {route}"))?;
            ensure!(response.starts_with("HTTP/1.1 200"), "{route}: {response}");
            milliseconds.push(started.elapsed().as_millis());
        }
        milliseconds.sort_unstable();
        Ok(format!("{route} {} ms", milliseconds[milliseconds.len() / 2]))
    };
    ["projects", "memory", "search", "days", "rules", "review", "history", "brief", "usage"]
        .into_iter()
        .map(median)
        .collect()
}
