//! The daemon's side: it publishes the units of long proofs, and takes in the reports.

use std::collections::HashMap;
use std::convert::Infallible;
use std::time::Instant;

use anyhow::Context;
use futures::StreamExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tracing::{debug, warn};
use uuid::Uuid;

use super::broker::Broker;
use super::leases::LeaseTable;
use super::limits::ACTIVE_WORKER_TIME;
use super::limits::{LEASE_CHECK_INTERVAL, MAX_SPREAD_JOBS, MIN_JOB_TIME, RETRY_DELAY};
use super::protocol::{UnitMessage, decode, encode};
use crate::engine::SolveHandle;
use crate::server::jobs::RemoteExecutor;

pub(crate) struct Coordinator {
    broker: Broker,
    job_permits: Semaphore,
    /// When each worker last sent a message.
    last_heard: Mutex<HashMap<String, Instant>>,
}

impl RemoteExecutor for Coordinator {
    fn assist<'a>(&'a self, handle: &'a SolveHandle) -> BoxFuture<'a, Infallible> {
        Box::pin(async move {
            while let Some(left) = MIN_JOB_TIME.checked_sub(handle.progress().time) {
                sleep(left.max(LEASE_CHECK_INTERVAL)).await;
            }
            if !handle.can_spread() {
                return std::future::pending().await;
            }
            let _permit = self.job_permits.acquire().await;
            let mut last_error = String::new();
            loop {
                let Err(error) = self.spread(handle).await;
                if std::mem::replace(&mut last_error, error.to_string()) != last_error {
                    warn!(%error, "searching locally until the broker serves again");
                }
                sleep(RETRY_DELAY).await;
            }
        })
    }

    fn active_workers(&self) -> usize {
        let mut last_heard = self.last_heard.lock();
        last_heard.retain(|_, heard| heard.elapsed() < ACTIVE_WORKER_TIME);
        last_heard.len()
    }
}

impl Coordinator {
    pub fn new(broker: Broker) -> Self {
        Self { broker, job_permits: Semaphore::new(MAX_SPREAD_JOBS), last_heard: Mutex::default() }
    }

    /// Messages do not name their worker. But all the reply subjects of one connection to the broker
    /// are equal up to the last dot.
    fn note_worker(&self, reply_subject: &str) {
        let (worker, _) = reply_subject.rsplit_once('.').unwrap_or_default();
        if self.last_heard.lock().insert(worker.to_owned(), Instant::now()).is_none() {
            self.active_workers(); // Forgets those that have left.
        }
    }

    /// Publishes units and answers workers, on a new subject, until the broker fails.
    async fn spread(&self, handle: &SolveHandle) -> anyhow::Result<Infallible> {
        self.broker.queue().await?;
        let (client, subject) = (&self.broker.client, format!("slided.ledger.{}", Uuid::now_v7()));
        let (mut inbox, mut leases) =
            (client.subscribe(subject.clone()).await?, LeaseTable::new(handle));
        let mut checks = interval(LEASE_CHECK_INTERVAL);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        debug!(subject, "spreading");
        loop {
            tokio::select! {
                _ = checks.tick() => leases.revoke_overdue(),
                message = inbox.next() => {
                    let message = message.context("the connection is closed")?;
                    match (decode(&message.payload), message.reply) {
                        (Ok(body), Some(sender)) => {
                            self.note_worker(&sender);
                            client.publish(sender, encode(&leases.receive(body))).await?;
                        }
                        _ => debug!("ignoring a message that no worker of this version sent"),
                    }
                }
            }
            if let Some((lease, unit)) = leases.next_unit() {
                let message = UnitMessage { subject: subject.clone(), lease, unit };
                self.broker.enqueue(encode(&message)).await?;
            }
        }
    }
}
