//! Runs a compiled expression, and charges for each step what the server does.

mod loops;

use tenon_value::Str;

use super::collections::{Entries, Key};
use super::deeper;
use super::library::{self, MAX_ARGUMENTS, Overload};
use super::meter::{Fault, Meter, Outcome};
use super::tree::{Access, Item, Node, Op};
use super::val::Val;

const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;

/// Evaluates an expression. A variable that could not be read is an error only where it is used.
pub fn evaluate<'a>(node: &Node, variables: Vec<Outcome<Val<'a>>>, meter: &mut Meter) -> Outcome<Val<'a>> {
    Evaluator { variables, meter }.value(node)
}

struct Evaluator<'a, 'm> {
    variables: Vec<Outcome<Val<'a>>>,
    meter: &'m mut Meter,
}

impl<'a> Evaluator<'a, '_> {
    fn value(&mut self, node: &Node) -> Outcome<Val<'a>> {
        self.meter.visit(1)?;
        self.meter.charge(node.pays_for_path.into())?;
        match &node.op {
            Op::Constant(value) => Ok(value.clone()),
            Op::Variable(slot) => self.variables[*slot].clone(),
            op => deeper(|| self.operation(op)),
        }
    }

    fn operation(&mut self, op: &Op) -> Outcome<Val<'a>> {
        match op {
            Op::Constant(value) => Ok(value.clone()),
            Op::Variable(slot) => self.variables[*slot].clone(),
            Op::Select { operand, name, property, access } => self.select(operand, name, property, *access),
            Op::Index { operands, access } => self.index(operands, *access),
            Op::Logic { settled_by, operands } => self.logic(*settled_by, operands).map(Val::Bool),
            Op::Choice(operands) => {
                let branch = if self.value(&operands[0])?.bool()? { 1 } else { 2 };
                self.value(&operands[branch])
            }
            Op::Member(operand, members) => {
                Ok(Key::of(&self.value(operand)?).is_some_and(|key| members.contains(&key)).into())
            }
            Op::Call { overloads, arguments } => self.call(overloads, arguments),
            Op::List(items) => self.list(items),
            Op::Map(entries) => self.map(entries),
            Op::Loop(each) => self.run_loop(each),
            Op::Otherwise { operands, unwraps } => {
                let first = self.value(&operands[0])?;
                match first.optional()? {
                    Some(value) => Ok(if *unwraps { value.clone() } else { first }),
                    None => self.value(&operands[1]),
                }
            }
            Op::MapOptional { operands, wraps } => self.map_optional(operands, *wraps),
        }
    }

    /// The outer error ends the evaluation; the inner one may yet be absorbed.
    fn attempt(&mut self, node: &Node) -> Outcome<Outcome<Val<'a>>> {
        match self.value(node) {
            Err(fault) if fault.is_fatal() => Err(fault),
            outcome => Ok(outcome),
        }
    }

    fn condition(&mut self, node: &Node) -> Outcome<Outcome<bool>> {
        Ok(self.attempt(node)?.and_then(|value| value.bool()))
    }

    fn logic(&mut self, settled_by: bool, [left, right]: &[Node; 2]) -> Outcome<bool> {
        let left = self.condition(left)?;
        if left == Ok(settled_by) {
            return left;
        }
        let right = self.condition(right)?;
        if right == Ok(settled_by) { right } else { left.and(right) }
    }

    fn select(&mut self, operand: &Node, name: &Str, property: &str, access: Access) -> Outcome<Val<'a>> {
        let operand = self.value(operand)?;
        let missing = || Fault::NoField(name.clone());
        self.step(&operand, access, missing, |this, operand| match operand {
            Val::Map(map) => map.field(name, property, this.meter),
            Val::Message(fields, of) => of.read_field(fields, name, access == Access::Test, this.meter),
            Val::List(_) => Err(Fault::WrongType),
            _ => Ok(None),
        })
    }

    fn index(&mut self, [operand, key]: &[Node; 2], access: Access) -> Outcome<Val<'a>> {
        let operand = self.value(operand)?;
        let missing = || match (&operand, key.constant()) {
            (Val::List(_), _) => Fault::Error("an index is outside its list"),
            (_, Some(Val::String(name))) => Fault::NoField(name.clone()),
            _ => Fault::Error("a key is not in its map"),
        };
        self.step(&operand, access, missing, |this, operand| match (operand, this.value(key)?) {
            (Val::Map(map), key) => map.get(&key, this.meter),
            (Val::Message(fields, of), key) => of.read_field(fields, key.text()?, false, this.meter),
            (Val::List(list), key) => {
                let key = Key::of(&key).filter(|_| !list.is_strict() || matches!(key, Val::Int(_)));
                let Some(Key::Whole(index)) = key else { return Err(Fault::WrongType) };
                let index = usize::try_from(index).ok().filter(|index| *index < list.len());
                index.map(|index| list.get(index, this.meter)).transpose()
            }
            _ => Ok(None),
        })
    }

    /// One step of a path. After an optional step, all that follow are optional.
    fn step(
        &mut self,
        operand: &Val<'a>,
        access: Access,
        missing: impl FnOnce() -> Fault,
        look_up: impl FnOnce(&mut Self, &Val<'a>) -> Outcome<Option<Val<'a>>>,
    ) -> Outcome<Val<'a>> {
        let (container, is_optional) = match operand {
            Val::Optional(value) => (value.as_deref(), true),
            _ => (Some(operand), access == Access::Optional),
        };
        let found = container.map_or(Ok(None), |container| look_up(self, container));
        let is_free = is_optional && matches!(found, Ok(None));
        self.meter.charge((!is_free).into())?;
        match access {
            Access::Test => Ok(found?.is_some().into()),
            _ if is_optional => Ok(found?.into()),
            _ => found?.ok_or_else(missing),
        }
    }

    fn call(&mut self, overloads: &[&Overload], arguments: &[Node]) -> Outcome<Val<'a>> {
        let mut values: [Val; MAX_ARGUMENTS] = Default::default();
        let mut failure = None;
        for (value, argument) in values.iter_mut().zip(arguments) {
            match self.attempt(argument)? {
                Ok(result) => *value = result,
                Err(fault) if arguments.len() > 2 => return Err(fault),
                Err(fault) => failure = failure.or(Some(fault)),
            }
        }
        library::call(overloads, &values[..arguments.len()], failure, self.meter)
    }

    fn item(&mut self, item: &Item) -> Outcome<Option<Val<'a>>> {
        let value = self.value(&item.value)?;
        Ok(if item.is_optional { value.optional()?.cloned() } else { Some(value) })
    }

    fn list(&mut self, items: &[Item]) -> Outcome<Val<'a>> {
        self.meter.charge(LIST_COST)?;
        self.meter.build::<Val>(items.len())?;
        items
            .iter()
            .filter_map(|item| self.item(item).transpose())
            .collect::<Outcome<Vec<_>>>()
            .map(Val::from)
    }

    fn map(&mut self, items: &[(Node, Item)]) -> Outcome<Val<'a>> {
        self.meter.charge(MAP_COST)?;
        let mut entries = Entries::default();
        for (key, item) in items {
            let key = self.value(key)?;
            if let Some(value) = self.item(item)? {
                entries.insert(key, value, self.meter)?;
            }
        }
        Ok(entries.into())
    }

    fn map_optional(&mut self, [operand, body]: &[Node; 2], wraps: bool) -> Outcome<Val<'a>> {
        let before = self.meter.cost;
        let operand = self.value(operand)?;
        let Some(value) = operand.optional()? else { return self.meter.charge(2).map(|()| operand.clone()) };
        // The server evaluates the operand twice: for `hasValue()`, and for `value()`.
        self.meter.charge(self.meter.cost - before + 2 + u64::from(wraps))?;
        self.variables.push(Ok(value.clone()));
        let result = self.value(body);
        self.variables.pop();
        if wraps { result.map(|value| Some(value).into()) } else { result }
    }
}
