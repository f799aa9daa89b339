//! Every state that a search has generated, packed, with its parent and its smallest g so far.
//!
//! The records lie in chunks and the hash index in shards, so that growing never takes long and
//! the reservation stays close to the memory in use.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::context::SearchContext;
use super::state_space::{StateSpace, Vertex};
use crate::runtime::Reservation;

pub(super) type StateId = u32;

const SHARDS: usize = 1 << 10;
const WORDS_PER_CHUNK: usize = 1 << 16;

/// Bytes for each state besides its record. A bucket of the index takes 8 + 1 bytes, and just after
/// a shard has doubled, 7/16 of its buckets are in use: 9 * 16 / 7 = 21. An entry of the open list
/// takes 8 bytes, in a vector that is a little over half full at worst: 15.
const OVERHEAD_PER_STATE: usize = 21 + 15;

/// Freeing more bytes than this takes milliseconds.
const SLOW_TO_FREE: u64 = 16 << 20;

pub(super) struct StateRegistry {
    vertex_bits: usize,
    vertices_per_word: usize,
    /// A record is one word for the parent and g, and then the packed state.
    record_words: usize,
    /// A chunk holds `1 << chunk_bits` records.
    chunk_bits: u32,
    chunks: Vec<Vec<u64>>,
    /// Ids, each with 32 bits of its hash, so that a shard can grow without reading the records.
    index: Vec<HashTable<(StateId, u32)>>,
    count: usize,
    /// How many states the reservation covers.
    capacity: usize,
    reservation: Option<Reservation>,
    /// Scratch space for the packed state that is being looked up.
    key: Vec<u64>,
}

impl StateRegistry {
    pub fn new(space: &StateSpace, context: &SearchContext) -> Self {
        let vertex_bits = (space.vertex_count().max(2) - 1).ilog2() as usize + 1;
        let vertices_per_word = 64 / vertex_bits;
        let record_words = 1 + space.start.len().div_ceil(vertices_per_word);
        Self {
            vertex_bits,
            vertices_per_word,
            record_words,
            chunk_bits: (WORDS_PER_CHUNK / record_words).ilog2(),
            chunks: Vec::new(),
            index: std::iter::repeat_with(HashTable::new).take(SHARDS).collect(),
            count: 0,
            capacity: 0,
            reservation: Some(context.memory.empty_reservation()),
            key: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.count == self.capacity
    }

    /// Reserves memory for more states, and says whether it could. The capacity starts at 4 and
    /// doubles, by at most one chunk at a time, so a small search reserves little.
    pub async fn grow(&mut self, context: &mut SearchContext) -> bool {
        let capacity = self.capacity + self.capacity.clamp(4, 1 << self.chunk_bits);
        let bytes = self.bytes(capacity);
        if capacity <= StateId::MAX as usize
            && let Some(reservation) = &mut self.reservation
            && context.resize(reservation, bytes).await
        {
            self.capacity = capacity;
        }
        !self.is_full()
    }

    /// Records that `state` is `g` moves from the start, by way of `parent`, unless it is known
    /// with a g that is no greater. The registry must not be full.
    pub fn relax(&mut self, state: &[Vertex], parent: StateId, g: u32) -> Option<StateId> {
        let pack = |vertices: &[Vertex]| {
            vertices.iter().rfold(0, |word, &vertex| word << self.vertex_bits | u64::from(vertex))
        };
        self.key.clear();
        self.key.extend(state.chunks(self.vertices_per_word).map(pack));
        let hash = FxBuildHasher.hash_one(bytemuck::cast_slice::<_, u8>(&self.key));
        let (shard, tag) = ((hash >> 32) as usize % SHARDS, hash as u32);
        let spread = |tag: u32| u64::from(tag) << 32 | u64::from(tag);

        let (words, chunk_bits) = (self.record_words, self.chunk_bits);
        let locate =
            |id: StateId| ((id >> chunk_bits) as usize, (id as usize % (1 << chunk_bits)) * words);
        let is_state = |&(id, known): &(StateId, u32)| {
            let (chunk, first) = locate(id);
            known == tag && self.chunks[chunk][first + 1..first + words] == self.key
        };
        let header = u64::from(parent) << 32 | u64::from(g);
        Some(match self.index[shard].entry(spread(tag), is_state, |&(_, tag)| spread(tag)) {
            Entry::Occupied(entry) => {
                let (id, (chunk, first)) = (entry.get().0, locate(entry.get().0));
                let known = &mut self.chunks[chunk][first];
                if *known as u32 <= g {
                    return None;
                }
                *known = header;
                id
            }
            Entry::Vacant(entry) => {
                let id = self.count as StateId;
                entry.insert((id, tag));
                self.count += 1;
                let (chunk, _) = locate(id);
                self.chunks.resize_with(chunk + 1, Vec::new);
                if self.chunks[chunk].len() == self.chunks[chunk].capacity() {
                    // Allocate no more than is reserved.
                    let reserved = (self.capacity - id as usize) * words;
                    let left_in_chunk = (words << chunk_bits) - self.chunks[chunk].len();
                    self.chunks[chunk].reserve_exact(reserved.min(left_in_chunk));
                }
                self.chunks[chunk].push(header);
                self.chunks[chunk].extend(&self.key);
                id
            }
        })
    }

    pub fn g(&self, id: StateId) -> u32 {
        self.record(id)[0] as u32
    }

    pub fn parent(&self, id: StateId) -> StateId {
        (self.record(id)[0] >> 32) as StateId
    }

    pub fn unpack(&self, id: StateId, state: &mut [Vertex]) {
        let (bits, words) = (self.vertex_bits, &self.record(id)[1..]);
        for (vertices, &word) in state.chunks_mut(self.vertices_per_word).zip(words) {
            for (index, vertex) in vertices.iter_mut().enumerate() {
                *vertex = (word >> (index * bits) & ((1 << bits) - 1)) as Vertex;
            }
        }
    }

    /// Frees the memory a little at a time, so that no slice runs long.
    pub async fn release(mut self, context: &mut SearchContext) {
        while self.chunks.pop().is_some() {
            context.counter.spend(256).await;
        }
        while let Some(shard) = self.index.pop() {
            context.counter.spend(shard.len() / 256).await;
        }
        self.capacity = 0;
    }

    fn record(&self, id: StateId) -> &[u64] {
        let first = id as usize % (1 << self.chunk_bits) * self.record_words;
        &self.chunks[(id >> self.chunk_bits) as usize][first..first + self.record_words]
    }

    fn bytes(&self, states: usize) -> u64 {
        states as u64 * (8 * self.record_words + OVERHEAD_PER_STATE) as u64
    }
}

impl Drop for StateRegistry {
    /// Whoever cancels a search should not have to wait for gigabytes to be unmapped.
    fn drop(&mut self) {
        if self.bytes(self.capacity) > SLOW_TO_FREE {
            let parts =
                (self.chunks.split_off(0), self.index.split_off(0), self.reservation.take());
            // If there is no thread to be had, the parts are dropped here.
            let _ = std::thread::Builder::new().spawn(move || drop(parts));
        }
    }
}
