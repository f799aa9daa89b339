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
use super::protocol::{Advice, News, Offer, decode, encode};
use crate::engine::Engine;
use crate::engine::work_unit::{Lease, WorkUnitTask};
use crate::server::cluster::limits::{ANSWER_TIMEOUT, HEARTBEAT, PAUSE};
use crate::server::jobs::{Fault, Pool};

/// Searches one unit at a time, on all its threads. It keeps nothing but tables.
pub(crate) struct Worker {
    broker: Broker,
    engine: Engine,
    pool: Pool,
    unit_time: Duration,
    leaving: CancellationToken,
}

/// A unit in hand.
struct Assignment<'m> {
    message: &'m Message,
    ledger: String,
    lease: Lease,
    errand: Arc<WorkUnitTask>,
}

impl Worker {
    /// Once `leaving` is cancelled, the worker hands back what it holds, and stops.
    pub fn new(
        broker: Broker,
        engine: Engine,
        unit_time: Duration,
        leaving: CancellationToken,
    ) -> Self {
        Self { broker, pool: Pool::new(engine.threads()), engine, unit_time, leaving }
    }

    pub async fn run(&self) {
        let mut complaint = String::new();
        while let Err(error) = self.serve(&mut complaint).await {
            if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                warn!(%error, "waiting for the broker");
            }
            self.leaving.run_until_cancelled(sleep(PAUSE)).await;
        }
    }

    /// Works until it is time to leave, or the broker fails.
    async fn serve(&self, complaint: &mut String) -> anyhow::Result<()> {
        let Some(queue) = self.leaving.run_until_cancelled(self.broker.queue()).await else {
            return Ok(());
        };
        let queue = queue?;
        complaint.clear();
        info!(threads = self.pool.size(), "ready for units");
        while let Some(pulled) = self.leaving.run_until_cancelled(pull(&queue)).await {
            if let Some(message) = pulled? {
                self.handle(&message).await;
            }
        }
        // The last acknowledgement may still be in the buffer.
        _ = timeout(ANSWER_TIMEOUT, self.broker.client.flush()).await;
        Ok(())
    }

    /// Acknowledgements may fail: a unit that is delivered again is forgotten or searched again.
    async fn handle(&self, message: &Message) {
        let assignment = match self.accept(message) {
            Ok(assignment) => assignment,
            Err(error) => {
                if message.info().is_ok_and(|info| info.delivered == 1) {
                    warn!(%error, "refusing a unit");
                }
                // Other workers may be of its version. The delay lets other units past it.
                _ = message.ack_with(AckKind::Nak(Some(PAUSE))).await;
                return;
            }
        };
        if self.tell(&assignment, News::Holding(assignment.lease)).await != Advice::Forget {
            debug!("took a unit");
            let began = Instant::now();
            match self.search(&assignment).await {
                Ok(true) => self.report(&assignment, began.elapsed()).await,
                Ok(false) => {}
                Err(fault) => {
                    warn!(%fault, "giving a unit up");
                    self.tell(&assignment, News::Failed(assignment.lease)).await;
                    self.leaving.run_until_cancelled(sleep(PAUSE)).await;
                }
            }
        }
        // Whatever the ledger did not book, it lends again by itself.
        _ = message.ack().await;
    }

    fn accept<'m>(&self, message: &'m Message) -> anyhow::Result<Assignment<'m>> {
        let Offer { ledger, lease, unit } = decode(&message.payload)?;
        Ok(Assignment {
            message,
            ledger,
            lease,
            errand: Arc::new(self.engine.start_work_unit(unit)?),
        })
    }

    /// Says whether there is anything to report.
    async fn search(&self, assignment: &Assignment<'_>) -> Result<bool, Fault> {
        let errand = assignment.errand.clone();
        let heartbeats = async {
            loop {
                sleep(HEARTBEAT).await;
                _ = assignment.message.ack_with(AckKind::Progress).await;
                match self.tell(assignment, News::Holding(assignment.lease)).await {
                    Advice::GoOn => {}
                    advice => return advice == Advice::HandBack,
                }
            }
        };
        tokio::select! {
            searched = self.pool.share(move |length| errand.work(length)) => searched.map(|()| true),
            is_wanted = heartbeats => Ok(is_wanted),
            () = sleep(self.unit_time) => Ok(true),
            () = self.leaving.cancelled() => Ok(true),
        }
    }

    async fn report(&self, assignment: &Assignment<'_>, time: Duration) {
        let report = assignment.errand.report();
        let (nodes, seconds) = (report.nodes, time.as_secs_f64());
        let advice = self.tell(assignment, News::Done(assignment.lease, report)).await;
        debug!(nodes, seconds, booked = advice == Advice::Booked, "reported");
    }

    /// A ledger that is gone or out of reach counts as one that has no use for the unit.
    async fn tell(&self, assignment: &Assignment<'_>, news: News) -> Advice {
        let reply = self.broker.client.request(assignment.ledger.clone(), encode(&news)).await;
        let advice = reply.map_err(anyhow::Error::from).and_then(|reply| decode(&reply.payload));
        advice
            .inspect_err(|error| debug!(%error, "no word from the ledger"))
            .unwrap_or(Advice::Forget)
    }
}

/// The next unit, if one comes within a moment.
async fn pull(queue: &PullConsumer) -> anyhow::Result<Option<Message>> {
    let pull = async {
        let mut batch = queue.batch().max_messages(1).expires(PAUSE).messages().await?;
        batch.try_next().await.map_err(|error| anyhow!(error))
    };
    // A broker that has lost the queue never answers.
    timeout(PAUSE + ANSWER_TIMEOUT, pull).await?
}
