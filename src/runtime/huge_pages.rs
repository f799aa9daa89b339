//! Memory for large tables.

use memmap2::MmapMut;

use super::coroutine::yield_now;
use super::memory_budget::{MemoryBudget, Reservation};

/// Zeroed words, within the budget and on huge pages where the system has them: look-ups are
/// random, so with small pages nearly each one would miss the TLB as well as the cache.
pub(crate) struct HugePages {
    map: MmapMut,
    len: usize,
    _reservation: Reservation,
}

const HUGE_PAGE: usize = 2 << 20;

impl HugePages {
    pub fn zeroed(words: usize, memory: &MemoryBudget) -> Option<Self> {
        let len = words.checked_mul(size_of::<u64>())?;
        let mapped = if len < HUGE_PAGE / 2 { len } else { len.next_multiple_of(HUGE_PAGE) };
        let _reservation = memory.reserve(mapped as u64)?;
        let map = MmapMut::map_anon(mapped).ok()?;
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage); // The kernel may decline.
        Some(Self { map, len, _reservation })
    }

    /// Faults the pages in one at a time. Scattered writes would fault them all within one slice.
    pub async fn touch(&mut self) {
        for chunk in self.bytes_mut().chunks_mut(HUGE_PAGE) {
            chunk[0] = 0;
            yield_now().await;
        }
    }

    /// The bytes and the zeros after them, which spares the hot loop a bounds check.
    #[inline(always)]
    pub fn mapped(&self) -> &[u8] {
        &self.map
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.map[..self.len]
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.map[..self.len]
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(self.bytes_mut())
    }
}
