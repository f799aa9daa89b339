//! A start with its goal and its rules.

use std::collections::HashMap;

use super::board::Board;
use super::cell::Content;
use super::goal::Goal;
use super::invalid::{FaultyCell, Invalid};
use super::rigid;
use super::rules::{Grouping, Metric, Pieces};
use super::shape::Shape;

/// A start and a goal that belong together, with the kind of pieces and the metric. It may still
/// be unsolvable.
///
/// ```
/// use slided::{Board, Content, Goal, Puzzle};
///
/// let start = Board::new("2x2".parse()?, [1, 2, 0, 3].map(Content::from_number))?;
/// let puzzle = Puzzle::new(start, Goal::Last)?;
/// assert_eq!(puzzle.goal().cells()[3], Content::Blank);
/// # Ok::<(), slided::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Puzzle {
    start: Board,
    goal: Board,
    pieces: Pieces,
    metric: Metric,
}

impl Puzzle {
    /// A puzzle of tiles. It checks that `start` has a blank, and every tile and blank that `goal`
    /// asks for.
    pub fn new(start: Board, goal: Goal) -> Result<Self, Invalid> {
        Self::with_pieces(start, goal, Pieces::Tiles)
    }

    /// A puzzle of any kind of pieces, in their default metric. For blocks and cars it also checks
    /// that each piece is connected, and has the same shape in the goal.
    ///
    /// ```
    /// use slided::{Board, Content, Goal, Metric, Pieces, Puzzle};
    ///
    /// let start = Board::new("2x3".parse()?, [1, 1, 2, 0, 0, 2].map(Content::from_number))?;
    /// let goal = Goal::Board("? ? ?/1 1 ?".parse()?);
    /// assert_eq!(Puzzle::with_pieces(start, goal, Pieces::Blocks)?.metric(), Metric::Piece);
    /// # Ok::<(), slided::Invalid>(())
    /// ```
    pub fn with_pieces(start: Board, goal: Goal, pieces: Pieces) -> Result<Self, Invalid> {
        if let Some(cell) = start.find(Content::Any).next() {
            let problem = "`?` belongs in a goal, not in a start";
            return Err(start.invalid(FaultyCell::Start(cell), problem));
        }
        if start.find(Content::Blank).next().is_none() {
            return Err(Invalid::new("the start has no blank; write it as 0"));
        }
        let goal = match pieces {
            Pieces::Tiles => goal.board_for(&start)?,
            _ => goal_of_rigid(&start, goal, pieces)?,
        };
        check_shape_and_fixed_cells(&start, &goal)?;
        if pieces.are_rigid() {
            rigid::check_goal(&start, &goal, pieces)?;
        }
        check_tile_counts(&start, &goal)?;
        Ok(Self { start, goal, pieces, metric: pieces.default_metric() })
    }

    /// The same puzzle, counted in another metric.
    ///
    /// With tiles, `Slide` needs one blank, and `Piece` with several blanks has the size limits of
    /// blocks.
    pub fn with_metric(self, metric: Metric) -> Result<Self, Invalid> {
        if self.pieces == Pieces::Tiles && metric != Metric::Step && self.has_several_blanks() {
            if metric == Metric::Slide {
                return Err(Invalid::new(
                    "tiles in the metric `slide` need a board with one blank",
                ));
            }
            let tiles = self.start.cells().iter().filter(|content| content.is_tile()).count();
            rigid::check_size(self.shape(), tiles, "several blanks in the metric `piece`")?;
        }
        Ok(Self { metric, ..self })
    }

    /// The board as given.
    pub fn start(&self) -> &Board {
        &self.start
    }

    /// The goal, written out cell by cell.
    pub fn goal(&self) -> &Board {
        &self.goal
    }

    /// The shape of both boards.
    pub fn shape(&self) -> &Shape {
        self.start.shape()
    }

    /// What equal numbers on its boards stand for.
    pub fn pieces(&self) -> Pieces {
        self.pieces
    }

    /// What counts as one move.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    pub(crate) fn in_steps(&self) -> Self {
        Self { metric: Metric::Step, ..self.clone() }
    }

    /// Whether it has tiles, counted in steps.
    pub(crate) fn has_default_rules(&self) -> bool {
        (self.pieces, self.metric) == (Pieces::Tiles, Metric::Step)
    }

    pub(crate) fn grouping(&self) -> Grouping {
        match (self.metric, self.pieces) {
            (Metric::Step, _) => Grouping::Single,
            (Metric::Slide, Pieces::Tiles) => Grouping::PushedRow,
            (Metric::Slide, _) => Grouping::SameDirection,
            // With one blank, a tile can go only one cell.
            (Metric::Piece, Pieces::Tiles) if !self.has_several_blanks() => Grouping::Single,
            (Metric::Piece, _) => Grouping::SamePiece,
        }
    }

    /// Whether it is searched as blocks are. So are tiles that may go along any path.
    pub(crate) fn moves_whole_pieces(&self) -> bool {
        self.pieces.are_rigid() || self.grouping() == Grouping::SamePiece
    }

    /// The goal by its name if it has one, and else as a board.
    pub(crate) fn named_goal(&self) -> Goal {
        let is_goal = |board: Result<Board, Invalid>| board.as_ref() == Ok(&self.goal);
        let named = match self.pieces {
            Pieces::Tiles => Goal::NAMED.into_iter().find(|it| is_goal(it.board_for(&self.start))),
            _ => is_goal(rigid::exit(&self.start, self.pieces)).then_some(Goal::Exit),
        };
        named.unwrap_or_else(|| Goal::Board(self.goal.clone()))
    }

    /// The same goal from another arrangement of the same pieces.
    pub(crate) fn restarted_from(&self, start: Board) -> Self {
        Self { start, goal: self.goal.clone(), ..*self }
    }

    fn has_several_blanks(&self) -> bool {
        self.start.find(Content::Blank).nth(1).is_some()
    }
}

/// Checks the start, and writes the goal out. A `?` may stand over a wall.
fn goal_of_rigid(start: &Board, goal: Goal, pieces: Pieces) -> Result<Board, Invalid> {
    rigid::check_start(start, pieces)?;
    match goal {
        Goal::Exit => rigid::exit(start, pieces),
        Goal::Board(goal) if goal.shape() != start.shape() => Ok(goal),
        Goal::Board(goal) => {
            Ok(goal.refilled(|cell| match (start.cells()[cell], goal.cells()[cell]) {
                (Content::Fixed, Content::Any) => Content::Fixed,
                (_, wanted) => wanted,
            }))
        }
        _ => Err(Invalid::new(format!("the goal of {pieces} is `exit` or a board"))),
    }
}

fn check_shape_and_fixed_cells(start: &Board, goal: &Board) -> Result<(), Invalid> {
    if start.shape() != goal.shape() {
        let (start, goal) = (start.shape(), goal.shape());
        return Err(Invalid::new(format!("the start is {start}, but the goal is {goal}")));
    }
    let differs = |(a, b): (&Content, &Content)| (*a == Content::Fixed) != (*b == Content::Fixed);
    match start.cells().iter().zip(goal.cells()).position(differs) {
        None => Ok(()),
        Some(cell) => {
            Err(goal.invalid(FaultyCell::Goal(cell), "only one of start and goal is fixed"))
        }
    }
}

fn check_tile_counts(start: &Board, goal: &Board) -> Result<(), Invalid> {
    let mut available = HashMap::<Content, usize>::new();
    for &content in start.cells() {
        *available.entry(content).or_default() += 1;
    }
    for (cell, &wanted) in goal.cells().iter().enumerate() {
        let problem = match (wanted, available.get_mut(&wanted)) {
            (Content::Any, _) => continue,
            (_, Some(left @ 1..)) => {
                *left -= 1;
                continue;
            }
            (Content::Blank, _) => "the goal has more blanks than the start".to_owned(),
            (tile, Some(_)) => format!("the goal has more tiles numbered {tile} than the start"),
            (tile, None) => format!("the start has no tile {tile}"),
        };
        return Err(goal.invalid(FaultyCell::Goal(cell), &problem));
    }
    Ok(())
}
