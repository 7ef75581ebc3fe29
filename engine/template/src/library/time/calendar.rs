//! The Gregorian calendar for any year. Go has no limit of 9999, so whole cycles are counted apart.

use jiff::civil::{self, DateTime};
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

pub const SECONDS_PER_DAY: i64 = 86_400;

/// The calendar, weekdays included, repeats every 400 years.
pub const SECONDS_PER_CYCLE: i64 = 146_097 * SECONDS_PER_DAY;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// What a clock and a calendar on the wall show.
pub struct Wall {
    pub year: i64,
    /// Right in everything but its year.
    pub reading: DateTime,
}

impl Wall {
    pub fn at(seconds: i64) -> Self {
        let within_cycle = SignedDuration::from_secs(seconds.rem_euclid(SECONDS_PER_CYCLE));
        let reading = Offset::UTC.to_datetime(Timestamp::UNIX_EPOCH + within_cycle);
        Self { year: i64::from(reading.year()) + 400 * seconds.div_euclid(SECONDS_PER_CYCLE), reading }
    }

    pub fn weekday(&self) -> usize {
        self.reading.weekday().to_sunday_zero_offset() as usize
    }
}

/// The Unix time at which a day starts. Months and days past their range carry over.
pub fn start_of_day(year: i64, month: i64, day: i64) -> i64 {
    let months = year.wrapping_sub(1970).wrapping_mul(12).wrapping_add(month).wrapping_sub(1);
    let (cycles, months) = (months.div_euclid(400 * 12), months.rem_euclid(400 * 12));
    let first = civil::date(1970 + (months / 12) as i16, 1 + (months % 12) as i8, 1);
    let within_cycle = first.duration_since(civil::date(1970, 1, 1)).as_secs();
    let days = day.wrapping_sub(1).wrapping_mul(SECONDS_PER_DAY);
    cycles.wrapping_mul(SECONDS_PER_CYCLE).wrapping_add(within_cycle).wrapping_add(days)
}
