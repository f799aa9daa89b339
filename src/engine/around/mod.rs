//! The work around a solve: verify, hint and scramble.
