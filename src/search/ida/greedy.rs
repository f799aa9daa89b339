//! Chooses the partitions that prune most of one board's search tree.
//!
//! It is a greedy set cover in rounds. Each round samples the tree that the partitions so far leave,
//! and adds those that would prune most of the sampled nodes. Every partition is admissible, so the
//! choice affects only the speed.

use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;

use super::dfs::{DfsFactory, Threshold};
use super::pdb_dfs::PdbRoot;
use super::tree_sample::TreeSample;
use crate::pdb::{Candidates, PdbCollection, TableSet};
use crate::puzzle::Classic;
use crate::runtime::coroutine::YieldCounter;
use crate::runtime::simd::Cpu;

/// How many partitions there are after each round. More would cost more look-ups than they save.
const ROUNDS: [usize; 3] = [3, 8, CHOSEN_PARTITIONS];

pub(super) const CHOSEN_PARTITIONS: usize = 16;

/// A larger sample can tell more candidates apart.
const CANDIDATES_PER_NODE: usize = 8;

/// Partitions for a board, and a sample of the tree that they leave.
pub(super) struct Choice {
    pub pdbs: Arc<PdbCollection>,
    /// None if the root itself is pruned.
    pub tree: Option<TreeSample>,
}

/// Chooses for the iteration with `f_limit`, on samples of `nodes` nodes. None if the tables form
/// no partition for this board.
pub(super) async fn choose(
    tables: TableSet,
    board: Classic,
    f_limit: u64,
    nodes: usize,
) -> Option<Choice> {
    let candidates = Candidates::new(tables, &board, nodes * CANDIDATES_PER_NODE).await?;
    let at_root = candidates.distances_after(&[&[]]).await;
    let root_h = |it: &Vec<usize>| it.iter().map(|&pattern| at_root[pattern][0]).sum::<u16>();
    // Among equals the last one wins, so go from the least compact to the most.
    let partitions = candidates.partitions.iter().enumerate().rev();
    let mut chosen = vec![partitions.max_by_key(|(_, partition)| root_h(partition))?.0];
    let mut rounds = ROUNDS.into_iter();
    loop {
        let pdbs = Arc::new(candidates.collection(&chosen));
        let root = PdbRoot::new(Cpu::fastest(), &board, pdbs.clone());
        if f_limit < root.root_h() {
            return Some(Choice { pdbs, tree: None });
        }
        let threshold = Threshold::new(f_limit.min(root.max_threshold()));
        let tree = TreeSample::new(&root, threshold, nodes, chosen.len() as u64).await;
        let Some(count) = rounds.next() else { return Some(Choice { pdbs, tree: Some(tree) }) };
        extend(&mut chosen, count, &candidates, &tree).await;
    }
}

/// Adds partitions until there are `count`, or none prunes any more of `tree`.
async fn extend(chosen: &mut Vec<usize>, count: usize, candidates: &Candidates, tree: &TreeSample) {
    let nodes = tree.nodes.iter().sorted_by_key(|node| &node.item).collect_vec();
    let paths = nodes.iter().map(|node| &node.item[..]).collect_vec();
    let scale = f64::from(u16::MAX) / nodes.iter().map(|node| node.weight).fold(0.0, f64::max);
    let moves_left = |path: &&[u8]| (tree.threshold.f_limit - path.len() as u64) as u16;
    let mut sample = Sample {
        distances: candidates.distances_after(&paths).await,
        moves_left: paths.iter().map(moves_left).collect(),
        weights: nodes.iter().map(|node| (node.weight * scale) as u16).collect(),
        h: Vec::new(),
    };
    // The tree has some nodes that these prune, because a search drops partitions as it goes.
    chosen.iter().for_each(|&partition| sample.remove_pruned(&candidates.partitions[partition]));

    // A partition's gain never grows, so an old gain is an upper bound (Minoux's lazy greedy).
    let mut by_gain: BinaryHeap<_> =
        (0..candidates.partitions.len()).map(|it| (u32::MAX, it)).collect();
    let mut counter = YieldCounter::default();
    while chosen.len() < count
        && let Some((_, index)) = by_gain.pop()
    {
        let partition = &candidates.partitions[index];
        let gain = Cpu::fastest().run(
            #[inline(always)]
            |_| sample.pruned_weight(partition),
        );
        if gain > 0 && by_gain.peek().is_none_or(|&(next, _)| gain >= next) {
            chosen.push(index);
            sample.remove_pruned(partition);
        } else if gain > 0 {
            by_gain.push((gain, index));
        }
        counter.spend(paths.len() / 256 + 1).await;
    }
}

/// Sampled nodes, in columns.
struct Sample {
    /// A row for each pattern.
    distances: Vec<Vec<u16>>,
    /// f_limit - g.
    moves_left: Vec<u16>,
    /// 0 for a node that a chosen partition prunes.
    weights: Vec<u16>,
    /// Scratch space for one partition's h.
    h: Vec<u16>,
}

impl Sample {
    #[inline(always)]
    fn pruned_weight(&mut self, partition: &[usize]) -> u32 {
        self.h.clone_from(&self.distances[partition[0]]);
        for &pattern in &partition[1..] {
            self.h
                .iter_mut()
                .zip(&self.distances[pattern])
                .for_each(|(h, distance)| *h += distance);
        }
        let nodes = self.h.iter().zip(&self.moves_left).zip(&self.weights);
        nodes.map(|((h, left), &weight)| u32::from(if h > left { weight } else { 0 })).sum()
    }

    fn remove_pruned(&mut self, partition: &[usize]) {
        self.pruned_weight(partition);
        for ((h, left), weight) in self.h.iter().zip(&self.moves_left).zip(&mut self.weights) {
            *weight *= u16::from(h <= left);
        }
    }
}
