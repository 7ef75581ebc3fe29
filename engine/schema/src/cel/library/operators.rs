//! Arithmetic, comparison, `in` and `size`.

use super::{ORDERED, Price, Run, Table, UNIT};
use crate::cel::compare::{contains, equal, order};
use crate::cel::meter::{Fault, Outcome, traversal};
use crate::cel::val::Val;

pub const OVERFLOW: Fault = Fault::Error("a number is too large for its type");

const READS_SHORTER: Price = |args| traversal(args[0].size().min(args[1].size()));
const READS_BOTH: Price = |args| traversal(args[0].size() + args[1].size());

pub(super) fn register(table: &mut Table) {
    table.add("!_(bool) -> bool", UNIT, |args, _| Ok((!args[0].bool()?).into()));
    table.add_each("string bytes list<A> map<A,B>", "size($) -> int", UNIT, |args, _| {
        Ok(args[0].size().into())
    });
    table.add_each("string bytes list<A> map<A,B>", "$.size() -> int", UNIT, |args, _| {
        Ok(args[0].size().into())
    });
    table.add(
        "@in(A, list<A>) -> bool",
        |args| args[1].size() as u64,
        |args, meter| contains(args[1].list()?, &args[0], meter).map(Val::Bool),
    );
    table.add("@in(A, map<A,B>) -> bool", UNIT, |args, meter| {
        Ok(args[1].map()?.get(&args[0], meter)?.is_some().into())
    });
    register_comparisons(table);
    register_arithmetic(table);
}

fn register_comparisons(table: &mut Table) {
    table.add(
        "_==_(A, A) -> bool",
        |args| if matches!(args[0], Val::Ip(_) | Val::Cidr(_)) { 1 } else { READS_SHORTER(args) },
        |args, meter| equal(&args[0], &args[1], meter).map(Val::Bool),
    );
    table.add("_!=_(A, A) -> bool", READS_SHORTER, |args, meter| match equal(&args[0], &args[1], meter) {
        Err(fault) if fault.is_fatal() => Err(fault),
        is_equal => Ok((is_equal != Ok(true)).into()),
    });
    let comparisons: [(&str, Run); 4] = [
        ("_<_", |args, _| Ok(order(&args[0], &args[1])?.is_lt().into())),
        ("_<=_", |args, _| Ok(order(&args[0], &args[1])?.is_le().into())),
        ("_>_", |args, _| Ok(order(&args[0], &args[1])?.is_gt().into())),
        ("_>=_", |args, _| Ok(order(&args[0], &args[1])?.is_ge().into())),
    ];
    for (name, run) in comparisons {
        table.add_each(ORDERED, &format!("{name}($, $) -> bool"), READS_SHORTER, run);
        for (left, others) in [("int", "uint double"), ("uint", "int double"), ("double", "int uint")] {
            table.add_each(others, &format!("{name}({left}, $) -> bool"), UNIT, run);
        }
    }
}

fn register_arithmetic(table: &mut Table) {
    table.add("-_(int) -> int", UNIT, |args, _| args[0].int()?.checked_neg().map(Val::Int).ok_or(OVERFLOW));
    table.add("-_(double) -> double", UNIT, |args, _| Ok(Val::Double(-args[0].double()?)));
    table.add_each("int uint double duration", "_+_($, $) -> $", UNIT, |args, _| add(&args[0], &args[1]));
    table.add_each("int uint double duration", "_-_($, $) -> $", UNIT, |args, _| {
        calculate(&args[0], &args[1], i128::checked_sub, |a, b| a - b)
    });
    table.add_each("int uint double", "_*_($, $) -> $", UNIT, |args, _| {
        calculate(&args[0], &args[1], i128::checked_mul, |a, b| a * b)
    });
    table.add_each("int uint double", "_/_($, $) -> $", UNIT, |args, _| divide(&args[0], &args[1]));
    table.add_each("int uint", "_%_($, $) -> $", UNIT, |args, _| {
        divide(&args[0], &args[1])?;
        calculate(&args[0], &args[1], i128::checked_rem, |a, b| a % b)
    });
    table.add("_+_(string, string) -> string", READS_BOTH, |args, meter| {
        meter.build::<u8>(args[0].byte_count() + args[1].byte_count())?;
        Ok([args[0].text()?, args[1].text()?].concat().into())
    });
    table.add("_+_(bytes, bytes) -> bytes", READS_BOTH, |args, meter| {
        meter.build::<u8>(args[0].byte_count() + args[1].byte_count())?;
        Ok(Val::Bytes([args[0].bytes()?, args[1].bytes()?].concat().into()))
    });
    table.add("_+_(list<A>, list<A>) -> list<A>", UNIT, |args, meter| {
        args[0].list()?.join(args[1].list()?, meter).map(Val::List)
    });
}

pub fn add<'a>(left: &Val, right: &Val) -> Outcome<Val<'a>> {
    calculate(left, right, i128::checked_add, |a, b| a + b)
}

fn divide<'a>(left: &Val, right: &Val) -> Outcome<Val<'a>> {
    if matches!(right, Val::Int(0) | Val::Uint(0)) {
        return Err(Fault::Error("a number is divided by zero"));
    }
    calculate(left, right, i128::checked_div, |a, b| a / b)
}

fn calculate<'a>(
    left: &Val,
    right: &Val,
    whole: fn(i128, i128) -> Option<i128>,
    fractional: fn(f64, f64) -> f64,
) -> Outcome<Val<'a>> {
    let signed = |a: i64, b: i64| whole(a.into(), b.into()).and_then(|result| i64::try_from(result).ok());
    let result = match (left, right) {
        (Val::Int(a), Val::Int(b)) => signed(*a, *b).map(Val::Int),
        (Val::Duration(a), Val::Duration(b)) => signed(*a, *b).map(Val::Duration),
        (Val::Uint(a), Val::Uint(b)) => {
            whole((*a).into(), (*b).into()).and_then(|result| result.try_into().ok()).map(Val::Uint)
        }
        _ => Some(Val::Double(fractional(left.double()?, right.double()?))),
    };
    result.ok_or(OVERFLOW)
}
