//! The marks that set an answer apart from the reasoning around it.

use std::iter::from_fn;

use super::token::MoveToken::*;
use super::token::Tokens;
use super::words::Word as W;
use crate::notation::source::offset;

/// The text after a model's `<think>...</think>`.
pub(super) fn after_thinking(text: &str) -> &str {
    text.rsplit_once("</think>").map_or(text, |(_, after)| after)
}

/// The contents of every `<answer>` tag, or else of every tag with a like name.
pub(super) fn in_tags(text: &str) -> Option<impl Iterator<Item = &str>> {
    let mut names = ["answer", "final_answer", "solution", "moves"].into_iter();
    let name = names.find(|name| tags(text, name).any(|(_, is_closing)| !is_closing))?;
    let mut tags = tags(text, name).peekable();
    Some(from_fn(move || {
        loop {
            let (opening, is_closing) = tags.next()?;
            let start = offset(text, opening) + opening.len();
            match tags.peek() {
                Some(&(closing, true)) if !is_closing => {
                    return Some(&text[start..offset(text, closing)]);
                }
                // A model that is stopped at `</answer>` does not write it.
                None if !is_closing => return Some(&text[start..]),
                _ => {}
            }
        }
    }))
}

/// Each `<name>` and `</name>`, and whether it is the second.
fn tags<'a>(text: &'a str, name: &'static str) -> impl Iterator<Item = (&'a str, bool)> {
    text.match_indices('<').filter_map(move |(at, _)| {
        let is_closing = text[at..].starts_with("</");
        let tag = text[at..].get(..name.len() + 2 + usize::from(is_closing))?;
        let inside = tag.strip_suffix('>')?.trim_start_matches(['<', '/']);
        inside.eq_ignore_ascii_case(name).then_some((tag, is_closing))
    })
}

/// The contents of every `\boxed{...}`.
pub(super) fn in_boxes(text: &str) -> impl Iterator<Item = &str> {
    text.split("\\boxed{").skip(1).filter_map(|inside| {
        let mut depth = 1;
        let end = inside.find(|c| {
            depth += i64::from(c == '{') - i64::from(c == '}');
            depth == 0
        })?;
        Some(&inside[..end])
    })
}

/// A label such as `Answer:`, `The solution is` or a line with only `Final answer`.
pub(super) struct AnswerLabel<'a> {
    /// The text from the start of the label to the end.
    pub from_start: &'a str,
    /// The text after the label.
    pub after: &'a str,
}

/// Every label that begins a line or a sentence, or follows `Here is`.
/// `Wrong answer:` and `Legal moves:` are not labels.
pub(super) fn labels(text: &str) -> impl Iterator<Item = AnswerLabel<'_>> {
    // Every label contains the letter s, and a plain list does not. This saves a pass over it.
    let mut tokens = Tokens::new(if text.contains(['s', 'S']) { text } else { &text[..0] });
    let mut start = Some(tokens.rest);
    from_fn(move || {
        while tokens.token != End {
            let (token, at) = (tokens.token, tokens.rest);
            tokens.advance();
            match (token, start) {
                (LineEnd | Stop, _) => start = Some(tokens.rest),
                (Word(W::Is), _) if tokens.token == Word(W::The) => start = Some(at),
                (Word(W::Final), None) => start = Some(at),
                (Word(W::The | W::Final | W::Then) | Comma | Bullet | Dash | Link, _) => {}
                (Word(noun @ (W::Answer | W::Solution | W::Moves)), Some(from_start)) => {
                    start = None;
                    let is_first = from_start.len() == text.trim_start().len();
                    if let Some(after) = after_noun(tokens, noun == W::Answer || is_first) {
                        return Some(AnswerLabel { from_start, after });
                    }
                }
                _ => start = None,
            }
        }
        None
    })
}

/// The text after a label whose noun is just before `tokens`, if it is one.
fn after_noun<'a>(mut tokens: Tokens<'a>, may_be_one_tile: bool) -> Option<&'a str> {
    let has_verb = tokens.take_word(W::Is);
    let has_colon = tokens.take(&[Colon]);
    let mut value = tokens.advanced();
    value.take(&[Stop]);
    let is_label = match tokens.token {
        // `Moves: 6` above or below a list is its length.
        Number(_) if value.is_at_line_end() => may_be_one_tile && value.is_at_text_end(),
        // `The answer is right.`
        Directions if !has_colon && value.is_at_line_end() => {
            !tokens.text().eq_ignore_ascii_case("right")
        }
        _ => true,
    };
    (is_label && (has_verb || has_colon || tokens.is_at_line_end())).then_some(tokens.rest)
}
