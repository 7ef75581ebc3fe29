//! Optional values. `or`, `orValue`, `optMap` and `optFlatMap` are lazy, and so belong to the evaluator.

use super::{Table, UNIT};
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::val::Val;

/// Go's zero time, the start of the year 1.
const ZERO_TIME: i128 = -62_135_596_800_000_000_000;

pub(super) fn register(table: &mut Table) {
    table.add("optional.none() -> optional<A>", UNIT, |_, _| Ok(None.into()));
    table.add("optional.of(A) -> optional<A>", UNIT, |args, _| Ok(Some(args[0].clone()).into()));
    table.add("optional.ofNonZeroValue(A) -> optional<A>", UNIT, |args, _| {
        Ok((!is_zero(&args[0])).then(|| args[0].clone()).into())
    });
    table.add("optional<A>.hasValue() -> bool", UNIT, |args, _| Ok(args[0].optional()?.is_some().into()));
    table.add("optional<A>.value() -> A", UNIT, |args, _| {
        args[0].optional()?.cloned().ok_or(Fault::Error("an optional has no value"))
    });
    table.add("list<A>.first() -> optional<A>", UNIT, |args, meter| {
        let list = args[0].list()?;
        (0..list.len()).next().map(|index| list.get(index, meter)).transpose().map(Val::from)
    });
    table.add("list<A>.last() -> optional<A>", UNIT, |args, meter| {
        let list = args[0].list()?;
        list.len().checked_sub(1).map(|index| list.get(index, meter)).transpose().map(Val::from)
    });
    table.add("optional.unwrap(list<optional<A>>) -> list<A>", UNIT, present_values);
    table.add("list<optional<A>>.unwrapOpt() -> list<A>", UNIT, present_values);
}

fn present_values<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let optionals = args[0].list()?.to_vec(meter)?;
    let values =
        optionals.iter().filter_map(|optional| optional.optional().map(Option::<&Val>::cloned).transpose());
    values.collect::<Outcome<Vec<_>>>().map(Val::from)
}

fn is_zero(value: &Val) -> bool {
    match value {
        Val::Null | Val::Bool(false) | Val::Int(0) | Val::Uint(0) | Val::Double(0.0) | Val::Duration(0) => {
            true
        }
        Val::Timestamp(time) => time.nanoseconds() == ZERO_TIME,
        Val::String(_) | Val::Bytes(_) => value.byte_count() == 0,
        // The object's own lists and maps are never zero to the server, even when they are empty.
        Val::List(list) => !list.is_strict() && list.len() == 0,
        Val::Map(map) => !map.is_strict() && map.len() == 0,
        _ => false,
    }
}
