//! The flags that say how to reach the NATS broker.

use std::path::PathBuf;

use crate::server::cluster::{Broker, BrokerAuth};

#[derive(clap::Args)]
pub(super) struct BrokerArgs {
    /// The NATS broker: nats://host:4222 or tls://host:4222, perhaps with user:password@ or token@. Separate several nodes with commas
    #[arg(long, value_name = "URL", hide_env_values = true)]
    nats: Option<String>,

    /// Sign in to the broker with this .creds file
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_credentials: Option<PathBuf>,

    /// Use TLS, and trust this PEM certificate instead of the system's authorities
    #[arg(long, value_name = "FILE", requires = "nats")]
    nats_ca: Option<PathBuf>,

    /// Use TLS, and show the broker this PEM certificate
    #[arg(long, value_name = "FILE", requires_all = ["nats", "nats_key"])]
    nats_cert: Option<PathBuf>,

    /// That certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "nats_cert")]
    nats_key: Option<PathBuf>,
}

impl BrokerArgs {
    /// None without `--nats`.
    pub async fn connect(&self) -> anyhow::Result<Option<Broker>> {
        let Some(urls) = &self.nats else { return Ok(None) };
        let (credentials, ca) = (self.nats_credentials.clone(), self.nats_ca.clone());
        let identity = self.nats_cert.clone().zip(self.nats_key.clone());
        Broker::connect(urls, &BrokerAuth { credentials, ca, identity }).await.map(Some)
    }
}
