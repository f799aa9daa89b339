//! The moves of a shortest route, made as they are read.

use std::fmt;
use std::sync::Arc;

use super::frontier::Frontier;
use super::grid::Trip;
use super::prepared::{OutOfMemory, Prepared};
use super::walk::{Walk, Walker};
use super::{Position, search};
use crate::puzzle::Cell;
use crate::runtime::Reservation;
use crate::runtime::coroutine::run_to_completion;

/// A shortest sequence of moves. Its memory depends on the board's size, not on its length.
pub struct Route {
    board: Arc<Prepared>,
    length: u64,
    blank: Cell,
    piece: Cell,
    /// The cells that the piece has yet to step on, the next one last.
    course: Vec<u32>,
    /// Likewise for the blank, on its way to the piece's next cell.
    walk: Vec<u32>,
    walker: Walker,
    _reservation: Reservation,
}

/// One move: what stands on `source` slides into the blank on `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Slide {
    /// Where the blank is afterwards.
    pub source: Position,
    /// Where the blank was.
    pub target: Position,
    /// Whether it is the marked piece that moves.
    pub is_piece: bool,
}

impl Route {
    pub(super) async fn find(
        board: Arc<Prepared>,
        trip: Trip,
    ) -> Result<Option<Self>, OutOfMemory> {
        let (length, course) = if trip.piece == trip.target {
            (0, Vec::new())
        } else {
            let Some(block) = board.blocks.passage(&board.floor, trip) else { return Ok(None) };
            let mut space = board.workspace()?;
            let found = search::course(&board, &mut space, trip, block).await;
            board.keep(space);
            found
        };
        let per_cell = Frontier::BYTES_PER_NODE + size_of::<u32>();
        let bytes = board.floor.cell_count() * per_cell + size_of_val(&course[..]);
        let _reservation = board.reserve(bytes)?;
        let (Trip { blank, piece, .. }, walker) = (trip, Walker::new(&board.floor));
        Ok(Some(Self {
            board,
            length,
            blank,
            piece,
            course,
            walk: Vec::new(),
            walker,
            _reservation,
        }))
    }

    /// The number of moves, those already read included.
    pub fn length(&self) -> u64 {
        self.length
    }
}

impl Iterator for Route {
    type Item = Slide;

    fn next(&mut self) -> Option<Slide> {
        let (floor, ahead) = (&self.board.floor, *self.course.last()? as Cell);
        let (target, is_piece) = (self.blank, self.blank == ahead);
        if is_piece {
            self.course.pop();
            (self.blank, self.piece) = (self.piece, ahead);
        } else {
            if self.walk.is_empty() {
                let walk = Walk { from: self.blank, to: ahead, around: self.piece };
                run_to_completion(self.walker.trace(floor, walk, &mut self.walk));
            }
            self.blank = self.walk.pop()? as Cell;
        }
        Some(Slide { source: floor.position(self.blank), target: floor.position(target), is_piece })
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("length", &self.length).finish_non_exhaustive()
    }
}
