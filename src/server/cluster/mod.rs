//! Units of a proof, to and from other machines, through NATS JetStream.
//!
//! The daemon's ledger decides, and the broker only delivers. Any message may be lost, late or
//! doubled: that can cost time, but never a proof.

mod broker;
mod coordinator;
mod leases;
pub(crate) mod limits;
mod protocol;
mod worker;

pub(crate) use broker::BrokerArgs;
pub(crate) use coordinator::Coordinator;
pub(crate) use worker::Worker;
