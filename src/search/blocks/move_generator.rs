//! The moves from a state, found with bitboards.
//!
//! A piece fits on position p if cell p + c is free for each cell c of its outline. So the set of
//! all such positions is the AND of the free cells, shifted down by each c. Its moves are then a
//! flood fill within that set.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use super::space::{Cells, Layout, Placement, members, set_of};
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

    /// Calls `visit` with the index of each piece that can move, and each placement that it reaches.
    #[inline(always)]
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
    /// The cells of the outlines, one class after the other.
    offsets: Vec<u8>,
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
    offsets: (u16, u16),
    position: u8,
}

impl<B: Bits> MoveGenerator<B> {
    fn new(layout: &Layout) -> Self {
        let shape = &layout.shape;
        let mut placements = vec![PlacedPiece::default(); layout.placement_count()];
        let mut offsets = Vec::new();
        for (index, class) in layout.classes.iter().enumerate() {
            let first = offsets.len() as u16;
            offsets.extend(members(class.outline).map(|cell| cell as u8));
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
                    offsets: (first, offsets.len() as u16),
                    position: position as u8,
                };
            }
        }
        let columns = shape.sides()[1];
        let outside_column =
            |column| B::of(set_of((0..shape.cell_count()).filter(|cell| cell % columns != column)));
        Self {
            grouping: layout.grouping,
            placements,
            offsets,
            columns: (columns % shape.cell_count()) as u32,
            has_left: outside_column(0),
            has_right: outside_column(columns - 1),
        }
    }

    #[inline(always)]
    fn for_each_move(&self, state: &[Placement], mut visit: impl FnMut(usize, Placement)) {
        let piece = |placement: Placement| &self.placements[usize::from(placement)];
        let occupied = state.iter().fold(B::NONE, |cells, &it| cells | piece(it).cells);
        // Most pieces cannot move. They are sorted out first, without a branch.
        let mut movable = state.iter().rev().fold(0_u64, |movable, &placement| {
            let entered = piece(placement).entered.map(|cells| cells & occupied == B::NONE);
            movable << 1 | u64::from(entered[0] | entered[1] | entered[2] | entered[3])
        });
        while movable != 0 {
            let index = movable.trailing_zeros() as usize;
            movable &= movable - 1;
            let piece = piece(state[index]);
            let first_of_class = state[index] - Placement::from(piece.position);
            let mut reached = self.reach(piece, occupied);
            while reached != B::NONE {
                visit(index, first_of_class + reached.pop() as Placement);
            }
        }
    }

    /// The positions that one move can take the piece to.
    #[inline(always)]
    fn reach(&self, piece: &PlacedPiece<B>, occupied: B) -> B {
        let (free, own) = (!(occupied ^ piece.cells), B::FIRST << u32::from(piece.position));
        let offsets = &self.offsets[piece.offsets.0.into()..piece.offsets.1.into()];
        let fits = offsets.iter().fold(piece.positions, |fits, &it| fits & free >> u32::from(it));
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
        // Most fills end within two rounds, so testing after every other one spares a branch.
        let once = set | neighbours(set);
        let twice = once | neighbours(once);
        if twice == once {
            return twice;
        }
        set = twice;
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
