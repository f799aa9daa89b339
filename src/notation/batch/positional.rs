//! Lines without a header: `board`, `id, board` or `id, expected length, board`.
//!
//! A goal may follow the board, and in a batch of move lists the moves come last.

use itertools::Itertools;

use super::fields::{self, value};
use crate::notation::record::{Record, Value};
use crate::notation::source::{Source, is_space, offset, quote, span, values, words};
use crate::notation::written::square_side;
use crate::notation::{cell, is_drawn_word, label, title};
use crate::puzzle::Shape;

/// `has_goals` if earlier lines had a goal. Only that tells `board, same board` from an id.
pub(super) fn record<'a>(
    source: &Source<'a>,
    shape: Option<&Shape>,
    with_moves: bool,
    has_goals: bool,
) -> Record<'a> {
    let line = source.text();
    let separator = fields::separator(line);
    let mut fields = fields::split(line, separator);
    let mut record = Record::default();
    if with_moves && fields.len() > 1 {
        // An empty last field is no moves, unless it only follows a closing separator.
        let is_closing = |fields: &[&str]| match fields {
            [.., board, moves, last] => {
                value(last).is_empty()
                    && value(board).cells().is_some()
                    && !value(board).could_lead_to(&value(moves))
                    || (value(last).is_empty()
                        && is_one_field(board)
                        && !is_one_field(moves)
                        && fields.len() > 3)
            }
            _ => false,
        };
        while is_closing(&fields)
            || (fields.len() > 3 && fields.iter().rev().take(2).all(|it| value(it).is_empty()))
        {
            fields.pop();
        }
        record.moves = fields.pop().map(value);
    }
    let all = span(line, fields[0], fields[fields.len() - 1]);
    while fields.len() > 1 && fields.pop_if(|field| value(field).is_empty()).is_some() {}
    if fields.len() == 4
        && label::is_in("optimal bounded unsolvable unknown invalid", fields[1])
        && !is_one_field(fields[3])
    {
        let problem = "this is an answer, which holds no board; the answers of --json do";
        return Record {
            id: Some(value(fields[0])),
            fault: Some(source.error(line, problem)),
            ..record
        };
    }

    let (labels, start, rest) = match board_field(&fields, separator, has_goals) {
        Some(at) => (&fields[..at], value(fields[at]), &fields[at + 1..]),
        None => {
            let count = label_count(&fields, separator, shape);
            let board = &all[offset(all, fields[count])..];
            (&fields[..count], Value::plain(board.trim_end_matches(is_space)), &[][..])
        }
    };
    let mut rest = rest.iter().map(|field| value(field)).peekable();
    let is_drawn_goal = |goal: &Value| is_drawn_word(&start.text) && goal.text.contains(['/', '?']);
    record.goal = rest.next_if(|goal| start.could_lead_to(goal) || is_drawn_goal(goal));
    if let Some(skipped) = rest.next() {
        source.note(skipped.span, "skipped the fields after the board; a header can name them");
    }
    if let Some(goal) = &record.goal {
        source.note(goal.span, "read the second board of the line as its goal");
    }
    if let Some(board) = rest.find(|it| start.could_lead_to(it)) {
        record.fault =
            Some(source.error(board.span, format!("{} is one board too many", quote(&board.text))));
    }
    record.id = labels.first().map(|id| value(id));
    record.expected = labels.get(1).map(|length| value(length));
    record.start = Some(start);
    if record.id.is_none() && record.goal.is_none() {
        take_spaced_id(source, &mut record, shape);
    }
    record
}

/// Whether a field could be a whole board, however faulty.
fn is_one_field(field: &str) -> bool {
    let text = value(field).text;
    words(&text).nth(1).is_some() || (text.len() > 3 && !title::is_word(&text))
}

/// Which field is the start, unless the board is spread over the fields.
fn board_field(fields: &[&str], separator: char, has_goals: bool) -> Option<usize> {
    let values = fields.iter().take(5).map(|field| value(field)).collect_vec();
    if let Some(at) = values.iter().take(3).position(|it| is_drawn_word(&it.text)) {
        return Some(at);
    }
    if fields.len() <= 5 {
        let is_pair = |(at, (start, goal)): &(usize, (&Value, &Value))| {
            start.could_lead_to(goal) && (has_goals || *at > 0 || start.cells() != goal.cells())
        };
        let is_ordinary = |it: &Value| {
            it.cells().is_some_and(|cells| cells.len() >= 6 && cell::is_ordinary(&cells))
        };
        let pair = values.iter().tuple_windows().enumerate().take(3).find(is_pair);
        // Two rows of one board may hold the same equal tiles, but no comma or tab ends a row.
        if let Some((at, _)) = pair.filter(|(_, (start, _))| separator != ';' || is_ordinary(start))
        {
            return Some(at);
        }
        if !is_one_field(fields[fields.len() - 1])
            && let Some(at) = values.iter().take(3).position(is_ordinary)
        {
            return Some(at);
        }
    }
    let has_cells = |field: &str| self::values(field).filter_map(cell::parse).nth(1).is_some();
    let last = fields.len() - 1;
    let is_labelled = separator == '\t' || (is_one_field(fields[last]) && !has_cells(fields[0]));
    (last < 3 && (is_labelled || last == 0) && !(last > 0 && is_rows(fields))).then_some(last)
}

/// As in `413,726,058`.
fn is_rows(fields: &[&str]) -> bool {
    crate::notation::rows::are_packed_rows(&fields.iter().map(|field| field.trim()).collect_vec())
}

/// With one cell in each field, only the count can tell labels from cells.
fn label_count(fields: &[&str], separator: char, shape: Option<&Shape>) -> usize {
    let may_be_label = separator == '\t' || cell::parse(&value(fields[0]).text).is_none();
    let count = (0..fields.len().min(3)).find(|labels| fits(fields.len() - labels, shape));
    let is_cell = |field: &&str| {
        words(field).nth(1).is_none()
            && (field.len() < 9 || cell::whole_number(field.trim()).is_some())
    };
    let has_cells = fields.iter().skip(2).all(is_cell);
    count.filter(|_| may_be_label && has_cells).unwrap_or(0)
}

fn fits(cells: usize, shape: Option<&Shape>) -> bool {
    match shape {
        Some(shape) => cells == shape.cell_count(),
        None => cells >= 4 && square_side(cells).is_some(),
    }
}

/// Korf's lists number their boards, with nothing to set the number apart from the cells.
fn take_spaced_id<'a>(source: &Source, record: &mut Record<'a>, shape: Option<&Shape>) {
    let Some(Value { span: line, .. }) = record.start else { return };
    let all = values(line).take(crate::puzzle::limits::MAX_CELLS + 2).collect_vec();
    let [id, rest @ ..] = &all[..] else { return };
    let cells = &match rest {
        [packed] if packed.len() <= 16 && id.len() < packed.len() => {
            cell::characters(packed).collect()
        }
        _ => rest.to_vec(),
    };
    let is_list =
        cells.len() >= 9 && fits(cells.len(), shape) && !line.contains(['/', ';', '|', '[']);
    if is_list
        && cell::is_ordinary(cells)
        && !cell::is_ordinary(&all)
        && !cell::is_ordinary(&all[..rest.len()])
    {
        source.note(id, "read the first word of the line as its id");
        record.id = Some(Value::plain(id.trim_end_matches([':', '.'])));
        record.start = Some(Value::plain(&line[offset(line, cells[0])..]));
    }
}
