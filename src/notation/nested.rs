//! NKPUZSTATE: nested lists, in the spellings of JSON and Python too.

use std::fmt;

use super::source::{Scanner, Source, is_closing, is_gap, is_opening, is_quote};
use crate::puzzle::limits::{MAX_AXES, MAX_CELLS};
use crate::puzzle::{Content, Invalid};

/// Reads the list that `scanner` stands before: its sides, and the words of at least one cell.
pub(super) fn read<'a>(
    source: &Source<'a>,
    scanner: &mut Scanner<'a>,
) -> Result<(Vec<usize>, Vec<&'a str>), Invalid> {
    let mut reader = ListReader { source, scanner, sides: Vec::new(), cells: Vec::new() };
    reader.list(0)?;
    Ok((reader.sides, reader.cells))
}

pub(super) fn write(f: &mut fmt::Formatter, sides: &[usize], cells: &[Content]) -> fmt::Result {
    let [side, inner @ ..] = sides else { return write!(f, "{}", cells[0]) };
    for (index, part) in cells.chunks(cells.len() / side).enumerate() {
        f.write_str(if index == 0 { "[" } else { "," })?;
        write(f, inner, part)?;
    }
    f.write_str("]")
}

struct ListReader<'r, 'a> {
    source: &'r Source<'a>,
    scanner: &'r mut Scanner<'a>,
    /// One for each bracket before the first cell; 0 until the first such list has closed.
    sides: Vec<usize>,
    cells: Vec<&'a str>,
}

impl ListReader<'_, '_> {
    fn list(&mut self, axis: usize) -> Result<(), Invalid> {
        self.scanner.peek();
        let start = self.scanner.rest;
        let closing = match self.scanner.take_if(is_opening) {
            Some('(') => ')',
            Some('{') => '}',
            Some(_) => ']',
            None => return Err(self.scanner.unexpected(self.source, "`[`")),
        };
        if axis == MAX_AXES {
            let problem = format!("the nesting is over the limit of {MAX_AXES} axes");
            return Err(self.source.error(start, problem));
        }
        if self.cells.is_empty() {
            self.sides.push(0);
        }
        let mut length = 0;
        while length == 0 || self.scanner.take_if(|c| c == closing).is_none() {
            if length > 0 && self.scanner.peek().is_none_or(is_closing) {
                return Err(self.scanner.unexpected(self.source, &format!("`{closing}`")));
            }
            self.element(axis)?;
            self.scanner.take_if(|c| c == ',');
            length += 1;
        }
        match self.sides[axis] {
            0 => self.sides[axis] = length,
            side if side == length => {}
            side => {
                let problem = format!("this list has {length} entries, but the first has {side}");
                return Err(self.source.error(start, problem));
            }
        }
        Ok(())
    }

    fn element(&mut self, axis: usize) -> Result<(), Invalid> {
        let opens = self.scanner.peek().is_some_and(is_opening);
        if axis + 1 < self.sides.len() || (opens && self.cells.is_empty()) {
            return self.list(axis + 1);
        }
        let quoted = self.scanner.take_if(is_quote).is_some();
        self.scanner.peek();
        let ends = |c| is_gap(c) || is_opening(c) || is_closing(c) || c == '#';
        let text = self.scanner.take_while(|c| !ends(c));
        if quoted && self.scanner.take_if(is_quote).is_none() {
            return Err(self.scanner.unexpected(self.source, "a closing quote"));
        }
        if !quoted && text.is_empty() {
            return Err(self.scanner.unexpected(self.source, "a cell"));
        }
        if self.cells.len() == MAX_CELLS {
            let problem = format!("the board is over the limit of {MAX_CELLS} cells");
            return Err(self.source.error(text, problem));
        }
        self.cells.push(text);
        Ok(())
    }
}
