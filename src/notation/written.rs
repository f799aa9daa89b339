//! A board as it is written: its shape, and the word for each cell.

use std::rc::Rc;

use super::source::Source;
use crate::puzzle::{Content, Invalid, Shape};

/// What the words mean depends on the whole board and on its goal, so `numbering` decides it later.
#[derive(Clone)]
pub(super) struct WrittenBoard<'a> {
    pub shape: Shape,
    /// Slices of the text, in row-major order, so that a message can point to any cell.
    pub words: Rc<[&'a str]>,
    pub spelling: Spelling,
}

#[derive(Clone, PartialEq)]
pub(super) enum Spelling {
    /// Something stands between the cells.
    Separated,
    /// Each cell is one character, and `a` to `f` are hex digits.
    Packed,
    /// The notation itself gives the contents.
    Known(Vec<Content>),
}

pub(super) fn square_side(cells: usize) -> Option<usize> {
    Some(cells.isqrt()).filter(|side| side * side == cells)
}

impl<'a> WrittenBoard<'a> {
    /// A list that leaves its shape to `shape`, or else to its count. It has a word or more.
    pub fn flat(
        source: &Source,
        words: Vec<&'a str>,
        shape: Option<&Shape>,
    ) -> Result<Self, Invalid> {
        match (shape, square_side(words.len())) {
            (Some(shape), _) => Self::shaped(source, shape.sides(), words, None),
            (None, Some(side)) => Self::shaped(source, &[side, side], words, None),
            (None, None) => {
                let count = words.len();
                let problem = format!("{count} cells make no square board; give --shape");
                Err(source.error(words[0], problem))
            }
        }
    }

    /// A board whose text gives its sides, which must agree with `shape`. It has a word or more.
    pub fn shaped(
        source: &Source,
        sides: &[usize],
        words: Vec<&'a str>,
        shape: Option<&Shape>,
    ) -> Result<Self, Invalid> {
        let own = Shape::new(sides).map_err(|error| source.error(words[0], error))?;
        let (expected, found) = (own.cell_count(), words.len());
        let problem = match shape {
            Some(shape) if *shape != own => {
                format!("the board is {own}, but --shape or the start says {shape}")
            }
            _ if found != expected => {
                format!("a {own} board has {expected} cells, but {found} are given")
            }
            _ => {
                return Ok(Self { shape: own, words: words.into(), spelling: Spelling::Separated });
            }
        };
        Err(source.error(words[0], problem))
    }

    pub fn spelled(self, spelling: Spelling) -> Self {
        Self { spelling, ..self }
    }
}
