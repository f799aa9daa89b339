//! The moves from a state, found with bitboards.
//!
//! A piece fits on position p if cell p + c is free for each cell c of its outline. So the set of
//! all such positions is the AND of the free cells, shifted down by each c. Its moves are then a
//! flood fill within that set.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use itertools::Itertools;

use super::space::{Cells, Class, Layout, Placement, members, set_of};
use crate::puzzle::Grouping;

/// Sets of cells take half the time where they fit one word.
pub(super) enum Generator {
    Narrow(MoveGenerator<u64>),
    Wide(MoveGenerator<u128>),
}

impl Generator {
    pub fn new(layout: &Layout) -> Self {
        match layout.shape.cell_count() {
            ..=64 => Self::Narrow(MoveGenerator::new(layout)),
            _ => Self::Wide(MoveGenerator::new(layout)),
        }
    }

    /// The positions that one move can take a piece of `state` to.
    pub fn reach(&self, piece: Placement, state: &[Placement]) -> Cells {
        match self {
            Self::Narrow(generator) => generator.reach(piece, generator.occupied(state)).into(),
            Self::Wide(generator) => generator.reach(piece, generator.occupied(state)),
        }
    }

    /// Calls `visit` with the index of each piece that can move, and each placement that it reaches.
    pub fn for_each_move(&self, state: &[Placement], visit: impl FnMut(usize, Placement)) {
        match self {
            Self::Narrow(generator) => generator.for_each_move(state, visit),
            Self::Wide(generator) => generator.for_each_move(state, visit),
        }
    }
}

pub(super) struct MoveGenerator<B> {
    grouping: Grouping,
    placements: Vec<PlacedPiece<B>>,
    /// What a step down adds to a cell, or 0 on a single row.
    columns: u32,
    has_left: B,
    has_right: B,
}

#[derive(Clone, Copy, Default)]
struct PlacedPiece<B> {
    cells: B,
    /// For each direction, the cells that a step enters. Where the piece cannot go that way, these
    /// are its own cells, which are never free.
    entered: [B; 4],
    /// Those of its class.
    positions: B,
    /// The second to fourth cell of its outline, or 0. Few pieces have more, so the test whether one
    /// fits seldom needs a loop.
    offsets: [u8; 3],
    further_cells: B,
    position: u8,
}

impl<B: Bits> MoveGenerator<B> {
    fn new(layout: &Layout) -> Self {
        let shape = &layout.shape;
        let mut placements = vec![PlacedPiece::default(); layout.placement_count()];
        for (index, class) in layout.classes.iter().enumerate() {
            let offsets = [1, 2, 3].map(|it| members(class.outline).nth(it).unwrap_or(0) as u8);
            let further_cells = B::of(set_of(members(class.outline).skip(4)));
            for position in members(class.positions) {
                let cells = class.outline << position;
                let entered = |direction| match shape.step(position, direction) {
                    Some(next) if class.positions >> next & 1 == 1 => {
                        class.outline << next & !cells
                    }
                    _ => cells,
                };
                placements[usize::from(layout.placement(index, position))] = PlacedPiece {
                    cells: B::of(cells),
                    entered: [0, 1, 2, 3].map(|direction| B::of(entered(direction))),
                    positions: B::of(class.positions),
                    offsets,
                    further_cells,
                    position: position as u8,
                };
            }
        }
        let columns = shape.sides()[1];
        // A car's paths are all straight, and the fill for any path is the simpler one.
        let in_line = |class: &Class| {
            [0, 1].iter().any(|&axis| {
                members(class.positions).map(|it| shape.coordinate(it, axis)).all_equal()
            })
        };
        let stay_in_line = layout.classes.iter().all(in_line);
        let outside_column =
            |column| B::of(set_of((0..shape.cell_count()).filter(|cell| cell % columns != column)));
        Self {
            grouping: if stay_in_line && layout.grouping != Grouping::Single {
                Grouping::SamePiece
            } else {
                layout.grouping
            },
            placements,
            columns: (columns % shape.cell_count()) as u32,
            has_left: outside_column(0),
            has_right: outside_column(columns - 1),
        }
    }

    fn for_each_move(&self, state: &[Placement], mut visit: impl FnMut(usize, Placement)) {
        let occupied = self.occupied(state);
        for (index, &from) in
            state.iter().enumerate().filter(|(_, it)| self.can_move(**it, occupied))
        {
            let mut reach = self.reach(from, occupied);
            while reach != B::NONE {
                visit(index, self.first_of_class(from) + reach.pop() as Placement);
            }
        }
    }

    #[inline(always)]
    pub fn occupied(&self, state: &[Placement]) -> B {
        state.iter().fold(B::NONE, |cells, &it| cells | self.placements[usize::from(it)].cells)
    }

    #[inline(always)]
    pub fn can_move(&self, piece: Placement, occupied: B) -> bool {
        let entered = &self.placements[usize::from(piece)].entered;
        entered.iter().fold(false, |can_move, &cells| can_move | (cells & occupied == B::NONE))
    }

    #[inline(always)]
    pub fn first_of_class(&self, piece: Placement) -> Placement {
        piece - Placement::from(self.placements[usize::from(piece)].position)
    }

    /// The positions that one move can take the piece to.
    #[inline(always)]
    pub fn reach(&self, piece: Placement, occupied: B) -> B {
        let piece = &self.placements[usize::from(piece)];
        let (free, own) = (!(occupied ^ piece.cells), B::FIRST << u32::from(piece.position));
        let fit = |fits: B, &offset: &u8| fits & free >> u32::from(offset);
        let mut fits = piece.offsets.iter().fold(piece.positions & free, fit);
        let mut further = piece.further_cells;
        while further != B::NONE {
            fits = fit(fits, &(further.pop() as u8));
        }
        let sideways = |set: B| (set & self.has_right) << 1 | (set & self.has_left) >> 1;
        let upright = |set: B| set << self.columns | set >> self.columns;
        let reached = match self.grouping {
            Grouping::SamePiece => flood(own, |set| (sideways(set) | upright(set)) & fits),
            Grouping::SameDirection => {
                // The two fills share one loop. Neither can leave its line.
                let (mut row, mut column) = (own, own);
                loop {
                    let (wider, taller) =
                        (row | sideways(row) & fits, column | upright(column) & fits);
                    if wider | taller == row | column {
                        break row | column;
                    }
                    (row, column) = (wider, taller);
                }
            }
            _ => (sideways(own) | upright(own)) & fits,
        };
        reached & !own
    }
}

#[inline(always)]
fn flood<B: Bits>(mut set: B, neighbours: impl Fn(B) -> B) -> B {
    loop {
        // Most fills end within three rounds, so testing after every third one spares branches.
        let grow = |set| set | neighbours(set);
        let twice = grow(grow(set));
        set = grow(twice);
        if set == twice {
            return set;
        }
    }
}

/// An unsigned integer as a set of cells.
pub(super) trait Bits:
    Copy
    + Default
    + Eq
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const NONE: Self;
    const FIRST: Self;

    fn of(cells: Cells) -> Self;

    /// Removes the lowest member, and returns it.
    fn pop(&mut self) -> u32;
}

macro_rules! impl_bits {
    ($($integer:ty),+) => {$(
        impl Bits for $integer {
            const NONE: Self = 0;
            const FIRST: Self = 1;

            fn of(cells: Cells) -> Self {
                cells as Self
            }

            #[inline(always)]
            fn pop(&mut self) -> u32 {
                let first = self.trailing_zeros();
                *self &= *self - 1;
                first
            }
        }
    )+};
}

impl_bits!(u64, u128);
