//! The state space of A* for tiles of one cell. Blanks move only when a tracked tile may need them,
//! so the search does not try every order in which far blanks could take their steps.
//!
//! A *target* is an untracked tile beside a tracked one. Once the tracked tiles are home, the first
//! home of a blank that holds an untracked tile is a target too. There are three kinds of move:
//!
//! 1. A tracked tile slides into a blank.
//! 2. A *trip*: a blank goes to a target, if no shortest way passes another blank or target.
//! 3. A blank takes one step, if it touches a tracked tile, itself or through a chain of blanks.
//!
//! They make up a shortest solution. Take any shortest solution, and let its first tracked tile slide
//! to the vertex c. The steps of the blanks before that are a flow of least cost around the tracked
//! tiles. The edges of the flow may be taken in any order in which each leads from a blank to an
//! untracked tile.
//!
//! - If no flow touches c, the tile can slide now (1), and all the flow can follow later.
//! - If c is no blank, follow the flow back from c to a blank. That is a shortest way, and any other
//!   could replace it. The closest blank and target that follow each other on one are a trip (2).
//! - If c is a blank, follow the flow on from c to an untracked tile. The last edge is a step (3).
//!   Another blank then has to come to c, so with one blank this does not happen.
//!
//! If no tracked tile slides at all, let c be the blank's home that is a target. In each case, the
//! move begins a solution that is just as short.

use std::ops::ControlFlow;

use itertools::Itertools;

use super::heuristic::{Heuristic, HeuristicScratch};
use super::occupancy::Occupancy;
use super::piece_space::{BLANKS, PieceSpace, move_piece};
use super::state_space::{StateSpace, Vertex};
use crate::puzzle::{Path, Step};

pub(crate) struct TripSpace(pub Heuristic);

/// A blank goes `to` a vertex. If a tracked tile stands there, the two change places.
#[derive(Clone, Copy)]
pub(crate) struct BlankMove {
    blank: u16,
    to: Vertex,
    tile: Option<u16>,
    cost: u16,
}

pub(crate) struct TripScratch {
    heuristic: HeuristicScratch,
    occupancy: Occupancy,
    targets: Vec<Vertex>,
    /// The blanks that touch a tracked tile, themselves or through a chain of blanks.
    touching: Vec<Vertex>,
    /// Whether each vertex is in one of those two lists.
    is_listed: Vec<bool>,
}

impl TripSpace {
    /// Makes `state` the parent, and appends the steps of its tracked tiles, or of all tiles.
    pub(super) fn list_steps(
        &self,
        state: &[Vertex],
        of_all_tiles: bool,
        scratch: &mut TripScratch,
        moves: &mut Vec<BlankMove>,
    ) {
        let space = &*self.0.space;
        self.0.set_parent(state, &mut scratch.heuristic);
        scratch.occupancy.load(state);
        for (&from, blank) in space.blanks(state).iter().zip(0..) {
            for &to in space.neighbours(from) {
                let tile = scratch.occupancy.tile(to);
                if tile.is_some() || of_all_tiles && scratch.occupancy.is_filler(to) {
                    moves.push(BlankMove { blank, to, tile, cost: 1 });
                }
            }
        }
    }
}

impl StateSpace for TripSpace {
    type Move = BlankMove;
    type Scratch = TripScratch;

    fn start(&self) -> &[Vertex] {
        &self.0.space.start
    }

    fn vertex_count(&self) -> usize {
        self.0.space.vertex_count()
    }

    fn scratch(&self) -> TripScratch {
        TripScratch {
            heuristic: HeuristicScratch::default(),
            occupancy: Occupancy::new(&self.0.space),
            targets: Vec::new(),
            touching: Vec::new(),
            is_listed: vec![false; self.vertex_count()],
        }
    }

    fn heuristic(&self, state: &[Vertex], scratch: &mut TripScratch) -> Option<u32> {
        self.0.evaluate(state, &mut scratch.heuristic)
    }

    fn list_moves(
        &self,
        state: &[Vertex],
        scratch: &mut TripScratch,
        moves: &mut Vec<BlankMove>,
    ) -> usize {
        let space = &*self.0.space;
        self.list_steps(state, false, scratch, moves);
        if space.has_untracked_tiles() {
            scratch.list_vertices(space, state);
            scratch.add_trips(space, state, moves);
            if space.blanks(state).len() > 1 {
                scratch.add_steps(space, moves);
            }
        }
        scratch.occupancy.take_work() + state.len() / 8
    }

    fn steps_per_child(&self) -> usize {
        self.0.steps_per_child()
    }

    fn apply(&self, state: &mut [Vertex], next: BlankMove) -> u32 {
        let (space, blank) = (&self.0.space, usize::from(next.blank));
        if let Some(tile) = next.tile.map(usize::from) {
            let class = &space.classes[space.class_of_piece[tile]];
            move_piece(state, &class.pieces, tile, state[blank]);
        }
        move_piece(state, &space.classes[BLANKS].pieces, blank, next.to);
        next.cost.into()
    }

    fn child_heuristic(
        &self,
        child: &[Vertex],
        last: BlankMove,
        scratch: &mut TripScratch,
    ) -> Option<u32> {
        let class = last.tile.map(|tile| self.0.space.class_of_piece[usize::from(tile)]);
        self.0.evaluate_child(child, class, &mut scratch.heuristic)
    }

    /// Each move is read off the one blank in which two states differ.
    fn path(&self, states: &[Vec<Vertex>]) -> Path {
        let space = &*self.0.space;
        let (mut path, mut occupancy) = (Path::new(space.grid.shape()), Occupancy::new(space));
        let only_in = |this: &[Vertex], other: &[Vertex]| {
            let is_new = |vertex: &&Vertex| space.blanks(other).binary_search(vertex).is_err();
            *space.blanks(this).iter().find(is_new).expect("a move displaces a blank")
        };
        for (before, after) in states.iter().tuple_windows() {
            let (from, to) = (only_in(before, after), only_in(after, before));
            occupancy.load(before);
            match occupancy.tile(to) {
                Some(_) => path.push(Step { source: space.cell(to), target: space.cell(from) }),
                None => occupancy.write_trip(space, from, to, &mut path),
            }
        }
        path
    }
}

impl TripScratch {
    /// Lists the targets, and the blanks that touch a tracked tile themselves.
    fn list_vertices(&mut self, space: &PieceSpace, state: &[Vertex]) {
        let Self { occupancy, targets, touching, is_listed, heuristic } = self;
        for vertex in targets.drain(..).chain(touching.drain(..)) {
            is_listed[usize::from(vertex)] = false;
        }
        let beside_tiles = space.tiles(state).iter().flat_map(|&tile| space.neighbours(tile));
        let blank_homes =
            space.classes[BLANKS].homes.iter().take_while(|_| heuristic.are_tiles_home());
        for &vertex in
            beside_tiles.chain(blank_homes.filter(|&&it| occupancy.is_filler(it)).take(1))
        {
            if occupancy.tile(vertex).is_none() && !is_listed[usize::from(vertex)] {
                is_listed[usize::from(vertex)] = true;
                if occupancy.is_filler(vertex) { &mut *targets } else { &mut *touching }
                    .push(vertex);
            }
        }
    }

    /// Searches from the blanks for the targets, or the other way, whichever takes fewer searches.
    fn add_trips(&mut self, space: &PieceSpace, state: &[Vertex], moves: &mut Vec<BlankMove>) {
        let Self { occupancy, targets, is_listed, .. } = self;
        let blanks = space.blanks(state);
        let is_stop =
            |board: &Occupancy, vertex| is_listed[usize::from(vertex)] || !board.is_filler(vertex);
        let (sources, ends) = if blanks.len() <= targets.len() {
            (blanks, &targets[..])
        } else {
            (&targets[..], blanks)
        };
        for &source in sources {
            let mut ends_left = ends.len();
            occupancy.search(space, source, is_stop, |board, end, cost| {
                let trip = match (board.blank(source), board.blank(end)) {
                    (Some(blank), None) if is_listed[usize::from(end)] => (blank, end),
                    (None, Some(blank)) => (blank, source),
                    _ => return ControlFlow::Continue(()),
                };
                moves.push(BlankMove { blank: trip.0, to: trip.1, tile: None, cost });
                ends_left -= 1;
                if ends_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
    }

    /// Follows the chains of blanks. A step to a target is left out, because it is a trip.
    fn add_steps(&mut self, space: &PieceSpace, moves: &mut Vec<BlankMove>) {
        let mut read = 0;
        while let Some(&from) = self.touching.get(read) {
            read += 1;
            let blank = self.occupancy.blank(from).expect("only blanks are listed");
            for &to in space.neighbours(from) {
                if self.is_listed[usize::from(to)] {
                    continue;
                } else if self.occupancy.is_filler(to) {
                    moves.push(BlankMove { blank, to, tile: None, cost: 1 });
                } else if self.occupancy.blank(to).is_some() {
                    self.is_listed[usize::from(to)] = true;
                    self.touching.push(to);
                }
            }
        }
    }
}
