//! How wide a beam may be, if it is to end just before the time limit.

use std::time::Duration;

/// Sets width = the boards that can be expanded in the remaining time / the remaining layers.
///
/// It measures speed on the job's clock, which allows for whatever else shares the threads.
pub(super) struct WidthController {
    /// The moves that the route is likely to have.
    expected_moves: usize,
    /// The time that was left, and the boards that were expanded, when last measured.
    left: Duration,
    expanded: u64,
}

impl WidthController {
    /// A narrower beam is stuck so often that it gains less in the same time.
    pub const MIN_WIDTH: usize = 3;

    pub fn new(expected_moves: usize, left: Duration) -> Self {
        Self { expected_moves, left, expanded: 0 }
    }

    /// A new width, each time that a sixteenth of the remaining time has passed.
    pub fn width(&mut self, left: Duration, expanded: u64, moves: usize) -> Option<usize> {
        /// A beam that ends late gains nothing.
        const MARGIN: f64 = 0.9;
        let spent = self.left.checked_sub(left).filter(|&spent| spent > self.left / 16)?;
        let affordable = (expanded - self.expanded) as f64 * left.div_duration_f64(spent) * MARGIN;
        (self.left, self.expanded) = (left, expanded);
        let layers = self.expected_moves.saturating_sub(moves) + self.expected_moves / 32 + 1;
        Some((affordable as usize / layers).max(Self::MIN_WIDTH))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time left after a beam of 200 layers that starts far too wide, given its speed.
    fn left_after(boards_per_second: impl Fn(usize) -> f64) -> Duration {
        let (mut left, mut expanded, mut width) = (Duration::from_secs(10), 0, 100_000);
        let mut controller = WidthController::new(200, left);
        for moves in 0..200 {
            width = controller.width(left, expanded, moves).unwrap_or(width);
            expanded += width as u64;
            left = left
                .saturating_sub(Duration::from_secs_f64(width as f64 / boards_per_second(moves)));
        }
        left
    }

    #[test]
    fn a_beam_ends_shortly_before_the_limit_even_if_it_slows_down() {
        for slowed in [1e6, 2e5] {
            let left = left_after(|moves| if moves < 150 { 1e6 } else { slowed });
            assert!((0.01..1.0).contains(&left.as_secs_f64()), "{left:?}");
        }
    }
}
