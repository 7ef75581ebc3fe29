//! Literals. A list or map of constants is built once, and like the server's it then costs nothing.

use cel::common::ast::{EntryExpr, IdedExpr, ListExpr, LiteralValue, MapExpr};

use super::{Checked, Compiler, Typed};
use crate::cel::evaluate::evaluate;
use crate::cel::meter::{MAX_WORK, Meter};
use crate::cel::tree::{Item, Node, Op};
use crate::cel::types::Type;
use crate::cel::val::Val;

pub fn scalar(literal: &LiteralValue) -> Val<'static> {
    match literal {
        LiteralValue::Null => Val::Null,
        LiteralValue::Boolean(value) => Val::Bool(*value.inner()),
        LiteralValue::Int(value) => Val::Int(*value.inner()),
        LiteralValue::UInt(value) => Val::Uint(*value.inner()),
        LiteralValue::Double(value) => Val::Double(*value.inner()),
        LiteralValue::String(value) => value.inner().into(),
        LiteralValue::Bytes(value) => Val::Bytes(value.inner().into()),
    }
}

impl<'s> Typed<'s> {
    /// This expression, which has no variables, as its value.
    pub(super) fn folded(self) -> Checked<Self> {
        let value = evaluate(&self.node, Vec::new(), &mut Meter::new(MAX_WORK));
        Ok(Self::new(Op::Constant(value.map_err(|fault| format!("a literal is invalid: {fault}"))?), self.of))
    }
}

impl<'s> Compiler<'s> {
    pub(super) fn list(&mut self, list: &ListExpr) -> Checked<Typed<'s>> {
        let mut of = Type::Open;
        let items = list.elements.iter().enumerate();
        let items = items.map(|(index, item)| {
            self.item(item, list.optional_indices.binary_search(&index).is_ok(), &mut of)
        });
        let (items, types): (Vec<_>, _) = items.collect::<Checked<_>>()?;
        self.last_list = types;
        let is_constant = items.iter().all(|item| item.value.constant().is_some());
        let list = Typed::new(Op::List(items), Type::list(of));
        if is_constant { list.folded() } else { Ok(list) }
    }

    pub(super) fn map(&mut self, map: &MapExpr) -> Checked<Typed<'s>> {
        let (mut entries, mut keys, mut values) = (Vec::<(Node, Item)>::new(), Type::Open, Type::Open);
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else {
                return Err("it builds a protobuf message".into());
            };
            let key = self.item(&entry.key, false, &mut keys)?.0.value;
            entries.push((key, self.item(&entry.value, entry.optional, &mut values)?.0));
        }
        let is_constant =
            entries.iter().all(|(key, item)| key.constant().and(item.value.constant()).is_some());
        let map = Typed::new(Op::Map(entries), Type::map(keys, values));
        if is_constant { map.folded() } else { Ok(map) }
    }

    /// Compiles an item, and takes its type into that of the items so far.
    fn item(
        &mut self,
        syntax: &IdedExpr,
        is_optional: bool,
        all: &mut Type<'s>,
    ) -> Checked<(Item, Type<'s>)> {
        let Typed { node, of } = self.expression(syntax)?;
        let of = match of {
            Type::Optional(value) if is_optional => (*value).clone(),
            Type::Named(_) | Type::List(_) | Type::Map(..) | Type::Object(_) if is_optional => {
                return Err(format!("an item marked with `?` is {of}, not an optional"));
            }
            _ => of,
        };
        if !self.mixes_types && !all.is(&of) {
            return Err(format!("a literal mixes {all} and {of}"));
        }
        *all = all.common(&of).unwrap_or(Type::Dyn);
        Ok((Item { value: node, is_optional }, of))
    }
}
