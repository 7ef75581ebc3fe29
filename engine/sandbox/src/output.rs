//! What a guest prints and logs. The end is kept, since that is where it says why it failed.
//!
//! Only whole lines and records are dropped: the part of a secret that a cut left over could not be redacted.

use std::collections::VecDeque;

const MAX_BYTES: usize = 64 << 10;
const MAX_LINES: usize = 1024;

#[derive(Default)]
pub struct Output {
    lines: VecDeque<String>,
    bytes: usize,
    unfinished: Vec<u8>,
    is_overlong: bool,
}

impl Output {
    /// Takes a piece of standard output or standard error.
    pub fn print(&mut self, text: &[u8]) {
        // Only the end could be kept. Skipping to it bounds the work of one call.
        let skipped = text.len().saturating_sub(2 * MAX_BYTES);
        self.is_overlong |= skipped > 0;
        for piece in text[skipped..].split_inclusive(|&byte| byte == b'\n') {
            self.is_overlong |= self.unfinished.len() + piece.len() > MAX_BYTES;
            if !self.is_overlong {
                self.unfinished.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    /// Takes a whole line, or a record of `wasmfn.log`.
    pub fn record(&mut self, text: &[u8]) {
        if text.len() > MAX_BYTES {
            return;
        }
        let line = String::from_utf8_lossy(text).trim_end().to_owned();
        self.bytes += line.len();
        self.lines.push_back(line);
        while self.bytes > MAX_BYTES || self.lines.len() > MAX_LINES {
            self.bytes -= self.lines.pop_front().map_or(0, |dropped| dropped.len());
        }
    }

    pub fn finish(mut self) -> Vec<String> {
        self.end_line();
        self.lines.into()
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.unfinished);
        if !std::mem::take(&mut self.is_overlong) && !line.is_empty() {
            self.record(&line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_lines_are_kept_whole_or_not_at_all() {
        let mut output = Output::default();
        (0..5000).for_each(|number| output.print(format!("line {number}\n").as_bytes()));
        output.print(b"start of a long line");
        output.print(&vec![b'x'; 3 * MAX_BYTES]);
        output.print(b"its end\nla");
        output.print(b"st");
        let lines = output.finish();
        assert_eq!(lines.len(), MAX_LINES);
        assert_eq!(lines[MAX_LINES - 2..], ["line 4999", "last"]);
    }
}
