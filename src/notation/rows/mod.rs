//! Boards without nesting: grids, with or without a size, slashes, flat lists and packed digits.

mod fields;

use itertools::Itertools;

use self::fields::Row;
use super::format::Format;
use super::source::{Source, quote};
use super::spanned::{Cells, SpannedBoard};
use super::{cell, title};
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::{Invalid, Shape};

/// Reads a text that has at least one line with something on it.
pub(super) fn read<'a>(
    source: &Source<'a>,
    text: &'a str,
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<SpannedBoard<'a>, Invalid> {
    let mut rows = fields::split(source, text)?;
    let size = match format {
        None => size_line(&rows),
        Some(Format::Sized) => Some(rows.first().and_then(size_of).ok_or_else(|| {
            source.error(text, "--format sized needs a first line such as `3`, `2 5` or `2x5`")
        })?),
        Some(_) => None,
    };
    let size = size.map(|sides| (rows.remove(0).text, Shape::new(&sides)));
    let size = size.map(|(line, size)| size.map_err(|error| source.error(line, error)));
    let size = size.transpose()?;
    let expected = size.as_ref().or(shape);

    fields::drop_margins(source, &mut rows, expected);
    let packed = format.map_or_else(|| looks_packed(&rows, expected), |it| it == Format::Packed);
    if packed {
        rows = rows.iter().map(|row| unpack(source, row)).try_collect()?;
    }
    let cells = read_cells(source, &rows, packed)?;
    if cells.is_empty() {
        return Err(source.error(text, "there are no cells"));
    }

    let is_grid = rows.len() > 1 || matches!(format, Some(Format::Grid | Format::Slashes));
    if let Some(size) = size {
        // Judges read such files number by number, so rows need not be lines.
        if rows.len() == size.cell_count() / width(&size) {
            check_widths(source, &rows, width(&size), "the size says")?;
        }
        SpannedBoard::shaped(source, size.sides(), cells, shape)
    } else if is_grid && format != Some(Format::Flat) {
        let sides = [rows.len(), rows[0].fields.len()];
        check_widths(source, &rows, sides[1], "the first has")?;
        // Lines have no way to show a third axis, or the lack of a second.
        let fits = |it: &&Shape| width(it) == sides[1] && it.cell_count() == cells.len();
        let sides = shape.filter(fits).map_or(&sides[..], Shape::sides);
        SpannedBoard::shaped(source, sides, cells, shape)
    } else {
        SpannedBoard::flat(source, cells, shape)
    }
}

fn width(shape: &Shape) -> usize {
    shape.sides()[shape.axes() - 1]
}

/// The sides that the first row gives, if it cannot be a row of the grid.
fn size_line(rows: &[Row]) -> Option<Vec<usize>> {
    let [first, rest @ ..] = rows else { return None };
    let sides = size_of(first)?;
    let rest = rest.iter().filter(|row| row.is_used()).collect_vec();
    let next = rest.first()?;
    let is_size = match (first.filled().count(), next.fields.len()) {
        // A spreadsheet pads the size with empty fields, which may also be blanks.
        (filled, width) if first.fields.len() == width && next.filled().count() > 1 => {
            filled == 1 && is_square_board(&rest, sides[0])
        }
        // A column of cells, packed rows, or either one under a size.
        (1, 1) => {
            let cells = sides.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side));
            let packed_rows = rest.iter().all(|row| row.fields[0].len() == sides[0]);
            rest.len() == cells || (rest.len() == sides[0] && packed_rows)
        }
        (1, _) => true,
        (_, width) => width > 2 && rest.len() == sides[0] && width == sides[1],
    };
    is_size.then_some(sides)
}

/// Whether `rows` need nothing more, not even a blank, to be a board with this side.
fn is_square_board(rows: &[&Row], side: usize) -> bool {
    let fits = |row: &&Row| row.fields.get(side..).is_some_and(|rest| rest.concat().is_empty());
    let mut fields = rows.iter().flat_map(|row| row.fields.iter().take(side));
    rows.len() == side && rows.iter().all(fits) && fields.any(|field| cell::is_blank(field))
}

/// Reads `3`, `2 5` or `2x5`.
fn size_of(row: &Row) -> Option<Vec<usize>> {
    let side = |text| cell::whole_number(text).map(|side| side.try_into().unwrap_or(usize::MAX));
    match row.filled().take(3).collect_vec()[..] {
        [one] => side(one)
            .map(|side| vec![side, side])
            .or_else(|| one.split(['x', 'X', '×']).map(side).collect()),
        [rows, columns] => Some(vec![side(rows)?, side(columns)?]),
        _ => None,
    }
}

/// One value a row, each of several characters, unless the shape takes them as single cells.
fn looks_packed(rows: &[Row], shape: Option<&Shape>) -> bool {
    rows.iter().all(|row| matches!(row.fields[..], [only] if only.len() > 1))
        && rows.first().is_some_and(|row| !title::is_word(row.fields[0]))
        && shape.is_none_or(|shape| shape.cell_count() != rows.len())
}

fn unpack<'a>(source: &Source, row: &Row<'a>) -> Result<Row<'a>, Invalid> {
    if row.filled().map(str::len).sum::<usize>() > MAX_CELLS {
        return Err(fields::too_many_cells(source, row.text));
    }
    let fields = row.filled().flat_map(|field| field.matches(|_| true)).collect();
    Ok(Row { text: row.text, fields })
}

fn read_cells<'a>(source: &Source, rows: &[Row<'a>], packed: bool) -> Result<Cells<'a>, Invalid> {
    let read = |field: &'a str| match field.chars().next() {
        Some(digit) if packed => cell::parse_packed(digit).ok_or_else(|| {
            source.error(field, format!("{} is not a decimal or hex digit", quote(field)))
        }),
        _ => cell::read(source, field),
    };
    let fields = rows.iter().flat_map(|row| &row.fields);
    match fields.clone().nth(MAX_CELLS) {
        Some(excess) => Err(fields::too_many_cells(source, excess)),
        None => fields.map(|&field| Ok((read(field)?, field))).collect(),
    }
}

fn check_widths(source: &Source, rows: &[Row], width: usize, why: &str) -> Result<(), Invalid> {
    rows.iter().find(|row| row.fields.len() != width).map_or(Ok(()), |row| {
        let found = row.fields.len();
        Err(source.error(row.text, format!("this row has {found} cells, but {why} {width}")))
    })
}
