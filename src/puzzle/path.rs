//! Move sequences, packed.

use super::cell::Cell;
use super::shape::Shape;
use crate::runtime::coroutine::{YieldCounter, run_to_completion};

/// One piece going one cell: its position changes from `source` to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub source: Cell,
    pub target: Cell,
}

impl Step {
    /// What it adds to a cell's number. Equal offsets mean the same direction.
    pub fn offset(self) -> isize {
        self.target as isize - self.source as isize
    }

    /// The step that undoes this one.
    pub fn reversed(self) -> Self {
        Self { source: self.target, target: self.source }
    }
}

/// Steps between neighbouring cells. They are not yet checked against any board.
///
/// A step takes one byte: the direction in which its blank moves. If that is not the blank that
/// moved in the step before, two bytes come first: the blank's cell, big-endian, with the top bit
/// set.
#[derive(Clone, Debug)]
pub(crate) struct Path {
    shape: Shape,
    bytes: Vec<u8>,
    len: u64,
    blank: Option<Cell>,
}

const NEW_BLANK: u8 = 0x80;

/// A position in a [`Path`]. Unlike an iterator, it does not borrow the path.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PathCursor {
    offset: usize,
    blank: Cell,
}

impl Path {
    /// An empty path. Its directions do not count axes of length 1.
    pub fn new(shape: &Shape) -> Self {
        Self { shape: shape.squeezed(), bytes: Vec::new(), len: 0, blank: None }
    }

    pub fn of_steps(shape: &Shape, steps: impl IntoIterator<Item = Step>) -> Self {
        let mut path = Self::new(shape);
        steps.into_iter().for_each(|step| path.push(step));
        path
    }

    /// The path of one blank that starts on `blank` and visits `cells` in order.
    pub fn of_blank(shape: &Shape, mut blank: Cell, cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut path = Self::new(shape);
        for source in cells {
            path.push(Step { source, target: blank });
            blank = source;
        }
        path
    }

    /// The inverse of [`Path::as_bytes`]. `None` if the bytes are damaged or a step leaves the box.
    pub fn from_bytes(shape: &Shape, bytes: Vec<u8>) -> Option<Self> {
        run_to_completion(Self::from_bytes_in_slices(shape, bytes))
    }

    pub async fn from_bytes_in_slices(shape: &Shape, bytes: Vec<u8>) -> Option<Self> {
        let mut path = Self { bytes, ..Self::new(shape) };
        let (mut cursor, mut counter) = (PathCursor::default(), YieldCounter::default());
        while cursor.offset < path.bytes.len() {
            path.blank = Some(path.read(&mut cursor)?.source);
            path.len += 1;
            counter.step().await;
        }
        Some(path)
    }

    /// The packed form. Job stores keep it, so the format must never change.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The number of steps.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Appends a step between neighbours.
    pub fn push(&mut self, Step { source, target }: Step) {
        if self.blank != Some(target) {
            self.bytes.extend([NEW_BLANK | (target >> 8) as u8, target as u8]);
        }
        let axis = self.shape.strides().iter().position(|&step| step == source.abs_diff(target));
        let axis = axis.expect("a step joins neighbours");
        self.bytes.push(2 * axis as u8 + u8::from(source > target));
        self.blank = Some(source);
        self.len += 1;
    }

    /// The path that undoes this one.
    pub fn reversed(&self) -> Self {
        let steps = self.steps().collect::<Vec<_>>();
        Self::of_steps(&self.shape, steps.into_iter().rev().map(Step::reversed))
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> + '_ {
        let mut cursor = PathCursor::default();
        std::iter::from_fn(move || self.read(&mut cursor))
    }

    /// The step at `cursor`; none at the end, or if it would leave the box.
    pub(super) fn read(&self, cursor: &mut PathCursor) -> Option<Step> {
        let (target, direction, size) = match self.bytes[cursor.offset..] {
            [direction @ ..NEW_BLANK, ..] => (cursor.blank, direction, 1),
            [high, low, direction, ..] => {
                (u16::from_be_bytes([high ^ NEW_BLANK, low]).into(), direction, 3)
            }
            _ => return None,
        };
        let direction = usize::from(direction);
        if target >= self.shape.cell_count() || !self.shape.directions().contains(&direction) {
            return None;
        }
        let source = self.shape.step(target, direction)?;
        *cursor = PathCursor { offset: cursor.offset + size, blank: source };
        Some(Step { source, target })
    }
}
