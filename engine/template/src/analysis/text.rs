//! All the text that an expression or a template may give: what is written, with holes for what is computed.

use std::rc::Rc;

use tenon_value::Str;

use super::Pattern;
use super::types::Types;
use crate::Span;

/// Text that nests deeper, or is larger once what it shares is spelt out, becomes a hole.
const MAX_DEPTH: usize = 200;
const MAX_SIZE: usize = 16 << 20;

/// More spellings of one name than this are as good as any name.
const MAX_PATTERNS: usize = 32;

/// Only small text is compared or read as a name, which keeps both cheap.
const SMALL: usize = 1024;

#[derive(Clone, Debug)]
pub struct Text(Rc<Measured>);

#[derive(Debug)]
struct Measured {
    piece: Piece,
    depth: usize,
    size: usize,
    free_text: Option<Str>,
}

#[derive(Debug, PartialEq)]
pub enum Piece {
    Literal(Literal),
    /// Computed text, with the path of the claim's field that it holds, if a newline in that would be kept.
    Hole(Option<Str>),
    Sequence(Vec<Text>),
    Choice(Vec<Text>),
    /// Any number of times, or never.
    Repeated(Text),
    /// With this many spaces after each newline.
    Indented(usize, Text),
    /// With its lines following the one that it is printed on, and with its last line break only if `true`.
    Floating(bool, Text),
    /// Without the white space at its ends.
    Trimmed(Text),
    /// What the action at this place prints.
    Printed(Span, Text),
    /// A value that stays one in the YAML around it, and its text.
    Value(Types, Text),
    /// What `tojson` or `quote` gives: JSON within text, and alone a value of these types.
    Json(Types),
}

#[derive(Debug, PartialEq)]
pub struct Literal {
    pub text: Str,
    pub span: Span,
    /// Whether the source has just this text at the span.
    pub verbatim: bool,
}

impl Text {
    pub fn new(piece: Piece) -> Self {
        let (own_size, children): (usize, &[Self]) = match &piece {
            Piece::Sequence(only) | Piece::Choice(only) if only.len() == 1 => return only[0].clone(),
            Piece::Literal(literal) => (literal.text.len(), &[]),
            Piece::Hole(_) | Piece::Json(_) => (0, &[]),
            Piece::Sequence(children) | Piece::Choice(children) => (0, children),
            Piece::Repeated(child)
            | Piece::Indented(_, child)
            | Piece::Floating(_, child)
            | Piece::Trimmed(child)
            | Piece::Value(_, child)
            | Piece::Printed(_, child) => (0, std::slice::from_ref(child)),
        };
        let depth = 1 + children.iter().map(|child| child.0.depth).max().unwrap_or(0);
        let size = children.iter().fold(1 + own_size, |size, child| size.saturating_add(child.0.size));
        let free_text = match &piece {
            Piece::Hole(source) => source.clone(),
            Piece::Indented(..) => None,
            _ => children.iter().find_map(Self::free_text),
        };
        if depth > MAX_DEPTH || size > MAX_SIZE {
            return Self::hole(None);
        }
        Self(Rc::new(Measured { piece, depth, size, free_text }))
    }

    /// Text that a function or a constant at `span` gives.
    pub fn literal(text: &str, span: Span) -> Self {
        Self::new(Piece::Literal(Literal { text: text.into(), span, verbatim: false }))
    }

    pub fn hole(free_text: Option<Str>) -> Self {
        Self::new(Piece::Hole(free_text))
    }

    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Piece::Sequence(parts.into_iter().collect()))
    }

    pub fn choice(alternatives: Vec<Self>) -> Self {
        if alternatives.is_empty() { Self::hole(None) } else { Self::new(Piece::Choice(alternatives)) }
    }

    /// With spaces before every line, which count as written at `span`.
    pub fn indented(self, width: usize, span: Span) -> Self {
        Self::sequence([Self::literal(&" ".repeat(width), span), Self::new(Piece::Indented(width, self))])
    }

    pub fn piece(&self) -> &Piece {
        &self.0.piece
    }

    /// The text, if it is one constant.
    pub fn constant(&self) -> Option<&Str> {
        if let Piece::Literal(literal) = self.piece() { Some(&literal.text) } else { None }
    }

    /// The path of a claim's field whose newlines this holds, unindented.
    pub fn free_text(&self) -> Option<Str> {
        self.0.free_text.clone()
    }

    /// How much work [`Self::patterns`] is.
    pub fn cost(&self) -> usize {
        1 + self.0.size.min(SMALL) / 8
    }

    /// The names that it may spell.
    pub fn patterns(&self) -> Vec<Pattern> {
        let mut patterns = match self.piece() {
            _ if self.0.size > SMALL => vec![Pattern::any()],
            Piece::Literal(literal) => vec![literal.text.as_str().into()],
            Piece::Hole(_) | Piece::Json(_) | Piece::Repeated(_) | Piece::Indented(..) => {
                vec![Pattern::any()]
            }
            Piece::Choice(alternatives) => alternatives.iter().flat_map(Self::patterns).collect(),
            Piece::Floating(_, inner) | Piece::Trimmed(inner) => {
                inner.patterns().iter().map(Pattern::trimmed).collect()
            }
            Piece::Printed(_, inner) | Piece::Value(_, inner) => inner.patterns(),
            Piece::Sequence(parts) => parts.iter().fold(vec![Pattern::default()], |starts, part| {
                let mut ends = part.patterns();
                if starts.len() * ends.len() > MAX_PATTERNS {
                    ends = vec![Pattern::any()];
                }
                starts.iter().flat_map(|start| ends.iter().map(|end| start.then(end))).collect()
            }),
        };
        patterns.sort();
        patterns.dedup();
        if patterns.len() > MAX_PATTERNS { vec![Pattern::any()] } else { patterns }
    }

    /// The same in quotes, where no newline is left. Text that would need escapes becomes a hole.
    pub fn quoted(&self, span: Span) -> Self {
        let spell = |pattern: &Pattern| {
            if pattern.parts().any(|part| part.contains(['"', '\'', '\\', '\n'])) {
                return Self::hole(None);
            }
            Self::sequence(
                pattern.parts().flat_map(|part| [Self::hole(None), Self::literal(part, span)]).skip(1),
            )
        };
        let quote = Self::literal("\"", span);
        Self::sequence([quote.clone(), Self::choice(self.patterns().iter().map(spell).collect()), quote])
    }
}

/// Large texts are equal only if they are the very same.
impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || (self.0.size == other.0.size && self.0.size <= SMALL && self.piece() == other.piece())
    }
}
