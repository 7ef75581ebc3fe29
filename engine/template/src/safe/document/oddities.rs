//! YAML's traps in a template's own text. Printed values have none.

use tenon_value::Value;
use tenon_value::yaml::OddityKind;
use tenon_value::yaml::syntax::{Kind, Node};

use super::substitute::Substitution;
use super::trace;
use crate::Span;

/// No reader needs more of them from one document.
const MAX_ODDITIES: usize = 100;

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

impl<'a> Substitution<'_, 'a> {
    pub fn note_boolean_key(&mut self, node: &Node<'a>, key: &str) {
        if let (Kind::Scalar(text, _), "true" | "false") = (&node.kind, key) {
            self.note_oddity(node, text, &Value::Bool(key == "true"), None);
        }
    }

    pub fn note_oddity(&mut self, node: &Node<'a>, text: &str, value: &Value, kind: Option<OddityKind>) {
        let (code, message, help) = match (value, kind) {
            (_, Some(OddityKind::LostDigits { read_as })) => (
                "lost-digits",
                format!("this value is read as the number {read_as}, and loses digits"),
                "quote it if it is a version or an ID",
            ),
            (Value::Bool(truth), _) if text.len() <= "yes".len() && text.is_ascii() => (
                "yaml-boolean",
                format!("`{text}` is read as the boolean {truth}"),
                "quote it if it is text, or else write `true` or `false`",
            ),
            _ => return,
        };
        let oddity =
            Oddity { code, message, help: Some(help.to_owned()), span: trace(self.output, node.span()) };
        if self.is_literal(node) && self.oddities.len() < MAX_ODDITIES && !self.oddities.contains(&oddity) {
            self.oddities.push(oddity);
        }
    }
}
