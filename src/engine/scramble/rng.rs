//! Random numbers that are the same in every release.

use std::ops::RangeInclusive;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::puzzle::solvability::permute;

/// ChaCha8, keyed by the seed, with a stream for each board. Only its raw words are used, since
/// `rand` may change how it samples.
pub(super) struct SeededRng(ChaCha8Rng);

impl SeededRng {
    pub fn new(seed: u64, index: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(index);
        Self(generator)
    }

    /// Uniform in `0..bound`.
    pub fn below(&mut self, bound: usize) -> usize {
        let bound = bound as u64;
        loop {
            let word = self.0.next_u64();
            if word < u64::MAX - u64::MAX % bound {
                return (word % bound) as usize;
            }
        }
    }

    /// Uniform in a range that is not empty. A range of one number takes nothing from the stream.
    pub fn within(&mut self, range: RangeInclusive<u64>) -> u64 {
        match (range.end() - range.start()).min(u32::MAX.into()) {
            0 => *range.start(),
            more => range.start() + self.below(more as usize + 1) as u64,
        }
    }

    pub fn permute<T>(&mut self, items: &mut [T]) {
        permute(items, &mut |bound| self.below(bound));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_words_are_those_of_the_chacha8_test_vector() {
        let expected = [0x3e, 0x00, 0xef, 0x2f, 0x89, 0x5f, 0x40, 0xd6];
        assert_eq!(SeededRng::new(0, 0).0.next_u64().to_le_bytes(), expected);
    }
}
