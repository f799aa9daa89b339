//! Every limit and default, grouped by what it bounds.

mod huarong;
mod input;
mod puzzle;
mod service;

pub(crate) use huarong::*;
pub(crate) use input::*;
pub(crate) use puzzle::*;
pub(crate) use service::*;
