//! Boards without nesting: grids, with or without a size, slashes, flat lists and packed digits.

mod fields;
mod gap;

use itertools::Itertools;

use self::fields::Row;
use super::format::Format;
use super::source::Source;
use super::written::{Spelling, WrittenBoard, square_side};
use super::{cell, title};
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::{Invalid, Shape};

/// Signs that some people put between cells, although others use them for a blank.
const SIGNS: [char; 6] = ['-', '.', '_', ':', '&', '+'];

/// Reads one board from one or more lines.
pub(super) fn read<'a>(
    source: &Source<'a>,
    lines: &[&'a str],
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<WrittenBoard<'a>, Invalid> {
    let mut rows = fields::split(source, lines)?;
    if lines.len() > 1 && format != Some(Format::Sized) {
        gap::fill(source, &mut rows)?;
    }
    let size = take_size(source, &mut rows, lines[0], shape, format)?;
    let expected = size.as_ref().or(shape);
    if format != Some(Format::Packed) {
        rows = separated_by_sign(source, &rows, expected)?.unwrap_or(rows);
    }
    if lines.len() > 1 && size.is_some() {
        gap::fill(source, &mut rows)?;
    }
    fields::drop_margins(source, &mut rows, expected);
    if let [row] = &rows[..]
        && are_packed_rows(&row.fields)
    {
        rows = row.fields.iter().map(|&text| Row { text, fields: vec![text] }).collect();
    }
    let packed = format.map_or_else(|| looks_packed(&rows, expected), |it| it == Format::Packed);
    if packed {
        rows = rows.iter().map(|row| unpack(source, row)).try_collect()?;
    }
    let words = words_of(&rows);
    if let Some(excess) = words.get(MAX_CELLS) {
        return Err(fields::too_many_cells(source, excess));
    }
    if words.is_empty() {
        return Err(source.error(lines[0], "there are no cells"));
    }

    let is_grid = rows.len() > 1 || matches!(format, Some(Format::Grid | Format::Slashes));
    let board = if let Some(size) = size {
        // Judges read such files number by number, so rows need not be lines.
        if rows.len() == size.cell_count() / width(&size) {
            check_widths(source, &rows, width(&size), "the size says")?;
        }
        WrittenBoard::shaped(source, size.sides(), words, shape)
    } else if is_grid && format != Some(Format::Flat) {
        let sides = [rows.len(), rows[0].fields.len()];
        check_widths(source, &rows, sides[1], "the first has")?;
        if shape.is_none() && format.is_none() && sides[1] == 1 {
            refuse_square_column(source, &words)?;
        }
        // Lines have no way to show a third axis or the lack of a second, and a column is a list.
        let fits =
            |it: &&Shape| [width(it), 1].contains(&sides[1]) && it.cell_count() == words.len();
        let sides = shape.filter(fits).map_or(&sides[..], Shape::sides);
        WrittenBoard::shaped(source, sides, words, shape)
    } else {
        WrittenBoard::flat(source, words, shape)
    };
    Ok(board?.spelled(if packed { Spelling::Packed } else { Spelling::Separated }))
}

fn words_of<'a>(rows: &[Row<'a>]) -> Vec<&'a str> {
    rows.iter().flat_map(|row| &row.fields).copied().collect()
}

/// Whether each word is a row of an ordinary board, as in `413 726 058`.
pub(super) fn are_packed_rows(words: &[&str]) -> bool {
    let cells = || words.iter().flat_map(|word| cell::characters(word));
    let lengths = words.iter().map(|word| word.chars().count());
    matches!(lengths.dedup().exactly_one(), Ok(2..=36))
        && words.len() > 1
        && cells().any(cell::is_blank)
        && cell::is_ordinary(&cells().collect_vec())
}

/// The rows cut at one of [`SIGNS`], if taking that for a blank would make an unusual puzzle.
fn separated_by_sign<'a>(
    source: &Source,
    rows: &[Row<'a>],
    shape: Option<&Shape>,
) -> Result<Option<Vec<Row<'a>>>, Invalid> {
    for sign in SIGNS.into_iter().filter(|&sign| rows.iter().all(|row| row.text.contains(sign))) {
        let Some(cut) = fields::split_at_sign(rows, sign) else { continue };
        let (mut uncut, is_packed) = (words_of(rows), looks_packed(rows, shape));
        if is_packed {
            uncut = uncut.into_iter().flat_map(cell::characters).take(MAX_CELLS + 1).collect();
        }
        if cell::is_ordinary(&uncut) || shape.is_some_and(|shape| shape.cell_count() == uncut.len())
        {
            return Ok(None);
        }
        let words = words_of(&cut);
        let has_blank = words.iter().any(|&it| it == "?" || (cell::is_blank(it) && !it.is_empty()));
        let is_wide =
            matches!(cut.iter().map(|row| row.fields.len()).dedup().exactly_one(), Ok(3..));
        let is_ordinary = cell::is_ordinary(&words);
        let has_shape = shape.is_some_and(|shape| shape.cell_count() == words.len());
        // Any two will do. One is too few, since `1.2/3.4` may well have two blanks.
        let evidence =
            [has_blank, is_wide, is_ordinary, has_shape].into_iter().filter(|&it| it).count();
        if evidence > 1 || are_packed_rows(&words) {
            return Ok(Some(cut));
        }
        if is_ordinary && is_packed && sign == '-' {
            let readings = [
                ("a row with `-` between its cells", "give --shape"),
                ("a row with `-` for its blanks", "give --format packed"),
            ];
            return Err(source.ambiguous(rows[0].text, readings));
        }
    }
    Ok(None)
}

/// A program that prints a square board with one number on each line gives such a column.
fn refuse_square_column(source: &Source, words: &[&str]) -> Result<(), Invalid> {
    let Some(side) = square_side(words.len()).filter(|_| cell::is_ordinary(words)) else {
        return Ok(());
    };
    let square = format!("give --shape {side}x{side}");
    let column = format!("give --shape {}x1", words.len());
    Err(source.ambiguous(words[0], [("a square board", &square), ("a single column", &column)]))
}

/// Removes the size that stands before the cells, if there is one.
fn take_size(
    source: &Source,
    rows: &mut Vec<Row>,
    first_line: &str,
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<Option<Shape>, Invalid> {
    if let ([row], None | Some(Format::Sized)) = (&mut rows[..], format)
        && let Some((count, side)) = leading_size(&row.fields)
        && shape.is_none_or(|shape| shape.cell_count() != row.fields.len())
    {
        source.note(row.fields[0], format!("read the size {side}x{side} before the cells"));
        row.fields.drain(..count);
        return Shape::new(&[side, side]).map(Some);
    }
    let sides = match format {
        None => size_line(rows),
        Some(Format::Sized) => Some(rows.first().and_then(size_of).ok_or_else(|| {
            source
                .error(first_line, "--format sized needs a first line such as `3`, `2 5` or `2x5`")
        })?),
        Some(_) => None,
    };
    let Some(mut sides) = sides else { return Ok(None) };
    let line = rows.remove(0).text;
    if sides.len() == 2 && sides[0] != sides[1] && has_sides(rows.iter(), sides[1], sides[0]) {
        source.note(line, "the rows show that the size gives the width first");
        sides.reverse();
    }
    Shape::new(&sides).map(Some).map_err(|error| source.error(line, error))
}

/// For `3 4 1 3 7 2 6 0 5 8` and `3 3 4 1 ...`: the number of fields in the size, and the side.
fn leading_size(fields: &[&str]) -> Option<(usize, usize)> {
    let side = fields.len().isqrt();
    let (size, cells) = fields.split_at(fields.len() - side * side);
    let is_side = |field: &&str| cell::whole_number(field) == Some(side as u64);
    let is_sized = matches!(size.len(), 1 | 2) && side > 2 && size.iter().all(is_side);
    (is_sized && cell::is_ordinary(cells)).then_some((size.len(), side))
}

fn has_sides<'r>(
    rows: impl Iterator<Item = &'r Row<'r>> + Clone,
    height: usize,
    width: usize,
) -> bool {
    height > 1
        && width > 1
        && rows.clone().count() == height
        && rows.into_iter().all(|row| row.fields.len() == width)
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
    if cell::sides(first.fields[0]).is_some()
        && first.filled().count() == 1
        && next.fields.len() > 1
    {
        return Some(sides);
    }
    let is_size = match (first.filled().count(), next.fields.len()) {
        // The `x` of `3 x 3` may be a blank.
        (3, width) => sides[0] == sides[1] && rest.len() == sides[0] && width == sides[1],
        // A spreadsheet pads the size with empty fields, which may also be blanks.
        (filled, width) if first.fields.len() == width && next.filled().count() > 1 => {
            filled == 1 && is_square_board(&rest, sides[0])
        }
        // A column of cells, packed rows, or either one under a size.
        (1, 1) => {
            let cells = sides.iter().fold(1, |cells: usize, &side| cells.saturating_mul(side));
            let packed_rows = first.fields[0].len() != sides[0]
                && rest.iter().all(|row| row.fields[0].len() == sides[0]);
            rest.len() == cells || (rest.len() == sides[0] && packed_rows)
        }
        (1, _) => true,
        (_, width) => {
            let cells = sides[0].saturating_mul(sides[1]);
            let is_flat = rest.len() == 1 && width == cells && sides[0] == sides[1];
            let is_grid = [[rest.len(), width], [width, rest.len()]].iter().any(|it| *it == *sides);
            width > 2 && (is_flat || is_grid)
        }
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
    match row.filled().take(4).collect_vec()[..] {
        [one] => side(one).map(|side| vec![side, side]).or_else(|| cell::sides(one)),
        [rows, "x" | "X" | "×", columns] => Some(vec![side(rows)?, side(columns)?]),
        [rows, columns] => Some(vec![side(rows)?, side(columns)?]),
        _ => None,
    }
}

/// One value a row, each of several characters, unless the shape takes them as single cells.
fn looks_packed(rows: &[Row], shape: Option<&Shape>) -> bool {
    let is_prose = |word: &str| title::is_word(word) && word.contains(char::is_lowercase);
    rows.iter().all(|row| matches!(row.fields[..], [only] if only.chars().nth(1).is_some()))
        && rows.first().is_some_and(|row| rows.len() > 1 || !is_prose(row.fields[0]))
        && shape.is_none_or(|shape| shape.cell_count() != rows.len())
}

fn unpack<'a>(source: &Source, row: &Row<'a>) -> Result<Row<'a>, Invalid> {
    if row.filled().map(str::len).sum::<usize>() > MAX_CELLS {
        return Err(fields::too_many_cells(source, row.text));
    }
    let fields = row.filled().flat_map(cell::characters).collect();
    Ok(Row { text: row.text, fields })
}

fn check_widths(source: &Source, rows: &[Row], width: usize, why: &str) -> Result<(), Invalid> {
    rows.iter().find(|row| row.fields.len() != width).map_or(Ok(()), |row| {
        let found = row.fields.len();
        Err(source.error(row.text, format!("this row has {found} cells, but {why} {width}")))
    })
}
