//! The distances for a batch of queries, each by the method that costs least.
//!
//! A query whose target has a table is answered at once. The others wait until there is one for
//! each lane of a [`Sweeper`], and are then either swept together or searched one by one. That
//! depends on the board and on the queries, so the batch counts the steps of both methods.

use super::distance_cache::TableKey;
use super::grid::{BadQuery, Query, ValidQuery};
use super::limits::MAX_SWEPT_CELLS;
use super::prepared::{OutOfMemory, PreparedBoard};
use super::search::{ByDirection, Workspace};
use super::sweeps::{LANES, Sweeper};

/// The fewest moves, or `None` if the target is out of reach.
pub(crate) type QueryResult = Result<Option<u64>, BadQuery>;

/// The steps for each cell that making a sweeper and its first run usually take.
const FIRST_SWEEP_STEPS: u64 = 8;

pub(super) async fn distances(
    board: &PreparedBoard,
    queries: &[Query],
) -> Result<Vec<QueryResult>, OutOfMemory> {
    let mut batch = Batch::new(board)?;
    let mut results = Vec::with_capacity(queries.len());
    let mut waiting = Vec::new();
    for (index, &query) in queries.iter().enumerate() {
        results.push(match board.grid.validate(query) {
            Err(fault) => Err(fault),
            Ok(query) if query.piece == query.target => Ok(Some(0)),
            Ok(query) => match board.cache.get(TableKey::Target(query.target), query.piece) {
                Some(remaining) => Ok(batch.search(query, Some(remaining)).await),
                None if board.graph.topology.block_for(query).is_none() => Ok(None),
                None => {
                    // Its result is filled in below.
                    waiting.push((index, query));
                    Ok(None)
                }
            },
        });
        batch.space.blank.counter.step().await;
        let enough = if index + 1 == queries.len() { 1 } else { LANES };
        while waiting.len() >= enough {
            if let Some(distances) = batch.sweep(&waiting).await {
                for ((index, _), distance) in waiting.drain(..).zip(distances) {
                    results[index] = Ok(Some(distance));
                }
            } else if let Some((index, query)) = waiting.pop() {
                let remaining = board.cache.get(TableKey::Target(query.target), query.piece);
                results[index] = Ok(batch.search(query, remaining).await);
            }
        }
    }
    board.return_workspace(batch.space);
    Ok(results)
}

struct Batch<'a> {
    board: &'a PreparedBoard,
    space: Workspace,
    sweeper: Option<Sweeper>,
    /// The number of searches without a target table, and the steps that they took in all.
    searches: u64,
    search_steps: SearchSteps,
    /// The steps that sweeping is expected to take, for any number of lanes.
    sweep_steps: u64,
}

/// The steps that a table for the piece, and one for the target, would have saved.
#[derive(Clone, Copy, Default)]
struct SearchSteps {
    approach: u64,
    route: u64,
}

impl<'a> Batch<'a> {
    fn new(board: &'a PreparedBoard) -> Result<Self, OutOfMemory> {
        let cells = board.grid.cells().len();
        Ok(Self {
            board,
            space: board.take_workspace()?,
            sweeper: None,
            searches: 0,
            search_steps: SearchSteps::default(),
            sweep_steps: if cells <= MAX_SWEPT_CELLS {
                FIRST_SWEEP_STEPS * cells as u64
            } else {
                u64::MAX
            },
        })
    }

    /// Answers one query, given the row of its target's table if there is one.
    async fn search(&mut self, query: ValidQuery, remaining: Option<ByDirection>) -> Option<u64> {
        let (mut search, space) = (self.board.search(query)?, &mut self.space);
        let steps_before = space.blank.counter.steps();
        let distance = match remaining {
            Some(remaining) => search.distance_given(space, remaining).await,
            None => search.run(space).await.1,
        };
        let approach = search.approach_steps;
        let route = space.blank.counter.steps() - steps_before - approach;
        if remaining.is_none() {
            self.searches += 1;
            self.search_steps.approach += approach;
            self.search_steps.route += route;
        }
        if approach + route > 0 {
            self.record(query, SearchSteps { approach, route }, None).await;
        }
        Some(distance)
    }

    /// Answers all of `waiting`, unless searches are likely to be cheaper.
    async fn sweep(&mut self, waiting: &[(usize, ValidQuery)]) -> Option<Vec<u64>> {
        let SearchSteps { approach, route } = self.search_steps;
        let per_search = (approach + route).checked_div(self.searches)?;
        let saved = per_search * waiting.len() as u64;
        let (board, blank) = (self.board, &mut self.space.blank);
        let cells = board.grid.cells().len();
        // A few short searches say too little to stake the cost of a sweeper on.
        if saved < self.sweep_steps || approach + route < cells as u64 {
            return None;
        }
        if self.sweeper.is_none() {
            let reservation = board.reserve_spare((cells * Sweeper::BYTES_PER_CELL) as u64)?;
            self.sweeper = Some(Sweeper::new(&board.graph, blank, reservation).await);
        }
        let queries: Vec<_> = waiting.iter().map(|&(_, query)| query).collect();
        let (graph, steps_before) = (&board.graph.topology.graph, blank.counter.steps());
        let distances =
            self.sweeper.as_mut()?.run(graph, &queries, saved, &mut blank.counter).await;
        let Some(distances) = distances else {
            self.sweep_steps = u64::MAX;
            return None;
        };
        self.sweep_steps = blank.counter.steps() - steps_before;
        // A table saves less of a sweep than of a search, but it also costs less to take from one.
        let mean = SearchSteps { approach: approach / self.searches, route: route / self.searches };
        for (lane, &query) in queries.iter().enumerate() {
            self.record(query, mean, Some(lane)).await;
        }
        Some(distances)
    }

    /// Builds the tables that have become worth their cost. A swept query has its target's table in
    /// its `lane` already.
    async fn record(&mut self, query: ValidQuery, steps: SearchSteps, lane: Option<usize>) {
        let (board, piece, target) =
            (self.board, TableKey::Piece(query.piece), TableKey::Target(query.target));
        for (key, steps, lane) in [(piece, steps.approach, None), (target, steps.route, lane)] {
            let Some(bytes) = board.cache.record_search(key, steps) else { continue };
            let Some(reservation) = board.reserve_spare(bytes) else { continue };
            let table = match self.sweeper.as_ref().zip(lane) {
                Some((sweeper, lane)) => {
                    self.space.blank.counter.spend(board.grid.cells().len()).await;
                    sweeper.target_table(lane)
                }
                None => key.build(&board.graph, &mut self.space).await,
            };
            if let Some(table) = table {
                board.cache.insert(key, table, reservation);
            }
        }
    }
}
