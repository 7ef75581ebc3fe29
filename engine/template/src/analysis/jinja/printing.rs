//! What text, actions and tags print, and where its lines go.

use super::{File, Tree, Walker};
use crate::Span;
use crate::analysis::text::{Literal, Piece, Text};
use crate::analysis::values::Shape;

impl Walker<'_> {
    /// Text between tags, without the lines that hold nothing but tags.
    pub(super) fn literal(&self, raw: &str) -> Option<Text> {
        let File { piece, tree: Tree::Template(parsed), .. } = &self.files[self.file] else { return None };
        let text = &piece.text[parsed.silent.written(&piece.text, raw)];
        self.tracer.budget.spend(text.len() / 16);
        Some(Text::new(Piece::Literal(Literal {
            text: text.into(),
            span: self.span_of(text),
            verbatim: true,
        })))
    }

    /// A macro's last line break is dropped, unless another tag follows at once.
    pub(super) fn print_action(&mut self, value: &Shape, span: Span) -> Text {
        let File { piece, offset, .. } = &self.files[self.file];
        let rest = piece.text.get(span.range().end - offset..).unwrap_or_default();
        let (inside, after) = rest.split_once("}}").unwrap_or_default();
        let is_before_tag = inside.ends_with('-') || after.starts_with("{{") || after.starts_with("{%");
        self.tracer.print(value, span, |text| Text::new(Piece::Floating(is_before_tag, text)))
    }

    /// What an `include` or a `call` prints. On a line of its own, it has the tag's indentation.
    pub(super) fn print_tag(&mut self, value: &Shape, tag: Span) -> Text {
        let printed = self.tracer.print(value, tag, |text| Text::new(Piece::Floating(false, text)));
        self.on_own_line(printed, tag)
    }

    /// An indented `filter` block is moved both before and after its filters, which is not followed.
    pub(super) fn print_filtered(&mut self, value: &Shape, tag: Span) -> Text {
        match self.column_of(tag) {
            Some(1..) => self.on_own_line(Text::hole(None), tag),
            _ => self.print_tag(value, tag),
        }
    }

    fn on_own_line(&self, text: Text, tag: Span) -> Text {
        let Some(column) = self.column_of(tag) else { return text };
        self.tracer.budget.spend(column / 16);
        Text::sequence([Text::literal(&" ".repeat(column), tag), text, Text::literal("\n", tag)])
    }

    /// The indentation of a tag's line, if that holds nothing but tags.
    fn column_of(&self, tag: Span) -> Option<usize> {
        let File { piece, offset, tree: Tree::Template(parsed) } = &self.files[self.file] else {
            return None;
        };
        let line = parsed.silent.around(tag.range().start - offset)?;
        Some(piece.text[line.start..].bytes().take_while(|byte| *byte == b' ').count())
    }
}
