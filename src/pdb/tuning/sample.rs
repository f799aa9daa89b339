//! A weighted sample of search nodes, which estimates the tree size for any partitions.
//!
//! Nodes are drawn from the tree that the Manhattan distance leaves unpruned, which contains the
//! tree of every collection. Pattern databases are consistent, so f never falls along a path, and a
//! node is in a collection's tree exactly if its own f is within the threshold. The total weight of
//! such nodes therefore estimates that tree's size without bias. The only move pruning is that no
//! move is undone at once, and no partition is ever dropped.

use std::sync::Arc;

use anyhow::Context;
use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::candidates::Candidate;
use super::options::TuningOptions;
use crate::pdb::build::build;
use crate::pdb::collection::PdbCollection;
use crate::pdb::database::{PatternDatabase, PlacedPattern};
use crate::pdb::descent::{distances, tile_cells};
use crate::pdb::partition::Partition;
use crate::pdb::ranking::Ranking;
use crate::pdb::resampling::{Weighted, resample};
use crate::pdb::tracker::{Position, Tracker};
use crate::puzzle::geometry::bitboard::{Bitboard, CellSet};
use crate::puzzle::{Cell, Classic};
use crate::runtime::MemoryBudget;
use crate::runtime::coroutine::run_to_completion;

/// A bit for each node of a sample.
pub(super) type NodeSet = Vec<u64>;

#[derive(Default)]
pub(super) struct NodeSample {
    nodes: Vec<Weighted<SampledNode>>,
    /// For each pattern, its distance in each node.
    distances: FxHashMap<CellSet, Vec<u16>>,
}

#[derive(Clone)]
struct SampledNode {
    /// It has the distances of the *reference* collection, which only steers the sampling.
    position: Position,
    previous_blank: Cell,
    /// The threshold less g.
    moves_left: i32,
    manhattan: i32,
    /// (threshold - g - h) / 2 for the reference. It is negative if the reference prunes the node.
    slack: i32,
}

impl NodeSample {
    /// A sample whose weights estimate the mean over `boards` random boards.
    pub fn of_random_boards(
        reference: &PdbCollection,
        home: Cell,
        boards: usize,
        options: &TuningOptions,
        rng: &mut impl Rng,
    ) -> Self {
        let mut sample = Self::default();
        for _ in 0..boards {
            let board = random_board(&reference.grid, home, rng);
            sample.add_tree(reference, &board, 1.0 / boards as f64, options, rng);
        }
        sample
    }

    /// Samples the tree of `board` one depth at a time, and adds some of all the nodes seen.
    pub fn add_tree(
        &mut self,
        reference: &PdbCollection,
        board: &Classic,
        weight: f64,
        options: &TuningOptions,
        rng: &mut impl Rng,
    ) {
        // A subtree grows with the slack. A node that the reference prunes is pruned by most other
        // collections too.
        let importance = |slack: i32| if slack < 0 { 10_f64 } else { 3.0 }.powi(slack);
        let root = SampledNode::root(reference, board, options.slack().into());
        let (mut layer, mut seen) = (vec![Weighted { item: root, weight }], Vec::new());
        let mut tracker = Tracker::new(&reference.grid, &reference.patterns);
        while !layer.is_empty() {
            let mut children = Vec::new();
            for &Weighted { ref item, weight } in &layer {
                children.extend(
                    item.children(reference, &mut tracker).map(|item| Weighted { item, weight }),
                );
            }
            resample(&mut children, options.nodes.get(), |node| importance(node.slack), rng);
            seen.append(&mut std::mem::replace(&mut layer, children));
        }
        resample(&mut seen, options.nodes.get(), |node| importance(node.slack.min(0)), rng);
        self.nodes.append(&mut seen);
    }

    /// The nodes with g + h_p within the threshold for all of `partitions`.
    pub fn unpruned<'a>(&self, partitions: impl IntoIterator<Item = &'a Partition>) -> NodeSet {
        let mut set = vec![u64::MAX; self.nodes.len().div_ceil(64)];
        for partition in partitions {
            let patterns = partition.iter().map(|homes| &self.distances[homes]).collect_vec();
            for (index, node) in self.nodes.iter().enumerate() {
                let h: i32 = patterns.iter().map(|distances| i32::from(distances[index])).sum();
                set[index / 64] &= !(u64::from(h > node.item.moves_left) << (index % 64));
            }
        }
        set
    }

    /// The estimated number of nodes that `set` stands for.
    pub fn weight_of(&self, set: &[u64]) -> f64 {
        let mut total = 0.0;
        for (mut word, nodes) in set.iter().copied().zip(self.nodes.chunks(64)) {
            while let Some(node) = nodes.get(word.trailing_zeros() as usize) {
                total += node.weight;
                word &= word - 1;
            }
        }
        total
    }

    /// The estimated number of nodes that the reference collection leaves unpruned.
    pub fn reference_weight(&self) -> f64 {
        self.nodes.iter().filter(|node| node.item.slack >= 0).map(|node| node.weight).sum()
    }
}

/// Gives the samples the distances of every candidate's patterns. Only one database is in memory
/// at a time.
pub(super) fn look_up_patterns(
    samples: &mut [NodeSample],
    grid: &Bitboard,
    candidates: &[Candidate],
    mut log: impl FnMut(&str),
) -> anyhow::Result<()> {
    const NO_MEMORY: &str = "there is not enough memory for a table";
    let memory = MemoryBudget::new(u64::MAX);
    let slots = candidates.iter().flat_map(|candidate| &candidate.slots).unique_by(|it| it.homes);
    let by_table = slots.into_group_map_by(|slot| slot.pattern);
    let mut done = 0;
    for (tiles, tables) in
        &by_table.iter().sorted_by_key(|(it, _)| it.tiles()).chunk_by(|(it, _)| it.tiles())
    {
        let ranking = run_to_completion(Ranking::new(grid.clone(), tiles, &memory));
        let ranking = Arc::new(ranking.context(NO_MEMORY)?);
        for (&pattern, slots) in tables {
            if done % 10 == 0 {
                log(&format!("looking the samples up in table {} of {}", done + 1, by_table.len()));
            }
            done += 1;
            let bits = run_to_completion(build(&ranking, pattern, &memory)).context(NO_MEMORY)?;
            let table = PatternDatabase { pattern, ranking: ranking.clone(), bits: bits.into() };
            let patterns =
                slots.iter().map(|it| PlacedPattern::new(&table, it.symmetry)).collect_vec();
            for sample in &mut *samples {
                for node in &sample.nodes {
                    let Position { cells, blank, .. } = &node.item.position;
                    for (pattern, distance) in
                        patterns.iter().zip(distances(grid, &patterns, cells, *blank))
                    {
                        sample.distances.entry(pattern.homes).or_default().push(distance.moves);
                    }
                }
            }
        }
    }
    Ok(())
}

impl SampledNode {
    fn root(reference: &PdbCollection, board: &Classic, slack: i32) -> Self {
        let (blank, distances) = (board.blank, reference.distances(board));
        let position = Position { cells: tile_cells(board), blank, distances };
        let (moves_left, manhattan) =
            (h(reference, &position) + 2 * slack, board.manhattan() as i32);
        Self { position, previous_blank: blank, moves_left, manhattan, slack }
    }

    /// The children that the Manhattan distance does not prune.
    fn children(
        &self,
        reference: &PdbCollection,
        tracker: &mut Tracker,
    ) -> impl Iterator<Item = Self> {
        let (shape, Position { cells, blank, .. }) = (reference.grid.shape(), &self.position);
        shape.neighbours(*blank).filter_map(move |from| {
            let tile = cells.iter().position(|&cell| Cell::from(cell) == from)?;
            let distance = |cell| shape.distance(cell, tile) as i32;
            let (manhattan, moves_left) =
                (self.manhattan + distance(*blank) - distance(from), self.moves_left - 1);
            if from == self.previous_blank || manhattan > moves_left {
                return None;
            }
            let position = tracker.slide(&self.position, from);
            let slack = (moves_left - h(reference, &position)) / 2;
            Some(Self { position, previous_blank: *blank, moves_left, manhattan, slack })
        })
    }
}

fn h(pdbs: &PdbCollection, position: &Position) -> i32 {
    pdbs.h_values(&position.distances).fold(0, u64::max) as i32
}

/// A uniformly random solvable board: one whose permutation has the parity of the blank's distance
/// from home.
pub(super) fn random_board(grid: &Bitboard, home: Cell, rng: &mut impl Rng) -> Classic {
    let shape = grid.shape().clone();
    let mut homes = (0..shape.cell_count() as u16).collect_vec();
    loop {
        homes.shuffle(rng);
        let blank = homes.iter().position(|&it| Cell::from(it) == home).expect("a permutation");
        let smaller_after =
            |cell: Cell| homes[cell..].iter().filter(|&&it| it < homes[cell]).count();
        let inversions: usize = (0..homes.len()).map(smaller_after).sum();
        if inversions % 2 == shape.distance(blank, home) % 2 {
            return Classic { shape, homes, blank };
        }
    }
}
