//! The pieces of a `Template` step in the Go dialect.

use super::{Walker, calls};
use crate::analysis::Finding;
use crate::analysis::step::Language;
use crate::analysis::text::Text;
use crate::analysis::tracer::Tracer;
use crate::analysis::values::Shape;
use crate::error::Result;
use crate::go::syntax::ast::Node;
use crate::go::syntax::{self, Definitions, Part, UnknownFunctions};
use crate::safe::{Role, Sources};

pub struct Pieces<'a> {
    sources: &'a Sources,
    parts: Vec<Part>,
    /// The `define`s of the libraries, which are no longer in their parts.
    shared: Definitions,
}

impl<'a> Pieces<'a> {
    pub fn parse(sources: &'a Sources) -> Result<Self> {
        let (mut parts, mut shared) = (Vec::new(), Definitions::new());
        for (index, piece) in sources.pieces.iter().enumerate() {
            let is_expression = piece.role == Role::Expression;
            let mut part = syntax::parse_part(
                &sources.text,
                sources.range(index),
                is_expression,
                UnknownFunctions::Refuse,
            )?;
            if piece.role == Role::Library {
                shared.append(&mut part.definitions);
            }
            parts.push(part);
        }
        Ok(Self { sources, parts, shared })
    }

    /// A library may call a template that only some of its users define.
    pub fn check_calls(&self) -> Vec<Finding> {
        let mut findings = calls::check(&self.sources.text, self.shared.values(), None);
        for Part { root, definitions, .. } in &self.parts {
            let known = [definitions, &self.shared];
            findings.extend(calls::check(
                &self.sources.text,
                definitions.values().chain([root]),
                Some(&known),
            ));
        }
        findings
    }

    pub fn walker(&'a self, tracer: Tracer<'a>) -> Walker<'a> {
        Walker { parts: &self.parts, ..Walker::new(&self.sources.text, &self.shared, tracer) }
    }
}

impl<'a> Language<'a> for Walker<'a> {
    fn evaluate(&mut self, piece: usize, names: &Shape) -> Shape {
        let Part { root, definitions, .. } = &self.parts[piece];
        let [Node::Action(pipeline)] = root.body.as_slice() else { return Shape::unknown() };
        (self.definitions[0], self.variables) = (definitions, vec![names.clone()]);
        self.pipeline(pipeline, names)
    }

    fn render(&mut self, piece: usize, names: &Shape) -> Text {
        let Part { root, definitions, .. } = &self.parts[piece];
        self.definitions[0] = definitions;
        self.run(root, names.clone(), None)
    }
}
