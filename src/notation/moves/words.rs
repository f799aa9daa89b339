//! The words that move lists are made of.

use std::iter::from_fn;

/// In the order of a two-axis shape's directions.
pub(super) const DIRECTION_NAMES: [&str; 4] = ["up", "down", "left", "right"];

/// A class of words that mean the same to the reader. Most are named after one of their members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Move,
    /// The other verbs for moving a tile.
    Slide,
    /// A noun in `6 moves`, and a verb in `7 moves down`.
    Moves,
    Step,
    Steps,
    Tile,
    Blank,
    The,
    To,
    From,
    Then,
    Is,
    Times,
    Twice,
    One,
    Answer,
    Solution,
    /// The other nouns for a list of moves.
    Sequence,
    Final,
    Puzzle,
    Solved,
    Explanation,
    /// Words that describe moves in a way that the reader does not follow.
    Undo,
    Unknown,
}

impl Word {
    pub fn of(text: &str) -> Self {
        let mut buffer = [0; 12];
        let Some(lower) = buffer.get_mut(..text.len()) else { return Self::Unknown };
        lower.copy_from_slice(text.as_bytes());
        lower.make_ascii_lowercase();
        match str::from_utf8(lower).unwrap_or_default() {
            "move" | "action" => Self::Move,
            "slide" | "push" | "shift" | "swap" | "go" | "press" | "tap" | "click" => Self::Slide,
            "moves" | "slides" | "goes" => Self::Moves,
            "step" => Self::Step,
            "steps" => Self::Steps,
            "tile" | "tiles" | "piece" => Self::Tile,
            "blank" | "empty" | "space" | "gap" | "hole" => Self::Blank,
            "the" | "my" => Self::The,
            "to" | "into" | "with" => Self::To,
            "from" => Self::From,
            "then" | "and" | "first" | "next" | "now" | "so" | "finally" | "lastly" => Self::Then,
            "is" | "are" => Self::Is,
            "x" | "times" => Self::Times,
            "one" => Self::One,
            "twice" => Self::Twice,
            "answer" => Self::Answer,
            "solution" => Self::Solution,
            "sequence" | "path" | "plan" | "actions" | "output" | "result" => Self::Sequence,
            "final" => Self::Final,
            "puzzle" => Self::Puzzle,
            "solved" | "solves" | "done" | "goal" | "complete" | "completes" | "optimal"
            | "total" | "length" | "hope" | "thanks" | "know" => Self::Solved,
            "explanation" | "reasoning" | "verification" => Self::Explanation,
            "undo" | "repeat" | "reverse" | "reversed" | "backwards" | "opposite" | "instead"
            | "clockwise" | "north" | "south" | "east" | "west" => Self::Undo,
            _ => Self::Unknown,
        }
    }
}

/// One direction in a word such as `D2LU2L` or `down`.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    /// An index into [`DIRECTION_NAMES`].
    pub direction: usize,
    /// The digits after it, if any.
    pub count: &'a str,
    /// The rest of the word.
    pub rest: &'a str,
}

/// The directions with which `word` starts.
pub(super) fn runs(mut word: &str) -> impl Iterator<Item = Run<'_>> {
    from_fn(move || {
        let direction = direction_of_letter(word.chars().next()?)?;
        let rest = match strip_word(word, DIRECTION_NAMES[direction]) {
            Some(rest) => strip_word(rest, "wards").or(strip_word(rest, "ward")).unwrap_or(rest),
            None => &word[1..],
        };
        let (count, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        word = rest;
        Some(Run { direction, count, rest })
    })
}

/// What is left of `word` after the directions with which it starts.
pub(super) fn after_runs(word: &str) -> &str {
    runs(word).last().map_or(word, |run| run.rest)
}

pub(super) fn direction_of_letter(letter: char) -> Option<usize> {
    ['u', 'd', 'l', 'r'].iter().position(|&known| known == letter.to_ascii_lowercase())
}

fn strip_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}
