//! Every state that a search has met, packed, with the best known way to it.
//!
//! It grows by small parts, so that no step takes long and the budget can be followed closely.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use super::Context;
use super::model::{Model, Spot};
use crate::runtime::Reservation;

pub(super) type Id = u32;

const SHARDS: usize = 1 << 10;
const WORDS_PER_CHUNK: usize = 1 << 16;

/// A state's share of the index just after it has doubled, and of the search's open list.
const OVERHEAD_PER_NODE: usize = 21 + 15;

/// Giving back more than this takes milliseconds.
const SLOW_TO_FREE: u64 = 16 << 20;

pub(super) struct Nodes {
    spot_bits: usize,
    spots_per_word: usize,
    /// A record is a word for the parent and the cost, and then the state.
    record_words: usize,
    chunk_bits: u32,
    chunks: Vec<Vec<u64>>,
    /// Ids, with the part of their hash that growing needs.
    index: Vec<HashTable<(Id, u32)>>,
    count: usize,
    /// How many the reservation covers.
    room: usize,
    reservation: Option<Reservation>,
    key: Vec<u64>,
}

impl Nodes {
    pub fn new(model: &Model, context: &Context) -> Self {
        let spot_bits = (model.spots().max(2) - 1).ilog2() as usize + 1;
        let spots_per_word = 64 / spot_bits;
        let record_words = 1 + model.start.len().div_ceil(spots_per_word);
        Self {
            spot_bits,
            spots_per_word,
            record_words,
            chunk_bits: (WORDS_PER_CHUNK / record_words).ilog2(),
            chunks: Vec::new(),
            index: std::iter::repeat_with(HashTable::new).take(SHARDS).collect(),
            count: 0,
            room: 0,
            reservation: Some(context.memory.empty_reservation()),
            key: Vec::new(),
        }
    }

    /// Whether the budget allows one more state.
    pub fn has_room(&mut self, context: &Context) -> bool {
        self.count < self.room || self.make_room(context).is_some()
    }

    /// Records that `state` is `cost` moves from the start, by way of `parent`, unless it was known
    /// to be no further. There must be room.
    pub fn offer(&mut self, state: &[Spot], parent: Id, cost: u32) -> Option<Id> {
        let pack = |spots: &[Spot]| {
            spots.iter().rfold(0, |word, &spot| word << self.spot_bits | u64::from(spot))
        };
        self.key.clear();
        self.key.extend(state.chunks(self.spots_per_word).map(pack));
        let hash = FxBuildHasher.hash_one(bytemuck::cast_slice::<_, u8>(&self.key));
        let (shard, check) = ((hash >> 32) as usize % SHARDS, hash as u32);
        let spread = |check: u32| u64::from(check) << 32 | u64::from(check);

        let (words, chunk_bits) = (self.record_words, self.chunk_bits);
        let place =
            |id: Id| ((id >> chunk_bits) as usize, (id as usize % (1 << chunk_bits)) * words);
        let is_state = |&(id, known): &(Id, u32)| {
            let (chunk, first) = place(id);
            known == check && self.chunks[chunk][first + 1..first + words] == self.key
        };
        let header = u64::from(parent) << 32 | u64::from(cost);
        Some(match self.index[shard].entry(spread(check), is_state, |&(_, check)| spread(check)) {
            Entry::Occupied(entry) => {
                let (id, (chunk, first)) = (entry.get().0, place(entry.get().0));
                let known = &mut self.chunks[chunk][first];
                if *known as u32 <= cost {
                    return None;
                }
                *known = header;
                id
            }
            Entry::Vacant(entry) => {
                let id = self.count as Id;
                entry.insert((id, check));
                self.count += 1;
                let (chunk, _) = place(id);
                self.chunks.resize_with(chunk + 1, Vec::new);

                self.chunks[chunk].push(header);
                self.chunks[chunk].extend(&self.key);
                id
            }
        })
    }

    pub fn cost(&self, id: Id) -> u32 {
        self.record(id)[0] as u32
    }

    pub fn parent(&self, id: Id) -> Id {
        (self.record(id)[0] >> 32) as Id
    }

    pub fn unpack(&self, id: Id, state: &mut [Spot]) {
        for (spots, &word) in state.chunks_mut(self.spots_per_word).zip(&self.record(id)[1..]) {
            for (place, spot) in spots.iter_mut().enumerate() {
                *spot = (word >> (place * self.spot_bits) & ((1 << self.spot_bits) - 1)) as Spot;
            }
        }
    }

    /// Gives the memory back, a little at a time.
    pub async fn release(mut self, context: &mut Context) {
        while self.chunks.pop().is_some() {
            context.pace.spend(256).await;
        }
        while let Some(shard) = self.index.pop() {
            context.pace.spend(shard.len() / 256).await;
        }
        self.room = 0;
    }

    fn record(&self, id: Id) -> &[u64] {
        let first = id as usize % (1 << self.chunk_bits) * self.record_words;
        &self.chunks[(id >> self.chunk_bits) as usize][first..first + self.record_words]
    }

    fn bytes(&self, nodes: usize) -> u64 {
        nodes as u64 * (8 * self.record_words + OVERHEAD_PER_NODE) as u64
    }

    fn make_room(&mut self, context: &Context) -> Option<()> {
        let room = self.room + self.room.clamp(4, 1 << self.chunk_bits);
        let bytes = self.bytes(room);
        let fits = room <= Id::MAX as usize && bytes <= context.allowance;
        (fits && self.reservation.as_mut()?.resize(bytes)).then(|| self.room = room)
    }
}

impl Drop for Nodes {
    /// Whoever cancels a search should not have to wait for gigabytes to be unmapped.
    fn drop(&mut self) {
        if self.bytes(self.room) > SLOW_TO_FREE {
            let parts =
                (self.chunks.split_off(0), self.index.split_off(0), self.reservation.take());
            // If there is no thread to be had, the parts are dropped here.
            let _ = std::thread::Builder::new().spawn(move || drop(parts));
        }
    }
}
