//! The moves that a [trip beam](super::trip_beam) tries.

use std::ops::ControlFlow::{Break, Continue};

use super::scoring::{Scorer, Totals};
use crate::search::astar::occupancy::Occupancy;
use crate::search::astar::piece_space::{BLANKS, PieceSpace};
use crate::search::astar::state_space::Vertex;

/// Only a near blank is brought for a step that takes a tile away from its home.
const MAX_TRAVEL_FOR_RETREAT: u16 = 4;

/// If the blanks are far from many tiles, the rest of those tiles wait, so that a board is expanded
/// within a time slice.
const MAX_WORK: usize = 4096;

/// A blank travels `to` a vertex, and then a tracked tile may slide into it.
#[derive(Clone, Copy, Default)]
pub(super) struct BeamMove {
    pub blank: u16,
    pub to: Vertex,
    pub travel: u16,
    pub tile: Option<u16>,
}

impl BeamMove {
    pub fn length(self) -> u32 {
        u32::from(self.travel) + u32::from(self.tile.is_some())
    }

    /// Where the blank ends.
    pub fn blank_end(self, pieces: &[Vertex]) -> Vertex {
        self.tile.map_or(self.to, |tile| pieces[usize::from(tile)])
    }

    pub fn apply(self, pieces: &mut [Vertex]) {
        pieces[usize::from(self.blank)] = self.blank_end(pieces);
        if let Some(tile) = self.tile {
            pieces[usize::from(tile)] = self.to;
        }
    }
}

pub(super) struct MoveFinder {
    occupancy: Occupancy,
    /// How many of the nearest blanks are tried for a step.
    nearest: usize,
}

impl MoveFinder {
    /// The narrowest beam is for a quick first solution. In the others, a third blank gives solutions
    /// about 2% shorter than two do, and a fourth gains nothing.
    pub fn new(space: &PieceSpace, is_narrowest: bool) -> Self {
        Self { occupancy: Occupancy::new(space), nearest: if is_narrowest { 1 } else { 3 } }
    }

    /// Appends the moves from a board. Returns the work done, in the steps of a `YieldCounter`.
    pub fn list(
        &mut self,
        space: &PieceSpace,
        scorer: &Scorer,
        board: &[u16],
        totals: Totals,
        moves: &mut Vec<BeamMove>,
    ) -> usize {
        let (pieces, homes) = board.split_at(space.start.len());
        let blanks = space.blanks(pieces);
        let mut work = pieces.len() / 32;
        self.occupancy.load(pieces);
        if blanks.len() <= space.tiles(pieces).len() {
            for (&to, blank) in blanks.iter().zip(0..) {
                add_slides(
                    space,
                    &self.occupancy,
                    BeamMove { blank, to, travel: 0, tile: None },
                    moves,
                );
            }
        } else {
            for (&vertex, tile) in space.tiles(pieces).iter().zip(blanks.len() as u16..) {
                let slide = |&to: &Vertex| {
                    Some(BeamMove {
                        blank: self.occupancy.blank(to)?,
                        to,
                        travel: 0,
                        tile: Some(tile),
                    })
                };
                moves.extend(space.neighbours(vertex).iter().filter_map(slide));
            }
        }
        if space.has_untracked_tiles() {
            if blanks.len() == 1 || 4 * blanks.len() <= space.tiles(pieces).len() {
                self.add_trips_from_blanks(space, blanks, moves);
            } else {
                for tile in blanks.len()..pieces.len() {
                    work += self.occupancy.take_work();
                    if work > MAX_WORK && !moves.is_empty() {
                        break;
                    }
                    let cost = |vertex| scorer.costs.get(vertex, homes[tile]);
                    for &to in space.neighbours(pieces[tile]) {
                        let is_nearer = cost(to) < cost(pieces[tile]);
                        let max_travel = if is_nearer { u16::MAX } else { MAX_TRAVEL_FOR_RETREAT };
                        self.add_trips_to(space, to, tile as u16, max_travel, moves);
                    }
                }
            }
            if usize::from(totals.unfilled) <= space.classes[BLANKS].homes.len() {
                self.add_trips_to_blank_homes(space, moves);
            }
        }
        work + self.occupancy.take_work()
    }

    /// Every blank goes to the nearest vertices that are beside a tracked tile.
    fn add_trips_from_blanks(
        &mut self,
        space: &PieceSpace,
        blanks: &[Vertex],
        moves: &mut Vec<BeamMove>,
    ) {
        /// Far tiles are seldom worth a trip while so many moves are nearer.
        const ENOUGH: usize = 24;
        for (&from, blank) in blanks.iter().zip(0..) {
            let tiles = space.start.len() - blanks.len();
            let enough = moves.len() + ENOUGH.min(2 * space.grid.shape().axes() * tiles);
            self.occupancy.search(space, from, is_blank, |board, to, travel| {
                if board.is_filler(to) {
                    add_slides(space, board, BeamMove { blank, to, travel, tile: None }, moves);
                }
                if moves.len() < enough { Continue(()) } else { Break(()) }
            });
        }
    }

    /// The nearest blanks come to a vertex, if an untracked tile is there.
    fn add_trips_to(
        &mut self,
        space: &PieceSpace,
        to: Vertex,
        tile: u16,
        mut max_travel: u16,
        moves: &mut Vec<BeamMove>,
    ) {
        /// A blank that is this much farther than the nearest is not tried.
        const MAX_EXTRA_TRAVEL: u16 = 6;
        let (first, nearest) = (moves.len(), self.nearest);
        if self.occupancy.is_filler(to) {
            self.occupancy.search(space, to, is_blank, |board, from, travel| {
                if travel > max_travel {
                    return Break(());
                }
                if let Some(blank) = board.blank(from) {
                    moves.push(BeamMove { blank, to, travel, tile: Some(tile) });
                    max_travel = max_travel.min(travel + MAX_EXTRA_TRAVEL);
                }
                if moves.len() < first + nearest { Continue(()) } else { Break(()) }
            });
        }
    }

    /// The nearest blank that is on no home goes to each home of a blank that is still unfilled.
    fn add_trips_to_blank_homes(&mut self, space: &PieceSpace, moves: &mut Vec<BeamMove>) {
        const HOMES: usize = 4;
        let (homes, first) = (&space.classes[BLANKS].homes, moves.len());
        for &to in homes {
            if self.occupancy.is_filler(to) && moves.len() < first + HOMES {
                self.occupancy.search(
                    space,
                    to,
                    |_, _| false,
                    |board, from, travel| {
                        let blank =
                            board.blank(from).filter(|_| homes.binary_search(&from).is_err());
                        moves.extend(blank.map(|blank| BeamMove { blank, to, travel, tile: None }));
                        if blank.is_some() { Break(()) } else { Continue(()) }
                    },
                );
            }
        }
    }
}

fn is_blank(board: &Occupancy, vertex: Vertex) -> bool {
    board.blank(vertex).is_some()
}

/// Completes a trip with each tracked tile that can slide into its end.
fn add_slides(space: &PieceSpace, board: &Occupancy, trip: BeamMove, moves: &mut Vec<BeamMove>) {
    let tiles = space.neighbours(trip.to).iter().filter_map(|&vertex| board.tile(vertex));
    moves.extend(tiles.map(|tile| BeamMove { tile: Some(tile), ..trip }));
}
