//! Whether a puzzle has a solution, decided without search.
//!
//! The rules are those of Wilson (1974) for one blank, and of Kornhauser, Miller and Spirakis
//! (1984) for several. Fixed cells cut a board into regions, and each is a puzzle of its own.

mod one_blank;
#[cfg(test)]
#[path = "../../../tests/model/oracle.rs"]
pub(crate) mod oracle;
mod order;
mod region;
mod several_blanks;
mod shuffle;
#[cfg(test)]
mod tests;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Board, Content, Goal, Puzzle};
use Solvability::{Solvable, Undecided, Unsolvable};
use region::{Form, Region};
pub(crate) use shuffle::{permute, shuffle};

/// What the rules say about a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Solvability {
    Solvable,
    /// With the reason, in words.
    Unsolvable(String),
    /// Only search can tell. It takes fixed cells and several blanks to get here.
    Undecided,
}

/// Applies the rules. A refusal names the named goals that can be reached instead.
pub(crate) fn decide(puzzle: &Puzzle) -> Solvability {
    match between(puzzle.start(), puzzle.goal()) {
        Unsolvable(reason) => Unsolvable(with_other_goals(reason, puzzle.start())),
        other => other,
    }
}

/// Adds to the reason for a refusal the named goals that `start` can reach.
pub(crate) fn with_other_goals(reason: String, start: &Board) -> String {
    let reachable =
        |goal: &&Goal| goal.board_for(start).is_ok_and(|goal| between(start, &goal) == Solvable);
    match &Goal::NAMED.iter().filter(reachable).filter_map(Goal::name).collect_vec()[..] {
        [] => reason,
        [name] => format!("{reason}; the goal `{name}` is reachable"),
        names => format!("{reason}; the goals `{}` are reachable", names.join("` and `")),
    }
}

/// The rules alone, for a start and a goal that make a [`Puzzle`].
pub(crate) fn between(start: &Board, goal: &Board) -> Solvability {
    let long_axes = start.shape().sides().iter().filter(|&&side| side > 1).count();
    if long_axes > 1 && start.cells().len() > 4 && !start.cells().contains(&Content::Fixed) {
        let several_blanks = start.find(Content::Blank).nth(1).is_some();
        return if several_blanks { Solvable } else { one_blank::in_box(start, goal) };
    }
    let mut verdict = Solvable;
    for region in Region::all(start) {
        match within(&region, &region.read(start), &region.read(goal)) {
            Solvable => {}
            Undecided => verdict = Undecided,
            refusal => return refusal,
        }
    }
    verdict
}

/// The biconnected components of a board's cells. The fewer, the more freely its tiles mix.
pub(crate) fn count_blocks(board: &Board) -> usize {
    Region::all(board).iter().map(|region| region.blocks().len()).sum()
}

/// Decides one region, given what its cells hold and what the goal wants on them.
fn within(region: &Region, held: &[Content], wanted: &[Content]) -> Solvability {
    let blanks = count_blanks(held);
    if blanks == 0 {
        return match held.iter().zip(wanted).position(|(&held, &wanted)| !meets(held, wanted)) {
            None => Solvable,
            Some(node) => Unsolvable(format!(
                "no blank can get to {}, where the goal differs from the start",
                region.name(node)
            )),
        };
    }
    if let Some(node) = first_shortage(held.iter().copied(), named(wanted)) {
        let (what, place) = (describe(wanted[node]), region.name(node));
        return Unsolvable(format!("fixed cells keep the {what} that {place} needs away from it"));
    }
    match region.form() {
        Form::Line => order::on_line(region, held, wanted),
        _ if blanks == 1 => one_blank::in_region(region, held, wanted),
        Form::Ring => order::on_ring(region, held, wanted),
        Form::Branched => several_blanks::in_region(region, held, wanted),
    }
}

fn meets(held: Content, wanted: Content) -> bool {
    held == wanted || wanted == Content::Any
}

fn count_blanks(cells: &[Content]) -> usize {
    cells.iter().filter(|&&content| content == Content::Blank).count()
}

fn without_blanks(cells: &[Content]) -> Vec<Content> {
    cells.iter().copied().filter(|&content| content != Content::Blank).collect()
}

/// The places for which a goal asks something, with what it asks.
fn named(wanted: &[Content]) -> impl Iterator<Item = (usize, Content)> + '_ {
    wanted.iter().copied().enumerate().filter(|&(_, content)| content != Content::Any)
}

/// The first place whose demand finds the supply used up.
fn first_shortage<T: Eq + std::hash::Hash>(
    supply: impl Iterator<Item = T>,
    mut demand: impl Iterator<Item = (usize, T)>,
) -> Option<usize> {
    let mut stock = FxHashMap::<T, isize>::default();
    supply.for_each(|item| *stock.entry(item).or_default() += 1);
    demand.find_map(|(place, item)| {
        let left = stock.entry(item).or_default();
        *left -= 1;
        (*left < 0).then_some(place)
    })
}

fn describe(content: Content) -> String {
    if content == Content::Blank { "blank".to_owned() } else { format!("tile {content}") }
}
