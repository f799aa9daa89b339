//! The partitions that the tables in memory can form, and their values in sampled search nodes.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::collection::{PdbCollection, TableSet};
use super::covers::best_covers;
use super::database::PlacedPattern;
use super::descent::{distances, tile_cells};
use super::tracker::{Position, Tracker};
use crate::puzzle::{Cell, Classic};
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::yield_now;

/// Partitions for one board, far more than a collection can hold.
pub(crate) struct Candidates {
    tables: TableSet,
    blank_home: Cell,
    pub patterns: Vec<PlacedPattern>,
    /// Each partition, as indices into `patterns`. The most compact one is first.
    pub partitions: Vec<Vec<usize>>,
    start: Position,
}

impl Candidates {
    /// Up to `count` partitions. None if the tables form no partition for this board.
    pub async fn new(tables: TableSet, board: &Classic, count: usize) -> Option<Self> {
        let blank_home = board.blank_home();
        let placed = tables.placements(blank_home);
        let stock = placed.keys().copied().collect_vec();
        let covers = best_covers(&tables.grid, blank_home, &stock, count).await;
        let used = covers.iter().flatten().copied().unique().collect_vec();
        let index: FxHashMap<_, _> = used.iter().zip(0..).collect();
        let patterns = used.iter().map(|homes| placed[homes].clone()).collect_vec();
        let mut start =
            Position { cells: tile_cells(board), blank: board.blank, distances: vec![] };
        for patterns in patterns.chunks(64) {
            start.distances.extend(distances(&tables.grid, patterns, &start.cells, board.blank));
            yield_now().await;
        }
        let partitions = covers.iter().map(|it| it.iter().map(|it| index[it]).collect()).collect();
        (!covers.is_empty()).then_some(Self { tables, blank_home, patterns, partitions, start })
    }

    /// A collection of some of the partitions.
    pub fn collection(&self, chosen: &[usize]) -> PdbCollection {
        let patterns =
            |&partition: &usize| self.partitions[partition].iter().map(|&it| &self.patterns[it]);
        let partitions = chosen.iter().map(|it| patterns(it).map(|it| it.homes).collect());
        let place = |homes| chosen.iter().flat_map(patterns).find(|it| it.homes == homes).cloned();
        let place = |homes| place(homes).expect("a chosen pattern");
        PdbCollection::new(&self.tables, self.blank_home, &partitions.collect_vec(), place)
    }

    /// The distance of each pattern at the end of each path, in a row for each pattern. A path is
    /// the blank's directions from the start. Neighbouring paths share the work on a common prefix.
    pub async fn distances_after(&self, paths: &[&[u8]]) -> Vec<Vec<u16>> {
        let mut rows = vec![vec![0; paths.len()]; self.patterns.len()];
        let grid = &self.tables.grid;
        let (mut tracker, mut counter) =
            (Tracker::new(grid, &self.patterns), YieldCounter::default());
        let (mut stack, mut previous) = (vec![self.start.clone()], &[][..]);
        for (column, &path) in paths.iter().enumerate() {
            let shared = path.iter().zip(previous).take_while(|(a, b)| a == b).count();
            stack.truncate(shared + 1);
            for &direction in &path[shared..] {
                let position = &stack[stack.len() - 1];
                let from = grid.steps()[usize::from(direction)][position.blank];
                stack.push(tracker.slide(position, from.into()));
                counter.spend(self.patterns.len() / 64 + 1).await;
            }
            for (row, distance) in rows.iter_mut().zip(&stack[path.len()].distances) {
                row[column] = distance.moves;
            }
            previous = path;
        }
        rows
    }
}
