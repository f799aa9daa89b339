//! The client. It has the same type whether the service is in this process or in a daemon.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, ensure};
use http::header::AUTHORIZATION;
use tonic::Status;
use tonic::body::Body;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

use super::pb::solver_service_client::SolverServiceClient;
use super::service::Service;
use super::token::Token;
use super::transport::MAX_WINDOW;
use crate::engine::Engine;
use crate::server::jobs::Jobs;
use crate::server::jobs::limits::DEFAULT_MAX_JOBS;
use crate::server::limits::{CONNECT_TIMEOUT, KEEPALIVE, REPLY_WINDOW};

pub(crate) type Client = SolverServiceClient<Transport>;

type Transport = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// Starts a private service, without a socket or a store. Calls need a tokio runtime.
pub(crate) fn in_process(engine: Engine) -> Client {
    let jobs = Jobs::new(engine, None, DEFAULT_MAX_JOBS as usize);
    let server = Service::new(Arc::new(jobs), None).into_server();
    Client::new(Transport::new(ServiceExt::<http::Request<Body>>::map_err(server, |never| {
        match never {}
    })))
}

/// Connects to a daemon. After a broken connection, the client reconnects on its next call.
///
/// `tls_ca` is a PEM certificate to trust instead of the system's authorities.
pub(crate) async fn connect(
    server: &str,
    tls_ca: Option<&Path>,
    token: Option<Token>,
) -> anyhow::Result<Client> {
    let channel = endpoint(server, tls_ca)?.connect().await;
    let channel = channel.map_err(|error| anyhow::Error::from(error).root_cause().to_string());
    let channel = channel.map_err(|cause| anyhow::anyhow!("cannot reach {server}: {cause}"))?;
    let header = token.map(|token| token.header());
    let authorise = move |mut request: http::Request<Body>| {
        request.headers_mut().extend(header.clone().map(|header| (AUTHORIZATION, header)));
        request
    };
    let channel = channel.map_request(authorise).map_err(|error| Status::from_error(error.into()));
    Ok(Client::new(Transport::new(channel)))
}

fn endpoint(server: &str, tls_ca: Option<&Path>) -> anyhow::Result<Endpoint> {
    let scheme = if tls_ca.is_some() { "https" } else { "http" };
    let url = if server.contains("://") { server.into() } else { format!("{scheme}://{server}") };
    let endpoint = Endpoint::from_shared(url)
        .with_context(|| format!("{server:?} is not a URL"))?
        .connect_timeout(CONNECT_TIMEOUT)
        .initial_stream_window_size(REPLY_WINDOW)
        .initial_connection_window_size(MAX_WINDOW)
        .http2_keep_alive_interval(KEEPALIVE)
        .keep_alive_timeout(KEEPALIVE);
    if endpoint.uri().scheme_str() != Some("https") {
        ensure!(tls_ca.is_none(), "--tls-ca is for an https:// server, not {server}");
        return Ok(endpoint);
    }
    let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
    let tls = match tls_ca {
        None => tls.with_native_roots(),
        Some(file) => {
            let pem = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
            tls.ca_certificate(Certificate::from_pem(pem))
        }
    };
    endpoint.tls_config(tls).context("cannot set up TLS")
}
