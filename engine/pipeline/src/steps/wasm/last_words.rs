//! Finds why a guest failed in what it printed and logged.

use tenon_value::json;

/// How Go, Rust and Zig begin the report of a panic.
const MARKS: [&str; 3] = ["panic: ", "fatal error: ", "panicked at "];

/// What follows the message. It holds addresses, and a result should be the same each time.
const TRAILERS: [&str; 4] = ["goroutine ", "runtime stack:", "stack backtrace:", "note: run with"];

const MAX_LINES: usize = 4;
const MAX_BYTES: usize = 600;

/// The last panic, or else the last line. It is shortened, so the output must have been redacted already.
pub fn last_words(output: &[String]) -> Option<String> {
    let lines: Vec<_> = output.iter().map(|line| message_of(line)).collect();
    let panic = lines.iter().rposition(|line| MARKS.iter().any(|mark| line.contains(mark)));
    let start = panic.or_else(|| lines.iter().rposition(|line| !line.is_empty()))?;
    let goes_on =
        |line: &&String| !line.is_empty() && !TRAILERS.iter().any(|trailer| line.starts_with(trailer));
    let report = lines[start..].iter().take(MAX_LINES).take_while(goes_on);
    let words = report.flat_map(|line| line.split(|c: char| c.is_whitespace() || c.is_control()));
    let mut text = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    if text.len() > MAX_BYTES {
        text.replace_range(text.floor_char_boundary(MAX_BYTES).., "…");
    }
    Some(text).filter(|text| !text.is_empty())
}

/// A record of `wasmfn.log` is JSON, with its message in `msg`.
fn message_of(line: &str) -> String {
    let record = json::parse(line).unwrap_or_default();
    record["msg"].as_str().unwrap_or(line).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_told_without_its_trace() {
        let of = |text: &str| last_words(&Vec::from_iter(text.lines().map(str::to_owned)));
        assert_eq!(
            of("hello\npanic: no zones\n\ngoroutine 1 [running]:\nmain.f(0x1)").unwrap(),
            "panic: no zones"
        );
        assert_eq!(
            of("thread 'main' panicked at a.rs:1:2:\nno zones\nnote: run with `RUST_BACKTRACE=1`").unwrap(),
            "thread 'main' panicked at a.rs:1:2: no zones"
        );
        assert_eq!(of("first\n{\"msg\":\"giving\\nup\",\"kv\":[]}\n\n").unwrap(), "giving up");
        assert_eq!(of(&"é".repeat(1000)).unwrap().chars().count(), MAX_BYTES / 2 + 1);
        assert_eq!(of("\n"), None);
    }
}
