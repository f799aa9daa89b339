//! Units of a proof, to and from other machines, through NATS JetStream.
//!
//! The daemon's ledger decides, and the broker only delivers. Any message may be lost, late or
//! doubled: that can cost time, but never a proof.

mod broker;
mod lender;
mod loans;
mod protocol;
mod worker;

pub(crate) use broker::BrokerArgs;
pub(crate) use lender::Lender;
pub(crate) use worker::Worker;
