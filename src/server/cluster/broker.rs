//! The connection to the broker, and the work queue on it.

use std::path::PathBuf;

use anyhow::{Context, bail};
use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{self, RetentionPolicy, StorageType};
use async_nats::{Client, ConnectErrorKind, ConnectOptions, Event, ServerAddr, jetstream};
use bytes::Bytes;
use tracing::warn;

use super::limits::{ACK_WAIT, MAX_IDLE_WORKERS, REPLY_TIMEOUT, RETRY_DELAY, UNIT_LIFETIME};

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
    async fn options(&self, address: &ServerAddr) -> anyhow::Result<ConnectOptions> {
        let mut options = ConnectOptions::new()
            .name("slided")
            .request_timeout(Some(REPLY_TIMEOUT))
            .reconnect_delay_callback(|attempts| RETRY_DELAY * u32::from(attempts > 1))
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
    pub async fn connect(url: &str, auth: &BrokerAuth) -> anyhow::Result<Self> {
        let address: ServerAddr =
            url.parse().context("--nats is not a URL such as nats://host:4222")?;
        // Without the secrets, so that no log can show them.
        let mut bare = address.clone().into_inner();
        _ = (bare.set_username(""), bare.set_password(None));
        let bare = bare.to_string();
        let client = match auth.options(&address).await?.connect(&bare).await {
            Ok(client) => client,
            Err(error) if is_unreachable(&error) => {
                warn!(broker = bare, %error, "cannot reach the broker yet");
                auth.options(&address).await?.retry_on_initial_connect().connect(&bare).await?
            }
            Err(error) => bail!("cannot use the broker {bare}: {error}"),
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
        let stream = self.jetstream.get_or_create_stream(stream).await?;
        Ok(stream.get_or_create_consumer(CONSUMER, consumer).await?)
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
