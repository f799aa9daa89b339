//! Vector instructions, chosen at run time, and prefetching.

#![allow(unsafe_code, reason = "instructions that the compiler may not assume")]

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

/// An instruction set. Holding a value proves that this processor has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cpu(InstructionSet);

#[derive(Clone, Copy, Debug)]
enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Cpu {
    /// The instruction sets of this processor, from the slowest to the fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let vector = {
            let avx2 = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            let avx512 = avx2
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vbmi")
                && is_x86_feature_detected!("avx512vpopcntdq");
            [avx2.then_some(InstructionSet::Avx2), avx512.then_some(InstructionSet::Avx512)]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let vector = [None];
        std::iter::once(InstructionSet::Portable).chain(vector.into_iter().flatten()).map(Self)
    }

    pub fn fastest() -> Self {
        Self::available().last().expect("the portable one")
    }

    /// Runs `work`, which must be `#[inline(always)]`, compiled for this instruction set. Its
    /// argument is a constant there, so the methods below cost no branch.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce(Self) -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce(Cpu) -> T) -> T {
            work(Cpu(InstructionSet::Avx2))
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "bmi1,bmi2,popcnt,avx512vl,avx512dq,avx512vbmi,avx512vpopcntdq")]
        fn with_avx512<T>(work: impl FnOnce(Cpu) -> T) -> T {
            work(Cpu(InstructionSet::Avx512))
        }

        match self.0 {
            InstructionSet::Portable => work(Self(InstructionSet::Portable)),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `self` exists only where its features were detected.
            InstructionSet::Avx2 => unsafe { with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            InstructionSet::Avx512 => unsafe { with_avx512(work) },
        }
    }

    /// `table[index]` for each of `indices`, which must be below 32.
    #[inline(always)]
    pub fn shuffle(self, table: &[u8; 32], indices: [u8; 8]) -> [u8; 8] {
        match self.0 {
            InstructionSet::Portable => indices.map(|index| table[usize::from(index % 32)]),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `self` exists only where its features were detected.
            InstructionSet::Avx2 => unsafe {
                let indices = _mm_cvtsi64_si128(i64::from_le_bytes(indices));
                let [low, high]: [__m128i; 2] = bytemuck::cast(*table);
                let (low, high) = (_mm_shuffle_epi8(low, indices), _mm_shuffle_epi8(high, indices));
                // The blend tests bit 7, and bit 4 of an index tells the halves apart.
                _mm_cvtsi128_si64(_mm_blendv_epi8(low, high, _mm_slli_epi16::<3>(indices)))
                    .to_le_bytes()
            },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            InstructionSet::Avx512 => unsafe {
                let indices = _mm256_set1_epi64x(i64::from_le_bytes(indices));
                let found = _mm256_permutexvar_epi8(indices, bytemuck::cast(*table));
                _mm256_extract_epi64::<0>(found).to_le_bytes()
            },
        }
    }

    /// The first index of `value` in `bytes`, or 32 if there is none.
    #[inline(always)]
    pub fn position(self, bytes: &[u8; 32], value: u8) -> usize {
        match self.0 {
            InstructionSet::Portable => {
                let indices: [u8; 32] = std::array::from_fn(|index| index as u8);
                let matches = bytes.iter().zip(indices);
                let found = matches.map(|(&byte, index)| if byte == value { index } else { 32 });
                found.fold(32, u8::min).into()
            }
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `self` exists only where its features were detected.
            InstructionSet::Avx2 | InstructionSet::Avx512 => unsafe {
                let equal =
                    _mm256_cmpeq_epi8(bytemuck::cast(*bytes), _mm256_set1_epi8(value as i8));
                _mm256_movemask_epi8(equal).trailing_zeros() as usize
            },
        }
    }
}

/// Starts to fetch `value` from memory into the second-level cache, which can wait for about three
/// times as many lines at once as the first level.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    let address = std::ptr::from_ref(value);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a hint with no effect on the program; SSE is part of the baseline.
    unsafe {
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a hint with no effect on the program.
    unsafe {
        std::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly));
    }
    let _ = address;
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_plain_result() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for (cpu, _) in itertools::iproduct!(Cpu::available().collect::<Vec<_>>(), 0..1000) {
            let (table, value): ([u8; 32], u8) = (random.random(), random.random());
            let indices = [(); 8].map(|()| random.random_range(0..32));
            assert_eq!(cpu.shuffle(&table, indices), indices.map(|it| table[usize::from(it)]));
            let position = table.iter().position(|&byte| byte == value);
            assert_eq!(cpu.position(&table, value), position.unwrap_or(32));
        }
    }
}
