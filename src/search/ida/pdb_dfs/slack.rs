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
            *plane |= (slack as PartitionMask >> bit & 1) << partition;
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

    /// The partitions whose slack is at most 0, 1 and 2.
    #[inline(always)]
    pub fn at_most(&self) -> [PartitionMask; 3] {
        let [ones, twos, ref higher @ ..] = self.0;
        let small = !higher.iter().fold(0, |any, plane| any | plane);
        let larger = [ones | twos, twos, ones & twos];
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
    use crate::pdb::MAX_PARTITIONS;

    #[test]
    fn it_counts_like_plain_numbers() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for most in (0..Slack::MAX).cycle().take(500) {
            let mut plain: [u64; MAX_PARTITIONS] =
                array::from_fn(|_| rng.random_range(most / 3..=most));
            let (mut slack, lowered, some) = (Slack::default(), rng.random(), rng.random());
            plain.iter().enumerate().for_each(|(partition, &it)| slack.set(partition, it));
            slack.increment_all();
            slack.decrement(lowered);
            let all = || 0..MAX_PARTITIONS;
            all().for_each(|it| plain[it] += u64::from(lowered >> it & 1 == 0));
            let within = |limit| {
                all().map(|it| PartitionMask::from(plain[it] <= limit) << it).sum::<PartitionMask>()
            };
            assert_eq!(slack.at_most(), [0, 1, 2].map(within));
            let least = all().filter(|it| some >> it & 1 == 1).map(|it| plain[it]).min();
            assert_eq!(Some(slack.least(some)), least);
        }
    }
}
