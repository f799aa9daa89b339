//! Batches: a stream of puzzles, read in bounded memory and each as soon as it has arrived.
//!
//! A puzzle is a line of a table, a JSON value, or a board of several lines.

mod array;
mod fields;
mod grids;
mod header;
mod item;
mod lines;
mod positional;
mod preamble;
mod stream;

use std::io::{BufRead, BufReader, Read};

pub(crate) use self::item::Item;
use self::item::ItemReader;
use self::lines::Lines;
use self::stream::Items;
use super::encoding::decode_utf16;
use super::options::ReadOptions;

pub(crate) struct BatchReader<'a>(ItemReader<'a>);

impl<'a> BatchReader<'a> {
    pub fn new(options: ReadOptions<'a>) -> Self {
        Self(ItemReader { options, with_moves: false, shared_goal: None, unclear_goal: None })
    }

    /// Each puzzle comes with a move list.
    pub fn with_moves(self) -> Self {
        Self(ItemReader { with_moves: true, ..self.0 })
    }

    pub fn items(self, bytes: impl Read) -> Items<'a, impl BufRead> {
        Items::new(self.0, Lines::new(BufReader::new(decode_utf16(bytes))))
    }
}

/// Whether a line is a JSON array of objects, or has a few fields rather than one for each cell.
pub(super) fn has_labels(line: &str) -> bool {
    let fields = fields::split(line.trim(), fields::separator(line));
    line.starts_with("[{") || matches!(fields.len(), 2..=5)
}
