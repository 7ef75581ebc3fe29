//! The type that a scalar gets from its text, its quoting and its tag.

use super::syntax::{Style, Tag};
use crate::go::{base64, number};

/// Which go-yaml's rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Version 2, which Kubernetes reads manifests with: `yes` and `off` are booleans.
    Kubernetes,
    /// Version 3, behind `toYaml` and `fromYaml`: only `true` and `false` are.
    V3,
}

/// A typed scalar.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    /// `null`, `~` or nothing.
    Null,
    /// A boolean.
    Bool(bool),
    /// An integer that fits `int64` or `uint64`.
    Int(i128),
    /// Any other number.
    Float(f64),
    /// A date, with or without a time.
    Timestamp(Timestamp),
    /// Decoded `!!binary` data.
    Binary(Vec<u8>),
    /// The text itself.
    Text,
}

/// A valid date and time of day.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timestamp {
    /// Year, month and day.
    pub date: [u32; 3],
    /// Hour, minute and second.
    pub time: [u32; 3],
    /// The fraction of the second.
    pub nanosecond: u32,
    /// Seconds east of UTC, where they were written as a number.
    pub offset: Option<i32>,
}

/// Types a scalar, or gives nothing if it contradicts its tag.
#[inline]
pub fn resolve(text: &str, style: Style, tag: Tag, dialect: Dialect) -> Option<Scalar> {
    let by_text = || resolve_plain(text, dialect);
    match tag {
        Tag::None if style == Style::Plain => Some(by_text()),
        Tag::NonSpecific if style == Style::Plain && dialect == Dialect::V3 => Some(by_text()),
        Tag::None | Tag::NonSpecific | Tag::Str | Tag::Merge | Tag::Other => Some(Scalar::Text),
        Tag::Binary => base64::decode(text.as_bytes()).ok().map(Scalar::Binary),
        _ => match (tag, by_text()) {
            (Tag::Float, Scalar::Int(value)) => {
                i64::try_from(value).ok().map(|value| Scalar::Float(value as f64))
            }
            (Tag::Null, scalar @ Scalar::Null)
            | (Tag::Bool, scalar @ Scalar::Bool(_))
            | (Tag::Int, scalar @ Scalar::Int(_))
            | (Tag::Float, scalar @ Scalar::Float(_))
            | (Tag::Timestamp, scalar @ Scalar::Timestamp(_)) => Some(scalar),
            _ => None,
        },
    }
}

/// Types text that has no quotes and no tag.
#[inline]
pub fn resolve_plain(text: &str, dialect: Dialect) -> Scalar {
    if text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return numeric(text).unwrap_or(Scalar::Text);
    }
    match text {
        _ if text.len() > 5 => Scalar::Text,
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "true" | "True" | "TRUE" => Scalar::Bool(true),
        "false" | "False" | "FALSE" => Scalar::Bool(false),
        _ if dialect == Dialect::V3 => Scalar::Text,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Scalar::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Scalar::Bool(false),
        _ => Scalar::Text,
    }
}

fn numeric(text: &str) -> Option<Scalar> {
    match text {
        ".nan" | ".NaN" | ".NAN" => return Some(Scalar::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return Some(Scalar::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => return Some(Scalar::Float(f64::NEG_INFINITY)),
        _ if text.starts_with('.') => return number::parse_float(text).map(Scalar::Float),
        _ => {}
    }
    if let Some(timestamp) = timestamp(text) {
        return Some(Scalar::Timestamp(timestamp));
    }
    let stripped = text.contains('_').then(|| text.replace('_', ""));
    let digits = stripped.as_deref().unwrap_or(text);
    if let Some(integer) = number::parse_int(digits) {
        return Some(Scalar::Int(integer));
    }
    let decimal = digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'+' | b'-' | b'e' | b'E'));
    decimal.then(|| number::parse_float(digits)).flatten().map(Scalar::Float)
}

impl Timestamp {
    /// Reads a time as Kubernetes' objects hold them: `2001-02-03T04:05:06Z`.
    pub fn from_rfc3339(text: &str) -> Option<Self> {
        timestamp(text).filter(|_| text.as_bytes().get(10) == Some(&b'T'))
    }

    /// Seconds and nanoseconds since a fixed day long ago, for comparing times.
    pub fn instant(&self) -> (i64, u32) {
        let ([year, month, day], [hour, minute, second]) = (self.date, self.time.map(i64::from));
        let year = i64::from(year);
        let days_before_year = 365 * year + (year + 3) / 4 - (year + 99) / 100 + (year + 399) / 400;
        let days = days_before_year
            + i64::from((1..month).map(|month| days_in_month(year, month)).sum::<u32>() + day);
        (
            ((days * 24 + hour) * 60 + minute) * 60 + second - i64::from(self.offset.unwrap_or(0)),
            self.nanosecond,
        )
    }
}

/// Reads `2001-2-3`, `2001-02-03 4:05:06.7` or `2001-02-03T04:05:06.7+01:00`.
fn timestamp(text: &str) -> Option<Timestamp> {
    fn digits(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
        (lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| text.parse().ok())?
    }
    if text.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let (date, rest) = text.split_at(text.find(['T', 't', ' ']).unwrap_or(text.len()));
    let (month, day) = date.get(5..)?.split_once('-')?;
    let date = [digits(&date[..4], 4..=4)?, digits(month, 1..=2)?, digits(day, 1..=2)?];
    if !(1..=12).contains(&date[1]) || !(1..=days_in_month(date[0].into(), date[1])).contains(&date[2]) {
        return None;
    }
    let (clock, offset) = match rest.chars().next() {
        None => return Some(Timestamp { date, ..Timestamp::default() }),
        Some(' ') => (rest.trim_start_matches(' '), None),
        Some(_) if rest.ends_with('Z') => (&rest[1..rest.len() - 1], None),
        Some(_) => {
            let (clock, zone) = rest[1..].split_at(rest[1..].find(['+', '-'])?);
            let (hours, minutes) = zone[1..].split_once(':')?;
            let (hours, minutes) = (digits(hours, 2..=2)?, digits(minutes, 2..=2)?);
            let seconds = (hours <= 24 && minutes <= 60).then_some((hours * 3600 + minutes * 60) as i32)?;
            (clock, Some(if zone.starts_with('-') { -seconds } else { seconds }))
        }
    };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    let mut parts = clock.splitn(3, ':').map(|part| digits(part, 1..=2));
    let time = [parts.next()??, parts.next()??, parts.next()??];
    let kept =
        fraction.get(..fraction.len().min(9)).filter(|_| fraction.bytes().all(|b| b.is_ascii_digit()))?;
    let nanosecond = digits(kept, 1..=9)? * 10u32.pow(9 - kept.len() as u32);
    (time[0] < 24 && time[1] < 60 && time[2] < 60).then_some(Timestamp { date, time, nanosecond, offset })
}

fn days_in_month(year: i64, month: u32) -> u32 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
