//! Reads the boards of a text, and makes a puzzle of them.

use super::format::Format;
use super::limits::MAX_PUZZLE_BYTES;
use super::options::{GoalInput, ReadOptions};
use super::parsed::{ParsedPuzzle, UncheckedPuzzle};
use super::source::{self, Source};
use super::spanned::SpannedBoard;
use super::{board, burns, muncher, title};
use crate::puzzle::{Culprit, Goal, Invalid, Puzzle, Shape, Side};

/// Reads the name of a goal, or a board.
pub(crate) fn read_goal(text: &str, shape: Option<&Shape>) -> Result<Goal, Invalid> {
    match named_goal(text) {
        Some(goal) => Ok(goal),
        None => Ok(Goal::Board(read_goal_board(&Source::new(text), text, shape)?.board)),
    }
}

impl UncheckedPuzzle<'_> {
    fn check(self, source: &Source, options: &ReadOptions) -> Result<ParsedPuzzle, Invalid> {
        let Self { start, goal: own_goal, limits, show } = self;
        let puzzle = match (&options.goal, own_goal) {
            (Some(GoalInput::Value(goal)), _) => start.with_goal(goal.clone(), source),
            (Some(GoalInput::Text(text)), _) => match named_goal(text) {
                Some(goal) => start.with_goal(goal, source),
                None => {
                    let goal_source = Source::new(text).named("goal");
                    let goal = read_goal_board(&goal_source, text, Some(start.board.shape()))?;
                    let puzzle = join(&start, source, &goal, &goal_source);
                    goal_source.take_notes().into_iter().for_each(|note| source.add_note(note));
                    puzzle
                }
            },
            (None, Some(goal)) => join(&start, source, &goal, source),
            (None, None) => start.with_goal(Goal::default(), source),
        }?;
        let one_axis = options.shape.is_none() && puzzle.shape().axes() == 1;
        let unsolvable_note = one_axis
            .then_some("the list was read as a board of one axis; give --shape if it has rows");
        Ok(ParsedPuzzle { puzzle, limits, show, notes: source.take_notes(), unsolvable_note })
    }
}

/// Reads the one puzzle in `text`, a part of `source`.
pub(super) fn read_one<'a>(
    source: &Source<'a>,
    text: &'a str,
    options: &ReadOptions,
) -> Result<ParsedPuzzle, Invalid> {
    Ok(read(source, text, options, 1)?.swap_remove(0))
}

/// Reads from one to `most` puzzles.
pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    options: &ReadOptions,
    most: usize,
) -> Result<Vec<ParsedPuzzle>, Invalid> {
    let puzzles = read_unchecked(source, text, options.shape.as_ref(), options.format, most);
    let finish = |puzzle: UncheckedPuzzle| puzzle.check(source, options);
    let checked = puzzles.and_then(|puzzles| puzzles.into_iter().map(finish).collect());
    // What was skipped may be the very cause.
    checked.map_err(|error| match source.take_notes().first() {
        Some(note) => Invalid::new(format!("{error} ({note})")),
        None => error,
    })
}

pub(super) fn read_unchecked<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    format: Option<Format>,
    most: usize,
) -> Result<Vec<UncheckedPuzzle<'a>>, Invalid> {
    if text.len() > MAX_PUZZLE_BYTES {
        let problem = format!("the text is over the limit of {MAX_PUZZLE_BYTES} bytes a puzzle");
        return Err(source.error(text, problem));
    }
    match format.or_else(|| format_by_keywords(text)) {
        Some(Format::PuzzleMuncher) => muncher::read(source, text, shape, most),
        Some(Format::Burns) => Ok(vec![burns::read(source, text, shape)?]),
        format => Ok(vec![UncheckedPuzzle::new(board::read(source, text, shape, format)?, None)]),
    }
}

pub(crate) fn named_goal(text: &str) -> Option<Goal> {
    let is_named = |goal: &Goal| goal.name().is_some_and(|it| it.eq_ignore_ascii_case(text.trim()));
    Goal::NAMED.into_iter().find(is_named)
}

fn read_goal_board<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
) -> Result<SpannedBoard<'a>, Invalid> {
    if title::is_word(text.trim()) && text.trim().chars().all(char::is_alphabetic) {
        let name = source::quote(text.trim());
        return Err(source.error(text, format!("{name} is not last, first, snail or a board")));
    }
    // Of a text with both boards, it is the goal that is meant.
    let UncheckedPuzzle { start, goal, .. } =
        read_unchecked(source, text, shape, None, 1)?.swap_remove(0);
    Ok(goal.unwrap_or(start))
}

/// Makes a puzzle of two boards, and finds the cell at fault in whichever text holds it.
fn join(
    start: &SpannedBoard,
    start_source: &Source,
    goal: &SpannedBoard,
    goal_source: &Source,
) -> Result<Puzzle, Invalid> {
    Puzzle::new(start.board.clone(), Goal::Board(goal.board.clone())).map_err(|error| {
        match error.culprit() {
            Some(Culprit { side: Side::Goal, cell }) => goal_source.error(goal.spans[cell], error),
            _ => start.locate(error, start_source),
        }
    })
}

fn format_by_keywords(text: &str) -> Option<Format> {
    if burns::recognises(text) {
        return Some(Format::Burns);
    }
    muncher::recognises(text).then_some(Format::PuzzleMuncher)
}
