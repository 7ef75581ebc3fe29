//! Nodes that may stand inside a line: scalars, aliases, `[…]` and `{…}`.

use super::tree::Id;
use super::{Indent, Kind, Parser, Result};
use crate::yaml::ErrorKind;

impl Parser<'_> {
    /// Whether [`Self::inline_content`] would find something.
    pub(super) fn at_inline_content(&self) -> bool {
        let cursor = &self.cursor;
        match cursor.peek() {
            b']' | b'}' | b',' | b'&' | b'!' => false,
            b'|' | b'>' => cursor.flow_depth > 0,
            b'?' | b':' if cursor.flow_depth > 0 => false,
            b'-' | b'?' | b':' if cursor.is_separation(cursor.at + 1) => false,
            _ => !cursor.at_document_end(),
        }
    }

    /// Parses a scalar, alias or flow collection, if one starts here.
    pub(super) fn inline_content(&mut self, indent: Indent) -> Result<Option<Id>> {
        if !self.at_inline_content() {
            return Ok(None);
        }
        self.cursor.entry_allowed = false;
        let node = match self.cursor.peek() {
            b'[' => self.flow_collection(indent, b']')?,
            b'{' => self.flow_collection(indent, b'}')?,
            b'\'' | b'"' => self.quoted_scalar()?,
            b'*' => self.alias()?,
            b'|' | b'>' | b'%' | b'@' | b'`' => return Err(ErrorKind::ReservedCharacter.at(self.cursor.at)),
            _ => self.plain_scalar(indent)?,
        };
        Ok(Some(node))
    }

    fn flow_collection(&mut self, indent: Indent, close: u8) -> Result<Id> {
        let (start, open) = (self.cursor.at, self.cursor.peek());
        let opened = self.enter()?;
        self.cursor.flow_depth += 1;
        self.cursor.at += 1;
        let mut separated = true;
        loop {
            self.cursor.skip_to_token()?;
            match self.cursor.peek() {
                _ if self.cursor.at_document_end() => return Err(ErrorKind::Unclosed(open.into()).at(start)),
                next if next == close => break,
                _ if separated => self.flow_entry(indent, close)?,
                b',' => self.cursor.at += 1,
                _ => return Err(ErrorKind::ExpectedSeparator(close.into()).at(self.cursor.at)),
            }
            separated = !separated;
        }
        self.cursor.flow_depth -= 1;
        self.cursor.at += 1;
        self.cursor.entry_allowed = false;
        let kind = if close == b']' { Kind::Sequence } else { Kind::Mapping };
        self.leave(opened, kind, start..self.cursor.at)
    }

    /// Adds one entry to the open collection. In a sequence, `key: value` is a mapping of its own.
    fn flow_entry(&mut self, indent: Indent, close: u8) -> Result<()> {
        let start = self.cursor.at;
        let explicit = self.cursor.peek() == b'?';
        let first =
            if explicit { self.flow_node_after_indicator(indent, close)? } else { self.flow_node(indent)? };
        self.cursor.skip_to_token()?;
        let has_value = self.cursor.peek() == b':' && (explicit || self.cursor.fits_implicit_key(start));
        if close == b']' && !explicit && !has_value {
            return self.builder.add(first);
        }
        let pair = self.builder.open();
        self.builder.add(first)?;
        let value = if has_value {
            self.flow_node_after_indicator(indent, close)?
        } else {
            self.builder.empty(self.cursor.at)
        };
        self.builder.add(value)?;
        if close == b']' {
            let mapping = self.builder.close(pair, Kind::Mapping, start..start)?;
            self.builder.add(mapping)?;
        }
        Ok(())
    }

    /// Parses the node after a `?` or `:`, which may be empty.
    fn flow_node_after_indicator(&mut self, indent: Indent, close: u8) -> Result<Id> {
        let is_key = self.cursor.peek() == b'?';
        self.cursor.at += 1;
        self.cursor.skip_to_token()?;
        let next = self.cursor.peek();
        if next == b',' || next == close || (is_key && next == b':') {
            return Ok(self.builder.empty(self.cursor.at));
        }
        self.flow_node(indent)
    }

    fn flow_node(&mut self, indent: Indent) -> Result<Id> {
        let properties = self.properties(true)?;
        let content = self.content_after(properties, indent)?;
        self.apply(properties, content)
    }
}
