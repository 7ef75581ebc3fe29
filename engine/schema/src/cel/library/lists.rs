//! Kubernetes' list functions, and CEL's extensions for sets and lists.

use std::cmp::Ordering;

use super::operators::add;
use super::{CHARGES_ITSELF, ORDERED, Price, Run, Table};
use crate::cel::collections::List;
use crate::cel::compare::{contains, equal, find, order};
use crate::cel::deeper;
use crate::cel::meter::{Fault, Meter, Outcome};
use crate::cel::val::Val;

/// What a call that makes a list costs, besides the items.
const NEW_LIST_COST: u64 = 11;

const COMPARES_PAIRS: Price = |args| 1 + (args[0].size() as u64).saturating_mul(args[1].size() as u64);

pub(super) fn register(table: &mut Table) {
    register_kubernetes(table);
    register_sets(table);
    register_extension(table);
}

fn register_kubernetes(table: &mut Table) {
    table.add_each(ORDERED, "list<$>.isSorted() -> bool", CHARGES_ITSELF, |args, meter| {
        let items = traversed(&args[0], meter)?;
        Ok(items.is_sorted_by(|a, b| order(a, b) != Ok(Ordering::Greater)).into())
    });
    table.add_each(ORDERED, "list<$>.min() -> $", CHARGES_ITSELF, |args, meter| {
        extreme(&args[0], Ordering::Less, meter)
    });
    table.add_each(ORDERED, "list<$>.max() -> $", CHARGES_ITSELF, |args, meter| {
        extreme(&args[0], Ordering::Greater, meter)
    });
    let sums: [(&str, Run); 4] = [
        ("int", |args, meter| sum(&args[0], Val::Int(0), meter)),
        ("uint", |args, meter| sum(&args[0], Val::Uint(0), meter)),
        ("double", |args, meter| sum(&args[0], Val::Double(0.0), meter)),
        ("duration", |args, meter| sum(&args[0], Val::Duration(0), meter)),
    ];
    for (item, run) in sums {
        table.add_each(item, "list<$>.sum() -> $", CHARGES_ITSELF, run);
    }
    table.add("list<A>.indexOf(A) -> int", CHARGES_ITSELF, |args, meter| {
        position(args, 0..args[0].size(), meter)
    });
    table.add("list<A>.lastIndexOf(A) -> int", CHARGES_ITSELF, |args, meter| {
        position(args, (0..args[0].size()).rev(), meter)
    });
}

fn register_sets(table: &mut Table) {
    table.add("sets.contains(list<A>, list<A>) -> bool", COMPARES_PAIRS, |args, meter| {
        Ok((!has_any(&args[0], &args[1], false, meter)?).into())
    });
    table.add("sets.intersects(list<A>, list<A>) -> bool", COMPARES_PAIRS, |args, meter| {
        has_any(&args[1], &args[0], true, meter).map(Val::Bool)
    });
    table.add(
        "sets.equivalent(list<A>, list<A>) -> bool",
        |args| COMPARES_PAIRS(args).saturating_mul(2) - 1,
        |args, meter| {
            Ok((!has_any(&args[0], &args[1], false, meter)? && !has_any(&args[1], &args[0], false, meter)?)
                .into())
        },
    );
}

fn register_extension(table: &mut Table) {
    table.add(
        "lists.range(int) -> list<int>",
        |args| NEW_LIST_COST + args[0].int().unwrap_or(0).max(0) as u64,
        |args, meter| {
            meter.build::<Val>(args[0].int()?.try_into().unwrap_or(0))?;
            Ok((0..args[0].int()?).map(Val::Int).collect::<Vec<_>>().into())
        },
    );
    table.add(
        "list<A>.reverse() -> list<A>",
        |args| NEW_LIST_COST + args[0].size() as u64,
        |args, meter| Ok(args[0].list()?.to_vec(meter)?.into_iter().rev().collect::<Vec<_>>().into()),
    );
    table.add("list<A>.slice(int, int) -> list<A>", CHARGES_ITSELF, slice);
    table.add("list<list<A>>.flatten() -> list<A>", CHARGES_ITSELF, flatten);
    table.add("list<dyn>.flatten(int) -> list<dyn>", CHARGES_ITSELF, flatten);
    table.add("list<A>.distinct() -> list<A>", CHARGES_ITSELF, distinct);
    table.add_each(ORDERED, "list<$>.sort() -> list<$>", CHARGES_ITSELF, |args, meter| {
        sort_by(args[0].list()?, args[0].list()?.to_vec(meter)?, meter)
    });
}

/// Charges for one pass over everything within a value.
fn traverse(value: &Val, meter: &mut Meter) -> Outcome<()> {
    match value {
        Val::String(_) | Val::Bytes(_) => meter.charge((value.byte_count() as f64 * 0.1) as u64),
        Val::List(list) => {
            deeper(|| (0..list.len()).try_for_each(|index| traverse(&list.get(index, meter)?, meter)))
        }
        Val::Map(map) => deeper(|| {
            map.entries(meter)?
                .iter()
                .flat_map(|(key, value)| [key, value])
                .try_for_each(|part| traverse(part, meter))
        }),
        _ => meter.charge(1),
    }
}

fn traversed<'a>(list: &Val<'a>, meter: &mut Meter) -> Outcome<Vec<Val<'a>>> {
    traverse(list, meter)?;
    let list = list.list()?;
    (0..list.len()).map(|index| list.get(index, meter)).collect()
}

fn extreme<'a>(list: &Val<'a>, wanted: Ordering, meter: &mut Meter) -> Outcome<Val<'a>> {
    let items = traversed(list, meter)?.into_iter();
    let best = items.reduce(|best, item| if order(&item, &best) == Ok(wanted) { item } else { best });
    best.ok_or(Fault::Error("an empty list has no least or greatest item"))
}

fn sum<'a>(list: &Val<'a>, zero: Val<'a>, meter: &mut Meter) -> Outcome<Val<'a>> {
    let mut items = traversed(list, meter)?.into_iter();
    items.next().map_or(Ok(zero), |first| items.try_fold(first, |total, item| add(&total, &item)))
}

fn position<'a>(
    args: &[Val<'a>],
    places: impl Iterator<Item = usize>,
    meter: &mut Meter,
) -> Outcome<Val<'a>> {
    traverse(&args[0], meter)?;
    Ok(find(args[0].list()?, places, &args[1], meter)?.map_or(Val::Int(-1), Val::from))
}

/// Whether any of the items is in the list, or is missing from it.
fn has_any<'a>(list: &Val<'a>, items: &Val<'a>, is_present: bool, meter: &mut Meter) -> Outcome<bool> {
    let (list, items) = (list.list()?, items.list()?);
    for index in 0..items.len() {
        if contains(list, &items.get(index, meter)?, meter)? == is_present {
            return Ok(true);
        }
    }
    Ok(false)
}

fn slice<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (list, start, end) = (args[0].list()?, args[1].int()?, args[2].int()?);
    if !(0..=end).contains(&start) || end > list.len() as i64 {
        return Err(Fault::Error("a slice is outside its list, or ends before it starts"));
    }
    meter.charge(NEW_LIST_COST + (end - start) as u64)?;
    (start..end).map(|index| list.get(index as usize, meter)).collect::<Outcome<Vec<_>>>().map(Val::from)
}

fn flatten<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let depth = u64::try_from(args.get(1).map_or(Ok(1), Val::int)?)
        .map_err(|_| Fault::Error("a depth is negative"))?;
    meter.charge(depth.saturating_mul(args[0].size() as u64).saturating_add(NEW_LIST_COST))?;
    let mut flat = Vec::new();
    flatten_into(&mut flat, args[0].list()?, depth, meter).map(|()| flat.into())
}

fn flatten_into<'a>(flat: &mut Vec<Val<'a>>, list: &List<'a>, depth: u64, meter: &mut Meter) -> Outcome<()> {
    for item in list.to_vec(meter)? {
        match item {
            Val::List(inner) if depth > 0 => deeper(|| flatten_into(flat, &inner, depth - 1, meter))?,
            _ => flat.push(item),
        }
    }
    Ok(())
}

fn charge_for_all_pairs(items: &[Val], meter: &mut Meter) -> Outcome<()> {
    let factor = if matches!(items.first(), Some(Val::String(_) | Val::Bytes(_))) { 2.1 } else { 2.0 };
    meter.charge(NEW_LIST_COST + ((items.len() as f64).powi(2) * factor) as u64)
}

fn distinct<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (items, mut kept) = (args[0].list()?.to_vec(meter)?, Vec::new());
    charge_for_all_pairs(&items, meter)?;
    'items: for item in items {
        for earlier in &kept {
            if equal(&item, earlier, meter)? {
                continue 'items;
            }
        }
        kept.push(item);
    }
    Ok(kept.into())
}

pub fn sort_by<'a>(list: &List<'a>, keys: Vec<Val<'a>>, meter: &mut Meter) -> Outcome<Val<'a>> {
    charge_for_all_pairs(&keys, meter)?;
    for key in &keys {
        meter.read(8 * key.byte_count())?;
        if key.type_name() != keys[0].type_name() {
            return Err(Fault::WrongType);
        }
        order(key, key)?;
    }
    let mut pairs: Vec<_> = keys.into_iter().zip(list.to_vec(meter)?).collect();
    pairs.sort_by(|a, b| order(&a.0, &b.0).unwrap_or(Ordering::Equal));
    Ok(pairs.into_iter().map(|(_, item)| item).collect::<Vec<_>>().into())
}
