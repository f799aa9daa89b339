//! The cycles of the floor, with their corridors contracted.
//!
//! Edges on no cycle are left out, so a maze's dead ends do not break its corridors up. A cell
//! with two remaining sides is a corridor's inside; the others are junctions.

use super::blocks::Blocks;
use super::floor::{Floor, Port, Side, Sides};
use crate::puzzle::Cell;
use crate::runtime::coroutine::YieldCounter;

pub(super) struct Corridors {
    cells: Vec<Ways>,
    /// For each port, the way from it to the next junction.
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Ways {
    on_cycles: Sides,
    is_junction: bool,
}

/// A way without choices.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    /// The last cell, and the side by which it is entered.
    pub end: Port,
    pub length: u32,
}

impl Link {
    /// The single step out of `port`.
    pub fn step(floor: &Floor, port: Port) -> Self {
        Self { end: floor.across(port), length: 1 }
    }
}

impl Corridors {
    pub const BYTES_PER_CELL: usize = size_of::<Ways>() + 4 * size_of::<Link>();

    pub async fn new(floor: &Floor, blocks: &Blocks, pace: &mut YieldCounter) -> Self {
        let count = floor.cell_count();
        let mut this =
            Self { cells: Vec::with_capacity(count), links: Vec::with_capacity(4 * count) };
        for cell in 0..count {
            this.cells.push(Ways::at(floor, blocks, cell));
            // Ports that lead off the floor are never followed.
            let step = |side| Link::step(floor, Port::new(cell, side));
            let unused = Link { end: Port::NONE, length: 0 };
            let mut links = [unused; 4];
            floor.exits(cell).for_each(|side| links[side] = step(side));
            this.links.extend(links);
            pace.step().await;
        }
        for cell in 0..count {
            pace.step().await;
            if !this.is_junction(cell) {
                continue;
            }
            for end in this.on_cycles(cell).map(|side| Port::new(cell, side)) {
                let mut port = floor.across(end);
                for length in 1.. {
                    this.links[port.index()] = Link { end, length };
                    if this.is_junction(port.cell()) {
                        break;
                    }
                    port = floor.across(this.onwards(port));
                    pace.step().await;
                }
            }
        }
        this
    }

    /// The sides whose edge lies on a cycle.
    pub fn on_cycles(&self, cell: Cell) -> Sides {
        self.cells[cell].on_cycles
    }

    pub fn is_junction(&self, cell: Cell) -> bool {
        self.cells[cell].is_junction
    }

    pub fn link(&self, cell: Cell, side: Side) -> Link {
        self.links[Port::new(cell, side).index()]
    }

    /// The other port of a cell inside a corridor.
    pub fn onwards(&self, port: Port) -> Port {
        Port::new(port.cell(), self.on_cycles(port.cell()).without(port.side()).first())
    }

    /// Lets links end at `cell`, even if it is inside a corridor.
    pub fn stop(&self, cell: Cell) -> Stop {
        let mut passing = [(Link { end: Port::NONE, length: 0 }, Port::NONE); 2];
        if !self.is_junction(cell) {
            for (passing, side) in passing.iter_mut().zip(self.on_cycles(cell)) {
                *passing = (self.link(cell, side), self.onwards(Port::new(cell, side)));
            }
        }
        Stop(passing)
    }
}

impl Ways {
    fn at(floor: &Floor, blocks: &Blocks, cell: Cell) -> Self {
        let mut block_of = [None; 4];
        floor.exits(cell).for_each(|side| block_of[side] = Some(blocks.of_edge(floor, cell, side)));
        // A block with a cycle has at least two edges at each of its cells.
        let alone = |&side: &Side| block_of.iter().filter(|&&b| b == block_of[side]).count() == 1;
        let on_cycles = floor.exits(cell).filter(alone).fold(floor.exits(cell), Sides::without);
        // Every block's top counts as a junction, so that a plain ring has one.
        let is_top = |side: Side| block_of[side].is_some_and(|block| blocks.top(block) == cell);
        Self { on_cycles, is_junction: on_cycles.len() != 2 || { on_cycles }.any(is_top) }
    }
}

/// A cell at which links are cut short. For each way through it: the rest of the link, and the
/// port by which it enters.
pub(super) struct Stop([(Link, Port); 2]);

impl Stop {
    pub fn cut(&self, link: Link) -> Link {
        let passes = |(rest, _): &&(Link, Port)| rest.end == link.end && rest.length < link.length;
        let found = self.0.iter().find(passes);
        found.map_or(link, |&(rest, end)| Link { end, length: link.length - rest.length })
    }
}
