//! Files of Ethan Burns's search library, which list the cell of each tile.

use itertools::Itertools;

use super::parsed::UncheckedPuzzle;
use super::source::{Source, end_of, lines, offset, quote, values};
use super::written::{Spelling, WrittenBoard};
use super::{cell, title};
use crate::puzzle::{Content, Invalid, Shape};

/// The word before `positions` in each heading.
const START: &str = "starting";
const GOAL: &str = "goal";

pub(super) fn recognises(text: &str) -> bool {
    // The words may also be a mere title.
    split_at(text, START).is_some_and(|(size, _)| size.contains(|c: char| c.is_ascii_digit()))
}

pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
) -> Result<UncheckedPuzzle<'a>, Invalid> {
    let (size, rest) = split_at(text, START)
        .ok_or_else(|| source.error(text, "expected `starting positions for each tile:`"))?;
    let size = title::skip(source, size);
    let side = |text| cell::whole_number(text)?.try_into().ok();
    let Some((Some(width), Some(height))) = words(size).map(side).collect_tuple() else {
        return Err(source.error(size, "a Burns file starts with its width and height"));
    };
    let own = Shape::new(&[height, width]).map_err(|error| source.error(size, error))?;

    let (start, goal) = split_at(rest, GOAL).map_or((rest, None), |(a, b)| (a, Some(b)));
    let board = |positions| invert(source, positions, &own, shape);
    Ok(UncheckedPuzzle::new(board(start)?, goal.map(board).transpose()?))
}

/// What comes before and after a heading, which runs to its colon or to the end of its line.
fn split_at<'a>(text: &'a str, first_word: &str) -> Option<(&'a str, &'a str)> {
    let (heading, _) = words(text).tuple_windows().find(|(first, second)| {
        first.eq_ignore_ascii_case(first_word)
            && second
                .get(.."positions".len())
                .is_some_and(|it| it.eq_ignore_ascii_case("positions"))
    })?;
    let (before, rest) = text.split_at(offset(text, heading));
    Some((before, rest.split_once([':', '\n', '\r']).map_or(end_of(rest), |(_, after)| after)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    lines(text).flat_map(values)
}

/// The board on which tile t stands on the cell that entry t of `positions` names.
fn invert<'a>(
    source: &Source,
    positions: &'a str,
    own: &Shape,
    shape: Option<&Shape>,
) -> Result<WrittenBoard<'a>, Invalid> {
    let count = own.cell_count();
    let mut cells = vec![None; count];
    for (tile, text) in (0..).zip(words(positions)) {
        let cell = cell::whole_number(text).and_then(|cell| usize::try_from(cell).ok());
        let fault = match cell.and_then(|cell| cells.get_mut(cell)) {
            Some(free @ None) => {
                *free = Some((Content::from_number(tile), text));
                continue;
            }
            Some(Some(_)) => "is the cell of two tiles".to_owned(),
            None => format!("is not a cell from 0 to {}", count - 1),
        };
        return Err(source.error(text, format!("{} {fault}", quote(text))));
    }
    let found = cells.iter().flatten().count();
    let cells: Vec<_> = cells.into_iter().collect::<Option<_>>().ok_or_else(|| {
        let problem = format!("a {own} board has {count} positions, but {found} are given");
        source.error(end_of(positions.trim_end()), problem)
    })?;
    let (contents, words) = cells.into_iter().unzip();
    Ok(WrittenBoard::shaped(source, own.sides(), words, shape)?.spelled(Spelling::Known(contents)))
}
