//! Printing in a `Template` step, and the functions that are its own or mean something else there.

use super::{Argument, Rules, Tracer};
use crate::Span;
use crate::analysis::Finding;
use crate::analysis::text::{Piece, Text};
use crate::analysis::types::Types;
use crate::analysis::values::{Atom, Margin, Shape};

const GIVE_STRINGS: &str =
    "b64enc cidrHost cidrNetmask cidrSubnet generatedSecret sha1sum sha256sum shortName";
const GIVE_NUMBERS: &str = "add add1 atoi div int int64 len max min mod mul sub";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

/// Whether a function is a way to ask for something that may be undefined.
pub fn takes_undefined(function: &str) -> bool {
    is_among("coalesce default defined getResourceCondition isReady", function)
}

fn trimmed(atom: &Atom) -> Shape {
    match atom {
        Atom::Markup(text, margin) => Atom::Markup(Text::new(Piece::Trimmed(text.clone())), *margin).into(),
        _ => Shape::unknown(),
    }
}

impl Tracer<'_> {
    /// What an action at `span` prints. `float` places the text that follows the line that it is printed on.
    pub fn print(&mut self, value: &Shape, span: Span, float: impl Fn(Text) -> Text) -> Text {
        if self.rules == Rules::Upstream {
            return Text::new(Piece::Printed(span, self.values.text(value, span)));
        }
        let (mut alternatives, mut data) = (Vec::new(), Vec::new());
        for atom in value.atoms() {
            match atom {
                Atom::Markup(text, Margin::Fixed) => alternatives.push(text.clone()),
                Atom::Markup(text, Margin::Floating) => alternatives.push(float(text.clone())),
                other => data.push(other.clone().into()),
            }
        }
        if !data.is_empty() || alternatives.is_empty() {
            let data: Shape = data.into_iter().collect();
            alternatives
                .push(Text::new(Piece::Value(self.values.types(&data), self.values.text(&data, span))));
        }
        Text::new(Piece::Printed(span, Text::choice(alternatives)))
    }

    /// What a function that indents gives. A value within it stays one.
    pub fn lay_out(&mut self, value: &Argument, indent: impl Fn(Text) -> Text) -> Shape {
        Atom::Markup(indent(self.print(&value.shape, value.span, |text| text)), Margin::Fixed).into()
    }

    pub(super) fn safe_function(&mut self, name: &str, arguments: &[Argument], span: Span) -> Option<Shape> {
        let is_markup =
            |value: &Argument| value.shape.atoms().iter().any(|atom| matches!(atom, Atom::Markup(..)));
        Some(match (name, arguments) {
            ("default", [fallback, value]) => value.shape.or_else(&fallback.shape),
            ("required", [_, value]) => value.shape.clone(),
            ("omit", []) | ("fail", _) => Shape::absent(),
            ("raw", [value]) if is_markup(value) => value.shape.clone(),
            ("raw", [value]) => self.raw(value, span),
            ("tpl", [.., _]) => self.tpl(arguments, span),
            ("tojson", [value]) if matches!(self.values.types(&value.shape), Types::MAP | Types::LIST) => {
                Text::new(Piece::Json(Types::STRING)).into()
            }
            ("tojson" | "toJson" | "toRawJson" | "toPrettyJson", _) => {
                Text::new(Piece::Json(Types::ANY)).into()
            }
            ("toYaml", _) => Atom::Markup(Text::hole(None), Margin::Fixed).into(),
            ("quote", _) => Text::new(Piece::Json(Types::STRING)).into(),
            ("squote", _) => Text::hole(None).into(),
            ("trim", [value]) if is_markup(value) => value.shape.atoms().iter().map(trimmed).collect(),
            ("indent" | "nindent", [width, value]) => {
                let start = Text::literal(if name == "indent" { "" } else { "\n" }, span);
                let width = self.width(width);
                self.lay_out(value, |text| match width {
                    Some(width) => Text::sequence([start.clone(), text.indented(width, span)]),
                    None => Text::hole(None),
                })
            }
            // These look for a key, and do not mind if it is missing.
            ("dig" | "get" | "hasKey" | "pick" | "pluck", _) => {
                let outer = std::mem::replace(&mut self.presence.is_optional, true);
                let found = self.upstream_function(name, arguments, span);
                self.presence.is_optional = outer;
                if name == "get" { found.or(&Text::literal("", span).into()) } else { found }
            }
            ("cidrSubnets", _) => self.values.list(Text::hole(None).into()),
            ("until" | "untilStep", _) => self.values.list(Atom::Of(Types::NUMBER).into()),
            _ if is_among(GIVE_STRINGS, name) => Text::hole(None).into(),
            _ if is_among(GIVE_NUMBERS, name) => Atom::Of(Types::NUMBER).into(),
            _ => return None,
        })
    }

    fn raw(&mut self, value: &Argument, span: Span) -> Shape {
        if let Some(path) = self.values.free_text(&value.shape).filter(|path| !self.vetted.contains(path)) {
            let message = format!("`raw` prints `{path}` as YAML, so a claim could add fields of its own");
            let help = "leave `raw` out, or give the field an `enum` or an anchored `pattern` in the XRD";
            self.report(Finding::error("claim-text-as-code", message, span).help(help.to_owned()));
        }
        Atom::Markup(self.values.text(&value.shape, value.span), Margin::Floating).into()
    }

    fn tpl(&mut self, arguments: &[Argument], span: Span) -> Shape {
        if let Some(path) = arguments.first().and_then(|text| self.values.claim_text(&text.shape)) {
            let message = format!("`tpl` is given `{path}`, but never runs a claim's text");
            let help = "keep the template in the step's `values`, and let the claim choose among them";
            self.report(Finding::error("claim-text-as-code", message, span).help(help.to_owned()));
        }
        Shape::unknown()
    }
}
