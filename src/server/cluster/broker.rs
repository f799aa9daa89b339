//! The connection to the broker, and the work queue on it.

use std::path::PathBuf;

use anyhow::{Context, bail};
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType};
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr, jetstream};
use bytes::Bytes;
use tracing::warn;

use crate::server::cluster::limits::{
    ANSWER_TIMEOUT, LEASE, MAX_IDLE_WORKERS, PAUSE, UNIT_LIFETIME,
};

const STREAM: &str = "SLIDED";
const CONSUMER: &str = "workers";
const UNITS: &str = "slided.units";

/// How to reach the broker.
#[derive(clap::Args)]
pub(crate) struct BrokerArgs {
    /// The NATS broker: nats://host:4222 or tls://host:4222, perhaps with user:password@ or token@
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

/// A connection that mends itself.
pub(crate) struct Broker {
    pub(super) client: Client,
    jetstream: jetstream::Context,
}

impl BrokerArgs {
    /// None without `--nats`. A broker that says no is an error; one that is away is waited for.
    pub async fn connect(&self) -> anyhow::Result<Option<Broker>> {
        let Some(url) = &self.nats else { return Ok(None) };
        let address: ServerAddr =
            url.parse().context("--nats is not a URL such as nats://host:4222")?;
        // Without the secrets, so that no log can show them.
        let mut bare = address.clone().into_inner();
        _ = (bare.set_username(""), bare.set_password(None));
        let bare = bare.to_string();
        let client = match self.options(&address).await?.connect(&bare).await {
            Ok(client) => client,
            Err(error) if is_absence(&error) => {
                warn!(broker = bare, %error, "cannot reach the broker yet");
                self.options(&address).await?.retry_on_initial_connect().connect(&bare).await?
            }
            Err(error) => bail!("cannot use the broker {bare}: {error}"),
        };
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(ANSWER_TIMEOUT);
        Ok(Some(Broker { client, jetstream }))
    }

    async fn options(&self, address: &ServerAddr) -> anyhow::Result<ConnectOptions> {
        let mut options = ConnectOptions::new()
            .name("slided")
            .request_timeout(Some(ANSWER_TIMEOUT))
            .reconnect_delay_callback(|attempts| PAUSE * u32::from(attempts > 1))
            .event_callback(|event| async move {
                if matches!(event, Event::Disconnected | Event::ServerError(_)) {
                    warn!(%event, "trouble with the broker");
                }
            });
        options = match (address.username().map(unescaped), address.password().map(unescaped)) {
            (Some(user), Some(password)) => options.user_and_password(user, password),
            (Some(token), None) => options.token(token),
            (None, _) => options,
        };
        if let Some(file) = &self.nats_credentials {
            let signed_in = options.credentials_file(file).await;
            options = signed_in.with_context(|| format!("cannot read {}", file.display()))?;
        }
        if let Some(file) = &self.nats_ca {
            options = options.require_tls(true).add_root_certificates(file.clone());
        }
        if let (Some(cert), Some(key)) = (&self.nats_cert, &self.nats_key) {
            options = options.require_tls(true).add_client_certificate(cert.clone(), key.clone());
        }
        Ok(options)
    }
}

impl Broker {
    /// The work queue, which is created if the broker lacks it, or has lost it.
    pub(super) async fn queue(&self) -> anyhow::Result<PullConsumer> {
        let stream = stream::Config {
            name: STREAM.into(),
            subjects: vec![UNITS.into()],
            retention: RetentionPolicy::WorkQueue,
            // What a restart loses is published again.
            storage: StorageType::Memory,
            max_age: UNIT_LIFETIME,
            ..Default::default()
        };
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.into()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: LEASE,
            max_ack_pending: -1,
            max_waiting: MAX_IDLE_WORKERS,
            ..Default::default()
        };
        let stream = self.jetstream.get_or_create_stream(stream).await?;
        Ok(stream.get_or_create_consumer(CONSUMER, consumer).await?)
    }

    pub(super) async fn enqueue(&self, offer: Bytes) -> anyhow::Result<()> {
        let publish = async { self.jetstream.publish(UNITS, offer).await?.await };
        tokio::time::timeout(ANSWER_TIMEOUT, publish).await??;
        Ok(())
    }
}

fn is_absence(error: &async_nats::ConnectError) -> bool {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref());
    // This is how a certificate that is not trusted shows.
    let is_distrust = cause.map(std::io::Error::kind) == Some(std::io::ErrorKind::InvalidData);
    use ConnectErrorKind::{Dns, Io, TimedOut};
    matches!(error.kind(), Dns | Io | TimedOut) && !is_distrust
}

/// Undoes a URL's `%40`.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part
            .split_at_checked(2)
            .and_then(|(code, rest)| Some((hex::decode(code).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend(byte.into_iter().chain(rest.bytes())),
            None => bytes.extend("%".bytes().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
