//! The connection to the broker, and the work queue on it.

use std::path::PathBuf;

use anyhow::{Context, bail};
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{self, ConsumerErrorKind, RetentionPolicy, StorageType};
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, jetstream};
use bytes::Bytes;
use tracing::{debug, warn};

use super::addresses::BrokerAddresses;
use super::limits::{ACK_WAIT, MAX_IDLE_WORKERS, REPLY_TIMEOUT, RETRY_DELAY, UNIT_LIFETIME};
use super::limits::{PING_INTERVAL, STREAM_REPLICAS};

const STREAM: &str = "SLIDED";
const CONSUMER: &str = "workers";
const UNITS: &str = "slided.units";

/// The files with which this program and the broker prove who they are.
pub(crate) struct BrokerAuth {
    /// A `.creds` file.
    pub credentials: Option<PathBuf>,
    /// The certificate to trust instead of the system's authorities.
    pub ca: Option<PathBuf>,
    /// A client certificate, and its private key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

/// A connection that reconnects by itself.
pub(crate) struct Broker {
    pub(super) client: Client,
    jetstream: jetstream::Context,
}

impl BrokerAuth {
    async fn options(&self, addresses: &BrokerAddresses) -> anyhow::Result<ConnectOptions> {
        let mut options = ConnectOptions::new()
            .name("slided")
            .request_timeout(Some(REPLY_TIMEOUT))
            .ping_interval(PING_INTERVAL)
            .reconnect_delay_callback(|attempts| RETRY_DELAY * u32::from(attempts > 1))
            .event_callback(|event| async move {
                if matches!(event, Event::Disconnected | Event::ServerError(_)) {
                    warn!(%event, "trouble with the broker");
                }
            });
        options = match addresses.login.clone() {
            Some((user, Some(password))) => options.user_and_password(user, password),
            Some((token, None)) => options.token(token),
            None => options,
        };
        if let Some(file) = &self.credentials {
            let signed_in = options.credentials_file(file).await;
            options = signed_in.with_context(|| format!("cannot read {}", file.display()))?;
        }
        if let Some(file) = &self.ca {
            options = options.require_tls(true).add_root_certificates(file.clone());
        }
        if let Some((cert, key)) = &self.identity {
            options = options.require_tls(true).add_client_certificate(cert.clone(), key.clone());
        }
        Ok(options)
    }
}

impl Broker {
    /// Fails if the broker refuses the connection. If it cannot be reached, the connection is made
    /// in the background as soon as it can.
    pub async fn connect(urls: &str, auth: &BrokerAuth) -> anyhow::Result<Self> {
        let addresses = BrokerAddresses::parse(urls)?;
        let (options, broker) = (|| auth.options(&addresses), addresses.urls.join(","));
        let client = match options().await?.connect(&addresses.urls).await {
            Ok(client) => client,
            Err(error) if is_unreachable(&error) => {
                warn!(broker, %error, "cannot reach the broker yet");
                options().await?.retry_on_initial_connect().connect(&addresses.urls).await?
            }
            Err(error) => bail!("cannot use the broker {broker}: {error}"),
        };
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(REPLY_TIMEOUT);
        Ok(Self { client, jetstream })
    }

    /// The work queue, which is created if the broker lacks it, or has lost it.
    pub(super) async fn queue(&self) -> anyhow::Result<PullConsumer> {
        let stream = stream::Config {
            name: STREAM.into(),
            subjects: vec![UNITS.into()],
            retention: RetentionPolicy::WorkQueue,
            // Daemons publish again whatever a restart of the broker loses.
            storage: StorageType::Memory,
            max_age: UNIT_LIFETIME,
            ..Default::default()
        };
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.into()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: ACK_WAIT,
            max_ack_pending: -1,
            max_waiting: MAX_IDLE_WORKERS,
            ..Default::default()
        };
        let stream = self.replicated_stream(stream).await?;
        let queue = stream.get_or_create_consumer(CONSUMER, consumer).await;
        // When a node dies, the consumer's replicas may never elect a new leader, although the
        // stream's have. The consumer holds nothing of value, so the next attempt makes a new one.
        if queue.as_ref().is_err_and(|error| error.kind() == ConsumerErrorKind::TimedOut)
            && stream.cached_info().config.num_replicas > 1
        {
            _ = stream.delete_consumer(CONSUMER).await;
        }
        Ok(queue?)
    }

    /// Gets or creates the stream, on three nodes if the broker has that many, or else on one.
    async fn replicated_stream(&self, config: stream::Config) -> anyhow::Result<stream::Stream> {
        let replicated = |config| stream::Config { num_replicas: STREAM_REPLICAS, ..config };
        if self.client.server_info().cluster.is_some()
            && let Ok(stream) =
                self.jetstream.get_or_create_stream(replicated(config.clone())).await
        {
            let existing = &stream.cached_info().config;
            if existing.num_replicas < STREAM_REPLICAS
                && let Err(error) = self.jetstream.update_stream(replicated(existing.clone())).await
            {
                debug!(%error, "the stream stays on one node");
            }
            return Ok(stream);
        }
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    pub(super) async fn enqueue(&self, message: Bytes) -> anyhow::Result<()> {
        let publish = async { self.jetstream.publish(UNITS, message).await?.await };
        tokio::time::timeout(REPLY_TIMEOUT, publish).await??;
        Ok(())
    }
}

fn is_unreachable(error: &async_nats::ConnectError) -> bool {
    let cause = std::error::Error::source(error).and_then(|cause| cause.downcast_ref());
    // A certificate that is not trusted is reported as an I/O error of this kind.
    let is_untrusted = cause.map(std::io::Error::kind) == Some(std::io::ErrorKind::InvalidData);
    use ConnectErrorKind::{Dns, Io, TimedOut};
    matches!(error.kind(), Dns | Io | TimedOut) && !is_untrusted
}
