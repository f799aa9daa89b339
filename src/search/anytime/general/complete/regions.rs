//! Moves one or two marked tiles through narrow passages, with any number of blanks.
//!
//! The marked tiles cut the board into *regions*. Within a region the blanks can be arranged at
//! will, so all that matters is how many each region has. That leaves few states to search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::Player;
use super::router::Router;
use crate::puzzle::geometry::grid::GridGraph;
use crate::puzzle::{Cell, Content, Step};
use crate::search::astar::context::SearchContext;

/// The connected parts of a board without some of its cells.
pub(super) struct Regions {
    pub of_cell: Vec<Option<usize>>,
    sizes: Vec<usize>,
}

impl Regions {
    pub fn new(grid: &GridGraph, cells: &[Content], removed: &[Cell]) -> Self {
        let (mut of_cell, mut sizes, mut stack) = (vec![None; cells.len()], Vec::new(), Vec::new());
        for first in grid.cells() {
            let mut size = 0;
            stack.push(first);
            while let Some(cell) = stack.pop() {
                if of_cell[cell].is_none()
                    && cells[cell] != Content::Fixed
                    && !removed.contains(&cell)
                {
                    (of_cell[cell], size) = (Some(sizes.len()), size + 1);
                    stack.extend(grid.neighbours(cell));
                }
            }
            sizes.extend((size > 0).then_some(size));
        }
        Self { of_cell, sizes }
    }

    fn count_blanks(&self, cells: &[Content]) -> Vec<usize> {
        let mut counts = vec![0; self.sizes.len()];
        let blanks =
            cells.iter().zip(&self.of_cell).filter(|(content, _)| **content == Content::Blank);
        blanks.filter_map(|(_, region)| *region).for_each(|region| counts[region] += 1);
        counts
    }

    /// For each of these regions, the one of `coarser` that contains it.
    fn within(&self, coarser: &Self) -> Vec<usize> {
        let mut outer = vec![0; self.sizes.len()];
        let pairs = self.of_cell.iter().zip(&coarser.of_cell).filter_map(|(a, b)| a.zip(*b));
        pairs.for_each(|(region, coarse)| outer[region] = coarse);
        outer
    }
}

/// The marked tiles, and the number of blanks in each of their regions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Placement {
    pub tiles: Vec<Cell>,
    pub blanks: Vec<usize>,
}

/// A step of a marked tile, and the blanks that each region without both its cells needs for it.
struct PlannedStep {
    parent: usize,
    step: Step,
    blanks: Vec<usize>,
}

/// Moves the tiles on `tiles` to a placement for which `is_goal` returns a value, and returns that
/// value. Placements nearer to `home` are tried first.
pub(super) async fn move_until<T>(
    player: &mut Player,
    tiles: Vec<Cell>,
    home: Cell,
    is_goal: impl Fn(&Placement, &Regions) -> Option<T>,
    context: &mut SearchContext,
) -> Option<T> {
    /// A placement in the list and in the set, with its step and its entry in the heap.
    const BYTES_PER_NODE: usize = 640;
    let (grid, cells) = (context.grid.clone(), player.replay.cells().to_vec());
    let distances = Router::new(&grid).distances(home, |cell| cells[cell] != Content::Fixed);
    let blanks = Regions::new(&grid, &cells, &tiles).count_blanks(&cells);
    let mut nodes = vec![(Placement { tiles, blanks }, None::<PlannedStep>)];
    let mut seen = FxHashSet::from_iter([nodes[0].0.clone()]);
    let (mut open, mut reservation) =
        (BinaryHeap::from([Reverse((0, 0))]), context.memory.empty_reservation());

    let (mut index, found) = loop {
        let Reverse((_, parent)) = open.pop()?;
        let placement = nodes[parent].0.clone();
        let regions = Regions::new(&grid, &cells, &placement.tiles);
        if let Some(found) = is_goal(&placement, &regions) {
            break (parent, found);
        }
        let steps = placement
            .tiles
            .iter()
            .flat_map(|&source| grid.neighbours(source).map(move |target| Step { source, target }));
        for step in steps.collect_vec() {
            for (child, blanks) in successors(&grid, &cells, &placement, &regions, step) {
                if seen.insert(child.clone()) {
                    let distance: usize = child.tiles.iter().map(|&cell| distances[cell]).sum();
                    open.push(Reverse((distance, nodes.len())));
                    nodes.push((child, Some(PlannedStep { parent, step, blanks })));
                }
            }
            context.counter.spend(cells.len() / 4).await;
        }
        context.bounds.add_nodes(1);
        context
            .resize(&mut reservation, (nodes.len() * BYTES_PER_NODE) as u64)
            .await
            .then_some(())?;
    };

    let mut plan = Vec::new();
    while let Some(planned) = &nodes[index].1 {
        plan.push(planned);
        index = planned.parent;
    }
    while let Some(planned) = plan.pop() {
        make_step(player, &nodes[planned.parent].0.tiles, planned, context).await?;
    }
    Some(found)
}

/// The placements after a step, each with the blanks that it needs. There is one for each way to
/// share out the blanks among the parts into which the step's target cuts its region.
fn successors(
    grid: &GridGraph,
    cells: &[Content],
    placement: &Placement,
    before: &Regions,
    step: Step,
) -> Vec<(Placement, Vec<usize>)> {
    let Some(entered) = before.of_cell[step.target].filter(|&it| placement.blanks[it] > 0) else {
        return Vec::new();
    };
    let tiles = placement
        .tiles
        .iter()
        .map(|&it| if it == step.source { step.target } else { it })
        .collect_vec();
    let after = Regions::new(grid, cells, &tiles);
    let parts = Regions::new(grid, cells, &[&tiles[..], &[step.source]].concat());
    let (from, into) = (parts.within(before), parts.within(&after));

    // The largest part takes the blanks that the others leave.
    let spare = placement.blanks[entered] - 1;
    let largest =
        (0..from.len()).filter(|&it| from[it] == entered).max_by_key(|&it| parts.sizes[it]);
    let choices = (0..from.len()).map(|part| match placement.blanks[from[part]] {
        count if from[part] != entered => count..=count,
        _ if Some(part) == largest => 0..=0,
        _ => 0..=spare.min(parts.sizes[part]),
    });
    let successor = |mut counts: Vec<usize>| {
        if let Some(largest) = largest {
            let shared_out =
                (0..from.len()).filter(|&it| from[it] == entered).map(|it| counts[it]).sum();
            counts[largest] =
                spare.checked_sub(shared_out).filter(|&it| it <= parts.sizes[largest])?;
        }
        let mut blanks = vec![0; after.sizes.len()];
        counts.iter().zip(&into).for_each(|(count, &region)| blanks[region] += count);
        blanks[after.of_cell[step.source]?] += 1;
        Some((Placement { tiles: tiles.clone(), blanks }, counts))
    };
    choices.multi_cartesian_product().filter_map(successor).collect()
}

/// Arranges the blanks as a step needs them, and makes it.
async fn make_step(
    player: &mut Player,
    tiles: &[Cell],
    PlannedStep { step, blanks, .. }: &PlannedStep,
    context: &mut SearchContext,
) -> Option<()> {
    let mut router = Router::new(&context.grid);
    let parts =
        Regions::new(&context.grid, player.replay.cells(), &[tiles, &[step.target]].concat());
    loop {
        let (cells, counts) = (player.replay.cells(), parts.count_blanks(player.replay.cells()));
        let is_open = |cell| cells[cell] != Content::Fixed && !tiles.contains(&cell);
        let lacks_blank = |cell: Cell| {
            cells[cell] != Content::Blank
                && parts.of_cell[cell].is_none_or(|part| counts[part] < blanks[part])
        };
        let is_spare = |cell: Cell| {
            cells[cell] == Content::Blank
                && parts.of_cell[cell].is_some_and(|part| counts[part] > blanks[part])
        };
        let Some(to_gap) = router.way(step.target, is_open, lacks_blank) else { break };
        let way = router.way(*to_gap.last()?, is_open, is_spare)?;
        player.fetch_blank(&way, context).await?;
        context.counter.spend(parts.of_cell.len() / 4).await;
    }
    player.slide(*step).then_some(())
}
