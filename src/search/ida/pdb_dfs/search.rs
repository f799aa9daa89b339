//! The depth-first search, which takes batches of nodes from a stack and pushes their children.

use std::slice;

use super::batch::{BATCH, Batch};
use super::node::{PdbNode, PdbRoot};
use super::path_tree::PathTree;
use super::slack::Slack;
use crate::pdb::Weighted;
use crate::runtime::simd::Cpu;
use crate::search::ida::dfs::{
    Dfs, DfsFactory, Expansion, LAYER_BYTES, Layer, LayerNode, Threshold,
};
use crate::search::ida::subtrees::{Prefix, Subtrees};

struct PdbDfs {
    root: PdbRoot,
    threshold: Threshold,
    stack: Vec<PdbNode>,
    paths: PathTree,
}

impl DfsFactory for PdbRoot {
    fn root_h(&self) -> u64 {
        self.h_values.iter().copied().fold(0, u64::max)
    }

    fn max_threshold(&self) -> u64 {
        // Overshooting from the root on takes one unit of slack, and another is kept in reserve.
        self.root_h() + 2 * (Slack::MAX - 2)
    }

    fn new_dfs(&self, threshold: Threshold) -> Box<dyn Dfs> {
        Box::new(PdbDfs { root: self.clone(), threshold, stack: vec![], paths: PathTree::new() })
    }

    fn root_layer(&self, threshold: Threshold) -> Box<dyn Layer> {
        let stack = vec![self.within(threshold).expect("no threshold is below the root's h")];
        Box::new(PdbDfs { root: self.clone(), threshold, stack, paths: PathTree::new() })
    }
}

/// Sampling prunes with the same [`Batch`], so it sees the same tree. The stack holds one layer.
impl Layer for PdbDfs {
    fn max_width(&self) -> usize {
        LAYER_BYTES / (size_of::<PdbNode>() * self.root.pdbs.grid.steps().len())
    }

    fn advance(&mut self, parents: &[Weighted<LayerNode>]) -> Vec<Weighted<LayerNode>> {
        let mut nodes: Vec<_> = parents.iter().map(|parent| self.stack[parent.item.id]).collect();
        self.paths.collect_garbage(&mut nodes);
        self.stack.clear();
        let (pdbs, mut children) = (&*self.root.pdbs, Vec::new());
        let mut batch = Batch::new(pdbs);
        for (nodes, parents) in nodes.chunks(BATCH).zip(parents.chunks(BATCH)) {
            let moves = self.root.cpu.run(
                #[inline(always)]
                |cpu| batch.surviving_moves(cpu, nodes),
            );
            for candidate in moves {
                let index = candidate.parent as usize;
                let path = self.paths.extend(nodes[index].path, candidate.direction);
                let mut child = nodes[index];
                child.follow(pdbs, candidate, path, self.threshold);
                let item = LayerNode { id: self.stack.len(), slack: child.least_slack() };
                children.push(Weighted { item, weight: parents[index].weight });
                self.stack.push(child);
            }
        }
        children
    }

    fn prefix(&self, node: LayerNode) -> Prefix {
        self.paths.prefix(self.stack[node.id].path)
    }
}

impl Dfs for PdbDfs {
    fn expand(&mut self, todo: &mut Subtrees, effort: u64, result: &mut Expansion) -> bool {
        let pdbs = self.root.pdbs.clone();
        let (mut batch, mut parents) = (Batch::new(&pdbs), Vec::with_capacity(BATCH));
        result.nodes_by_depth.resize(self.threshold.f_limit as usize + 3, 0);
        let mut spent = 0;
        while spent < effort && result.solution.is_none() {
            if self.stack.len() < BATCH
                && let Some(prefix) = todo.0.pop()
            {
                self.push_subtree(&prefix, &mut batch, result);
                spent += prefix.len() as u64;
            } else if self.stack.is_empty() {
                break;
            } else {
                self.paths.collect_garbage(&mut self.stack);
                let rest = self.stack.len().saturating_sub(BATCH);
                parents.clear();
                parents.extend_from_slice(&self.stack[rest..]);
                self.stack.truncate(rest);
                self.root.cpu.run(
                    #[inline(always)]
                    |cpu| self.push_children(cpu, &parents, &mut batch, result),
                );
                spent += parents.len() as u64;
            }
        }
        self.stack.is_empty() && todo.is_empty()
    }

    fn open(&self) -> Subtrees {
        self.subtrees_of(&self.stack)
    }

    /// Gives away every second node from the bottom of the stack, where subtrees are largest.
    fn split_off(&mut self) -> Subtrees {
        let oldest = self.stack.len().saturating_sub(BATCH).min(BATCH);
        let mut alternate = [true, false].into_iter().cycle();
        let given: Vec<_> =
            self.stack.extract_if(..oldest, |_| alternate.next() == Some(true)).collect();
        self.subtrees_of(&given)
    }

    fn stop_overshooting(&mut self) {
        self.threshold.overshoot_depth = Threshold::NO_OVERSHOOT;
    }
}

impl PdbDfs {
    /// Pushes the children of `parents` that are not pruned, and records any that is the goal.
    #[inline(always)]
    fn push_children(
        &mut self,
        cpu: Cpu,
        parents: &[PdbNode],
        batch: &mut Batch,
        result: &mut Expansion,
    ) {
        let (pdbs, threshold) = (&*self.root.pdbs, self.threshold);
        result.nodes += parents.len() as u64;
        for &PdbNode { depth, tight, .. } in parents {
            let is_within_limit = (u64::from(depth) < threshold.overshoot_depth) | (tight == 0);
            result.nodes_by_depth[depth as usize] += u64::from(is_within_limit);
        }
        for candidate in batch.surviving_moves(cpu, parents) {
            let parent = &parents[candidate.parent as usize];
            let path = self.paths.extend(parent.path, candidate.direction);
            // Changing the copy where it lies spares a second copy, which would wait for the writes.
            let child = self.stack.push_mut(*parent);
            child.follow(pdbs, candidate, path, threshold);
            if u64::from(child.depth) >= threshold.f_limit && child.is_goal() {
                result.record_solution(self.paths.prefix(path));
                self.stack.pop();
            }
        }
    }

    fn push_subtree(&mut self, prefix: &[u8], batch: &mut Batch, result: &mut Expansion) {
        match self.replay(prefix, batch) {
            Some(node) if node.is_goal() => result.record_solution(prefix.to_vec()),
            node => self.stack.extend(node),
        }
    }

    /// The node at the end of `prefix`, just as the search would make it, unless it is pruned.
    fn replay(&mut self, prefix: &[u8], batch: &mut Batch) -> Option<PdbNode> {
        let mut node = self.root.within(self.threshold)?;
        for &direction in prefix {
            let moves = self.root.cpu.run(
                #[inline(always)]
                |cpu| batch.surviving_moves(cpu, slice::from_ref(&node)),
            );
            let candidate = moves.iter().find(|it| it.direction == direction)?;
            let path = self.paths.extend(node.path, direction);
            node.follow(&self.root.pdbs, candidate, path, self.threshold);
        }
        Some(node)
    }

    fn subtrees_of(&self, nodes: &[PdbNode]) -> Subtrees {
        Subtrees(nodes.iter().map(|node| self.paths.prefix(node.path)).collect())
    }
}
