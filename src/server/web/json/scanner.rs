//! Finds the end of a JSON object without parsing it, and says how much memory parsing will take.

use crate::server::web::limits::{LIST_BYTES, MESSAGE_BYTES, TEXT_COPIES, VALUE_BYTES};

/// An error quotes an unprintable character as an escape of up to this length.
const ESCAPE_BYTES: u64 = 6;

#[derive(Default)]
pub(super) struct Scanner {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
    memory: u64,
}

impl Scanner {
    /// Reads up to the bracket that closes the outermost one, and returns how many bytes that was.
    /// If `bytes` end first, the next call goes on from there. Only the parser checks the syntax.
    pub fn scan(&mut self, bytes: &[u8]) -> Option<usize> {
        bytes.iter().position(|&byte| self.closes(byte)).map(|index| index + 1)
    }

    /// An upper estimate of the memory that it takes to translate what was scanned.
    pub fn memory(&self) -> u64 {
        self.memory
    }

    fn closes(&mut self, byte: u8) -> bool {
        self.memory += TEXT_COPIES;
        if self.in_string {
            if byte >= 0x7f || self.is_escaped {
                self.memory += TEXT_COPIES * ESCAPE_BYTES / 2;
            }
            self.in_string = self.is_escaped || byte != b'"';
            self.is_escaped = !self.is_escaped && byte == b'\\';
            return false;
        }
        match byte {
            b'"' => self.in_string = true,
            b',' => self.memory += VALUE_BYTES,
            b'{' | b'[' => {
                self.depth += 1;
                self.memory += if byte == b'{' { MESSAGE_BYTES } else { LIST_BYTES };
            }
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_is_found_wherever_the_text_is_cut() {
        let object = br#" {"a": ["}", "\"}", "\\"], "b": {}}"#;
        let text = [&object[..], b"\n{}"].concat();
        for cut in 0..object.len() {
            let mut scanner = Scanner::default();
            assert_eq!(scanner.scan(&text[..cut]), None);
            assert_eq!(scanner.scan(&text[cut..]), Some(object.len() - cut));
        }
    }
}
