//! The trainer of the beam weights.
