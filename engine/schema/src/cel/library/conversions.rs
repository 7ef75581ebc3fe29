//! The functions that are named after types.

use tenon_value::Str;
use tenon_value::go::number::{format_general, parse_float};

use super::operators::OVERFLOW;
use super::{READS_FIRST, Table, UNIT, built};
use crate::cel::compare::as_double;
use crate::cel::meter::{Fault, Outcome};
use crate::cel::val::Val;

const NOT_A_NUMBER: Fault = Fault::Error("a string is not a number of the type that it is converted to");

pub(super) fn register(table: &mut Table) {
    table.add_each("bool int uint double string bytes timestamp duration", "$($) -> $", UNIT, |args, _| {
        Ok(args[0].clone())
    });
    table.add("dyn(A) -> dyn", UNIT, |args, _| Ok(args[0].clone()));
    table.add("type(A) -> type", UNIT, |args, _| Ok(Val::Type(args[0].type_name())));
    table.add("bool(string) -> bool", UNIT, |args, _| match args[0].text()? {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true.into()),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false.into()),
        _ => Err(Fault::Error("a string is neither true nor false")),
    });
    table.add_each("uint double string timestamp duration", "int($) -> int", UNIT, |args, _| {
        to_int(&args[0]).map(Val::Int)
    });
    table.add_each("int double string", "uint($) -> uint", UNIT, |args, _| to_uint(&args[0]).map(Val::Uint));
    table.add_each("int uint", "double($) -> double", UNIT, |args, _| as_double(&args[0]).map(Val::Double));
    table.add("double(string) -> double", UNIT, |args, _| {
        parse_float(args[0].text()?).map(Val::Double).ok_or(NOT_A_NUMBER)
    });
    table.add_each(
        "bool int uint double timestamp duration IP CIDR",
        "string($) -> string",
        UNIT,
        |args, _| to_text(&args[0]).map(Val::String),
    );
    table.add("string(bytes) -> string", READS_FIRST, |args, meter| {
        built(Val::String(to_text(&args[0])?), meter)
    });
    table.add("bytes(string) -> bytes", READS_FIRST, |args, meter| {
        built(Val::Bytes(args[0].text()?.as_bytes().into()), meter)
    });
}

fn to_int(value: &Val) -> Outcome<i64> {
    match value {
        Val::Uint(number) => i64::try_from(*number).map_err(|_| OVERFLOW),
        Val::Double(number) if number.abs() < i64::MAX as f64 => Ok(*number as i64),
        Val::Double(_) => Err(OVERFLOW),
        Val::Timestamp(time) => Ok(time.seconds),
        Val::Duration(nanoseconds) => Ok(*nanoseconds),
        _ => value.text()?.parse().map_err(|_| NOT_A_NUMBER),
    }
}

fn to_uint(value: &Val) -> Outcome<u64> {
    match value {
        Val::Int(number) => u64::try_from(*number).map_err(|_| OVERFLOW),
        Val::Double(number) if (0.0..u64::MAX as f64).contains(number) => Ok(*number as u64),
        Val::Double(_) => Err(OVERFLOW),
        _ => Some(value.text()?)
            .filter(|text| !text.starts_with('+'))
            .and_then(|text| text.parse().ok())
            .ok_or(NOT_A_NUMBER),
    }
}

pub fn to_text(value: &Val) -> Outcome<Str> {
    let text = match value {
        Val::String(text) => return Ok(text.clone()),
        Val::Bytes(bytes) => {
            return str::from_utf8(bytes).map(Str::from).map_err(|_| Fault::Error("bytes are not UTF-8"));
        }
        Val::Bool(value) => value.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) if number.is_finite() => format_general(*number),
        Val::Double(number) if number.is_nan() => "NaN".to_owned(),
        Val::Double(number) => if *number > 0.0 { "+Inf" } else { "-Inf" }.to_owned(),
        Val::Timestamp(time) => time.format()?,
        Val::Duration(nanoseconds) => {
            format!("{}s", (nanoseconds / 1_000_000_000) as f64 + (nanoseconds % 1_000_000_000) as f64 / 1e9)
        }
        Val::Type(name) => (*name).to_owned(),
        Val::Ip(address) => address.to_string(),
        Val::Cidr(cidr) => format!("{}/{}", cidr.address, cidr.length),
        _ => return Err(Fault::WrongType),
    };
    Ok(text.into())
}
