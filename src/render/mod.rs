//! Pictures of solutions: self-contained animated SVG, with no script and no user's text.

mod layout;
pub(crate) mod limits;
mod svg;

use std::collections::HashMap;

use layout::Layout;

use crate::notation::Floor;
use crate::puzzle::{Cell, Content, Invalid, Puzzle, Solution, Step};
use crate::render::limits::{MAX_PICTURE_CELLS, MAX_PICTURE_MOVES};

/// A board and the moves made on it. It prints as an SVG document.
pub(crate) struct Animation {
    layout: Layout,
    cells: Vec<Look>,
    /// The cell that a marked piece is bound for.
    target: Option<Cell>,
    /// The first moves, as many as a picture shows.
    steps: Vec<Step>,
    length: u64,
}

/// How a cell is drawn at the start.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    Blank,
    Wall,
    /// Tiles that the goal does not care about have no hue.
    Tile {
        number: Option<u32>,
        hue: Option<usize>,
    },
}

impl Animation {
    /// Tiles take their colour from their place in the goal, so order shows as a gradient.
    pub fn of_solution(puzzle: &Puzzle, solution: &Solution) -> Self {
        let goal = puzzle.goal().cells();
        let homes: HashMap<Content, Cell> = goal.iter().copied().zip(0..).collect();
        let look = |content: &Content| match content {
            Content::Tile(number) => {
                let hue = homes.get(content).map(|home| 300 * home / goal.len());
                Look::Tile { number: Some(number.get()), hue }
            }
            Content::Fixed => Look::Wall,
            Content::Blank | Content::Any => Look::Blank,
        };
        Self {
            layout: Layout::new(puzzle.shape().sides()),
            cells: puzzle.start().cells().iter().map(look).collect(),
            target: None,
            steps: solution.path().steps().take(MAX_PICTURE_MOVES).collect(),
            length: solution.length(),
        }
    }

    /// Refuses a Huarong Dao board that is too large to draw.
    pub fn check_size(floor: &Floor) -> Result<(), Invalid> {
        if floor.movable.len() <= MAX_PICTURE_CELLS {
            return Ok(());
        }
        let Floor { rows, columns, .. } = floor;
        let limit = format!("the limit of {MAX_PICTURE_CELLS} cells in a picture");
        Err(Invalid::new(format!("{rows}x{columns} is over {limit}")))
    }

    /// A Huarong Dao query, before its first move.
    pub fn of_query(floor: &Floor, [blank, piece, target]: [Cell; 3]) -> Self {
        let look = |(cell, &movable): (Cell, &bool)| match cell {
            _ if !movable => Look::Wall,
            _ if cell == blank => Look::Blank,
            _ => Look::Tile { number: None, hue: (cell == piece).then_some(140) },
        };
        Self {
            layout: Layout::new(&[floor.rows, floor.columns]),
            cells: floor.movable.iter().enumerate().map(look).collect(),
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

    /// For the tile that starts on each cell, its moves and their places in the solution.
    fn journeys(&self) -> Vec<Vec<(usize, Step)>> {
        let mut journeys = vec![Vec::new(); self.cells.len()];
        let mut came_from: Vec<Cell> = (0..self.cells.len()).collect();
        for (index, &step) in self.steps.iter().enumerate() {
            journeys[came_from[step.source]].push((index, step));
            came_from.swap(step.source, step.target);
        }
        journeys
    }
}
