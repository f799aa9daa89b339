//! What daemons and workers say to each other.
//!
//! A daemon puts [`Offer`]s on the work queue. Whoever takes one sends [`News`] straight to the
//! subject that it names, and gets [`Advice`] in reply. That subject is new for each run of each
//! job, and has no subscriber once the run is over: so workers learn of any kind of end.

use bytes::Bytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::work_unit::{Lease, WorkUnit, WorkUnitReport};

/// Comes first in every message, and changes with the encoding of any. The pruning has a
/// fingerprint of its own, inside the unit.
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    pub ledger: String,
    pub lease: Lease,
    pub unit: WorkUnit,
}

#[derive(Serialize, Deserialize)]
pub(super) enum News {
    Holding(Lease),
    Done(Lease, WorkUnitReport),
    /// The search has panicked, so nothing that it did is to be believed.
    Failed(Lease),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Advice {
    GoOn,
    /// Others are out of work: report now.
    HandBack,
    /// The ledger does not wait for this unit.
    Forget,
    /// The report counted.
    Booked,
}

pub(super) fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_stdvec(&(VERSION, message)).expect("messages have known lengths").into()
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    let (version, message) = postcard::take_from_bytes::<u32>(bytes)?;
    anyhow::ensure!(version == VERSION, "it has version {version}; this release speaks {VERSION}");
    Ok(postcard::from_bytes(message)?)
}
