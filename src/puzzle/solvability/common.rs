//! What all the rules share: their result, and ways to count and compare the contents of cells.
//!
//! Throughout this module, `held` is what the start has on each node of a component, and `wanted`
//! is what the goal has there.

use rustc_hash::FxHashMap;

use crate::puzzle::cell::Content;

/// What the rules say about a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Solvability {
    Solvable,
    /// With the reason, in words.
    Unsolvable(String),
    /// Only a search can tell. This happens only with fixed cells and several blanks.
    Undecided,
}

pub(crate) fn meets(held: Content, wanted: Content) -> bool {
    held == wanted || wanted == Content::Any
}

pub(super) fn count_blanks(cells: &[Content]) -> usize {
    cells.iter().filter(|&&content| content == Content::Blank).count()
}

pub(super) fn without_blanks(cells: &[Content]) -> Vec<Content> {
    cells.iter().copied().filter(|&content| content != Content::Blank).collect()
}

/// The nodes on which the goal has no `?`, each with what it has there.
pub(super) fn constraints(wanted: &[Content]) -> impl Iterator<Item = (usize, Content)> + '_ {
    wanted.iter().copied().enumerate().filter(|&(_, content)| content != Content::Any)
}

/// Takes each demanded item out of `supply`, and gives the first node whose item has run out.
pub(super) fn first_shortage<T: Eq + std::hash::Hash>(
    supply: impl Iterator<Item = T>,
    mut demand: impl Iterator<Item = (usize, T)>,
) -> Option<usize> {
    let mut counts = FxHashMap::<T, isize>::default();
    supply.for_each(|item| *counts.entry(item).or_default() += 1);
    demand.find_map(|(node, item)| {
        let left = counts.entry(item).or_default();
        *left -= 1;
        (*left < 0).then_some(node)
    })
}
