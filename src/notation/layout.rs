//! The tokeniser: it finds the rows of cells in a text, and the prose around them.
//!
//! A line is cut at each word of prose, colon and equals sign. A part between two cuts is a row if
//! it could be a board or a row of one. All else is prose, which labels the rows after it.

use itertools::Itertools;

use super::cell::{self, HASH};
use super::label::{self, BoardRole};
use super::limits::MAX_LINES;
use super::source::{
    Source, end_of, is_closing, is_divider, is_opening, is_space, offset, open_brackets, quote,
    raw_lines, span, trim_to_balance, uncommented, words,
};
use super::{board, title};
use crate::puzzle::limits::MAX_CELLS;
use crate::puzzle::{Invalid, Shape};

/// Words that may stand for the blank in the middle of a row.
const BLANK_WORDS: &str = "blank empty gap space hole nil undefined";

#[derive(Default)]
pub(super) struct Layout<'a> {
    pub blocks: Vec<TextBlock<'a>>,
    /// All that is not a row: titles, labels, remarks and comments.
    pub prose: Vec<&'a str>,
}

/// Rows with no line of prose between them. They may be more than one board.
#[derive(Clone, Default)]
pub(super) struct TextBlock<'a> {
    /// A row is a line or a part of one, or a list in brackets that runs over several lines.
    pub rows: Vec<&'a str>,
    /// The indices of the rows that follow an empty line, a rule or a comment.
    pub breaks: Vec<usize>,
    pub label: Option<&'a str>,
    /// What the label, and the remarks beside the rows, call the boards.
    pub roles: Vec<BoardRole>,
}

/// The text with each `#` that could be a cell made into one, if there is any.
pub(super) fn with_hashes_as_cells(text: &str) -> Option<String> {
    let could_be_cells = |line: &str| {
        let after = &line[uncommented(line).len()..];
        !after.is_empty() && line.trim_matches(is_space) != "#" && !words(after).any(is_prose)
    };
    let lines = || text.split_inclusive(['\n', '\r']);
    let marked = |line: &str| line.replace('#', if could_be_cells(line) { HASH } else { "#" });
    (text.contains('#') && lines().any(could_be_cells)).then(|| lines().map(marked).collect())
}

pub(super) fn read<'a>(source: &Source<'a>, shape: Option<&Shape>) -> Result<Layout<'a>, Invalid> {
    let text = source.text();
    let mut tokeniser = Tokeniser { text, shape, ..Tokeniser::default() };
    for (index, line) in raw_lines(text).enumerate() {
        if index > MAX_LINES {
            return Err(
                source.error(line, format!("the text is over the limit of {MAX_LINES} lines"))
            );
        }
        if offset(text, line) >= tokeniser.done {
            tokeniser.line(line);
        }
    }
    let mut layout = tokeniser.layout;
    if layout.blocks.is_empty() {
        // The last line is then no title, and reading it as a board shows what is wrong with it.
        let is_filled = |line: &&str| !uncommented(line).chars().all(is_space);
        let Some(last) = raw_lines(text).filter(is_filled).last().map(uncommented) else {
            return Err(source.error(text, "there is no board"));
        };
        layout.prose.retain(|prose| offset(text, prose) < offset(text, last));
        let row = last.rsplit([':', '=']).next().filter(|row| words(row).next().is_some());
        layout.blocks.push(TextBlock { rows: vec![row.unwrap_or(last)], ..TextBlock::default() });
    }
    Ok(layout)
}

impl Layout<'_> {
    /// Notes the prose that is not a mere label.
    pub fn note_skipped(&self, source: &Source) {
        const MOST: usize = 3;
        let is_label = |prose: &str| label::exact_role(prose).is_some() && self.blocks.len() > 1;
        let mut skipped = self.prose.iter().filter(|prose| !is_label(prose));
        let first_row = offset(source.text(), self.blocks[0].rows[0]);
        for prose in skipped.by_ref().take(MOST) {
            let kind = match prose.starts_with('#') {
                true => "comment",
                false if offset(source.text(), prose) < first_row => "title",
                false => "text",
            };
            source.note(prose, format!("skipped the {kind} {}", quote(prose)));
        }
        if let Some(next) = skipped.next() {
            source.note(next, "skipped this and all further text around the cells");
        }
    }
}

#[derive(Default)]
struct Tokeniser<'a, 's> {
    text: &'a str,
    shape: Option<&'s Shape>,
    layout: Layout<'a>,
    /// The offset up to which a list of several lines has been taken.
    done: usize,
    /// The offset up to which no open bracket is closed. It keeps the search for them linear.
    unclosed_until: usize,
    /// The prose since the last row, which makes the next row begin a block.
    label: Option<&'a str>,
    is_after_break: bool,
}

impl<'a> Tokeniser<'a, '_> {
    fn line(&mut self, line: &'a str) {
        let content = uncommented(line);
        let comment = line[content.len()..].trim_end();
        if content.chars().all(is_space) || self.is_rule(content) {
            self.is_after_break = true;
            if self.is_rule(content) {
                // The empty header of a Markdown table.
                self.drop_empty_block();
            }
            if !label::roles(comment).is_empty() && label::terms(comment).len() <= 3 {
                return self.prose(comment);
            }
            self.layout.prose.extend(Some(comment).filter(|comment| !comment.is_empty()));
            return;
        }
        let whole = self.with_rest_of_list(content);
        self.content(whole);
        if whole.len() == content.len() {
            self.remark(comment);
        } else if let Some(at) = whole.find('#') {
            self.layout.prose.extend(raw_lines(&whole[at..]).next());
        }
    }

    /// A line of a drawn frame. Under a packed row of its own length, `---` is three blanks.
    fn is_rule(&self, line: &str) -> bool {
        let packed_above = self.last_row().and_then(|row| words(row).exactly_one().ok());
        is_rule(line) && packed_above.is_none_or(|row| row.len() != line.trim().len())
    }

    /// Extends a line that opens a list to the end of the line that closes it.
    fn with_rest_of_list(&mut self, line: &'a str) -> &'a str {
        let list = segments(line).last().unwrap_or(line);
        let (start, mut open) = (offset(self.text, line), open_brackets(list));
        if open <= 0 || start < self.unclosed_until {
            return line;
        }
        let mut last = line;
        for next in raw_lines(&self.text[start..]).skip(1).map(uncommented) {
            let cells = segments(next).next().unwrap_or(next);
            let ends_list = cells.len() < next.len();
            if ends_list && !cells.contains(is_closing) {
                break;
            }
            (last, open) = (next, open + open_brackets(cells));
            if open <= 0 || ends_list {
                self.done = offset(self.text, next) + next.len() + 1;
                return span(self.text, line, next);
            }
        }
        self.unclosed_until = offset(self.text, last) + last.len();
        line
    }

    fn content(&mut self, line: &'a str) {
        let segments = segments(line).take(MAX_CELLS).collect_vec();
        if let [only] = segments[..] {
            if words(only).next().is_none() && only.contains(|c| is_opening(c) || is_closing(c)) {
                self.is_after_break = true;
            } else if self.is_title(only) {
                self.prose(only);
            } else {
                self.row(only);
            }
            return;
        }
        let mut rest = line;
        for segment in segments {
            let (before, after) = around(rest, segment);
            let Some(row) = self.row_in(segment, before, after) else { continue };
            // A word among cells is a faulty cell, and must not cut the board short.
            let next = self::segments(after).nth(1).filter(|it| words(it).nth(1).is_some());
            let word = next.map(|next| around(after, next).0);
            if word.is_some_and(|it| is_one_word(it) && label::roles(it).is_empty()) {
                break;
            }
            if is_row_label(before) {
                self.layout.prose.push(before.trim());
            } else {
                self.prose(before);
            }
            self.row(row);
            rest = after;
        }
        let has_rows = rest.len() < line.len();
        let is_labelled = line.contains([':', '='])
            && line.contains(char::is_alphabetic)
            && self::segments(line).all(is_short_list);
        if self.is_letters(line) {
            self.row(line);
        } else if !title::is_title(rest)
            && !is_labelled
            && !is_moves(rest)
            && words(rest).nth(1).is_some()
        {
            self.row(rest);
        } else if has_rows && label::exact_role(rest).is_some() && rest.trim_end().ends_with(':') {
            self.prose(rest);
        } else if has_rows {
            self.remark(rest);
        } else {
            self.prose(line);
        }
    }

    /// The cells of `segment`, if they are a board or a row. `before` and `after` are prose.
    fn row_in(&self, segment: &'a str, before: &str, after: &str) -> Option<&'a str> {
        // The parentheses of a call, as in `array([[1, 2], [3, 0]])`, are no axis.
        let is_call = before.ends_with(char::is_alphanumeric);
        let mut row =
            trim_to_balance(segment.strip_prefix('(').filter(|_| is_call).unwrap_or(segment));
        let ends_sentence = row.strip_suffix(['.', '?', '!']).map(trim_to_balance);
        if let Some(cells) =
            ends_sentence.filter(|it| it.ends_with(is_closing) || self.is_board(it))
        {
            row = cells;
        }
        let count = words(row).take(MAX_CELLS).count();
        let is_packed = count == 1 && words(row).all(|word| word.len() >= 3);
        // Only the end of a long text can be this row's label.
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(200))..];
        let is_assigned = before.trim_end_matches(is_space).ends_with([':', '=']);
        let label = before.rsplit([',', '.']).find(|part| part.contains(char::is_alphabetic));
        let label = label.unwrap_or(before);
        let is_row = if count < 2 && !is_packed {
            false
        } else if is_assigned && (label::exact_role(label).is_some() || is_row_label(before)) {
            true
        } else if count >= 4 && (is_assigned || row.starts_with(is_opening)) {
            let is_list = row.starts_with(is_opening) || words(row).any(cell::is_blank);
            (is_list && !is_moves(label)) || self.is_board(row)
        } else {
            let is_at_edge = before.chars().all(is_space) || (is_assigned && after.is_empty());
            let is_size = words(row).nth(1).is_some_and(|it| it == "x")
                && cell::sides(&row.replace(' ', "")).is_some();
            let continues = |other: &str| !is_packed && words(other).count() == count;
            let is_by_rows =
                self.last_row().is_some_and(continues) || continues(self.line_after(segment));
            (is_at_edge && is_by_rows && !is_size && !is_moves(label)) || self.is_board(row)
        };
        is_row.then_some(row)
    }

    /// Whether `text` is an ordinary board by itself. Four digits could be a year, so it takes six.
    fn is_board(&self, text: &str) -> bool {
        if text.len() < 6 {
            return false;
        }
        let read = |shape| board::read(&Source::new(text), &[text], shape, None);
        let board = read(None).or_else(|_| read(self.shape));
        board.is_ok_and(|board| cell::is_ordinary(&board.words))
    }

    /// For a line without prose: whether it is column letters or a decoration, and no row.
    fn is_title(&self, line: &str) -> bool {
        let is_row =
            line.contains(|c| c == '/' || is_opening(c)) || is_rule(line) || self.is_letters(line);
        !is_row && title::is_title(line) && !self.is_board(line)
    }

    /// Whether a line that looks like a title is a row of letter tiles, by the rows beside it.
    fn is_letters(&self, line: &str) -> bool {
        let widths = |line: &str| words(line).map(|word| word.chars().count()).collect_vec();
        let is_alike = |other: &str| {
            widths(other) == widths(line) && !other.contains(|c| matches!(c, '1'..='9'))
        };
        let is_spelled_out = words(line).nth(1).is_none() || words(line).all(|it| !is_prose(it));
        line.contains(|c: char| c.is_ascii_alphabetic())
            && !line.contains([':', '='])
            && is_spelled_out
            && label::roles(line).is_empty()
            && (self.last_row().is_some_and(is_alike) || is_alike(self.line_after(line)))
    }

    /// The row before this line, unless prose came between.
    fn last_row(&self) -> Option<&'a str> {
        self.layout.blocks.last().filter(|_| self.label.is_none())?.rows.last().copied()
    }

    /// The next line that is neither empty nor a rule, if it is near.
    fn line_after(&self, part: &str) -> &'a str {
        let rest = &self.text[offset(self.text, part) + part.len()..];
        let near = &rest[..rest.floor_char_boundary(1000)];
        let mut lines = raw_lines(near).skip(1).map(uncommented);
        let line = lines.find(|line| words(line).next().is_some() && !is_rule(line));
        line.filter(|line| words(line).nth(1).is_none() || !words(line).any(is_prose))
            .unwrap_or_default()
    }

    fn row(&mut self, row: &'a str) {
        if self.label.is_some() && words(row).next().is_none() {
            // An empty row of a spreadsheet, between a title and the board.
            return;
        }
        if self.label.is_some() || self.layout.blocks.is_empty() {
            let label = self.label.take();
            let roles = label.map(label::roles).unwrap_or_default();
            self.layout.blocks.push(TextBlock { label, roles, ..TextBlock::default() });
        }
        let Some(block) = self.layout.blocks.last_mut() else { return };
        if std::mem::take(&mut self.is_after_break) && !block.rows.is_empty() {
            block.breaks.push(block.rows.len());
        }
        block.rows.push(row);
    }

    fn prose(&mut self, prose: &'a str) {
        if words(prose).next().is_none() {
            return;
        }
        let prose = prose.trim_start_matches(is_divider).trim_end_matches(is_space);
        self.layout.prose.push(prose);
        // A short label outlasts the column letters or the fence that may follow it.
        let is_kept =
            self.label.and_then(label::exact_role).is_some() && label::roles(prose).is_empty();
        if !is_kept {
            self.label = Some(prose);
        }
        self.drop_empty_block();
    }

    fn drop_empty_block(&mut self) {
        self.layout.blocks.pop_if(|block| block.rows.iter().all(|row| words(row).next().is_none()));
    }

    /// Prose after a row on its line. It does not end the block.
    fn remark(&mut self, remark: &'a str) {
        if !remark.contains(char::is_alphanumeric) {
            return;
        }
        self.layout.prose.push(remark.trim_start_matches(is_divider).trim_end());
        if let (None, Some(block)) = (self.label, self.layout.blocks.last_mut()) {
            block
                .roles
                .extend(label::exact_role(remark).filter(|role| !block.roles.contains(role)));
        }
    }
}

pub(super) fn is_rule(line: &str) -> bool {
    let is_drawn = |c| matches!(c, '-' | '+' | '=' | '|' | ':' | '_' | '~' | '*') || is_space(c);
    line.chars().all(is_drawn)
        && ["---", "+-", "==", "|-", ":-", "____"].iter().any(|it| line.contains(it))
}

pub(super) fn is_prose(word: &str) -> bool {
    let is_letter_tiles = || {
        (6..=36).contains(&word.len()) && cell::is_ordinary(&cell::characters(word).collect_vec())
    };
    let is_hyphenated_row = || word.split('-').all(|part| cell::parse(part).is_some());
    title::is_word(word)
        && !label::is_in(BLANK_WORDS, &word.to_ascii_lowercase())
        && !is_letter_tiles()
        && !is_hyphenated_row()
}

/// The parts of `text` between its words of prose, colons and equals signs. Comments are ignored,
/// and the colon of `4x4:` belongs to its board.
fn segments(text: &str) -> impl Iterator<Item = &str> {
    let pieces = raw_lines(text).map(uncommented).flat_map(|line| line.split_inclusive(is_divider));
    let mut is_after_slash = false;
    let cuts = pieces.flat_map(move |piece| {
        let word = piece.trim_end_matches(is_divider);
        let sign = &piece[word.len()..];
        let is_cut = sign == "=" || (sign == ":" && cell::sides(word).is_none());
        // Capitals between slashes are rows of letter tiles.
        let is_by_slash = std::mem::replace(&mut is_after_slash, sign == "/") || sign == "/";
        let is_prose = is_prose(word) && (!is_by_slash || word.contains(char::is_lowercase));
        [is_prose.then_some(word), is_cut.then_some(sign)].into_iter().flatten()
    });
    let mut start = 0;
    cuts.chain([end_of(text)]).map(move |cut| {
        let segment = &text[start..offset(text, cut)];
        start = offset(text, cut) + cut.len();
        segment
    })
}

/// What comes before and after `part` in `text`.
fn around<'a>(text: &'a str, part: &str) -> (&'a str, &'a str) {
    let (before, rest) = text.split_at(offset(text, part));
    (before, &rest[part.len()..])
}

/// `Row 2:`, or the `2:` of a numbered row.
fn is_row_label(prose: &str) -> bool {
    let is_row = |term: &String| label::is_in("row line r zeile fila 行", term);
    prose.len() < 20 && prose.contains([':', '=']) && label::terms(prose).iter().all(is_row)
}

fn is_one_word(prose: &str) -> bool {
    !prose.contains([':', '=']) && words(prose).exactly_one().is_ok()
}

fn is_short_list(segment: &str) -> bool {
    words(segment).nth(3).is_none()
}

fn is_moves(prose: &str) -> bool {
    label::mentions_moves(prose) && label::roles(prose).is_empty()
}
