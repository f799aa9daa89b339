//! Blocks and cars, drawn in letters or numbers.
//!
//! Here `#` is a wall and letters are labels, so these texts have a reader of their own.

use itertools::Itertools;

use super::cell::whole_number;
use super::label::{self, BoardRole};
use super::normalize::normalize;
use super::options::{GoalInput, ReadOptions};
use super::reader::OVERRIDDEN;
use super::source::{Source, is_closing, is_gap, is_opening, is_space, quote, raw_lines, span};
use super::written::WrittenBoard;
use crate::puzzle::limits::MAX_BLOCK_CELLS;
use crate::puzzle::{Board, Content, FaultyCell, Goal, Invalid, Piece, Pieces, Puzzle, Shape};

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
        (None, None) => finish(Goal::Exit, None),
    }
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
    let board = labels.board(source, &start).ok().filter(|_| labels.has_letters() && !labels.has_numbers)?;
    let pieces = connected_pieces(&board)?;
    let has_blank = board.cells().contains(&Content::Blank);
    (has_blank && pieces.iter().any(|piece| piece.cells.len() > 1)).then_some(board)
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
            puzzle.goal().cells()[17].is_tile().then_some(Pieces::Cars)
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

/// Whether one field or argument is a whole drawing in letters, sound or not.
pub(crate) fn is_drawn_word(text: &str) -> bool {
    let is_sign = |c: char| c.is_ascii_alphabetic() || "./#@?0".contains(c);
    let has_pair = text.chars().tuple_windows().any(|(a, b)| a == b && a.is_ascii_alphabetic());
    let has_size = match text.split('/').collect_vec()[..] {
        [one] => {
            one.len() == 36 && one.contains(char::is_uppercase)
                || one.len() == 20 && !one.contains(char::is_lowercase)
        }
        ref rows => rows.len() > 2 && rows.iter().map(|row| row.len()).all_equal(),
    };
    text.chars().all(is_sign) && has_pair && has_size && text.contains(['.', 'o', '?'])
}

/// Whether a line of a batch could be one row of a drawing, and not a whole one.
pub(super) fn is_row(line: &str) -> bool {
    let count = cells_of_row(line).len();
    (2..=16).contains(&count) && !line.contains(['/', '[', '{', '\t', ':']) && !is_prose(line)
}

fn connected_pieces(board: &Board) -> Option<Vec<Piece>> {
    let fits = board.shape().axes() == 2 && board.cells().len() <= MAX_BLOCK_CELLS;
    let pieces = fits.then(|| Piece::all(board))?;
    pieces.iter().all(|piece| piece.stray_cell(board.shape()).is_none()).then_some(pieces)
}

/// The rows of the start and of the goal. A named goal is one row.
struct Sections<'a> {
    start: Vec<&'a str>,
    goal: Option<Vec<&'a str>>,
}

/// The rows of one board, and what a label calls it.
type Section<'a> = (Option<BoardRole>, Vec<&'a str>);

impl<'a> Sections<'a> {
    fn read(source: &Source<'a>) -> Result<Self, Invalid> {
        let mut boards = sections(source)?.into_iter();
        let first =
            boards.next().ok_or_else(|| source.error(source.text(), "there is no board"))?;
        let Some(second) = boards.next() else { return Ok(Self { start: first.1, goal: None }) };
        let is_goal = |(role, rows): &Section| {
            *role == Some(BoardRole::Goal) || rows.iter().any(|row| row.contains('?'))
        };
        let (start, goal) = match (is_goal(&first), is_goal(&second)) {
            (false, true) => (first, second),
            (true, false) => (second, first),
            _ => {
                let readings =
                    [("a goal", "write `Goal:` above it"), ("another puzzle", "give --batch")];
                return Err(source.ambiguous(second.1[0], readings));
            }
        };
        Ok(Self { start: start.1, goal: Some(goal.1) })
    }

    /// Of a text with both boards, the goal is meant.
    fn read_goal(source: &Source<'a>) -> Result<Vec<&'a str>, Invalid> {
        Self::read(source).map(|Self { start, goal }| goal.unwrap_or(start))
    }
}

/// At most two boards. An empty line, a label or the end of a line with several rows ends one.
fn sections<'a>(source: &Source<'a>) -> Result<Vec<Section<'a>>, Invalid> {
    let (mut boards, mut role, mut is_open) = (Vec::<Section>::new(), None, false);
    for mut line in raw_lines(source.text()) {
        let (name, rest) = line.split_once([':', '=']).unwrap_or((line, ""));
        if let Some(named) = label::exact_role(name).filter(|_| !name.contains('#')) {
            (role, is_open, line) = (Some(named), false, rest);
        }
        let trimmed = line.trim_matches(is_gap);
        let rows = match trimmed.split(is_gap).collect_vec()[..] {
            _ if label::named_goal(trimmed).is_some() => {
                (role, is_open) = (Some(BoardRole::Goal), false);
                vec![trimmed]
            }
            // Fogleman's database has a number before and after each board.
            [before, board, ref after @ ..]
                if is_drawn_word(board)
                    && after.iter().chain([&before]).all(|it| whole_number(it).is_some()) =>
            {
                source.note(before, "skipped the numbers around the board");
                vec![board]
            }
            _ if is_prose(line) => {
                source.note(line, format!("skipped the text {}", quote(trimmed)));
                continue;
            }
            _ => rows_of_line(line),
        };
        let Some(&first) = rows.first() else {
            is_open &= line.contains(|c| is_opening(c) || is_closing(c) || "+-".contains(c));
            continue;
        };
        let is_whole = rows.len() > 2 || is_drawn_word(first);
        if !is_open || is_whole {
            if boards.len() == 2 {
                let problem = "this is a third board, but a puzzle has only a start and a goal";
                return Err(source.error(first, problem));
            }
            boards.push((role.take(), Vec::new()));
        }
        let last = boards.len() - 1;
        boards[last].1.extend(rows);
        is_open = !is_whole;
        if boards[last].1.len() > MAX_BLOCK_CELLS {
            return Err(too_large(source, first));
        }
    }
    Ok(boards)
}

/// Tells `Level 3`, `Klotski` and `# my puzzle` from rows, which may be in lower case too.
pub(super) fn is_prose(line: &str) -> bool {
    let is_cell = |c: char| c.is_ascii_uppercase() || "ox".contains(c);
    let is_word = |word: &&str| {
        word.chars().filter(|c| c.is_alphabetic()).nth(1).is_some()
            && word.chars().any(|c| c.is_alphabetic() && !is_cell(c))
    };
    let words = || line.split(is_gap).filter(|word| !word.is_empty());
    let is_capitalised = |word: &str| {
        word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    let is_foreign = |word: &str| word.chars().all(|c| !c.is_ascii());
    let has_phrase = !line.contains(['[', '/']) && !words().map(str::len).all_equal();
    words().filter(is_word).any(|word| has_phrase || is_capitalised(word) || is_foreign(word))
}

fn rows_of_line(line: &str) -> Vec<&str> {
    let has_cells = |part: &&str| {
        // `+--+--+` is a frame.
        !part.contains("+-") && part.contains(|c| !is_gap(c) && c != '|')
    };
    let ends_row = |c| c == '/' || is_opening(c) || is_closing(c) || c == ';' && line.contains(' ');
    let parts = line.split(ends_row).filter(has_cells).take(MAX_BLOCK_CELLS + 1);
    let rows = parts.flat_map(|part| {
        let words = part
            .split(is_gap)
            .filter(|word| !word.is_empty())
            .take(MAX_BLOCK_CELLS + 1)
            .collect_vec();
        // As in `HAAI HAAI JBBK` and `["HAAI", "HAAI"]`.
        let are_rows = words.iter().all(|word| word.len() > 1 && !word.contains('|'))
            && words.iter().any(|word| whole_number(word).is_none());
        if are_rows { words } else { vec![part] }
    });
    rows.collect()
}

fn cells_of_row(row: &str) -> Vec<&str> {
    let words = row.split(|c| is_gap(c) || c == '|').filter(|word| !word.is_empty());
    match words.take(MAX_BLOCK_CELLS + 1).collect_vec()[..] {
        [packed] => packed.matches(|_| true).take(MAX_BLOCK_CELLS + 1).collect(),
        ref words => words.to_vec(),
    }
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

fn too_large(source: &Source, at: &str) -> Invalid {
    source.error(
        at,
        format!("the board is over the limit of {MAX_BLOCK_CELLS} cells for blocks and cars"),
    )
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
