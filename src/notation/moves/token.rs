//! The tokens of a move list. Spaces, quotes, and Markdown and LaTeX markup make none.

use super::words::{Word, after_runs};
use crate::notation::cell::whole_number;
use crate::notation::source::is_space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MoveToken {
    Number(u64),
    /// A word that is all directions: `down`, `D` or `D2LU2L`.
    Directions,
    /// An arrow that is a move, by its index in `DIRECTION_NAMES`.
    Arrow(usize),
    Word(Word),
    /// An arrow between two things, as in `Up -> Left`.
    Link,
    Dash,
    Bullet,
    /// Also a semicolon.
    Comma,
    /// Also a slash.
    Bar,
    /// Also `=`.
    Colon,
    /// The end of a sentence.
    Stop,
    Ellipsis,
    Open,
    Close,
    Comment,
    Other,
    LineEnd,
    End,
}

pub(super) const RIGHT: usize = 3;

/// Up, down and left. See [`Tokens::new`] for arrows to the right.
const ARROWS: [[&str; 5]; 3] = [
    ["↑", "⬆", "⇧", "⇑", "\\uparrow"],
    ["↓", "⬇", "⇩", "⇓", "\\downarrow"],
    ["←", "⬅", "⇦", "⇐", "\\leftarrow"],
];
const RIGHT_ARROWS: [&str; 6] = ["→", "➡", "⇨", "⇒", "⮕", "\\rightarrow"];

/// What is wrong, at which slice of the text.
#[derive(Debug)]
pub(super) struct SyntaxError<'a> {
    pub at: &'a str,
    pub message: String,
}

impl<'a> SyntaxError<'a> {
    pub fn new(at: &'a str, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

/// A position in a text, with the token that stands there. To look ahead, advance a copy.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub token: MoveToken,
    /// The text from the start of that token to the end.
    pub rest: &'a str,
    len: usize,
    /// What an arrow to the right is in this text.
    right_arrow: MoveToken,
    /// The first apostrophe follows a direction, as in `L'`, so it closes no quote. In some
    /// notations it inverts the move, so it cannot be ignored.
    has_primes: bool,
}

impl<'a> Tokens<'a> {
    /// An arrow to the right joins moves, as in `Up → Left`. It is a move itself only if the text
    /// has arrows in other directions, or ends with it.
    pub fn new(text: &'a str) -> Self {
        let body = text.trim_end_matches(|c: char| c.is_ascii_punctuation() || is_ignored(c));
        let may_have_arrows = !text.is_ascii() || text.contains('\\');
        let are_moves = may_have_arrows && ARROWS.as_flattened().iter().any(|it| text.contains(it))
            || RIGHT_ARROWS.iter().any(|arrow| body.ends_with(arrow));
        let right_arrow = if are_moves { MoveToken::Arrow(RIGHT) } else { MoveToken::Link };
        let first_quote = text.find(['\'', '‘', '’']);
        let has_primes = first_quote.is_some_and(|at| text[..at].ends_with(['U', 'D', 'L', 'R']));
        let mut tokens =
            Self { token: MoveToken::LineEnd, rest: text, len: 0, right_arrow, has_primes };
        tokens.advance();
        tokens
    }

    /// The text of the current token.
    pub fn text(&self) -> &'a str {
        &self.rest[..self.len]
    }

    /// The text from here up to a later position.
    pub fn up_to(&self, later: &Self) -> &'a str {
        self.rest[..self.rest.len() - later.rest.len()]
            .trim_end_matches(|c| is_ignored(c) || c == '*')
    }

    pub fn advance(&mut self) {
        let mut after = &self.rest[self.len..];
        if self.has_primes && self.token == MoveToken::Directions && after.starts_with(['\'', '’'])
        {
            self.len = span(after, |c| matches!(c, '\'' | '’'));
            (self.token, self.rest) = (MoveToken::Other, after);
            return;
        }
        loop {
            self.rest = after.trim_start_matches(|c| is_ignored(c) && !matches!(c, '\n' | '\r'));
            let follows_space = self.rest.len() < after.len() || self.token == MoveToken::LineEnd;
            let (token, len) = self.scan(follows_space);
            if let Some(token) = token {
                (self.token, self.len) = (token, len);
                return;
            }
            after = &self.rest[len..];
        }
    }

    pub fn advanced(mut self) -> Self {
        self.advance();
        self
    }

    /// Advances if the current token is one of `wanted`.
    pub fn take(&mut self, wanted: &[MoveToken]) -> bool {
        let is_wanted = wanted.contains(&self.token);
        if is_wanted {
            self.advance();
        }
        is_wanted
    }

    pub fn take_word(&mut self, wanted: Word) -> bool {
        self.take(&[MoveToken::Word(wanted)])
    }

    pub fn take_number(&mut self) -> Option<u64> {
        let MoveToken::Number(number) = self.token else { return None };
        self.advance();
        Some(number)
    }

    pub fn skip(&mut self, unwanted: &[MoveToken]) {
        while self.take(unwanted) {}
    }

    pub fn is_at_line_end(&self) -> bool {
        matches!(self.token, MoveToken::LineEnd | MoveToken::Comment | MoveToken::End)
    }

    pub fn is_at_direction(&self) -> bool {
        matches!(self.token, MoveToken::Directions | MoveToken::Arrow(_))
    }

    /// Whether no letter or digit follows.
    pub fn is_at_text_end(&self) -> bool {
        !self.rest.contains(char::is_alphanumeric)
    }

    /// The token at the start of `self.rest`, or none for markup, and its length in bytes.
    fn scan(&self, follows_space: bool) -> (Option<MoveToken>, usize) {
        let text = self.rest;
        let Some(first) = text.chars().next() else { return (Some(MoveToken::End), 0) };
        let (token, len) = match first {
            '0'..='9' => number(text),
            _ if first.is_alphabetic() => word(text),
            '#' => return self.hash(),
            '*' | '_' => return self.emphasis(follows_space),
            '\\' => return self.latex(),
            '-' | '–' | '—' | '−' | '=' => {
                let len = span(text, |c| c == first);
                match first {
                    _ if text[len..].starts_with('>') => (MoveToken::Link, len + 1),
                    '=' => (MoveToken::Colon, len),
                    _ => (MoveToken::Dash, len),
                }
            }
            // On its own, it stands for a move that the writer does not know.
            '?' if follows_space => (MoveToken::Other, 1),
            '.' if text.starts_with("..") => (MoveToken::Ellipsis, span(text, |c| c == '.')),
            _ => (self.symbol(first), first.len_utf8()),
        };
        (Some(token), len)
    }

    fn symbol(&self, symbol: char) -> MoveToken {
        match symbol {
            '\n' | '\r' => MoveToken::LineEnd,
            ',' | ';' | '，' | '；' | '、' => MoveToken::Comma,
            '.' | '!' | '?' | '。' | '！' => MoveToken::Stop,
            ':' | '：' => MoveToken::Colon,
            '|' | '/' => MoveToken::Bar,
            '[' | '(' | '{' | '（' => MoveToken::Open,
            ']' | ')' | '}' | '）' => MoveToken::Close,
            '+' | '•' | '·' | '◦' | '‣' | '▪' | '●' => MoveToken::Bullet,
            '>' | '⟶' | '➔' | '➜' => MoveToken::Link,
            '…' => MoveToken::Ellipsis,
            '×' => MoveToken::Word(Word::Times),
            _ => self.arrow(&self.rest[..symbol.len_utf8()]),
        }
    }

    fn arrow(&self, text: &str) -> MoveToken {
        match ARROWS.iter().position(|arrows| arrows.contains(&text)) {
            Some(direction) => MoveToken::Arrow(direction),
            None if RIGHT_ARROWS.contains(&text) => self.right_arrow,
            None => MoveToken::Other,
        }
    }

    /// `#` begins a comment, except in `Move #3` and in headings such as `## Step 3`.
    fn hash(&self) -> (Option<MoveToken>, usize) {
        use Word::*;
        let len = span(self.rest, |c| c == '#');
        let after = &self.rest[len..];
        let is_number_sign = matches!(self.token, MoveToken::Word(Move | Slide | Step | Tile))
            && after.starts_with(|c: char| c.is_ascii_digit());
        let title = after.trim_start_matches([' ', '*']);
        let first_word = Word::of(&title[..span(title, char::is_alphabetic)]);
        let is_heading = len > 1
            && self.token == MoveToken::LineEnd
            && matches!(first_word, Step | Move | Final | Answer | Solution | Explanation);
        if is_number_sign || is_heading {
            return (None, len);
        }
        (Some(MoveToken::Comment), span(self.rest, |c| !matches!(c, '\n' | '\r')))
    }

    /// `*` and `_` are emphasis, except alone, or before a digit as in `7*2`.
    fn emphasis(&self, follows_space: bool) -> (Option<MoveToken>, usize) {
        let len = span(self.rest, |c| matches!(c, '*' | '_'));
        let next = self.rest[len..].chars().next().unwrap_or(' ');
        let is_alone = len == 1 && follows_space && next.is_whitespace();
        let follows_move = matches!(self.token, MoveToken::Number(_) | MoveToken::Directions);
        let token = match is_alone {
            true if !follows_move && self.rest.starts_with('*') => MoveToken::Bullet,
            true => MoveToken::Other,
            false if follows_move && !follows_space && next.is_ascii_digit() => MoveToken::Other,
            false => return (None, len),
        };
        (Some(token), len)
    }

    fn latex(&self) -> (Option<MoveToken>, usize) {
        let len = 1 + span(&self.rest[1..], |c| c.is_ascii_alphabetic());
        match &self.rest[..len] {
            "\\" | "\\text" | "\\textbf" | "\\texttt" | "\\mathrm" | "\\quad" => (None, len),
            "\\to" => (Some(MoveToken::Link), len),
            command => (Some(self.arrow(command)), len),
        }
    }
}

/// Spaces, quotes, the `$` around a formula, and the selector that makes an arrow an emoji.
fn is_ignored(c: char) -> bool {
    is_space(c) || matches!(c, '"' | '\'' | '‘' | '’' | '“' | '”' | '«' | '»' | '$' | '\u{fe0f}')
}

/// The bytes at the start of `text` whose characters are all `wanted`.
fn span(text: &str, wanted: impl Fn(char) -> bool) -> usize {
    text.find(|c| !wanted(c)).unwrap_or(text.len())
}

fn number(text: &str) -> (MoveToken, usize) {
    let mut len = span(text, |c| c.is_ascii_digit());
    if let Some(fraction) = text[len..].strip_prefix('.')
        && let digits @ 1.. = span(fraction, |c| c.is_ascii_digit())
    {
        len += 1 + digits;
    }
    (whole_number(&text[..len]).map_or(MoveToken::Other, MoveToken::Number), len)
}

fn word(text: &str) -> (MoveToken, usize) {
    let rest = after_runs(text);
    // `Dx2` is a direction and a count.
    let after_x = rest.strip_prefix('x').filter(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    if rest.len() < text.len() && (!rest.starts_with(char::is_alphabetic) || after_x.is_some()) {
        return (MoveToken::Directions, text.len() - rest.len());
    }
    // With its apostrophe, or else `I'll` would end in two moves.
    let mut len = span(text, char::is_alphabetic);
    if let Some(ending) = text[len..].strip_prefix(['\'', '’'])
        && let letters @ 1.. = span(ending, char::is_alphabetic)
    {
        len = text.len() - ending.len() + letters;
    }
    (MoveToken::Word(Word::of(&text[..len])), len)
}
