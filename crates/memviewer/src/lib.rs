//! Serves the viewer: one page on loopback, with its assets inside the binary.

mod actions;
mod assets;
mod diff;
mod guard;
mod markdown;
mod reads;
mod site;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};
use memapi::Memory;

use site::Site;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot listen on port {0} ({1}). Choose another with --port, or leave that out.")]
    Listen(u16, io::Error),
    #[error("the viewer stopped: {0}. Start it again.")]
    Serve(io::Error),
}

pub struct Viewer {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Viewer {
    /// Listens on a port, or on any free one for 0. `open` gives the memory of the project that is shown first.
    pub fn bind(port: u16, open: impl Fn() -> Memory + Send + Sync + 'static) -> Result<Self, Error> {
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| Error::Listen(port, error))?;
        let port = listener.local_addr().map_err(Error::Serve)?.port();
        let token = guard::new_token().map_err(Error::Serve)?;
        Ok(Self { listener, site: Arc::new(Site { open: Box::new(open), port, token }) })
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.site.port, self.site.token)
    }

    /// Serves until Ctrl-C. A change that is cut short then is finished by the next command.
    pub fn serve(self) -> Result<(), Error> {
        let routes = Router::new()
            .route("/", get(assets::page))
            .route("/{token}/{name}", get(assets::file))
            .route("/api/{view}", get(reads::get))
            .route("/api/change", post(actions::change))
            .layer(axum::middleware::from_fn_with_state(Arc::clone(&self.site), guard::admit))
            .with_state(self.site);
        let runtime =
            tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::Serve)?;
        let served = runtime.block_on(async {
            self.listener.set_nonblocking(true)?;
            tokio::select! {
                served = axum::serve(tokio::net::TcpListener::from_std(self.listener)?, routes) => served,
                stopped = tokio::signal::ctrl_c() => stopped,
            }
        });
        runtime.shutdown_timeout(std::time::Duration::from_secs(1));
        served.map_err(Error::Serve)
    }
}
