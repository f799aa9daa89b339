//! The worker's side: take a unit, search it, report, acknowledge.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures::TryStreamExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{debug, info, warn};

use super::broker::Broker;
use super::limits::{HEARTBEAT, REPLY_TIMEOUT, RETRY_DELAY};
use super::protocol::{DaemonReply, UnitMessage, WorkerMessage, decode, encode};
use crate::engine::Engine;
use crate::engine::work_unit::{LeaseId, WorkUnitTask};
use crate::server::jobs::{Fault, Pool};

/// Searches one unit at a time, on all its threads. It keeps nothing but tables.
pub(crate) struct Worker {
    broker: Broker,
    engine: Engine,
    pool: Pool,
    unit_time: Duration,
    stop: CancellationToken,
}

/// A unit that this worker has taken from the queue.
struct HeldUnit<'m> {
    message: &'m Message,
    subject: String,
    lease: LeaseId,
    task: Arc<WorkUnitTask>,
}

impl Worker {
    /// Once `stop` is cancelled, the worker reports on its unit, and returns.
    pub fn new(
        broker: Broker,
        engine: Engine,
        unit_time: Duration,
        stop: CancellationToken,
    ) -> Self {
        Self { broker, pool: Pool::new(engine.threads()), engine, unit_time, stop }
    }

    pub async fn run(&self) {
        let mut last_error = String::new();
        while let Err(error) = self.serve(&mut last_error).await {
            if std::mem::replace(&mut last_error, error.to_string()) != last_error {
                warn!(%error, "waiting for the broker");
            }
            self.stop.run_until_cancelled(sleep(RETRY_DELAY)).await;
        }
    }

    /// Works until it is told to stop, or the broker fails.
    async fn serve(&self, last_error: &mut String) -> anyhow::Result<()> {
        let Some(queue) = self.stop.run_until_cancelled(self.broker.queue()).await else {
            return Ok(());
        };
        let queue = queue?;
        last_error.clear();
        info!(threads = self.pool.size(), "ready for units");
        while let Some(pulled) = self.stop.run_until_cancelled(pull(&queue)).await {
            if let Some(message) = pulled? {
                self.handle(&message).await;
            }
        }
        // The last acknowledgement may still be in the buffer.
        _ = timeout(REPLY_TIMEOUT, self.broker.client.flush()).await;
        Ok(())
    }

    /// Acknowledgements may fail: a unit that is delivered again is abandoned or searched again.
    async fn handle(&self, message: &Message) {
        let unit = match self.accept(message) {
            Ok(unit) => unit,
            Err(error) => {
                if message.info().is_ok_and(|info| info.delivered == 1) {
                    warn!(%error, "refusing a unit");
                }
                // Another worker may have the version that this unit needs. The delay lets later
                // units be delivered first.
                _ = message.ack_with(AckKind::Nak(Some(RETRY_DELAY))).await;
                return;
            }
        };
        if self.send(&unit, WorkerMessage::Heartbeat(unit.lease)).await != DaemonReply::Abandon {
            debug!("took a unit");
            let began = Instant::now();
            match self.search(&unit).await {
                Ok(true) => self.report(&unit, began.elapsed()).await,
                Ok(false) => {}
                Err(panic) => {
                    warn!(%panic, "giving a unit up");
                    self.send(&unit, WorkerMessage::Failed(unit.lease)).await;
                    self.stop.run_until_cancelled(sleep(RETRY_DELAY)).await;
                }
            }
        }
        // If the daemon did not accept a report, it publishes those subtrees again by itself.
        _ = message.ack().await;
    }

    fn accept<'m>(&self, message: &'m Message) -> anyhow::Result<HeldUnit<'m>> {
        let UnitMessage { subject, lease, unit } = decode(&message.payload)?;
        let task = Arc::new(self.engine.start_work_unit(unit)?);
        Ok(HeldUnit { message, subject, lease, task })
    }

    /// Searches until something ends the unit, and says whether the daemon wants a report.
    async fn search(&self, unit: &HeldUnit<'_>) -> Result<bool, Fault> {
        let task = unit.task.clone();
        let heartbeats = async {
            loop {
                sleep(HEARTBEAT).await;
                _ = unit.message.ack_with(AckKind::Progress).await;
                match self.send(unit, WorkerMessage::Heartbeat(unit.lease)).await {
                    DaemonReply::Continue => {}
                    reply => return reply == DaemonReply::ReportNow,
                }
            }
        };
        tokio::select! {
            searched = self.pool.share(move |length| task.work(length)) => searched.map(|()| true),
            is_wanted = heartbeats => Ok(is_wanted),
            () = sleep(self.unit_time) => Ok(true),
            () = self.stop.cancelled() => Ok(true),
        }
    }

    async fn report(&self, unit: &HeldUnit<'_>, time: Duration) {
        let report = unit.task.report();
        let (nodes, seconds) = (report.nodes, time.as_secs_f64());
        let reply = self.send(unit, WorkerMessage::Done(unit.lease, report)).await;
        debug!(nodes, seconds, accepted = reply == DaemonReply::Accepted, "reported");
    }

    /// A daemon that does not reply is taken to have no use for the unit.
    async fn send(&self, unit: &HeldUnit<'_>, body: WorkerMessage) -> DaemonReply {
        let reply = self.broker.client.request(unit.subject.clone(), encode(&body)).await;
        let reply = reply.map_err(anyhow::Error::from).and_then(|reply| decode(&reply.payload));
        reply
            .inspect_err(|error| debug!(%error, "no word from the daemon"))
            .unwrap_or(DaemonReply::Abandon)
    }
}

/// The next unit, if one comes within a moment.
async fn pull(queue: &PullConsumer) -> anyhow::Result<Option<Message>> {
    let pull = async {
        let mut batch = queue.batch().max_messages(1).expires(RETRY_DELAY).messages().await?;
        batch.try_next().await.map_err(|error| anyhow!(error))
    };
    // A broker that has lost the queue never answers.
    timeout(RETRY_DELAY + REPLY_TIMEOUT, pull).await?
}
