//! One puzzle as fields: a row of a table, or a JSON object.

use std::borrow::Cow;

use itertools::Itertools;

use super::cell;
use super::label::{self, Field, Role};
use super::source::{Source, is_space, quote, words};
use crate::puzzle::limits::{MAX_AXES, MAX_CELLS};
use crate::puzzle::{Invalid, Shape};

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
        let is_packed =
            cells.len() == 1 || (self.text.contains('/') && !self.text.contains([' ', ',']));
        if is_packed {
            cells = cells.into_iter().flat_map(cell::characters).take(MAX_CELLS + 1).collect();
        }
        let is_cell = |word: &&str| cell::parse(word).is_some() || cell::is_letter(word);
        let is_board = cell::is_ordinary(&cells)
            || (cells.iter().all(is_cell)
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
        record.id =
            take(Field::Id, any).or_else(|| take(Field::Puzzle, &|it| it.cells().is_none()));
        if with_moves {
            record.moves = take(Field::Attempt, any).or_else(|| take(Field::Moves, any));
            record.moves = record.moves.or_else(|| take(Field::Length, &|it| !is_length(it)));
        }
        // `optimal` and `steps` may also hold a truth value or the moves themselves.
        let is_other = |it: &Value| {
            it.text.starts_with('[') || label::is_in("true false yes no", &it.text.to_lowercase())
        };
        record.expected =
            take(Field::Length, &|it| !is_other(it)).or_else(|| take(Field::Moves, is_length));
        match take(Field::Outcome, any) {
            Some(outcome) if outcome.text == "unsolvable" => record.expected = Some(outcome),
            // Its length is only the best one found.
            Some(outcome) if outcome.text == "bounded" => record.expected = None,
            _ => {}
        }
        let is_shape = &|it: &Value| it.text.starts_with('[') || sides(&it.text).len() > 1;
        let shape =
            take(Field::Shape, is_shape).map(|it| (it.span, sides(&it.text))).or_else(|| {
                let (height, width) = (take(Field::Height, any)?, take(Field::Width, any)?);
                Some((height.span, [sides(&height.text), sides(&width.text)].concat()))
            });
        if let Some((span, sides)) = shape {
            match Shape::new(&sides) {
                Ok(shape) => record.shape = Some(shape),
                Err(error) => record.fault = Some(source.error(span, error)),
            }
        }
        record.leave(source, &fields);
        record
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
                start.could_lead_to(value)
                    || (label::roles(name) == [Role::Goal] && value.cells().is_some())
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
