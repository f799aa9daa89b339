//! What stands where in one state, and the ways that blanks can go among its tracked tiles.

use std::ops::ControlFlow;

use super::piece_space::PieceSpace;
use super::state_space::Vertex;
use crate::puzzle::{Path, Step};

/// An untracked tile.
const FILLER: u16 = u16::MAX;

pub(crate) struct Occupancy {
    /// The vertex of each piece, the blanks first.
    pieces: Vec<Vertex>,
    blank_count: u16,
    /// For each vertex, its piece or [`FILLER`].
    occupants: Vec<u16>,
    /// The last search's labels, and the vertices that have one.
    labels: Vec<Label>,
    queue: Vec<Vertex>,
    /// How many vertices all searches have labelled since [`Self::take_work`].
    labelled: usize,
}

#[derive(Clone, Copy)]
struct Label {
    distance: u16,
    /// Whether some shortest way here has no stop on it, and whether some has one.
    has_clear_way: bool,
    has_way_through_stop: bool,
}

const UNLABELLED: Label =
    Label { distance: u16::MAX, has_clear_way: false, has_way_through_stop: false };

impl Occupancy {
    pub fn new(space: &PieceSpace) -> Self {
        Self { blank_count: space.blanks(&space.start).len() as u16, ..Self::without_blanks(space) }
    }

    /// For states whose pieces are all tiles.
    pub fn without_blanks(space: &PieceSpace) -> Self {
        Self {
            pieces: Vec::new(),
            blank_count: 0,
            occupants: vec![FILLER; space.vertex_count()],
            labels: vec![UNLABELLED; space.vertex_count()],
            queue: Vec::new(),
            labelled: 0,
        }
    }

    /// The pieces need not be sorted within their classes.
    pub fn load(&mut self, pieces: &[Vertex]) {
        self.pieces.drain(..).for_each(|vertex| self.occupants[usize::from(vertex)] = FILLER);
        self.pieces.extend(pieces);
        for (&vertex, piece) in pieces.iter().zip(0..) {
            self.occupants[usize::from(vertex)] = piece;
        }
    }

    pub fn is_filler(&self, vertex: Vertex) -> bool {
        self.occupants[usize::from(vertex)] == FILLER
    }

    /// The index of the blank on `vertex`.
    pub fn blank(&self, vertex: Vertex) -> Option<u16> {
        Some(self.occupants[usize::from(vertex)]).filter(|&piece| piece < self.blank_count)
    }

    /// The index of the tracked tile on `vertex`.
    pub fn tile(&self, vertex: Vertex) -> Option<u16> {
        let piece = self.occupants[usize::from(vertex)];
        (self.blank_count..FILLER).contains(&piece).then_some(piece)
    }

    /// Searches breadth first from `source`, around the tracked tiles, until `visit` breaks off.
    ///
    /// It visits every other vertex to which no shortest way leads through a stop, nearest first,
    /// with its distance. Behind a wall it may visit some more, with the length of a longer way.
    pub fn search(
        &mut self,
        space: &PieceSpace,
        source: Vertex,
        is_stop: impl Fn(&Self, Vertex) -> bool,
        mut visit: impl FnMut(&Self, Vertex, u16) -> ControlFlow<()>,
    ) {
        self.labelled += self.queue.len();
        self.queue.drain(..).for_each(|vertex| self.labels[usize::from(vertex)] = UNLABELLED);
        self.labels[usize::from(source)] = Label { distance: 0, has_clear_way: true, ..UNLABELLED };
        self.queue.push(source);
        let mut read = 0;
        while let Some(&vertex) = self.queue.get(read) {
            read += 1;
            let label = self.labels[usize::from(vertex)];
            // Of the vertices behind a stop, only those beside a clear one can tell on others.
            if !label.has_clear_way {
                continue;
            }
            let mut is_clear = !label.has_way_through_stop;
            if is_clear && vertex != source {
                if visit(self, vertex, label.distance).is_break() {
                    return;
                }
                is_clear = !is_stop(self, vertex);
            }
            for &next in space.neighbours(vertex) {
                if self.labels[usize::from(next)].distance > label.distance
                    && self.tile(next).is_none()
                {
                    let known = &mut self.labels[usize::from(next)];
                    if known.distance == UNLABELLED.distance {
                        known.distance = label.distance + 1;
                        self.queue.push(next);
                    }
                    known.has_clear_way |= is_clear;
                    known.has_way_through_stop |= !is_clear;
                }
            }
        }
    }

    /// The work of the searches since the last call, in the steps of a `YieldCounter`.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.labelled) / 16
    }

    /// Takes the blank on `from` to the untracked tile on `to` by a shortest way, which must exist.
    ///
    /// If other blanks are on that way, each takes the place of the next, at the same cost in all.
    pub fn write_trip(&mut self, space: &PieceSpace, from: Vertex, to: Vertex, path: &mut Path) {
        let until_end = |_: &Self, vertex, _| match vertex == to {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        self.search(space, from, |_, _| false, until_end);
        let distance = |vertex: Vertex| self.labels[usize::from(vertex)].distance;
        let mut leg = vec![to];
        while let Some(&last) = leg.last().filter(|&&last| last != from) {
            let nearer = space.neighbours(last).iter().find(|&&it| distance(it) < distance(last));
            let nearer = *nearer.expect("the search came from a neighbour");
            leg.push(nearer);
            if self.blank(nearer).is_some() {
                for pair in leg.windows(2).rev() {
                    path.push(Step { source: space.cell(pair[0]), target: space.cell(pair[1]) });
                }
                leg = vec![nearer];
            }
        }
    }
}
