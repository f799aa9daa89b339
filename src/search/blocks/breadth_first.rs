//! Breadth-first search, one layer at a time, on any number of threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::encoding::{Encoding, Key};
use super::expander::Expander;
use super::visited::{Chunk, OutOfMemory, Shard, hash};
use crate::runtime::MemoryBudget;
use crate::search::astar::context::SearchContext;

/// The size of a layer from which a search has so many shards. With one, it also has one thread.
const SHARDS: [(usize, usize); 3] = [(1 << 12, 8), (1 << 19, 64), (1 << 22, 512)];

/// The states that a thread takes at a time.
const BATCH: usize = 512;

/// The states at one distance from the sources.
#[derive(Clone, Default)]
pub(super) struct Layer<const N: usize>(Vec<Arc<Chunk<N>>>);

impl<const N: usize> Layer<N> {
    pub fn len(&self) -> usize {
        self.0.iter().map(|chunk| chunk.keys.len()).sum()
    }

    pub fn batches(&self) -> Vec<&[Key<N>]> {
        self.0.iter().flat_map(|chunk| chunk.keys.chunks(BATCH)).collect()
    }
}

pub(super) struct BreadthFirst<const N: usize> {
    encoding: Arc<Encoding<N>>,
    shards: Arc<[Mutex<Shard<N>>]>,
    memory: MemoryBudget,
    expander: Expander<N>,
    previous: Layer<N>,
    pub layer: Layer<N>,
    /// The distance of `layer` from the sources.
    pub depth: u32,
    /// The goal states in `layer`.
    pub goals: Vec<Key<N>>,
}

/// What the threads share while they generate one layer.
struct Expansion<const N: usize> {
    encoding: Arc<Encoding<N>>,
    shards: Arc<[Mutex<Shard<N>>]>,
    parents: Layer<N>,
    /// The chunk and the first index of each batch of the parents.
    batches: Vec<(usize, usize)>,
    taken: AtomicUsize,
    goals: Mutex<Vec<Key<N>>>,
    stops_at_goal: bool,
    is_out_of_memory: AtomicBool,
}

impl<const N: usize> BreadthFirst<N> {
    pub fn new(
        encoding: &Arc<Encoding<N>>,
        sources: &[Key<N>],
        context: &SearchContext,
    ) -> Result<Self, OutOfMemory> {
        let memory = context.memory.share(context.max_bytes);
        let mut shard = Shard::new(&memory);
        shard.insert(sources)?;
        Ok(Self {
            encoding: encoding.clone(),
            previous: Layer::default(),
            layer: Layer(vec![shard.finish_layer()]),
            shards: [Mutex::new(shard)].into(),
            depth: 0,
            goals: sources.iter().copied().filter(|key| encoding.is_goal(key)).collect(),
            expander: Expander::new(encoding),
            memory,
        })
    }

    /// Goes on to the next layer. With `stops_at_goal`, a layer that has a goal may be incomplete,
    /// and must then be the last.
    pub async fn advance(
        &mut self,
        stops_at_goal: bool,
        context: &mut SearchContext,
    ) -> Result<(), OutOfMemory> {
        let size = self.layer.len();
        let shards =
            SHARDS.iter().rfind(|(least, _)| size >= *least).map_or(1, |&(_, count)| count);
        if shards > self.shards.len() {
            self.split_into(shards, context).await?;
        }
        let chunks = self.layer.0.iter().enumerate();
        let starts = |chunk: &Chunk<N>| (0..chunk.keys.len()).step_by(BATCH);
        let expansion = Arc::new(Expansion {
            encoding: self.encoding.clone(),
            shards: self.shards.clone(),
            parents: self.layer.clone(),
            batches: chunks.flat_map(|(index, it)| starts(it).map(move |at| (index, at))).collect(),
            taken: AtomicUsize::new(0),
            goals: Mutex::default(),
            stops_at_goal,
            is_out_of_memory: AtomicBool::new(false),
        });
        if self.shards.len() == 1 {
            expansion.work(&mut self.expander, context).await;
        } else {
            let shared = expansion.clone();
            let work = move |mut context: SearchContext| {
                let expansion = shared.clone();
                async move {
                    expansion.work(&mut Expander::new(&expansion.encoding), &mut context).await
                }
            };
            context.run_with_helpers(work).await;
        }
        if expansion.is_out_of_memory.load(Relaxed) {
            return Err(OutOfMemory);
        }
        self.goals = std::mem::take(&mut expansion.goals.lock());
        self.finish_layer();
        self.depth += 1;
        Ok(())
    }

    fn finish_layer(&mut self) {
        let layer = Layer(self.shards.iter().map(|shard| shard.lock().finish_layer()).collect());
        self.previous = std::mem::replace(&mut self.layer, layer);
    }

    async fn split_into(
        &mut self,
        count: usize,
        context: &mut SearchContext,
    ) -> Result<(), OutOfMemory> {
        self.shards = (0..count).map(|_| Mutex::new(Shard::new(&self.memory))).collect();
        let mut lists = vec![Vec::new(); count];
        for layer in [self.previous.clone(), self.layer.clone()] {
            for batch in layer.batches() {
                sort_into(&mut lists, batch);
                for (shard, keys) in
                    self.shards.iter().zip(&mut lists).filter(|it| !it.1.is_empty())
                {
                    shard.lock().insert(keys)?;
                    keys.clear();
                }
                context.counter.spend(batch.len() / 2).await;
            }
            self.finish_layer();
        }
        Ok(())
    }
}

/// Appends each key to the list of its shard. The number of shards is a power of 2.
fn sort_into<const N: usize>(lists: &mut [Vec<Key<N>>], keys: &[Key<N>]) {
    let mask = lists.len() - 1;
    keys.iter().for_each(|key| lists[hash(key) as usize & mask].push(*key));
}

impl<const N: usize> Expansion<N> {
    async fn work(&self, expander: &mut Expander<N>, context: &mut SearchContext) {
        // The children wait for their shards, so that one lock and one wait for memory serve many.
        let mut waiting =
            vec![Vec::new(); if self.shards.len() == 1 { 0 } else { self.shards.len() }];
        while let Some(&(chunk, first)) = self.batches.get(self.taken.fetch_add(1, Relaxed)) {
            let keys = &self.parents.0[chunk].keys[first..];
            for parents in keys[..keys.len().min(BATCH)].chunks(expander.batch_size()) {
                let children = expander.children(parents);
                let result = match &mut waiting[..] {
                    [] => self.insert(&mut self.shards[0].lock(), children),
                    waiting => self.distribute(children, waiting),
                };
                self.stop_on_failure(result);
                context.bounds.add_nodes(parents.len() as u64);
                context.counter.spend(1 + N * children.len() / 8).await;
            }
        }
        for (shard, children) in self.shards.iter().zip(waiting) {
            self.stop_on_failure(self.insert(&mut shard.lock(), &children));
            context.counter.spend(N * children.len() / 8).await;
        }
    }

    fn distribute(
        &self,
        children: &[Key<N>],
        waiting: &mut [Vec<Key<N>>],
    ) -> Result<(), OutOfMemory> {
        const ENOUGH_WORDS: usize = 256;
        sort_into(waiting, children);
        for (shard, children) in self.shards.iter().zip(waiting) {
            // A thread waits for a busy shard only if it has held its children for long.
            let shard = match N * children.len() / ENOUGH_WORDS {
                0 => None,
                1 => shard.try_lock(),
                _ => Some(shard.lock()),
            };
            if let Some(mut shard) = shard {
                self.insert(&mut shard, children)?;
                children.clear();
            }
        }
        Ok(())
    }

    fn insert(&self, shard: &mut Shard<N>, children: &[Key<N>]) -> Result<(), OutOfMemory> {
        for goal in shard.insert(children)?.iter().filter(|it| self.encoding.is_goal(it)) {
            self.goals.lock().push(*goal);
            if self.stops_at_goal {
                self.taken.store(self.batches.len(), Relaxed);
            }
        }
        Ok(())
    }

    fn stop_on_failure(&self, result: Result<(), OutOfMemory>) {
        if result.is_err() {
            self.is_out_of_memory.store(true, Relaxed);
            self.taken.store(self.batches.len(), Relaxed);
        }
    }
}
