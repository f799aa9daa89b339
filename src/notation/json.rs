//! JSON objects and arrays, cut into slices so that messages can point into them.

use std::borrow::Cow;
use std::iter::successors;

use itertools::Itertools;
use serde::de::IgnoredAny;

use super::label::Field;
use super::limits::MAX_COLUMNS;
use super::record::Value;
use super::source::{Source, is_space};
use crate::puzzle::Invalid;

pub(super) type Members<'a> = Vec<(Cow<'a, str>, Value<'a>)>;

/// The keys and values of `text`, if it is a JSON object.
///
/// Other text with braces is left to the tokeniser, which also reads Python's dictionaries. An
/// object that is cut off is an error, since the missing part may have held the goal.
pub(super) fn members<'a>(source: &Source, text: &'a str) -> Result<Option<Members<'a>>, Invalid> {
    let text = text.trim_matches(is_space).trim_end_matches(',');
    if !text.starts_with('{') || !text.contains("\":") {
        return Ok(None);
    }
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => {}
        Err(error) if error.is_eof() => {
            return Err(source.error(text, "this JSON object does not end"));
        }
        Err(_) => return Ok(None),
    }
    let pairs = |object| children(object).tuples().map(|(key, it)| (value(key).text, value(it)));
    let mut members = Vec::new();
    for (key, member) in pairs(text).take(MAX_COLUMNS) {
        let is_goal = |(key, it): (Cow<str>, Value)| {
            Field::named(&key) == Field::Goal && it.cells().is_some()
        };
        // As in `{"puzzle": {"start": ...}, "options": {"goal": ...}}`.
        if member.span.starts_with('{')
            && (matches!(Field::named(&key), Field::Puzzle | Field::Board)
                || pairs(member.span).take(100).any(is_goal))
        {
            members.extend(pairs(member.span).take(100));
        } else {
            members.push((key, member));
        }
    }
    Ok(Some(members))
}

/// The text from the first element on, if `text` is an array, or an object with one as `puzzles`.
pub(super) fn elements(text: &str) -> Option<&str> {
    let text = text.trim_matches(is_space);
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let is_list = |key: &str| matches!(&*value(key).text, "puzzles" | "boards" | "instances");
    let list = match text.starts_with('{') {
        true => children(text).tuples().find(|(key, _)| is_list(key))?.1,
        false => text,
    };
    list.strip_prefix('[')
}

/// The next value or key inside a valid array or object, and what follows it.
pub(super) fn next_value(json: &str) -> Option<(&str, &str)> {
    let json = json.trim_start_matches(|c: char| matches!(c, ',' | ':') || c.is_whitespace());
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    Some(json.split_at(values.byte_offset()))
}

/// The keys and values of a valid object, in turn.
fn children(object: &str) -> impl Iterator<Item = &str> {
    successors(next_value(&object[1..]), |(_, rest)| next_value(rest)).map(|(child, _)| child)
}

/// A string stands for its contents, `null` for nothing, and any other value for its JSON text.
pub(super) fn value(json: &str) -> Value<'_> {
    if let Ok(plain) = serde_json::from_str::<&str>(json) {
        return Value::plain(plain);
    }
    match serde_json::from_str(json) {
        Ok(unescaped) => Value { span: json, text: Cow::Owned(unescaped) },
        Err(_) if json == "null" => Value::plain(&json[..0]),
        Err(_) => Value::plain(json),
    }
}
