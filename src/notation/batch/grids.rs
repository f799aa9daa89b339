//! Batches whose boards take several lines: where each board ends.

use std::collections::HashSet;
use std::io::BufRead;

use itertools::Itertools;

use super::lines::Lines;
use crate::notation::drawing;
use crate::notation::label::{self, BoardRole};
use crate::notation::normalize::normalize;
use crate::notation::source::{is_gap, is_space, words};
use crate::notation::{cell, layout};
use crate::puzzle::Shape;
use crate::puzzle::limits::MAX_CELLS;

/// The cells of a line that holds nothing else, and so could be one row of a board.
pub(super) fn row(line: &str) -> Option<Vec<String>> {
    let line = normalize(line);
    let line = line
        .split_once(" # ")
        .filter(|(_, it)| words(it).any(layout::is_prose))
        .map_or(&*line, |it| it.0);
    let line = line
        .split_once([':', '='])
        .filter(|(label, _)| role(label).is_some())
        .map_or(line, |it| it.1);
    let mut cells = words(line).take(MAX_CELLS).collect_vec();
    if let [packed] = cells[..]
        && packed.len() < 9
        && !layout::is_prose(packed)
    {
        cells = cell::characters(packed).collect();
    }
    let is_cell =
        |word: &&str| word.len() <= 3 || (cell::parse(word).is_some() && !cell::is_digits(word));
    let is_row = cells.len() > 1
        && cells.iter().all(is_cell)
        && !cells.iter().any(|it| layout::is_prose(it));
    (is_row && !line.contains(['/', ':']) && !line.contains("[["))
        .then(|| cells.into_iter().map(str::to_owned).collect())
}

/// The role in `Goal`, `Goal:` or `goal = ...`.
pub(super) fn role(line: &str) -> Option<BoardRole> {
    let line = normalize(&line[..line.floor_char_boundary(100)]);
    let (label, value) = line.split_once([':', '=']).unwrap_or((&line, ""));
    // A comment may be a label or name a goal, but a board in it is not read.
    let is_remark = label.trim_start().starts_with('#')
        && words(value).next().is_some()
        && label::named_goal(value).is_none();
    if is_remark
        || label.contains(['\t', ',', ';', '{'])
        || words(label).nth(3).is_some()
        || label.contains(|c: char| c.is_ascii_digit()) && label.len() == line.len()
    {
        return None;
    }
    label::exact_role(label)
}

impl<R: BufRead> Lines<R> {
    /// The end of the rows of blocks or cars that begin at `start`. A row may have a remark.
    pub fn end_of_drawing(&mut self, start: usize) -> usize {
        let Some(first) = self.peek(start).filter(|it| drawing::is_row(it)).map(str::to_owned)
        else {
            return start;
        };
        let is_row = |line: &str| role(line).is_none() && drawing::may_follow(&first, line);
        (start..).find(|&index| !self.peek(index).is_some_and(is_row)).unwrap_or(start)
    }

    /// The index of the first line from `start` on that is neither empty nor a rule.
    pub fn next_filled(&mut self, start: usize) -> Option<usize> {
        let mut index = start;
        while is_void(self.peek(index)?) {
            index += 1;
        }
        Some(index)
    }

    /// The index of the first filled line from `start` on, if it is the label of a goal.
    pub fn goal_label(&mut self, start: usize) -> Option<usize> {
        self.next_filled(start).filter(|&it| self.peek(it).and_then(role) == Some(BoardRole::Goal))
    }

    /// The index after the last line of the board whose first row is at `start`.
    ///
    /// With a shape, the rows are counted. Without one, the board ends before the first row that
    /// brings no new tile, since a whole board has used them all.
    pub fn end_of_board(&mut self, start: usize, shape: Option<&Shape>) -> usize {
        let mut end = start + self.record_length(start).unwrap_or(1);
        let Some(first) = self.peek(start).and_then(row).filter(|_| end == start + 1) else {
            return end;
        };
        // A blank that is drawn as a gap leaves its row one cell short.
        let (width, mut count) = (first.len(), first.len());
        let mut seen: HashSet<String> = first.into_iter().collect();
        while shape.map_or(count < MAX_CELLS, |shape| count + 1 < shape.cell_count()) {
            let Some(next) = self.next_filled(end) else { break };
            let line = self.peek(next).unwrap_or_default();
            let Some(cells) =
                row(line).filter(|it| it.len().abs_diff(width) <= 1 && role(line).is_none())
            else {
                break;
            };
            if shape.is_none() && cells.iter().all(|cell| seen.contains(cell) || cell == "#") {
                break;
            }
            count += cells.len();
            seen.extend(cells);
            end = next + 1;
        }
        end
    }

    /// The index after the board that the label at `start` stands before or beside.
    pub fn end_of_labelled_board(&mut self, start: usize, shape: Option<&Shape>) -> usize {
        let line = self.peek(start).unwrap_or_default();
        let is_alone = normalize(line)
            .split_once([':', '='])
            .is_none_or(|(_, rest)| rest.chars().all(is_space));
        let board = if is_alone { self.next_filled(start + 1) } else { Some(start) };
        board.map_or(start + 1, |board| self.end_of_board(board, shape))
    }
}

pub(super) fn is_void(line: &str) -> bool {
    line.chars().all(|c| is_gap(c) || c == '|') || layout::is_rule(&normalize(line))
}
