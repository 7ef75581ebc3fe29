//! Timestamps.

use std::ops::RangeInclusive;

use jiff::civil::{self, DateTime};
use jiff::tz::TimeZoneDatabase;
use jiff::{SignedDuration, Timestamp};

use super::duration::split_while;
use super::operators::OVERFLOW;
use super::{Run, Table, UNIT};
use crate::cel::meter::{Fault, Outcome};
use crate::cel::val::Val;

const NANOSECONDS: i128 = 1_000_000_000;
const EPOCH: DateTime = civil::datetime(1970, 1, 1, 0, 0, 0, 0);

/// The years 1 to 9999, which end a day later than a [`Timestamp`] can.
const SECONDS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
const OUT_OF_RANGE: Fault = Fault::Error("a timestamp is outside the years 1 to 9999");

#[derive(Clone, Copy)]
pub struct Time {
    pub seconds: i64,
    fraction: i32,
    /// The offset that it was written with, which only `string()` shows.
    offset: i32,
}

pub(super) fn register(table: &mut Table) {
    table.add("timestamp(string) -> timestamp", UNIT, |args, _| {
        Time::parse(args[0].text()?).ok_or(Fault::Error("a string is not a timestamp"))?.plus(0)
    });
    table.add("timestamp(int) -> timestamp", UNIT, |args, _| {
        Time { seconds: args[0].int()?, fraction: 0, offset: 0 }.plus(0)
    });
    table.add("_+_(timestamp, duration) -> timestamp", UNIT, |args, _| {
        args[0].time()?.plus(args[1].duration()?.into())
    });
    table.add("_+_(duration, timestamp) -> timestamp", UNIT, |args, _| {
        args[1].time()?.plus(args[0].duration()?.into())
    });
    table.add("_-_(timestamp, duration) -> timestamp", UNIT, |args, _| {
        args[0].time()?.plus(-i128::from(args[1].duration()?))
    });
    table.add("_-_(timestamp, timestamp) -> duration", UNIT, |args, _| {
        let between = args[0].time()?.nanoseconds() - args[1].time()?.nanoseconds();
        between.try_into().map(Val::Duration).map_err(|_| OVERFLOW)
    });
    let parts: [(&str, Run); 10] = [
        ("getFullYear", |args, _| part(args, |time| time.year())),
        ("getMonth", |args, _| part(args, |time| time.month() - 1)),
        ("getDayOfYear", |args, _| part(args, |time| time.day_of_year() - 1)),
        ("getDayOfMonth", |args, _| part(args, |time| time.day() - 1)),
        ("getDate", |args, _| part(args, |time| time.day())),
        ("getDayOfWeek", |args, _| part(args, |time| time.weekday().to_sunday_zero_offset())),
        ("getHours", |args, _| part(args, |time| time.hour())),
        ("getMinutes", |args, _| part(args, |time| time.minute())),
        ("getSeconds", |args, _| part(args, |time| time.second())),
        ("getMilliseconds", |args, _| part(args, |time| time.millisecond())),
    ];
    for (name, run) in parts {
        table.add_each(" string", &format!("timestamp.{name}($) -> int"), UNIT, run);
    }
}

/// A part of a timestamp, in the zone that is given or else in UTC.
fn part<'a, T: Into<i64>>(args: &[Val], get: fn(DateTime) -> T) -> Outcome<Val<'a>> {
    let time = args[0].time()?;
    let offset = match args.get(1) {
        Some(zone) => zone_offset(zone.text()?, time).ok_or(Fault::Error("a time zone is unknown"))?,
        None => 0,
    };
    Ok(Val::Int(get(time.civil(offset)?).into()))
}

fn zone_offset(zone: &str, time: Time) -> Option<i64> {
    if let Some((hours, minutes)) = zone.split_once(':') {
        let (hours, minutes) =
            (i64::from(hours.parse::<i32>().ok()?), i64::from(minutes.parse::<i32>().ok()?));
        return Some(3600 * hours + 60 * if zone.starts_with('-') { -minutes } else { minutes });
    }
    if matches!(zone, "" | "UTC" | "Local") {
        return Some(0);
    }
    let rules = TimeZoneDatabase::bundled().get(zone).ok().filter(|rules| rules.iana_name() == Some(zone))?;
    Some(rules.to_offset(Timestamp::from_second(time.seconds).unwrap_or(Timestamp::MAX)).seconds().into())
}

impl Time {
    pub fn nanoseconds(self) -> i128 {
        i128::from(self.seconds) * NANOSECONDS + i128::from(self.fraction)
    }

    fn plus<'a>(self, nanoseconds: i128) -> Outcome<Val<'a>> {
        let sum = self.nanoseconds() + nanoseconds;
        let seconds = sum.div_euclid(NANOSECONDS).try_into().ok().filter(|seconds| SECONDS.contains(seconds));
        let fraction = sum.rem_euclid(NANOSECONDS) as i32;
        Ok(Val::Timestamp(Self { seconds: seconds.ok_or(OUT_OF_RANGE)?, fraction, ..self }))
    }

    fn civil(self, offset: i64) -> Outcome<DateTime> {
        EPOCH.checked_add(SignedDuration::new(self.seconds + offset, self.fraction)).map_err(|_| OUT_OF_RANGE)
    }

    pub fn format(self) -> Outcome<String> {
        let (civil, minutes) = (self.civil(self.offset.into())?, self.offset.abs() / 60);
        Ok(match self.offset.signum() {
            0 => format!("{civil}Z"),
            sign => {
                format!("{civil}{}{:02}:{:02}", if sign < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
            }
        })
    }

    /// Reads a field of the format `date`.
    pub fn parse_date(text: &str) -> Option<Self> {
        Self::parse(&format!("{text}T00:00:00Z"))
    }

    /// Reads a field of the format `date-time`, which may lack its offset or be empty.
    pub fn parse_field(text: &str) -> Option<Self> {
        let text = if text.is_empty() { "1970-01-01T00:00:00" } else { text };
        Self::parse(text).or_else(|| Self::parse(&format!("{text}Z")))
    }

    /// Reads RFC 3339 as Go does, which takes an hour of one digit and a comma for the point.
    fn parse(text: &str) -> Option<Self> {
        let (date, time) = text.split_once('T')?;
        let (clock, rest) = split_while(time, |c| c.is_ascii_digit() || c == ':');
        let [year, month, day] = numbers(date, '-', [4..=4, 2..=2, 2..=2])?;
        let [hour, minute, second] = numbers(clock, ':', [1..=2, 2..=2, 2..=2])?;
        let (digits, zone) = rest
            .strip_prefix(['.', ','])
            .map_or(("0", rest), |rest| split_while(rest, |c| c.is_ascii_digit()));
        let fraction = format!("{:0<9.9}", Some(digits).filter(|digits| !digits.is_empty())?).parse().ok()?;
        let civil =
            DateTime::new(year, month as i8, day as i8, hour as i8, minute as i8, second as i8, 0).ok()?;
        let offset = parse_offset(zone)?;
        Some(Self { seconds: civil.duration_since(EPOCH).as_secs() - i64::from(offset), fraction, offset })
    }
}

fn parse_offset(zone: &str) -> Option<i32> {
    if zone == "Z" {
        return Some(0);
    }
    let [hours, minutes] = numbers(zone.strip_prefix(['+', '-'])?, ':', [2..=2, 2..=2])?.map(i32::from);
    (hours <= 24 && minutes <= 60)
        .then_some((3600 * hours + 60 * minutes) * if zone.starts_with('-') { -1 } else { 1 })
}

/// Numbers with so many digits each.
fn numbers<const N: usize>(
    text: &str,
    separator: char,
    widths: [RangeInclusive<usize>; N],
) -> Option<[i16; N]> {
    let mut parts = text.splitn(N, separator);
    let numbers = widths.iter().map(|width| {
        let is_number =
            |part: &&str| width.contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
        parts.next().filter(is_number)?.parse().ok()
    });
    numbers.collect::<Option<Vec<_>>>()?.try_into().ok()
}
