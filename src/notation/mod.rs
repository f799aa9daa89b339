//! Text to boards and moves, and back.
//!
//! This is the only module that parses. It reads whatever is unambiguous; otherwise its error
//! gives line and column, the cause, and the flag that settles it. Whatever it skips, it notes.

mod batch;
mod board;
mod burns;
mod cell;
mod encoding;
mod format;
pub(crate) mod limits;
mod moves;
mod muncher;
mod nested;
mod noip;
mod rows;
mod source;
#[cfg(test)]
mod tests;
mod title;

use std::fmt;
use std::str::FromStr;

pub(crate) use batch::{BatchReader, Expected, Item};
use board::Drawn;
pub(crate) use encoding::{Lines, decode};
pub(crate) use format::Format;
pub use moves::MoveStyle;
pub(crate) use moves::{Written, read_moves, write_move_line};
pub(crate) use muncher::Show;
pub(crate) use noip::{Floor, Judge, JudgeQuery, read_floor, read_judge};
use source::Source;

use crate::notation::limits::{MAX_PUZZLE_BYTES, MAX_RUNS};
use crate::puzzle::{Board, Culprit, Goal, Invalid, Puzzle, Shape, Side};
use crate::runtime::Limits;

/// What the user says besides the text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints<'a> {
    pub shape: Option<Shape>,
    /// It beats a goal in the text.
    pub goal: Option<GoalHint<'a>>,
    pub format: Option<Format>,
}

#[derive(Clone, Debug)]
pub(crate) enum GoalHint<'a> {
    /// A name or a board, to be read with the shape of the start.
    Text(&'a str),
    Value(Goal),
}

/// A puzzle, and all else that its text says.
#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub puzzle: Puzzle,
    pub limits: Limits,
    pub show: Show,
    /// What was skipped, for the user to see.
    pub notes: Vec<String>,
    /// To be added to the reason, should the puzzle prove unsolvable.
    pub unsolvable_note: Option<&'static str>,
}

/// Reads one puzzle in any notation.
pub(crate) fn read_puzzle(text: &str, hints: &Hints) -> Result<Reading, Invalid> {
    read_one(&Source::new(text), text, hints).map_err(|error| suggest_batch(error, text, hints))
}

/// Reads a text in any notation. Only a PuzzleMuncher file holds more than one puzzle.
pub(crate) fn read_puzzles(text: &str, hints: &Hints) -> Result<Vec<Reading>, Invalid> {
    read(&Source::new(text), text, hints, MAX_RUNS)
        .map_err(|error| suggest_batch(error, text, hints))
}

/// Reads the name of a goal, or a board.
pub(crate) fn read_goal(text: &str, shape: Option<&Shape>) -> Result<Goal, Invalid> {
    match named_goal(text) {
        Some(goal) => Ok(goal),
        None => Ok(Goal::Board(draw_goal(&Source::new(text), text, shape)?.board)),
    }
}

/// The boards of one puzzle as a text gives them, not yet checked against each other.
#[derive(Clone)]
struct Draft<'a> {
    start: Drawn<'a>,
    goal: Option<Drawn<'a>>,
    limits: Limits,
    show: Show,
}

impl<'a> Draft<'a> {
    fn new(start: Drawn<'a>, goal: Option<Drawn<'a>>) -> Self {
        Self { start, goal, limits: Limits::default(), show: Show::default() }
    }

    fn into_reading(self, source: &Source, hints: &Hints) -> Result<Reading, Invalid> {
        let Self { start, goal: own_goal, limits, show } = self;
        let puzzle = match (&hints.goal, own_goal) {
            (Some(GoalHint::Value(goal)), _) => start.aim_at(goal.clone(), source),
            (Some(GoalHint::Text(text)), _) => match named_goal(text) {
                Some(goal) => start.aim_at(goal, source),
                None => {
                    let goal_source = Source::new(text).named("goal");
                    let goal = draw_goal(&goal_source, text, Some(start.board.shape()))?;
                    let puzzle = join(&start, source, &goal, &goal_source);
                    goal_source.take_notes().into_iter().for_each(|note| source.add_note(note));
                    puzzle
                }
            },
            (None, Some(goal)) => join(&start, source, &goal, source),
            (None, None) => start.aim_at(Goal::default(), source),
        }?;
        let one_axis = hints.shape.is_none() && puzzle.shape().axes() == 1;
        let unsolvable_note = one_axis
            .then_some("the list was read as a board of one axis; give --shape if it has rows");
        Ok(Reading { puzzle, limits, show, notes: source.take_notes(), unsolvable_note })
    }
}

/// Reads the one puzzle in `text`, a part of `source`.
fn read_one<'a>(source: &Source<'a>, text: &'a str, hints: &Hints) -> Result<Reading, Invalid> {
    Ok(read(source, text, hints, 1)?.swap_remove(0))
}

/// Reads from one to `most` puzzles.
fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    hints: &Hints,
    most: usize,
) -> Result<Vec<Reading>, Invalid> {
    let drafts = draft(source, text, hints.shape.as_ref(), hints.format, most);
    let finish = |draft: Draft| draft.into_reading(source, hints);
    let readings = drafts.and_then(|drafts| drafts.into_iter().map(finish).collect());
    // What was skipped may be the very cause.
    readings.map_err(|error| match source.take_notes().first() {
        Some(note) => Invalid::new(format!("{error} ({note})")),
        None => error,
    })
}

fn draft<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    format: Option<Format>,
    most: usize,
) -> Result<Vec<Draft<'a>>, Invalid> {
    if text.len() > MAX_PUZZLE_BYTES {
        let problem = format!("the text is over the limit of {MAX_PUZZLE_BYTES} bytes a puzzle");
        return Err(source.error(text, problem));
    }
    match format.or_else(|| Format::by_keywords(text)) {
        Some(Format::PuzzleMuncher) => muncher::read(source, text, shape, most),
        Some(Format::Burns) => Ok(vec![burns::read(source, text, shape)?]),
        format => Ok(vec![Draft::new(board::read(source, text, shape, format)?, None)]),
    }
}

pub(crate) fn named_goal(text: &str) -> Option<Goal> {
    let is_named = |goal: &Goal| goal.name().is_some_and(|it| it.eq_ignore_ascii_case(text.trim()));
    Goal::NAMED.into_iter().find(is_named)
}

fn draw_goal<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
) -> Result<Drawn<'a>, Invalid> {
    if title::is_word(text.trim()) && text.trim().chars().all(char::is_alphabetic) {
        let name = source::quote(text.trim());
        return Err(source.error(text, format!("{name} is not last, first, snail or a board")));
    }
    // Of a text with both boards, it is the goal that is meant.
    let Draft { start, goal, .. } = draft(source, text, shape, None, 1)?.swap_remove(0);
    Ok(goal.unwrap_or(start))
}

/// Makes a puzzle of two drawn boards, and finds the cell at fault in whichever text holds it.
fn join(
    start: &Drawn,
    start_source: &Source,
    goal: &Drawn,
    goal_source: &Source,
) -> Result<Puzzle, Invalid> {
    Puzzle::new(start.board.clone(), Goal::Board(goal.board.clone())).map_err(|error| {
        match error.culprit() {
            Some(Culprit { side: Side::Goal, cell }) => goal_source.error(goal.spots[cell], error),
            _ => start.locate(error, start_source),
        }
    })
}

/// Several puzzles, one a line, make a poor board, and its fault would only mislead.
fn suggest_batch(error: Invalid, text: &str, hints: &Hints) -> Invalid {
    if text.len() <= MAX_PUZZLE_BYTES && batch::is_batch(text, hints) {
        Invalid::new(format!("{error}; if each line is a puzzle, give --batch"))
    } else {
        error
    }
}

/// Reads a board in any notation. A flat list of a square count is a square board.
impl FromStr for Board {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        Ok(draft(&Source::new(text), text, None, None, 1)?.swap_remove(0).start.board)
    }
}

/// Prints nested lists, outermost axis first: `[[1,2],[3,0]]`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        nested::write(f, self.shape().sides(), self.cells())
    }
}

/// Reads `last`, `first`, `snail`, or a board in any notation.
impl FromStr for Goal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        read_goal(text, None)
    }
}

/// Prints the name, or the board.
impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board(board) => board.fmt(f),
            named => f.pad(named.name().unwrap_or_default()),
        }
    }
}
