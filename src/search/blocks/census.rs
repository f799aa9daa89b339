//! Every board that moves can make of a layout, by its distance to the goal.

use std::ops::RangeInclusive;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use super::breadth_first::BreadthFirst;
use super::encoding::{Encoding, with_key_size};
use super::space::{BlockSpace, Placement};
use super::visited::OutOfMemory;
use crate::puzzle::{Board, Puzzle};
use crate::runtime::{MemoryBudget, Reservation};
use crate::search::astar::context::SearchContext;
use crate::search::bounds::Bounds;

/// The boards at some distances.
pub(crate) struct Census {
    space: Arc<BlockSpace>,
    /// One for each distance that was asked for and has boards.
    layers: Vec<CensusLayer>,
    /// No board needs more moves. `None` if no board can reach the goal, or if the search had no
    /// need to go that far.
    pub greatest_distance: Option<u64>,
    _reservation: Reservation,
}

struct CensusLayer {
    states: Vec<Placement>,
    /// The states' numbers, sorted by a hash of their pieces' cells. So the order, on which seeded
    /// scrambles depend, owes nothing to keys or hash tables.
    order: Vec<(u64, usize)>,
}

impl Census {
    /// `None` if the boards do not fit in memory. It counts its nodes in `bounds`.
    pub async fn take(
        puzzle: Puzzle,
        distances: RangeInclusive<u64>,
        memory: MemoryBudget,
        bounds: Arc<Bounds>,
    ) -> Option<Self> {
        let context = &mut SearchContext::new(&puzzle, &bounds, &memory, memory.limit() / 4);
        let space = Arc::new(BlockSpace::new(&puzzle));
        with_key_size!(&space.layout, list(&space, distances, context)).ok()
    }

    /// The number of boards at each distance, from the first that was asked for.
    pub fn sizes(&self) -> Vec<usize> {
        self.layers.iter().map(|layer| layer.order.len()).collect()
    }

    pub fn board(&self, layer: usize, index: usize) -> Board {
        let (CensusLayer { states, order }, pieces) = (&self.layers[layer], self.space.start.len());
        self.space.board(&states[order[index].1 * pieces..][..pieces])
    }
}

async fn list<const N: usize>(
    space: &Arc<BlockSpace>,
    distances: RangeInclusive<u64>,
    context: &mut SearchContext,
) -> Result<Census, OutOfMemory> {
    let encoding = Arc::new(Encoding::<N>::new(space, false));
    let mut reservation = context.memory.empty_reservation();
    let max_bytes = context.max_bytes;
    let mut reserve = |bytes: usize| {
        (bytes as u64 <= max_bytes && reservation.resize(bytes as u64))
            .then_some(())
            .ok_or(OutOfMemory)
    };

    let mut search = BreadthFirst::new(&encoding, &[encoding.key(&space.start)], context)?;
    let mut goals = Vec::new();
    while search.layer.len() > 0 {
        reserve(2 * (size_of_val(&goals[..]) + size_of_val(&search.goals[..])))?;
        goals.append(&mut search.goals);
        search.advance(false, context).await?;
    }
    search = BreadthFirst::new(&encoding, &goals, context)?;
    drop(goals);

    let (mut layers, mut boards, mut buffer) = (Vec::new(), 0, [0; _]);
    let hash = |placement| {
        let (cells, homes) =
            (space.layout.cells_of(placement), space.layout.split(placement).0.homes);
        xxh3_64([cells, homes].map(u128::to_le_bytes).as_flattened())
    };
    let hashes: Vec<u64> = (0..space.layout.placement_count() as Placement).map(hash).collect();
    while search.layer.len() > 0 && u64::from(search.depth) <= *distances.end() {
        if distances.contains(&search.depth.into()) {
            let size = search.layer.len();
            boards += size;
            reserve(boards * (size_of_val(&space.start[..]) + size_of::<(u64, usize)>()))?;
            let mut states = Vec::with_capacity(size * space.start.len());
            let mut order = Vec::with_capacity(size);
            for batch in search.layer.batches() {
                for key in batch {
                    let state = encoding.decode(key, &mut buffer);
                    state.sort_unstable();
                    states.extend_from_slice(state);
                    let hash = state.iter().fold(0, |hash, &it| hash ^ hashes[usize::from(it)]);
                    order.push((hash, order.len()));
                }
                context.counter.spend(batch.len()).await;
            }
            order.sort_unstable();
            layers.push(CensusLayer { states, order });
        }
        search.advance(false, context).await?;
    }
    let greatest_distance =
        u64::from(search.depth).checked_sub(1).filter(|_| search.layer.len() == 0);
    Ok(Census { space: space.clone(), layers, greatest_distance, _reservation: reservation })
}
