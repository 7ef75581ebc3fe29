//! Remembers which stretch of the text one action printed, so that a document can check where it landed.

use std::ops::Range;
use std::sync::Arc;

use super::Output;

/// Lines with values in them that were printed as one.
#[derive(Clone, Debug)]
pub struct Region {
    /// Counted in bytes that are not white space, which indenting and trimming leave alone.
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

    /// Where in the text each byte of ink is.
    pub fn ink_offsets(&self) -> Vec<u32> {
        // With no branch, since ink and spaces take turns in no order that a processor could guess.
        let (mut offsets, mut count) = (vec![0; self.text.len() + 1], 0);
        for (at, byte) in (0..).zip(self.text.bytes()) {
            offsets[count] = at;
            count += usize::from(is_ink(byte));
        }
        offsets.truncate(count);
        offsets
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
        let more = self.text.as_bytes()[self.tally.bytes..].iter().filter(|&&byte| is_ink(byte)).count();
        self.tally = Tally { bytes: self.text.len(), ink: self.tally.ink + more };
        self.tally.ink
    }
}

fn is_ink(byte: u8) -> bool {
    byte > b' '
}
