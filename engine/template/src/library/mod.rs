//! The functions that templates can call, a family to a module.
//!
//! Sprig's `mustX` differs from `X` only in how it fails in Go (an error, not a panic), which a template
//! cannot tell apart. The few where `X` swallows its errors have two bodies.

mod binding;
mod builtins;
mod casing;
mod comparison;
mod condition;
mod crossplane;
mod crypto;
mod defaults;
mod dicts;
mod encoding;
mod json;
mod lists;
mod math;
mod paths;
mod random;
mod regex;
mod semver;
pub mod standalone;
mod strings;
mod time;
mod url;
mod yaml;

use std::sync::LazyLock;

pub(crate) use binding::{Function, Parameter, Rest, Table};
pub(crate) use builtins::lookup_in_pairs;
pub(crate) use json::{decode as decode_json, encode as encode_json};
pub(crate) use time::name_of_integer;

use crate::data::Val;

static LIBRARY: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        builtins::register(table);
        casing::register(table);
        comparison::register(table);
        crossplane::register(table);
        crypto::register(table);
        defaults::register(table);
        dicts::register(table);
        encoding::register(table);
        json::register(table);
        lists::register(table);
        math::register(table);
        paths::register(table);
        random::register(table);
        regex::register(table);
        semver::register(table);
        strings::register(table);
        time::register(table);
        url::register(table);
        yaml::register(table);
    })
});

pub(crate) fn function(name: &str) -> Option<&'static Function> {
    LIBRARY.get(name)
}

/// The name of every function that a template can call.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    // These three control evaluation, so they belong to the evaluator.
    LIBRARY.names().chain(["and", "or", "include"])
}

pub(crate) fn methods_of(value: &Val) -> Option<&'static Table> {
    match value {
        Val::Object(object) => object.methods(),
        Val::Int(_, kind) => time::methods_of_integer(*kind),
        _ => None,
    }
}
