use super::cursor::{Cursor, END};
use super::tree::Builder;
use super::{Parser, Result, Tree};
use crate::yaml::ErrorKind;

/// Parses the first document of a text. Like go-yaml, it reads no further than the root node.
pub fn parse(text: &str) -> Result<Tree<'_>> {
    if u32::try_from(text.len()).is_err() {
        return Err(ErrorKind::TooLarge.at(0));
    }
    if let Some(offset) = find_control_character(text) {
        return Err(ErrorKind::ControlCharacter.at(offset));
    }
    let mut parser = Parser {
        cursor: Cursor::new(text),
        builder: Builder::for_text(text),
        anchors: Default::default(),
        tag_handles: Vec::new(),
        depth: 0,
    };
    parser.prologue()?;
    let root = parser.block_node(-1, false)?;
    let ignored_from = parser.epilogue()?;
    Ok(parser.builder.finish(root, ignored_from))
}

/// Whether a text is only printable ASCII and line feeds.
pub(in crate::yaml) fn is_plain_ascii(text: &str) -> bool {
    // No early exit and no branch, so that the usual all-ASCII text is checked many bytes at a time.
    let unusual = |byte: u8| (byte < b' ') & (byte != b'\n') | (byte >= 0x7F);
    !text.bytes().fold(false, |found, byte| found | unusual(byte))
}

fn find_control_character(text: &str) -> Option<usize> {
    if is_plain_ascii(text) {
        return None;
    }
    text.find(|c: char| {
        (c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}'))
            || matches!(c, '\u{fffe}' | '\u{ffff}')
    })
}

impl Parser<'_> {
    /// Reads the directives and the `---` before the root node.
    fn prologue(&mut self) -> Result<()> {
        let mut directive = None;
        loop {
            self.cursor.skip_to_token()?;
            if self.cursor.column() != 0 || self.cursor.peek() != b'%' {
                break;
            }
            directive = Some(self.cursor.at);
            self.directive()?;
        }
        if self.cursor.at_marker("---") {
            self.cursor.at += 3;
            self.cursor.entry_allowed = false;
            return Ok(());
        }
        match directive {
            Some(start) => Err(ErrorKind::InvalidDirective.at(start)),
            None if self.cursor.at_marker("...") || matches!(self.cursor.peek(), b']' | b'}' | b',') => {
                Err(ErrorKind::ExpectedValue.at(self.cursor.at))
            }
            None => Ok(()),
        }
    }

    fn directive(&mut self) -> Result<()> {
        let start = self.cursor.at;
        self.cursor.skip_to_line_end();
        let line = &self.cursor.text[start..self.cursor.at];
        let words: Vec<_> = line.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        match words[..] {
            ["%YAML", "1.1"] => {}
            ["%TAG", handle, prefix] if handle.starts_with('!') && handle.ends_with('!') => {
                self.tag_handles.push((handle, prefix));
            }
            _ => return Err(ErrorKind::InvalidDirective.at(start)),
        }
        Ok(())
    }

    /// Finds text after the root node. go-yaml looks one token into it, and fails if that is malformed.
    fn epilogue(&mut self) -> Result<Option<usize>> {
        self.cursor.skip_to_token()?;
        if self.cursor.at_document_marker() {
            while self.cursor.at_document_marker() {
                self.cursor.at += 3;
                self.cursor.entry_allowed = false;
                if self.cursor.skip_to_token().is_err() {
                    break;
                }
            }
            return Ok((self.cursor.peek() != END).then_some(self.cursor.at));
        }
        let start = self.cursor.at;
        let may_be_key = self.cursor.entry_allowed;
        match self.cursor.peek() {
            END => return Ok(None),
            b'%' if self.cursor.column() == 0 => self.directive()?,
            b'-' | b'?' | b':' if self.cursor.is_separation(start + 1) => self.require_entry_allowed()?,
            b'|' | b'>' => _ = self.block_scalar(-1)?,
            b'[' | b']' | b'{' | b'}' | b',' => {}
            b'&' | b'*' => _ = self.anchor_name()?,
            b'!' => _ = self.tag()?,
            _ => {
                self.inline_content(-1)?;
                if may_be_key && self.cursor.fits_implicit_key(start) {
                    self.cursor.skip_to_token()?;
                }
            }
        }
        Ok(Some(start))
    }
}
