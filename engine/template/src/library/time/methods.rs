//! Times, zones, durations, months and weekdays as templates see them.

use std::sync::LazyLock;

use tenon_value::go::duration::{self, HOUR, MINUTE, SECOND};

use super::calendar::{MONTHS, SECONDS_PER_DAY, WEEKDAYS, start_of_day};
use super::instant::{RFC3339, Time, ZERO, Zone};
use super::layout::{Unit, value_of};
use crate::data::{Encoded, Format, IntType, List, Object, Text, Val};
use crate::error::Outcome;
use crate::library::binding::{Argument, Duration, Int64, Parameter, Table};

const RFC3339_NANO: &[u8] = b"2006-01-02T15:04:05.999999999Z07:00";
const DISPLAY: &[u8] = b"2006-01-02 15:04:05.999999999 -0700 MST";

/// Kubernetes' `metav1.Time`, which wraps a time and has most of its methods.
#[derive(Debug)]
pub struct KubernetesTime(pub Time);

/// The methods that [`KubernetesTime`] takes over unchanged.
fn register_shared_methods(table: &mut Table) {
    table.add("String", |time: Time| time.format(DISPLAY));
    table.add("GoString", |time: Time| go_syntax(&time));
    table.add("Format", |time: Time, layout: Text| time.format_within_limits(&layout));
    table.add("MarshalText", |time: Time| -> Outcome<List> { Ok(List::of_bytes(&rfc3339_nano(&time)?)?) });
    table.add("Year", |time: Time| time.wall().year);
    table.add("Month", |time: Time| Val::Int(value_of(Unit::Month, &time.wall()), IntType::Month));
    table.add("Weekday", |time: Time| Val::Int(time.wall().weekday() as i64, IntType::Weekday));
    for (name, unit) in [
        ("Day", Unit::Day),
        ("YearDay", Unit::DayOfYear),
        ("Hour", Unit::Hour),
        ("Minute", Unit::Minute),
        ("Second", Unit::Second),
    ] {
        table.add(name, move |time: Time| value_of(unit, &time.wall()));
    }
    table.add("Nanosecond", |time: Time| i64::from(time.nanosecond));
    for (name, unit) in [("Unix", SECOND), ("UnixMilli", 1_000_000), ("UnixMicro", 1_000), ("UnixNano", 1)] {
        table.add(name, move |time: Time| Int64(time.unix_nanoseconds().div_euclid(unit.into()) as i64));
    }
    table.add("UTC", |time: Time| Time { zone: Zone::Utc, ..time });
    table.add("Local", Time::local);
    table.add("In", |time: Time, zone: Zone| Time { zone, ..time });
    table.add("Location", |time: Time| Val::object(time.zone));
    // A time that a template can hold is never in a zone that has summer time.
    table.add("IsDST", |_: Time| false);
    table.add("After", |a: Time, b: Time| a.since(&b) > 0);
    table.add("Compare", |a: Time, b: Time| a.since(&b).signum());
    table.add("Sub", |a: Time, b: Time| Duration(a.since(&b)));
    table.add("Add", |time: Time, Duration(change): Duration| time.plus(change.into()));
    table.add("AddDate", add_date);
    table.add("Truncate", |time: Time, Duration(unit): Duration| round_time(time, unit, 0));
    table.add("Round", |time: Time, Duration(unit): Duration| round_time(time, unit, unit / 2));
}

static TIME_METHODS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        register_shared_methods(table);
        table.add("IsZero", |time: Time| time.is_zero());
        table.add("Before", |a: Time, b: Time| a.since(&b) < 0);
        table.add("Equal", |a: Time, b: Time| a.since(&b) == 0);
    })
});

/// Kubernetes redefines `IsZero`, `Before` and `Equal` for a pointer, so a template cannot call them.
static KUBERNETES_TIME_METHODS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        register_shared_methods(table);
        table.add("Rfc3339Copy", |time: Time| {
            Val::object(KubernetesTime(Time { nanosecond: 0, zone: Zone::Utc, ..time }))
        });
        table.add("ToUnstructured", |time: Time| KubernetesTime(time).to_json());
    })
});

static ZONE_METHODS: LazyLock<Table> =
    LazyLock::new(|| Table::of(|table| table.add("String", |zone: Zone| zone.name())));

static NAME_METHODS: LazyLock<Table> =
    LazyLock::new(|| Table::of(|table| table.add("String", |value: Val| crate::format::to_text(&value))));

static DURATION_METHODS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        table.add("String", |Duration(length): Duration| duration::format(length));
        for (name, unit) in [("Hours", HOUR), ("Minutes", MINUTE), ("Seconds", SECOND)] {
            table.add(name, move |Duration(length): Duration| {
                (length / unit) as f64 + (length % unit) as f64 / unit as f64
            });
        }
        for (name, unit) in [("Milliseconds", 1_000_000), ("Microseconds", 1_000), ("Nanoseconds", 1)] {
            table.add(name, move |Duration(length): Duration| Int64(length / unit));
        }
        table.add("Abs", |Duration(length): Duration| Duration(length.saturating_abs()));
        table.add("Round", |Duration(length): Duration, Duration(unit): Duration| {
            Duration(round_duration(length, unit))
        });
        table.add("Truncate", |Duration(length): Duration, Duration(unit): Duration| {
            Duration(if unit > 0 { length - length % unit } else { length })
        });
    })
});

pub fn methods_of_integer(kind: IntType) -> Option<&'static Table> {
    match kind {
        IntType::Int | IntType::Int64 => None,
        IntType::Duration => Some(&DURATION_METHODS),
        IntType::Month | IntType::Weekday => Some(&NAME_METHODS),
    }
}

/// What an integer's `String` method gives, if its type has one.
pub fn name_of_integer(value: i64, kind: IntType) -> Option<String> {
    let name = |names: &[&str], index: i64, type_name: &str| {
        let known = usize::try_from(index).ok().and_then(|index| names.get(index));
        Some(known.map_or_else(|| format!("%!{type_name}({value})"), |name| (*name).to_owned()))
    };
    match kind {
        IntType::Int | IntType::Int64 => None,
        IntType::Duration => Some(duration::format(value)),
        IntType::Month => name(&MONTHS, value - 1, "Month"),
        IntType::Weekday => name(&WEEKDAYS, value, "Weekday"),
    }
}

/// Rounds to a multiple of `unit`, halves away from zero.
pub fn round_duration(length: i64, unit: i64) -> i64 {
    if unit <= 0 {
        return length;
    }
    let (length, unit) = (i128::from(length), i128::from(unit));
    ((length + length.signum() * (unit / 2)) / unit * unit).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// Rounds down to a multiple of `unit` since Go's zero time, after adding `bias`.
fn round_time(time: Time, unit: i64, bias: i64) -> Time {
    if unit <= 0 {
        return time;
    }
    let since_zero = time.unix_nanoseconds() - i128::from(ZERO) * i128::from(SECOND) + i128::from(bias);
    time.plus(i128::from(bias) - since_zero.rem_euclid(unit.into()))
}

fn add_date(time: Time, years: i64, months: i64, days: i64) -> Time {
    let (wall, offset) = (time.wall(), i64::from(time.offset().1));
    let moved = |unit: Unit, by: i64| value_of(unit, &wall).wrapping_add(by);
    let midnight = start_of_day(moved(Unit::Year, years), moved(Unit::Month, months), moved(Unit::Day, days));
    let time_of_day = time.seconds.wrapping_add(offset).rem_euclid(SECONDS_PER_DAY);
    Time { seconds: midnight.wrapping_add(time_of_day - offset), ..time }
}

fn rfc3339_nano(time: &Time) -> Outcome<Vec<u8>> {
    if (0..10_000).contains(&time.wall().year) {
        Ok(time.format(RFC3339_NANO))
    } else {
        Err("the year has no RFC 3339 form".into())
    }
}

fn go_syntax(time: &Time) -> Text {
    let wall = time.wall();
    let [month, day, hour, minute, second] =
        [Unit::Month, Unit::Day, Unit::Hour, Unit::Minute, Unit::Second].map(|unit| value_of(unit, &wall));
    let zone = match time.zone {
        Zone::Utc | Zone::Local => time.zone.name().lossy().into_owned(),
        _ => format!("Location({:?})", time.zone.name()),
    };
    let (year, month, nanosecond) = (wall.year, MONTHS[month as usize - 1], time.nanosecond);
    format!("time.Date({year}, time.{month}, {day}, {hour}, {minute}, {second}, {nanosecond}, time.{zone})")
        .into()
}

impl From<Time> for Val {
    fn from(time: Time) -> Self {
        Self::object(time)
    }
}

impl Argument for Time {
    const PARAMETER: Parameter = Parameter::Object("time.Time");

    /// A Kubernetes time gets here only as the receiver of a method.
    fn from_val(value: Val) -> Option<Self> {
        value.downcast().or_else(|| value.downcast().map(|KubernetesTime(time)| time)).cloned()
    }
}

impl Argument for Zone {
    const PARAMETER: Parameter = Parameter::Object("*time.Location");

    fn from_val(value: Val) -> Option<Self> {
        value.downcast().cloned()
    }
}

impl Object for Time {
    fn type_name(&self) -> &'static str {
        "time.Time"
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        let wall = Val::Uint(self.nanosecond.into(), crate::data::UintType::Uint64);
        vec![
            ("wall", wall),
            ("ext", Val::int64(self.seconds.wrapping_sub(ZERO))),
            ("loc", Val::object(self.zone.clone())),
        ]
    }

    fn methods(&self) -> Option<&'static Table> {
        Some(&TIME_METHODS)
    }

    fn display(&self) -> Option<Text> {
        Some(self.format(DISPLAY).into())
    }

    fn go_syntax(&self) -> Option<Text> {
        Some(go_syntax(self))
    }

    fn encode(&self, format: Format) -> Outcome<Encoded> {
        Ok(match format {
            Format::Json => Encoded::Value(rfc3339_nano(self)?.into()),
            Format::Yaml => Encoded::Bare(String::from_utf8_lossy(&self.format(RFC3339_NANO)).into_owned()),
        })
    }
}

impl KubernetesTime {
    fn to_json(&self) -> Val {
        if self.0.is_zero() {
            Val::Nil
        } else {
            Time { zone: Zone::Utc, ..self.0.clone() }.format(RFC3339).into()
        }
    }
}

impl Object for KubernetesTime {
    fn type_name(&self) -> &'static str {
        "v1.Time"
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        vec![("Time", self.0.clone().into())]
    }

    fn methods(&self) -> Option<&'static Table> {
        Some(&KUBERNETES_TIME_METHODS)
    }

    fn display(&self) -> Option<Text> {
        self.0.display()
    }

    fn go_syntax(&self) -> Option<Text> {
        self.0.go_syntax()
    }

    fn encode(&self, format: Format) -> Outcome<Encoded> {
        Ok(Encoded::Value(if format == Format::Json {
            self.to_json()
        } else {
            rfc3339_nano(&self.0)?.into()
        }))
    }
}

impl Object for Zone {
    fn type_name(&self) -> &'static str {
        "*time.Location"
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        let offset = if let Self::Fixed { offset, .. } = self { *offset } else { 0 };
        vec![("name", self.name().into()), ("offset", Val::int(offset.into()))]
    }

    fn methods(&self) -> Option<&'static Table> {
        Some(&ZONE_METHODS)
    }

    fn display(&self) -> Option<Text> {
        Some(self.name())
    }

    fn encode(&self, _: Format) -> Outcome<Encoded> {
        Ok(Encoded::Fields(Vec::new()))
    }
}
