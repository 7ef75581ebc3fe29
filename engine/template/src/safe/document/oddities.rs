//! YAML's traps in a template's own text. Printed values have none.

use std::ops::Range;

use tenon_value::Value;
use tenon_value::yaml::syntax::{Kind, Node, Style, Tag};
use tenon_value::yaml::{self, OddityKind};

use super::literal_span;
use crate::Span;
use crate::safe::output::Output;

/// No reader needs more of them from one document.
const MAX_TRAPS: usize = 100;

/// Something in a template's own text that YAML reads otherwise than it looks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Oddity {
    /// The code of the warning.
    pub code: &'static str,
    /// What happens to it.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where it is written.
    pub span: Span,
}

/// An oddity without its span, and its bytes in what the template wrote.
pub type Trap = (Oddity, Range<usize>);

/// Adds the trap that a scalar is, if it is one.
pub fn note(traps: &mut Vec<Trap>, node: &Node<'_>, kind: Option<OddityKind>) {
    let (code, message, help) = match (kind, &node.kind) {
        _ if traps.len() >= MAX_TRAPS => return,
        (Some(OddityKind::LostDigits { read_as }), _) => (
            "lost-digits",
            format!("this value is read as the number {read_as}, and loses digits"),
            "quote it if it is a version or an ID",
        ),
        (_, Kind::Scalar(text, Style::Plain))
            if text.len() < "true".len()
                && node.tag == Tag::None
                && let Ok((Value::Bool(truth), _)) = yaml::read_scalar(node, "") =>
        {
            (
                "yaml-boolean",
                format!("`{text}` is read as the boolean {truth}"),
                "quote it if it is text, or else write `true` or `false`",
            )
        }
        _ => return,
    };
    traps.push((Oddity { code, message, help: Some(help.to_owned()), span: Span::default() }, node.span()));
}

/// The traps that the author wrote, each once. Text from `raw` is data, which messages do not quote.
pub fn in_literal_text(traps: &[Trap], output: &Output) -> Vec<Oddity> {
    let mut oddities = Vec::new();
    for (oddity, bytes) in traps {
        let placed = literal_span(output, bytes).map(|span| Oddity { span, ..oddity.clone() });
        let new = placed.filter(|oddity| !oddities.contains(oddity));
        oddities.extend(new);
    }
    oddities
}
