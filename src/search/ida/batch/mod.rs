//! Depth-first search over pattern databases.

mod node;
mod probe;
mod stack;

use std::sync::Arc;

use super::walker::{Heuristic, Horizon, Stack};
use crate::pdb::{Guide, MAX_PARTS, PerCell, Placement};
use crate::puzzle::Classic;
use crate::runtime::simd::{Cpu, Portable, vector_cpu};
use node::{Core, Node};

/// The guide's heuristic for one start, on the best instructions that the processor has.
pub(super) fn heuristic(classic: &Classic, guide: Arc<Guide>) -> Arc<dyn Heuristic> {
    match vector_cpu() {
        Some(cpu) => heuristic_on(cpu, classic, guide),
        None => heuristic_on(Portable, classic, guide),
    }
}

/// Nodes are copied, so they are kept no larger than the guide needs.
pub(super) fn heuristic_on<C: Cpu>(
    cpu: C,
    classic: &Classic,
    guide: Arc<Guide>,
) -> Arc<dyn Heuristic> {
    match guide.lookups.len() {
        ..=8 => Arc::new(Root::<C, 8>::new(cpu, classic, guide)),
        9..=32 => Arc::new(Root::<C, 32>::new(cpu, classic, guide)),
        _ => Arc::new(Root::<C, MAX_PARTS>::new(cpu, classic, guide)),
    }
}

/// The start of the search, and what all its stacks share.
#[derive(Clone)]
struct Root<C, const PARTS: usize> {
    cpu: C,
    guide: Arc<Guide>,
    node: Node<PARTS>,
    goal: PerCell,
}

impl<C: Cpu, const PARTS: usize> Root<C, PARTS> {
    fn new(cpu: C, classic: &Classic, guide: Arc<Guide>) -> Self {
        let goal: PerCell = std::array::from_fn(|cell| cell as u8);
        let board =
            goal.map(|cell| classic.homes.get(usize::from(cell)).map_or(cell, |&home| home as u8));
        let mut placements = [Placement::default(); PARTS];
        for (placement, lookup) in placements.iter_mut().zip(&guide.lookups) {
            *placement = lookup.locate(&board[..classic.homes.len()], classic.blank);
        }
        Self {
            node: Node { placements, core: Core::new(board, classic.blank, &guide) },
            cpu,
            guide,
            goal,
        }
    }

    /// The start with its slack in each view, unless one of them is beyond the horizon.
    #[inline(always)]
    fn within(&self, horizon: Horizon) -> Option<Node<PARTS>> {
        let mut node = self.node;
        let estimates = self.guide.estimates(&node.placements);
        for (slack, &estimate) in node.core.slack.iter_mut().zip(&estimates[..self.guide.views]) {
            *slack = (horizon.limit_at(0).checked_sub(estimate.into())? / 2) as u8;
        }
        node.core.review(self.cpu);
        Some(node)
    }
}

impl<C: Cpu, const PARTS: usize> Heuristic for Root<C, PARTS> {
    fn at_start(&self) -> u64 {
        self.guide.estimates(&self.node.placements).into_iter().fold(0, u16::max).into()
    }

    fn max_depth(&self) -> u64 {
        // A node on the horizon still makes its moves before it learns that they fail.
        self.node.core.max_depth() as u64 - 1
    }

    fn stack(&self, horizon: Horizon) -> Box<dyn Stack> {
        Box::new(stack::Batches::new(self.clone(), horizon))
    }
}
