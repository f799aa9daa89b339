//! One board: which notation it is in, and which shape it has.

use super::format::Format;
use super::source::{Scanner, Source, is_closing, is_gap, is_opening, is_quote, is_space};
use super::written::{WrittenBoard, square_side};
use super::{cell, nested, rows};
use crate::puzzle::{Invalid, Shape};

/// Reads one board from its rows, of which there is at least one.
pub(super) fn read<'a>(
    source: &Source<'a>,
    rows: &[&'a str],
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<WrittenBoard<'a>, Invalid> {
    if let [line] = rows
        && let Some((size, cells)) = line.split_once(':')
        && let Some(sides) = cell::sides(size.trim_matches(is_gap))
    {
        return read_after_size(source, size, sides, cells, shape);
    }
    let mut scanner = Scanner { rest: rows[0] };
    scanner.take_if(is_quote);
    if rows.len() > 1 || !scanner.peek().is_some_and(is_opening) {
        return match format {
            Some(Format::Nested) => Err(scanner.unexpected(source, "`[`")),
            _ => rows::read(source, rows, shape, format),
        };
    }
    if let Some(format) = format.filter(|format| !matches!(format, Format::Nested | Format::Flat)) {
        return Err(source.error(rows[0], format!("brackets contradict --format {format}")));
    }
    let list = scanner.rest.trim_end_matches(is_gap);
    match read_list(source, scanner, shape, format) {
        Ok(board) if !rows::are_packed_rows(&board.words) => Ok(board),
        // Rows in another notation, as in `[1 2; 3 0]`, `["12", "30"]` or `[1,2],[3,0]`.
        nested => {
            let inner = list.strip_prefix(is_opening).and_then(|it| it.strip_suffix(is_closing));
            let inner = inner.filter(|inner| !inner.contains(is_opening)).unwrap_or(list);
            let as_rows = rows::read(source, &[inner], shape, format);
            as_rows.ok().filter(|board| cell::is_ordinary(&board.words)).map_or(nested, Ok)
        }
    }
}

fn read_list<'a>(
    source: &Source<'a>,
    mut scanner: Scanner<'a>,
    shape: Option<&Shape>,
    format: Option<Format>,
) -> Result<WrittenBoard<'a>, Invalid> {
    let (sides, words) = nested::read(source, &mut scanner)?;
    while scanner.take_if(is_gap).is_some() {}
    if scanner.peek().is_some() {
        return Err(scanner.unexpected(source, "the end of the board"));
    }
    let is_flat = sides.len() == 1 && (shape.is_some() || format != Some(Format::Nested));
    if is_flat && (shape.is_some() || format.is_some() || square_side(words.len()).is_some()) {
        WrittenBoard::flat(source, words, shape)
    } else {
        WrittenBoard::shaped(source, &sides, words, shape)
    }
}

/// Reads the cells after `4x3:`. Simon Tatham's Fifteen writes the width first, and we the height.
fn read_after_size<'a>(
    source: &Source<'a>,
    size: &str,
    sides: Vec<usize>,
    cells: &'a str,
    shape: Option<&Shape>,
) -> Result<WrittenBoard<'a>, Invalid> {
    let new_shape = |sides: &[usize]| Shape::new(sides).map_err(|error| source.error(size, error));
    let as_written = new_shape(&sides)?;
    let width_first = new_shape(&Vec::from_iter(sides.into_iter().rev()))?;
    let read_as = |shape| match cells.contains(':') {
        true => Err(source.error(cells, "a board has only one size")),
        false => read(source, &[cells], Some(shape), None),
    };
    let is_tatham_id =
        cells.trim_end_matches(is_space).bytes().all(|byte| matches!(byte, b'0'..=b'9' | b','));
    match shape {
        Some(shape) if *shape == as_written || *shape == width_first => read_as(shape),
        Some(shape) => {
            let problem =
                format!("the board is {as_written}, but --shape or the start says {shape}");
            Err(source.error(size, problem))
        }
        None if as_written == width_first => read_as(&as_written),
        None if is_tatham_id && cells.contains(',') => {
            source.note(size, format!("read a Tatham id, width first: the shape is {width_first}"));
            read_as(&width_first)
        }
        None => match (read_as(&as_written), read_as(&width_first)) {
            (Ok(_), Ok(_)) => Err(source.ambiguous(
                size,
                [
                    ("rows by columns", &format!("give --shape {as_written}")),
                    ("width by height", &format!("give --shape {width_first}")),
                ],
            )),
            (first, second) => first.or(second),
        },
    }
}
