//! What daemons and workers say to each other.
//!
//! A daemon puts [`UnitMessage`]s on the broker's queue. The worker that takes one sends
//! [`WorkerMessage`]s straight to the subject that it names, and gets a [`DaemonReply`] to each.
//! That subject is new for each run of each job. It has no subscriber once the run is over, so
//! workers notice any kind of end.
//!
//! The encoding is postcard, in which the order of fields and variants matters, but not their
//! names.

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::work_unit::{LeaseId, WorkUnit, WorkUnitReport};

/// Comes first in every message, and changes with the encoding of any. The pruning has a
/// fingerprint of its own, inside the unit.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct UnitMessage {
    pub subject: String,
    pub lease: LeaseId,
    pub unit: WorkUnit,
}

#[derive(Serialize, Deserialize)]
pub(super) enum WorkerMessage {
    /// The worker is about to search the unit, or is still at it.
    Heartbeat(LeaseId),
    Done(LeaseId, WorkUnitReport),
    /// The search has panicked, so nothing that it did can be trusted.
    Failed(LeaseId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum DaemonReply {
    Continue,
    /// Others are out of work, and want what is left of this unit.
    ReportNow,
    /// The daemon does not wait for this unit.
    Abandon,
    /// The report counted.
    Accepted,
}

pub(super) fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_stdvec(&(VERSION, message)).expect("messages have known lengths").into()
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    let (version, message) = postcard::take_from_bytes::<u32>(bytes)?;
    anyhow::ensure!(version == VERSION, "it has version {version}; this release speaks {VERSION}");
    Ok(postcard::from_bytes(message)?)
}
