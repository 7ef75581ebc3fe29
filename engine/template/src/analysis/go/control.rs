//! Blocks, branches, loops and calls of templates. Each gives all the text that it may print.

use super::Walker;
use crate::Span;
use crate::analysis::text::{Literal, Piece, Text};
use crate::analysis::tracer::{MAX_CALLS, MAX_ROUNDS, Rules, Walk};
use crate::analysis::values::{Atom, Shape};
use crate::go::syntax::ast::{Definition, Node, Pipeline, Term};

impl<'a> Walker<'a> {
    /// What a named template prints.
    pub(super) fn call(&mut self, name: &[u8], dot: Shape, caller: Option<Span>) -> Text {
        let Some((name, definition)) = self.definitions.iter().find_map(|each| each.get_key_value(name))
        else {
            return Text::hole(None);
        };
        // Recursion is not followed: the data would end it, and shapes do not.
        if self.calls.len() >= MAX_CALLS || self.calls.iter().any(|outer| std::ptr::eq(*outer, definition)) {
            return Text::hole(None);
        }
        self.called.insert(name);
        self.run(definition, dot, caller)
    }

    pub(super) fn run(&mut self, definition: &'a Definition, dot: Shape, caller: Option<Span>) -> Text {
        let callers = self.tracer.callers.len();
        self.calls.push(definition);
        self.tracer.callers.extend(caller);
        let outer = std::mem::replace(&mut self.variables, vec![dot.clone()]);
        let output = self.optionally(false, |walker| walker.block(&definition.body, &dot));
        self.variables = outer;
        self.tracer.callers.truncate(callers);
        self.calls.pop();
        output
    }

    fn block(&mut self, nodes: &'a [Node], dot: &Shape) -> Text {
        let scope = self.variables.len();
        let output =
            self.descend(|walker| Text::sequence(nodes.iter().filter_map(|node| walker.node(node, dot))));
        self.variables.truncate(scope);
        output.unwrap_or_else(|| Text::hole(None))
    }

    fn node(&mut self, node: &'a Node, dot: &Shape) -> Option<Text> {
        if !self.tracer.budget.spend(2) {
            return None;
        }
        let (scope, compared) = (self.variables.len(), self.tracer.values.compared.len());
        let guard = self.tracer.presence.guard;
        let output = match node {
            Node::Text(span) => {
                self.tracer.budget.spend(span.range().len() / 16);
                let text = self.source[span.range()].into();
                Some(Text::new(Piece::Literal(Literal { text, span: *span, verbatim: true })))
            }
            Node::Action(pipeline) => {
                let has_asked = self.tracer.presence.has_asked;
                let value = self.pipeline(pipeline, dot);
                self.tracer.values.compared.truncate(compared);
                return pipeline.targets.is_empty().then(|| {
                    self.tracer.presence.has_asked = has_asked;
                    self.tracer.print(&value, pipeline.span, |text| text)
                });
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
                self.tracer.presence.exit_early();
                None
            }
        };
        self.variables.truncate(scope);
        self.tracer.presence.guard = guard;
        output
    }

    fn snapshot(&self) -> Vec<Shape> {
        self.tracer.budget.spend(self.variables.len() / 2);
        self.variables.clone()
    }

    /// Lets each variable also be what it is at the end of another way through the code.
    fn join(&mut self, other: &[Shape]) {
        for (own, other) in self.variables.iter_mut().zip(other) {
            *own = own.or(other);
            self.tracer.budget.spend(own.atoms().len() / 4);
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
        let compared = self.tracer.values.compared.len();
        let is_exhaustive = branches.iter().any(|(condition, body)| {
            let value = self.pipeline(condition, dot);
            self.tracer.presence.enter_branch();
            let truth = value.truth().filter(|_| !self.is_switch(condition));
            if truth != Some(false) {
                let before = self.snapshot();
                outputs.push(self.block(body, &if rebinds_dot { value.when_true() } else { dot.clone() }));
                ends.push(std::mem::replace(&mut self.variables, before));
            }
            self.tracer.values.compared.truncate(compared);
            truth == Some(true) || self.tracer.budget.is_spent()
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
        self.tracer.presence.enter_branch();
        if value.is_absent() {
            return self.block(otherwise, dot);
        }
        let (skipped, outer_exits) = (self.snapshot(), std::mem::take(&mut self.exits));
        let (mut repeated, findings) = (Text::hole(None), self.tracer.findings.len());
        for _ in 0..MAX_ROUNDS {
            // Only the last round knows all that a value may be.
            self.tracer.findings.truncate(findings);
            let (before, moment) = (self.snapshot(), self.tracer.values.now());
            repeated = self.round(over, &value, body);
            std::mem::take(&mut self.exits).iter().for_each(|exit| self.join(exit));
            if !self.widen(&before, scope) && !self.tracer.values.changed_since(moment) {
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
        let counts = value.atoms().iter().any(|atom| matches!(atom, Atom::Integer(_) | Atom::Of(_)));
        let item = if counts { Shape::unknown() } else { self.tracer.values.items(value) };
        let mut targets = over.targets.iter().rev();
        if let Some(target) = targets.next() {
            self.assign(target, item.clone());
        }
        if let Some(target) = targets.next() {
            let keys = match self.tracer.rules {
                Rules::Upstream => self.tracer.values.keys(value, target.span),
                Rules::Safe => self.tracer.values.typed_keys(value, target.span),
            };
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
