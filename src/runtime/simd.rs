//! Vector instructions, chosen at run time, and prefetching.

#![allow(unsafe_code, reason = "instructions that the compiler may not assume")]

/// One vector register of bytes. IDA* keeps the slack of each partition in one lane.
pub(crate) type Lanes = [u8; 32];

/// An instruction set. Holding a value proves that this processor has it.
pub(crate) trait Cpu: Copy + Send + Sync + 'static {
    /// Runs `work`, which must be `#[inline(always)]`, compiled for this instruction set.
    fn run<T>(self, work: impl FnOnce() -> T) -> T;

    /// Subtracts 1 from each lane whose bit is set in `mask`.
    fn decrement(self, lanes: &mut Lanes, mask: u32);

    /// A mask of the lanes that hold at most `limit`.
    fn at_most(self, lanes: &Lanes, limit: u8) -> u32;
}

/// Any processor.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Cpu for Portable {
    #[inline(always)]
    fn run<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn decrement(self, lanes: &mut Lanes, mask: u32) {
        for (index, lane) in lanes.iter_mut().enumerate() {
            *lane -= (mask >> index & 1) as u8;
        }
    }

    #[inline(always)]
    fn at_most(self, lanes: &Lanes, limit: u8) -> u32 {
        // Eight lanes at a time: the product gathers their flags in its highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let flags = lanes.map(|lane| u8::from(lane <= limit));
        let gather = |&eight| (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u32;
        flags.as_chunks().0.iter().map(gather).rfold(0, |found, eight| found << 8 | eight)
    }
}

/// The best instruction set of this architecture, if this processor has it.
#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn vector_cpu() -> Option<Portable> {
    None
}

#[cfg(target_arch = "x86_64")]
pub(crate) use x86::vector_cpu;

/// Runs `work`, which must be `#[inline(always)]`, compiled for this processor's best instructions.
#[inline(always)]
pub(crate) fn run_fastest<T>(work: impl FnOnce() -> T) -> T {
    match vector_cpu() {
        Some(cpu) => cpu.run(work),
        None => work(),
    }
}

/// Starts to fetch `value` from memory.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let address = std::ptr::from_ref(value);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a hint with no effect on the program; SSE is part of the baseline.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a hint with no effect on the program.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    let _ = address;
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Cpu, Lanes};

    /// AVX2, with the bit-counting instructions that came with it.
    #[derive(Clone, Copy)]
    pub(crate) struct Avx2(());

    /// The best instruction set of this architecture, if this processor has it.
    pub(crate) fn vector_cpu() -> Option<Avx2> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Avx2(()))
    }

    impl Cpu for Avx2 {
        #[inline(always)]
        fn run<T>(self, work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_features<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: `self` exists only where the features were detected.
            unsafe { with_features(work) }
        }

        #[inline(always)]
        fn decrement(self, lanes: &mut Lanes, mask: u32) {
            const BYTES: i64 = 0x0101_0101_0101_0101;
            // SAFETY: `self` exists only where the features were detected.
            unsafe {
                // Lane i picks byte i / 8 of `chosen`, and tests bit i % 8 of it.
                let byte = _mm256_setr_epi64x(0, BYTES, 2 * BYTES, 3 * BYTES);
                let bit = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
                let picked = _mm256_shuffle_epi8(_mm256_set1_epi32(mask as i32), byte);
                let minus_one = _mm256_cmpeq_epi8(_mm256_and_si256(picked, bit), bit);
                *lanes = bytemuck::cast(_mm256_add_epi8(bytemuck::cast(*lanes), minus_one));
            }
        }

        #[inline(always)]
        fn at_most(self, lanes: &Lanes, limit: u8) -> u32 {
            // SAFETY: `self` exists only where the features were detected.
            unsafe {
                let excess =
                    _mm256_subs_epu8(bytemuck::cast(*lanes), _mm256_set1_epi8(limit as i8));
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(excess, _mm256_setzero_si256())) as u32
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn check(cpu: impl Cpu) {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..1000 {
            let before: Lanes = std::array::from_fn(|_| random.random_range(1..=u8::MAX));
            let (mut after, mask, limit) = (before, random.random(), random.random());
            cpu.decrement(&mut after, mask);
            let found = cpu.at_most(&after, limit);
            for lane in 0..before.len() {
                assert_eq!(u32::from(before[lane] - after[lane]), mask >> lane & 1);
                assert_eq!(found >> lane & 1 == 1, after[lane] <= limit);
            }
        }
    }

    #[test]
    fn every_instruction_set_treats_each_lane_alike() {
        check(Portable);
        vector_cpu().into_iter().for_each(check);
    }
}
