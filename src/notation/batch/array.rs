//! A batch that is one JSON array.

use super::item::{Item, ItemReader};
use super::lines::Line;
use crate::notation::json;

use crate::notation::record::{Record, Value};
use crate::notation::source::{Source, offset};

pub(super) struct Array {
    text: String,
    /// The offset of the next element, and the line there.
    next: (usize, u64),
    taken: u64,
}

impl Array {
    /// The array in `line`, if it is a list of puzzles rather than the rows of one board.
    pub fn new(line: &Line, reader: &ItemReader) -> Option<Self> {
        let text = &*line.text;
        let elements = json::elements(text)?;
        let (first, rest) = json::next_value(elements)?;
        let is_puzzle = |json| reader.is_puzzle(&json::value(json).text);
        let is_second_puzzle = json::next_value(rest).is_some_and(|(second, _)| is_puzzle(second));
        let is_list = first.starts_with('{')
            || (is_puzzle(first)
                && (is_second_puzzle || !reader.is_puzzle(text))
                && first.len() > 4);
        let start = offset(text, elements);
        let number = line.number + text[..start].matches('\n').count() as u64;
        is_list.then(|| Self { text: text.to_owned(), next: (start, number), taken: 0 })
    }

    /// The default id is the place in the array, since all elements may be on one line.
    pub fn next_item(&mut self, reader: &ItemReader) -> Option<Item> {
        let (start, number) = self.next;
        let (element, rest) = json::next_value(&self.text[start..])?;
        let line_of =
            |part| number + self.text[start..offset(&self.text, part)].matches('\n').count() as u64;
        self.next = (offset(&self.text, rest), line_of(rest));
        self.taken += 1;
        let source = Source::new(element).starting_on_line(line_of(element));
        let board = || Record { start: Some(json::value(element)), ..Record::default() };
        let mut record = reader.object(&source).unwrap_or_else(board);
        record.id.get_or_insert(Value { span: element, text: self.taken.to_string().into() });
        Some(reader.read(&source, record))
    }
}
