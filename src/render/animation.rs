//! What a picture shows: a start, and the moves made from it.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;

use super::layout::PageLayout;
use super::limits::{MAX_PICTURE_CELLS, MAX_PICTURE_MOVES};
use crate::notation::noip::WallMap;
use crate::puzzle::{Cell, Content, Invalid, Path, Piece, Puzzle, Step};

/// A board and the moves made on it. It prints as an SVG document.
pub(crate) struct Animation {
    pub(super) layout: PageLayout,
    pub(super) cells: Vec<CellStyle>,
    /// Where the marked piece of a query, or the blocks of a goal, must go.
    pub(super) targets: Vec<Cell>,
    /// The first steps, as many as a picture shows.
    pub(super) steps: Vec<Step>,
    /// The number of moves in those steps, and in all.
    pub(super) shown: u64,
    pub(super) length: u64,
}

/// How a cell is drawn at the start.
#[derive(Clone, PartialEq)]
pub(super) enum CellStyle {
    Blank,
    Fixed,
    /// The position of a piece. A block or a car lists its cells, and the others count as blank.
    Piece {
        number: Option<u32>,
        colour: Colour,
        cells: Vec<Cell>,
    },
}

/// Colours with different numbers can be told apart. It prints as in CSS.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Colour {
    /// For tiles that the goal does not care about.
    Plain,
    /// Dark text can be read on it.
    Light(usize),
    Strong(usize),
}

impl fmt::Display for Colour {
    /// Steps of the golden angle keep any number of hues about as far apart as they can be. Those
    /// that come closest differ in lightness.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hue = |number: usize| number * 1375 / 10 % 360;
        match *self {
            Self::Plain => f.write_str("#e2e8f0"),
            Self::Light(number) => {
                write!(f, "hsl({},75%,{}%)", hue(number), [74, 85, 64][number % 3])
            }
            Self::Strong(number) => write!(f, "hsl({},75%,48%)", hue(number)),
        }
    }
}

impl Animation {
    /// `path` must be legal. The pieces that the goal names get colours, and so do all blocks.
    pub fn of_path(puzzle: &Puzzle, path: &Path) -> Self {
        let (start, goal, is_rigid) =
            (puzzle.start(), puzzle.goal().cells(), puzzle.pieces().are_rigid());
        let coloured = goal.iter().chain(start.cells().iter().filter(|_| is_rigid));
        let colours: HashMap<&Content, usize> =
            coloured.filter(|it| it.is_tile()).unique().zip(0..).collect();
        let style = |content: &Content| match content {
            Content::Tile(_) if is_rigid => CellStyle::Blank,
            Content::Tile(number) => {
                let colour = colours.get(content).map_or(Colour::Plain, |&it| Colour::Light(it));
                CellStyle::Piece { number: Some(number.get()), colour, cells: Vec::new() }
            }
            Content::Fixed => CellStyle::Fixed,
            Content::Blank | Content::Any => CellStyle::Blank,
        };
        let mut cells = start.cells().iter().map(style).collect_vec();
        let mut targets = Vec::new();
        if is_rigid {
            for Piece { label, cells: own } in Piece::all(start) {
                let shade = if goal.contains(&label) { Colour::Strong } else { Colour::Light };
                let (position, colour) = (own[0], shade(colours[&label]));
                cells[position] = CellStyle::Piece { number: None, colour, cells: own };
            }
            targets
                .extend(goal.iter().positions(|it| it.is_tile() && goal.contains(&Content::Any)));
        }
        let steps = path.steps().take(MAX_PICTURE_MOVES).collect_vec();
        Self {
            layout: PageLayout::new(puzzle.shape().sides()),
            cells,
            targets,
            shown: puzzle.grouping().count(steps.iter().copied()),
            steps,
            length: puzzle.grouping().length(path),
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
            _ => {
                let colour = if cell == piece { Colour::Strong(1) } else { Colour::Plain };
                CellStyle::Piece { number: None, colour, cells: Vec::new() }
            }
        };
        Self {
            layout: PageLayout::new(&[walls.rows, walls.columns]),
            cells: walls.movable.iter().enumerate().map(style).collect(),
            targets: vec![target],
            steps: Vec::new(),
            shown: 0,
            length: 0,
        }
    }

    pub fn push(&mut self, step: Step) {
        self.length += 1;
        if self.steps.len() < MAX_PICTURE_MOVES {
            self.steps.push(step);
            self.shown += 1;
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
