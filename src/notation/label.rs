//! What the words around a board say about it: labels, column headings and JSON keys.

use itertools::Itertools;

use super::cell;
use crate::puzzle::Goal;

/// One of a puzzle's two boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum BoardRole {
    Start,
    Goal,
}

const START: &str = "start starting initial init begin beginning source src current scramble \
    scrambled shuffled input given from inicial iniziale départ anfang начало 初始 起始 开始 初期 시작 초기";
const GOAL: &str = "goal target final end ending finish desired solved destination dest dst to \
    objetivo objectif meta ziel цель 目标 目標 终止 最终 结束 ゴール 목표";
const BOARD: &str = "board puzzle state tiles grid config configuration position layout matrix \
    cells arrangement permutation";
const ID: &str = "id name index idx no nr num number case instance label key";
const LENGTH: &str = "length len distance dist depth cost par steps expected optimal optimum";
const MOVES: &str = "moves move solution path";
const ATTEMPT: &str = "answer attempt response output prediction completion reply";
/// Words that only qualify those of [`LENGTH`] and [`MOVES`].
const QUALIFIERS: &str = "n num number count min minimum shortest true of the";

/// Whether `word` is in `list`. Chinese and Japanese put no spaces between their words.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    let is_unspaced = |known: &str| known.starts_with(|c| c >= '\u{3040}');
    list.split(' ').any(|known| word == known || (is_unspaced(known) && word.contains(known)))
}

/// The words of `Goal state`, `goal_state` or `goalState`, in lower case.
pub(super) fn terms(label: &str) -> Vec<String> {
    let (mut spaced, mut after_lowercase) = (String::new(), false);
    // No label is longer, and the text may be megabytes of anything.
    for c in label.chars().take(1000) {
        if !c.is_alphabetic() || (after_lowercase && c.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase().filter(|c| c.is_alphabetic()));
        after_lowercase = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn role(term: &str) -> Option<BoardRole> {
    let is = |list, stem| is_in(list, term) || term.starts_with(stem);
    match (is(START, "start"), is(GOAL, "goal")) {
        (true, false) => Some(BoardRole::Start),
        (false, true) => Some(BoardRole::Goal),
        _ => None,
    }
}

/// The boards that a piece of prose mentions, in its order.
pub(super) fn roles(prose: &str) -> Vec<BoardRole> {
    let terms = terms(prose);
    // These name a board only directly before it.
    let counts = |(at, term): &(usize, &String)| !is_in("from to", term) || at + 1 == terms.len();
    terms.iter().enumerate().filter(counts).filter_map(|(_, term)| role(term)).unique().collect()
}

/// The role that `label` names, if it says nothing else: `Initial state`, but not `start time`.
pub(super) fn exact_role(label: &str) -> Option<BoardRole> {
    let terms = terms(label);
    let telling = terms.iter().filter(|term| !is_in(BOARD, term) && !is_in("the is str", term));
    telling.map(|term| role(term)).dedup().exactly_one().ok()?
}

pub(super) fn mentions_moves(prose: &str) -> bool {
    terms(prose).iter().any(|term| is_in(MOVES, term) || is_in(ATTEMPT, term))
}

pub(crate) fn named_goal(text: &str) -> Option<Goal> {
    let is_named = |goal: &Goal| goal.name().is_some_and(|it| it.eq_ignore_ascii_case(text.trim()));
    Goal::NAMED.into_iter().chain([Goal::Exit]).find(is_named)
}

/// The goal in `Goal: snail`.
pub(super) fn goal_named_in(prose: &str) -> Option<Goal> {
    let terms = terms(prose);
    let (name, label) = terms.split_last()?;
    named_goal(name).filter(|_| exact_role(&label.join(" ")) == Some(BoardRole::Goal))
}

/// Whether prose speaks of a goal that does not seem to be the default one.
pub(super) fn describes_a_goal(prose: &str) -> bool {
    let terms = terms(prose);
    let has = |list| terms.iter().any(|term| is_in(list, term));
    let moves_the_blank = has("blank empty gap space hole zero")
        && has("first top upper middle centre center")
        && !has("last bottom lower");
    has("goal target solved")
        && (has("snail spiral clockwise") || moves_the_blank || lists_other_goal(prose))
}

/// Whether the text is like `# goal: 1 2 3 8 0 4 7 6 5`, with cells in another order than `last`.
fn lists_other_goal(prose: &str) -> bool {
    let (name, value) = prose.split_once([':', '=']).unwrap_or_default();
    let is_digit = |c: char| c.is_ascii_digit();
    let mut cells = value.split(|c| !is_digit(c)).filter(|it| !it.is_empty()).collect_vec();
    if !cell::is_ordinary(&cells) {
        cells = value.matches(is_digit).collect();
    }
    exact_role(name) == Some(BoardRole::Goal)
        && cell::is_ordinary(&cells)
        && cell::odd_cell(&cells, 1).is_some_and(|blank| {
            blank + 1 < cells.len() || !cells[..blank].is_sorted_by_key(|it| cell::whole_number(it))
        })
}

/// Whether the text names the blank and nothing else, as `blank =` and `8 is the empty tile` do.
pub(super) fn names_only_the_blank(prose: &str) -> bool {
    let terms = terms(prose);
    let telling = terms.iter().filter(|term| !is_in("the is tile cell value number", term));
    telling.map(|term| is_in("blank empty gap space hole", term)).dedup().eq([true])
}

/// What a column of a batch, or a member of a JSON object, holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Id,
    /// A first column with an unknown name. It is the id, unless it may be the goal.
    FirstColumn,
    Start,
    /// The start, unless another field is named as that.
    Board,
    /// The start, unless there is a [`Self::Board`]; then it is an id.
    Puzzle,
    Goal,
    Length,
    /// Moves or their number.
    Moves,
    /// The moves to grade, whatever else there is.
    Attempt,
    Shape,
    Height,
    Width,
    /// The number that stands for the blank, or its position.
    Blank,
    Pieces,
    Metric,
    /// The outcome in our own output.
    Outcome,
    Other,
}

impl Field {
    pub fn named(name: &str) -> Self {
        let terms = terms(name);
        let any = |list| terms.iter().any(|term| is_in(list, term));
        let only = |lists: &[&str]| terms.iter().all(|it| lists.iter().any(|list| is_in(list, it)));
        let is = |list| any(list) && only(&[list, BOARD, QUALIFIERS]);
        match exact_role(name) {
            _ if terms == ["solved"] => Self::Other,
            Some(BoardRole::Start) => Self::Start,
            Some(BoardRole::Goal) => Self::Goal,
            None if matches!(&terms[..], [kind, noun] if is_in("solution expected", kind) && is_in("state board grid", noun)) => {
                Self::Goal
            }
            None if terms == ["puzzle"] => Self::Puzzle,
            None if any(BOARD) && only(&[BOARD]) => Self::Board,
            None if is("shape size dimensions") => Self::Shape,
            None if is("rows height h") => Self::Height,
            None if is("columns cols width w") => Self::Width,
            None if names_only_the_blank(name) => Self::Blank,
            None if any(ID) && only(&[ID, "puzzle board test problem"]) => Self::Id,
            None if any(MOVES) && only(&[MOVES, "optimal"]) => Self::Moves,
            None if (any(LENGTH) || any(MOVES)) && only(&[LENGTH, MOVES, QUALIFIERS]) => {
                Self::Length
            }
            None if terms.last().is_some_and(|term| is_in(ATTEMPT, term)) => Self::Attempt,
            None if terms == ["pieces"] => Self::Pieces,
            None if terms == ["metric"] => Self::Metric,
            None if terms == ["outcome"] => Self::Outcome,
            None => Self::Other,
        }
    }
}
