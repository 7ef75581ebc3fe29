//! The codes of diagnostics. The manual's page is their only list, so none can lack its entry.

const PAGE: &str = include_str!("../../../docs/diagnostics.md");

/// Each code, and what it means, in Markdown. A code that can be a warning or an error is there twice.
pub fn codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows =
        PAGE.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |")?.split_once("` | "));
    rows.flat_map(|(codes, meaning)| codes.split("`, `").map(move |code| (code, meaning)))
}
