//! Choosing between values, and asking what a value is.

use tenon_value::go::text::lossy;

use super::binding::{Rest, Table};
use crate::data::{Text, Val, deep_equal};
use crate::error::{Fault, Outcome};
use crate::limits::{Limit, MAX_MESSAGE_BYTES};

pub fn register(table: &mut Table) {
    table.add("default", |fallback: Val, Rest(given): Rest<Val>| {
        given.into_iter().next().filter(Val::is_true).unwrap_or(fallback)
    });
    table.add("empty", |value: Val| !value.is_true());
    table
        .add("coalesce", |Rest(values): Rest<Val>| values.into_iter().find(Val::is_true).unwrap_or(Val::Nil));
    table.add("all", |Rest(values): Rest<Val>| values.iter().all(Val::is_true));
    table.add("any", |Rest(values): Rest<Val>| values.iter().any(Val::is_true));
    table.add("ternary", |yes: Val, no: Val, condition: bool| if condition { yes } else { no });
    table.add("fail", |message: Text| -> Outcome<Val> {
        Err(Fault::Failed(lossy(&message[..message.len().min(MAX_MESSAGE_BYTES)]).into_owned()))
    });

    table.add("typeOf", |value: Val| Text::from(&*value.type_name()));
    table.add("typeIs", |name: Text, value: Val| *name == *value.type_name().as_bytes());
    table.add("typeIsLike", |name: Text, value: Val| {
        let actual = value.type_name();
        [&actual, actual.trim_start_matches('*')].iter().any(|actual| *name == *actual.as_bytes())
    });
    table.add("kindOf", |value: Val| value.kind_name());
    table.add("kindIs", |name: Text, value: Val| *name == *value.kind_name().as_bytes());
    table.add("deepEqual", |a: Val, b: Val| deep_equal(&a, &b));
    table.add("deepCopy mustDeepCopy", deep_copy);
}

fn deep_copy(value: Val) -> Outcome<Val> {
    if value.is_nil() {
        return Err("the value to copy is missing or nil".into());
    }
    Ok(value.copy_with::<Limit>(0, &|_| None)?)
}
