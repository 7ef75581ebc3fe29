//! The macros that go through a list or a map.
//!
//! The server expands each into a loop over an accumulator. The charges here are what that loop costs.

use super::{Evaluator, LIST_COST};
use crate::cel::collections::{Entries, List};
use crate::cel::library::lists;
use crate::cel::meter::{Fault, Outcome};
use crate::cel::tree::{Fold, Loop};
use crate::cel::val::Val;

/// The items of a list, or the keys of a map together with the map.
struct Range<'a> {
    items: List<'a>,
    source: Val<'a>,
    first_slot: usize,
}

impl<'a> Evaluator<'a, '_> {
    pub(super) fn run_loop(&mut self, each: &Loop) -> Outcome<Val<'a>> {
        let source = self.value(&each.range)?;
        let items = match &source {
            Val::Map(map) => map.keys(self.meter)?.into(),
            _ => source.list()?.clone(),
        };
        let range = Range { items, source, first_slot: self.variables.len() };
        self.meter.charge(1)?;
        let result = match each.fold {
            Fold::All => self.quantify(each, &range, false),
            Fold::Exists => self.quantify(each, &range, true),
            Fold::ExistsOne => self.exists_one(each, &range),
            Fold::List => self.transform_list(each, &range).map(Val::from),
            Fold::Map | Fold::MapEntries => self.transform_map(each, &range),
            Fold::SortBy => self.transform_list(each, &range).and_then(|keys| {
                self.meter.charge(3)?;
                lists::sort_by(&range.items, keys, self.meter)
            }),
        };
        self.variables.truncate(range.first_slot);
        result
    }

    /// Sets the loop's variables for one round, and says whether the filter lets it through.
    fn enter(&mut self, each: &Loop, range: &Range<'a>, index: usize) -> Outcome<bool> {
        self.variables.truncate(range.first_slot);
        self.meter.visit(1)?;
        let item = range.items.get(index, self.meter);
        match &range.source {
            _ if each.variables == 1 => self.variables.push(item),
            Val::Map(map) => {
                let value = map.get(&item.clone()?, self.meter).map(Option::unwrap_or_default);
                self.variables.extend([item, value]);
            }
            _ => self.variables.extend([Ok(index.into()), item]),
        }
        each.filter.as_ref().map_or(Ok(true), |filter| self.value(filter)?.bool())
    }

    /// `all` or `exists`. An error counts only if no item settles the answer.
    fn quantify(&mut self, each: &Loop, range: &Range<'a>, settled_by: bool) -> Outcome<Val<'a>> {
        let mut answer = Ok(!settled_by);
        for index in 0..range.items.len() {
            self.meter.charge(2 + u64::from(settled_by))?;
            if answer == Ok(settled_by) {
                break;
            }
            self.meter.charge(1)?;
            self.enter(each, range, index)?;
            let holds = self.condition(&each.body)?;
            answer = if holds == Ok(settled_by) { holds } else { answer.and(holds) };
        }
        answer.map(Val::Bool)
    }

    /// Runs each round that the filter lets through. As on the server, an error does not end the loop.
    fn rounds(
        &mut self,
        each: &Loop,
        range: &Range<'a>,
        mut round: impl FnMut(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut outcome = Ok(());
        for index in 0..range.items.len() {
            match self
                .enter(each, range, index)
                .and_then(|is_let_through| if is_let_through { round(self) } else { Ok(()) })
            {
                Err(fault) if fault.is_fatal() => return Err(fault),
                latest => outcome = outcome.and(latest),
            }
        }
        outcome
    }

    fn exists_one(&mut self, each: &Loop, range: &Range<'a>) -> Outcome<Val<'a>> {
        let mut count = 0;
        self.meter.charge(1)?;
        self.rounds(each, range, |this| {
            let holds = this.value(&each.body)?.bool()?;
            count += u64::from(holds);
            this.meter.charge(2 * u64::from(holds))
        })?;
        Ok((count == 1).into())
    }

    fn transform_list(&mut self, each: &Loop, range: &Range<'a>) -> Outcome<Vec<Val<'a>>> {
        let cost = if each.body.constant().is_some() { 2 } else { 2 + LIST_COST };
        let mut items = Vec::new();
        self.rounds(each, range, |this| {
            this.meter.charge(cost)?;
            this.value(&each.body).map(|item| items.push(item))
        })?;
        Ok(items)
    }

    fn transform_map(&mut self, each: &Loop, range: &Range<'a>) -> Outcome<Val<'a>> {
        let mut entries = Entries::default();
        self.rounds(each, range, |this| {
            this.meter.charge(if each.fold == Fold::Map { 3 } else { 2 })?;
            let value = this.value(&each.body)?;
            let added = match each.fold {
                Fold::Map => vec![(this.variables[range.first_slot].clone()?, value)],
                _ => value.map()?.entries(this.meter)?,
            };
            added.into_iter().try_for_each(|(key, value)| {
                let is_new = entries.insert(key, value, this.meter)?;
                is_new.then_some(()).ok_or(Fault::Error("two entries of a map have the same key"))
            })
        })?;
        Ok(entries.into())
    }
}
