//! The operators that could make something large, or give a wrong answer in silence.

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;
use tenon_value::{List, Value};

use super::data::{self, Builder, describe, text_of};
use super::memory;
use super::problem::{Attempt, Problem};
use crate::meter;

pub fn add(left: &Jinja, right: &Jinja) -> Attempt<Jinja> {
    if left.as_str().is_some() && right.as_str().is_some() {
        return concatenate(left, right);
    }
    if let (Some(first), Some(second)) = (items(left), items(right)) {
        memory::allow_list(first.len() + second.len())?;
        let mut both = List::with_capacity(first.len() + second.len());
        both.extend(first.iter().chain(second).cloned());
        return Builder::from([left, right]).finish_flat(both);
    }
    calculate(left, right, i64::checked_add, |a, b| a + b).unwrap_or_else(|| {
        Err(mismatch("+", left, right).help("`~` joins texts, `| int` makes a number and `merge` joins maps"))
    })
}

pub fn multiply(left: &Jinja, right: &Jinja) -> Attempt<Jinja> {
    let (repeated, times) = if left.is_number() { (right, left) } else { (left, right) };
    let times = times.as_i64().filter(|_| times.is_number()).map(|times| usize::try_from(times).unwrap_or(0));
    match (repeated.as_str(), items(repeated), times) {
        (Some(text), _, Some(times)) => {
            meter::allow_text(text.len().saturating_mul(times))?;
            Ok(data::text(&text.repeat(times)))
        }
        (_, Some(items), Some(times)) => {
            let length = items.len().saturating_mul(times);
            memory::allow_list(length)?;
            let mut all = List::with_capacity(length);
            all.extend(items.iter().cycle().take(length).cloned());
            Builder::from([repeated]).finish_flat(all)
        }
        _ => calculate(left, right, i64::checked_mul, |a, b| a * b)
            .unwrap_or_else(|| Err(mismatch("*", left, right))),
    }
}

pub fn concatenate(left: &Jinja, right: &Jinja) -> Attempt<Jinja> {
    let (left, right) = (text_of(left)?, text_of(right)?);
    meter::allow_text(left.len() + right.len())?;
    Ok(data::text(&[left, right].concat()))
}

/// minijinja would order values of different kinds by their kind, so that `"1" > 5`.
pub fn order(operator: &str, left: &Jinja, right: &Jinja) -> Attempt<bool> {
    let has_order = left.is_number() || left.as_str().is_some() || items(left).is_some();
    if left.kind() != right.kind() || !has_order {
        return Err(mismatch(operator, left, right));
    }
    Ok(match operator {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        _ => left >= right,
    })
}

pub fn number(operator: &str, operand: &Jinja) -> Attempt<Jinja> {
    if operand.is_number() {
        return Ok(operand.clone());
    }
    let problem = Problem::from(format!("`{operator}` takes numbers, but this is {}", describe(operand)));
    Err(match operand.as_str() {
        Some(_) if operator == "%" => problem.help("to fill in a text, write `\"%s\" | format(value)`"),
        Some(_) => problem.help("`| int` makes a number of it"),
        None => problem,
    })
}

pub fn sliced(subject: &Jinja) -> Attempt<Jinja> {
    if subject.as_str().is_none() && subject.kind() != ValueKind::Seq {
        return Err(
            format!("only a list or a string can be sliced, but this is {}", describe(subject)).into()
        );
    }
    Ok(subject.clone())
}

fn items(value: &Jinja) -> Option<&[Value]> {
    data::view(value)?.value.as_list()
}

fn calculate(
    left: &Jinja,
    right: &Jinja,
    whole: fn(i64, i64) -> Option<i64>,
    fractional: fn(f64, f64) -> f64,
) -> Option<Attempt<Jinja>> {
    if !left.is_number() || !right.is_number() {
        return None;
    }
    let result = if left.is_integer() && right.is_integer() {
        left.as_i64().zip(right.as_i64()).and_then(|(a, b)| whole(a, b)).map(Jinja::from)
    } else {
        let [a, b] = [left, right].map(|number| f64::try_from(number.clone()).ok());
        a.zip(b).map(|(a, b)| fractional(a, b)).filter(|result| result.is_finite()).map(Jinja::from)
    };
    Some(result.ok_or_else(|| "the result is too large".into()))
}

fn mismatch(operator: &str, left: &Jinja, right: &Jinja) -> Problem {
    format!("`{operator}` does not work with {} and {}", describe(left), describe(right)).into()
}
