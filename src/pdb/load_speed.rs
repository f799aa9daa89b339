//! How fast tables are loaded here. It differs several times between machines and between disks.

use std::time::Duration;

use parking_lot::Mutex;

/// Before anything is measured, it is as if this much had been loaded on a fast machine.
const ASSUMED: (u64, Duration) = (32_000_000, Duration::from_micros(12_800));

/// The bytes that have been loaded, and the time that they took.
#[derive(Debug)]
pub(super) struct LoadSpeed(Mutex<(u64, Duration)>);

impl Default for LoadSpeed {
    fn default() -> Self {
        Self(Mutex::new(ASSUMED))
    }
}

impl LoadSpeed {
    pub fn record(&self, bytes: usize, time: Duration) {
        let mut total = self.0.lock();
        *total = (total.0 + bytes as u64, total.1 + time);
    }

    pub fn nanos_per_byte(&self) -> f64 {
        let (bytes, time) = *self.0.lock();
        time.as_nanos() as f64 / bytes as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_loads_outweigh_the_assumption_and_small_ones_do_not() {
        let speed = LoadSpeed::default();
        speed.record(1000, Duration::from_micros(100));
        assert!((0.4..0.41).contains(&speed.nanos_per_byte()));
        speed.record(1_000_000_000, Duration::from_secs(3));
        assert!((2.9..3.0).contains(&speed.nanos_per_byte()));
    }
}
