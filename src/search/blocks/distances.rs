//! Tables of distances to the goal, and the shortest solution that such a table gives.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::breadth_first::{BreadthFirst, Layer};
use super::encoding::{Encoding, Key};
use super::expander::Expander;
use super::space::{BlockSpace, Placement};
use super::visited::OutOfMemory;
use crate::puzzle::Path;
use crate::runtime::Reservation;
use crate::search::astar::context::SearchContext;

/// Distances of some states. Each state but a goal has a neighbour in the table that is 1 nearer.
pub(super) trait Distances: Send + Sync {
    /// The pieces may be in any order.
    fn get(&self, state: &[Placement]) -> Option<u32>;
}

pub(super) struct DistanceTable<const N: usize> {
    encoding: Arc<Encoding<N>>,
    distances: FxHashMap<Key<N>, u32>,
    reservation: Reservation,
}

impl<const N: usize> Distances for DistanceTable<N> {
    fn get(&self, state: &[Placement]) -> Option<u32> {
        self.distances.get(&self.encoding.key(state)).copied()
    }
}

/// Follows the table from the start, which must be in it, to a goal.
pub(super) fn descend(space: &BlockSpace, table: &dyn Distances) -> Path {
    let (mut state, mut child, mut moves) = (space.start.clone(), space.start.clone(), Vec::new());
    for distance in (0..table.get(&state).expect("the table has the start")).rev() {
        let mut nearer = None;
        space.generator.for_each_move(&state, |piece, to| {
            child[piece] = to;
            if nearer.is_none() && table.get(&child) == Some(distance) {
                nearer = Some((piece, to));
            }
            child[piece] = state[piece];
        });
        let (piece, to) = nearer.expect("some neighbour is nearer");
        moves.push([state[piece], to]);
        (state[piece], child[piece]) = (to, to);
    }
    space.path(moves)
}

/// Layers of a search from the start, kept in order to find the way back.
pub(super) struct KeptLayers<const N: usize> {
    /// Layer d is at d / `interval`.
    layers: Vec<Layer<N>>,
    interval: u32,
    states: usize,
    max_states: usize,
}

impl<const N: usize> KeptLayers<N> {
    pub fn new(context: &SearchContext) -> Self {
        let max_states = (context.max_bytes / 4).min(1 << 30) as usize / size_of::<Key<N>>();
        Self { layers: Vec::new(), interval: 1, states: 0, max_states }
    }

    /// Takes each layer in turn. Whenever the layers outgrow their memory, every other one goes.
    pub fn push(&mut self, search: &BreadthFirst<N>) {
        if search.depth.is_multiple_of(self.interval) {
            self.states += search.layer.len();
            self.layers.push(search.layer.clone());
        }
        while self.states > self.max_states && self.layers.len() > 1 {
            self.layers = self.layers.drain(..).step_by(2).collect();
            self.states = self.layers.iter().map(Layer::len).sum();
            self.interval *= 2;
        }
    }

    fn get(&self, depth: u32) -> Option<&Layer<N>> {
        self.layers
            .get((depth / self.interval) as usize)
            .filter(|_| depth.is_multiple_of(self.interval))
    }
}

impl<const N: usize> DistanceTable<N> {
    /// The distance of every state that can reach one of `goals`.
    pub async fn of_component(
        encoding: &Arc<Encoding<N>>,
        goals: &[Key<N>],
        states: usize,
        context: &mut SearchContext,
    ) -> Result<Self, OutOfMemory> {
        let mut table = Self::new(encoding, context);
        table.make_room(states, context)?;
        let mut search = BreadthFirst::new(encoding, goals, context)?;
        while search.layer.len() > 0 {
            for batch in search.layer.batches() {
                table.distances.extend(batch.iter().map(|&key| (key, search.depth)));
                context.counter.spend(batch.len() / 4).await;
            }
            search.advance(false, context).await?;
        }
        Ok(table)
    }

    /// The states on the shortest paths from the start to `goals`, which lie at `depth`, or with
    /// `one_path` enough of them for one. It may have some other states too.
    ///
    /// This is a breadth-first search back from the goals. After k layers, the states on shortest
    /// paths are those that are also `depth` - k from the start. So wherever that layer of the
    /// forward search was kept, all others are dropped.
    pub async fn of_paths(
        encoding: &Arc<Encoding<N>>,
        goals: Vec<Key<N>>,
        depth: u32,
        kept: &KeptLayers<N>,
        one_path: bool,
        context: &mut SearchContext,
    ) -> Result<Self, OutOfMemory> {
        let (mut table, mut frontier) = (Self::new(encoding, context), goals);
        let (mut expander, mut children) =
            (Expander::new(encoding), FxHashSet::<Key<N>>::default());
        for distance in 0..=depth {
            if let Some(layer) = kept.get(depth - distance).filter(|_| distance > 0) {
                frontier.clear();
                for batch in layer.batches() {
                    frontier.extend(batch.iter().filter(|key| children.contains(*key)));
                    context.counter.spend(batch.len() / 32).await;
                    if one_path && !frontier.is_empty() {
                        frontier.truncate(1);
                        break;
                    }
                }
            } else if distance > 0 {
                frontier = children.iter().copied().collect();
            } else if one_path {
                frontier.truncate(1);
            }
            table.make_room(frontier.len(), context)?;
            table.distances.extend(frontier.iter().map(|&key| (key, distance)));
            children.clear();
            let parents = if distance < depth { &frontier[..] } else { &[] };
            for parents in parents.chunks(expander.batch_size()) {
                let all = expander.children(parents);
                children.extend(all.iter().filter(|it| !table.distances.contains_key(*it)));
                table.reserve(table.distances.capacity() + 2 * children.capacity(), context)?;
                context.counter.spend(1 + all.len() / 4).await;
            }
        }
        Ok(table)
    }

    fn new(encoding: &Arc<Encoding<N>>, context: &SearchContext) -> Self {
        let reservation = context.memory.empty_reservation();
        Self { encoding: encoding.clone(), distances: FxHashMap::default(), reservation }
    }

    fn make_room(&mut self, more: usize, context: &SearchContext) -> Result<(), OutOfMemory> {
        self.reserve(2 * (self.distances.len() + more), context)?;
        self.distances.reserve(more);
        Ok(())
    }

    fn reserve(&mut self, entries: usize, context: &SearchContext) -> Result<(), OutOfMemory> {
        // A hash table has 8 buckets for 7 entries, and a byte beside each.
        let bytes = (entries * (size_of::<(Key<N>, u32)>() + 1) * 8 / 7) as u64;
        (bytes <= context.max_bytes && self.reservation.resize(bytes))
            .then_some(())
            .ok_or(OutOfMemory)
    }
}
