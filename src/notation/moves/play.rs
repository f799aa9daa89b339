//! Moves as they were written, and what they do on a board.

use super::words::DIRECTION_NAMES;
use crate::puzzle::{Board, Cell, Content, Obstacle, Puzzle, Replay, Shape, Step};

/// A move as it was written. It may be illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ParsedMove {
    /// The tile that is said to move.
    pub(super) tile: Option<u32>,
    pub(super) motion: Motion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    /// Two cells of the board, which need not be neighbours.
    Step(Step),
    /// The blank goes in this direction, an index into [`DIRECTION_NAMES`].
    Blank(usize),
    /// The tile goes into the blank, from whichever side it is on.
    IntoBlank,
    /// From or to a cell that the board lacks.
    OffBoard,
}

impl Motion {
    pub fn between(source: Option<Cell>, target: Option<Cell>) -> Self {
        match (source, target) {
            (Some(source), Some(target)) => Self::Step(Step { source, target }),
            _ => Self::OffBoard,
        }
    }
}

impl ParsedMove {
    /// The move between two cells that are given by their coordinates.
    pub fn between(shape: &Shape, source: &[usize], target: &[usize]) -> Self {
        Self { tile: None, motion: Motion::between(shape.cell_at(source), shape.cell_at(target)) }
    }

    /// Its cells, if it names them.
    pub fn step(self) -> Option<Step> {
        if let Motion::Step(step) = self.motion { Some(step) } else { None }
    }

    /// The move that the same direction means in the opposite convention.
    pub fn reversed(self) -> Self {
        match self.motion {
            Motion::Blank(direction) => Self { motion: Motion::Blank(direction ^ 1), ..self },
            _ => self,
        }
    }
}

/// A board on which parsed moves are made.
pub(crate) struct Game<'a> {
    shape: &'a Shape,
    replay: Replay,
    is_rigid: bool,
    /// Where the blank is. Only notations that need a board with one blank use this.
    blank: Cell,
}

impl<'a> Game<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        let start = puzzle.start();
        let blank = start.find(Content::Blank).next().expect("a start has a blank");
        Self {
            shape: start.shape(),
            replay: Replay::of(puzzle),
            is_rigid: puzzle.pieces().are_rigid(),
            blank,
        }
    }

    pub fn board(&self) -> Board {
        self.replay.board()
    }

    /// Makes a move, or says why it is illegal and changes nothing.
    pub fn play(&mut self, parsed: ParsedMove) -> Result<Step, String> {
        let step @ Step { source, target } = self.step_for(parsed)?;
        if self.is_rigid {
            return self.play_rigid(step, parsed.tile).map(|()| step);
        }
        let (cells, name) = (self.replay.cells(), |cell| self.shape.name(cell));
        match (cells[source], cells[target], parsed.tile) {
            (Content::Fixed, ..) => Err(format!("{} is fixed", name(source))),
            (_, Content::Fixed, _) => Err(format!("{} is fixed", name(target))),
            (Content::Blank, ..) => Err(format!("there is no tile on {}", name(source))),
            (tile, Content::Blank, Some(named)) if tile != Content::from_number(named) => {
                Err(format!("{} holds tile {tile}, not tile {named}", name(source)))
            }
            (_, Content::Blank, _) => {
                self.replay.slide(step);
                self.blank = source;
                Ok(step)
            }
            (_, tile, _) => Err(format!("{} is not blank: it holds tile {tile}", name(target))),
        }
    }

    fn play_rigid(&mut self, step: Step, named: Option<u32>) -> Result<(), String> {
        let (held, source) = (self.replay.cells()[step.source], self.shape.name(step.source));
        if let Some(named) = named.filter(|&it| held.is_tile() && held != Content::from_number(it))
        {
            return Err(format!("{source} holds piece {held}, not piece {named}"));
        }
        let Err(obstacle) = self.replay.try_slide(step) else { return Ok(()) };
        Err(match obstacle {
            Obstacle::NoPiece => format!("there is no piece on {source}"),
            Obstacle::NotPosition(first) => {
                format!(
                    "the piece on {source} is named by its first cell, {}",
                    self.shape.name(first)
                )
            }
            Obstacle::Sideways => format!("the car on {source} cannot go sideways"),
            Obstacle::Edge => format!("the piece on {source} would leave the board"),
            Obstacle::Taken(cell) => {
                format!(
                    "the piece on {source} cannot enter {}, which is not empty",
                    self.shape.name(cell)
                )
            }
        })
    }

    /// The two neighbouring cells that a move means.
    fn step_for(&self, ParsedMove { tile, motion }: ParsedMove) -> Result<Step, String> {
        let (shape, target) = (self.shape, self.blank);
        let source = match (motion, tile) {
            (Motion::Step(step), _) if shape.distance(step.source, step.target) == 1 => {
                return Ok(step);
            }
            (Motion::Step(Step { source, target }), _) => {
                let [source, target] = [source, target].map(|cell| shape.name(cell));
                return Err(format!("{source} and {target} are not neighbours"));
            }
            (Motion::IntoBlank, Some(tile)) => self.find_beside_blank(tile)?,
            (Motion::Blank(direction), Some(tile)) => {
                let holds_tile =
                    |&cell: &Cell| self.replay.cells()[cell] == Content::from_number(tile);
                match self.beside_blank(direction).filter(holds_tile) {
                    Some(source) => source,
                    None => return Err(self.wrong_direction(tile, direction)?),
                }
            }
            (Motion::Blank(direction), None) if direction >= self.first_direction() => {
                self.beside_blank(direction).ok_or_else(|| {
                    format!("it would take the blank on {} off the board", shape.name(target))
                })?
            }
            _ => return Err("it leaves the board".to_owned()),
        };
        Ok(Step { source, target })
    }

    /// A board with one axis lies left to right, so it lacks the first two directions.
    fn first_direction(&self) -> usize {
        DIRECTION_NAMES.len() - self.shape.directions().len()
    }

    fn beside_blank(&self, direction: usize) -> Option<Cell> {
        self.shape.step(self.blank, direction.checked_sub(self.first_direction())?)
    }

    fn find_beside_blank(&self, number: u32) -> Result<Cell, String> {
        let (tile, cells) = (Content::from_number(number), self.replay.cells());
        match self.shape.neighbours(self.blank).find(|&cell| cells[cell] == tile) {
            _ if number == 0 => Err("0 is the blank, not a tile".to_owned()),
            Some(cell) => Ok(cell),
            None if cells.contains(&tile) => {
                let blank = self.shape.name(self.blank);
                Err(format!("tile {tile} is not next to the blank on {blank}"))
            }
            None => Err(format!("the board has no tile {tile}")),
        }
    }

    /// Why `tile` does not move when the blank goes in `direction`.
    fn wrong_direction(&self, tile: u32, direction: usize) -> Result<String, String> {
        let cell = self.find_beside_blank(tile)?;
        let side = (0..DIRECTION_NAMES.len()).find(|&side| self.beside_blank(side) == Some(cell));
        let [can, cannot] =
            [side.expect("it is beside the blank"), direction].map(|it| DIRECTION_NAMES[it ^ 1]);
        Ok(format!("tile {tile} can move {can}, but not {cannot}"))
    }
}
