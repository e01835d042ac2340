//! Downloads a public file, and goes on from where an earlier try stopped. No key is sent, so redirects are followed.

use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use memcore::files;
use memcore::settings::Address;
use ureq::http::StatusCode;
use ureq::tls::RootCerts;

use crate::agent;
use crate::error::Error;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// A connection may stall without closing. After this long the rest is asked for again, which costs little.
const TIME_PER_REQUEST: Duration = Duration::from_secs(60);
const TRIES_WITHOUT_PROGRESS: usize = 3;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error(transparent)]
    Network(#[from] Error),
    #[error("the server answered {0}")]
    Refused(StatusCode),
    /// A proxy may answer with a login page.
    #[error("the server offered a file of another size")]
    WrongSize,
    #[error(transparent)]
    Disk(#[from] std::io::Error),
}

/// Completes `target` with the file of this many bytes that the server has at `path`. `report` gets its length.
pub fn download(
    server: &Address,
    path: &str,
    target: &Path,
    bytes: u64,
    report: impl Fn(u64),
) -> Result<(), DownloadError> {
    let config = agent::config(server, RootCerts::PlatformVerifier, CONNECT_TIMEOUT);
    let agent: ureq::Agent = config
        .timeout_recv_response(Some(TIME_PER_REQUEST))
        .timeout_recv_body(Some(TIME_PER_REQUEST))
        .build()
        .into();
    let mut file = files::open_private(target)?;
    let fetch_rest = |file: &mut fs_err::File| {
        let mut length = file.metadata()?.len();
        let request =
            agent.get(format!("{}{path}", server.as_str())).header("range", format!("bytes={length}-"));
        let response = request.call().map_err(Error::from)?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            // This server sends the whole file.
            StatusCode::OK => length = 0,
            status => return Err(DownloadError::Refused(status)),
        }
        if response.body().content_length().is_some_and(|offered| offered != bytes - length) {
            return Err(DownloadError::WrongSize);
        }
        files::truncate(target, length)?;
        let (mut body, mut buffer) =
            (response.into_body().into_reader().take(bytes - length), vec![0; BUFFER_BYTES]);
        while length < bytes {
            report(length);
            let count = body.read(&mut buffer).map_err(|error| Error::from(ureq::Error::from(error)))?;
            if count == 0 {
                return Err(Error::Broken("the file ended too early".into()).into());
            }
            file.write_all(&buffer[..count])?;
            length += count as u64;
        }
        Ok(())
    };
    let (mut longest, mut failures) = (file.metadata()?.len(), 0);
    while longest < bytes {
        let (outcome, length) = (fetch_rest(&mut file), file.metadata()?.len());
        failures = if length > longest { 0 } else { failures + 1 };
        longest = longest.max(length);
        if failures == TRIES_WITHOUT_PROGRESS || !matches!(outcome, Err(DownloadError::Network(_))) {
            return outcome;
        }
    }
    Ok(())
}
