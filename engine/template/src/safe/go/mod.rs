//! The Go dialect: `GoTemplate`'s syntax tree, run by an evaluator for which nothing undefined passes.

mod calls;
mod control;
mod expressions;

use std::collections::HashSet;

use ecow::EcoBytes;
use tenon_value::{Map, Value};

use super::output::Output;
use super::state::State;
use super::values::{Omit, to_value};
use super::{Arm, Branch, Role, Sources, functions};
use crate::data::{CycleBreaker, Dict, Val};
use crate::decisions::Branches;
use crate::error::{Error, Result, Span};
use crate::go::syntax::ast::{Literal, Node, Pipeline, Term};
use crate::go::syntax::{self, Definitions, Part, UnknownFunctions};
use control::Machine;
use expressions::Undefined;

pub struct Suite {
    sources: Sources,
    /// One for each piece. A library's `define`s have moved to `shared`.
    parts: Vec<Part>,
    shared: Definitions,
    /// The strings that `tpl` may run.
    literals: HashSet<EcoBytes>,
    branches: Branches,
}

impl Suite {
    pub fn compile(sources: Sources) -> Result<Self> {
        let (mut parts, mut shared, mut survey) = (Vec::new(), Definitions::new(), Survey::default());
        for (index, piece) in sources.pieces.iter().enumerate() {
            let (range, is_expression) = (sources.range(index), piece.role == Role::Expression);
            let mut part =
                syntax::parse_part(&sources.text, range.clone(), is_expression, UnknownFunctions::Refuse)?;
            part.definitions.values().for_each(|definition| survey.nodes(&definition.body));
            if piece.role == Role::Library {
                share(std::mem::take(&mut part.definitions), &mut shared, &sources, range.start)?;
            } else {
                survey.nodes(&part.root.body);
            }
            parts.push(part);
        }
        survey.branches.all.sort_by_key(|branch| branch.condition.range().start);
        Ok(Self { sources, parts, shared, literals: survey.literals, branches: survey.branches })
    }

    pub fn footprint(&self) -> usize {
        const BYTES_PER_TOKEN: usize = 96;
        let trees = self.parts.iter().map(|part| size_of::<Part>() + part.tokens * BYTES_PER_TOKEN);
        size_of::<Self>() + 3 * self.sources.text.len() + trees.sum::<usize>()
    }

    pub fn branches(&self) -> &Branches {
        &self.branches
    }

    pub(super) fn start(&self, names: Map, state: State) -> Session<'_> {
        Session { suite: self, names, state }
    }
}

/// Adds the `define`s of the library that starts at a byte to those of the libraries before it.
fn share(definitions: Definitions, shared: &mut Definitions, sources: &Sources, start: usize) -> Result<()> {
    for (name, definition) in definitions {
        let quoted = format!("\"{}\"", String::from_utf8_lossy(&name));
        if shared.insert(name, definition).is_some() {
            let is_defined = |at: &usize| sources.text[..*at].trim_end().ends_with("define");
            let found =
                sources.text[start..].match_indices(&quoted).map(|(at, _)| start + at).find(is_defined);
            let span = found.map_or(Span::new(start, start), |at| Span::new(at, at + quoted.len()));
            return Err(Error::syntax(format!("an earlier library already defines {quoted}"), span));
        }
    }
    Ok(())
}

/// Collects the branches and the string literals of syntax trees.
#[derive(Default)]
pub(crate) struct Survey {
    literals: HashSet<EcoBytes>,
    pub branches: Branches,
}

impl Survey {
    pub fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Action(pipeline) => self.pipeline(pipeline),
                Node::Template { argument, .. } => {
                    argument.iter().for_each(|argument| self.pipeline(argument))
                }
                Node::Choice { branches, otherwise, .. } => {
                    branches.iter().for_each(|(condition, body)| self.arm(condition, Arm::Then, body));
                    branches.last().into_iter().for_each(|(last, _)| self.arm(last, Arm::Else, otherwise));
                }
                Node::Range { over, body, otherwise } => {
                    self.arm(over, Arm::Body, body);
                    self.arm(over, Arm::Empty, otherwise);
                    self.branches.bare_loops.extend(otherwise.is_empty().then_some(over.span));
                }
                Node::Text(_) | Node::Break | Node::Continue => {}
            }
        }
    }

    fn arm(&mut self, condition: &Pipeline, arm: Arm, body: &[Node]) {
        self.branches.all.push(Branch { condition: condition.span, arm });
        self.pipeline(condition);
        self.nodes(body);
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for command in &pipeline.commands {
            for operand in std::iter::once(&command.head).chain(&command.arguments) {
                match &operand.term {
                    Term::Literal(Literal::String(text)) => _ = self.literals.insert(text.clone()),
                    Term::Pipeline(inner) => self.pipeline(inner),
                    _ => {}
                }
            }
        }
    }
}

pub(super) struct Session<'a> {
    suite: &'a Suite,
    names: Map,
    state: State,
}

impl<'a> Session<'a> {
    pub fn decide(&mut self, condition: Span, ran: bool) {
        self.state.decide(condition, ran);
    }

    pub fn set(&mut self, name: &str, value: Option<Value>) {
        match value {
            Some(value) => self.names.insert(name, value),
            None => _ = self.names.remove(name),
        }
    }

    pub fn evaluate(&mut self, piece: usize) -> Result<Value> {
        let (root, span) = (&self.suite.parts[piece].root, self.span_of(piece));
        let [Node::Action(pipeline)] = root.body.as_slice() else {
            return Err(Error::syntax("expected an expression", span));
        };
        let _cycles = CycleBreaker;
        let (mut machine, dot) = self.machine(piece);
        let value = machine.in_frame(root, &dot, |machine| {
            machine.descend(span, |machine| machine.pipeline(pipeline, &dot, Undefined::Refuse))
        })?;
        let value = if Omit::is(&value) { Val::Nil } else { functions::plain(value, span)? };
        to_value(&value).map_err(|fault| fault.at(span))
    }

    pub fn render(&mut self, piece: usize) -> Result<Output> {
        let (root, span) = (&self.suite.parts[piece].root, self.span_of(piece));
        let _cycles = CycleBreaker;
        let (mut machine, dot) = self.machine(piece);
        machine.out = Output::with_capacity(span.range().len().min(1 << 16));
        machine.run(root, &dot, span)?;
        Ok(machine.out)
    }

    pub fn finish(self) -> State {
        self.state
    }

    fn span_of(&self, piece: usize) -> Span {
        let range = self.suite.sources.range(piece);
        Span::new(range.start, range.end)
    }

    /// Each piece gets a view of its own, so that what one does with `set` or `merge` no other sees.
    fn machine(&mut self, piece: usize) -> (Machine<'a, '_>, Val) {
        let dot = Val::from(Dict::wrap(self.names.clone()));
        (Machine::new(self.suite, &self.suite.parts[piece].definitions, dot.clone(), &mut self.state), dot)
    }
}
