//! Every state that a search has generated, packed, with its parent and its smallest g so far.
//!
//! The states lie in shards, by their hashes, so that threads seldom wait for each other and growing
//! never takes long.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::context::SearchContext;
use super::state_space::Vertex;
use crate::runtime::Reservation;

/// The index within a shard, times [`SHARDS`], plus the shard.
pub(crate) type StateId = u32;

const SHARDS: usize = 1 << 9;

/// Half of the ids, so that even the fullest shard has some left.
const MAX_STATES: usize = 1 << 31;

/// Bytes for each state besides its record. A bucket of the index takes 8 + 1 bytes, and just after
/// a shard has doubled, 7/16 of its buckets are in use: 9 * 16 / 7 = 21. An entry of the open list
/// takes 8 bytes, in a vector that is a little over half full at worst: 15.
const OVERHEAD_PER_STATE: usize = 21 + 15;

/// A shard's records grow by one part in this many.
const GROWTH: usize = 8;

/// Freeing more bytes than this takes milliseconds.
const SLOW_TO_FREE: u64 = 16 << 20;

pub(crate) struct StateRegistry {
    vertex_bits: usize,
    vertices_per_word: usize,
    /// A record is one word for the parent and g, and then the packed state.
    record_words: usize,
    shards: Vec<Mutex<Shard>>,
    /// How many more states the reservation covers.
    room: AtomicUsize,
    /// The reservation, and how many states it covers in all.
    reserved: Mutex<Option<(Reservation, usize)>>,
}

#[derive(Default)]
#[repr(align(64))]
struct Shard {
    records: Vec<u64>,
    /// Record numbers, each with 32 bits of its hash, so that the table grows without reading them.
    index: HashTable<(u32, u32)>,
}

/// A state as the registry keeps it.
#[derive(Default)]
pub(crate) struct PackedState {
    pub words: Vec<u64>,
    pub hash: u64,
}

impl StateRegistry {
    /// For states of `width` vertices, each below `vertex_count`.
    pub fn new(width: usize, vertex_count: usize, context: &SearchContext) -> Self {
        let vertex_bits = (vertex_count.max(2) - 1).ilog2() as usize + 1;
        let vertices_per_word = 64 / vertex_bits;
        Self {
            vertex_bits,
            vertices_per_word,
            record_words: 1 + width.div_ceil(vertices_per_word),
            shards: std::iter::repeat_with(Mutex::default).take(SHARDS).collect(),
            room: AtomicUsize::new(0),
            reserved: Mutex::new(Some((context.memory.empty_reservation(), 0))),
        }
    }

    /// Sets memory aside for `count` more states. If the budget or `max_bytes` does not allow that,
    /// the error is the number of bytes that the registry would need.
    pub fn claim(&self, count: usize, max_bytes: u64) -> Result<(), u64> {
        const MAX_GROWTH_WORDS: usize = 1 << 16;
        while self.room.fetch_update(Relaxed, Relaxed, |room| room.checked_sub(count)).is_err() {
            let mut reserved = self.reserved.lock();
            let (reservation, capacity) = reserved.as_mut().expect("it is taken only on drop");
            let more = count.max((*capacity).min(MAX_GROWTH_WORDS / self.record_words));
            let bytes = self.bytes(*capacity + more);
            if *capacity + more > MAX_STATES || bytes > max_bytes || !reservation.resize(bytes) {
                return Err(bytes);
            }
            *capacity += more;
            self.room.fetch_add(more, Relaxed);
        }
        Ok(())
    }

    pub fn pack(&self, state: &[Vertex], packed: &mut PackedState) {
        let pack = |vertices: &[Vertex]| {
            vertices.iter().rfold(0, |word, &vertex| word << self.vertex_bits | u64::from(vertex))
        };
        packed.words.clear();
        packed.words.extend(state.chunks(self.vertices_per_word).map(pack));
        packed.hash = FxBuildHasher.hash_one(bytemuck::cast_slice::<_, u8>(&packed.words));
    }

    /// Records that `state` is `g` moves from the start, by way of `parent`, unless it is known
    /// with a g that is no greater. The caller must have claimed room for it.
    pub fn relax(&self, state: &PackedState, parent: StateId, g: u32) -> Option<StateId> {
        let (shard, tag) = locate(state);
        let Shard { records, index } = &mut *self.shards[shard].lock();
        let (words, header) = (self.record_words, u64::from(parent) << 32 | u64::from(g));
        let is_state = |entry: &(u32, u32)| self.matches(records, *entry, state);
        let number = match index.entry(spread(tag), is_state, |&(_, tag)| spread(tag)) {
            Entry::Occupied(entry) => {
                let known = &mut records[entry.get().0 as usize * words];
                if *known as u32 <= g {
                    return None;
                }
                *known = header;
                entry.get().0
            }
            Entry::Vacant(entry) => {
                let number = records.len() / words;
                entry.insert((number as u32, tag));
                if records.len() == records.capacity() {
                    records.reserve_exact((number / GROWTH + 1) * words);
                }
                records.push(header);
                records.extend(&state.words);
                number as u32
            }
        };
        Some(number * SHARDS as u32 + shard as u32)
    }

    /// The g of `state`, if it is known.
    pub fn find(&self, state: &PackedState) -> Option<u32> {
        let (shard, tag) = locate(state);
        let Shard { records, index } = &*self.shards[shard].lock();
        let (number, _) = index.find(spread(tag), |entry| self.matches(records, *entry, state))?;
        Some(records[*number as usize * self.record_words] as u32)
    }

    /// Unpacks a state, and returns its parent and its g.
    pub fn read(&self, id: StateId, state: &mut [Vertex]) -> (StateId, u32) {
        let shard = self.shards[id as usize % SHARDS].lock();
        let record = &shard.records[id as usize / SHARDS * self.record_words..];
        let bits = self.vertex_bits;
        for (vertices, &word) in state.chunks_mut(self.vertices_per_word).zip(&record[1..]) {
            for (index, vertex) in vertices.iter_mut().enumerate() {
                *vertex = (word >> (index * bits) & ((1 << bits) - 1)) as Vertex;
            }
        }
        ((record[0] >> 32) as StateId, record[0] as u32)
    }

    /// Frees the memory a little at a time, so that no slice runs long.
    pub async fn release(mut self, context: &mut SearchContext) {
        while let Some(shard) = self.shards.pop() {
            let words = shard.into_inner().records.len();
            context.counter.spend(words / 256).await;
        }
        self.reserved.get_mut().take();
    }

    fn matches(&self, records: &[u64], (number, tag): (u32, u32), state: &PackedState) -> bool {
        let first = number as usize * self.record_words;
        tag == state.hash as u32 && records[first + 1..first + self.record_words] == state.words
    }

    fn bytes(&self, states: usize) -> u64 {
        let record = 8 * self.record_words;
        states as u64 * (record + record / GROWTH + OVERHEAD_PER_STATE) as u64
    }
}

/// The shard of a state, and its tag there.
fn locate(state: &PackedState) -> (usize, u32) {
    ((state.hash >> 32) as usize % SHARDS, state.hash as u32)
}

/// A hash for the index, which uses both the high and the low bits.
fn spread(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}

impl Drop for StateRegistry {
    /// Whoever cancels a search should not have to wait for gigabytes to be unmapped.
    fn drop(&mut self) {
        if let Some((reservation, capacity)) = self.reserved.get_mut().take() {
            let parts = (self.shards.split_off(0), reservation);
            if self.bytes(capacity) > SLOW_TO_FREE {
                // If there is no thread to be had, the parts are dropped here.
                let _ = std::thread::Builder::new().spawn(move || drop(parts));
            }
        }
    }
}
