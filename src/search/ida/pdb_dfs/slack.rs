//! A small counter for each partition, bit-sliced, so that one operation serves all of them.

use std::array;

use crate::pdb::PartitionMask;

const BITS: usize = 6;

/// For each partition p, (f_limit - g - h_p) / 2: how many more moves may raise h_p. Bit p of
/// element i is bit i of that number.
#[derive(Clone, Copy, Default)]
pub(super) struct Slack([PartitionMask; BITS]);

impl Slack {
    pub const MAX: u64 = (1 << BITS) - 1;

    /// Gives a value to a partition whose slack is still 0.
    pub fn set(&mut self, partition: usize, slack: u64) {
        for (bit, plane) in self.0.iter_mut().enumerate() {
            *plane |= (slack >> bit & 1) << partition;
        }
    }

    #[inline(always)]
    pub fn decrement(&mut self, partitions: PartitionMask) {
        let mut borrow = partitions;
        for plane in &mut self.0 {
            *plane ^= borrow;
            borrow &= *plane;
        }
    }

    #[inline(always)]
    pub fn increment_all(&mut self) {
        let mut carry = PartitionMask::MAX;
        for plane in &mut self.0 {
            *plane ^= carry;
            carry &= !*plane;
        }
    }

    /// The partitions whose slack is at most 0, 1, 2 and 3.
    #[inline(always)]
    pub fn at_most(&self) -> [PartitionMask; 4] {
        let [ones, twos, ref higher @ ..] = self.0;
        let small = !higher.iter().fold(0, |any, plane| any | plane);
        let larger = [ones | twos, twos, ones & twos, 0];
        array::from_fn(|slack| small & !larger[slack])
    }

    /// The least slack among `partitions`, of which there must be some.
    pub fn least(&self, mut partitions: PartitionMask) -> u64 {
        self.0.iter().rfold(0, |least, plane| {
            let all_have_bit = partitions & !plane == 0;
            if !all_have_bit {
                partitions &= !plane;
            }
            2 * least + u64::from(all_have_bit)
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_counts_like_plain_numbers() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for most in (0..Slack::MAX).cycle().take(500) {
            let mut plain: [u64; 64] = array::from_fn(|_| rng.random_range(most / 3..=most));
            let (mut slack, lowered, some) = (Slack::default(), rng.random(), rng.random());
            plain.iter().enumerate().for_each(|(partition, &it)| slack.set(partition, it));
            slack.increment_all();
            slack.decrement(lowered);
            (0..64).for_each(|partition| plain[partition] += 1 - (lowered >> partition & 1));
            let within = |limit| (0..64).map(|it| u64::from(plain[it] <= limit) << it).sum::<u64>();
            assert_eq!(slack.at_most(), [0, 1, 2, 3].map(within));
            let least = (0..64).filter(|it| some >> it & 1 == 1).map(|it| plain[it]).min();
            assert_eq!(Some(slack.least(some)), least);
        }
    }
}
