//! Splits a text that arrives in pieces into values. It holds one value at a time, not one line.

use std::fmt::Display;

use crate::notation::source::{self, is_gap, quote};
use crate::notation::title::is_title;
use crate::puzzle::Invalid;

/// A longer line is never taken for a title.
const MAX_TITLE_BYTES: usize = 64 << 10;

/// The largest board fits, even with all its digits run together.
const MAX_VALUE_BYTES: usize = 4 << 20;

/// A line and a column, both counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct TextPosition {
    pub line: u64,
    pub column: u64,
}

impl TextPosition {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn describe(self, message: impl Display) -> String {
        format!("line {}, column {}: {message}", self.line, self.column)
    }

    pub fn error(self, problem: impl Display) -> Invalid {
        Invalid::new(self.describe(problem)).located(self.line, self.column)
    }

    pub fn ambiguous(self, readings: [(&str, &str); 2]) -> Invalid {
        self.error(source::two_readings(readings))
    }
}

/// What the lexer reports to.
pub(super) trait ValueSink {
    fn value(&mut self, text: &str, at: TextPosition) -> Result<(), Invalid>;

    /// A line has ended, or a slash stands for that.
    fn line_end(&mut self) -> Result<(), Invalid>;

    /// Comes before the end of its line. It starts with its `#`, and a long one is cut short.
    fn comment(&mut self, _text: &str, _at: TextPosition) -> Result<(), Invalid> {
        Ok(())
    }
}

pub(super) struct ValueLexer {
    /// The position of the next character.
    next: TextPosition,
    after_carriage_return: bool,
    /// The value or the comment that is being read.
    token: String,
    token_start: TextPosition,
    in_comment: bool,
    /// The current line, for as long as it may turn out to be a title.
    possible_title: Option<String>,
    titles: SkippedLines,
    comments: SkippedLines,
}

/// The first of some skipped lines, and how many there are.
#[derive(Default)]
struct SkippedLines {
    first: Option<(TextPosition, String)>,
    count: u64,
}

impl ValueLexer {
    pub fn new() -> Self {
        Self {
            next: TextPosition::START,
            after_carriage_return: false,
            token: String::new(),
            token_start: TextPosition::START,
            in_comment: false,
            possible_title: Some(String::new()),
            titles: SkippedLines::default(),
            comments: SkippedLines::default(),
        }
    }

    pub fn feed(&mut self, piece: &str, sink: &mut impl ValueSink) -> Result<(), Invalid> {
        for c in piece.chars() {
            let was_after_carriage_return = self.after_carriage_return;
            self.after_carriage_return = c == '\r';
            match (c, &mut self.possible_title) {
                ('\n', _) if was_after_carriage_return => {}
                ('\n' | '\r', _) => self.end_line(false, sink)?,
                (_, Some(line)) if line.len() < MAX_TITLE_BYTES => line.push(c),
                (_, Some(_)) => {
                    self.read_held_line(sink)?;
                    self.read(c, sink)?;
                }
                (_, None) => self.read(c, sink)?,
            }
        }
        Ok(())
    }

    /// Ends the last line, and gives the notes on what was skipped.
    pub fn finish(mut self, sink: &mut impl ValueSink) -> Result<Vec<String>, Invalid> {
        self.end_line(true, sink)?;
        if let (Some(_), Some((at, title))) = (&self.possible_title, &self.titles.first) {
            return Err(at.error(format!("no numbers follow {title}")));
        }
        Ok(self.titles.note("title").into_iter().chain(self.comments.note("comment")).collect())
    }

    fn end_line(&mut self, is_last: bool, sink: &mut impl ValueSink) -> Result<(), Invalid> {
        let held = self.possible_title.as_deref().unwrap_or_default();
        let before_comment = held.split('#').next().unwrap_or_default();
        let has_no_values = self.possible_title.is_some() && before_comment.chars().all(is_gap);
        if self.possible_title.is_some() && !has_no_values && !is_last && is_title(before_comment) {
            self.titles.add(self.next, held);
            self.possible_title = Some(String::new());
        } else {
            self.read_held_line(sink)?;
            self.end_token(sink)?;
            sink.line_end()?;
            if has_no_values {
                self.possible_title = Some(String::new());
            }
        }
        self.next = TextPosition { line: self.next.line + 1, column: 1 };
        Ok(())
    }

    fn read_held_line(&mut self, sink: &mut impl ValueSink) -> Result<(), Invalid> {
        let line = self.possible_title.take().unwrap_or_default();
        line.chars().try_for_each(|c| self.read(c, sink))
    }

    /// Reads one character within a line.
    #[inline]
    fn read(&mut self, c: char, sink: &mut impl ValueSink) -> Result<(), Invalid> {
        let is_value = c.is_ascii_digit() || !(c == '#' || c == '/' || is_gap(c));
        if !is_value && !self.in_comment {
            self.end_token(sink)?;
            self.in_comment = c == '#';
            if c == '/' {
                sink.line_end()?;
            }
        }
        if is_value || self.in_comment {
            if self.token.is_empty() {
                self.token_start = self.next;
            }
            if self.token.len() < MAX_VALUE_BYTES {
                self.token.push(c);
            } else if !self.in_comment {
                let problem = format!("a value is over the limit of {MAX_VALUE_BYTES} bytes");
                return Err(self.token_start.error(problem));
            }
        }
        self.next.column += u64::from(c != '\u{feff}');
        Ok(())
    }

    fn end_token(&mut self, sink: &mut impl ValueSink) -> Result<(), Invalid> {
        if self.in_comment {
            self.comments.add(self.token_start, &self.token);
            sink.comment(&self.token, self.token_start)?;
        } else if !self.token.is_empty() {
            sink.value(&self.token, self.token_start)?;
        }
        self.in_comment = false;
        self.token.clear();
        Ok(())
    }
}

impl SkippedLines {
    fn add(&mut self, at: TextPosition, text: &str) {
        self.first.get_or_insert_with(|| (at, quote(text.trim_matches(is_gap))));
        self.count += 1;
    }

    fn note(&self, kind: &str) -> Option<String> {
        let (at, text) = self.first.as_ref()?;
        Some(at.describe(match self.count - 1 {
            0 => format!("skipped the {kind} {text}"),
            more => format!("skipped the {kind} {text}, and {more} more"),
        }))
    }
}
