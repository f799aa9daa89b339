//! Tables whose first line names the columns.

use std::borrow::Cow;

use itertools::Itertools;

use super::{fields, positional};
use crate::notation::label::{self, BoardRole, Field};
use crate::notation::normalize::normalize;
use crate::notation::record::{Record, Value};
use crate::notation::source::{Source, is_divider};
use crate::notation::{cell, title};
use crate::puzzle::Shape;

pub(super) struct Header {
    /// The line itself, which comes again where files were joined.
    pub line: String,
    separator: char,
    width: usize,
    columns: Vec<Column>,
}

/// One column, or the several that hold a cell each of one board.
struct Column {
    name: String,
    field: Field,
    indices: Vec<usize>,
    /// How many of them make a row. It is all of them unless the names number the rows.
    row_length: usize,
}

impl Header {
    /// The header that `line` is, if it names a column for the board.
    pub fn read(line: &str) -> Option<Self> {
        let text = normalize(line);
        let separator = fields::separator(&text);
        let names = fields::split(&text, separator).into_iter().map(fields::value).collect_vec();
        let mut names =
            names.iter().map(|name| name.text.trim_start_matches('#').trim()).collect_vec();
        let width = names.len();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        if names.len() < 2 || names.iter().any(|name| Value::plain(name).cells().is_some()) {
            return None;
        }
        let column = |(index, name): (usize, &&str)| Column {
            name: name.to_string(),
            field: Field::named(name),
            indices: vec![index],
            row_length: 1,
        };
        let mut columns = names.iter().enumerate().map(column).collect_vec();
        let is_board =
            |it: &Column| matches!(it.field, Field::Start | Field::Board | Field::Puzzle);
        let boards = cell_columns(&names);
        columns.retain(|it| !boards.iter().any(|board| board.indices.contains(&it.indices[0])));
        // `start,413726059` is a row with a faulty board.
        let is_name = |it: &Column| it.name.is_empty() || it.name.starts_with(char::is_alphabetic);
        // Without its header, a first column of goals would be read as the starts.
        let is_needed =
            |it: &Column| is_board(it) || (it.field == Field::Goal && it.indices == [0]);
        if !columns.iter().all(is_name) || (boards.is_empty() && !columns.iter().any(is_needed)) {
            return None;
        }
        let has_board = columns.iter().any(|it| is_board(it) && it.field != Field::Puzzle);
        let is_idle = |it: &Column| has_board && it.field != Field::Goal;
        columns.extend(
            boards
                .into_iter()
                .map(|it| if is_idle(&it) { Column { field: Field::Other, ..it } } else { it }),
        );
        if !columns.iter().any(|it| it.field == Field::Id)
            && let Some(first) =
                columns.first_mut().filter(|it| it.field == Field::Other && it.indices == [0])
        {
            first.field = Field::FirstColumn;
        }
        Some(Self { line: line.to_owned(), separator, width, columns })
    }

    pub fn has(&self, field: Field) -> bool {
        self.columns.iter().any(|column| column.field == field)
    }

    pub fn record<'a>(
        &self,
        source: &Source<'a>,
        shape: Option<&Shape>,
        with_moves: bool,
    ) -> Record<'a> {
        let line = source.text();
        let values =
            fields::split(line, self.separator).into_iter().map(fields::value).collect_vec();
        let filled = values.iter().rposition(|value| !value.is_empty()).map_or(0, |last| last + 1);
        let named = self.columns.iter().flat_map(|it| &it.indices).max().map_or(0, |last| last + 1);
        let get =
            |index: usize| values.get(index).cloned().unwrap_or(Value::plain(&line[line.len()..]));
        let value = |column: &Column| match column.indices[..] {
            [index] => get(index),
            _ => {
                let cell = |it: Value<'a>| if it.is_empty() { "_".into() } else { it.text };
                let rows = column.indices.chunks(column.row_length);
                let text = rows.map(|row| row.iter().map(|&at| cell(get(at))).join(" ")).join("/");
                Value { span: get(column.indices[0]).span, text: Cow::Owned(text) }
            }
        };
        let fields = self.columns.iter().map(|it| (&*it.name, it.field, value(it))).collect_vec();
        let (mut record, notes) = source.attempt(|| Record::of_named(source, fields, with_moves));

        let fits = filled <= named && values.len() >= named.min(self.width);
        let is_whole = record.start.as_ref().is_some_and(|start| !start.is_empty())
            && (record.moves.is_some() || !with_moves);
        // Under the usual header, a line may still have any of the forms that need no header.
        let is_usual = named <= 3 + usize::from(with_moves)
            && !self.has(Field::Goal)
            && !self.has(Field::Shape);
        if is_usual && !(fits && is_whole) {
            return positional::record(source, shape, with_moves, false);
        }
        if !fits {
            let problem =
                format!("this line has {} fields, but the header has {named}", values.len());
            record.fault = Some(source.error(line, problem));
        } else if self.has(Field::Goal) && record.goal.is_none() {
            source.note(line, "this line has no goal of its own");
        }
        source.add_notes(notes);
        record
    }
}

/// The boards that have a column for each cell, such as `c0` to `c8`, or `goal_1` to `goal_9`.
fn cell_columns(names: &[&str]) -> Vec<Column> {
    let numbers = |name: &str| {
        name.split(|c: char| !c.is_ascii_digit()).filter_map(cell::whole_number).collect_vec()
    };
    let stem = |name: &str| match name.replace(|c: char| c.is_ascii_digit() || is_divider(c), "") {
        stem if !numbers(name).is_empty() => Some(stem),
        _ if cell::is_letter(name) && !cell::is_blank(name) => Some("letters".to_owned()),
        _ => None,
    };
    let stems = names.iter().enumerate().filter_map(|(index, name)| Some((stem(name)?, index)));
    let groups = stems.into_group_map().into_iter().filter(|(_, indices)| indices.len() >= 4);
    let mut boards = Vec::new();
    for (stem, mut indices) in groups.sorted_by_key(|(_, indices)| indices[0]) {
        // Bare numbers or letters are names only if they count up, and other names stand by them.
        let counts_up = |values: Vec<Option<u64>>| {
            values.into_iter().tuple_windows().all(|(a, b)| a.map(|a| a.saturating_add(1)) == b)
        };
        let value = |&index: &usize| cell::whole_number(names[index]).or(cell::digit(names[index]));
        let has_words = names[0].is_empty()
            || names.iter().any(|name| title::is_word(name) && Field::named(name) != Field::Other);
        let is_bare = stem.is_empty() || stem == "letters";
        let is_all_letters = stem == "letters" && indices.len() == names.len();
        if is_bare
            && !(counts_up(indices.iter().map(value).collect()) && (has_words || is_all_letters))
        {
            continue;
        }
        let axes = label::terms(names[indices[0]]);
        let axis = |list| axes.iter().position(|term| label::is_in(list, term));
        let is_row_first =
            axis("r row").zip(axis("c col column")).map(|(row, column)| row < column);
        let position = |index: usize| match is_row_first {
            Some(false) => numbers(names[index]).into_iter().rev().collect(),
            _ => numbers(names[index]),
        };
        if is_row_first.is_some() || position(indices[0]).len() == 1 {
            indices.sort_by_key(|&index| position(index));
        }
        let first = position(indices[0]);
        let is_in_first_row =
            |&&index: &&usize| first.len() == 2 && position(index)[..].first() == first.first();
        let row_length = match indices.iter().take_while(is_in_first_row).count() {
            0 | 1 => indices.len(),
            count => count,
        };
        let is_goal = label::roles(&stem) == [BoardRole::Goal] || label::terms(&stem) == ["g"];
        let field = if is_goal { Field::Goal } else { Field::Board };
        boards.push(Column {
            name: format!("{}...", names[indices[0]]),
            field,
            indices,
            row_length,
        });
    }
    boards
}

/// Whether the line is `0,1,2,...`, which pandas writes as a header, but which is also a board.
pub(super) fn is_numbered(line: &str) -> bool {
    let fields = fields::split(line, fields::separator(line));
    let numbers = fields.iter().map(|field| cell::whole_number(&fields::value(field).text));
    let counts_from = |first: u64| numbers.clone().eq((first..).map(Some).take(fields.len()));
    fields.len() >= 6 && (counts_from(0) || counts_from(1))
}

/// A title, or a header whose names say too little: the columns then count by their places.
pub(super) fn is_title(line: &str) -> bool {
    let fields = fields::split(line, fields::separator(line)).into_iter().map(fields::value);
    let filled = fields.filter(|field| !field.is_empty()).collect_vec();
    let is_heading = |field: &Value| {
        let headings = "id name length board puzzle tiles state start moves";
        label::terms(&field.text).iter().any(|term| label::is_in(headings, term))
    };
    let is_sentence = line.contains(", ") && !line.contains('\t') && title::is_title(line);
    filled.last().is_some_and(|last| title::is_title(&last.text))
        && !line.contains('[')
        && (filled.len() == 1 || is_sentence || filled.iter().any(is_heading))
}
