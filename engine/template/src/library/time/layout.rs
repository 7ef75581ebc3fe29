//! Go's layouts, which show how to write one reference time: `Mon Jan 2 15:04:05 MST 2006`.

use std::io::Write;

use super::Time;
use super::calendar::{MONTHS, WEEKDAYS, Wall};
use crate::limits::Limit;
use crate::meter;

/// One part of a layout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Literal(u8),
    Number(Unit, Fill),
    MonthName {
        short: bool,
    },
    WeekdayName {
        short: bool,
    },
    Meridiem {
        upper: bool,
    },
    ZoneName,
    /// `parts` counts hours, minutes and seconds; with `zulu`, UTC is `Z`.
    Offset {
        parts: usize,
        colons: bool,
        zulu: bool,
    },
    Fraction {
        separator: u8,
        digits: usize,
        trimmed: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Year,
    YearOfCentury,
    Month,
    Day,
    DayOfYear,
    Hour,
    Hour12,
    Minute,
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fill {
    None,
    Zeros,
    Spaces,
}

impl Unit {
    pub fn width(self) -> usize {
        match self {
            Self::Year => 4,
            Self::DayOfYear => 3,
            _ => 2,
        }
    }
}

/// Where one is the start of another, the longer comes first.
const WORDS: [(&str, Item); 23] = [
    ("January", Item::MonthName { short: false }),
    ("Jan", Item::MonthName { short: true }),
    ("Monday", Item::WeekdayName { short: false }),
    ("Mon", Item::WeekdayName { short: true }),
    ("MST", Item::ZoneName),
    ("PM", Item::Meridiem { upper: true }),
    ("pm", Item::Meridiem { upper: false }),
    ("2006", Item::Number(Unit::Year, Fill::Zeros)),
    ("06", Item::Number(Unit::YearOfCentury, Fill::Zeros)),
    ("15", Item::Number(Unit::Hour, Fill::Zeros)),
    ("01", Item::Number(Unit::Month, Fill::Zeros)),
    ("1", Item::Number(Unit::Month, Fill::None)),
    ("02", Item::Number(Unit::Day, Fill::Zeros)),
    ("_2", Item::Number(Unit::Day, Fill::Spaces)),
    ("2", Item::Number(Unit::Day, Fill::None)),
    ("002", Item::Number(Unit::DayOfYear, Fill::Zeros)),
    ("__2", Item::Number(Unit::DayOfYear, Fill::Spaces)),
    ("03", Item::Number(Unit::Hour12, Fill::Zeros)),
    ("3", Item::Number(Unit::Hour12, Fill::None)),
    ("04", Item::Number(Unit::Minute, Fill::Zeros)),
    ("4", Item::Number(Unit::Minute, Fill::None)),
    ("05", Item::Number(Unit::Second, Fill::Zeros)),
    ("5", Item::Number(Unit::Second, Fill::None)),
];

const OFFSETS: [(&str, usize); 5] = [("070000", 3), ("07:00:00", 3), ("0700", 2), ("07:00", 2), ("07", 1)];

pub fn items(mut layout: &[u8]) -> impl Iterator<Item = Item> + Clone {
    std::iter::from_fn(move || {
        let first = *layout.first()?;
        let (item, length) = directive(layout).unwrap_or((Item::Literal(first), 1));
        layout = &layout[length..];
        Some(item)
    })
}

fn directive(layout: &[u8]) -> Option<(Item, usize)> {
    match layout {
        [b'_', b'2', b'0', b'0', b'6', ..] => None,
        [sign @ (b'-' | b'Z'), rest @ ..] => {
            let (text, parts) = OFFSETS.into_iter().find(|(text, _)| rest.starts_with(text.as_bytes()))?;
            Some((Item::Offset { parts, colons: text.contains(':'), zulu: *sign == b'Z' }, 1 + text.len()))
        }
        [separator @ (b'.' | b','), digit @ (b'0' | b'9'), ..] => {
            let digits = layout[1..].iter().take_while(|byte| *byte == digit).count();
            let item = Item::Fraction { separator: *separator, digits, trimmed: *digit == b'9' };
            (!layout.get(1 + digits).is_some_and(u8::is_ascii_digit)).then_some((item, 1 + digits))
        }
        _ => {
            let (word, item) = WORDS.into_iter().find(|(word, _)| layout.starts_with(word.as_bytes()))?;
            let starts_another_word =
                matches!(word, "Jan" | "Mon") && layout.get(3).is_some_and(u8::is_ascii_lowercase);
            (!starts_another_word).then_some((item, word.len()))
        }
    }
}

impl Time {
    pub fn format_within_limits(&self, layout: &[u8]) -> Result<Vec<u8>, Limit> {
        meter::work(16 + 2 * layout.len())?;
        Ok(self.format(layout))
    }

    pub fn format(&self, layout: &[u8]) -> Vec<u8> {
        let (wall, (zone_name, offset)) = (self.wall(), self.offset());
        let name = |name: &'static str, short: bool| if short { &name[..3] } else { name }.as_bytes();
        let mut out = Vec::new();
        for item in items(layout) {
            match item {
                Item::Literal(byte) => out.push(byte),
                Item::Number(unit, fill) => write_number(&mut out, value_of(unit, &wall), unit.width(), fill),
                Item::MonthName { short } => {
                    out.extend(name(MONTHS[wall.reading.month() as usize - 1], short))
                }
                Item::WeekdayName { short } => out.extend(name(WEEKDAYS[wall.weekday()], short)),
                Item::Meridiem { upper } => {
                    out.extend(meridiems(upper)[usize::from(wall.reading.hour() >= 12)])
                }
                Item::ZoneName if zone_name.is_empty() => write_offset(&mut out, offset, 2, false),
                Item::ZoneName => out.extend(&*zone_name),
                Item::Offset { zulu: true, .. } if offset == 0 => out.push(b'Z'),
                Item::Offset { parts, colons, .. } => write_offset(&mut out, offset, parts, colons),
                Item::Fraction { separator, digits, trimmed } => {
                    let all = format!("{:09}", self.nanosecond);
                    let shown = all[..digits.min(9)].trim_end_matches(|digit| trimmed && digit == '0');
                    out.extend((!shown.is_empty()).then_some(separator).into_iter().chain(shown.bytes()));
                }
            }
        }
        out
    }
}

pub fn meridiems(upper: bool) -> [&'static [u8]; 2] {
    if upper { [b"AM", b"PM"] } else { [b"am", b"pm"] }
}

pub fn value_of(unit: Unit, wall: &Wall) -> i64 {
    let reading = wall.reading;
    match unit {
        Unit::Year => wall.year,
        Unit::YearOfCentury => wall.year.abs() % 100,
        Unit::Month => reading.month().into(),
        Unit::Day => reading.day().into(),
        Unit::DayOfYear => reading.day_of_year().into(),
        Unit::Hour => reading.hour().into(),
        Unit::Hour12 => ((reading.hour() + 11) % 12 + 1).into(),
        Unit::Minute => reading.minute().into(),
        Unit::Second => reading.second().into(),
    }
}

fn write_number(out: &mut Vec<u8>, value: i64, width: usize, fill: Fill) {
    _ = match fill {
        Fill::None => write!(out, "{value}"),
        Fill::Zeros => write!(out, "{value:0width$}", width = width + usize::from(value < 0)),
        Fill::Spaces => write!(out, "{value:width$}"),
    };
}

fn write_offset(out: &mut Vec<u8>, offset: i32, parts: usize, colons: bool) {
    let size = offset.abs();
    out.push(if offset <= -60 { b'-' } else { b'+' });
    for (index, value) in [size / 3600, size / 60 % 60, size % 60].into_iter().take(parts).enumerate() {
        out.extend((colons && index > 0).then_some(b':'));
        write_number(out, value.into(), 2, Fill::Zeros);
    }
}
