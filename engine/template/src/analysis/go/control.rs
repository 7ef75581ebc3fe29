//! Blocks, branches, loops and calls of templates. Each gives all the text that it may print.

use super::Walker;
use crate::Span;
use crate::analysis::text::{Literal, Piece, Text};
use crate::analysis::values::{Atom, Shape};
use crate::go::syntax::ast::{Node, Pipeline, Term};
use crate::go::with_stack;

/// How deeply templates are followed into each other.
const MAX_CALLS: usize = 32;

/// How often a loop's body is walked to see what one round leaves for the next.
const MAX_ROUNDS: usize = 3;

impl<'a> Walker<'a> {
    /// What a template prints. Recursion is not followed: the data would end it, and shapes do not.
    pub(super) fn call(&mut self, name: &[u8], dot: Shape, caller: Option<Span>) -> Text {
        let Some((name, definition)) = self.template.definitions.get_key_value(name) else {
            return Text::hole(None);
        };
        if self.calls.len() >= MAX_CALLS
            || self.calls.iter().any(|(outer, _)| std::ptr::eq(*outer, definition))
        {
            return Text::hole(None);
        }
        self.called.insert(name);
        self.calls.push((definition, caller));
        let outer = std::mem::replace(&mut self.variables, vec![dot.clone()]);
        let output = self.block(&definition.body, &dot);
        self.variables = outer;
        self.calls.pop();
        output
    }

    /// Runs something that may contain itself, unless that goes too deep or the budget is spent.
    pub(super) fn descend<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const MAX_DEPTH: usize = 1_000;
        self.budget.spend(if self.depth < MAX_DEPTH { 1 } else { usize::MAX }).then(|| {
            self.depth += 1;
            let result = with_stack(|| work(self));
            self.depth -= 1;
            result
        })
    }

    fn block(&mut self, nodes: &'a [Node], dot: &Shape) -> Text {
        let scope = self.variables.len();
        let output =
            self.descend(|walker| Text::sequence(nodes.iter().filter_map(|node| walker.node(node, dot))));
        self.variables.truncate(scope);
        output.unwrap_or_else(|| Text::hole(None))
    }

    fn node(&mut self, node: &'a Node, dot: &Shape) -> Option<Text> {
        if !self.budget.spend(2) {
            return None;
        }
        let (scope, compared) = (self.variables.len(), self.values.compared.len());
        let output = match node {
            Node::Text(span) => {
                self.budget.spend(span.range().len() / 16);
                let text = self.template.text(*span).into();
                Some(Text::new(Piece::Literal(Literal { text, span: *span, verbatim: true })))
            }
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot);
                self.values.compared.truncate(compared);
                let printed = pipeline.targets.is_empty().then(|| self.values.text(&value, pipeline.span));
                return printed.map(|text| Text::new(Piece::Printed(pipeline.span, text)));
            }
            Node::Choice { rebinds_dot, branches, otherwise } => {
                Some(self.choice(*rebinds_dot, branches, otherwise, dot))
            }
            Node::Range { over, body, otherwise } => Some(self.range(over, body, otherwise, dot)),
            Node::Template { name, argument, span } => {
                let argument =
                    argument.as_ref().map_or_else(Shape::absent, |argument| self.pipeline(argument, dot));
                return Some(self.call(name, argument, Some(*span)));
            }
            Node::Break | Node::Continue => {
                let variables = self.snapshot();
                self.exits.push(variables);
                None
            }
        };
        self.variables.truncate(scope);
        output
    }

    fn snapshot(&self) -> Vec<Shape> {
        self.budget.spend(self.variables.len() / 2);
        self.variables.clone()
    }

    /// Lets each variable also be what it is at the end of another way through the code.
    fn join(&mut self, other: &[Shape]) {
        for (own, other) in self.variables.iter_mut().zip(other) {
            *own = own.or(other);
            self.budget.spend(own.atoms().len() / 4);
        }
    }

    fn choice(
        &mut self,
        rebinds_dot: bool,
        branches: &'a [(Pipeline, Vec<Node>)],
        otherwise: &'a [Node],
        dot: &Shape,
    ) -> Text {
        let (mut outputs, mut ends) = (Vec::new(), Vec::new());
        let compared = self.values.compared.len();
        let is_exhaustive = branches.iter().any(|(condition, body)| {
            let value = self.pipeline(condition, dot);
            let truth = value.truth().filter(|_| !self.is_switch(condition));
            if truth != Some(false) {
                let before = self.snapshot();
                outputs.push(self.block(body, &if rebinds_dot { value.when_true() } else { dot.clone() }));
                ends.push(std::mem::replace(&mut self.variables, before));
            }
            self.values.compared.truncate(compared);
            truth == Some(true) || self.budget.is_spent()
        });
        match is_exhaustive.then(|| ends.pop()).flatten() {
            Some(last) => self.variables = last,
            None => outputs.push(self.block(otherwise, dot)),
        }
        ends.iter().for_each(|end| self.join(end));
        Text::choice(outputs)
    }

    /// Whether a condition is a bare constant or variable, which the author flips by hand. Both ways count.
    fn is_switch(&self, condition: &Pipeline) -> bool {
        let [command] = &*condition.commands else { return false };
        match command.head.term {
            Term::Literal(_) => true,
            Term::Variable(_) => self.calls.len() == 1,
            _ => false,
        }
    }

    fn range(&mut self, over: &'a Pipeline, body: &'a [Node], otherwise: &'a [Node], dot: &Shape) -> Text {
        let scope = self.variables.len();
        let value = self.pipeline(over, dot);
        if value.is_absent() {
            return self.block(otherwise, dot);
        }
        let (skipped, outer_exits) = (self.snapshot(), std::mem::take(&mut self.exits));
        let (mut repeated, findings) = (Text::hole(None), self.findings.len());
        for _ in 0..MAX_ROUNDS {
            // Only the last round knows all that a value may be.
            self.findings.truncate(findings);
            let (before, moment) = (self.snapshot(), self.values.now());
            repeated = self.round(over, &value, body);
            std::mem::take(&mut self.exits).iter().for_each(|exit| self.join(exit));
            if !self.widen(&before, scope) && !self.values.changed_since(moment) {
                break;
            }
        }
        self.exits = outer_exits;
        let looped = std::mem::replace(&mut self.variables, skipped);
        let instead = self.block(otherwise, dot);
        self.join(&looped);
        let repeated = Text::new(Piece::Repeated(repeated));
        if otherwise.is_empty() { repeated } else { Text::choice(vec![repeated, instead]) }
    }

    fn round(&mut self, over: &Pipeline, value: &Shape, body: &'a [Node]) -> Text {
        let counts = value.atoms().iter().any(|atom| matches!(atom, Atom::Integer(_)));
        let item = if counts { Shape::unknown() } else { self.values.items(value) };
        let mut targets = over.targets.iter().rev();
        if let Some(target) = targets.next() {
            self.assign(target, item.clone());
        }
        if let Some(target) = targets.next() {
            let keys = self.values.keys(value, target.span);
            self.assign(target, keys);
        }
        self.block(body, &item)
    }

    /// Joins the variables with what they were before a round, and says whether an outer one has grown.
    fn widen(&mut self, before: &[Shape], scope: usize) -> bool {
        let mut has_grown = false;
        for (now, before) in self.variables.iter_mut().zip(before).take(scope) {
            *now = before.or(now);
            let is_built_up = |atom: &Atom| {
                matches!(atom, Atom::Text(text) if text.constant().is_none())
                    && !before.atoms().contains(atom)
            };
            // Text that each round adds to has no end of spellings.
            if now.atoms().iter().any(is_built_up) {
                *now = now.or(&Text::hole(None).into());
            }
            has_grown |= now != before;
        }
        has_grown
    }
}
