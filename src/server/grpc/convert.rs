//! Puzzles, limits and moves, to and from the API's messages. Errors name the field at fault.

use std::time::Duration;

use itertools::Itertools;

use super::pb;
use super::pb::puzzle::{GoalForm, StartForm};
use crate::engine::{Outcome, StopCause};
use crate::notation::{
    GoalInput, MoveStyle, ParsedPuzzle, ReadOptions, read_drawn_goal, read_goal, read_puzzle,
};
use crate::puzzle::limits::MAX_AXES;
use crate::puzzle::{
    Board, Content, Goal, Invalid, Metric, Move, Pieces, Puzzle, Shape, Solution, Step,
};
use crate::runtime::Limits;

const FIXED: i64 = -1;
const ANY: i64 = -2;

/// A request's puzzle and limits. The request's limits override any in the puzzle's text.
pub(super) fn reading(
    puzzle: Option<pb::Puzzle>,
    asked: Option<pb::Limits>,
) -> Result<ParsedPuzzle, Invalid> {
    let asked = limits(asked)?;
    let mut reading = read(puzzle.unwrap_or_default()).map_err(|error| error.within("puzzle"))?;
    reading.limits.time = asked.time.or(reading.limits.time);
    reading.limits.nodes = asked.nodes.or(reading.limits.nodes);
    Ok(reading)
}

fn read(puzzle: pb::Puzzle) -> Result<ParsedPuzzle, Invalid> {
    let shape = optional_shape(&puzzle.shape)?;
    let blank = Some(&*puzzle.blank).filter(|blank| !blank.is_empty());
    let pieces = known::<pb::Pieces>("pieces", puzzle.pieces)?.given();
    let metric = known::<pb::Metric>("metric", puzzle.metric)?.given();
    match puzzle.start_form.ok_or_else(|| Invalid::new("give its `text` or its `board`"))? {
        StartForm::Text(text) => {
            let goal = match &puzzle.goal_form {
                None => None,
                Some(GoalForm::Goal(text)) => Some(GoalInput::Text(text)),
                Some(GoalForm::GoalBoard(board)) => Some(GoalInput::Value(goal_board(board)?)),
            };
            let format = (!puzzle.format.is_empty()).then(|| puzzle.format.parse()).transpose();
            let format = format.map_err(|error: Invalid| error.within("format"))?;
            read_puzzle(&text, &ReadOptions { shape, goal, format, blank, pieces, metric })
        }
        StartForm::Board(start) => {
            let start = Board::try_from(start).map_err(|error| error.within("board"))?;
            if let Some(shape) = shape.filter(|shape| shape != start.shape()) {
                return Err(Invalid::new(format!(
                    "shape: {shape}, but the board is {}",
                    start.shape()
                )));
            }
            let pieces = pieces.unwrap_or_default();
            let goal = match puzzle.goal_form {
                None if pieces.are_rigid() => Goal::Exit,
                Some(GoalForm::Goal(text)) if pieces.are_rigid() => {
                    read_drawn_goal(&text, start.shape()).map_err(|error| error.within("goal"))?
                }
                form => goal_with_blank(form, Some(start.shape()), blank)?,
            };
            let puzzle = Puzzle::with_pieces(start, goal, pieces)?;
            Ok(puzzle.with_metric(metric.unwrap_or(pieces.default_metric()))?.into())
        }
    }
}

pub(super) fn goal(form: Option<GoalForm>, shape: Option<&Shape>) -> Result<Goal, Invalid> {
    goal_with_blank(form, shape, None)
}

fn goal_with_blank(
    form: Option<GoalForm>,
    shape: Option<&Shape>,
    blank: Option<&str>,
) -> Result<Goal, Invalid> {
    match form {
        None => Ok(Goal::default()),
        Some(GoalForm::Goal(text)) => {
            read_goal(&text, shape, blank).map_err(|error| error.within("goal"))
        }
        Some(GoalForm::GoalBoard(board)) => goal_board(&board),
    }
}

fn goal_board(board: &pb::Board) -> Result<Goal, Invalid> {
    read_board(board).map(Goal::Board).map_err(|error| error.within("goal_board"))
}

fn read_board(board: &pb::Board) -> Result<Board, Invalid> {
    let shape = shape(&board.shape)?;
    let content = |(index, &cell): (usize, &i64)| match (cell, u32::try_from(cell)) {
        (_, Ok(number)) => Ok(Content::from_number(number)),
        (FIXED, _) => Ok(Content::Fixed),
        (ANY, _) => Ok(Content::Any),
        _ => Err(Invalid::new(format!("cells[{index}]: {cell} is not from {ANY} to {}", u32::MAX))),
    };
    let (expected, found) = (shape.cell_count(), board.cells.len());
    if found != expected {
        return Err(Invalid::new(format!("cells: {found} are given, but {shape} has {expected}")));
    }
    board.cells.iter().enumerate().map(content).process_results(|cells| Board::new(shape, cells))?
}

pub(super) fn optional_shape(sides: &[u32]) -> Result<Option<Shape>, Invalid> {
    (!sides.is_empty()).then(|| shape(sides)).transpose()
}

fn shape(sides: &[u32]) -> Result<Shape, Invalid> {
    if sides.len() > MAX_AXES {
        return Err(Invalid::new(format!("shape: over the limit of {MAX_AXES} axes")));
    }
    let sides = sides.iter().map(|&side| side as usize).collect_vec();
    Shape::new(&sides).map_err(|error| error.within("shape"))
}

pub(super) fn limits(limits: Option<pb::Limits>) -> Result<Limits, Invalid> {
    let pb::Limits { time_limit, node_limit } = limits.unwrap_or_default();
    let time = time_limit.map(Duration::try_from).transpose();
    let time = time.map_err(|_| Invalid::new("limits: time_limit is negative"))?;
    Ok(Limits { time, nodes: node_limit })
}

/// The value of an enum field.
pub(super) fn known<E: TryFrom<i32>>(field: &str, number: i32) -> Result<E, Invalid> {
    E::try_from(number)
        .map_err(|_| Invalid::new(format!("{field}: {number} is not one of its values")))
}

pub(super) fn check_size(field: &str, text: &str, limit: usize) -> Result<(), Invalid> {
    match text.len() <= limit {
        true => Ok(()),
        false => Err(Invalid::new(format!("{field}: over the limit of {limit} bytes"))),
    }
}

pub(super) fn sides(shape: &Shape) -> Vec<u32> {
    shape.sides().iter().map(|&side| side as u32).collect()
}

pub(super) fn wire_moves(solution: &Solution) -> impl Iterator<Item = pb::Move> + use<> {
    let has_turns = !solution.puzzle().has_default_rules();
    (0..).zip(solution.moves()).map(move |(index, played)| wire_move(index, &played, has_turns))
}

pub(super) fn wire_move(index: u64, played: &Move, has_turn: bool) -> pb::Move {
    let narrow = |coordinates: Vec<usize>| coordinates.into_iter().map(|at| at as u32).collect();
    let (source, target) = (narrow(played.source()), narrow(played.target()));
    pb::Move {
        index: Some(index),
        tile: played.tile(),
        source,
        target,
        turn: has_turn.then(|| played.turn()),
    }
}

pub(super) fn lower_bound(outcome: Outcome, bound: u64) -> Option<u64> {
    (outcome != Outcome::Unsolvable).then_some(bound)
}

pub(super) fn duration(time: Duration) -> prost_types::Duration {
    /// About 10,000 years, the most that the type allows. A longer one has no form in JSON.
    const LONGEST: Duration = Duration::from_secs(315_576_000_000);
    time.min(LONGEST).try_into().expect("it is in range")
}

impl TryFrom<pb::Board> for Board {
    type Error = Invalid;

    fn try_from(board: pb::Board) -> Result<Self, Invalid> {
        read_board(&board)
    }
}

impl From<&Board> for pb::Board {
    fn from(board: &Board) -> Self {
        let cell = |content: &Content| match content {
            Content::Tile(number) => number.get().into(),
            Content::Blank => 0,
            Content::Fixed => FIXED,
            Content::Any => ANY,
        };
        Self { shape: sides(board.shape()), cells: board.cells().iter().map(cell).collect() }
    }
}

impl From<&Puzzle> for pb::Puzzle {
    fn from(puzzle: &Puzzle) -> Self {
        Self {
            start_form: Some(StartForm::Board(puzzle.start().into())),
            goal_form: Some(GoalForm::GoalBoard(puzzle.goal().into())),
            pieces: pb::Pieces::from(puzzle.pieces()).into(),
            metric: pb::Metric::from(puzzle.metric()).into(),
            ..Self::default()
        }
    }
}

impl pb::Move {
    /// `None` unless its cells are neighbours on the board.
    pub(crate) fn step(&self, shape: &Shape) -> Option<Step> {
        let cell = |at: &[u32]| shape.cell_at(&at.iter().map(|&at| at as usize).collect_vec());
        let (source, target) = (cell(&self.source)?, cell(&self.target)?);
        (shape.distance(source, target) == 1).then_some(Step { source, target })
    }
}

impl From<Pieces> for pb::Pieces {
    fn from(pieces: Pieces) -> Self {
        match pieces {
            Pieces::Tiles => Self::Tiles,
            Pieces::Blocks => Self::Blocks,
            Pieces::Cars => Self::Cars,
        }
    }
}

impl pb::Pieces {
    pub(crate) fn given(self) -> Option<Pieces> {
        Pieces::ALL.into_iter().find(|&pieces| Self::from(pieces) == self)
    }
}

impl From<Metric> for pb::Metric {
    fn from(metric: Metric) -> Self {
        match metric {
            Metric::Step => Self::Step,
            Metric::Slide => Self::Slide,
            Metric::Piece => Self::Piece,
        }
    }
}

impl pb::Metric {
    pub(crate) fn given(self) -> Option<Metric> {
        Metric::ALL.into_iter().find(|&metric| Self::from(metric) == self)
    }
}

impl From<StopCause> for pb::StopCause {
    fn from(cause: StopCause) -> Self {
        match cause {
            StopCause::Proof => Self::Proof,
            StopCause::Time => Self::Time,
            StopCause::Nodes => Self::Nodes,
            StopCause::Memory => Self::Memory,
            StopCause::Cancellation => Self::Cancellation,
        }
    }
}

impl From<Limits> for pb::Limits {
    fn from(limits: Limits) -> Self {
        Self { time_limit: limits.time.map(duration), node_limit: limits.nodes }
    }
}

impl From<Outcome> for pb::Outcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Optimal => Self::Optimal,
            Outcome::Bounded => Self::Bounded,
            Outcome::Unsolvable => Self::Unsolvable,
            Outcome::Unknown => Self::Unknown,
        }
    }
}

impl pb::Outcome {
    pub(crate) fn settled(self) -> Option<Outcome> {
        let all = [Outcome::Optimal, Outcome::Bounded, Outcome::Unsolvable, Outcome::Unknown];
        all.into_iter().find(|&outcome| Self::from(outcome) == self)
    }
}

impl From<MoveStyle> for pb::MoveNotation {
    fn from(style: MoveStyle) -> Self {
        match style {
            MoveStyle::Lines => Self::MoveLines,
            MoveStyle::Tiles => Self::TileNumbers,
            MoveStyle::TileDirections => Self::TileDirections,
            MoveStyle::BlankDirections => Self::BlankDirections,
        }
    }
}

impl pb::MoveNotation {
    pub(super) fn style(self) -> Option<MoveStyle> {
        use MoveStyle::{BlankDirections, Lines, TileDirections, Tiles};
        let all = [Lines, Tiles, TileDirections, BlankDirections];
        all.into_iter().find(|&style| Self::from(style) == self)
    }
}
