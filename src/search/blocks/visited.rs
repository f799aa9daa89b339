//! The states of the last three layers of a breadth-first search.
//!
//! Moves can be undone, so a child of a state in layer d lies in layer d - 1, d or d + 1. Older
//! layers are never needed to recognise a duplicate (frontier search: Korf and others, 2005).

use std::sync::Arc;

use super::encoding::Key;
use crate::runtime::simd::prefetch;
use crate::runtime::{HugePages, MemoryBudget, Reservation};

/// The budget has refused more memory.
pub(super) struct OutOfMemory;

/// Some states of one layer.
pub(super) struct Chunk<const N: usize> {
    pub keys: Vec<Key<N>>,
    _reservation: Option<Reservation>,
}

/// The states whose hashes have the same lowest bits. Threads seldom want the same shard, and
/// rebuilding one is quick.
pub(super) struct Shard<const N: usize> {
    /// A hash table with linear probing. It has the three layers, and perhaps older states.
    slots: Slots<N>,
    used: usize,
    max_used: usize,
    previous: [Arc<Chunk<N>>; 2],
    /// The layer that is being generated.
    next: Vec<Key<N>>,
    memory: MemoryBudget,
    next_memory: Reservation,
}

/// Folded multiplication, so that both the high and the low bits depend on the whole key.
#[inline(always)]
pub(super) fn hash<const N: usize>(key: &Key<N>) -> u64 {
    key.iter().fold(0, |hash: u64, word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

impl<const N: usize> Shard<N> {
    pub fn new(memory: &MemoryBudget) -> Self {
        let empty = Arc::new(Chunk { keys: Vec::new(), _reservation: None });
        Self {
            slots: Slots::None,
            used: 0,
            max_used: 0,
            previous: [empty.clone(), empty],
            next: Vec::new(),
            memory: memory.clone(),
            next_memory: memory.empty_reservation(),
        }
    }

    /// Adds those of `keys` that are new to the next layer, and returns them.
    pub fn insert(&mut self, keys: &[Key<N>]) -> Result<&[Key<N>], OutOfMemory> {
        self.make_room(keys.len())?;
        let (first, slots) = (self.next.len(), self.slots.as_mut());
        if size_of_val(slots) > 32 << 10 {
            keys.iter().for_each(|key| prefetch(&slots[first_slot(key, slots.len())]));
        }
        for keys in keys.chunks(64) {
            // Whether a key is new cannot be predicted, so no branch or address waits for that.
            let mut are_new =
                keys.iter().rfold(0_u64, |new, key| new << 1 | u64::from(put(slots, key)));
            while are_new != 0 {
                self.next.push(keys[are_new.trailing_zeros() as usize]);
                are_new &= are_new - 1;
            }
        }
        self.used += self.next.len() - first;
        Ok(&self.next[first..])
    }

    /// Ends the layer that is being generated, and returns it.
    pub fn finish_layer(&mut self) -> Arc<Chunk<N>> {
        let mut keys = std::mem::take(&mut self.next);
        keys.shrink_to_fit();
        let mut reservation =
            std::mem::replace(&mut self.next_memory, self.memory.empty_reservation());
        let _ = reservation.resize(size_of_val(&keys[..]) as u64);
        self.previous.swap(0, 1);
        self.previous[1] = Arc::new(Chunk { keys, _reservation: Some(reservation) });
        self.previous[1].clone()
    }

    fn make_room(&mut self, more: usize) -> Result<(), OutOfMemory> {
        if self.next.len() + more > self.next.capacity() {
            let capacity = (self.next.len() + more).max(self.previous[1].keys.len()) * 5 / 4;
            if !self.next_memory.resize((capacity * size_of::<Key<N>>()) as u64) {
                return Err(OutOfMemory);
            }
            self.next.reserve_exact(capacity - self.next.len());
        }
        if self.used + more > self.max_used { self.rebuild(more) } else { Ok(()) }
    }

    /// Empties the table of older layers, and enlarges it if the three need that.
    fn rebuild(&mut self, more: usize) -> Result<(), OutOfMemory> {
        let layers = [&self.previous[0].keys, &self.previous[1].keys, &self.next];
        self.used = layers.iter().map(|keys| keys.len()).sum();
        // A sparse table is faster, until memory gets short.
        let is_short = self.memory.used() > self.memory.limit() / 2;
        let (growth, max_load) = if is_short { (1.2, 0.75) } else { (2.0, 0.4) };
        let wanted = ((self.used + more).max(64) as f64 * growth / max_load) as usize;
        if wanted * 7 / 8 > self.slots.as_mut().len() {
            (self.slots, self.max_used) = (Slots::None, 0);
            self.slots = Slots::empty(wanted, &self.memory).ok_or(OutOfMemory)?;
        } else {
            self.slots.as_mut().fill([0; N]);
        }
        let slots = self.slots.as_mut();
        self.max_used = (slots.len() as f64 * max_load) as usize;
        for keys in layers.into_iter().flat_map(|keys| keys.chunks(64)) {
            keys.iter().for_each(|key| prefetch(&slots[first_slot(key, slots.len())]));
            keys.iter().for_each(|key| _ = put(slots, key));
        }
        Ok(())
    }
}

/// The memory of a hash table. Small ones are on the heap, since mapping them costs system calls.
enum Slots<const N: usize> {
    None,
    Small { keys: Vec<Key<N>>, _reservation: Reservation },
    Large(HugePages),
}

impl<const N: usize> Slots<N> {
    fn empty(count: usize, memory: &MemoryBudget) -> Option<Self> {
        const MAX_SMALL_BYTES: usize = 256 << 10;
        match count * size_of::<Key<N>>() {
            bytes @ ..=MAX_SMALL_BYTES => {
                let _reservation = memory.reserve(bytes as u64)?;
                Some(Self::Small { keys: vec![[0; N]; count], _reservation })
            }
            _ => HugePages::zeroed(N * count, memory).map(Self::Large),
        }
    }

    fn as_mut(&mut self) -> &mut [Key<N>] {
        match self {
            Self::None => &mut [],
            Self::Small { keys, .. } => keys,
            Self::Large(pages) => pages.words_mut().as_chunks_mut().0,
        }
    }
}

/// Scales the high bits of the hash to the table's size.
#[inline(always)]
fn first_slot<const N: usize>(key: &Key<N>, slots: usize) -> usize {
    ((u128::from(hash(key)) * slots as u128) >> 64) as usize
}

/// Returns whether the key is new. The table must have an empty slot.
#[inline(always)]
fn put<const N: usize>(slots: &mut [Key<N>], key: &Key<N>) -> bool {
    let mut index = first_slot(key, slots.len());
    loop {
        let slot = &mut slots[index];
        let difference = slot.iter().zip(key).fold(0, |bits, (a, b)| bits | a ^ b);
        if difference.min(slot[0]) == 0 {
            return std::mem::replace(slot, *key)[0] == 0;
        }
        index = if index + 1 == slots.len() { 0 } else { index + 1 };
    }
}
