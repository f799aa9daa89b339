//! Parts of the search tree that are still to be searched.

use serde::{Deserialize, Serialize};

use crate::puzzle::{Classic, Path};

/// The directions in which the blank travels from the start to a node.
pub(super) type Prefix = Vec<u8>;

/// Some subtrees, each named by the path to its root. The larger ones tend to come first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Subtrees(pub(super) Vec<Prefix>);

impl Subtrees {
    pub(super) fn whole_tree() -> Self {
        Self(vec![Prefix::new()])
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes out every other subtree, which is about half the work.
    pub(super) fn split_off_half(&mut self) -> Self {
        let mut is_odd = true;
        let alternate = |_: &mut Prefix| {
            is_odd = !is_odd;
            is_odd
        };
        Self(self.0.extract_if(.., alternate).collect())
    }

    /// Whether every prefix keeps the blank on the board.
    pub(super) fn stay_on_board(&self, classic: &Classic) -> bool {
        self.0.iter().all(|prefix| path_of(classic, prefix).is_some())
    }
}

/// The moves of a prefix, unless it leaves the board.
pub(super) fn path_of(classic: &Classic, prefix: &[u8]) -> Option<Path> {
    let shape = &classic.shape;
    let step = |blank: &mut usize, &direction: &u8| {
        let direction =
            Some(direction.into()).filter(|direction| shape.directions().contains(direction))?;
        *blank = shape.step(*blank, direction)?;
        Some(*blank)
    };
    let path = Path::of_blank(shape, classic.blank, prefix.iter().scan(classic.blank, step));
    (path.len() == prefix.len() as u64).then_some(path)
}
