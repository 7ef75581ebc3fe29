//! The functions and operators, each with its signature and its price.

pub mod conversions;
pub mod duration;
pub mod formats;
pub mod lists;
pub mod network;
mod operators;
mod optionals;
pub mod printf;
pub mod quantity;
pub mod regex;
pub mod semver;
mod signature;
mod strings;
pub mod time;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use self::signature::Signature;
use super::meter::{Fault, Meter, Outcome, traversal};
use super::types::Type;
use super::val::Val;

/// The most that any function takes, its target included.
pub const MAX_ARGUMENTS: usize = 4;

/// The types whose values have an order.
pub const ORDERED: &str = "int uint double bool string bytes timestamp duration";

/// The server prices these only where types settle the overload before it runs. Otherwise they cost one.
const PRICED_BY_OVERLOAD: [&str; 8] = ["_+_", "_<_", "_<=_", "_>_", "_>=_", "@in", "bytes", "string"];

/// The functions of CEL itself, besides its operators and conversions.
const STANDARD: &str = "size contains startsWith endsWith matches getFullYear getMonth getDayOfYear \
     getDayOfMonth getDate getDayOfWeek getHours getMinutes getSeconds getMilliseconds";

/// The functions that are named after types.
pub const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

type Price = fn(&[Val]) -> u64;
type Run = for<'a> fn(&[Val<'a>], &mut Meter) -> Outcome<Val<'a>>;

const UNIT: Price = |_| 1;
/// For a function whose price depends on its result.
const CHARGES_ITSELF: Price = |_| 0;
const READS_FIRST: Price = |args| traversal(args[0].size());
const READS_FIRST_TWICE: Price = |args| traversal(2 * args[0].size());

pub struct Overload {
    pub is_method: bool,
    parameters: Vec<Type<'static>>,
    result: Type<'static>,
    price: Price,
    is_priced_by_overload: bool,
    run: Run,
}

#[derive(Default)]
struct Table(BTreeMap<String, Vec<Overload>>);

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    operators::register(&mut table);
    conversions::register(&mut table);
    time::register(&mut table);
    duration::register(&mut table);
    optionals::register(&mut table);
    strings::register(&mut table);
    printf::register(&mut table);
    regex::register(&mut table);
    lists::register(&mut table);
    network::register(&mut table);
    quantity::register(&mut table);
    semver::register(&mut table);
    formats::register(&mut table);
    table
});

impl Table {
    fn add(&mut self, signature: &str, price: Price, run: Run) {
        let Signature { name, is_method, parameters, result } = Signature::parse(signature);
        let is_priced_by_overload = PRICED_BY_OVERLOAD.contains(&name);
        let overload = Overload { is_method, parameters, result, price, is_priced_by_overload, run };
        self.0.entry(name.to_owned()).or_default().push(overload);
    }

    /// Adds an overload for each of the words, which takes the place of `$`.
    fn add_each(&mut self, words: &str, signature: &str, price: Price, run: Run) {
        for word in words.split(' ') {
            self.add(&signature.replace('$', word), price, run);
        }
    }
}

pub fn overloads(name: &str) -> &'static [Overload] {
    TABLE.0.get(name).map_or(&[], Vec::as_slice)
}

pub fn names<'n>() -> impl Iterator<Item = &'n str> {
    TABLE.0.keys().map(String::as_str)
}

/// Whether CEL has the function without any of the libraries that Kubernetes adds.
pub fn is_standard(name: &str) -> bool {
    !name.starts_with(char::is_alphabetic)
        || CONVERSIONS.contains(&name)
        || STANDARD.split(' ').any(|standard| standard == name)
}

impl Overload {
    /// Whether it compares numbers of two types.
    pub fn mixes_numbers(&self) -> bool {
        let is_number = |of: &Type| matches!(of, Type::Named("int" | "uint" | "double"));
        matches!(&self.parameters[..], [left, right] if is_number(left) && is_number(right) && !left.is(right))
    }

    /// The type of the result, if this takes arguments of these types.
    pub fn result_for<'s>(&self, arguments: &[Type<'s>]) -> Option<Type<'s>> {
        let mut bindings = [Type::Open, Type::Open];
        let (parameters, result): (&[Type<'s>], &Type<'s>) = (&self.parameters, &self.result);
        let fits = parameters.len() == arguments.len()
            && parameters.iter().zip(arguments).all(|(parameter, of)| parameter.takes(of, &mut bindings));
        fits.then(|| result.bound(&bindings, arguments.iter().any(|of| matches!(of, Type::Dyn))))
    }

    fn admits(&self, arguments: &[Val]) -> bool {
        self.parameters.iter().zip(arguments).all(|(parameter, value)| parameter.admits(value))
    }
}

/// Calls the first overload that takes the values. The call is paid for even if an argument has failed.
pub fn call<'a>(
    overloads: &[&Overload],
    arguments: &[Val<'a>],
    failure: Option<Fault>,
    meter: &mut Meter,
) -> Outcome<Val<'a>> {
    let found = overloads.iter().find(|overload| overload.admits(arguments));
    let priced = found.or(overloads.first()).ok_or(Fault::WrongType)?;
    meter.read(arguments.iter().map(Val::byte_count).sum())?;
    meter.charge(if priced.is_priced_by_overload && overloads.len() > 1 {
        1
    } else {
        (priced.price)(arguments)
    })?;
    match failure {
        Some(fault) => Err(fault),
        None => (found.ok_or(Fault::WrongType)?.run)(arguments, meter),
    }
}

/// A new string, counted as memory.
fn built<'a>(text: impl Into<Val<'a>>, meter: &mut Meter) -> Outcome<Val<'a>> {
    let text = text.into();
    meter.build::<u8>(text.byte_count()).map(|()| text)
}
