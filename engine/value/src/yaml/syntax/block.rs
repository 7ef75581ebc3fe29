//! Collections that are laid out by indentation.

use super::properties::Properties;
use super::tree::Id;
use super::{Indent, Kind, Parser, Result};
use crate::limits::MAX_DEPTH;
use crate::yaml::{Error, ErrorKind};

impl Parser<'_> {
    /// Parses the node after a `-`, `?` or `:` of the collection at `parent`; it may be empty.
    ///
    /// In a mapping, a sequence may stand at the mapping's own indentation.
    pub(super) fn block_node(&mut self, parent: Indent, in_mapping: bool) -> Result<Id> {
        let empty_at = self.cursor.at;
        // Properties on a line of their own belong to the whole node, not to its first key.
        let mut outer = Properties::default();
        let node = loop {
            self.cursor.skip_to_token()?;
            let (start, column) = (self.cursor.at, self.cursor.column());
            if column < parent || self.cursor.at_document_end() {
                break self.builder.empty(empty_at);
            }
            if matches!(self.cursor.peek(), b'|' | b'>') {
                break self.block_scalar(parent)?;
            }
            if self.cursor.at_indicator(b'-') && (column > parent || in_mapping) {
                break self.block_sequence(column == parent)?;
            }
            if column == parent && self.cursor.entry_allowed {
                break self.builder.empty(empty_at);
            }
            if self.cursor.at_indicator(b'?') {
                self.require_entry_allowed()?;
                break self.block_mapping(start, column, None)?;
            }

            let may_be_key = self.cursor.entry_allowed;
            let own = self.properties(false)?;
            if own.any() && (self.cursor.line_start > start || matches!(self.cursor.peek(), b'|' | b'>')) {
                outer = outer.and(own, start)?;
                continue;
            }
            let content = self.content_after(own, parent)?;
            if self.at_colon()? {
                if !may_be_key || !self.cursor.fits_implicit_key(start) {
                    return Err(ErrorKind::MisplacedColon.at(self.cursor.at));
                }
                let key = self.apply(own, content)?;
                break self.block_mapping(start, column, Some(key))?;
            }
            outer = outer.and(own, start)?;
            break content;
        };
        self.apply(outer, node)
    }

    /// A scalar, alias or flow collection; only properties may stand without one.
    pub(super) fn content_after(&mut self, properties: Properties, indent: Indent) -> Result<Id> {
        match self.inline_content(indent)? {
            Some(content) => Ok(content),
            None if properties.any() => Ok(self.builder.empty(self.cursor.at)),
            None => Err(self.unexpected(ErrorKind::ExpectedValue)),
        }
    }

    /// Moves to the next token, and says whether it is a `:` that belongs to the node just parsed.
    fn at_colon(&mut self) -> Result<bool> {
        if self.cursor.peek() != b':' {
            self.cursor.skip_to_token()?;
        }
        Ok(!self.cursor.entry_allowed && self.cursor.at_indicator(b':'))
    }

    fn block_sequence(&mut self, level_with_keys: bool) -> Result<Id> {
        let (start, indent) = (self.cursor.at, self.cursor.column());
        let opened = self.enter()?;
        loop {
            self.require_entry_allowed()?;
            self.cursor.at += 1;
            let item = self.block_node(indent, false)?;
            self.builder.add(item)?;
            if self.collection_ends(indent)? {
                break;
            }
            if self.cursor.column() != indent || !self.cursor.at_indicator(b'-') {
                if level_with_keys {
                    break;
                }
                return Err(self.unexpected(ErrorKind::ExpectedItem));
            }
        }
        self.leave(opened, Kind::Sequence, start..start + 1)
    }

    /// Parses a mapping from its `?`, or from the `:` after a first key that is already parsed.
    fn block_mapping(&mut self, start: usize, indent: Indent, mut first_key: Option<Id>) -> Result<Id> {
        let opened = self.enter()?;
        loop {
            if first_key.is_none() && self.cursor.at_indicator(b'?') {
                self.explicit_entry(indent)?;
            } else {
                let key = first_key.take().map_or_else(|| self.implicit_key(indent), Ok)?;
                self.builder.add(key)?;
                self.cursor.at += 1;
                self.cursor.entry_allowed = false;
                let value = self.block_node(indent, true)?;
                self.builder.add(value)?;
            }
            if self.collection_ends(indent)? {
                return self.leave(opened, Kind::Mapping, start..start + 1);
            }
            if self.cursor.column() != indent || !self.cursor.entry_allowed {
                return Err(self.unexpected(ErrorKind::ExpectedKey));
            }
        }
    }

    fn implicit_key(&mut self, indent: Indent) -> Result<Id> {
        let start = self.cursor.at;
        let properties = self.properties(false)?;
        if !properties.any() && !self.at_inline_content() {
            return Err(self.unexpected(ErrorKind::ExpectedKey));
        }
        let key = self.content_after(properties, indent)?;
        if !self.at_colon()? || !self.cursor.fits_implicit_key(start) {
            return Err(ErrorKind::ExpectedColon.at(start));
        }
        self.apply(properties, key)
    }

    fn explicit_entry(&mut self, indent: Indent) -> Result<()> {
        self.cursor.at += 1;
        let key = self.block_node(indent, true)?;
        self.builder.add(key)?;
        self.cursor.skip_to_token()?;
        let value = if self.cursor.column() == indent && self.cursor.at_indicator(b':') {
            self.require_entry_allowed()?;
            self.cursor.at += 1;
            self.block_node(indent, true)?
        } else {
            self.builder.empty(self.builder.span(key).end)
        };
        self.builder.add(value)
    }

    fn collection_ends(&mut self, indent: Indent) -> Result<bool> {
        self.cursor.skip_to_token()?;
        Ok(self.cursor.column() < indent || self.cursor.at_document_end())
    }

    pub(super) fn require_entry_allowed(&self) -> Result<()> {
        if self.cursor.entry_allowed { Ok(()) } else { Err(self.unexpected(ErrorKind::MisplacedEntry)) }
    }

    /// The error for a token that does not belong: a stray `:` says more than what was expected.
    fn unexpected(&self, expected: ErrorKind) -> Error {
        let stray_colon = self.cursor.at_indicator(b':') && !self.cursor.entry_allowed;
        (if stray_colon { ErrorKind::MisplacedColon } else { expected }).at(self.cursor.at)
    }

    /// Opens a collection.
    pub(super) fn enter(&mut self) -> Result<usize> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(ErrorKind::TooDeep.at(self.cursor.at));
        }
        Ok(self.builder.open())
    }

    /// Closes the collection that [`Self::enter`] opened.
    pub(super) fn leave(
        &mut self,
        opened: usize,
        kind: Kind<'static>,
        span: std::ops::Range<usize>,
    ) -> Result<Id> {
        self.depth -= 1;
        self.builder.close(opened, kind, span)
    }
}
