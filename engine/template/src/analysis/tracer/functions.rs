//! What the functions that choose, look up and collect do to shapes. Of any other, the result is unknown.

use super::{Argument, Rules, Tracer};
use crate::Span;
use crate::analysis::Pattern;
use crate::analysis::text::Text;
use crate::analysis::values::{Atom, Shape};

/// The fields and methods of what `getResourceCondition` gives.
const CONDITION: &str = "Type Status LastTransitionTime Reason Message ObservedGeneration \
                         Equal WithMessage WithObservedGeneration";

/// Sprig's `mustX` does what `X` does.
fn without_must(name: &str) -> String {
    match name.strip_prefix("must").and_then(|rest| rest.split_at_checked(1)) {
        Some((initial, rest)) => initial.to_lowercase() + rest,
        None => name.to_owned(),
    }
}

fn any_of(arguments: &[Argument]) -> Shape {
    arguments.iter().map(|argument| argument.shape.clone()).collect()
}

/// The first that counts as true, or else the last.
fn first_true<'s>(shapes: impl Iterator<Item = &'s Shape>, last: &Shape) -> Shape {
    let mut result = Shape::default();
    for shape in shapes {
        result = result.or(&shape.when_true());
        if shape.truth() == Some(true) {
            return result;
        }
    }
    result.or(last)
}

/// Whether two values are equal, if that is certain.
fn equal(a: &Shape, b: &Shape) -> Option<bool> {
    match (a.only()?, b.only()?) {
        (Atom::Bool(a), Atom::Bool(b)) => Some(a == b),
        (Atom::Integer(a), Atom::Integer(b)) => Some(a == b),
        _ if a.truth()? != b.truth()? => Some(false),
        _ => Some(a.constant()? == b.constant()?),
    }
}

fn boolean(value: Option<bool>) -> Shape {
    value.map_or(Atom::Unknown, Atom::Bool).into()
}

impl Tracer<'_> {
    /// The result of a function, given as many arguments as it takes.
    pub fn function(&mut self, name: &str, arguments: &[Argument], span: Span) -> Shape {
        let name = without_must(name);
        let own = if self.rules == Rules::Safe { self.safe_function(&name, arguments, span) } else { None };
        own.unwrap_or_else(|| self.upstream_function(&name, arguments, span))
    }

    pub(super) fn upstream_function(&mut self, name: &str, arguments: &[Argument], span: Span) -> Shape {
        self.choose(name, arguments)
            .or_else(|| self.look_up(name, arguments))
            .or_else(|| self.collect(name, arguments, span))
            .or_else(|| self.write(name, arguments, span).map(Shape::from))
            .unwrap_or_else(Shape::unknown)
    }

    fn choose(&mut self, name: &str, arguments: &[Argument]) -> Option<Shape> {
        Some(match (name, arguments) {
            ("default", [fallback, given @ ..]) => {
                first_true(given.iter().map(|each| &each.shape), &fallback.shape)
            }
            ("or" | "coalesce", [others @ .., last]) => {
                first_true(others.iter().map(|each| &each.shape), &last.shape)
            }
            ("and", [others @ .., last]) if others.iter().all(|each| each.shape.truth() == Some(true)) => {
                last.shape.clone()
            }
            ("and", _) if arguments.iter().any(|each| each.shape.truth() == Some(false)) => Shape::absent(),
            ("and", [.., last]) => last.shape.or(&Shape::absent()),
            ("ternary", [yes, no, condition]) => match condition.shape.truth() {
                Some(truth) => if truth { yes } else { no }.shape.clone(),
                None => yes.shape.or(&no.shape),
            },
            ("not" | "empty", [value]) => boolean(value.shape.truth().map(|truth| !truth)),
            ("eq" | "ne", [first, others @ ..]) => {
                if name == "eq" {
                    self.values.compared.extend(arguments.iter().map(|each| each.shape.clone()));
                }
                let all: Option<Vec<_>> =
                    others.iter().map(|other| equal(&first.shape, &other.shape)).collect();
                boolean(all.map(|all| all.contains(&true) == (name == "eq")))
            }
            ("kindIs" | "typeIs" | "typeIsLike" | "kindOf" | "typeOf", [.., value]) => {
                self.values.probe(&value.shape);
                Shape::unknown()
            }
            ("regexMatch" | "semverCompare", [_, text]) | ("has", [text, _]) => self.vet(text),
            ("contains", [part, text]) if part.shape.constant() == Some("\n") => self.vet(text),
            ("deepCopy", [value]) => value.shape.clone(),
            _ => return None,
        })
    }

    /// Notes that the template tests some text by itself.
    pub fn vet(&mut self, text: &Argument) -> Shape {
        self.vetted.extend(self.values.free_text(&text.shape));
        Shape::unknown()
    }

    /// Reads a key or a position.
    pub fn key(&mut self, value: &Shape, key: &Argument) -> Shape {
        let is_position = key.shape.atoms().iter().any(|atom| matches!(atom, Atom::Integer(_)));
        let keys = if is_position { vec![Pattern::any()] } else { self.values.patterns(&key.shape) };
        self.read(value, &keys, key.span)
    }

    fn path(&mut self, start: &Shape, path: &str, span: Span) -> Shape {
        path.split('.').fold(start.clone(), |value, name| self.read(&value, &[name.into()], span))
    }

    /// The field `inner` of what the request has under a name in the map at `path`.
    fn named(&mut self, request: &Argument, path: &str, name: &Argument, inner: &str) -> Shape {
        let all = self.path(&request.shape, path, request.span);
        let entry = self.key(&all, name);
        self.values.look_up(&entry, &inner.into()).shape
    }

    fn look_up(&mut self, name: &str, arguments: &[Argument]) -> Option<Shape> {
        Some(match (name, arguments) {
            ("index" | "get", [value, keys @ ..]) => {
                keys.iter().fold(value.shape.clone(), |value, key| self.key(&value, key))
            }
            ("dig", [keys @ .., fallback, value]) => {
                keys.iter().fold(value.shape.clone(), |value, key| self.key(&value, key)).or(&fallback.shape)
            }
            ("hasKey", [map, key]) => {
                self.key(&map.shape, key);
                self.vet(key);
                boolean(self.values.has_key(&map.shape, &key.shape))
            }
            ("pluck", [key, maps @ ..]) => {
                let values = self.key(&any_of(maps), key);
                self.values.list(values)
            }
            ("getCompositeResource", [request]) => {
                self.path(&request.shape, "observed.composite.resource", request.span)
            }
            ("getComposedResource", [request, name]) => {
                self.named(request, "observed.resources", name, "resource")
            }
            ("getComposedConnectionDetails", [request, name]) => {
                self.named(request, "observed.resources", name, "connectionDetails")
            }
            ("getExtraResources", [request, name]) => self.named(request, "requiredResources", name, "items"),
            // Other functions put resources there too, in other forms.
            ("getExtraResourcesFromContext", [request, name])
                if self.values.is_required(name.shape.constant()?) =>
            {
                self.named(request, "requiredResources", name, "items")
            }
            ("getResourceCondition", _) => self.values.structure("a condition", CONDITION),
            _ => return None,
        })
    }

    fn collect(&mut self, name: &str, arguments: &[Argument], span: Span) -> Option<Shape> {
        let items = match (name, arguments) {
            ("list" | "tuple", _) => any_of(arguments),
            ("append" | "push" | "prepend", [list, item]) => self.values.items(&list.shape).or(&item.shape),
            ("concat", _) | ("values", [_]) => self.values.items(&any_of(arguments)),
            (
                "rest" | "initial" | "reverse" | "compact" | "uniq" | "without" | "sortAlpha" | "toStrings",
                [list, ..],
            ) => self.values.items(&list.shape),
            ("keys", _) => self.values.keys(&any_of(arguments), span),
            ("chunk", [_, list]) => list.shape.clone(),
            ("splitList", [separator, text]) if separator.shape.constant() != Some("\n") => {
                Text::hole(self.values.free_text(&text.shape)).into()
            }
            ("regexSplit", [pattern, text, _]) => Text::hole(self.left_by(pattern, text)).into(),
            ("first" | "last", [list]) => return Some(self.values.items(&list.shape).or(&Shape::absent())),
            ("slice", [list, ..]) => self.values.items(&list.shape),
            _ => return self.change_map(name, arguments),
        };
        Some(self.values.list(items))
    }

    fn change_map(&mut self, name: &str, arguments: &[Argument]) -> Option<Shape> {
        Some(match (name, arguments) {
            ("dict", _) => {
                let value =
                    |pair: &[Argument]| pair.get(1).map_or_else(Shape::absent, |value| value.shape.clone());
                self.values.dict(arguments.chunks(2).map(|pair| (pair[0].shape.clone(), value(pair))))
            }
            ("split" | "splitn", [separator, .., text]) if separator.shape.constant() != Some("\n") => {
                let part = Text::hole(self.values.free_text(&text.shape));
                self.values.dict([(Shape::unknown(), part.into())])
            }
            ("set", [map, key, value]) => {
                self.values.set(&map.shape, &key.shape, &value.shape);
                map.shape.clone()
            }
            ("unset", [map, key]) => {
                self.values.set(&map.shape, &key.shape, &Shape::absent());
                map.shape.clone()
            }
            ("merge" | "mergeOverwrite", [into, from @ ..]) => {
                // Merging into nothing makes a new map.
                let new = into.shape.atoms().contains(&Atom::Absent).then(|| self.values.dict([]));
                let into = into.shape.or(&new.unwrap_or_default());
                self.values.merge(&into, &any_of(from));
                into
            }
            ("pick", [map, keys @ ..]) => {
                let picked: Vec<_> = keys
                    .iter()
                    .map(|key| (key.shape.clone(), self.key(&map.shape, key).or(&Shape::absent())))
                    .collect();
                self.values.dict(picked)
            }
            ("omit", [map, ..]) => {
                let copy = self.values.dict([]);
                self.values.merge(&copy, &map.shape);
                copy
            }
            _ => return None,
        })
    }
}
