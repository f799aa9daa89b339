//! Finds the rows of the start and of the goal among the lines of a text.

use itertools::Itertools;

use super::lines::{cells_of_row, is_drawn_word, is_text, leading_row, rows_of_line};
use crate::notation::cell::whole_number;
use crate::notation::label::{self, BoardRole};
use crate::notation::source::{Source, is_closing, is_gap, is_opening, offset, quote, raw_lines};
use crate::puzzle::Invalid;
use crate::puzzle::limits::MAX_BLOCK_CELLS;

/// The rows of the start and of the goal. A named goal is one row.
pub(super) struct Sections<'a> {
    pub start: Vec<&'a str>,
    pub goal: Option<Vec<&'a str>>,
}

/// The rows of one board, and what a label calls it.
type Section<'a> = (Option<BoardRole>, Vec<&'a str>);

impl<'a> Sections<'a> {
    pub fn read(source: &Source<'a>) -> Result<Self, Invalid> {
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
    pub fn read_goal(source: &Source<'a>) -> Result<Vec<&'a str>, Invalid> {
        Self::read(source).map(|Self { start, goal }| goal.unwrap_or(start))
    }
}

/// At most two boards. An empty line, a label or the end of a line with several rows ends one.
fn sections<'a>(source: &Source<'a>) -> Result<Vec<Section<'a>>, Invalid> {
    let (mut boards, mut role, mut is_open) = (Vec::<Section>::new(), None, false);
    let mut lines = raw_lines(source.text()).filter(|line| !is_markup(line));
    while let Some(mut line) = lines.next() {
        if let Some((named, rest)) = labelled(line) {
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
            _ if is_text(line) => {
                let above = boards.last().filter(|_| is_open).map(|(_, rows)| rows[0]);
                let Some(row) = row_in_text(source, line, above, lines.clone())? else { continue };
                vec![row]
            }
            _ => rows_of_line(line),
        };
        let Some(&first) = rows.first() else {
            is_open &= line.contains(|c| is_opening(c) || is_closing(c) || "+-".contains(c));
            continue;
        };
        let is_whole = is_whole(&rows);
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

/// A line that reads as text may still be a row, in mixed case or with a remark after it. Skipping
/// that would solve another puzzle. `above` is a row of the board that the line would continue.
fn row_in_text<'a>(
    source: &Source<'a>,
    line: &'a str,
    above: Option<&'a str>,
    rest: impl Iterator<Item = &'a str>,
) -> Result<Option<&'a str>, Invalid> {
    /// Bounds the work for each line of a long text.
    const LOOKAHEAD: usize = 16;

    let continues = |it: &&str| !it.trim_matches(is_gap).is_empty() && labelled(it).is_none();
    let paragraph = rest.take(LOOKAHEAD).take_while(continues);
    let below = paragraph.filter(|it| !is_text(it)).map(rows_of_line).find(|rows| !rows.is_empty());
    let below = below.filter(|rows| !is_whole(rows)).map(|rows| rows[0]);
    let neighbour = above.or(below);
    let row = neighbour.and_then(|it| leading_row(line, cells_of_row(it).len()));
    let (text, is_inside) = (line.trim_matches(is_gap), above.is_some() && below.is_some());
    let has_small_letters = |it: &str| it.contains(|c: char| c.is_lowercase() && !"ox".contains(c));
    let has_blank_or_wall = |row: &str| row.contains(['.', '#', '_']);
    // The first word of a sentence may happen to be as long as a row.
    let is_word = |row: &str| {
        has_small_letters(row) && (is_text(row) || !neighbour.is_some_and(has_small_letters))
    };
    match row.filter(|&row| row == text || has_blank_or_wall(row) || !is_word(row)) {
        Some(row) if is_inside || has_blank_or_wall(row) => {
            let remark = line[offset(line, row) + row.len()..].trim_matches(is_gap);
            if !remark.is_empty() {
                source.note(remark, format!("skipped the text {}", quote(remark)));
            }
            Ok(Some(row))
        }
        Some(row) => {
            let readings = [
                ("a row", "write all rows on one line, between slashes"),
                ("a title", "put an empty line between it and the board"),
            ];
            Err(source.ambiguous(row, readings))
        }
        None if is_inside && !text.starts_with("# ") && !text.starts_with("//") => {
            Err(source.error(text, format!("{} stands between rows, but is not one", quote(text))))
        }
        _ => {
            source.note(line, format!("skipped the text {}", quote(text)));
            Ok(None)
        }
    }
}

/// The board that a line such as `Goal: ...` names, and what follows the label.
fn labelled(line: &str) -> Option<(BoardRole, &str)> {
    let (name, rest) = line.split_once([':', '=']).unwrap_or((line, ""));
    Some((label::exact_role(name).filter(|_| !name.contains('#'))?, rest))
}

/// Whether the rows of one line are a board by themselves.
fn is_whole(rows: &[&str]) -> bool {
    rows.len() > 2 || rows.first().is_some_and(|row| is_drawn_word(row))
}

/// A fence of Markdown, or the line that names the separator of a CSV file.
fn is_markup(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\u{feff}']);
    line.starts_with("sep=") || line.starts_with("```") && line.matches('`').count() == 3
}

pub(super) fn too_large(source: &Source, at: &str) -> Invalid {
    source.error(
        at,
        format!("the board is over the limit of {MAX_BLOCK_CELLS} cells for blocks and cars"),
    )
}
