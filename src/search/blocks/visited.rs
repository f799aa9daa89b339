//! The states of the last three layers of a breadth-first search.
//!
//! Moves can be undone, so a child of a state in layer d lies in layer d - 1, d or d + 1. Older
//! layers are never needed to recognise a duplicate (frontier search: Korf and others, 2005).

use std::sync::Arc;

use super::encoding::Key;
use crate::runtime::simd::prefetch;
use crate::runtime::{MemoryBudget, Reservation};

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
    slots: Vec<Key<N>>,
    used: usize,
    previous: [Arc<Chunk<N>>; 2],
    /// The layer that is being generated.
    next: Vec<Key<N>>,
    memory: MemoryBudget,
    slot_memory: Reservation,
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
            slots: Vec::new(),
            used: 0,
            previous: [empty.clone(), empty],
            next: Vec::new(),
            memory: memory.clone(),
            slot_memory: memory.empty_reservation(),
            next_memory: memory.empty_reservation(),
        }
    }

    /// Adds those of `keys` that are new to the next layer, and returns them.
    pub fn insert(&mut self, keys: &[Key<N>]) -> Result<&[Key<N>], OutOfMemory> {
        self.make_room(keys.len())?;
        let (first, mut len) = (self.next.len(), self.next.len());
        self.next.resize(first + keys.len(), [0; N]);
        let (slots, next) = (&mut self.slots[..], &mut self.next[..]);
        if size_of_val(slots) > 16 << 10 {
            keys.iter().for_each(|key| prefetch(&slots[first_slot(key, slots.len())]));
        }
        for key in keys {
            // Whether a key is new cannot be predicted, so both cases take the same way.
            next[len] = *key;
            len += usize::from(put(slots, key));
        }
        self.next.truncate(len);
        self.used += len - first;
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
        let resize = |reservation: &mut Reservation, keys: usize| {
            reservation.resize((keys * size_of::<Key<N>>()) as u64).then_some(()).ok_or(OutOfMemory)
        };
        if self.next.len() + more > self.next.capacity() {
            let capacity = (self.next.len() + more).max(self.previous[1].keys.len()) * 5 / 4;
            resize(&mut self.next_memory, capacity)?;
            self.next.reserve_exact(capacity - self.next.len());
        }
        // A sparse table is faster, but a large one has to be dense.
        let slots_per_key = |keys: usize| if keys < 1 << 13 { 4.0 } else { 1.6 };
        if (self.used + more) as f64 * slots_per_key(self.used) <= self.slots.len() as f64 {
            return Ok(());
        }
        let layers = [&self.previous[0].keys, &self.previous[1].keys, &self.next];
        self.used = layers.iter().map(|keys| keys.len()).sum();
        let wanted = self.used + more;
        let slots = self.slots.len().max((wanted as f64 * slots_per_key(wanted) * 1.6) as usize);
        resize(&mut self.slot_memory, slots)?;
        if slots > self.slots.len() {
            self.slots = Vec::new();
        }
        self.slots.clear();
        self.slots.resize(slots, [0; N]);
        for keys in layers.into_iter().flat_map(|keys| keys.chunks(32)) {
            keys.iter().for_each(|key| prefetch(&self.slots[first_slot(key, slots)]));
            keys.iter().for_each(|key| _ = put(&mut self.slots, key));
        }
        Ok(())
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
