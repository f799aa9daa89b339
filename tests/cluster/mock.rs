//! A worker that searches nothing, and says what it is told to. It pins the protocol's encoding.

#![allow(dead_code, reason = "the benchmark uses its own part")]

use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{self, Message};
use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::client::eventually;

const VERSION: u32 = 1;

#[derive(Clone)]
pub struct Mock {
    client: async_nats::Client,
    queue: PullConsumer,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub version: u32,
    pub ledger: String,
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
pub enum News {
    Holding { lease: u64 },
    Done { lease: u64, left: Frontier, solution: Option<Vec<u8>>, nodes: u64 },
    Failed { lease: u64 },
}

#[derive(Debug, PartialEq, Deserialize)]
pub enum Advice {
    GoOn,
    HandBack,
    Forget,
    Booked,
}

impl Mock {
    /// Waits until a daemon or a worker has created the queue.
    pub async fn connect(url: &str) -> Self {
        let client = async_nats::connect(url).await.unwrap();
        let jetstream = jetstream::new(client.clone());
        let queue =
            eventually(async || jetstream.get_consumer_from_stream("workers", "SLIDED").await.ok());
        Self { queue: queue.await, client }
    }

    /// Claims the next unit that its ledger still waits for, and takes it off the queue.
    pub async fn take(&self) -> Offer {
        loop {
            let Some(message) = self.pull().await else { continue };
            message.ack().await.unwrap();
            let offer: Offer = postcard::from_bytes(&message.payload).unwrap();
            if self.tell(&offer, News::Holding { lease: offer.lease }).await == Some(Advice::GoOn) {
                return offer;
            }
        }
    }

    /// None if the ledger is gone.
    pub async fn tell(&self, offer: &Offer, news: News) -> Option<Advice> {
        let news = postcard::to_stdvec(&(VERSION, news)).unwrap();
        let reply = self.client.request(offer.ledger.clone(), news.into()).await.ok()?;
        Some(postcard::from_bytes::<(u32, Advice)>(&reply.payload).unwrap().1)
    }

    pub async fn publish(&self, offer: &Offer) {
        let offer = postcard::to_stdvec(offer).unwrap();
        self.client.request("slided.units", offer.into()).await.unwrap();
    }

    async fn pull(&self) -> Option<Message> {
        let batch = self.queue.batch().max_messages(1).expires(Duration::from_secs(1));
        batch.messages().await.unwrap().next().await?.ok()
    }
}

impl Offer {
    /// The report that all of it is left.
    pub fn untouched(&self, nodes: u64) -> News {
        News::Done { lease: self.lease, left: self.frontier.clone(), solution: None, nodes }
    }
}
