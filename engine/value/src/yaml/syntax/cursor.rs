use super::{Indent, Result};
use crate::yaml::ErrorKind;

/// What [`Cursor::peek`] gives at the end. The text itself holds no NUL: that is checked first.
pub(super) const END: u8 = 0;

/// A position in the text, and what lies between tokens: spaces, comments and line breaks.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub line_start: usize,
    /// Whether a key or a block entry could start here: at the start of a line, or after `-` or `?`.
    pub entry_allowed: bool,
    pub flow_depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        Self { text, at, line_start: at, entry_allowed: true, flow_depth: 0 }
    }

    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(END)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    /// Counted in bytes, which is exact wherever it matters: only ASCII can come before a block entry.
    #[inline]
    pub fn column(&self) -> Indent {
        (self.at - self.line_start) as Indent
    }

    /// The length of the line break at a position, or 0. NEL, LS and PS are breaks too.
    #[inline]
    pub fn break_length(&self, at: usize) -> usize {
        match self.byte(at) {
            b'\n' => 1,
            b'\r' => 1 + usize::from(self.byte(at + 1) == b'\n'),
            0xC2 if self.byte(at + 1) == 0x85 => 2,
            0xE2 if self.byte(at + 1) == 0x80 && matches!(self.byte(at + 2), 0xA8 | 0xA9) => 3,
            _ => 0,
        }
    }

    /// Whether a space, a tab, a line break or the end is at a position.
    #[inline]
    pub fn is_separation(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\t' | END) || self.break_length(at) > 0
    }

    /// Whether the next token is `indicator` on its own, as in `- item`.
    #[inline]
    pub fn at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && self.is_separation(self.at + 1)
    }

    /// Whether a line starts here with `marker` (`---` or `...`) on its own.
    pub fn at_marker(&self, marker: &str) -> bool {
        self.at == self.line_start
            && self.text[self.at..].starts_with(marker)
            && self.is_separation(self.at + 3)
    }

    #[inline]
    pub fn at_document_marker(&self) -> bool {
        match self.peek() {
            b'-' => self.at_marker("---"),
            b'.' => self.at_marker("..."),
            _ => false,
        }
    }

    /// Whether the next token ends every open collection.
    #[inline]
    pub fn at_document_end(&self) -> bool {
        self.peek() == END || (self.column() == 0 && (self.peek() == b'%' || self.at_document_marker()))
    }

    /// Steps over a line break and returns it as it appears in a value.
    #[inline]
    pub fn take_break(&mut self) -> Option<&'a str> {
        let length = self.break_length(self.at);
        if length == 0 {
            return None;
        }
        self.at += length;
        self.line_start = self.at;
        Some(if length == 3 { &self.text[self.at - 3..self.at] } else { "\n" })
    }

    #[inline]
    pub fn skip_while(&mut self, matches: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|&byte| !matches(byte)).unwrap_or(rest.len());
    }

    #[inline]
    pub fn skip_blanks(&mut self) {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    pub fn skip_to_line_end(&mut self) {
        loop {
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | 0xC2 | 0xE2));
            if self.peek() == END || self.break_length(self.at) > 0 {
                return;
            }
            self.at += 1;
        }
    }

    /// Moves to the start of the next token.
    #[inline]
    pub fn skip_to_token(&mut self) -> Result<()> {
        loop {
            self.skip_while(|byte| byte == b' ');
            match self.peek() {
                b'\t' if self.flow_depth == 0 && self.entry_allowed => {
                    return Err(ErrorKind::TabIndentation.at(self.at));
                }
                b'\t' => self.at += 1,
                b'#' => self.skip_to_line_end(),
                _ if self.take_break().is_some() => self.entry_allowed |= self.flow_depth == 0,
                _ => return Ok(()),
            }
        }
    }

    /// Whether what began at `start` may be a key without a `?`: it must be on one line, and short.
    #[inline]
    pub fn fits_implicit_key(&self, start: usize) -> bool {
        const MAX_CHARACTERS: usize = 1024;
        start >= self.line_start
            && (self.at - start <= MAX_CHARACTERS
                || self.text[start..self.at].chars().nth(MAX_CHARACTERS).is_none())
    }
}

/// The white space between two words of a plain or quoted scalar.
#[derive(Default)]
pub(super) struct Gap<'a> {
    first_break: Option<&'a str>,
    later_breaks: String,
}

impl<'a> Gap<'a> {
    /// A gap that starts with an escaped line break, which leaves nothing behind.
    pub fn after_escaped_break() -> Self {
        Self { first_break: Some(""), later_breaks: String::new() }
    }

    pub fn add_break(&mut self, line_break: &'a str) {
        match self.first_break {
            None => self.first_break = Some(line_break),
            Some(_) => self.later_breaks.push_str(line_break),
        }
    }

    pub fn spans_lines(&self) -> bool {
        self.first_break.is_some()
    }

    /// Appends what the line breaks fold to: one alone is a space, and otherwise the first is dropped.
    pub fn fold_into(&self, value: &mut String) {
        match self.first_break {
            Some("\n") if self.later_breaks.is_empty() => value.push(' '),
            Some("\n") | None => {}
            Some(kept) => value.push_str(kept),
        }
        value.push_str(&self.later_breaks);
    }
}
