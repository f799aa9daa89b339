//! One move in a list, or one word of directions.
//!
//! ```text
//! phrase    = [verb] (cells | tile cells | tile | [tile | blank] direction) ["into the blank"]
//! cells     = ["from"] cell (("->" | "to") cell)+
//! tile      = ["the"] ["tile"] NUMBER
//! direction = ["to the"] ("down" | "D2LU2L" | "↓") ["one space" | "x2" | "2 times" | "twice"]
//! ```
//!
//! Tiles that are counted in steps have two cells in a phrase, so an arrow may also join two moves.

use itertools::Itertools;

use super::play::Motion;
use super::token::MoveToken::{self, *};
use super::token::{RIGHT, SyntaxError, Tokens};
use super::words::{DIRECTION_NAMES, Word as W, runs};
use crate::notation::limits::MAX_RUN_LENGTH;
use crate::notation::source::quote;
use crate::puzzle::limits::MAX_AXES;
use crate::puzzle::{Cell, Puzzle, Shape};

/// What a phrase consists of. All phrases of a list must be of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Cells,
    Tile,
    TileAndDirection,
    BlankAndDirection,
    Direction,
    Arrow,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cells => "a pair of cells",
            Self::Tile => "the number of a tile",
            Self::TileAndDirection => "a tile and its direction",
            Self::BlankAndDirection => "a direction of the blank",
            Self::Direction => "U, D, L or R",
            Self::Arrow => "an arrow",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    pub text: &'a str,
    pub kind: Kind,
    pub tile: Option<u32>,
    /// The word `tile` shows that the number is no count and no step number.
    pub says_tile: bool,
    /// What the phrase does if it has no directions and no corners.
    pub motion: Motion,
    /// The text of the cells of a move that may have several steps, or empty.
    corners: &'a str,
    /// A word for [`runs`], or empty.
    directions: &'a str,
    repeats: u64,
}

const JOINERS: [MoveToken; 3] = [Link, Arrow(RIGHT), Word(W::To)];

type Parsed<'a, T> = Result<Option<T>, SyntaxError<'a>>;

impl<'a> Phrase<'a> {
    /// Takes a phrase from `tokens`, if one starts there. `is_numbered` says that a step number
    /// came before it.
    pub fn take(tokens: &mut Tokens<'a>, puzzle: &Puzzle, is_numbered: bool) -> Parsed<'a, Self> {
        let mut ahead = *tokens;
        let has_verb = ahead.take(&[Word(W::Move), Word(W::Slide)]);
        if has_verb {
            ahead.take(&[Colon]);
        }
        let mut phrase = Self {
            text: "",
            kind: Kind::Tile,
            tile: None,
            says_tile: false,
            motion: Motion::IntoBlank,
            corners: "",
            directions: "",
            repeats: 1,
        };
        let names_blank = take_blank(&mut ahead);
        // `Swap the blank with 7` is a move of tile 7.
        if !names_blank || ahead.advanced().token != Word(W::The) && ahead.take_word(W::To) {
            phrase.take_tile(&mut ahead)?;
        }
        let has_subject = names_blank || phrase.tile.is_some();
        let may_have_cells =
            !has_subject || phrase.says_tile || has_verb && ahead.token == Word(W::From);
        let cells = ahead;
        if may_have_cells
            && let Some(motion) = take_cells(&mut ahead, puzzle.shape(), has_verb || is_numbered)?
        {
            (phrase.kind, phrase.motion) = (Kind::Cells, motion);
            if !puzzle.has_default_rules() {
                take_further_corners(&mut ahead, puzzle.shape());
                phrase.corners = cells.up_to(&ahead);
                phrase.repeats = phrase.motions(puzzle).count() as u64;
            }
        } else if let Some(kind) = phrase.take_direction(&mut ahead, has_subject)? {
            phrase.tile = phrase.tile.filter(|&tile| tile != 0);
            phrase.kind = match phrase.tile {
                Some(_) => Kind::TileAndDirection,
                None if has_subject => Kind::BlankAndDirection,
                None => kind,
            };
        } else if phrase.tile.is_none() {
            return Ok(None);
        }
        if ahead.token == Word(W::To) {
            let mut after = ahead.advanced();
            if take_blank(&mut after) {
                ahead = after;
            }
        }
        phrase.text = tokens.up_to(&ahead);
        *tokens = ahead;
        Ok(Some(phrase))
    }

    /// Each direction, as an index into [`DIRECTION_NAMES`], and how often it is repeated.
    pub fn directions(&self) -> impl Iterator<Item = (usize, u64)> + use<'a> {
        let repeats = self.repeats;
        runs(self.directions).map(move |run| (run.direction, run.count.parse().unwrap_or(repeats)))
    }

    /// The steps of a phrase that has no directions. Cells that are not in line stay one step, which
    /// is illegal.
    pub fn motions<'p>(&self, puzzle: &'p Puzzle) -> impl Iterator<Item = Motion> + use<'a, 'p> {
        let (shape, mut tokens) = (puzzle.shape(), Tokens::new(self.corners));
        let corners = std::iter::from_fn(move || {
            tokens.skip(&[Word(W::From), LineEnd, Link, Arrow(RIGHT), Word(W::To)]);
            take_numbers(&mut tokens).map(|coordinates| shape.cell_at(&coordinates))
        });
        let steps =
            corners.tuple_windows().flat_map(move |(from, to): (Option<Cell>, Option<Cell>)| {
                let leg =
                    from.zip(to).and_then(|(from, to)| puzzle.grouping().leg(shape, from, to));
                let whole = leg.is_none().then(|| Motion::between(from, to));
                leg.into_iter().flatten().map(Motion::Step).chain(whole)
            });
        let is_one_step = self.corners.is_empty() && matches!(self.kind, Kind::Cells | Kind::Tile);
        steps.chain(is_one_step.then_some(self.motion))
    }

    /// The number of its steps.
    pub fn move_count(&self) -> u64 {
        match self.directions {
            "" => self.repeats,
            _ => self.directions().map(|(_, count)| count).sum::<u64>().max(1),
        }
    }

    fn take_tile(&mut self, tokens: &mut Tokens<'a>) -> Result<(), SyntaxError<'a>> {
        let mut ahead = *tokens;
        let has_article = ahead.take_word(W::The);
        let says_tile = ahead.take_word(W::Tile);
        let Number(number) = ahead.token else { return Ok(()) };
        if is_count(ahead) {
            return Ok(());
        }
        self.tile = Some(number.try_into().map_err(|_| expected(Kind::Tile.name(), &ahead))?);
        ahead.advance();
        self.says_tile = says_tile || has_article && ahead.take_word(W::Tile);
        *tokens = ahead;
        Ok(())
    }

    /// Takes the directions, and says whether they are an arrow or a word.
    fn take_direction(&mut self, tokens: &mut Tokens<'a>, has_subject: bool) -> Parsed<'a, Kind> {
        let mut ahead = *tokens;
        if has_subject {
            ahead.take(&[Comma, Open, Colon, Dash, Link, Bar, Word(W::Moves)]);
        }
        if ahead.take_word(W::To) {
            ahead.take_word(W::The);
        }
        let (at, single) = (ahead, single_direction(&ahead));
        let (kind, directions) = match at.token {
            _ if self.tile.is_some() && single.is_none() => return Ok(None),
            Directions => (Kind::Direction, at.text()),
            Arrow(direction) => (Kind::Arrow, DIRECTION_NAMES[direction]),
            _ => return Ok(None),
        };
        for run in runs(directions).filter(|run| !run.count.is_empty()) {
            check_count(run.count.parse().unwrap_or(0), run.count)?;
        }
        ahead.advance();
        if single.is_some() {
            skip_synonym(&mut ahead, &at);
            let mut after = ahead;
            if after.take_word(W::One) && after.take(&[Word(W::Blank), Word(W::Step)]) {
                ahead = after;
            }
        }
        if single.is_some() && self.tile.is_none() {
            let count_at = ahead.rest;
            self.repeats = check_count(take_repeats(&mut ahead).unwrap_or(1), count_at)?;
        }
        (self.directions, *tokens) = (directions, ahead);
        Ok(Some(kind))
    }
}

/// The error for the token at `found`.
pub(super) fn expected<'a>(what: &str, found: &Tokens<'a>) -> SyntaxError<'a> {
    let text = if found.is_at_line_end() { "nothing".to_owned() } else { quote(found.text()) };
    SyntaxError::new(found.rest, format!("expected {what}, found {text}"))
}

/// Whether the number at `tokens` counts something, as in `6 moves` but not in `6 moves down`.
pub(super) fn is_count(mut tokens: Tokens) -> bool {
    tokens.advance();
    tokens.take(&[Word(W::Move), Word(W::Moves), Word(W::Step), Word(W::Steps)])
        && !matches!(
            tokens.token,
            Number(_) | Directions | Arrow(_) | Word(W::The | W::Tile | W::Blank)
        )
}

fn check_count(count: u64, at: &str) -> Result<u64, SyntaxError<'_>> {
    if !(1..=MAX_RUN_LENGTH.into()).contains(&count) {
        let message = format!("expected a count from 1 to the limit of {MAX_RUN_LENGTH}");
        return Err(SyntaxError::new(at, message));
    }
    Ok(count)
}

/// Takes `the empty space` and the like.
fn take_blank(tokens: &mut Tokens) -> bool {
    let mut ahead = *tokens;
    ahead.take_word(W::The);
    let is_blank = ahead.take_word(W::Blank);
    if is_blank {
        ahead.take(&[Word(W::Blank), Word(W::Tile)]);
        *tokens = ahead;
    }
    is_blank
}

/// The direction at `tokens`, if that token is exactly one move.
fn single_direction(tokens: &Tokens) -> Option<usize> {
    match tokens.token {
        Arrow(direction) => Some(direction),
        Directions => {
            let run = runs(tokens.text()).next()?;
            (run.count.is_empty() && run.rest.is_empty()).then_some(run.direction)
        }
        _ => None,
    }
}

/// `D (down)` and `D - down` are one move, spelt in two ways.
fn skip_synonym<'a>(tokens: &mut Tokens<'a>, direction: &Tokens) {
    let mut ahead = *tokens;
    let is_bracketed = ahead.token == Open;
    if ahead.take(&[Open, Dash, Colon])
        && single_direction(&ahead) == single_direction(direction)
        && !ahead.text().eq_ignore_ascii_case(direction.text())
    {
        ahead.advance();
        if !is_bracketed || ahead.take(&[Close]) {
            *tokens = ahead;
        }
    }
}

fn take_repeats(tokens: &mut Tokens) -> Option<u64> {
    let mut ahead = *tokens;
    ahead.take(&[Open]);
    let count = if ahead.take_word(W::Twice) {
        2
    } else if ahead.take_word(W::Times) {
        ahead.take_number()?
    } else {
        let count = ahead.take_number()?;
        // In `up 2x left`, the count may as well belong to `left`.
        if !ahead.text().eq_ignore_ascii_case("times") {
            return None;
        }
        ahead.advance();
        count
    };
    *tokens = ahead;
    Some(count)
}

/// Takes `[1,0] -> [2,0]`. Brackets without an arrow may hold a list of tiles, so they are a cell
/// only if they have a number for each axis and `is_due` says that one move must come here.
fn take_cells<'a>(tokens: &mut Tokens<'a>, shape: &Shape, is_due: bool) -> Parsed<'a, Motion> {
    let mut ahead = *tokens;
    ahead.take_word(W::From);
    let mut after = ahead;
    let Some(numbers) = take_numbers(&mut after) else { return Ok(None) };
    after.skip(&[LineEnd]);
    let is_cell = is_due && numbers.len() == shape.axes() && numbers.len() > 1;
    if !is_cell && !JOINERS.contains(&after.token) {
        return Ok(None);
    }
    let source = take_cell(&mut ahead, shape)?;
    ahead.skip(&[LineEnd]);
    if !ahead.take(&JOINERS) {
        return Err(expected("`->`", &ahead));
    }
    ahead.skip(&[LineEnd]);
    let target = take_cell(&mut ahead, shape)?;
    *tokens = ahead;
    Ok(Some(Motion::between(source, target)))
}

fn take_further_corners(tokens: &mut Tokens, shape: &Shape) {
    /// Each corner may stand for a leg of many steps, which are counted before they can be refused.
    const MAX_CORNERS: usize = 1 << 10;
    for _ in 0..MAX_CORNERS {
        let mut ahead = *tokens;
        if !ahead.take(&JOINERS) || take_cell(&mut ahead, shape).is_err() {
            return;
        }
        *tokens = ahead;
    }
}

/// The result is `None` for a cell that is off the board.
fn take_cell<'a>(tokens: &mut Tokens<'a>, shape: &Shape) -> Parsed<'a, Cell> {
    let at = *tokens;
    match take_numbers(tokens) {
        Some(coordinates) if coordinates.len() == shape.axes() => Ok(shape.cell_at(&coordinates)),
        Some(_) => {
            Err(SyntaxError::new(at.rest, "expected a cell with a coordinate for each axis"))
        }
        None => Err(expected("a cell such as [2,1]", &at)),
    }
}

/// Takes a few numbers in brackets. A negative one becomes `usize::MAX`.
fn take_numbers(tokens: &mut Tokens) -> Option<Vec<usize>> {
    if !tokens.take(&[Open]) {
        return None;
    }
    let mut numbers = Vec::new();
    while numbers.len() <= MAX_AXES {
        tokens.skip(&[Comma, LineEnd]);
        if tokens.take(&[Close]) {
            return Some(numbers);
        }
        let is_negative = tokens.take(&[Dash]);
        let number = tokens.take_number()?.try_into().ok().filter(|_| !is_negative);
        numbers.push(number.unwrap_or(usize::MAX));
    }
    None
}
