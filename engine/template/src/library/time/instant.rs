use std::time::UNIX_EPOCH;

use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use tenon_value::go::duration::SECOND;
use tenon_value::yaml::scalar;

use super::calendar::{SECONDS_PER_CYCLE, Wall, start_of_day};
use crate::Host;
use crate::data::Text;

/// The Unix time of 0001-01-01, Go's zero.
pub const ZERO: i64 = -62_135_596_800;

pub const RFC3339: &[u8] = b"2006-01-02T15:04:05Z07:00";

/// Go's `time.Time`.
#[derive(Clone, Debug)]
pub struct Time {
    pub seconds: i64,
    pub nanosecond: u32,
    pub zone: Zone,
}

/// Go's `*time.Location`.
#[derive(Clone, Debug)]
pub enum Zone {
    Utc,
    Local,
    Fixed { name: Text, offset: i32 },
    Region(TimeZone),
}

impl Zone {
    /// Sprig takes UTC for a name that it does not know.
    pub fn named(name: &[u8]) -> Self {
        let region = std::str::from_utf8(name).ok().and_then(|name| {
            TimeZoneDatabase::bundled().get(name).ok().filter(|zone| zone.iana_name() == Some(name))
        });
        region.map_or(Self::Utc, Self::Region)
    }

    /// The zone of a parsed offset: the local one, if that agrees.
    pub fn at_offset(name: Text, offset: i32) -> Self {
        if offset == 0 && name.is_empty() { Self::Local } else { Self::Fixed { name, offset } }
    }

    pub fn name(&self) -> Text {
        match self {
            Self::Utc => "UTC".into(),
            Self::Local => "Local".into(),
            Self::Fixed { name, .. } => name.clone(),
            Self::Region(zone) => zone.iana_name().unwrap_or_default().into(),
        }
    }
}

impl Default for Time {
    fn default() -> Self {
        Self { seconds: ZERO, nanosecond: 0, zone: Zone::Utc }
    }
}

impl Time {
    pub fn now(host: &mut dyn Host) -> Self {
        let elapsed = host.now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { seconds: elapsed.as_secs() as i64, nanosecond: elapsed.subsec_nanos(), zone: Zone::Local }
    }

    pub fn from_rfc3339(text: &Text) -> Option<Self> {
        super::parse::parse(RFC3339, text)
    }

    #[must_use]
    pub fn local(self) -> Self {
        Self { zone: Zone::Local, ..self }
    }

    pub fn is_zero(&self) -> bool {
        (self.seconds, self.nanosecond) == (ZERO, 0)
    }

    pub fn unix_nanoseconds(&self) -> i128 {
        i128::from(self.seconds) * i128::from(SECOND) + i128::from(self.nanosecond)
    }

    #[must_use]
    pub fn plus(self, nanoseconds: i128) -> Self {
        let (total, second) = (self.unix_nanoseconds() + nanoseconds, i128::from(SECOND));
        Self { seconds: total.div_euclid(second) as i64, nanosecond: total.rem_euclid(second) as u32, ..self }
    }

    /// The duration since an earlier time, or the nearest that there is.
    pub fn since(&self, earlier: &Self) -> i64 {
        (self.unix_nanoseconds() - earlier.unix_nanoseconds()).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// The zone's abbreviation and its seconds east of UTC at this time.
    pub fn offset(&self) -> (Text, i32) {
        match &self.zone {
            Zone::Utc | Zone::Local => ("UTC".into(), 0),
            Zone::Fixed { name, offset } => (name.clone(), *offset),
            Zone::Region(zone) => {
                // The last rule of a zone goes on for ever, so a far future is like a nearer one.
                let nearer = self.seconds.min(SECONDS_PER_CYCLE + self.seconds.rem_euclid(SECONDS_PER_CYCLE));
                let info = zone.to_offset_info(Timestamp::from_second(nearer).unwrap_or(Timestamp::MIN));
                (info.abbreviation().into(), info.offset().seconds())
            }
        }
    }

    pub fn wall(&self) -> Wall {
        Wall::at(self.seconds.wrapping_add(self.offset().1.into()))
    }
}

impl From<scalar::Timestamp> for Time {
    fn from(written: scalar::Timestamp) -> Self {
        let ([year, month, day], [hour, minute, second]) =
            (written.date.map(i64::from), written.time.map(i64::from));
        let seconds = start_of_day(year, month, day) + hour * 3600 + minute * 60 + second;
        let zone = written.offset.map_or(Zone::Utc, |offset| Zone::at_offset(Text::default(), offset));
        Self {
            seconds: seconds - i64::from(written.offset.unwrap_or(0)),
            nanosecond: written.nanosecond,
            zone,
        }
    }
}
