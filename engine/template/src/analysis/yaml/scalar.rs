//! Keys and values, and where their characters come from.

use super::content::Content;
use crate::Span;
use crate::analysis::Pattern;
use crate::analysis::text::{Literal, Text};
use crate::analysis::types::Types;

/// Where a character comes from.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Source {
    /// The address of its literal, which differs for each call of the template that holds it, and its offset.
    pub identity: (usize, usize),
    pub span: Span,
    /// The action that prints it, unless it is written in place.
    pub action: Option<Span>,
}

impl Source {
    pub fn new(literal: &Literal, offset: usize, c: char, action: Span) -> Self {
        let start = literal.span.range().start + offset;
        let span = if literal.verbatim { Span::new(start, start + c.len_utf8()) } else { literal.span };
        Self {
            identity: (std::ptr::from_ref(literal).addr(), offset),
            span,
            action: (!literal.verbatim).then_some(action),
        }
    }

    /// A value, which has the address of the text that prints it.
    pub fn of_value(text: &Text, action: Span) -> Self {
        Self {
            identity: (std::ptr::from_ref(text.piece()).addr(), usize::MAX),
            span: action,
            action: Some(action),
        }
    }

    /// The character of one byte that comes before it.
    pub fn of_previous(self) -> Self {
        let start = self.span.range().start;
        let span = if self.action.is_none() { Span::new(start.saturating_sub(1), start) } else { self.span };
        Self { span, ..self }
    }

    pub fn extend_to(&mut self, last: Self) {
        if self.identity.0 == last.identity.0 {
            self.span = self.span.to(last.span);
        }
    }
}

/// A key or a value that is being read.
#[derive(Clone, Default, PartialEq)]
pub struct Scalar {
    /// Its column, if it may be a key. Only such a scalar and a wanted one keep their text.
    pub key_column: Option<usize>,
    pub wanted: bool,
    pub text: Pattern,
    pub source: Option<Source>,
    pub quote: Option<char>,
    pub last: Last,
    /// Only where printed values keep their types.
    pub content: Option<Content>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Last {
    #[default]
    Other,
    Space,
    Colon,
    Backslash,
    ClosingQuote(char),
}

impl Scalar {
    pub fn starting(text: Pattern) -> Self {
        Self { text, ..Self::default() }
    }

    /// Adds a character outside quotes. A colon is held back, since it may end a key.
    pub fn push_plain(&mut self, last: Last, c: char, source: Source) {
        if last == Last::Colon {
            self.push(Some((':', source)));
        }
        if c != ':' {
            self.push(Some((c, source)));
        }
        self.last = match c {
            ':' => Last::Colon,
            ' ' => Last::Space,
            _ => Last::Other,
        };
    }

    /// Adds a character, or something computed.
    pub fn push(&mut self, next: Option<(char, Source)>) {
        if let Some((content, (c, source))) = self.content.as_mut().zip(next) {
            content.push(c, source);
        }
        self.push_text(next);
    }

    /// Adds a value that stays one.
    pub fn push_value(&mut self, types: Types, text: &Pattern, source: Source) {
        if std::mem::take(&mut self.last) == Last::Colon {
            self.push(Some((':', source)));
        }
        self.content.iter_mut().for_each(|content| content.push_value(types, source));
        for (index, part) in text.parts().enumerate() {
            if index > 0 {
                self.push_text(None);
            }
            part.chars().for_each(|c| self.push_text(Some((c, source))));
        }
    }

    fn push_text(&mut self, next: Option<(char, Source)>) {
        let is_settled = self.key_column.is_none() || self.text.exact().is_none();
        match next {
            None if self.wanted || self.key_column.is_some() || self.text == Pattern::default() => {
                self.text.push_any();
                self.source = None;
            }
            Some((c, source)) if self.wanted || !is_settled => {
                self.text.push(c);
                if c != ' ' {
                    self.extend_to(source);
                }
            }
            _ => {}
        }
    }

    pub fn extend_to(&mut self, last: Source) {
        self.source.iter_mut().for_each(|first| first.extend_to(last));
    }
}
