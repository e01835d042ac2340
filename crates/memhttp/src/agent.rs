//! Holds what all requests have in common. Certificates are always verified.

use std::time::Duration;

use memcore::settings::Address;
use ureq::Agent;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

pub(crate) fn config(
    address: &Address,
    roots: RootCerts,
    connect_timeout: Duration,
) -> ConfigBuilder<AgentScope> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but aws-lc takes a minute to compile"
    )]
    let crypto = rustls::crypto::ring::default_provider().into();
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(roots).unversioned_rustls_crypto_provider(crypto).build())
        .http_status_as_error(false)
        .timeout_connect(Some(connect_timeout))
        .user_agent(concat!("memcore/", env!("CARGO_PKG_VERSION")));
    if address.is_loopback() { config.proxy(None) } else { config }
}
