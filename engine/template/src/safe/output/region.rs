//! Remembers which stretch of the text one action printed, so that a document can check where it landed.

use std::ops::Range;
use std::sync::Arc;

use super::Output;

/// Lines with values in them that were printed as one.
#[derive(Clone, Debug)]
pub struct Region {
    /// Counted in characters that are not white space, which indenting and trimming leave alone.
    pub ink: Range<usize>,
    pub kind: RegionKind,
}

/// What made a region.
#[derive(Clone, Debug)]
pub enum RegionKind {
    /// A macro or the like.
    Fragment,
    /// `toYaml`, which wrote this text.
    Data(Arc<str>),
    /// `indent` or `nindent`, which may have placed the first line too.
    Indented { first_line: bool },
}

/// How much ink there is in the text up to a byte.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    bytes: usize,
    ink: usize,
}

/// A place in the text.
#[derive(Clone, Copy)]
pub struct Position {
    ink: usize,
    slots: usize,
}

impl Output {
    /// Its regions, each after those within it.
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    /// The byte at which each character of ink is.
    pub fn ink_offsets(&self) -> Vec<usize> {
        self.text.char_indices().filter(|(_, c)| !c.is_whitespace()).map(|(at, _)| at).collect()
    }

    /// Where the next text will go.
    pub fn position(&mut self) -> Position {
        Position { ink: self.ink(), slots: self.slots.len() }
    }

    /// Takes all that has been written since `start` as the output of one action.
    pub fn enclose(&mut self, start: Position) {
        if self.slots.len() > start.slots {
            self.mark(start.ink, RegionKind::Fragment);
        }
    }

    /// Makes a region of all that has been written since there was this much ink.
    pub(super) fn mark(&mut self, start: usize, kind: RegionKind) {
        let ink = start..self.ink();
        self.regions.push(Region { ink, kind });
    }

    pub(super) fn ink(&mut self) -> usize {
        let more = self.text[self.tally.bytes..].chars().filter(|c| !c.is_whitespace()).count();
        self.tally = Tally { bytes: self.text.len(), ink: self.tally.ink + more };
        self.tally.ink
    }
}
