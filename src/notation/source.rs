//! Places in a text.
//!
//! Readers pass slices of the text around. A slice knows where it is, so lines and columns are
//! counted only when there is something to say.

use std::cell::RefCell;
use std::fmt::Display;

use crate::notation::limits::MAX_QUOTED_CHARS;
use crate::puzzle::Invalid;

/// A text that is being read, and the notes made about it so far.
pub(super) struct Source<'a> {
    text: &'a str,
    name: Option<&'static str>,
    first_line: u64,
    notes: RefCell<Vec<String>>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, name: None, first_line: 1, notes: RefCell::default() }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// For a text that is cut from a longer one.
    pub fn starting_on_line(self, first_line: u64) -> Self {
        Self { first_line, ..self }
    }

    /// The bytes in the whole text.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// A fault at the start of `at`, a slice of the text.
    pub fn error(&self, at: &str, problem: impl Display) -> Invalid {
        let (line, column) = self.line_and_column(at);
        Invalid::new(self.describe(at, problem)).located(line, column)
    }

    /// The error for text that has two plausible readings. Every reader refuses such text here.
    ///
    /// Each reading comes with the flag or the edit that chooses it, such as `give --shape 4x3`.
    pub fn ambiguous(&self, at: &str, readings: [(&str, &str); 2]) -> Invalid {
        self.error(at, two_readings(readings))
    }

    pub fn note(&self, at: &str, remark: impl Display) {
        self.add_note(self.describe(at, remark));
    }

    pub fn add_note(&self, note: String) {
        self.notes.borrow_mut().push(note);
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.notes.take()
    }

    fn line_and_column(&self, at: &str) -> (u64, u64) {
        let before = self.text.get(..offset(self.text, at)).unwrap_or(self.text);
        let (index, line) = raw_lines(before).enumerate().last().unwrap_or_default();
        let column = line.trim_start_matches('\u{feff}').chars().count() + 1;
        (self.first_line + index as u64, column as u64)
    }

    fn describe(&self, at: &str, message: impl Display) -> String {
        let (line, column) = self.line_and_column(at);
        let place = format!("line {line}, column {column}");
        match self.name {
            Some(name) => format!("{name}, {place}: {message}"),
            None => format!("{place}: {message}"),
        }
    }
}

/// The message of [`Source::ambiguous`], for a reader that does not hold its whole text.
pub(super) fn two_readings(readings: [(&str, &str); 2]) -> String {
    let [(first, to_first), (second, to_second)] = readings;
    format!("this could be {first} ({to_first}) or {second} ({to_second})")
}

/// How many bytes into `text` its slice `part` starts.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

/// The empty slice at the end of `text`.
pub(super) fn end_of(text: &str) -> &str {
    &text[text.len()..]
}

/// Every line, however the system that saved it ends them.
pub(super) fn raw_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// The lines that say something, without their comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    raw_lines(text).map(uncommented).filter(|line| !line.chars().all(is_space))
}

pub(super) fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |(before, _)| before)
}

/// White space, what editors leave unseen (byte-order marks, zero-width spaces, Ctrl-Z), and the
/// backticks around text that was copied from Markdown.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '`')
}

pub(super) fn is_quote(c: char) -> bool {
    matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”')
}

/// What may stand between two values in a list, with no meaning of its own.
pub(super) fn is_gap(c: char) -> bool {
    !c.is_ascii_digit() && (matches!(c, ' ' | ',' | ';') || is_space(c) || is_quote(c))
}

pub(super) fn is_opening(c: char) -> bool {
    matches!(c, '[' | '(' | '{')
}

pub(super) fn is_closing(c: char) -> bool {
    matches!(c, ']' | ')' | '}')
}

/// The values of a line, whatever separates them.
pub(super) fn values(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split(is_gap).filter(|value| !value.is_empty())
}

/// The values of a line, whatever separates or groups them.
pub(super) fn ungrouped_values(line: &str) -> impl Iterator<Item = &str> + Clone {
    let divides = |c| is_gap(c) || is_opening(c) || is_closing(c);
    line.split(divides).filter(|value| !value.is_empty())
}

/// A user's text, made short and harmless enough for a message.
pub(super) fn quote(text: &str) -> String {
    let shown = text.chars().take(MAX_QUOTED_CHARS).flat_map(char::escape_debug);
    let rest = if text.chars().nth(MAX_QUOTED_CHARS).is_some() { "..." } else { "" };
    format!("`{}{rest}`", shown.collect::<String>())
}

/// A reader's place in a text in which white space and comments are free.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// Moves up to the next character that matters, and shows it.
    pub fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start_matches(is_space);
            if !self.rest.starts_with('#') {
                return self.rest.chars().next();
            }
            self.take_while(|c| !matches!(c, '\n' | '\r'));
        }
    }

    /// Takes the next character that matters, if it is `wanted`.
    pub fn take_if(&mut self, wanted: impl Fn(char) -> bool) -> Option<char> {
        let next = self.peek().filter(|&next| wanted(next))?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// The error for what comes next, which is not `expected`.
    pub fn unexpected(&mut self, source: &Source, expected: &str) -> Invalid {
        let found = match self.peek() {
            Some(_) => quote(self.rest.split(is_space).next().unwrap_or_default()),
            None => "the end".to_owned(),
        };
        source.error(self.rest, format!("expected {expected}, found {found}"))
    }
}
