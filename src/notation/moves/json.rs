//! Moves in JSON, turned into the text of a plain list so that one parser reads both.
//!
//! It is done while deserialising, because a `serde_json::Value` takes 32 bytes for each move.

use std::fmt;

use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::limits::{MAX_ANSWERS, MAX_JSON_LIST_BYTES};
use crate::notation::source::{Source, quote};
use crate::puzzle::Invalid;

/// The keys that hold a list, the most trusted first.
const LIST_KEYS: [&str; 9] = [
    "moves",
    "moves_read",
    "final_answer",
    "answer",
    "solution",
    "path",
    "sequence",
    "actions",
    "steps",
];

/// The keys that hold the parts of one move: its tile, direction, source and target.
const MOVE_KEYS: [&[&str]; 4] = [
    &["tile", "piece"],
    &["direction", "dir", "move", "action"],
    &["source", "from"],
    &["target", "to"],
];

/// Other keys in a move are refused, since one such as `times` would change it.
const REMARK_KEYS: [&str; 7] = ["step", "index", "turn", "reason", "comment", "board", "state"];

/// A JSON value as plain text.
#[derive(Default)]
pub(super) struct Flat {
    pub text: String,
    /// The lists under less trusted keys.
    pub alternatives: Vec<String>,
    /// The key `moves_text` of `solve --json`: the same moves in the style that it was given.
    pub styled: Option<String>,
    /// The first key that was not read.
    pub skipped_key: Option<String>,
    /// It is a string, an array or an object with moves: no number, and not null.
    is_list: bool,
}

/// The first JSON object or array of strings in `text`, if it has moves, and its slice of `text`.
pub(super) fn find<'a>(source: &Source, text: &'a str) -> Result<Option<(&'a str, Flat)>, Invalid> {
    let Some(json) = from_first_value(text) else { return Ok(None) };
    let has_keys = |text: &str| text.contains("\":");
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Flat>();
    let flat = match values.next() {
        Some(Ok(flat)) if flat.is_list => flat,
        Some(Err(error)) if has_keys(json) => {
            return Err(
                source.error(json, format!("cannot read the JSON that starts here: {error}"))
            );
        }
        _ => return Ok(None),
    };
    let (json, after) = json.split_at(values.byte_offset());
    // A bare array among other text, such as `Legal moves: ["up"]`, is not marked as the answer.
    let is_alone = json.len() == text.trim_matches(|c: char| c.is_whitespace() || c == '`').len();
    if !has_keys(json) && !is_alone {
        return Ok(None);
    }
    if let Some(second) = from_first_value(after).filter(|second| has_keys(second)) {
        return Err(source.error(second, "this is a second JSON value; give one list of moves"));
    }
    Ok(Some((json, flat)))
}

/// The text from the first run of opening brackets that ends at a double quote.
fn from_first_value(text: &str) -> Option<&str> {
    text.match_indices('"').find_map(|(at, _)| {
        let before =
            text[..at].trim_end_matches(|c: char| c.is_whitespace() || matches!(c, '[' | '{'));
        (!text[before.len()..at].trim().is_empty()).then(|| text[before.len()..].trim_start())
    })
}

fn check_size<E: Error>(bytes: usize) -> Result<(), E> {
    if bytes > MAX_JSON_LIST_BYTES {
        let limit = MAX_JSON_LIST_BYTES;
        return Err(E::custom(format!(
            "the moves are over the limit of {limit} bytes; give them as plain text"
        )));
    }
    Ok(())
}

impl<'de> Deserialize<'de> for Flat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Flat {
    fn scalar<E>(self, value: impl fmt::Display) -> Result<Self, E> {
        Ok(Self { text: value.to_string(), ..self })
    }

    fn bytes(&self) -> usize {
        self.alternatives.iter().chain([&self.text]).map(String::len).sum()
    }

    /// The text of a move from the values of [`MOVE_KEYS`].
    fn of_move(parts: [Option<Self>; 4]) -> Option<String> {
        let [tile, direction, source, target] = parts;
        let tile_words =
            tile.as_ref().map(|tile| format!("tile {} ", tile.text)).unwrap_or_default();
        match (source, target, direction) {
            (Some(source), Some(target), _) => {
                Some(format!("{tile_words}from [{}] to [{}]", source.text, target.text))
            }
            // In `{"move": 1, "tile": 7}`, 1 is the step number.
            (None, None, Some(direction)) if direction.is_list || tile.is_none() => {
                Some(tile_words + &direction.text)
            }
            (None, None, _) => Some(tile_words),
            _ => None,
        }
    }
}

impl<'de> Visitor<'de> for Flat {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("moves")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        self.scalar("<null>")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self, E> {
        self.scalar(format_args!("<{value}>"))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        self.scalar(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        self.scalar(value)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        self.scalar(format_args!("{value:?}"))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        check_size(text.len())?;
        // A comment must not run on into the next string of an array.
        let line_end = if text.contains('#') { "\n" } else { "" };
        Ok(Self { text: format!("{text}{line_end}"), is_list: true, ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Self>()? {
            if self.is_list {
                self.text += ", ";
            }
            check_size(self.text.len() + item.text.len())?;
            self.text += &item.text;
            self.skipped_key = self.skipped_key.or(item.skipped_key);
            self.is_list = true;
        }
        Ok(Self { is_list: true, ..self })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (mut lists, mut parts, mut unknown_key) = (Vec::new(), [const { None }; 4], None);
        while let Some(key) = map.next_key::<String>()? {
            let name = &*key.to_ascii_lowercase();
            if let Some(rank) = LIST_KEYS.iter().position(|&known| known == name) {
                let value = map.next_value::<Self>()?;
                if value.is_list && lists.len() < MAX_ANSWERS {
                    lists.push((rank, key, value));
                    check_size(lists.iter().map(|(.., list): &(_, _, Self)| list.bytes()).sum())?;
                    continue;
                }
            } else if let Some(part) = MOVE_KEYS.iter().position(|keys| keys.contains(&name)) {
                // A word overrides a number, as in `{"move": 1, "direction": "up"}`.
                let value = map.next_value::<Self>()?;
                match &parts[part] {
                    Some(Self { is_list: true, .. }) if value.is_list => unknown_key = Some(key),
                    Some(Self { is_list: true, .. }) => {}
                    _ => parts[part] = Some(value),
                }
                continue;
            } else if name == "moves_text" {
                self.styled = map.next_value::<Option<Self>>()?.map(|styled| styled.text);
                continue;
            } else {
                map.next_value::<IgnoredAny>()?;
                if !REMARK_KEYS.contains(&name) {
                    unknown_key = Some(key.clone());
                }
            }
            self.skipped_key.get_or_insert(key);
        }

        let mut lists = lists.into_iter().sorted_by_key(|(rank, ..)| *rank);
        if let Some((_, _, list)) = lists.next() {
            (self.text, self.alternatives) = (list.text, list.alternatives);
            self.skipped_key = self.skipped_key.or(list.skipped_key);
            for (_, key, other) in lists {
                self.skipped_key.get_or_insert(key);
                self.alternatives.push(other.text);
            }
        } else if let Some(styled) = self.styled.take() {
            self.text = styled;
        } else if parts.iter().all(Option::is_none) {
            return self.scalar("<object>");
        } else if let Some(key) = unknown_key {
            return Err(A::Error::custom(format!("a move cannot have the key {}", quote(&key))));
        } else {
            let text = Self::of_move(parts);
            self.text = text.ok_or(A::Error::custom("a move needs both a source and a target"))?;
        }
        Ok(Self { is_list: true, ..self })
    }
}
