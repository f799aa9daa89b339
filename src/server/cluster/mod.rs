//! Units of a proof, to and from other machines, through NATS JetStream.
//!
//! The daemon's own work queue decides what has been searched, and the broker only delivers. Any
//! message may be lost, late or duplicated: that can cost time, but never a proof.

mod addresses;
mod broker;
mod coordinator;
mod leases;
pub(crate) mod limits;
mod protocol;
mod worker;

pub(crate) use broker::{Broker, BrokerAuth};
pub(crate) use coordinator::Coordinator;
pub(crate) use worker::Worker;
