//! Breadth-first search, one layer at a time, on any number of threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use parking_lot::Mutex;

use super::encoding::{Encoding, Key};
use super::visited::{Chunk, OutOfMemory, Shard, hash};
use crate::runtime::MemoryBudget;
use crate::search::astar::context::SearchContext;

/// A search has one shard and one thread until a layer has this many states.
const LARGE_LAYER: usize = 1 << 11;

const SHARDS: usize = 1 << 6;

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
        if self.shards.len() == 1 && self.layer.len() >= LARGE_LAYER {
            self.split_shard(context).await?;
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
            expansion.work(context).await;
        } else {
            let shared = expansion.clone();
            let work = move |mut context: SearchContext| {
                let expansion = shared.clone();
                async move { expansion.work(&mut context).await }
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

    async fn split_shard(&mut self, context: &mut SearchContext) -> Result<(), OutOfMemory> {
        self.shards = (0..SHARDS).map(|_| Mutex::new(Shard::new(&self.memory))).collect();
        for layer in [self.previous.clone(), self.layer.clone()] {
            for batch in layer.batches() {
                for key in batch {
                    self.shards[hash(key) as usize % SHARDS].lock().insert(&[*key])?;
                }
                context.counter.spend(batch.len() / 2).await;
            }
            self.finish_layer();
        }
        Ok(())
    }
}

impl<const N: usize> Expansion<N> {
    async fn work(&self, context: &mut SearchContext) {
        // The children wait for their shards, so that one lock and one wait for memory serve many.
        let words = 256 * self.shards.len();
        let mut children =
            (0..self.shards.len()).map(|_| Vec::with_capacity(512 / N)).collect_vec();
        while let Some(&(chunk, first)) = self.batches.get(self.taken.fetch_add(1, Relaxed)) {
            let keys = &self.parents.0[chunk].keys[first..];
            let mut parents = &keys[..keys.len().min(BATCH)];
            while !parents.is_empty() {
                let (expanded, generated) =
                    self.generate(parents, words.div_ceil(N), &mut children);
                parents = &parents[expanded..];
                context.bounds.add_nodes(expanded as u64);
                if self.insert(&mut children).is_err() {
                    self.is_out_of_memory.store(true, Relaxed);
                    self.taken.store(self.batches.len(), Relaxed);
                    return;
                }
                context.counter.spend(1 + N * generated / 8).await;
            }
        }
    }

    /// Expands parents until there are `enough` children. Returns the numbers of both.
    fn generate(
        &self,
        parents: &[Key<N>],
        enough: usize,
        children: &mut [Vec<Key<N>>],
    ) -> (usize, usize) {
        let (mut buffer, mut generated, mask) = ([0; _], 0, children.len() - 1);
        for (index, parent) in parents.iter().enumerate() {
            match children {
                [all] => self.encoding.for_each_child(parent, &mut buffer, |child| {
                    all.push(child);
                    generated += 1;
                }),
                _ => self.encoding.for_each_child(parent, &mut buffer, |child| {
                    children[hash(&child) as usize & mask].push(child);
                    generated += 1;
                }),
            }
            if generated >= enough {
                return (index + 1, generated);
            }
        }
        (parents.len(), generated)
    }

    fn insert(&self, children: &mut [Vec<Key<N>>]) -> Result<(), OutOfMemory> {
        // A thread does not wait for a busy shard while it has children for another.
        for waits in [false, true] {
            for (shard, children) in self.shards.iter().zip(&mut *children) {
                let lock = || if waits { Some(shard.lock()) } else { shard.try_lock() };
                let Some(mut shard) = (!children.is_empty()).then(lock).flatten() else { continue };
                for goal in shard.insert(children)?.iter().filter(|it| self.encoding.is_goal(it)) {
                    self.goals.lock().push(*goal);
                    if self.stops_at_goal {
                        self.taken.store(self.batches.len(), Relaxed);
                    }
                }
                children.clear();
            }
        }
        Ok(())
    }
}
