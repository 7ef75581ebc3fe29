//! Dates and durations. The local zone is always UTC, as it is in upstream's container.

mod calendar;
mod instant;
mod layout;
mod methods;
mod parse;

use tenon_value::go::duration::{self, HOUR, MINUTE, SECOND};

pub use instant::Time;
pub use methods::{KubernetesTime, methods_of_integer, name_of_integer};

use super::binding::Table;
use super::math::parse_saturating;
use crate::Host;
use crate::data::{IntType, Text, Val};
use crate::error::Outcome;
use crate::limits::Limit;
use instant::Zone;

const HTML_DATE: &[u8] = b"2006-01-02";

pub fn register(table: &mut Table) {
    table.add("now", Time::now);
    table.add("date", |host: &mut dyn Host, layout: Text, time: Val| {
        format_in(host, &layout, &time, b"Local")
    });
    table.add("dateInZone date_in_zone", |host: &mut dyn Host, layout: Text, time: Val, zone: Text| {
        format_in(host, &layout, &time, &zone)
    });
    table.add("htmlDate", |host: &mut dyn Host, time: Val| format_in(host, HTML_DATE, &time, b"Local"));
    table.add("htmlDateInZone", |host: &mut dyn Host, time: Val, zone: Text| {
        format_in(host, HTML_DATE, &time, &zone)
    });
    table.add("toDate", |layout: Text, text: Text| parse::parse(&layout, &text).unwrap_or_default());
    table.add("mustToDate", |layout: Text, text: Text| {
        parse::parse(&layout, &text).ok_or("the text does not fit the layout")
    });
    table.add("dateModify date_modify", |change: Text, time: Time| {
        modify(change, time.clone()).unwrap_or(time)
    });
    table.add("mustDateModify must_date_modify", modify);
    table.add("unixEpoch", |time: Time| time.seconds.to_string());
    table.add("ago", |host: &mut dyn Host, time: Val| {
        let time = time_or_now(host, &time);
        duration::format(methods::round_duration(Time::now(host).since(&time), SECOND))
    });
    table.add("duration", |seconds: Val| {
        let seconds = match seconds {
            Val::String(text) => parse_saturating(&text.lossy()),
            Val::Int(seconds, IntType::Int64) => seconds,
            _ => 0,
        };
        duration::format(seconds.wrapping_mul(SECOND))
    });
    table.add("durationRound", duration_round);
}

/// Sprig takes the present for anything that is neither a time nor an integer, a string included.
fn time_or_now(host: &mut dyn Host, value: &Val) -> Time {
    match value {
        Val::Int(seconds, IntType::Int | IntType::Int64) => {
            Time { seconds: *seconds, nanosecond: 0, zone: Zone::Local }
        }
        _ => value.downcast().cloned().unwrap_or_else(|| Time::now(host)),
    }
}

fn format_in(host: &mut dyn Host, layout: &[u8], time: &Val, zone: &[u8]) -> Result<Vec<u8>, Limit> {
    Time { zone: Zone::named(zone), ..time_or_now(host, time) }.format_within_limits(layout)
}

fn modify(change: Text, time: Time) -> Outcome<Time> {
    Ok(time
        .plus(duration::parse(&change.lossy()).ok_or("the change is not a duration such as `1h30m`")?.into()))
}

/// The whole count of the largest unit that the duration exceeds, so one hour is `60m`.
fn duration_round(host: &mut dyn Host, value: Val) -> String {
    const DAY: i64 = 24 * HOUR;
    let nanoseconds = match &value {
        Val::String(text) => duration::parse(&text.lossy()).unwrap_or(0),
        Val::Int(nanoseconds, IntType::Int64) => *nanoseconds,
        _ => value.downcast().map_or(0, |time| Time::now(host).since(time)),
    };
    let size = nanoseconds.unsigned_abs();
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let unit = units.into_iter().find(|&(length, _)| size > length as u64);
    unit.map_or_else(|| "0s".to_owned(), |(length, name)| format!("{}{name}", size / length as u64))
}
