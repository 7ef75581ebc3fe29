//! Scalars without quotes.

use std::borrow::Cow;

use super::cursor::{END, Gap};
use super::tree::Id;
use super::{Indent, Parser, Result, Style};
use crate::yaml::ErrorKind;

/// The bytes that may end a word, so that all others are passed over with one test.
static MAY_END_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let bytes = b" \t\r\n:,?[]{}\xC2\xE2";
    let mut index = 0;
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

impl<'a> Parser<'a> {
    /// Parses a plain scalar, which goes on over every following line that is indented past `indent`.
    pub(super) fn plain_scalar(&mut self, indent: Indent) -> Result<Id> {
        let (text, start) = (self.cursor.text, self.cursor.at);
        self.skip_word();
        let mut end = self.cursor.at;
        // Set once the scalar has a second line; until then it is a slice of the text.
        let mut folded: Option<String> = None;
        while self.cursor.is_separation(self.cursor.at) && self.cursor.peek() != END {
            let gap = self.gap_in_plain_scalar(indent)?;
            self.cursor.entry_allowed = gap.spans_lines();
            let word_start = self.cursor.at;
            let outdented = self.cursor.flow_depth == 0 && self.cursor.column() <= indent;
            if outdented || self.cursor.peek() == b'#' || self.cursor.at_document_marker() {
                break;
            }
            self.skip_word();
            if self.cursor.at == word_start {
                break;
            }
            self.cursor.entry_allowed = false;
            if gap.spans_lines() {
                let value = folded.get_or_insert_with(|| text[start..end].to_owned());
                gap.fold_into(value);
                value.push_str(&text[word_start..self.cursor.at]);
            } else if let Some(value) = &mut folded {
                value.push_str(&text[end..self.cursor.at]);
            }
            end = self.cursor.at;
        }
        let value = folded.map_or(Cow::Borrowed(&text[start..end]), Cow::Owned);
        Ok(self.builder.scalar(value, Style::Plain, start..end))
    }

    fn skip_word(&mut self) {
        let cursor = &mut self.cursor;
        loop {
            cursor.skip_while(|byte| !MAY_END_WORD[usize::from(byte)]);
            let ends = match cursor.peek() {
                b':' => cursor.is_separation(cursor.at + 1),
                b',' | b'?' | b'[' | b']' | b'{' | b'}' => cursor.flow_depth > 0,
                _ => cursor.is_separation(cursor.at),
            };
            if ends {
                return;
            }
            cursor.at += 1;
        }
    }

    #[inline]
    fn gap_in_plain_scalar(&mut self, indent: Indent) -> Result<Gap<'a>> {
        let (cursor, mut gap) = (&mut self.cursor, Gap::default());
        loop {
            cursor.skip_while(|byte| byte == b' ');
            if cursor.peek() == b'\t' {
                if gap.spans_lines() && cursor.column() <= indent {
                    return Err(ErrorKind::TabIndentation.at(cursor.at));
                }
                cursor.at += 1;
            } else if let Some(line_break) = cursor.take_break() {
                gap.add_break(line_break);
            } else {
                return Ok(gap);
            }
        }
    }
}
