//! Reading a list of moves.

use std::iter::{from_fn, repeat_n};

use super::style::{LETTERS, MoveStyle};
use crate::notation::limits::MAX_RUN_LENGTH;
use crate::notation::source::{
    Scanner, Source, is_closing, is_gap, is_opening, lines, quote, ungrouped_values,
};
use crate::notation::{cell, title};
use crate::puzzle::limits::MAX_AXES;
use crate::puzzle::{Board, Cell, Invalid, Shape, Step};

const WORDS: [&str; 4] = ["up", "down", "left", "right"];

/// A readable list of moves. It is read anew on each pass, so it takes no memory of its own.
#[derive(Clone, Debug)]
pub(crate) struct MoveList<'a> {
    text: &'a str,
    style: MoveStyle,
    shape: Shape,
    len: u64,
}

/// A move as it was parsed, which may well be illegal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParsedMove {
    /// Two cells of the board, perhaps not neighbours.
    Step(Step),
    Tile(u32),
    /// The direction in which the blank travels, as [`Shape::step`] takes it.
    Toward(usize),
    /// A cell or an axis that the board lacks.
    OffBoard,
}

impl ParsedMove {
    /// The move between two cells that are given by their coordinates.
    pub fn between(shape: &Shape, source: &[usize], target: &[usize]) -> Self {
        match (shape.cell_at(source), shape.cell_at(target)) {
            (Some(source), Some(target)) => Self::Step(Step { source, target }),
            _ => Self::OffBoard,
        }
    }

    /// The move that the same letter means in the opposite convention.
    pub fn reversed(self) -> Self {
        match self {
            Self::Toward(direction) => Self::Toward(direction ^ 1),
            other => other,
        }
    }
}

/// A move, and how many times it is made.
type Run = (ParsedMove, u32);

/// Where reading stopped, and what should have stood there.
type Fault<'a> = (&'a str, &'static str);

/// Reads moves for the board `start`. Without a `style`, letters are the directions of tiles.
pub(crate) fn read_moves<'a>(
    text: &'a str,
    start: &Board,
    style: Option<MoveStyle>,
) -> Result<MoveList<'a>, Invalid> {
    let source = Source::new(text);
    let text = title::skip_where(&source, text, is_title);
    let style = style.unwrap_or_else(|| detect(text));
    style.check(start)?;
    let mut list = MoveList { text, style, shape: start.shape().clone(), len: 0 };
    let len = list.runs().map(|run| run.map(|(_, count)| u64::from(count))).sum::<Result<_, _>>();
    list.len = len.map_err(|(rest, expected)| {
        let found = rest.split(is_gap).next().filter(|found| !found.is_empty());
        let found = found.map_or("nothing".to_owned(), quote);
        source.error(rest, format!("expected {expected}, found {found}"))
    })?;
    Ok(list)
}

impl<'a> MoveList<'a> {
    /// The style in which the list was understood.
    pub fn style(&self) -> MoveStyle {
        self.style
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = ParsedMove> {
        self.runs().flatten().flat_map(|(parsed, count)| repeat_n(parsed, count as usize))
    }

    fn runs(&self) -> impl Iterator<Item = Result<Run, Fault<'a>>> {
        let mut scanner = Scanner { rest: self.text };
        from_fn(move || {
            let groups = |c| self.style != MoveStyle::Lines && (is_opening(c) || is_closing(c));
            while scanner.take_if(|c| is_gap(c) || groups(c)).is_some()
                || self.skip_state(&mut scanner)
            {}
            scanner.peek()?;
            Some(match self.style {
                MoveStyle::Lines => self.line(&mut scanner).map(|parsed| (parsed, 1)),
                MoveStyle::Tiles => tile(&mut scanner).map(|parsed| (parsed, 1)),
                _ => self.direction(&mut scanner),
            })
        })
    }

    /// Passes over a board that `--states` printed after a MOVE line, or before the first.
    fn skip_state(&self, scanner: &mut Scanner) -> bool {
        let mut ahead = *scanner;
        let inside = |c| !matches!(c, '\n' | '\r' | '>' | '→');
        let is_state = self.style == MoveStyle::Lines
            && ahead.take_if(is_opening).is_some()
            && ahead.take_while(inside).trim_end().ends_with(is_closing)
            && !ahead.rest.starts_with(['>', '→']);
        if is_state {
            *scanner = ahead;
        }
        is_state
    }

    /// Reads `MOVE 0: [1,0] -> [2,0]`, whose label is optional.
    fn line(&self, scanner: &mut Scanner<'a>) -> Result<ParsedMove, Fault<'a>> {
        if scanner.rest.get(..4).is_some_and(|word| word.eq_ignore_ascii_case("move")) {
            scanner.rest = &scanner.rest[4..];
            number(scanner).ok_or((scanner.rest, "the number of the move"))?;
            scanner.take_if(|c| c == ':');
        }
        let source = self.cell(scanner)?;
        scanner.peek();
        let arrow = scanner.rest.strip_prefix("->").or(scanner.rest.strip_prefix('→'));
        scanner.rest = arrow.ok_or((scanner.rest, "`->`"))?;
        let step = source.zip(self.cell(scanner)?).map(|(source, target)| Step { source, target });
        Ok(step.map_or(ParsedMove::OffBoard, ParsedMove::Step))
    }

    fn cell(&self, scanner: &mut Scanner<'a>) -> Result<Option<Cell>, Fault<'a>> {
        scanner.take_if(is_opening).ok_or((scanner.rest, "a cell such as [2,1]"))?;
        let mut coordinates = [0; MAX_AXES];
        for (axis, coordinate) in coordinates[..self.shape.axes()].iter_mut().enumerate() {
            scanner.take_if(|c| axis > 0 && c == ',');
            let negative = scanner.take_if(|c| c == '-').is_some();
            let at = number(scanner).ok_or((scanner.rest, "a coordinate for each axis"))?;
            *coordinate = at.try_into().ok().filter(|_| !negative).unwrap_or(usize::MAX);
        }
        scanner.take_if(is_closing).ok_or((scanner.rest, "`]` after the last axis"))?;
        Ok(self.shape.cell_at(&coordinates[..self.shape.axes()]))
    }

    /// Reads `D`, `D2` or `down`.
    fn direction(&self, scanner: &mut Scanner<'a>) -> Result<Run, Fault<'a>> {
        let rest = scanner.rest;
        let (way, size) = direction(rest).ok_or((rest, "U, D, L or R"))?;
        scanner.rest = &rest[size..];
        let count = match scanner.take_while(|c| c.is_ascii_digit()) {
            "" => 1,
            digits => (digits.parse().ok())
                .filter(|count| (1..=MAX_RUN_LENGTH).contains(count))
                .ok_or((digits, "a count from 1 to the limit on a board's side"))?,
        };
        let of_blank = way ^ usize::from(self.style == MoveStyle::TileDirections);
        // A board of one axis lies left to right.
        let toward = of_blank.checked_sub(2 * (2 - self.shape.axes()));
        Ok((toward.map_or(ParsedMove::OffBoard, ParsedMove::Toward), count))
    }
}

fn number(scanner: &mut Scanner) -> Option<u64> {
    scanner.peek();
    cell::whole_number(scanner.take_while(|c| c.is_ascii_digit()))
}

fn tile<'a>(scanner: &mut Scanner<'a>) -> Result<ParsedMove, Fault<'a>> {
    let text = scanner.rest;
    let tile = cell::whole_number(scanner.take_while(|c| c.is_ascii_digit() || c == '.'));
    let tile = tile.and_then(|tile| tile.try_into().ok());
    tile.map(ParsedMove::Tile).ok_or((text, "the number of a tile"))
}

/// The direction with which `text` starts, and the bytes that spell it.
fn direction(text: &str) -> Option<(usize, usize)> {
    let first = text.chars().next()?.to_ascii_uppercase();
    let way = LETTERS.iter().position(|&letter| letter == first)?;
    let spelt_out = text.get(..WORDS[way].len()).filter(|it| it.eq_ignore_ascii_case(WORDS[way]));
    Some((way, spelt_out.map_or(1, str::len)))
}

fn detect(text: &str) -> MoveStyle {
    let first = lines(text).flat_map(ungrouped_values).next();
    match first {
        _ if lines(text).any(|line| line.contains("->") || line.contains('→')) => {
            MoveStyle::Lines
        }
        Some(first) if first.starts_with(|c: char| c.is_ascii_digit()) => MoveStyle::Tiles,
        Some(first) if !first.eq_ignore_ascii_case("move") => MoveStyle::TileDirections,
        _ => MoveStyle::Lines,
    }
}

/// Prose: it starts with a word that is no move, even with a letter mistyped.
fn is_title(line: &str) -> bool {
    let is_foreign = |c: &char| c.is_alphabetic() && !LETTERS.contains(&c.to_ascii_uppercase());
    ungrouped_values(line).next().is_some_and(|first| {
        let is_known = WORDS.iter().chain(&["move"]).any(|word| word.eq_ignore_ascii_case(first));
        !is_known && first.chars().filter(is_foreign).nth(1).is_some()
    }) && !line.contains("->")
}
