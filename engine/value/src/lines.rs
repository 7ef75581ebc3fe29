//! Finds the line and column of a place in a text without reading all that is before it.

use std::ops::Range;
use std::sync::OnceLock;

const BLOCK_BYTES: usize = 1024;

/// A mark for each block of a text, made when a position is first needed.
#[derive(Debug, Default)]
pub struct Lines(OnceLock<Vec<Mark>>);

/// What is known at one byte.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub lines_before: usize,
    pub line_start: usize,
    /// How many characters of the line are before it.
    pub column: usize,
    /// The first line break in or after the block.
    next_break: usize,
}

impl Lines {
    pub fn mark(&self, text: &str, at: usize) -> Mark {
        let block = at / BLOCK_BYTES;
        self.marks(text)[block].after(text, block * BLOCK_BYTES..at)
    }

    /// The first line break at or after a place, or else the end of the text.
    pub fn line_end(&self, text: &str, at: usize) -> usize {
        let next = at / BLOCK_BYTES + 1;
        first_break(text, at..text.len().min(next * BLOCK_BYTES))
            .or_else(|| Some(self.marks(text).get(next)?.next_break))
            .unwrap_or(text.len())
    }

    fn marks(&self, text: &str) -> &[Mark] {
        self.0.get_or_init(|| {
            let blocks = (0..=text.len()).step_by(BLOCK_BYTES).map(|at| at..text.len().min(at + BLOCK_BYTES));
            let (mut marks, mut mark) = (Vec::new(), Mark::default());
            for block in blocks.clone() {
                marks.push(mark);
                mark = mark.after(text, block);
            }
            let mut next_break = text.len();
            for (index, block) in Vec::from_iter(blocks).into_iter().enumerate().rev() {
                next_break = first_break(text, block).unwrap_or(next_break);
                marks[index].next_break = next_break;
            }
            marks
        })
    }
}

impl Mark {
    /// Moves from the start of some bytes to their end.
    fn after(mut self, text: &str, bytes: Range<usize>) -> Self {
        for newline in memchr::memchr_iter(b'\n', &text.as_bytes()[bytes.clone()]) {
            (self.lines_before, self.line_start, self.column) =
                (self.lines_before + 1, bytes.start + newline + 1, 0);
        }
        self.column +=
            (bytes.start.max(self.line_start)..bytes.end).filter(|&at| text.is_char_boundary(at)).count();
        self
    }
}

fn first_break(text: &str, bytes: Range<usize>) -> Option<usize> {
    memchr::memchr2(b'\r', b'\n', &text.as_bytes()[bytes.clone()]).map(|length| bytes.start + length)
}

/// It says nothing that its text does not.
impl PartialEq for Lines {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Lines {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_place_is_where_counting_from_the_start_finds_it() {
        let long = "é€".repeat(BLOCK_BYTES / 2);
        for text in [String::new(), "x\n".repeat(BLOCK_BYTES), format!("a\r\n\n{long}\nb\r{long}")] {
            let lines = Lines::default();
            for at in (0..=text.len()).filter(|&at| text.is_char_boundary(at)) {
                let (mark, before) = (lines.mark(&text, at), &text[..at]);
                let start = before.rfind('\n').map_or(0, |newline| newline + 1);
                let end = text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length);
                assert_eq!((mark.line_start, lines.line_end(&text, at)), (start, end));
                assert_eq!(mark.lines_before, before.matches('\n').count());
                assert_eq!(mark.column, before[start..].chars().count());
            }
        }
    }
}
