//! One puzzle as fields: a row of a table, or a JSON object.

use std::borrow::Cow;

use itertools::Itertools;

use super::label::{self, BoardRole, Field};
use super::source::{Source, is_space, quote, words};
use super::{cell, title};
use crate::puzzle::limits::{MAX_AXES, MAX_CELLS};
use crate::puzzle::{Goal, Invalid, Metric, Pieces, Shape};

/// The contents of a field, without quotes or escapes.
#[derive(Clone)]
pub(super) struct Value<'a> {
    /// Where it stands.
    pub span: &'a str,
    pub text: Cow<'a, str>,
}

impl<'a> Value<'a> {
    pub fn plain(text: &'a str) -> Self {
        Self { span: text, text: Cow::Borrowed(text) }
    }

    pub fn is_empty(&self) -> bool {
        self.text.chars().all(is_space)
    }

    /// The cells, if this looks like a board. Packed ones take six, since four may be an id.
    pub fn cells(&self) -> Option<Vec<&str>> {
        let mut cells = words(&self.text).take(MAX_CELLS + 1).collect_vec();
        // `goal_state` and `matrix` are no letter tiles around a blank.
        let is_name = matches!(cells[..], [word] if title::is_word(word));
        let is_packed =
            cells.len() == 1 || (self.text.contains('/') && !self.text.contains([' ', ',']));
        if is_packed {
            cells = cells.into_iter().flat_map(cell::characters).take(MAX_CELLS + 1).collect();
        }
        let is_cell = |word: &&str| cell::parse(word).is_some() || cell::is_letter(word);
        let is_board = cell::is_ordinary(&cells)
            || (!is_name
                && cells.iter().all(is_cell)
                && cells.iter().any(|&it| it == "?" || cell::is_blank(it)));
        (is_board && cells.len() >= if words(&self.text).nth(1).is_none() { 6 } else { 4 })
            .then_some(cells)
    }

    /// Whether `other` looks like a goal for this board.
    pub fn could_lead_to(&self, other: &Self) -> bool {
        let Some(start) = self.cells() else { return false };
        other.cells().is_some_and(|goal| cell::could_be_goal(&start, &goal))
    }
}

/// What a batch says that the answer will be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    Length(u64),
    Unsolvable,
}

impl Expected {
    pub(super) fn read(source: &Source, value: &Value) -> Result<Option<Self>, Invalid> {
        match (&*value.text, cell::whole_number(&value.text)) {
            (_, Some(length)) => Ok(Some(Self::Length(length))),
            ("" | "-" | "?", _) => Ok(None),
            (text, _) if text == "-1" || text.eq_ignore_ascii_case("unsolvable") => {
                Ok(Some(Self::Unsolvable))
            }
            (text, _) => Err(source
                .error(value.span, format!("{} is not a length or `unsolvable`", quote(text)))),
        }
    }
}

#[derive(Default)]
pub(super) struct Record<'a> {
    pub id: Option<Value<'a>>,
    pub expected: Option<Value<'a>>,
    pub start: Option<Value<'a>>,
    pub goal: Option<Value<'a>>,
    pub shape: Option<Shape>,
    pub blank: Option<Value<'a>>,
    pub pieces: Option<Pieces>,
    pub metric: Option<Metric>,
    pub moves: Option<Value<'a>>,
    /// A fault in the fields. The record keeps its id, so that the error gets its line.
    pub fault: Option<Invalid>,
}

/// A field, the name that it has, and what that name means.
pub(super) type NamedValue<'n, 'a> = (&'n str, Field, Value<'a>);

impl<'a> Record<'a> {
    pub fn of_members(
        source: &Source,
        members: &[(Cow<str>, Value<'a>)],
        with_moves: bool,
    ) -> Self {
        let named = members.iter().map(|(key, value)| (&**key, Field::named(key), value.clone()));
        Self::of_named(source, named.collect(), with_moves)
    }

    /// Takes the fields that it knows, and notes the others.
    pub fn of_named(
        source: &Source,
        mut fields: Vec<NamedValue<'_, 'a>>,
        with_moves: bool,
    ) -> Self {
        let mut take = |kind: Field, accepts: &dyn Fn(&Value) -> bool| {
            let is_wanted = |(_, field, value): &NamedValue| *field == kind && accepts(value);
            // Of several lists of moves, the one to grade comes last.
            let at = match kind {
                Field::Moves | Field::Attempt => fields.iter().rposition(is_wanted),
                _ => fields.iter().position(is_wanted),
            };
            at.map(|at| fields.remove(at).2)
        };
        let any = &|_: &Value| true;
        let is_length =
            &|value: &Value| value.cells().is_none() && Expected::read(source, value).is_ok();
        let mut record = Self::default();
        let starts = [Field::Start, Field::Board, Field::Puzzle];
        record.start = (starts.iter().find_map(|&kind| take(kind, &|it| it.cells().is_some())))
            .or_else(|| starts.iter().find_map(|&kind| take(kind, any)));
        record.goal = take(Field::Goal, any).filter(|goal| !goal.is_empty());
        record.id = take(Field::Id, any)
            .or_else(|| take(Field::FirstColumn, &|it| !record.may_lack_goal(it)))
            .or_else(|| take(Field::Puzzle, &|it| it.cells().is_none()));
        if with_moves {
            record.moves = take(Field::Attempt, any).or_else(|| take(Field::Moves, any));
            record.moves = record.moves.or_else(|| take(Field::Length, &|it| !is_length(it)));
        }
        // `optimal` and `steps` may also hold a truth value or the moves themselves.
        let is_other = |it: &Value| {
            it.text.starts_with('[') || label::is_in("true false yes no", &it.text.to_lowercase())
        };
        record.expected = take(Field::Length, &|it| !is_other(it) && !record.may_lack_goal(it))
            .or_else(|| take(Field::Moves, is_length));
        match take(Field::Outcome, any) {
            Some(outcome) if outcome.text == "unsolvable" => record.expected = Some(outcome),
            // Its length is only the best one found.
            Some(outcome) if outcome.text == "bounded" => record.expected = None,
            _ => {}
        }
        // A field of that name may also hold something else, such as the name of a heuristic.
        let pieces = take(Field::Pieces, &|it| it.text.parse::<Pieces>().is_ok());
        let metric = take(Field::Metric, &|it| it.text.parse::<Metric>().is_ok());
        record.pieces = pieces.and_then(|it| it.text.parse().ok());
        record.metric = metric.and_then(|it| it.text.parse().ok());
        let is_shape = &|it: &Value| it.text.starts_with('[') || sides(&it.text).len() > 1;
        let shape = take(Field::Shape, is_shape).map(|it| (it.span, sides(&it.text)));
        let shape = shape.or_else(|| record.take_sides(&mut fields));
        record.blank = fields.iter().find(|it| it.1 == Field::Blank).map(|it| it.2.clone());
        if let Some((span, sides)) = shape {
            match Shape::new(&sides) {
                Ok(shape) => record.shape = Some(shape),
                Err(error) => record.fault = Some(source.error(span, error)),
            }
        }
        record.leave(source, &fields);
        record
    }

    /// Takes the height and the width, and says where they stand. One is enough if it is called
    /// `rows` or `columns`; a lone `h` or `width` may as well describe a search.
    fn take_sides(&self, fields: &mut Vec<NamedValue<'_, 'a>>) -> Option<(&'a str, Vec<usize>)> {
        // Together, `m` and `n` are the sides of an m x n board. Alone, each may be anything.
        let position = |name| fields.iter().position(|it| it.0.eq_ignore_ascii_case(name));
        if let (Some(m), Some(n)) = (position("m"), position("n")) {
            (fields[m].1, fields[n].1) = (Field::Height, Field::Width);
        }
        let find = |kind| fields.iter().find(|it| it.1 == kind);
        let other_side = |(name, _, value): &NamedValue| {
            let is_side = label::terms(name).iter().any(|it| label::is_in("rows cols columns", it));
            let side = sides(&value.text).into_iter().exactly_one().ok().filter(|_| is_side)?;
            Some(vec![self.start.as_ref()?.cells()?.len().checked_div(side)?])
        };
        let (span, both) = match (find(Field::Height), find(Field::Width)) {
            (Some((.., rows)), Some((.., columns))) => {
                (rows.span, [sides(&rows.text), sides(&columns.text)])
            }
            (Some(rows), None) => (rows.2.span, [sides(&rows.2.text), other_side(rows)?]),
            (None, Some(columns)) => {
                (columns.2.span, [other_side(columns)?, sides(&columns.2.text)])
            }
            (None, None) => return None,
        };
        for kind in [Field::Height, Field::Width] {
            if let Some(at) = fields.iter().position(|it| it.1 == kind) {
                fields.remove(at);
            }
        }
        Some((span, both.concat()))
    }

    /// Whether the record has no goal, and `value` is another board that could be it.
    fn may_lack_goal(&self, value: &Value) -> bool {
        let start = self.start.as_ref().filter(|_| self.goal.is_none());
        start.is_some_and(|start| start.could_lead_to(value) && start.cells() != value.cells())
    }

    /// Notes the fields that are not used. One that may be the goal cannot just be skipped.
    fn leave(&mut self, source: &Source, fields: &[NamedValue<'_, 'a>]) {
        let Some((_, _, first)) = fields.first() else { return };
        let names = fields.iter().take(10).map(|(name, ..)| quote(name)).join(", ");
        source.note(
            first.span,
            format!("skipped {names}{}", if fields.len() > 10 { ", ..." } else { "" }),
        );
        let Some(start) = &self.start else { return };
        let may_be_goal = |(name, field, value): &&NamedValue| match &self.goal {
            Some(goal) => *field == Field::Goal && value.text != goal.text,
            None if *name == "final_board" || value.cells() == start.cells() => false,
            None => {
                let names_goal = label::named_goal(&value.text).is_some_and(|it| it != Goal::Last);
                self.may_lack_goal(value)
                    || (label::roles(name) == [BoardRole::Goal]
                        && (names_goal || value.cells().is_some()))
            }
        };
        if let Some((name, _, value)) = fields.iter().find(may_be_goal) {
            let other = format!("remove {}", quote(name));
            let readings = [("the goal", "name only that field `goal`"), ("another board", &other)];
            self.fault = Some(source.ambiguous(value.span, readings));
        }
    }
}

/// The numbers in `2x5` or `[2,5]`.
fn sides(text: &str) -> Vec<usize> {
    let numbers =
        text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(cell::whole_number);
    numbers.take(MAX_AXES + 1).map(|side| side.try_into().unwrap_or(usize::MAX)).collect()
}
