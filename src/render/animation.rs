//! What a picture shows: a start, and the moves made from it.

use std::collections::HashMap;

use super::layout::PageLayout;
use super::limits::{MAX_PICTURE_CELLS, MAX_PICTURE_MOVES};
use crate::notation::noip::WallMap;
use crate::puzzle::{Cell, Content, Invalid, Puzzle, Solution, Step};

/// A board and the moves made on it. It prints as an SVG document.
pub(crate) struct Animation {
    pub(super) layout: PageLayout,
    pub(super) cells: Vec<CellStyle>,
    /// The target of a Huarong Dao query.
    pub(super) target: Option<Cell>,
    /// The first moves, as many as a picture shows.
    pub(super) steps: Vec<Step>,
    pub(super) length: u64,
}

/// How a cell is drawn at the start.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellStyle {
    Blank,
    Fixed,
    /// Tiles that the goal does not care about have no hue.
    Tile {
        number: Option<u32>,
        hue: Option<usize>,
    },
}

impl Animation {
    /// Tiles take their colour from their cell in the goal, so a solved board is a gradient.
    pub fn of_solution(puzzle: &Puzzle, solution: &Solution) -> Self {
        let goal = puzzle.goal().cells();
        let homes: HashMap<Content, Cell> = goal.iter().copied().zip(0..).collect();
        let style = |content: &Content| match content {
            Content::Tile(number) => {
                let hue = homes.get(content).map(|home| 300 * home / goal.len());
                CellStyle::Tile { number: Some(number.get()), hue }
            }
            Content::Fixed => CellStyle::Fixed,
            Content::Blank | Content::Any => CellStyle::Blank,
        };
        Self {
            layout: PageLayout::new(puzzle.shape().sides()),
            cells: puzzle.start().cells().iter().map(style).collect(),
            target: None,
            steps: solution.path().steps().take(MAX_PICTURE_MOVES).collect(),
            length: solution.length(),
        }
    }

    /// Refuses a Huarong Dao board that is too large to draw.
    pub fn check_size(rows: usize, columns: usize) -> Result<(), Invalid> {
        if rows.saturating_mul(columns) <= MAX_PICTURE_CELLS {
            return Ok(());
        }
        let limit = format!("the limit of {MAX_PICTURE_CELLS} cells in a picture");
        Err(Invalid::new(format!("{rows}x{columns} is over {limit}")))
    }

    /// A Huarong Dao query, before its first move.
    pub fn of_query(walls: &WallMap, [blank, piece, target]: [Cell; 3]) -> Self {
        let style = |(cell, &movable): (Cell, &bool)| match cell {
            _ if !movable => CellStyle::Fixed,
            _ if cell == blank => CellStyle::Blank,
            _ => CellStyle::Tile { number: None, hue: (cell == piece).then_some(140) },
        };
        Self {
            layout: PageLayout::new(&[walls.rows, walls.columns]),
            cells: walls.movable.iter().enumerate().map(style).collect(),
            target: Some(target),
            steps: Vec::new(),
            length: 0,
        }
    }

    pub fn push(&mut self, step: Step) {
        self.length += 1;
        if self.steps.len() < MAX_PICTURE_MOVES {
            self.steps.push(step);
        }
    }

    /// For the tile that starts on each cell, its moves and their indices in the solution.
    pub(super) fn moves_by_tile(&self) -> Vec<Vec<(usize, Step)>> {
        let mut moves_by_tile = vec![Vec::new(); self.cells.len()];
        let mut came_from: Vec<Cell> = (0..self.cells.len()).collect();
        for (index, &step) in self.steps.iter().enumerate() {
            moves_by_tile[came_from[step.source]].push((index, step));
            came_from.swap(step.source, step.target);
        }
        moves_by_tile
    }
}
