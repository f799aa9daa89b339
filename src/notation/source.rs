//! Places in a text.
//!
//! Readers pass slices of the text around. A slice knows where it is, so lines and columns are
//! counted only when there is something to say.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::rc::Rc;

use super::limits::{MAX_NOTES, MAX_QUOTED_CHARS};
use crate::puzzle::Invalid;

/// A text that is being read, and the notes made about it so far.
#[derive(Clone)]
pub(super) struct Source<'a> {
    text: &'a str,
    name: Option<&'static str>,
    /// The line and column of the text's first character.
    origin: (u64, u64),
    findings: Rc<Findings>,
}

/// Shared by all the texts of one puzzle.
#[derive(Default)]
struct Findings {
    notes: RefCell<Vec<String>>,
    is_ambiguous: Cell<bool>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, name: None, origin: (1, 1), findings: Rc::default() }
    }

    /// Messages about the text then begin with `name`.
    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// For a text that is cut from a longer one.
    pub fn starting_on_line(self, line: u64) -> Self {
        Self { origin: (line, 1), ..self }
    }

    /// Another text of the same puzzle, such as its goal.
    pub fn companion<'b>(&self, text: &'b str) -> Source<'b> {
        Source { findings: self.findings.clone(), ..Source::new(text) }
    }

    /// The source of `copy`, which is `part` of this text with some characters replaced.
    pub fn rewritten<'b>(&self, part: &str, copy: &'b str) -> Source<'b> {
        let origin = self.line_and_column(part);
        Source { text: copy, name: self.name, origin, findings: self.findings.clone() }
    }

    pub fn text(&self) -> &'a str {
        self.text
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
        self.findings.is_ambiguous.set(true);
        self.error(at, two_readings(readings))
    }

    /// Whether some of the text had two readings. No third one may then be tried.
    pub fn is_ambiguous(&self) -> bool {
        self.findings.is_ambiguous.get()
    }

    /// Tells the user what was skipped or assumed.
    pub fn note(&self, at: &str, remark: impl Display) {
        let mut notes = self.findings.notes.borrow_mut();
        if notes.len() < MAX_NOTES {
            notes.push(self.describe(at, remark));
        } else if notes.len() == MAX_NOTES {
            notes.push(self.describe(at, "further notes are left out"));
        }
    }

    pub fn add_notes(&self, notes: Vec<String>) {
        self.findings.notes.borrow_mut().extend(notes);
    }

    pub fn take_notes(&self) -> Vec<String> {
        self.findings.notes.take()
    }

    /// Tries a reading that may be discarded, and returns its notes instead of keeping them.
    pub fn attempt<T>(&self, read: impl FnOnce() -> T) -> (T, Vec<String>) {
        let earlier = self.take_notes();
        let result = read();
        (result, self.findings.notes.replace(earlier))
    }

    /// The column of `at`, in time that does not depend on the lines before it.
    pub fn column(&self, at: &str) -> u64 {
        let (indent, line) = match self.before(at).rsplit_once(['\n', '\r']) {
            Some((_, line)) => (1, line),
            None => (self.origin.1, self.before(at)),
        };
        indent + line.trim_start_matches('\u{feff}').chars().count() as u64
    }

    pub fn line_and_column(&self, at: &str) -> (u64, u64) {
        (self.origin.0 + raw_lines(self.before(at)).count() as u64 - 1, self.column(at))
    }

    fn before(&self, at: &str) -> &'a str {
        self.text.get(..offset(self.text, at)).unwrap_or(self.text)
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

/// The part of `text` from the start of its slice `first` to the end of its slice `last`.
pub(super) fn span<'a>(text: &'a str, first: &str, last: &str) -> &'a str {
    &text[offset(text, first)..offset(text, last) + last.len()]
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

/// White space, what editors leave unseen (byte-order marks, zero-width spaces, Ctrl-Z), the
/// backticks of Markdown, and U+FFFD, to which the no-break spaces and curly quotes of
/// Windows-1252 decode.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}' | '`' | '\u{fffd}')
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

/// What ends a word in any notation.
pub(super) fn is_divider(c: char) -> bool {
    is_gap(c) || is_opening(c) || is_closing(c) || matches!(c, '|' | '/' | ':' | '=')
}

/// The cells and the words of prose in a text, whatever separates or groups them.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(is_divider).filter(|word| !word.is_empty())
}

/// The brackets that `text` opens, less those that it closes.
pub(super) fn open_brackets(text: &str) -> isize {
    text.chars().map(|c| isize::from(is_opening(c)) - isize::from(is_closing(c))).sum()
}

/// `text` without separators at its ends, or the brackets of a list that is not wholly in it.
pub(super) fn trim_to_balance(text: &str) -> &str {
    let is_framed =
        text.trim_matches(is_gap).starts_with('|') && text.trim_matches(is_gap).ends_with('|');
    let is_loose = |c| is_gap(c) || c == '/' || (c == '|' && !is_framed);
    let (mut text, mut open) = (text, open_brackets(text));
    loop {
        text = text.trim_matches(is_loose);
        if let Some(rest) = text.strip_prefix(is_closing) {
            (text, open) = (rest, open + 1);
        } else if let Some(rest) = text.strip_suffix(is_opening) {
            (text, open) = (rest, open - 1);
        } else if let Some(rest) = text.strip_prefix(is_opening).filter(|_| open > 0) {
            (text, open) = (rest, open - 1);
        } else if let Some(rest) = text.strip_suffix(is_closing).filter(|_| open < 0) {
            (text, open) = (rest, open + 1);
        } else {
            return text;
        }
    }
}

/// A user's text, made short and harmless enough for a message.
pub(super) fn quote(text: &str) -> String {
    // A `#` that is a cell is held in its full-width form.
    let shown = text
        .chars()
        .take(MAX_QUOTED_CHARS)
        .map(|c| if c == '＃' { '#' } else { c })
        .flat_map(char::escape_debug);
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

/// The same error at the same place, with more to say.
pub(super) fn extended(error: &Invalid, more: impl Display) -> Invalid {
    let longer = Invalid::new(format!("{error}{more}"));
    match error.line().zip(error.column()) {
        Some((line, column)) => longer.located(line, column),
        None => longer,
    }
}
