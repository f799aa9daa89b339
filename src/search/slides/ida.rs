//! IDA* in the multi-tile metric, for classic boards of two axes and up to 16 cells.
//!
//! Two pushes in a row along one axis are at most one push, so moves alternate between the axes.
//! That is the only pruning of moves. Solutions have no fixed parity, so thresholds rise by 1.

use std::array::from_fn;
use std::hint::select_unpredictable;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::pdb::{Colours, SlideHeuristic, SlidePdbs, UNREACHED, VIEWS, with_tile_moved};
use crate::puzzle::{Classic, Grouping, Path};
use crate::runtime::simd::{Cpu, prefetch};
use crate::search::astar::context::SearchContext;

/// Nodes that are expanded together, so that their children wait for memory together.
const BATCH: usize = 32;

/// A side has at most 8 cells.
const MAX_CHILDREN: usize = 7 * BATCH;

/// An iteration is split into at least this many subtrees, for the threads to take.
const SUBTREES: usize = 256;

#[derive(Clone, Copy, Default)]
struct Node {
    /// A digit for each move: the blank's new coordinate, in the base of that axis's side. The
    /// product of the sides is at most 16, so 64 moves fit.
    moves: u128,
    colours: [Colours; VIEWS],
    blank: u8,
    /// The axis of the next move.
    axis: u8,
    /// The moves that are left within the threshold.
    left: u8,
}

/// What the threads of one iteration share.
struct Iteration {
    board: Classic,
    views: Arc<SlideHeuristic>,
    coordinates: [[u8; 2]; 16],
    threshold: u8,
    subtrees: Vec<Node>,
    taken: AtomicUsize,
    nodes: AtomicU64,
    max_nodes: u64,
    solution: Mutex<Option<Path>>,
}

/// Searches until the bounds meet. Returns early if there is no memory for any table.
pub(super) async fn prove(board: Classic, pdbs: Arc<SlidePdbs>, context: &mut SearchContext) {
    let mut own_nodes = 0;
    while !context.bounds.is_settled() {
        let Some(views) = pdbs.heuristic(own_nodes).await else { return };
        let h = views.iter().map(|view| view.distance(&board.homes, board.blank as u8)).max();
        context.bounds.raise_lower(h.unwrap_or(0).into());
        let threshold = context.bounds.lower();
        if threshold >= UNREACHED.into() {
            return;
        }
        let max_nodes = pdbs.nodes_until_upgrade(own_nodes).max(1 << 12);
        let iteration = Arc::new(Iteration::new(&board, views, threshold as u8, max_nodes));
        let shared = iteration.clone();
        let work = move |mut context: SearchContext| {
            let iteration = shared.clone();
            async move { iteration.work(&mut context).await }
        };
        context.run_with_helpers(work).await;
        let nodes = iteration.nodes.load(Relaxed);
        pdbs.record_nodes(nodes);
        own_nodes += nodes;
        if let Some(path) = iteration.solution.lock().take() {
            context.bounds.update_incumbent(path);
        } else if nodes < max_nodes {
            context.bounds.raise_lower(threshold + 1);
        }
        context.counter.spend(64).await;
    }
}

impl Iteration {
    fn new(board: &Classic, views: Arc<SlideHeuristic>, threshold: u8, max_nodes: u64) -> Self {
        let colours = views.each_ref().map(|view| view.colours(&board.homes));
        let root =
            |axis| Node { moves: 0, colours, blank: board.blank as u8, axis, left: threshold };
        let (subtrees, taken, nodes, solution) = Default::default();
        let mut iteration = Self {
            board: board.clone(),
            coordinates: from_fn(|cell| from_fn(|axis| board.shape.coordinate(cell, axis) as u8)),
            views,
            threshold,
            subtrees,
            taken,
            nodes,
            max_nodes,
            solution,
        };
        let mut subtrees = vec![root(0), root(1)];
        let mut scratch = Scratch::default();
        while (1..SUBTREES).contains(&subtrees.len()) && subtrees[0].left > 0 {
            let parents = std::mem::take(&mut subtrees);
            parents.chunks(BATCH).for_each(|it| iteration.expand(it, &mut scratch, &mut subtrees));
        }
        drop(scratch);
        iteration.subtrees = subtrees;
        iteration
    }

    /// Ends when no subtree is left, a solution is found, or the iteration has had its nodes.
    async fn work(&self, context: &mut SearchContext) {
        let (mut stack, mut batch, mut scratch) = (Vec::new(), Vec::new(), Scratch::default());
        loop {
            if stack.len() < BATCH {
                stack.extend(self.subtrees.get(self.taken.fetch_add(1, Relaxed)));
            }
            let mut expanded = 0;
            while !stack.is_empty() && expanded < 16 * BATCH {
                batch.clear();
                batch.extend(stack.drain(stack.len().saturating_sub(BATCH)..));
                if let Some(path) = batch.iter().find_map(|node| self.solution_at(node)) {
                    *self.solution.lock() = Some(path);
                    break;
                }
                Cpu::fastest().run(
                    #[inline(always)]
                    |_| self.expand(&batch, &mut scratch, &mut stack),
                );
                expanded += batch.len();
            }
            context.bounds.add_nodes(expanded as u64);
            let nodes = self.nodes.fetch_add(expanded as u64, Relaxed) + expanded as u64;
            if expanded == 0 && stack.is_empty()
                || nodes >= self.max_nodes
                || self.solution.lock().is_some()
            {
                return;
            }
            context.counter.spend(expanded).await;
        }
    }

    /// Appends the children that all views allow. Each view is asked only about the children that
    /// the views before it have allowed.
    #[inline(always)]
    fn expand<'v>(&'v self, parents: &[Node], scratch: &mut Scratch<'v>, children: &mut Vec<Node>) {
        let (views, sides) = (&*self.views, self.board.shape.sides());
        let (sides, columns) = ([sides[0] as u8, sides[1] as u8], sides[1] as u8);
        // A move along a table's rows stays in the parent's cache line, so that view comes first.
        let order = |child: &Node| [[0, 2, 1], [1, 0, 2]][usize::from(child.axis & 1)];
        let entry = |child: &Node, rank: usize| {
            let view = order(child)[rank];
            let entry = views[view].entry(child.colours[view], child.blank);
            prefetch(entry);
            entry
        };
        scratch.clear();
        for parent in parents.iter().filter(|parent| parent.left > 0) {
            let axis = usize::from(parent.axis & 1);
            let (side, stride) = (sides[axis], [columns, 1][axis]);
            let at = self.coordinates[usize::from(parent.blank % 16)][axis];
            let moves = parent.moves * u128::from(side);
            let mut child = Node { axis: parent.axis ^ 1, left: parent.left - 1, ..*parent };
            for index in 1..side {
                // The blank goes up to the edge, and then from its own cell down to the other.
                let (ahead, is_turning) = (at + index, at + index == side);
                let coordinate = select_unpredictable(ahead < side, ahead, side - 1 - index);
                let blank = parent.blank - at * stride + coordinate * stride;
                child.blank = select_unpredictable(is_turning, parent.blank, child.blank);
                child.colours = from_fn(|it| {
                    select_unpredictable(is_turning, parent.colours[it], child.colours[it])
                });
                for (colours, view) in child.colours.iter_mut().zip(views) {
                    let [source, target] =
                        [blank, child.blank].map(|it| view.cells[usize::from(it % 16)]);
                    *colours = with_tile_moved(*colours, source, target);
                }
                (child.blank, child.moves) = (blank, moves + u128::from(coordinate));
                scratch.push((child, entry(&child, 0)));
            }
        }
        // A bit for each child that no view has pruned yet.
        let mut alive = [0; MAX_CHILDREN.div_ceil(64)];
        for (group, is_alive) in scratch.chunks(64).zip(&mut alive) {
            *is_alive = u64::MAX >> (64 - group.len());
        }
        for rank in 0..VIEWS {
            for group in 0..scratch.len().div_ceil(64) {
                let (children, is_alive) = (&mut scratch[64 * group..], &mut alive[group]);
                let mut pruned = 0;
                for index in bits(*is_alive) {
                    let (child, found) = &children[index];
                    let bound = views[order(child)[rank]].bound(**found, child.axis);
                    pruned |= u64::from(bound > child.left) << index;
                }
                *is_alive &= !pruned;
                for index in bits(*is_alive).filter(|_| rank + 1 < VIEWS) {
                    children[index].1 = entry(&children[index].0, rank + 1);
                }
            }
        }
        for (group, &is_alive) in scratch.chunks(64).zip(&alive) {
            children.extend(bits(is_alive).map(|index| group[index].0));
        }
    }

    /// The path to `node`, if that is the goal. Sorted colours alone do not prove that.
    fn solution_at(&self, node: &Node) -> Option<Path> {
        if node.left > 0 {
            return None;
        }
        let (shape, mut moves) = (&self.board.shape, node.moves);
        let mut turns = Vec::new();
        for back in 1..=self.threshold {
            let axis = usize::from(node.axis ^ back & 1);
            let side = shape.sides()[axis] as u128;
            turns.push((axis, (moves % side) as usize));
            moves /= side;
        }
        let (mut homes, mut blank, mut path) =
            (self.board.homes.clone(), self.board.blank, Path::new(shape));
        for (axis, coordinate) in turns.into_iter().rev() {
            let stride = shape.strides()[axis];
            let farthest = blank - shape.coordinate(blank, axis) * stride + coordinate * stride;
            for step in Grouping::PushedRow.leg(shape, farthest, blank)? {
                homes.swap(step.source, step.target);
                path.push(step);
            }
            blank = farthest;
        }
        homes.is_sorted().then_some(path)
    }
}

#[inline(always)]
fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

/// Children, each with its entry in the view that is asked next.
type Scratch<'v> = Vec<(Node, &'v u8)>;
