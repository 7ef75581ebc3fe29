//! Numbers. Sprig converts whatever it is given, and takes 0 for what it cannot convert.

use std::str::FromStr;

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use tenon_value::go::number::{parse_float, parse_int};

use super::binding::{Int64, Rest, Table};
use crate::data::{Element, IntType, List, Text, Val};
use crate::error::Outcome;
use crate::limits::Limit;
use crate::{format, meter};

pub fn register(table: &mut Table) {
    table.add("int", |value: Val| to_integer(&value));
    table.add("int64", |value: Val| Int64(to_integer(&value)));
    table.add("float64", |value: Val| to_float(&value));
    table.add("atoi", |text: Text| parse_saturating(&text.lossy()));
    table.add("toDecimal", |value: Val| {
        format::sprint(&[value])
            .map(|text| Int64(i64::from_str_radix(&String::from_utf8_lossy(&text), 8).unwrap_or(0)))
    });

    table.add("add1", |a: Val| Int64(to_integer(&a).wrapping_add(1)));
    table.add("add", |Rest(terms): Rest<Val>| integers(&Val::Nil, &terms, i64::wrapping_add));
    table.add("sub", |a: Val, b: Val| integers(&a, &[b], i64::wrapping_sub));
    table.add("mul", |a: Val, Rest(rest): Rest<Val>| integers(&a, &rest, i64::wrapping_mul));
    table.add("div", |a: Val, b: Val| divide(&a, &b, i64::wrapping_div));
    table.add("mod", |a: Val, b: Val| divide(&a, &b, i64::wrapping_rem));
    table.add("max biggest", |a: Val, Rest(rest): Rest<Val>| integers(&a, &rest, i64::max));
    table.add("min", |a: Val, Rest(rest): Rest<Val>| integers(&a, &rest, i64::min));

    table.add("add1f", |a: Val| decimals(&a, &[Val::int(1)], |a, b| Some(a + b)));
    table.add("addf", |Rest(terms): Rest<Val>| decimals(&Val::Nil, &terms, |a, b| Some(a + b)));
    table.add("subf", |a: Val, Rest(rest): Rest<Val>| decimals(&a, &rest, |a, b| Some(a - b)));
    table.add("mulf", |a: Val, Rest(rest): Rest<Val>| decimals(&a, &rest, |a, b| Some(a * b)));
    table.add("divf", |a: Val, Rest(rest): Rest<Val>| {
        decimals(&a, &rest, |a, b| (!b.is_zero()).then(|| (a / b).with_scale_round(16, RoundingMode::HalfUp)))
    });
    table.add("maxf", |a: Val, Rest(rest): Rest<Val>| extreme(&a, &rest, 1.0));
    table.add("minf", |a: Val, Rest(rest): Rest<Val>| extreme(&a, &rest, -1.0));
    table.add("floor", |value: Val| to_float(&value).floor());
    table.add("ceil", |value: Val| to_float(&value).ceil());
    table.add("round", round);

    table.add("until", |count: i64| until_step(0, count, if count < 0 { -1 } else { 1 }));
    table.add("untilStep", until_step);
    table.add("seq", |Rest(bounds): Rest<i64>| seq(&bounds));
}

/// What `int` makes of a value. Text is read as a Go literal, so `"010"` is 8.
pub fn to_integer(value: &Val) -> i64 {
    match value {
        Val::Int(_, IntType::Duration) => 0,
        Val::Int(number, _) => *number,
        Val::Uint(number, _) => *number as i64,
        Val::Bool(truth) => (*truth).into(),
        // What amd64 gives for a float that is out of range.
        Val::Float(number) if number.is_nan() || number.abs() >= i64::MAX as f64 => i64::MIN,
        Val::Float(number) => *number as i64,
        Val::String(text) => {
            let text = text.lossy();
            let without_zeros = text.trim_end_matches('0');
            let whole = without_zeros.strip_suffix('.').filter(|_| without_zeros.len() < text.len());
            parse_int(whole.unwrap_or(&text)).and_then(|number| number.try_into().ok()).unwrap_or(0)
        }
        _ => 0,
    }
}

fn to_float(value: &Val) -> f64 {
    match value {
        Val::Float(number) => *number,
        Val::Uint(number, _) => *number as f64,
        Val::String(text) => parse_float(&text.lossy()).unwrap_or(0.0),
        _ => to_integer(value) as f64,
    }
}

/// `strconv.ParseInt` in base 10 with its error ignored: 0 if malformed, the nearest `int64` if too large.
pub fn parse_saturating(text: &str) -> i64 {
    text.parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => i64::MAX,
        std::num::IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

fn integers(first: &Val, rest: &[Val], operation: fn(i64, i64) -> i64) -> Int64 {
    Int64(rest.iter().map(to_integer).fold(to_integer(first), operation))
}

fn divide(a: &Val, b: &Val, operation: fn(i64, i64) -> i64) -> Outcome<Int64> {
    match to_integer(b) {
        0 => Err("division by zero".into()),
        divisor => Ok(Int64(operation(to_integer(a), divisor))),
    }
}

/// Sprig does float arithmetic in decimal, so that `addf 0.1 0.2` is 0.3.
fn decimals(
    first: &Val,
    rest: &[Val],
    operation: fn(BigDecimal, BigDecimal) -> Option<BigDecimal>,
) -> Outcome<f64> {
    let decimal = |value: &Val| {
        BigDecimal::from_str(&format!("{:e}", to_float(value)))
            .map_err(|_| "infinity and NaN cannot be calculated with")
    };
    let mut result = decimal(first)?;
    for value in rest {
        meter::work(
            200 + result.digits() as usize + result.fractional_digit_count().unsigned_abs() as usize,
        )?;
        result = operation(result, decimal(value)?).ok_or("division by zero")?;
    }
    Ok(result.to_scientific_notation().parse().unwrap_or(f64::NAN))
}

/// The greatest value, or with a negative `direction` the least. As in Go, infinity beats NaN beats the rest.
fn extreme(first: &Val, rest: &[Val], direction: f64) -> f64 {
    let greater = |a: f64, b: f64| match () {
        () if a == f64::INFINITY || b == f64::INFINITY => f64::INFINITY,
        () if a.is_nan() || b.is_nan() => f64::NAN,
        () => std::cmp::max_by(a, b, f64::total_cmp),
    };
    rest.iter().map(|value| to_float(value) * direction).fold(to_float(first) * direction, greater)
        * direction
}

/// Rounds up from `threshold`, but only a positive number: a negative one always goes down.
fn round(value: Val, places: i64, Rest(threshold): Rest<f64>) -> f64 {
    let scale = 10f64.powf(places as f64);
    let scaled = to_float(&value) * scale;
    (if scaled.fract() >= threshold.first().copied().unwrap_or(0.5) { scaled.ceil() } else { scaled.floor() })
        / scale
}

fn until_step(start: i64, stop: i64, step: i64) -> Result<List, Limit> {
    let heads_for_stop = step != 0 && (stop < start) == (step < 0);
    let count = if heads_for_stop { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
    List::collect(Element::Int, (0..count).map(|n| Val::int(start.wrapping_add(step.wrapping_mul(n as i64)))))
}

fn seq(bounds: &[i64]) -> Result<Vec<u8>, Limit> {
    let (start, step, end) = match *bounds {
        [end] => (1, None, end),
        [start, end] => (start, None, end),
        [start, step, end] => (start, Some(step), end),
        _ => return Ok(Vec::new()),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = until_step(start, end.wrapping_add(direction), step.unwrap_or(direction))?;
    super::strings::join_with(b" ", &numbers, format::write)
}
