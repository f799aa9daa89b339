//! Files of Ethan Burns's search library, which list the cell of each tile.

use itertools::Itertools;

use super::board::Drawn;
use super::source::{Source, end_of, lines, offset, quote, values};
use super::{Draft, cell, title};
use crate::puzzle::{Content, Invalid, Shape};

const START: &str = "starting positions for each tile";
const GOAL: &str = "goal positions";

pub(super) fn recognises(text: &str) -> bool {
    split_at(text, START).is_some()
}

pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
) -> Result<Draft<'a>, Invalid> {
    let (size, rest) = split_at(text, START)
        .ok_or_else(|| source.error(text, format!("a Burns file has the words `{START}:`")))?;
    let size = title::skip(source, size);
    let side = |text| cell::whole_number(text)?.try_into().ok();
    let Some((Some(width), Some(height))) = numbers(size).map(side).collect_tuple() else {
        return Err(source.error(size, "a Burns file starts with its width and height"));
    };
    let own = Shape::new(&[height, width]).map_err(|error| source.error(size, error))?;

    let (start, goal) = split_at(rest, GOAL).map_or((rest, None), |(a, b)| (a, Some(b)));
    let board = |positions| invert(source, positions, &own, shape);
    Ok(Draft::new(board(start)?, goal.map(board).transpose()?))
}

/// What comes before and after a heading.
fn split_at<'a>(text: &'a str, heading: &str) -> Option<(&'a str, &'a str)> {
    let is_heading = |window: &[u8]| window.eq_ignore_ascii_case(heading.as_bytes());
    let start = lines(text).find_map(|line| {
        Some(offset(text, line) + line.as_bytes().windows(heading.len()).position(is_heading)?)
    })?;
    Some((&text[..start], text[start + heading.len()..].trim_start_matches([' ', ':'])))
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    lines(text).flat_map(values)
}

/// The board on which tile t stands on the cell that entry t of `positions` names.
fn invert<'a>(
    source: &Source,
    positions: &'a str,
    own: &Shape,
    shape: Option<&Shape>,
) -> Result<Drawn<'a>, Invalid> {
    let count = own.cell_count();
    let mut cells = vec![None; count];
    for (tile, text) in (0..).zip(numbers(positions)) {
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
    let cells = cells.into_iter().collect::<Option<_>>().ok_or_else(|| {
        let problem = format!("a {own} board has {count} positions, but {found} are given");
        source.error(end_of(positions.trim_end()), problem)
    })?;
    Drawn::shaped(source, own.sides(), cells, shape)
}
