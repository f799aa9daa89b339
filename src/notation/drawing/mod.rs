//! Blocks and cars, drawn in letters or numbers.
//!
//! Here `#` is a wall and letters are labels, so these texts have a reader of their own.

mod lines;
mod sections;

use itertools::Itertools;

use super::cell::whole_number;
use super::label;
use super::normalize::normalize;
use super::options::{GoalInput, ReadOptions};
use super::reader::OVERRIDDEN;
use super::source::{Source, is_space, quote, span};
use super::written::WrittenBoard;
use crate::puzzle::limits::MAX_BLOCK_CELLS;
use crate::puzzle::{Board, Content, FaultyCell, Goal, Invalid, Piece, Pieces, Puzzle, Shape};
pub(crate) use lines::is_drawn_word;
use lines::{cells_of_row, has_pair};
pub(super) use lines::{is_lettered_row, is_row, is_text, may_follow};
use sections::{Sections, too_large};

/// The boards that are written as one word without a shape: Rush Hour's and Klotski's.
const USUAL_SHAPES: [[usize; 2]; 2] = [[6, 6], [5, 4]];

/// No longer text is taken for a drawing unless the user says that it is one.
const MAX_RECOGNISED_BYTES: usize = 4 << 10;

/// Reads a start, and its goal if the text has one.
pub(super) fn read(
    source: &Source,
    options: &ReadOptions,
    pieces: Pieces,
) -> Result<Puzzle, Invalid> {
    let text = normalize(source.text());
    let source = &source.rewritten(source.text(), &text);
    let Sections { start, goal } = Sections::read(source)?;
    let start = written(source, &start, options.shape.as_ref())?;
    let labels = Labels::of(&start.words);
    let board = labels.board(source, &start)?;

    if let (Some(_), Some(own)) = (&options.goal, &goal) {
        source.note(own[0], OVERRIDDEN);
    }
    let finish = |goal, written: Option<(&Source, &WrittenBoard)>| {
        Puzzle::with_pieces(board.clone(), goal, pieces).map_err(|error| {
            match (error.faulty_cell(), written) {
                (Some(FaultyCell::Start(cell)), _) => source.error(start.words[cell], error),
                (Some(FaultyCell::Goal(cell)), Some((source, goal))) => {
                    source.error(goal.words[cell], error)
                }
                _ => error,
            }
        })
    };
    let with_rows = |source: &Source, rows: &[&str]| match label::named_goal(rows[0]) {
        Some(goal) => finish(goal, None),
        None => {
            let goal = written(source, rows, Some(&start.shape))?;
            finish(Goal::Board(labels.board(source, &goal)?), Some((source, &goal)))
        }
    };
    match (&options.goal, goal) {
        (Some(GoalInput::Value(goal)), _) => finish(goal.clone(), None),
        (Some(GoalInput::Text(text)), _) => {
            let text = normalize(text);
            let source = &source.companion(&text).named("goal");
            with_rows(source, &Sections::read_goal(source)?)
        }
        (None, Some(rows)) => with_rows(source, &rows),
        (None, None) => {
            let puzzle = finish(Goal::Exit, None)?;
            if pieces == Pieces::Cars && start.shape.sides() == [6, 6] && !has_usual_exit(&puzzle) {
                let remark =
                    "the car that leaves is not in the third row; to choose another, call it X";
                source.note(start.words[0], remark);
            }
            Ok(puzzle)
        }
    }
}

/// Rush Hour's exit is at the end of the third row.
fn has_usual_exit(cars: &Puzzle) -> bool {
    cars.goal().cells()[17].is_tile()
}

/// Reads a goal where the start is not text.
pub(crate) fn read_drawn_goal(text: &str, shape: &Shape) -> Result<Goal, Invalid> {
    let text = normalize(text);
    let source = &Source::new(&text);
    let rows = Sections::read_goal(source)?;
    label::named_goal(rows[0]).map(Ok).unwrap_or_else(|| {
        let goal = written(source, &rows, Some(shape))?;
        Ok(Goal::Board(Labels::of(&goal.words).board(source, &goal)?))
    })
}

/// The start of a text that is drawn in letters, if it has a piece of several cells.
pub(super) fn lettered_board(text: &str) -> Option<Board> {
    let text = normalize(Some(text).filter(|text| text.len() <= MAX_RECOGNISED_BYTES)?);
    let source = &Source::new(&text);
    let start = written(source, &Sections::read(source).ok()?.start, None).ok()?;
    let labels = Labels::of(&start.words);
    let is_lettered = labels.has_letters() && !labels.has_numbers;
    let board = labels.board(source, &start).ok().filter(|_| is_lettered)?;
    let pieces = connected_pieces(&board)?;
    let has_blank = board.cells().contains(&Content::Blank);
    (has_blank && pieces.iter().any(|piece| piece.cells.len() > 1)).then_some(board)
}

/// Whether a text has rows of letters with a piece of several cells, sound or not.
pub(super) fn resembles_drawing(text: &str) -> bool {
    let mut rows = text.split(['/', '\n']).map(str::trim).filter(|row| is_lettered_row(row));
    text.len() <= MAX_RECOGNISED_BYTES && rows.clone().count() > 2 && rows.any(has_pair)
}

/// What a board is if it can mean only one thing: Klotski's box with one 2x2 block, or Rush Hour's
/// with the car that has to leave in its third row.
pub(super) fn recognise(board: &Board) -> Option<Pieces> {
    let (shape, pieces) = (board.shape(), Piece::all(board));
    let is_square = |piece: &&Piece| piece.cells.len() == 4 && piece.size(shape) == [2, 2];
    match shape.sides() {
        [5, 4] => pieces.iter().filter(is_square).exactly_one().ok().map(|_| Pieces::Blocks),
        [6, 6] => {
            let puzzle = Puzzle::with_pieces(board.clone(), Goal::Exit, Pieces::Cars).ok()?;
            has_usual_exit(&puzzle).then_some(Pieces::Cars)
        }
        _ => None,
    }
}

/// Whether equal tiles lie together as if they were blocks: in two groups or more, or in one that
/// is too small to be the filler of a warehouse.
pub(super) fn looks_rigid(board: &Board) -> bool {
    let Some(pieces) = connected_pieces(board) else { return false };
    match pieces.iter().map(|piece| piece.cells.len()).filter(|&cells| cells > 1).collect_vec()[..]
    {
        [] => false,
        [only] => only > 2 && 3 * only <= board.cells().len(),
        _ => true,
    }
}

fn connected_pieces(board: &Board) -> Option<Vec<Piece>> {
    let fits = board.shape().axes() == 2 && board.cells().len() <= MAX_BLOCK_CELLS;
    let pieces = fits.then(|| Piece::all(board))?;
    pieces.iter().all(|piece| piece.stray_cell(board.shape()).is_none()).then_some(pieces)
}

fn written<'a>(
    source: &Source<'a>,
    rows: &[&'a str],
    shape: Option<&Shape>,
) -> Result<WrittenBoard<'a>, Invalid> {
    let cells = rows.iter().map(|row| cells_of_row(row)).collect_vec();
    for (row, own) in rows.iter().zip(&cells) {
        if own.len() * rows.len() > MAX_BLOCK_CELLS && own.len() >= cells[0].len() {
            return Err(too_large(source, rows[0]));
        }
        let between = own.iter().tuple_windows().map(|(a, b)| span(row, a, b));
        if let Some(gap) = between.into_iter().find(|it| it.matches([',', ';', '\t']).count() > 1) {
            return Err(source.error(gap, "the cell after this one is empty; write `.` there"));
        }
        if own.len() != cells[0].len() {
            let (found, width) = (own.len(), cells[0].len());
            let advice = if row.trim_matches(is_space).contains(' ') {
                "; write `.` for an empty cell"
            } else {
                ""
            };
            return Err(source.error(
                row,
                format!("this row has {found} cells, but the first has {width}{advice}"),
            ));
        }
    }
    let usual = USUAL_SHAPES.iter().find(|[rows, columns]| rows * columns == cells[0].len());
    let sides = match (rows.len(), shape, usual) {
        (1, Some(shape), _) => shape.sides().to_vec(),
        (1, None, Some(sides)) => sides.to_vec(),
        _ => vec![rows.len(), cells[0].len()],
    };
    WrittenBoard::shaped(source, &sides, cells.concat(), shape)
}

/// Which kinds of label a start has. Its goal is numbered alike.
#[derive(Clone, Copy)]
struct Labels {
    has_capitals: bool,
    /// Small letters other than `o` and `x`.
    has_small_letters: bool,
    has_numbers: bool,
}

impl Labels {
    fn of(words: &[&str]) -> Self {
        let has = |wanted: fn(char) -> bool| words.iter().any(|word| word.starts_with(wanted));
        Self {
            has_capitals: has(|c| c.is_ascii_uppercase()),
            has_small_letters: has(|c| c.is_ascii_lowercase() && !"ox".contains(c)),
            has_numbers: has(|c| matches!(c, '1'..='9')),
        }
    }

    fn has_letters(self) -> bool {
        self.has_capitals || self.has_small_letters
    }

    fn board(self, source: &Source, written: &WrittenBoard) -> Result<Board, Invalid> {
        let content = |word: &&str| {
            let advice = "write a letter or a number, `.` for an empty cell, `#` for a wall";
            self.content(word).ok_or_else(|| {
                source.error(word, format!("{} is not a cell: {advice}", quote(word)))
            })
        };
        Board::new(
            written.shape.clone(),
            written.words.iter().map(content).collect::<Result<Vec<_>, _>>()?,
        )
    }

    /// A to Z are 1 to 26. Small letters and numbers come after them only where they would clash.
    fn content(self, word: &str) -> Option<Content> {
        let number = match (word.as_bytes(), whole_number(word)) {
            (b"." | b"_" | b"-", _) | (_, Some(0)) => 0,
            (b"o", _) if !self.has_small_letters => 0,
            (b"x", _) if !self.has_small_letters => return Some(Content::Fixed),
            (b"#" | b"@", _) => return Some(Content::Fixed),
            (b"?", _) => return Some(Content::Any),
            (&[letter @ b'A'..=b'Z'], _) => u32::from(letter - b'A') + 1,
            (&[letter @ b'a'..=b'z'], _) => {
                u32::from(letter - b'a') + if self.has_capitals { 27 } else { 1 }
            }
            (_, number) => {
                let shift = if self.has_numbers && self.has_letters() { 100 } else { 0 };
                u32::try_from(number?).ok()?.checked_add(shift)?
            }
        };
        Some(Content::from_number(number))
    }
}
