//! The checks that need no data: that what is called exists, and is given as many arguments as it takes.

use crate::Span;
use crate::analysis::Finding;
use crate::analysis::finding::did_you_mean;
use crate::go::syntax::ast::{Callee, Definition, Literal, Node, Operand, Pipeline, Term};
use crate::go::syntax::{Definitions, unknown_function};
use crate::go::{count_problem, with_stack};
use crate::limits::MAX_FINDINGS;

/// Checks some templates. The names of those that they call are checked only if all are `known`.
pub fn check<'a>(
    source: &str,
    templates: impl Iterator<Item = &'a Definition>,
    known: Option<&[&Definitions]>,
) -> Vec<Finding> {
    let mut checker = Checker { source, known, findings: Vec::new() };
    templates.for_each(|definition| checker.nodes(&definition.body));
    checker.findings
}

/// How many arguments a function needs, and whether it takes more.
pub fn arity(callee: Callee) -> Option<(usize, bool)> {
    Some(match callee {
        Callee::And | Callee::Or => (1, true),
        Callee::Include => (2, false),
        // These two need more than their signatures say.
        Callee::Library(function) if function.name == "dig" => (3, true),
        Callee::Library(function) if function.name == "eq" => (2, true),
        Callee::Library(function) => (function.parameters.len(), function.rest.is_some()),
        Callee::Unknown => return None,
    })
}

fn takes_arguments(operand: &Operand) -> bool {
    match operand.fields.last() {
        // Only a method does, and Go's start with a capital.
        Some(field) => field.name.first().is_some_and(u8::is_ascii_uppercase),
        None => matches!(operand.term, Term::Function(_)),
    }
}

struct Checker<'a> {
    source: &'a str,
    known: Option<&'a [&'a Definitions]>,
    findings: Vec<Finding>,
}

impl Checker<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        with_stack(|| nodes.iter().for_each(|node| self.node(node)));
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Action(pipeline) => self.pipeline(pipeline),
            Node::Choice { branches, otherwise, .. } => {
                for (condition, body) in branches {
                    self.pipeline(condition);
                    self.nodes(body);
                }
                self.nodes(otherwise);
            }
            Node::Range { over, body, otherwise } => {
                self.pipeline(over);
                self.nodes(body);
                self.nodes(otherwise);
            }
            Node::Template { name, argument, span } => {
                self.template_name(name, *span);
                argument.iter().for_each(|argument| self.pipeline(argument));
            }
            Node::Text(_) | Node::Break | Node::Continue => {}
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for (index, command) in pipeline.commands.iter().enumerate() {
            let (head, piped) = (&command.head, index > 0);
            if takes_arguments(head) || (command.arguments.is_empty() && !piped) {
                self.operand(head, &command.arguments, piped, command.span);
                command
                    .arguments
                    .iter()
                    .for_each(|argument| self.operand(argument, &[], false, argument.span));
            } else if !self.is_full() {
                let message = format!(
                    "`{}` is not a function, so it takes no arguments",
                    &self.source[head.span.range()]
                );
                let lacks_bar = command.arguments.first().is_some_and(takes_arguments);
                let help = lacks_bar.then(|| "is a `|` missing after it?".to_owned());
                self.findings.push(Finding::error("argument-count", message, head.span).help(help));
            }
        }
    }

    fn operand(&mut self, operand: &Operand, arguments: &[Operand], piped: bool, command: Span) {
        match (&operand.term, operand.fields.first()) {
            _ if self.is_full() => {}
            (Term::Pipeline(pipeline), _) => with_stack(|| self.pipeline(pipeline)),
            (Term::Function(callee), Some(field)) => {
                let name = Span::new(operand.span.range().start, field.span.range().start);
                self.call(*callee, name, &[], false, name);
            }
            (Term::Function(callee), None) => self.call(*callee, operand.span, arguments, piped, command),
            _ => {}
        }
    }

    fn call(&mut self, callee: Callee, name: Span, arguments: &[Operand], piped: bool, command: Span) {
        let function = &self.source[name.range()];
        let Some((fixed, variadic)) = arity(callee) else {
            let error = unknown_function(function, name);
            return self
                .findings
                .push(Finding::error("unknown-template-function", error.message, name).help(error.help));
        };
        let problem = count_problem(function, fixed, variadic, arguments.len(), piped);
        self.findings.extend(problem.map(|message| Finding::error("argument-count", message, command)));
        if let (Callee::Include, [Operand { term: Term::Literal(Literal::String(name)), span, .. }, ..]) =
            (callee, arguments)
        {
            self.template_name(name, *span);
        }
    }

    fn template_name(&mut self, name: &[u8], span: Span) {
        const MAX_CANDIDATES: usize = 1_000;
        let Some(known) = self.known else { return };
        if !self.is_full() && !known.iter().any(|definitions| definitions.contains_key(name)) {
            let defined = known
                .iter()
                .flat_map(|definitions| definitions.keys())
                .take(MAX_CANDIDATES)
                .filter_map(|name| std::str::from_utf8(name).ok());
            let message = format!("no template named `{}` is defined", name.escape_ascii());
            let help = did_you_mean(&String::from_utf8_lossy(name), defined);
            self.findings.push(Finding::error("unknown-template", message, span).help(help));
        }
    }

    fn is_full(&self) -> bool {
        self.findings.len() > MAX_FINDINGS
    }
}
