//! Whether a puzzle has a solution, decided without search.
//!
//! The rules are those of Wilson (1974) for one blank, and of Kornhauser, Miller and Spirakis
//! (1984) for several. Fixed cells may cut a board into connected components, and each is a puzzle
//! of its own.

mod common;
mod component;
mod lines_and_rings;
mod one_blank;
#[cfg(test)]
pub(crate) mod oracle;
mod several_blanks;
mod shuffle;
#[cfg(test)]
mod tests;

use itertools::Itertools;

use super::board::Board;
use super::cell::Content;
use super::goal::Goal;
use super::instance::Puzzle;
use Solvability::{Solvable, Undecided, Unsolvable};
pub(crate) use common::{Solvability, meets};
use common::{constraints, count_blanks, first_shortage};
pub(crate) use component::{BlockCells, blocks, components, count_blocks};
use component::{Component, ComponentKind};
pub(crate) use one_blank::is_odd;
pub(crate) use shuffle::{permute, shuffle};

/// Applies the rules. If there is no solution, the reason lists the named goals that have one.
pub(crate) fn decide(puzzle: &Puzzle) -> Solvability {
    match between(puzzle.start(), puzzle.goal()) {
        Unsolvable(reason) => Unsolvable(with_other_goals(reason, puzzle.start())),
        other => other,
    }
}

/// Appends to `reason` the named goals that `start` can reach.
pub(crate) fn with_other_goals(reason: String, start: &Board) -> String {
    let reachable =
        |goal: &&Goal| goal.board_for(start).is_ok_and(|goal| between(start, &goal) == Solvable);
    match &Goal::NAMED.iter().filter(reachable).filter_map(Goal::name).collect_vec()[..] {
        [] => reason,
        [name] => format!("{reason}; the goal `{name}` is reachable"),
        names => format!("{reason}; the goals `{}` are reachable", names.join("` and `")),
    }
}

/// Like [`decide`], without the list of goals. The boards must make a valid [`Puzzle`].
pub(crate) fn between(start: &Board, goal: &Board) -> Solvability {
    let long_axes = start.shape().sides().iter().filter(|&&side| side > 1).count();
    if long_axes > 1 && start.cells().len() > 4 && !start.cells().contains(&Content::Fixed) {
        let several_blanks = start.find(Content::Blank).nth(1).is_some();
        return if several_blanks { Solvable } else { one_blank::in_box(start, goal) };
    }
    let mut verdict = Solvable;
    for part in Component::all(start) {
        match decide_component(&part, &part.read(start), &part.read(goal)) {
            Solvable => {}
            Undecided => verdict = Undecided,
            unsolvable => return unsolvable,
        }
    }
    verdict
}

/// Decides one component, given what its cells hold and what the goal wants on them.
fn decide_component(part: &Component, held: &[Content], wanted: &[Content]) -> Solvability {
    let blanks = count_blanks(held);
    if blanks == 0 {
        return match held.iter().zip(wanted).position(|(&held, &wanted)| !meets(held, wanted)) {
            None => Solvable,
            Some(node) => Unsolvable(format!(
                "no blank can get to {}, where the goal differs from the start",
                part.name(node)
            )),
        };
    }
    if let Some(node) = first_shortage(held.iter().copied(), constraints(wanted)) {
        let (what, cell) = (describe(wanted[node]), part.name(node));
        return Unsolvable(format!("fixed cells keep the {what} that {cell} needs away from it"));
    }
    match part.kind() {
        ComponentKind::Line => lines_and_rings::on_line(part, held, wanted),
        _ if blanks == 1 => one_blank::in_component(part, held, wanted),
        ComponentKind::Ring => lines_and_rings::on_ring(part, held, wanted),
        ComponentKind::Branched => several_blanks::in_component(part, held, wanted),
    }
}

fn describe(content: Content) -> String {
    if content == Content::Blank { "blank".to_owned() } else { format!("tile {content}") }
}
