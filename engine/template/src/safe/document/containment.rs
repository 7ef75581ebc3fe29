//! Checks that what one action printed stays in the node where it starts, however it was indented.
//!
//! Otherwise too small an indent would make fields of the manifest out of a claim's keys.

use std::ops::Range;

use tenon_value::yaml::syntax::Style;

use super::{invalid, trace};
use crate::error::{Error, Result};
use crate::meter::{self, BYTES_PER_STEP};
use crate::safe::output::{Output, PLACEHOLDER, RegionKind};

/// The bytes and the style of a scalar.
pub type Scalar = (Range<usize>, Style);

/// A message and its help.
type Stray = (&'static str, &'static str);

const LEAVES_STRING: Stray = (
    "these lines start within a string, but do not stay in it",
    "print them in a block scalar (`|`), and indent them at least as far as its first line",
);
const LEAVES_COMMENT: Stray =
    ("only the first of these lines is in the comment", "use a comment of the template language");
const OUT_OF_LINE: Stray = (
    "the later of these lines are out of line with the first",
    "indent them to the column of the first, or print the value itself, which needs no indenting",
);
const ENDS_BLOCK: Stray = (
    "these lines are indented too little to be part of the block scalar before them",
    "indent them further; if they are meant to stand beside it, put them before it or write `<<: {{ map }}`",
);
const BESIDE_KEY: Stray = (
    "these lines are indented too little to be the value of the key or item before them",
    "indent them further, or print the value itself, which needs no indenting",
);

/// `scalars` are those of the output's text, in order.
pub fn check(output: &Output, scalars: &[Scalar]) -> Result<()> {
    if output.regions().is_empty() {
        return Ok(());
    }
    let (text, offsets) = (output.text(), output.ink_offsets());
    for region in output.regions() {
        let ink = &offsets[region.ink.clone()];
        let (Some(&start), Some(&last)) = (ink.first(), ink.last()) else { continue };
        let (start, end) = (start as usize, last as usize + 1);
        let line_start = text[..start].rfind('\n').map_or(0, |found| found + 1);
        let printed = Printed { text, scalars, line_start, start, end };
        meter::work(1 + (end - line_start) / BYTES_PER_STEP)
            .map_err(|limit| Error::limit(limit, trace(output, start..end)))?;
        if let Some((message, help)) = printed.stray(&region.kind) {
            return Err(invalid(message, output, start..end).help(help.to_owned()));
        }
    }
    Ok(())
}

/// A region's place in the document, without the white space around it.
struct Printed<'a> {
    text: &'a str,
    scalars: &'a [Scalar],
    line_start: usize,
    start: usize,
    end: usize,
}

impl Printed<'_> {
    fn stray(&self, kind: &RegionKind) -> Option<Stray> {
        let has_lines = self.text[self.start..self.end].contains('\n');
        if let Some((scalar, style)) = self.scalar_around(self.start) {
            // Any other style would fold the lines of the data into one.
            let is_folded = *style != Style::Block && matches!(kind, RegionKind::Data(_));
            return (has_lines && (scalar.end < self.end || is_folded)).then_some(LEAVES_STRING);
        }
        if self.comment_in(self.line_start..self.start).is_some() {
            return has_lines.then_some(LEAVES_COMMENT);
        }
        let column = self.start - self.line_start;
        let starts_line = lead(&self.text[self.line_start..self.start]) == column;
        let mut later = self.lines().skip(1);
        match kind {
            RegionKind::Fragment => None,
            RegionKind::Data(written) => {
                let is_in_line = |(line, was)| starts_line && margin(line) == column + margin(was);
                (!later.zip(written.lines().skip(1)).all(is_in_line)).then_some(OUT_OF_LINE)
            }
            RegionKind::Indented { .. }
                if starts_line && later.any(|line| has_content(line) && margin(line) < column) =>
            {
                Some(OUT_OF_LINE)
            }
            RegionKind::Indented { first_line } => {
                let is_led_by_value =
                    |line: &str| line.trim_start_matches([' ', '-', '"', '\'']).starts_with(PLACEHOLDER);
                let is_placed = *first_line && margin(&self.text[self.line_start..]) == column;
                (is_placed && self.lines().any(is_led_by_value)).then(|| self.falls_short(column))?
            }
        }
    }

    /// Whether what comes before waits for lines that are indented further than these.
    fn falls_short(&self, column: usize) -> Option<Stray> {
        let (mut end, mut lines) = (self.line_start, self.text[..self.line_start].split_inclusive('\n'));
        let line = loop {
            let line = lines.next_back()?;
            let start = end - line.len();
            let last = start + line.trim_end().len().saturating_sub(1);
            if let Some((_, Style::Block)) = self.scalar_around(last) {
                return Some(ENDS_BLOCK);
            }
            if has_content(line) {
                break self.text[start..self.comment_in(start..end).unwrap_or(end)].trim_end();
            }
            meter::count(1);
            end = start;
        };
        // A list may stand in the column of its key.
        let is_list = self.text[self.start..].starts_with("- ");
        let least = match line.strip_suffix(':') {
            Some(key) => lead(key) + usize::from(!is_list),
            None if lead(line) == line.len() && !line.ends_with("---") => line.len(),
            None => return line.ends_with(['|', '>']).then_some(ENDS_BLOCK).filter(|_| self.follows_block()),
        };
        (column < least).then_some(BESIDE_KEY)
    }

    fn follows_block(&self) -> bool {
        matches!(self.last_scalar_before(self.start), Some((_, Style::Block)))
    }

    fn lines(&self) -> std::str::Lines<'_> {
        self.text[self.start..self.end].lines()
    }

    fn last_scalar_before(&self, at: usize) -> Option<&Scalar> {
        self.scalars[..self.scalars.partition_point(|(scalar, _)| scalar.start < at)].last()
    }

    /// The scalar that has begun before a byte and holds it.
    fn scalar_around(&self, at: usize) -> Option<&Scalar> {
        self.last_scalar_before(at).filter(|(scalar, _)| at < scalar.end)
    }

    /// Where a comment starts within some bytes of a line.
    fn comment_in(&self, bytes: Range<usize>) -> Option<usize> {
        let mut marks = self.text[bytes.clone()].match_indices('#').map(|(at, _)| bytes.start + at);
        marks.find(|at| self.scalar_around(*at).is_none())
    }
}

fn margin(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// How far a line is indented, with the dashes of the items that it opens.
fn lead(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}

fn has_content(line: &str) -> bool {
    line.trim_start().starts_with(|first| first != '#')
}
