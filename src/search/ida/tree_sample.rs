//! Estimates the size of an iteration, and where its nodes lie, without searching it.
//!
//! The tree is expanded breadth first, and each layer is thinned to a fixed width. A node that is
//! kept takes on the weight of those that are dropped, so the sum of all weights estimates the
//! number of nodes without bias. Nodes are kept in proportion to weight * 3^slack, because more
//! slack means a larger subtree.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::dfs::{DfsFactory, LayerNode, Threshold};
use super::subtrees::{Prefix, Subtrees};
use crate::pdb::{Weighted, resample};
use crate::runtime::yield_now;

/// Sampling gives up on a tree that is deeper or larger than this. It is far out of reach anyway.
const MAX_DEPTH: usize = 512;
const MAX_NODES: f64 = 1e40;

/// The mean of one or more independent samples of an iteration's tree.
pub(super) struct TreeSample {
    pub threshold: Threshold,
    pub runs: u32,
    /// False if sampling gave up, so that the tree has more nodes than estimated.
    pub is_complete: bool,
    pub nodes: Vec<Weighted<Prefix>>,
    rng: ChaCha8Rng,
}

impl TreeSample {
    /// A sample of about `count` nodes, drawn from layers that are twice as wide.
    pub async fn new(
        factory: &dyn DfsFactory,
        threshold: Threshold,
        count: usize,
        seed: u64,
    ) -> Self {
        let (mut rng, mut tree) = (ChaCha8Rng::seed_from_u64(seed), factory.root_layer(threshold));
        let mut layer = vec![Weighted { item: LayerNode::default(), weight: 1.0 }];
        let (mut nodes, mut total) = (Vec::new(), 0.0);
        for _ in 0..MAX_DEPTH {
            if layer.is_empty() || total > MAX_NODES {
                break;
            }
            let mut kept = layer.clone();
            resample(&mut kept, count.div_ceil(24), |_| 1.0, &mut rng);
            for Weighted { item, weight } in kept {
                nodes.push(Weighted { item: tree.prefix(item), weight });
                total += weight;
            }
            if nodes.len() >= 2 * count {
                resample(&mut nodes, count, |_| 1.0, &mut rng);
            }
            // Relative to the greatest slack, so that the power cannot overflow.
            let most = layer.iter().map(|node| node.item.slack).max().unwrap_or(0);
            let importance = |node: &LayerNode| 3_f64.powi(-((most - node.slack) as i32));
            resample(&mut layer, tree.max_width().min(2 * count), importance, &mut rng);
            layer = tree.advance(&layer);
            yield_now().await;
        }
        resample(&mut nodes, count, |_| 1.0, &mut rng);
        Self { threshold, runs: 1, is_complete: layer.is_empty(), nodes, rng }
    }

    /// Averages this with another sample of the same tree.
    pub fn merge(&mut self, mut other: Self) {
        self.runs += other.runs;
        self.is_complete &= other.is_complete;
        let count = self.nodes.len().max(other.nodes.len());
        self.nodes.append(&mut other.nodes);
        resample(&mut self.nodes, count, |_| 1.0, &mut self.rng);
    }

    /// The estimated number of nodes in the tree.
    pub fn size(&self) -> f64 {
        self.nodes.iter().map(|node| node.weight).sum::<f64>() / f64::from(self.runs)
    }

    /// The estimated share of the tree's nodes that lie in any of `subtrees`.
    pub fn share_within(&self, subtrees: &[Subtrees]) -> f64 {
        // Sorted, and with no root below another, only the last root before a node can be above it.
        let mut roots: Vec<&Prefix> = subtrees.iter().flat_map(|it| &it.0).collect();
        roots.sort_unstable();
        roots.dedup_by(|later, earlier| later.starts_with(earlier));
        let is_within = |node: &&Weighted<Prefix>| {
            let before = &roots[..roots.partition_point(|&root| *root <= node.item)];
            before.last().is_some_and(|root| node.item.starts_with(root))
        };
        let within: f64 = self.nodes.iter().filter(is_within).map(|node| node.weight).sum();
        (within / f64::from(self.runs) / self.size()).min(1.0)
    }

    pub fn bytes(&self) -> u64 {
        let paths: usize = self.nodes.iter().map(|node| node.item.capacity()).sum();
        (paths + self.nodes.capacity() * size_of::<Weighted<Prefix>>()) as u64
    }
}
