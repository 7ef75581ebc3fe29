use std::ops::Range;

use crate::Span;

/// Beyond this many pieces, output is no longer traced: the record would outgrow the text.
const MAX_PIECES: usize = 1 << 20;

/// A template's output, and which part of the template wrote each piece of it.
#[derive(Debug, Default)]
pub struct Rendered {
    text: Vec<u8>,
    pieces: Vec<Piece>,
    /// What `include` gave to some of the pieces, by their index.
    included: Vec<(usize, Rendered)>,
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    start: u32,
    source: Span,
    literal: bool,
}

/// The part of a template that wrote some output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The text itself if it is literal, or else the action.
    pub span: Span,
    /// Whether an action wrote it, so that it is not to be seen in the template.
    pub computed: bool,
}

/// A point in the output, to cut it at later.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    bytes: usize,
    pieces: usize,
}

impl Rendered {
    /// The output. Like any Go string it need not be UTF-8.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// What wrote the given bytes of the output, or the first of them if several things did.
    pub fn trace(&self, bytes: Range<usize>) -> Option<Trace> {
        let index = self.piece_at(bytes.start)?;
        let (piece, written) = (self.pieces[index], self.extent(index));
        if piece.literal {
            let source = |at: usize| piece.source.range().start + at.min(written.end) - written.start;
            return Some(Trace { span: Span::new(source(bytes.start), source(bytes.end)), computed: false });
        }
        self.trace_into_include(index, bytes).or(Some(Trace { span: piece.source, computed: true }))
    }

    /// Whether an action wrote a byte of the output. Much cheaper than [`Self::trace`].
    pub fn is_computed(&self, at: usize) -> bool {
        self.piece_at(at).is_some_and(|index| !self.pieces[index].literal)
    }

    fn piece_at(&self, at: usize) -> Option<usize> {
        let following = self.pieces.partition_point(|piece| piece.start as usize <= at);
        following.checked_sub(1).filter(|_| following < MAX_PIECES)
    }

    fn extent(&self, index: usize) -> Range<usize> {
        let end = self.pieces.get(index + 1).map_or(self.text.len(), |next| next.start as usize);
        self.pieces[index].start as usize..end
    }

    /// Follows output into an included template, if only its white space changed on the way, as by `nindent`.
    fn trace_into_include(&self, index: usize, bytes: Range<usize>) -> Option<Trace> {
        fn visible(text: &[u8]) -> impl Iterator<Item = (usize, &u8)> {
            text.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace())
        }
        let (_, inner) = self.included.iter().find(|(piece, _)| *piece == index)?;
        let written = self.extent(index);
        if !visible(&self.text[written.clone()])
            .map(|(_, byte)| byte)
            .eq(visible(&inner.text).map(|(_, byte)| byte))
        {
            return None;
        }
        let skipped = visible(&self.text[written.start..bytes.start.min(written.end)]).count();
        let (start, _) = visible(&inner.text).nth(skipped)?;
        inner.trace(start..start + bytes.len())
    }

    pub(crate) fn with_capacity(bytes: usize) -> Self {
        Self { text: Vec::with_capacity(bytes), pieces: Vec::with_capacity(bytes / 32), included: Vec::new() }
    }

    pub(crate) fn buffer(&mut self) -> &mut Vec<u8> {
        &mut self.text
    }

    /// Records that `source` wrote everything from byte `start` on.
    #[inline]
    pub(crate) fn attribute(&mut self, start: usize, source: Span, literal: bool) {
        if start < self.text.len() && self.pieces.len() < MAX_PIECES {
            self.pieces.push(Piece { start: start as u32, source, literal });
        }
    }

    /// Records that the last piece was made from an included template's output.
    pub(crate) fn attribute_to_include(&mut self, included: Rendered) {
        self.included.push((self.pieces.len().saturating_sub(1), included));
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { bytes: self.text.len(), pieces: self.pieces.len() }
    }

    /// Takes out all that was written since a mark.
    pub(crate) fn split_off(&mut self, mark: Mark) -> Rendered {
        let rebase = |piece: Piece| Piece { start: piece.start - mark.bytes as u32, ..piece };
        let first = self.included.partition_point(|(piece, _)| *piece < mark.pieces);
        Rendered {
            text: self.text.drain(mark.bytes..).collect(),
            pieces: self.pieces.drain(mark.pieces..).map(rebase).collect(),
            included: self
                .included
                .drain(first..)
                .map(|(piece, inner)| (piece - mark.pieces, inner))
                .collect(),
        }
    }

    /// About how much memory this takes, without what it includes.
    pub(crate) fn footprint(&self) -> usize {
        size_of::<Self>() + self.text.len() + self.pieces.len() * size_of::<Piece>()
    }
}
