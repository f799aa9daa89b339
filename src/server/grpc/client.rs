//! The client. It has the same type whether the service is in this process or in a daemon.

use std::fs;
use std::path::PathBuf;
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
use crate::engine::Engine;
use crate::server::jobs::Jobs;
use crate::server::jobs::limits::DEFAULT_MAX_JOBS;
use crate::server::limits::{CONNECT_TIMEOUT, KEEPALIVE};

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

/// How to reach a daemon.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Daemon")]
pub(crate) struct Remote {
    /// Use the daemon at this address, such as http://127.0.0.1:50051 or https://host:50051
    #[arg(long, env = "SLIDED_SERVER", value_name = "URL")]
    pub server: Option<String>,

    /// Trust this PEM certificate instead of the system's authorities
    #[arg(long, env = "SLIDED_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// Send the token in this file [default: the value of SLIDED_TOKEN]
    #[arg(long, env = "SLIDED_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
}

impl Remote {
    /// Connects. After a break, the client dials again on its next call.
    pub async fn connect(&self) -> anyhow::Result<Client> {
        let server = self.server.as_deref().context("this needs a daemon: give --server URL")?;
        let header = Token::load(self.token_file.as_deref())?.map(|token| token.header());
        let channel = self.endpoint(server)?.connect().await;
        let channel = channel.map_err(|error| anyhow::Error::from(error).root_cause().to_string());
        let channel = channel.map_err(|cause| anyhow::anyhow!("cannot reach {server}: {cause}"))?;
        let authorise = move |mut request: http::Request<Body>| {
            request.headers_mut().extend(header.clone().map(|header| (AUTHORIZATION, header)));
            request
        };
        let channel =
            channel.map_request(authorise).map_err(|error| Status::from_error(error.into()));
        Ok(Client::new(Transport::new(channel)))
    }

    fn endpoint(&self, server: &str) -> anyhow::Result<Endpoint> {
        let scheme = if self.tls_ca.is_some() { "https" } else { "http" };
        let url =
            if server.contains("://") { server.into() } else { format!("{scheme}://{server}") };
        let endpoint = Endpoint::from_shared(url)
            .with_context(|| format!("{server:?} is not a URL"))?
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE);
        if endpoint.uri().scheme_str() != Some("https") {
            ensure!(self.tls_ca.is_none(), "--tls-ca is for an https:// server, not {server}");
            return Ok(endpoint);
        }
        let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        let tls = match &self.tls_ca {
            None => tls.with_native_roots(),
            Some(file) => {
                let pem =
                    fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
                tls.ca_certificate(Certificate::from_pem(pem))
            }
        };
        endpoint.tls_config(tls).context("cannot set up TLS")
    }
}
