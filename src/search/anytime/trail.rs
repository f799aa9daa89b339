//! The routes of a beam's boards, packed and shared.

use std::iter::successors;

use crate::puzzle::geometry::grid::Direction;

/// The last few moves of a route, and where those before them are kept.
#[derive(Clone, Copy, Default)]
pub(super) struct Trail {
    /// The latest move in the lowest bits.
    moves: u32,
    earlier: u32,
}

/// Keeps the trails that have filled up.
pub(super) struct Trails {
    full: Vec<Trail>,
    move_bits: u32,
    /// Moves in a full trail: a power of two.
    length: usize,
}

impl Trails {
    pub fn new(directions: usize) -> Self {
        let move_bits = directions.next_power_of_two().ilog2();
        Self { full: Vec::new(), move_bits, length: 1 << (u32::BITS / move_bits).ilog2() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.full)
    }

    /// Adds a move to a route of `depth` moves.
    pub fn extend(&mut self, mut trail: Trail, depth: usize, direction: Direction) -> Trail {
        if depth & (self.length - 1) == 0 {
            self.full.push(trail);
            trail.earlier = self.full.len() as u32 - 1;
        }
        Trail { moves: trail.moves << self.move_bits | u32::from(direction), ..trail }
    }

    /// The route of `depth` moves that ends in `trail`.
    pub fn route(&self, trail: Trail, depth: usize) -> Vec<Direction> {
        let mut route = vec![0; depth];
        let trails =
            successors(Some(trail), |trail| self.full.get(trail.earlier as usize).copied());
        for (part, Trail { mut moves, .. }) in route.chunks_mut(self.length).rev().zip(trails) {
            for direction in part.iter_mut().rev() {
                *direction = (moves % (1 << self.move_bits)) as Direction;
                moves >>= self.move_bits;
            }
        }
        route
    }
}
