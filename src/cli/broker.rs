//! The flags that say how to reach the NATS broker.
