//! A worker that searches nothing, and sends what a test wants. It pins the protocol's encoding.

#![allow(dead_code, reason = "the benchmark uses its own part")]

use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, Message};
use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::client::eventually;

const VERSION: u32 = 1;

#[derive(Clone)]
pub struct MockWorker {
    client: async_nats::Client,
    queue: PullConsumer,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UnitMessage {
    pub version: u32,
    pub subject: String,
    pub lease: u64,
    sides: Vec<usize>,
    homes: Vec<u16>,
    blank: usize,
    effort: Duration,
    pub frontier: Frontier,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Frontier {
    pub fingerprint: u128,
    pub bound: u64,
    pub overshoot_depth: u64,
    pub open: Vec<Vec<Vec<u8>>>,
}

#[derive(Clone, Serialize)]
pub enum WorkerMessage {
    Heartbeat { lease: u64 },
    Done { lease: u64, left: Frontier, solution: Option<Vec<u8>>, nodes: u64 },
    Failed { lease: u64 },
}

#[derive(Debug, PartialEq, Deserialize)]
pub enum DaemonReply {
    Continue,
    ReportNow,
    Abandon,
    Accepted,
}

impl MockWorker {
    /// Waits until a daemon or a worker has created the queue.
    pub async fn connect(url: &str) -> Self {
        let client = async_nats::connect(url).await.unwrap();
        let jetstream = jetstream::new(client.clone());
        let queue =
            eventually(async || jetstream.get_consumer_from_stream("workers", "SLIDED").await.ok());
        Self { queue: queue.await, client }
    }

    /// Claims the next unit that its daemon still waits for, and takes it off the queue.
    pub async fn take(&self) -> UnitMessage {
        loop {
            let Some(message) = self.pull().await else { continue };
            message.ack().await.unwrap();
            let unit: UnitMessage = postcard::from_bytes(&message.payload).unwrap();
            if self.send(&unit, WorkerMessage::Heartbeat { lease: unit.lease }).await
                == Some(DaemonReply::Continue)
            {
                return unit;
            }
        }
    }

    /// None if the job is no longer being spread.
    pub async fn send(&self, unit: &UnitMessage, message: WorkerMessage) -> Option<DaemonReply> {
        let message = postcard::to_stdvec(&(VERSION, message)).unwrap();
        let reply = self.client.request(unit.subject.clone(), message.into()).await.ok()?;
        Some(postcard::from_bytes::<(u32, DaemonReply)>(&reply.payload).unwrap().1)
    }

    pub async fn publish(&self, unit: &UnitMessage) {
        let unit = postcard::to_stdvec(unit).unwrap();
        self.client.request("slided.units", unit.into()).await.unwrap();
    }

    async fn pull(&self) -> Option<Message> {
        let batch = self.queue.batch().max_messages(1).expires(Duration::from_secs(1));
        batch.messages().await.unwrap().next().await?.ok()
    }
}

impl UnitMessage {
    /// The report that all of it is left.
    pub fn untouched(&self, nodes: u64) -> WorkerMessage {
        WorkerMessage::Done {
            lease: self.lease,
            left: self.frontier.clone(),
            solution: None,
            nodes,
        }
    }
}
