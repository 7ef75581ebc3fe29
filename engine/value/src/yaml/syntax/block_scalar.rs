//! Scalars after `|` and `>`.

use std::borrow::Cow;

use super::cursor::END;
use super::tree::Id;
use super::{Indent, Parser, Result, Style};
use crate::yaml::ErrorKind;

#[derive(Default)]
struct Header {
    /// `-` drops the last line break and `+` keeps the empty lines after it.
    chomping: Option<u8>,
    indentation: Option<Indent>,
}

impl Parser<'_> {
    pub(super) fn block_scalar(&mut self, parent: Indent) -> Result<Id> {
        let (start, folds) = (self.cursor.at, self.cursor.peek() == b'>');
        let header = self.block_header()?;
        let mut end = self.cursor.at;
        self.cursor.take_break();

        let declared = header.indentation.map(|extra| parent.max(0) + extra);
        let mut empty_lines = String::new();
        let deepest = self.skip_empty_lines(declared, &mut empty_lines)?;
        let indent = declared.unwrap_or(deepest.max(parent + 1).max(1));

        let (mut value, mut line_break, mut previous_indented) = (String::new(), "", false);
        while self.cursor.column() == indent && self.cursor.peek() != END {
            let indented = matches!(self.cursor.peek(), b' ' | b'\t');
            if !folds || line_break != "\n" || indented || previous_indented {
                value.push_str(line_break);
            } else if empty_lines.is_empty() {
                value.push(' ');
            }
            value.extend(empty_lines.drain(..));
            previous_indented = indented;

            let line_start = self.cursor.at;
            self.cursor.skip_to_line_end();
            end = self.cursor.at;
            value.push_str(&self.cursor.text[line_start..end]);
            line_break = self.cursor.take_break().unwrap_or_default();
            self.skip_empty_lines(Some(indent), &mut empty_lines)?;
        }
        match header.chomping {
            Some(b'+') => value.extend([line_break, &empty_lines]),
            Some(_) => {}
            None => value.push_str(line_break),
        }
        self.cursor.entry_allowed = true;
        Ok(self.builder.scalar(Cow::Owned(value), Style::Block, start..end))
    }

    fn block_header(&mut self) -> Result<Header> {
        let (cursor, mut header) = (&mut self.cursor, Header::default());
        loop {
            cursor.at += 1;
            match cursor.peek() {
                sign @ (b'+' | b'-') if header.chomping.is_none() => header.chomping = Some(sign),
                digit @ b'1'..=b'9' if header.indentation.is_none() => {
                    header.indentation = Some((digit - b'0').into());
                }
                _ => break,
            }
        }
        cursor.skip_blanks();
        if cursor.peek() == b'#' {
            cursor.skip_to_line_end();
        }
        if cursor.is_separation(cursor.at) {
            Ok(header)
        } else {
            Err(ErrorKind::InvalidBlockHeader.at(cursor.at))
        }
    }

    /// Passes empty lines and the indentation of the next, and returns the deepest indentation among them.
    fn skip_empty_lines(&mut self, indent: Option<Indent>, breaks: &mut String) -> Result<Indent> {
        let (cursor, indent, mut deepest) = (&mut self.cursor, indent.unwrap_or(Indent::MAX), 0);
        loop {
            while cursor.column() < indent && cursor.peek() == b' ' {
                cursor.at += 1;
            }
            deepest = deepest.max(cursor.column());
            if cursor.column() < indent && cursor.peek() == b'\t' {
                return Err(ErrorKind::TabIndentation.at(cursor.at));
            }
            match cursor.take_break() {
                Some(line_break) => breaks.push_str(line_break),
                None => return Ok(deepest),
            }
        }
    }
}
