//! Corridors, contracted so that a search crosses each in one step.
//!
//! Only edges that lie on a cycle count, so the dead ends of a maze do not divide its corridors.
//! A cell with exactly two such edges is inside a *corridor*. Every other cell is a *junction*. A
//! *block* is a biconnected component.

use super::graph::{CellGraph, HalfEdge};
use crate::puzzle::Cell;
use crate::puzzle::biconnected::BlockForest;
use crate::puzzle::geometry::grid::{Direction, Directions};
use crate::runtime::coroutine::YieldCounter;

pub(super) struct Corridors {
    cells: Vec<CycleEdges>,
    /// For each half-edge, the link that leaves its cell by it.
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct CycleEdges {
    /// The bits of their [`Directions`].
    directions: u8,
    is_junction: bool,
}

/// A path without branches, usually up to the next junction.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// The last cell, and the direction back along the path.
    pub end: HalfEdge,
    pub length: u32,
}

impl Link {
    const NONE: Self = Self { end: HalfEdge::NONE, length: 0 };

    pub fn single_step(graph: &CellGraph, exit: HalfEdge) -> Self {
        Self { end: graph.twin(exit), length: 1 }
    }
}

impl Corridors {
    pub const BYTES_PER_CELL: usize = size_of::<CycleEdges>() + 4 * size_of::<Link>();

    pub async fn new(graph: &CellGraph, blocks: &BlockForest, counter: &mut YieldCounter) -> Self {
        let count = graph.cell_count();
        let mut this =
            Self { cells: Vec::with_capacity(count), links: Vec::with_capacity(4 * count) };
        for cell in 0..count {
            this.cells.push(CycleEdges::at(graph, blocks, cell));
            let mut links = [Link::NONE; 4];
            for exit in graph.exits(cell) {
                links[usize::from(exit)] = Link::single_step(graph, HalfEdge::new(cell, exit));
            }
            this.links.extend(links);
            counter.step().await;
        }
        // Follow each corridor away from each junction, and point its cells back to that junction.
        for cell in 0..count {
            counter.step().await;
            if !this.is_junction(cell) {
                continue;
            }
            for end in this.cycle_exits(cell).map(|exit| HalfEdge::new(cell, exit)) {
                let mut back = graph.twin(end);
                for length in 1.. {
                    this.links[back.index()] = Link { end, length };
                    if this.is_junction(back.cell()) {
                        break;
                    }
                    back = graph.twin(this.other_exit(back));
                    counter.step().await;
                }
            }
        }
        this
    }

    /// The directions of the edges at `cell` that lie on a cycle.
    pub fn cycle_exits(&self, cell: Cell) -> Directions {
        Directions(self.cells[cell].directions.into())
    }

    pub fn is_junction(&self, cell: Cell) -> bool {
        self.cells[cell].is_junction
    }

    pub fn link(&self, exit: HalfEdge) -> Link {
        self.links[exit.index()]
    }

    /// For one of the two exits of a cell inside a corridor, the other.
    pub fn other_exit(&self, exit: HalfEdge) -> HalfEdge {
        let others = self.cycle_exits(exit.cell()).without(exit.direction());
        HalfEdge::new(exit.cell(), others.0.trailing_zeros() as Direction)
    }

    /// Makes `cell` act as a junction, for a search that has to stop there.
    pub fn split_at(&self, cell: Cell) -> SplitPoint {
        let mut crossings = [(Link::NONE, HalfEdge::NONE); 2];
        if !self.is_junction(cell) {
            for (crossing, direction) in crossings.iter_mut().zip(self.cycle_exits(cell)) {
                let exit = HalfEdge::new(cell, direction);
                *crossing = (self.link(exit), self.other_exit(exit));
            }
        }
        SplitPoint(crossings)
    }
}

impl CycleEdges {
    fn at(graph: &CellGraph, blocks: &BlockForest, cell: Cell) -> Self {
        let mut block_of = [None; 4];
        for exit in graph.exits(cell) {
            block_of[usize::from(exit)] = Some(blocks.block_of_edge(cell, graph.step(cell, exit)));
        }
        let (mut directions, mut is_top) = (0u8, false);
        for (bit, &block) in block_of.iter().enumerate() {
            // A block with a cycle has at least two edges at each of its cells.
            if let Some(id) = block
                && block_of.iter().filter(|&&other| other == block).count() > 1
            {
                directions |= 1 << bit;
                is_top |= blocks.top(id) == cell;
            }
        }
        // The cell of a block that is nearest the root counts as a junction, so that even a plain
        // ring has one.
        Self { directions, is_junction: directions.count_ones() != 2 || is_top }
    }
}

/// A cell inside a corridor at which links end early. For each of the two ways through the cell,
/// it holds the rest of the link, and the half-edge that points back.
pub(super) struct SplitPoint([(Link, HalfEdge); 2]);

impl SplitPoint {
    /// The part of `link` up to this cell, or all of it if it does not cross the cell.
    pub fn truncate(&self, link: Link) -> Link {
        if link.length == 1 {
            return link;
        }
        match self.0.iter().find(|(rest, _)| rest.end == link.end && rest.length < link.length) {
            Some(&(rest, end)) => Link { end, length: link.length - rest.length },
            None => link,
        }
    }
}
