//! Step numbers: `Step 3`, `Move 3:`, `3.`, `3)`, `(3)`, `3:`, `3 -`, `3/6` and `| 3 |`.
//!
//! The first two say what they are. The others look like tiles with punctuation, so they count
//! only at the start of a line, or in a list that began with one of the same form.

use super::token::MoveToken::{self, *};
use super::token::{SyntaxError, Tokens};
use super::words::Word as W;

#[derive(Default)]
pub(super) struct Numbering<'a> {
    /// The latest step number, and the token that marked it as one.
    latest: Option<(u64, MoveToken)>,
    /// By how much the numbers go up: 1, or 0 in Markdown that leaves the counting to its renderer.
    increment: Option<u64>,
    /// The first number that is out of sequence.
    pub error: Option<SyntaxError<'a>>,
    /// The list began like `1. 7. 2. 4.`, which was read as four tiles.
    pub is_doubtful: bool,
}

/// Where the parser is in the list.
#[derive(Clone, Copy)]
pub(super) struct ListPosition {
    pub is_line_start: bool,
    pub is_list_start: bool,
    pub follows_step_number: bool,
}

impl<'a> Numbering<'a> {
    pub fn is_numbered(&self) -> bool {
        self.latest.is_some()
    }

    /// Takes a step number from `tokens`, if one stands there.
    pub fn take(&mut self, tokens: &mut Tokens<'a>, position: ListPosition) -> bool {
        let mut ahead = *tokens;
        let found = match ahead.token {
            Word(W::Step | W::Move) => self.take_named(&mut ahead),
            Number(_) | Open if position.is_line_start || self.is_numbered() => {
                self.take_bare(&mut ahead, position)
            }
            _ => None,
        };
        let Some((number, mark)) = found else { return false };
        let in_sequence = match self.latest {
            None => number <= 1,
            Some((latest, _)) => {
                let increment =
                    *self.increment.get_or_insert(u64::from((latest, number) != (1, 1)));
                latest.checked_add(increment) == Some(number)
            }
        };
        if !in_sequence && self.error.is_none() {
            let due = self.latest.map_or(1, |(latest, _)| latest.saturating_add(1));
            let message = format!("expected step {due}, found step {number}");
            self.error = Some(SyntaxError::new(tokens.rest, message));
        }
        (self.latest, *tokens) = (Some((number, mark)), ahead);
        true
    }

    fn take_named(&self, tokens: &mut Tokens) -> Option<(u64, MoveToken)> {
        let word = tokens.token;
        tokens.advance();
        let number = tokens.take_number()?;
        let is_step = if word == Word(W::Step) {
            tokens.take(&[Colon, Stop, Close, Dash, Link]);
            true
        } else if tokens.take(&[Colon]) {
            // A list that starts with `Move 7: down` names tiles.
            self.is_numbered() || number <= 1 || !tokens.is_at_direction()
        } else {
            tokens.token == Open && matches!(tokens.advanced().token, Number(_) | Dash)
        };
        is_step.then_some((number, word))
    }

    fn take_bare(
        &mut self,
        tokens: &mut Tokens,
        position: ListPosition,
    ) -> Option<(u64, MoveToken)> {
        let is_bracketed = tokens.take(&[Open]);
        let number = tokens.take_number()?;
        let (mark, is_fraction) = (tokens.token, tokens.text() == "/");
        if !tokens.take(if is_bracketed { &[Close] } else { &[Stop, Close, Colon, Dash, Bar] }) {
            return None;
        }
        // `1.)` is a step number, but `(7.) (4.)` are tiles.
        if mark == Stop && tokens.take(&[Close]) && tokens.token == Open {
            return None;
        }
        if !matches!(tokens.token, Number(_) | Directions | Arrow(_) | Word(_) | Open) {
            return None;
        }
        let is_step = if self.latest.is_some_and(|(_, latest)| latest == mark) {
            position.is_line_start || !position.follows_step_number
        } else if !position.is_line_start {
            false
        } else if starts_tile_list(*tokens, mark) {
            self.is_doubtful |= number <= 1 && position.is_list_start;
            false
        } else {
            // `7 - down` is a tile, but `7. down` is a step number that is out of sequence.
            matches!(mark, Stop | Close) || number <= 1 && position.is_list_start
        };
        // In `1/6 7`, 6 is the number of steps.
        let mut after = *tokens;
        if is_fraction && after.take_number().is_some_and(|total| total >= number) {
            after.take(&[Colon, Close]);
            if matches!(after.token, Number(_) | Directions | Arrow(_) | Word(_)) {
                *tokens = after;
            }
        }
        is_step.then_some((number, mark))
    }
}

/// Whether a number and its `mark`, just before `tokens`, begin a line like `1. 2. 5.` or `1-2-5`.
fn starts_tile_list(mut tokens: Tokens, mark: MoveToken) -> bool {
    tokens.take(&[Open]);
    if tokens.take_number().is_none() {
        return false;
    }
    if tokens.take(&[mark]) {
        matches!(tokens.token, Number(_) | Open) || tokens.is_at_text_end()
    } else {
        matches!(mark, Dash | Bar) && tokens.is_at_text_end()
    }
}
