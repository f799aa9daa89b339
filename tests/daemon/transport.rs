//! The listener: connections, flow control, compression and the size of requests.
