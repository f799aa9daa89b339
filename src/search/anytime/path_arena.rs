//! The routes to a beam's boards, as a tree of packed chunks in which routes share their prefixes.

use std::iter::successors;

use crate::puzzle::geometry::grid::Direction;

/// The last chunk of a route.
#[derive(Clone, Copy, Default)]
pub(super) struct PathChunk {
    /// The latest move in the lowest bits.
    moves: u32,
    /// The index in the arena of the chunk before this one.
    prefix: u32,
}

/// Keeps the chunks that have filled up.
pub(super) struct PathArena {
    full: Vec<PathChunk>,
    move_bits: u32,
    /// Moves in a full chunk: a power of two.
    chunk_moves: usize,
}

impl PathArena {
    pub fn new(directions: usize) -> Self {
        let move_bits = directions.next_power_of_two().ilog2();
        Self { full: Vec::new(), move_bits, chunk_moves: 1 << (u32::BITS / move_bits).ilog2() }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.full)
    }

    /// Adds a move to a route of `depth` moves.
    pub fn extend(&mut self, mut path: PathChunk, depth: usize, direction: Direction) -> PathChunk {
        if depth & (self.chunk_moves - 1) == 0 {
            self.full.push(path);
            path.prefix = self.full.len() as u32 - 1;
        }
        PathChunk { moves: path.moves << self.move_bits | u32::from(direction), ..path }
    }

    /// The route of `depth` moves that ends in `path`.
    pub fn route(&self, path: PathChunk, depth: usize) -> Vec<Direction> {
        let mut route = vec![0; depth];
        let chunks = successors(Some(path), |path| self.full.get(path.prefix as usize).copied());
        for (part, PathChunk { mut moves, .. }) in
            route.chunks_mut(self.chunk_moves).rev().zip(chunks)
        {
            for direction in part.iter_mut().rev() {
                *direction = (moves % (1 << self.move_bits)) as Direction;
                moves >>= self.move_bits;
            }
        }
        route
    }
}
