//! Scalars in single or double quotes.

use std::borrow::Cow;

use super::cursor::{END, Gap};
use super::tree::Id;
use super::{Parser, Result, Style};
use crate::yaml::ErrorKind;

impl<'a> Parser<'a> {
    pub(super) fn quoted_scalar(&mut self) -> Result<Id> {
        let (text, start, quote) = (self.cursor.text, self.cursor.at, self.cursor.peek());
        let style = if quote == b'"' { Style::DoubleQuoted } else { Style::SingleQuoted };
        self.cursor.at += 1;
        let mut value = String::new();
        // The text from here to the cursor is part of the value as it stands.
        let mut verbatim = self.cursor.at;
        loop {
            self.cursor
                .skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\r' | b'\n' | 0xC2 | 0xE2));
            let at = self.cursor.at;
            match self.cursor.peek() {
                END => return Err(ErrorKind::Unclosed(quote.into()).at(start)),
                b'\'' if self.cursor.byte(at + 1) == b'\'' => {
                    value.push_str(&text[verbatim..=at]);
                    self.cursor.at += 2;
                }
                b'\'' | b'"' => break,
                b'\\' if style == Style::DoubleQuoted => {
                    value.push_str(&text[verbatim..at]);
                    self.cursor.at += 1;
                    if self.cursor.take_break().is_some() {
                        self.fold_lines(Gap::after_escaped_break(), &mut value, start)?;
                    } else {
                        value.push(self.escape().ok_or(ErrorKind::InvalidEscape.at(at))?);
                    }
                }
                _ if self.cursor.break_length(at) > 0 => {
                    value.push_str(text[verbatim..at].trim_end_matches([' ', '\t']));
                    self.fold_lines(Gap::default(), &mut value, start)?;
                }
                _ => {
                    self.cursor.at += 1;
                    continue;
                }
            }
            verbatim = self.cursor.at;
        }
        let tail = &text[verbatim..self.cursor.at];
        self.cursor.at += 1;
        let value = if value.is_empty() { Cow::Borrowed(tail) } else { Cow::Owned(value + tail) };
        Ok(self.builder.scalar(value, style, start..self.cursor.at))
    }

    fn fold_lines(&mut self, mut gap: Gap<'a>, value: &mut String, quote_at: usize) -> Result<()> {
        loop {
            self.cursor.skip_blanks();
            let Some(line_break) = self.cursor.take_break() else { break };
            gap.add_break(line_break);
        }
        if self.cursor.at_document_marker() {
            return Err(ErrorKind::Unclosed(self.cursor.byte(quote_at).into()).at(quote_at));
        }
        gap.fold_into(value);
        Ok(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Option<char> {
        let letter = self.cursor.peek();
        self.cursor.at += 1;
        let mut hexadecimal = |digits: usize| {
            let digits = self.cursor.text.get(self.cursor.at..self.cursor.at + digits)?;
            self.cursor.at += digits.len();
            char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?)
        };
        Some(match letter {
            b'x' => hexadecimal(2)?,
            b'u' => hexadecimal(4)?,
            b'U' => hexadecimal(8)?,
            b' ' | b'\t' | b'\'' => letter.into(),
            _ => crate::yaml::emit::ESCAPES.iter().find(|(_, name)| *name == char::from(letter))?.0,
        })
    }
}
