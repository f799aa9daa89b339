//! The daemon's side: long proofs go out in units, and come back as reports.

use std::convert::Infallible;

use anyhow::Context;
use futures::StreamExt;
use futures::future::BoxFuture;
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval, sleep};
use tracing::{debug, warn};
use uuid::Uuid;

use super::broker::Broker;
use super::leases::Loans;
use super::protocol::{Offer, decode, encode};
use crate::engine::SolveHandle;
use crate::server::cluster::limits::{LONG_JOB, PAUSE, REVIEW_INTERVAL, SPREAD_JOBS};
use crate::server::jobs::RemoteExecutor;

pub(crate) struct Coordinator {
    broker: Broker,
    turns: Semaphore,
}

impl RemoteExecutor for Coordinator {
    fn assist<'a>(&'a self, task: &'a SolveHandle) -> BoxFuture<'a, Infallible> {
        Box::pin(async move {
            while let Some(left) = LONG_JOB.checked_sub(task.progress().time) {
                sleep(left.max(REVIEW_INTERVAL)).await;
            }
            if !task.can_lend() {
                return std::future::pending().await;
            }
            let _turn = self.turns.acquire().await;
            let mut complaint = String::new();
            loop {
                let Err(error) = self.spread(task).await;
                if std::mem::replace(&mut complaint, error.to_string()) != complaint {
                    warn!(%error, "searching locally until the broker serves again");
                }
                sleep(PAUSE).await;
            }
        })
    }
}

impl Coordinator {
    pub fn new(broker: Broker) -> Self {
        Self { broker, turns: Semaphore::new(SPREAD_JOBS) }
    }

    /// One run, under a name of its own, which lasts until the broker fails.
    async fn spread(&self, task: &SolveHandle) -> anyhow::Result<Infallible> {
        self.broker.queue().await?;
        let (client, ledger) = (&self.broker.client, format!("slided.ledger.{}", Uuid::now_v7()));
        let (mut inbox, mut loans) = (client.subscribe(ledger.clone()).await?, Loans::new(task));
        let mut reviews = interval(REVIEW_INTERVAL);
        reviews.set_missed_tick_behavior(MissedTickBehavior::Delay);
        debug!(ledger, "spreading");
        loop {
            tokio::select! {
                _ = reviews.tick() => loans.review(),
                message = inbox.next() => {
                    let message = message.context("the connection is closed")?;
                    match (decode(&message.payload), message.reply) {
                        (Ok(news), Some(reply)) => client.publish(reply, encode(&loans.hear(news))).await?,
                        _ => debug!("ignoring a message that no worker of this version sent"),
                    }
                }
            }
            if let Some((lease, unit)) = loans.lend() {
                self.broker.enqueue(encode(&Offer { ledger: ledger.clone(), lease, unit })).await?;
            }
        }
    }
}
