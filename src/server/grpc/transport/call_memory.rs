//! The memory of one call, which its request and its replies share.

use std::sync::Arc;

use http::HeaderMap;
use parking_lot::Mutex;

use super::connections::{Charge, Connection};
use super::limits::CALL_BYTES;
use crate::server::grpc::error::Error;

/// A fixed part, and a part for messages. That covers the largest message so far in either
/// direction, because tonic keeps its largest buffer for reuse.
pub(super) struct CallMemory {
    pub connection: Arc<Connection>,
    fixed: u64,
    charge: Mutex<Charge>,
}

impl CallMemory {
    pub fn admit(connection: Arc<Connection>, headers: &HeaderMap) -> Result<Arc<Self>, Error> {
        let fixed = CALL_BYTES + headers.values().map(|value| value.len() as u64).sum::<u64>();
        let memory = Self { fixed, charge: Mutex::new(connection.empty_charge()), connection };
        memory.try_grow_to(0)?;
        Ok(Arc::new(memory))
    }

    pub fn try_grow_to(&self, message_bytes: u64) -> Result<(), Error> {
        if self.charge.lock().try_grow_to(self.fixed + message_bytes) {
            Ok(())
        } else if message_bytes > self.connection.max_charge() {
            Err(Error::RequestTooLarge)
        } else {
            Err(Error::Overloaded)
        }
    }

    pub fn grow_to(&self, message_bytes: u64) {
        self.charge.lock().grow_to(self.fixed + message_bytes);
    }

    pub fn shrink_to(&self, message_bytes: u64) {
        self.charge.lock().shrink_to(self.fixed + message_bytes);
    }
}
