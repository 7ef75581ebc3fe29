//! Durations.

use tenon_value::go::duration::parse;

use super::{Table, UNIT};
use crate::cel::meter::Fault;
use crate::cel::val::Val;

const SECOND: i64 = 1_000_000_000;
const HOUR: i64 = 3600 * SECOND;

/// Each unit's abbreviations, what its longer names start with, and its length.
const UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", SECOND),
    (&["m"], "min", 60 * SECOND),
    (&["h", "hr"], "hour", HOUR),
    (&["d"], "day", 24 * HOUR),
    (&["w", "wk"], "week", 7 * 24 * HOUR),
];

pub(super) fn register(table: &mut Table) {
    table.add("duration(string) -> duration", UNIT, |args, _| {
        parse(args[0].text()?).map(Val::Duration).ok_or(Fault::Error("a string is not a duration"))
    });
    table.add("duration(int) -> duration", UNIT, |_, _| Err(Fault::Error("a number has no unit of time")));
    table.add("duration.getHours() -> int", UNIT, |args, _| Ok((args[0].duration()? / HOUR).into()));
    table.add("duration.getMinutes() -> int", UNIT, |args, _| {
        Ok((args[0].duration()? / (60 * SECOND)).into())
    });
    table.add("duration.getSeconds() -> int", UNIT, |args, _| Ok((args[0].duration()? / SECOND).into()));
    table.add("duration.getMilliseconds() -> int", UNIT, |args, _| {
        Ok((args[0].duration()? / 1_000_000).into())
    });
}

/// Reads a field of the format `duration`: Go's syntax, or else counts with units, as in `1 week 2d`.
pub fn parse_field(text: &str) -> Option<i64> {
    parse(text).or_else(|| {
        let (mut total, mut rest) = (None::<i64>, text);
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let (count, after) = split_while(&rest[start..], |c| c.is_ascii_digit());
            let (unit, after) =
                split_while(after.trim_ascii_start(), |c| c.is_ascii_alphabetic() || c == 'µ');
            let unit = unit.to_lowercase();
            let known =
                UNITS.iter().find(|(short, long, _)| short.contains(&&*unit) || unit.starts_with(long));
            if let Some((_, _, length)) = known {
                total = Some(total.unwrap_or(0).wrapping_add(length.wrapping_mul(count.parse().ok()?)));
            }
            rest = after;
        }
        total
    })
}

pub fn split_while(text: &str, belongs: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()))
}
