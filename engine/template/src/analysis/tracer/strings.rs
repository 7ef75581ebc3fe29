//! What the functions that give strings do to text.

use tenon_value::Str;

use super::{Argument, Tracer};
use crate::Span;
use crate::analysis::text::{Piece, Text};
use crate::analysis::values::Atom;
use crate::analysis::{Finding, schema};

/// The functions that keep the newlines of their last argument.
const KEEP_NEWLINES: &str = "abbrev abbrevboth b32dec b64dec base camelcase clean dir ext html join kebabcase lower \
                             osBase osClean osDir osExt repeat replace snakecase substr swapcase title trimAll \
                             trimall trimPrefix trimSuffix trunc untitle upper wrap";

const NAME_ANNOTATION: &str = "gotemplating.fn.crossplane.io/composition-resource-name: ";

/// Wider indentation is taken as computed.
const MAX_INDENT: usize = 1_000;

impl Tracer<'_> {
    fn text(&mut self, argument: &Argument) -> Text {
        self.values.text(&argument.shape, argument.span)
    }

    fn quoted(&mut self, argument: &Argument) -> Text {
        let text = self.text(argument);
        self.budget.spend(4 * text.cost());
        text.quoted(argument.span)
    }

    pub(super) fn write(&mut self, name: &str, arguments: &[Argument], span: Span) -> Option<Text> {
        let literal = |text: &str| Text::literal(text, span);
        Some(match (name, arguments) {
            ("toString", [value]) => self.text(value),
            ("print", _) => self.joined(arguments, literal("")),
            ("cat", _) => self.joined(arguments, literal(" ")),
            ("println", _) => Text::sequence([self.joined(arguments, literal(" ")), literal("\n")]),
            ("printf", [format, values @ ..]) => self.printf(format, values),
            ("quote" | "squote", [value]) => self.quoted(value),
            ("toJson" | "toRawJson" | "toYaml", [value]) if self.is_text(value) => self.quoted(value),
            ("trim", [value]) => Text::new(Piece::Trimmed(self.text(value))),
            ("indent", [width, value]) => self.indented(width, value, span),
            ("nindent", [width, value]) => Text::sequence([literal("\n"), self.indented(width, value, span)]),
            ("setResourceNameAnnotation", [name]) => {
                Text::sequence([literal(NAME_ANNOTATION), self.text(name)])
            }
            ("replace", [old, ..]) if old.shape.constant().is_none_or(|old| old == "\n") => Text::hole(None),
            ("regexReplaceAll" | "regexReplaceAllLiteral", [pattern, text, replacement]) => {
                Text::hole(self.left_by(pattern, text).or_else(|| self.values.free_text(&replacement.shape)))
            }
            ("lower", [value]) => self.keeping_start(value, |start| start.to_lowercase()),
            ("trunc", [length, value]) if let Some(&Atom::Integer(length @ 0..)) = length.shape.only() => {
                self.keeping_start(value, |start| start.chars().take(length as usize).collect())
            }
            ("trimSuffix", [suffix, value]) if let Some(suffix) = suffix.shape.constant() => {
                self.keeping_start(value, |start| start.trim_end_matches(|c| suffix.contains(c)).to_owned())
            }
            (_, [.., value]) if KEEP_NEWLINES.split(' ').any(|each| each == name) => {
                Text::hole(self.values.free_text(&value.shape))
            }
            ("fail", _) => literal(""),
            _ => return None,
        })
    }

    /// For the functions that tidy names: the result is computed, but for what `keep` leaves of the written start.
    fn keeping_start(&mut self, value: &Argument, keep: impl Fn(&str) -> String) -> Text {
        let start = match self.values.patterns(&value.shape).as_slice() {
            [only] => keep(only.parts().next().unwrap_or_default()),
            _ => String::new(),
        };
        let is_name = start.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        let rest = Text::hole(self.values.free_text(&value.shape));
        if is_name { Text::sequence([Text::literal(&start, value.span), rest]) } else { rest }
    }

    /// The free text whose newlines are certainly left once the matches of a regular expression are taken out.
    pub(super) fn left_by(&mut self, pattern: &Argument, text: &Argument) -> Option<Str> {
        const COST_OF_COMPILING: usize = 256;
        let (path, pattern) = (self.values.free_text(&text.shape)?, pattern.shape.constant()?);
        (self.budget.spend(COST_OF_COMPILING + pattern.len()) && schema::skips_newlines(pattern))
            .then_some(path)
    }

    fn is_text(&self, value: &Argument) -> bool {
        value.shape.atoms().iter().all(|atom| matches!(atom, Atom::Text(_)))
    }

    fn joined(&mut self, arguments: &[Argument], separator: Text) -> Text {
        Text::sequence(arguments.iter().flat_map(|argument| [separator.clone(), self.text(argument)]).skip(1))
    }

    fn indented(&mut self, width: &Argument, value: &Argument, span: Span) -> Text {
        self.width(width).map_or_else(|| Text::hole(None), |width| self.text(value).indented(width, span))
    }

    /// The width of an indentation, if it is known.
    pub fn width(&self, width: &Argument) -> Option<usize> {
        let &Atom::Integer(width) = width.shape.only()? else { return None };
        let width = usize::try_from(width).ok().filter(|width| *width <= MAX_INDENT)?;
        self.budget.spend(width / 16);
        Some(width)
    }

    fn printf(&mut self, format: &Argument, values: &[Argument]) -> Text {
        let Some(mut rest) = format.shape.constant() else { return Text::hole(None) };
        self.budget.spend(rest.len());
        let (mut parts, mut verbs) = (Vec::new(), 0);
        while let Some((before, after)) = rest.split_once('%') {
            let mut characters =
                after.trim_start_matches(|c: char| c.is_ascii_digit() || "+-# .".contains(c)).chars();
            let has_flags = characters.as_str().len() < after.len();
            let verb = characters.next();
            parts.push(Text::literal(before, format.span));
            parts.push(match (verb, values.get(verbs)) {
                // Arguments that are picked by number, or that give a width, are not followed.
                (None | Some('[' | '*'), _) => return Text::hole(None),
                (Some('%'), _) => Text::literal("%", format.span),
                (Some('s' | 'v'), Some(value)) if !has_flags => self.text(value),
                (Some('q'), Some(value)) if !has_flags => self.quoted(value),
                _ => Text::hole(None),
            });
            verbs += usize::from(verb != Some('%'));
            rest = characters.as_str();
        }
        parts.push(Text::literal(rest, format.span));
        if verbs != values.len() {
            let plural = if verbs == 1 { "" } else { "s" };
            let message = format!("this format takes {verbs} value{plural}, but is given {}", values.len());
            let help = "`printf` does not fail, but prints a marker that starts with `%!`".to_owned();
            self.report(Finding::warning("argument-count", message, format.span).help(help));
            parts.push(Text::hole(None));
        }
        Text::sequence(parts)
    }
}
