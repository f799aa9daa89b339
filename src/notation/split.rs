//! Other readings of rows that make no puzzle as they stand: two boards, or a table with indices.
//!
//! Each needs evidence, which is nearly always that it gives ordinary boards.

use itertools::Itertools;

use super::board;
use super::cell::{self, could_be_goal, is_ordinary};
use super::layout::TextBlock;
use super::source::{
    Source, is_closing, is_divider, is_opening, is_space, offset, trim_to_balance, words,
};
use super::written::WrittenBoard;
use crate::puzzle::{Invalid, Shape};

/// The two boards of a block, in the order of the text.
pub(super) struct Halves<'a> {
    pub boards: [WrittenBoard<'a>; 2],
    /// Each is one line, directly under the other, as in a batch.
    pub are_adjacent_lines: bool,
}

/// Whether the block's only empty line parts its rows into two halves.
pub(super) fn has_break_in_middle(block: &TextBlock) -> bool {
    block.breaks == [block.rows.len().div_ceil(2)]
}

/// Two boards, one above the other or side by side. `is_certain` if the user has said so.
pub(super) fn halves<'a>(
    source: &Source<'a>,
    block: &TextBlock<'a>,
    shape: Option<&Shape>,
    is_certain: bool,
) -> Option<Result<Halves<'a>, Invalid>> {
    let read = |first: &[&'a str], second: &[&'a str], is_marked: bool| {
        let (boards, notes) = source.attempt(|| {
            let first = board::read(source, first, shape, None).ok()?;
            let second = board::read(source, second, Some(&first.shape), None).ok()?;
            let has_evidence =
                is_marked || is_ordinary(&first.words) || second.words.contains(&"?");
            let is_pair = first.words.len() >= 4 && could_be_goal(&first.words, &second.words);
            (is_certain || (has_evidence && is_pair)).then_some([first, second])
        });
        boards.map(|boards| (boards, notes))
    };
    let filled = |rows: &[&'a str]| {
        rows.iter().copied().filter(|row| words(row).next().is_some()).collect_vec()
    };
    let rows = filled(&block.rows);
    // With a size above the first board only, that one has a row more. A single break may also
    // stand between boards in different notations.
    let middle = match block.breaks[..] {
        [only] if rows.len() == block.rows.len() => only,
        _ => rows.len().div_ceil(2),
    };
    let is_marked = block.breaks.len() == 1 || block.roles.len() == 2;
    let read_stacked = |at: usize| {
        let (top, bottom) = rows.split_at(at);
        if top.is_empty() || bottom.is_empty() { None } else { read(top, bottom, is_marked) }
    };
    let stacked = [middle, rows.len().div_ceil(2), rows.len() / 2 + 1].into_iter().unique();
    let stacked = stacked.filter(|&at| at < rows.len()).find_map(read_stacked);
    let columns = rows.iter().map(|row| halve_line(row)).collect::<Option<(Vec<_>, Vec<_>)>>();
    let beside = columns
        .filter(|(left, _)| !left.is_empty())
        .and_then(|(left, right)| read(&left, &right, block.roles.len() == 2));

    let are_adjacent_lines = match (&stacked, &beside) {
        (Some(_), Some(_)) if !is_marked => {
            let readings = [
                ("two boards on two lines", "put an empty line between them"),
                ("two boards side by side", "write one under the other"),
            ];
            return Some(Err(source.ambiguous(rows[0], readings)));
        }
        (Some(_), _) => block.rows.len() == 2 && !is_marked,
        // `[board, board]` is a list of puzzles as well.
        (None, _) => rows.len() == 1 && is_one_list(rows[0]),
    };
    let (boards, notes) = stacked.or(beside)?;
    source.add_notes(notes);
    Some(Ok(Halves { boards, are_adjacent_lines }))
}

/// Cuts a line between its two middle words, or between two frames.
fn halve_line(line: &str) -> Option<(&str, &str)> {
    let bars = line.match_indices('|').map(|(at, _)| at).collect_vec();
    if bars.len() >= 4 && bars.len() % 2 == 0 && line.trim_start().starts_with('|') {
        return Some((&line[..=bars[bars.len() / 2 - 1]], &line[bars[bars.len() / 2]..]));
    }
    let count = words(line).count();
    let next = words(line).nth(count / 2).filter(|_| count.is_multiple_of(2))?;
    let cells = line[..offset(line, next)].trim_end_matches(is_divider);
    let between = &line[cells.len()..offset(line, next)];
    let (left, right) =
        line.split_at(cells.len() + between.find(is_opening).unwrap_or(between.len()));
    Some((trim_to_balance(left), trim_to_balance(right)))
}

/// Whether the line's first bracket closes only at its end.
fn is_one_list(line: &str) -> bool {
    let mut open = 0;
    let is_inside = |c| {
        open += i32::from(is_opening(c)) - i32::from(is_closing(c));
        open > 0
    };
    line.trim_matches(is_space).chars().dropping_back(1).all(is_inside)
}

/// The board inside a table whose columns or rows are numbered, as pandas prints it, or listed
/// with bullets.
pub(super) fn without_indices<'a>(
    source: &Source<'a>,
    block: &TextBlock<'a>,
    shape: Option<&Shape>,
) -> Option<WrittenBoard<'a>> {
    let is_index = |words: Vec<&str>| {
        let value = |word: &&str| {
            let word = word.trim_end_matches('.');
            cell::whole_number(word).or_else(|| cell::digit(word))
        };
        let counts_from = |first| words.iter().map(value).eq((first..).map(Some).take(words.len()));
        let is_bullet = |word: &&str| matches!(*word, "-" | "*" | "•" | ">");
        words.len() > 1 && ([0, 1, 10].into_iter().any(counts_from) || words.iter().all(is_bullet))
    };
    let first_word = |row: &&'a str| words(row).next().unwrap_or(row);
    let after_index = |row: &&'a str| {
        let index = first_word(row);
        let rest = &row[offset(row, index) + index.len()..];
        let is_framed = row.trim_start().starts_with('|');
        let separator = |c| matches!(c, ',' | ';' | '\t' | ')' | ']') || (c == '|' && !is_framed);
        rest.trim_start_matches(' ').strip_prefix(separator).unwrap_or(rest)
    };
    let has_header = is_index(words(block.rows[0]).collect());
    for (header, column) in [(true, true), (true, false), (false, true)] {
        let mut rows = block.rows[usize::from(header)..].to_vec();
        let has_column = is_index(rows.iter().map(first_word).collect());
        if rows.is_empty() || (header && !has_header) || (column && !has_column) {
            continue;
        }
        if column {
            rows = rows.iter().map(after_index).collect();
        }
        let (board, notes) = source.attempt(|| board::read(source, &rows, shape, None).ok());
        // One index alone may be chance, unless what remains is square or has the shape given.
        let is_likely = |board: &WrittenBoard| {
            (header && column) || shape.is_some() || board.shape.sides().iter().all_equal()
        };
        if let Some(board) = board.filter(|board| is_ordinary(&board.words) && is_likely(board)) {
            source.note(block.rows[0], "skipped the numbers of the rows or columns");
            source.add_notes(notes);
            return Some(board);
        }
    }
    None
}
