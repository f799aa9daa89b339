//! One blank's walk through a block, and the ways in which it can carry tiles.
//!
//! An *ear* is a path whose two ends lie in a smaller biconnected part of the block, the *rest*.
//! When the blank walks through it, all its tiles shift by one cell. So it works as a stack.

use super::router::Router;
use crate::puzzle::Cell;
use crate::runtime::Reservation;
use crate::search::astar::context::SearchContext;

/// A tile, named by the cell on which it stood at first. The blank has a name too.
pub(super) type Tile = usize;

pub(super) struct Ear {
    /// From the *entrance* to the *exit*, both of which are in the rest.
    pub cells: Vec<Cell>,
    /// The rest consists of the cells of lower rank.
    pub rank: usize,
}

impl Ear {
    pub fn inner_cells(&self) -> &[Cell] {
        &self.cells[1..self.cells.len() - 1]
    }

    pub fn entrance(&self) -> Cell {
        self.cells[0]
    }

    pub fn exit(&self) -> Cell {
        self.cells[self.cells.len() - 1]
    }
}

/// The rank of a cell that is not in the block.
pub(super) const OUTSIDE: usize = usize::MAX;

pub(super) struct Walk {
    /// For each cell, the rank of the ear that it lies in.
    pub ranks: Vec<usize>,
    pub tile_on: Vec<Tile>,
    pub cell_of: Vec<Cell>,
    pub blank: Cell,
    /// The cells that the blank has left. A step that undoes the one before is cancelled.
    pub trail: Vec<u16>,
    pub router: Router,
    reservation: Reservation,
}

impl Walk {
    pub fn new(blank: Cell, ranks: Vec<usize>, context: &SearchContext) -> Self {
        Self {
            tile_on: (0..ranks.len()).collect(),
            cell_of: (0..ranks.len()).collect(),
            ranks,
            blank,
            trail: Vec::new(),
            router: Router::new(&context.grid),
            reservation: context.memory.empty_reservation(),
        }
    }

    pub fn step(&mut self, to: Cell) {
        if self.trail.pop_if(|last| usize::from(*last) == to).is_none() {
            self.trail.push(self.blank as u16);
        }
        self.cell_of.swap(self.tile_on[self.blank], self.tile_on[to]);
        self.tile_on.swap(self.blank, to);
        self.blank = to;
    }

    /// Walks along `cells`, the first of which is the blank's.
    pub fn follow(&mut self, cells: impl IntoIterator<Item = Cell>) {
        cells.into_iter().skip(1).for_each(|cell| self.step(cell));
    }

    /// Takes the blank to `to`, through cells below `rank`, without moving the tile on `avoided`.
    pub fn move_blank(&mut self, to: Cell, rank: usize, avoided: Option<Cell>) -> Vec<Cell> {
        let is_open = |cell| self.ranks[cell] < rank && Some(cell) != avoided;
        let way = self.router.way(self.blank, is_open, |cell| cell == to);
        let way = way.expect("the cells below any rank are biconnected");
        self.follow(way.iter().copied());
        way
    }

    /// Takes a tile that is in the rest to the ear's entrance, and the blank to its exit.
    pub async fn bring(
        &mut self,
        tile: Tile,
        ear: &Ear,
        context: &mut SearchContext,
    ) -> Option<()> {
        let is_open = |cell| self.ranks[cell] < ear.rank;
        let way = self.router.way(self.cell_of[tile], is_open, |cell| cell == ear.entrance())?;
        for pair in way.windows(2) {
            self.move_blank(pair[1], ear.rank, Some(pair[0]));
            self.step(pair[0]);
            self.account(1, context).await?;
        }
        self.move_blank(ear.exit(), ear.rank, Some(ear.entrance()));
        Some(())
    }

    /// Puts a tile on top of the ear. If it was in the ear, those above it keep their order.
    pub async fn push(&mut self, tile: Tile, ear: &Ear, context: &mut SearchContext) -> Option<()> {
        self.fetch(tile, ear, context).await?;
        self.bring(tile, ear, context).await?;
        self.follow(ear.cells.iter().rev().copied());
        self.account(ear.cells.len(), context).await
    }

    /// Takes a tile out of the ear if it is there, and leaves those above it as they were.
    pub async fn fetch(
        &mut self,
        tile: Tile,
        ear: &Ear,
        context: &mut SearchContext,
    ) -> Option<()> {
        let inner = ear.inner_cells();
        let Some(depth) = inner.iter().position(|&cell| self.tile_on[cell] == tile) else {
            return Some(());
        };
        for _ in depth..inner.len() {
            self.move_blank(ear.exit(), ear.rank, None);
            self.follow(ear.cells.iter().rev().copied());
            self.account(ear.cells.len(), context).await?;
        }
        // On the way back, the ear takes in whatever stands on its exit.
        for _ in (depth..inner.len()).filter(|_| depth > 0) {
            self.move_blank(ear.entrance(), ear.rank, None);
            if self.tile_on[ear.exit()] == tile {
                let is_aside = |&cell: &Cell| self.ranks[cell] < ear.rank && cell != ear.entrance();
                let aside = self.router.grid.neighbours(ear.exit()).find(is_aside)?;
                self.move_blank(aside, ear.rank, Some(ear.exit()));
                self.step(ear.exit());
                self.move_blank(ear.entrance(), ear.rank, Some(aside));
            }
            self.follow(ear.cells.iter().copied());
            self.account(ear.cells.len(), context).await?;
        }
        Some(())
    }

    /// Yields if enough work has been done, and reserves memory for the trail as it doubles.
    pub async fn account(&mut self, steps: usize, context: &mut SearchContext) -> Option<()> {
        context.counter.spend(steps / 8 + self.router.take_work()).await;
        let bytes = 4 * self.trail.len().next_power_of_two() + 64 * self.ranks.len();
        context.resize(&mut self.reservation, bytes as u64).await.then_some(())
    }
}
