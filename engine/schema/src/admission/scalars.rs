//! OpenAPI's keywords for numbers, strings and sizes.

use tenon_value::Value;

use super::report::{Report, Trail};
use crate::node::{Bounds, Node, is_set};

pub(super) fn check_size(
    size: impl FnOnce() -> usize,
    bounds: Bounds,
    unit: &str,
    at: &Trail<'_>,
    report: &mut Report,
) {
    if bounds.least.is_none() && bounds.most.is_none() {
        return;
    }
    let size = size() as f64;
    let problem = |side, limit: f64| {
        format!("must have at {side} {limit} {unit}{}", if limit == 1.0 { "" } else { "s" })
    };
    if let Some(most) = bounds.most.filter(|&most| size > most) {
        report.error("invalid-value", at, problem("most", most)).blocking();
    } else if let Some(least) = bounds.least.filter(|&least| size < least) {
        report.error("invalid-value", at, problem("least", least));
    }
}

pub(super) fn check_string(text: &str, node: &Node, at: &Trail<'_>, report: &mut Report) {
    let before = report.count();
    check_size(|| text.chars().count(), node.length, "character", at, report);
    match node.pattern().filter(|_| report.count() == before) {
        Some(Ok(pattern)) if !pattern.is_match(text) => {
            report.error("invalid-value", at, format_args!("must match `{}`", node.schema["pattern"].text()));
        }
        Some(Err(reason)) => report.not_checked(at, format_args!("its pattern: {reason}")),
        _ => {}
    }
    if let Some(format) = node.format.filter(|format| !(format.allows)(text)) {
        report.error("invalid-value", at, format_args!("must be {}", format.description)).blocking();
    }
}

pub(super) fn check_number(value: &Value, node: &Node, at: &Trail<'_>, report: &mut Report) {
    let Some(number) = value.as_f64() else { return };
    // The server compares a whole number with the whole part of a limit.
    let as_compared = |limit: f64| if matches!(value, Value::Int(_)) { limit.trunc() } else { limit };
    let sides = [
        (node.range.least, -1.0, "exclusiveMinimum", ["at least", "more than"]),
        (node.range.most, 1.0, "exclusiveMaximum", ["at most", "less than"]),
    ];
    for (limit, direction, flag, words) in sides {
        let Some(limit) = limit else { continue };
        let excess = (number - as_compared(limit)) * direction;
        if excess > 0.0 || (excess == 0.0 && is_set(&node.schema, flag)) {
            let words = words[usize::from(is_set(&node.schema, flag))];
            report.error("invalid-value", at, format_args!("must be {words} {limit}"));
        }
    }
    match node.multiple_of {
        Some(factor) if factor > 0.0 && as_compared(factor) == 0.0 => {
            let problem =
                format_args!("cannot be a whole number: the API server rounds its `multipleOf` down to 0");
            report.error("invalid-value", at, problem);
        }
        Some(factor) if !is_multiple(value, as_compared(factor)) => {
            report.error("invalid-value", at, format_args!("must be a multiple of {factor}"));
        }
        _ => {}
    }
}

fn is_multiple(value: &Value, factor: f64) -> bool {
    const TOLERANCE: f64 = 1e-9;
    match *value {
        _ if factor <= 0.0 => false,
        Value::Float(number) => {
            let times = if factor < 1.0 { 1.0 / factor * number } else { number / factor };
            let whole = times.trunc();
            times == whole || (whole > 0.0 && (times - whole) / (times + whole) < TOLERANCE)
        }
        _ => value.as_f64().is_some_and(|number| number % factor == 0.0),
    }
}
