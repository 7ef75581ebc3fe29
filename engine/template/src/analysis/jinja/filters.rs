//! Jinja's own filters, tests, functions and methods. The rest are the library's.

use minijinja::machinery::ast::{CallArg, Expr, Filter, Test};

use super::Walker;
use super::expressions::{Arguments, boolean};
use super::modules::unknown_output;
use crate::Span;
use crate::analysis::Finding;
use crate::analysis::finding::did_you_mean;
use crate::analysis::text::{Piece, Text};
use crate::analysis::tracer::{Argument, Walk, takes_undefined};
use crate::analysis::types::Types;
use crate::analysis::values::{Atom, Shape};
use crate::go::count_problem;
use crate::safe::functions;
use crate::safe::jinja::JINJAS;
use crate::safe::jinja::names::{self, Kind};

const TYPE_TESTS: [&str; 10] =
    ["boolean", "float", "int", "integer", "iterable", "mapping", "none", "number", "sequence", "string"];

impl<'a> Walker<'a> {
    /// Applies the filters of a `set` or `filter` block, the first of which has no subject of its own.
    pub(super) fn filter_captured(&mut self, filters: &'a Expr<'a>, captured: Shape) -> Shape {
        let Expr::Filter(filter) = filters else { return Shape::unknown() };
        let subject = match &filter.expr {
            Some(inner) => self.descend(|walker| walker.filter_captured(inner, captured)),
            None => Some(captured),
        };
        self.filter(filter, subject)
    }

    pub(super) fn filter(&mut self, filter: &'a Filter<'a>, given: Option<Shape>) -> Shape {
        let (name, span) = (filter.name, self.span_of(filter.name));
        let subject = match (given, &filter.expr) {
            (None, Some(subject)) => {
                self.optionally(name == "d" || takes_undefined(name), |walker| walker.argument(subject))
            }
            (given, _) => Argument { shape: given.unwrap_or_else(Shape::unknown), span },
        };
        let mut arguments = match name {
            // The fallback is evaluated only if it is needed.
            "default" | "d" => self.conditionally(|walker| walker.arguments(&filter.args)),
            _ => self.arguments(&filter.args),
        };
        if JINJAS.contains(&name) {
            return self.own_filter(name, &subject, &arguments, span).unwrap_or_else(Shape::unknown);
        }
        // The text of `tpl` comes first, however it is given.
        arguments.positional.insert(if name == "tpl" { 0 } else { arguments.positional.len() }, subject);
        self.library_function(name, &arguments, true)
    }

    fn own_filter(
        &mut self,
        name: &str,
        subject: &Argument,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Option<Shape> {
        let value = &subject.shape;
        Some(match name {
            _ if arguments.has_splat => return None,
            "default" | "d" => {
                let fallback = arguments.at(0, "default_value").map(|fallback| fallback.shape.clone());
                let fallback = fallback.unwrap_or_else(|| Text::literal("", span).into());
                if arguments.at(1, "boolean").is_some() {
                    value.or(&fallback)
                } else {
                    value.or_else(&fallback)
                }
            }
            "length" | "count" | "int" | "float" | "abs" | "round" => Atom::Of(Types::NUMBER).into(),
            "bool" => boolean(None),
            "attr" => self.item(value, arguments.positional.first()?),
            "indent" => self.indent(subject, arguments, span),
            "lower" | "tojson" => self.tracer.function(name, std::slice::from_ref(subject), span),
            "trim" if arguments.positional.is_empty() => {
                self.tracer.function(name, std::slice::from_ref(subject), span)
            }
            "string" => self.tracer.values.text(value, subject.span).into(),
            "replace" if arguments.positional.first()?.shape.constant().is_none_or(|old| old == "\n") => {
                Text::hole(None).into()
            }
            "upper" | "title" | "capitalize" | "join" | "replace" | "trim" => {
                self.tracer.values.string_from(value)
            }
            "format" | "urlencode" => Text::hole(None).into(),
            "reverse" => self.part_of(value),
            "first" | "last" | "min" | "max" => self.tracer.values.iterated(value, span),
            _ => {
                let items = self.items_of_filter(name, subject, arguments)?;
                self.tracer.values.list(items)
            }
        })
    }

    /// The items of the list that a filter gives.
    fn items_of_filter(
        &mut self,
        name: &str,
        subject: &Argument,
        arguments: &Arguments<'a>,
    ) -> Option<Shape> {
        let (value, span) = (&subject.shape, subject.span);
        let items = self.tracer.values.iterated(value, span);
        let attribute = match name {
            "selectattr" | "rejectattr" | "groupby" => arguments.at(0, "attribute"),
            _ => arguments.at(usize::MAX, "attribute"),
        };
        let field = attribute.map(|path| self.optionally(true, |walker| walker.attribute(&items, path)));
        Some(match name {
            "list" | "sort" | "unique" | "select" | "reject" | "selectattr" | "rejectattr" => items,
            "map" => field?
                .or(&arguments.at(usize::MAX, "default").map(|each| each.shape.clone()).unwrap_or_default()),
            "items" | "dictsort" => {
                let pair = [self.tracer.values.typed_keys(value, span), self.tracer.values.items(value)];
                self.tracer.values.tuple(pair)
            }
            "split" => self.tracer.values.string_from(value),
            "lines" => Text::hole(None).into(),
            _ => return None,
        })
    }

    /// Reads a path that a filter is given as `"a.b"`.
    fn attribute(&mut self, item: &Shape, path: &Argument) -> Shape {
        let Some(steps) = path.shape.constant().filter(|steps| !steps.contains(',')) else {
            return Shape::unknown();
        };
        steps.split('.').fold(item.clone(), |value, step| match step.parse() {
            Ok(position) => self.tracer.values.item_at(&value, position),
            Err(_) => self.tracer.read(&value, &[step.into()], path.span),
        })
    }

    fn indent(&mut self, subject: &Argument, arguments: &Arguments<'a>, span: Span) -> Shape {
        const USUAL_WIDTH: usize = 4;
        let width = arguments.at(0, "width").map_or(Some(USUAL_WIDTH), |width| self.tracer.width(width));
        let indents_first = arguments.at(1, "first").map_or(Some(false), |first| first.shape.truth());
        self.tracer.lay_out(subject, |text| match width.zip(indents_first) {
            Some((width, true)) => text.indented(width, span),
            Some((width, false)) => Text::new(Piece::Indented(width, text)),
            None => Text::hole(None),
        })
    }

    pub(super) fn test(&mut self, test: &'a Test<'a>) -> Shape {
        let is_optional = test.name == "undefined" || takes_undefined(test.name);
        let subject = self.optionally(is_optional, |walker| walker.argument(&test.expr));
        self.arguments(&test.args);
        if TYPE_TESTS.contains(&test.name) {
            self.tracer.values.probe(&subject.shape);
        }
        boolean(None)
    }

    pub(super) fn function(&mut self, name: &'a str, written: &'a [CallArg<'a>]) -> Shape {
        let arguments = self.optionally(takes_undefined(name), |walker| walker.arguments(written));
        match name {
            "range" => self.tracer.values.list(Atom::Of(Types::NUMBER).into()),
            "dict" | "namespace" if arguments.positional.len() < 2 => self.new_map(&arguments),
            "caller" | "super" => unknown_output(),
            _ => self.library_function(name, &arguments, false),
        }
    }

    fn new_map(&mut self, arguments: &Arguments<'a>) -> Shape {
        let entry = |(name, value): &(&str, Argument)| {
            (Text::literal(name, self.span_of(name)).into(), value.shape.clone())
        };
        let entries: Vec<_> = arguments.named.iter().map(entry).collect();
        let map = self.tracer.values.dict(entries);
        let bases = arguments.positional.iter().map(|base| base.shape.clone());
        for base in bases.chain(arguments.has_splat.then(Shape::unknown)) {
            self.tracer.values.merge(&map, &base);
        }
        map
    }

    fn library_function(&mut self, name: &'a str, arguments: &Arguments<'a>, is_filter: bool) -> Shape {
        let span = self.span_of(name);
        let Some(function) = functions::find(name) else {
            // Filters that do not exist are refused when the step compiles.
            if !is_filter && !self.is_open && !names::exists(Kind::Function, name) {
                let known = self
                    .assigned
                    .keys()
                    .copied()
                    .chain(names::all(Kind::Function).map(|name| -> &str { name }));
                let finding = Finding::error(
                    "unknown-template-function",
                    format!("there is no function or macro `{name}`"),
                    span,
                );
                self.tracer.budget.spend(64 + self.assigned.len());
                self.tracer.report(finding.help(did_you_mean(name, known)));
            }
            return Shape::unknown();
        };
        if arguments.has_splat || !arguments.named.is_empty() {
            return Shape::unknown();
        }
        let (given, fixed) = (&arguments.positional, function.parameters.len());
        match count_problem(
            name,
            fixed,
            function.rest.is_some(),
            given.len() - usize::from(is_filter),
            is_filter,
        ) {
            Some(message) => {
                self.tracer.report(Finding::error("argument-count", message, span));
                Shape::unknown()
            }
            None => self.tracer.function(name, given, span),
        }
    }

    pub(super) fn method(&mut self, receiver: Argument, name: &'a str, written: &'a [CallArg<'a>]) -> Shape {
        let (arguments, span) = (self.arguments(written), self.span_of(name));
        let result = match (name, arguments.positional.as_slice()) {
            ("items" | "lower" | "upper" | "split", _) => self.own_filter(name, &receiver, &arguments, span),
            ("keys", []) => self.own_filter("list", &receiver, &arguments, span),
            ("values", []) => Some(self.tracer.function(name, &[receiver], span)),
            ("get", [key, fallback @ ..]) => {
                let found = self.optionally(true, |walker| walker.tracer.key(&receiver.shape, key));
                Some(
                    found.or(&fallback.first().map_or_else(Shape::absent, |fallback| fallback.shape.clone())),
                )
            }
            // It may be a macro of a file whose name is computed.
            _ if receiver.shape == Shape::unknown() => Some(receiver.shape.or(&unknown_output())),
            _ => None,
        };
        result.unwrap_or_else(Shape::unknown)
    }
}
