//! A line of numbers above boards, such as `10`, `4x4` or `3 3 10`.
//!
//! Nothing says which number is the count and which a side, so each must turn out to be one of them.

use super::grids;
use super::lines::Line;
use crate::notation::cell;
use crate::notation::parsed::ParsedPuzzle;
use crate::notation::source::{is_gap, uncommented};
use crate::puzzle::Invalid;

pub(super) struct Preamble {
    pub line: Line,
    numbers: Vec<u64>,
    /// The boards read since, and the sides of the last one.
    pub boards: u64,
    sides: Vec<usize>,
}

impl Preamble {
    /// The preamble that `line` would be, unless it is a row or a puzzle.
    pub fn new(line: &Line) -> Option<Self> {
        let text = uncommented(&line.text).trim_matches(is_gap);
        let words = text.split(|c| is_gap(c) || c == 'x').filter(|word| !word.is_empty());
        let number = |word: &str| cell::whole_number(word).filter(|_| word.len() <= 5);
        let numbers: Vec<_> = words.take(4).map(number).collect::<Option<_>>()?;
        let is_one =
            matches!(numbers.len(), 1..=3) && !text.starts_with('x') && !text.ends_with('x');
        is_one.then(|| Self { line: line.clone(), numbers, boards: 0, sides: Vec::new() })
    }

    /// Whether the line is rather the first row of the board that `next` continues.
    pub fn is_row_above(&self, next: &str) -> bool {
        let (Some(row), Some(next_row)) = (grids::row(&self.line.text), grids::row(next)) else {
            return false;
        };
        let width = next_row.len();
        match self.numbers[..] {
            [_] => self.line.text.trim().len() == next.trim().len(),
            [a, b, ..] if a == b => a != width as u64,
            // A gap for the blank makes one row shorter than another.
            _ if row.len() + 1 == width => {
                !self.numbers.contains(&(width as u64)) || self.line.text.contains("  ")
            }
            _ => row.len() == width || row.len() == width + 1,
        }
    }

    /// Counts a puzzle. Under a size, a list must not be taken for a board of other sides.
    pub fn count(&mut self, reading: &mut Result<ParsedPuzzle, Invalid>) {
        self.boards += 1;
        let Ok(parsed) = reading else { return };
        let shape = parsed.puzzle.shape();
        self.sides = shape.sides().to_vec();
        let is_given = |&side: &usize| self.numbers.contains(&(side as u64));
        if self.numbers.len() > 1 && !self.sides.iter().all(is_given) {
            *reading = Err(self.error(format!("a board below is {shape}; give --shape")));
        }
    }

    /// Checks the numbers, now that all the boards have been read.
    pub fn check(&self) -> Result<(), Invalid> {
        let is_right =
            |&number: &u64| number == self.boards || self.sides.contains(&(number as usize));
        if self.numbers.iter().all(is_right) {
            return Ok(());
        }
        let count = self.boards;
        let has_pairs = count.is_multiple_of(2) && self.numbers.contains(&(count / 2));
        let advice =
            if has_pairs { "; if every second one is a goal, write `Goal:` above it" } else { "" };
        Err(self.error(format!(
            "this is neither the size of the boards below nor their count, {count}{advice}"
        )))
    }

    fn error(&self, problem: String) -> Invalid {
        self.line.source().error(&self.line.text, problem)
    }
}
