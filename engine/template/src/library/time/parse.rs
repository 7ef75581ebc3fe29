//! Reads a time by a layout.

use super::Time;
use super::calendar::{MONTHS, WEEKDAYS, Wall, start_of_day};
use super::instant::Zone;
use super::layout::{Fill, Item, Unit, items, meridiems};
use crate::data::Text;

/// Gives nothing if the text does not fit the layout, or names a day that does not exist.
pub fn parse(layout: &[u8], text: &[u8]) -> Option<Time> {
    // A limit that this passes is reported by the next step.
    crate::meter::work(16 + 2 * layout.len()).ok()?;
    let mut reader = Reader { rest: text, ..Reader::default() };
    let mut items = items(layout);
    while let Some(item) = items.next() {
        reader.item(item)?;
        // Seconds may have a fraction even where the layout has none.
        let is_fraction = |item: Item| matches!(item, Item::Fraction { .. });
        if matches!(item, Item::Number(Unit::Second, _))
            && !items.clone().find(|item| !matches!(item, Item::Literal(_))).is_some_and(is_fraction)
        {
            reader.fraction(None);
        }
        if item == Item::Literal(b' ') {
            while items.clone().next() == Some(item) {
                items.next();
            }
        }
    }
    reader.rest.is_empty().then(|| reader.finish())?
}

#[derive(Default)]
struct Reader<'t> {
    rest: &'t [u8],
    year: i64,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    clock: [i64; 3],
    nanosecond: u32,
    afternoon: Option<bool>,
    is_utc: bool,
    offset: Option<i32>,
    zone_name: &'t [u8],
}

impl<'t> Reader<'t> {
    fn item(&mut self, item: Item) -> Option<()> {
        match item {
            Item::Literal(b' ') if self.rest.is_empty() => {}
            Item::Literal(b' ') => {
                self.take(b" ")?;
                while self.take(b" ").is_some() {}
            }
            Item::Literal(byte) => self.take(&[byte])?,
            Item::Number(unit, fill) => self.number(unit, fill)?,
            Item::MonthName { short } => self.month = Some(self.name(&MONTHS, short)? as i64 + 1),
            Item::WeekdayName { short } => _ = self.name(&WEEKDAYS, short)?,
            Item::Meridiem { upper } => {
                self.afternoon =
                    Some(meridiems(upper).iter().position(|word| self.take(word).is_some())? == 1);
            }
            Item::ZoneName if self.take(b"UTC").is_some() => self.is_utc = true,
            Item::ZoneName => (self.zone_name, self.rest) = self.rest.split_at(zone_name_length(self.rest)?),
            Item::Offset { zulu: true, .. } if self.take(b"Z").is_some() => self.is_utc = true,
            Item::Offset { parts, colons, .. } => self.offset = Some(self.signed_offset(parts, colons)?),
            Item::Fraction { trimmed: true, .. } => _ = self.fraction(None),
            Item::Fraction { digits, .. } => self.fraction(Some(digits))?,
        }
        Some(())
    }

    fn take(&mut self, prefix: &[u8]) -> Option<()> {
        self.rest = self.rest.strip_prefix(prefix)?;
        Some(())
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<i64> {
        let count = self.rest.iter().take(most).take_while(|byte| byte.is_ascii_digit()).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(count);
        (count >= least).then(|| digits.iter().fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0')))
    }

    fn name(&mut self, names: &[&str], short: bool) -> Option<usize> {
        let spelled = |name: &&str| if short { 3 } else { name.len() };
        let index = names.iter().position(|name| {
            self.rest
                .get(..spelled(name))
                .is_some_and(|text| text.eq_ignore_ascii_case(&name.as_bytes()[..spelled(name)]))
        })?;
        self.rest = &self.rest[spelled(&names[index])..];
        Some(index)
    }

    fn number(&mut self, unit: Unit, fill: Fill) -> Option<()> {
        if fill == Fill::Spaces {
            (1..unit.width()).for_each(|_| _ = self.take(b" "));
        }
        let least = if fill == Fill::Zeros && unit != Unit::Hour { unit.width() } else { 1 };
        let value = self.digits(least, unit.width())?;
        let below = |limit: i64| (value < limit).then_some(value);
        match unit {
            Unit::Year => self.year = value,
            Unit::YearOfCentury => self.year = value + if value >= 69 { 1900 } else { 2000 },
            Unit::Month => self.month = Some(below(13).filter(|&month| month > 0)?),
            Unit::Day => self.day = Some(value),
            Unit::DayOfYear => self.day_of_year = Some(value),
            Unit::Hour => self.clock[0] = below(24)?,
            Unit::Hour12 => self.clock[0] = below(13)?,
            Unit::Minute => self.clock[1] = below(60)?,
            Unit::Second => self.clock[2] = below(60)?,
        }
        Some(())
    }

    /// Reads a separator and `exactly` that many digits, or all that there are.
    fn fraction(&mut self, exactly: Option<usize>) -> Option<()> {
        let [b'.' | b',', after @ ..] = self.rest else { return None };
        let available = after.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let count = exactly.or(Some(available)).filter(|count| (1..=available).contains(count))?;
        let digits = after[..count].iter().chain(std::iter::repeat(&b'0')).take(9);
        self.nanosecond = digits.fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        self.rest = &after[count..];
        Some(())
    }

    fn signed_offset(&mut self, parts: usize, colons: bool) -> Option<i32> {
        let sign = self.take(b"+").map(|()| 1).or_else(|| self.take(b"-").map(|()| -1))?;
        let mut seconds = 0;
        for (index, (most, length)) in [(24, 3600), (60, 60), (60, 1)].into_iter().take(parts).enumerate() {
            if colons && index > 0 {
                self.take(b":")?;
            }
            seconds += self.digits(2, 2).filter(|&value| value <= most)? * length;
        }
        Some(sign * seconds as i32)
    }

    fn finish(self) -> Option<Time> {
        let midnight = match self.day_of_year {
            Some(day) => start_of_day(self.year, 1, day),
            None => start_of_day(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        // A day that does not exist has carried over into another month or year.
        let wall = Wall::at(midnight);
        let agrees = |given: Option<i64>, actual: i8| given.is_none_or(|given| given == i64::from(actual));
        if wall.year != self.year
            || !agrees(self.month, wall.reading.month())
            || !agrees(self.day, wall.reading.day())
        {
            return None;
        }
        let hour = match (self.clock[0], self.afternoon) {
            (hour @ ..12, Some(true)) => hour + 12,
            (12, Some(false)) => 0,
            (hour, _) => hour,
        };
        let seconds = midnight + hour * 3600 + self.clock[1] * 60 + self.clock[2];
        let name = Text::from(self.zone_name);
        let (zone, offset) = match self.offset {
            _ if self.is_utc => (Zone::Utc, 0),
            Some(offset) => (Zone::at_offset(name, offset), offset),
            // Go does not know what an abbreviation means, so the reading is taken as UTC.
            None => {
                let hours = name.lossy().strip_prefix("GMT").and_then(|hours| hours.parse::<i32>().ok());
                (Zone::at_offset(name, hours.unwrap_or(0) * 3600), 0)
            }
        };
        Some(Time { seconds: seconds - i64::from(offset), nanosecond: self.nanosecond, zone })
    }
}

/// The length of what looks like a zone's abbreviation: `CET`, `AEDT`, `GMT+3`, `-03`.
fn zone_name_length(text: &[u8]) -> Option<usize> {
    let hours = |text: &[u8]| {
        let [b'+' | b'-', rest @ ..] = text else { return None };
        let digits = &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()];
        String::from_utf8_lossy(digits)
            .parse::<u64>()
            .is_ok_and(|hours| hours < 24)
            .then_some(1 + digits.len())
    };
    match (text, text.iter().take_while(|byte| byte.is_ascii_uppercase()).count()) {
        ([] | [_] | [_, _], _) => None,
        _ if text.starts_with(b"ChST") || text.starts_with(b"MeST") => Some(4),
        ([b'G', b'M', b'T', rest @ ..], _) => Some(3 + hours(rest).unwrap_or(0)),
        (_, 3) => Some(3),
        (_, capitals @ (4 | 5)) if text[capitals - 1] == b'T' || text[..capitals] == *b"WITA" => {
            Some(capitals)
        }
        _ => hours(text),
    }
}
