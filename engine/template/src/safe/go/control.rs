//! Text, conditions, loops and calls of other templates.

use super::Suite;
use super::expressions::Undefined;
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::go::syntax::Definitions;
use crate::go::syntax::ast::{Definition, Node, Pipeline};
use crate::go::with_stack;
use crate::limits::{Limit, MAX_CALL_DEPTH};
use crate::meter::{self, Held};
use crate::safe::functions::{describe, plain};
use crate::safe::output::Output;
use crate::safe::state::State;
use crate::safe::values::{Fragment, Omit};

pub struct Machine<'a, 's> {
    pub suite: &'a Suite,
    /// The `define`s of the piece that is running, which come before the libraries'.
    pub own: &'a Definitions,
    /// The top-level names.
    pub root: Val,
    pub state: &'s mut State,
    pub out: Output,
    /// What the spans of the running template point into: the suite's sources, or the text given to `tpl`.
    pub source: &'a str,
    /// The calls of `tpl` that this runs within, outermost first.
    pub tpl_calls: Vec<Span>,
    /// The variables of every template that is running; those of the innermost start at `frame`.
    pub variables: Vec<Val>,
    pub frame: usize,
    /// The arguments so far of every call that is being prepared.
    pub arguments: Vec<Val>,
    pub depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
}

impl<'a, 's> Machine<'a, 's> {
    pub fn new(suite: &'a Suite, own: &'a Definitions, root: Val, state: &'s mut State) -> Self {
        let (variables, arguments, tpl_calls) = (Vec::new(), Vec::new(), Vec::new());
        let (out, source) = (Output::default(), &suite.sources.text);
        Self { suite, own, root, state, out, source, tpl_calls, variables, frame: 0, arguments, depth: 0 }
    }

    pub fn run(&mut self, definition: &'a Definition, dot: &Val, caller: Span) -> Result<()> {
        self.in_frame(definition, dot, |machine| machine.block(&definition.body, dot, caller).map(drop))
    }

    /// Does some work with a definition's variables.
    pub fn in_frame<T>(
        &mut self,
        definition: &Definition,
        dot: &Val,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.frame, self.variables.len());
        let _held = Held::new(definition.slots * size_of::<Val>());
        self.variables.push(dot.clone());
        self.variables.resize(self.frame + definition.slots, Val::Nil);
        let result = work(self);
        self.variables.truncate(std::mem::replace(&mut self.frame, outer));
        result
    }

    /// Goes one level deeper, within the limits.
    pub fn descend<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let allowed = if self.depth < MAX_CALL_DEPTH { meter::work(1) } else { Err(Limit::CallDepth) };
        allowed.map_err(|limit| Error::limit(limit, span))?;
        self.depth += 1;
        let result = if self.depth % 8 == 1 { with_stack(|| work(self)) } else { work(self) };
        self.depth -= 1;
        result
    }

    /// Runs a named template, and gives what it wrote.
    pub fn include(&mut self, name: &[u8], dot: &Val, span: Span) -> Result<Val> {
        let outer = std::mem::take(&mut self.out);
        let _held = Held::new(outer.footprint());
        self.call_template(name, dot, span)?;
        Ok(Fragment::wrap(std::mem::replace(&mut self.out, outer)))
    }

    fn call_template(&mut self, name: &[u8], dot: &Val, span: Span) -> Result<()> {
        let (own, suite) = (self.own, self.suite);
        let Some(definition) = own.get(name).or_else(|| suite.shared.get(name)) else {
            let defined =
                own.keys().chain(suite.shared.keys()).filter_map(|name| std::str::from_utf8(name).ok());
            let help = tenon_value::closest(&String::from_utf8_lossy(name), defined)
                .map_or("is its file among the step's `libraries`?".to_owned(), |name| {
                    format!("did you mean \"{name}\"?")
                });
            return Err(Error::runtime("no template of this name is defined", span).help(help));
        };
        let outer = std::mem::replace(&mut self.source, &suite.sources.text);
        self.run(definition, dot, span).map_err(|error| error.called_from(span))?;
        self.source = outer;
        Ok(())
    }

    fn block(&mut self, nodes: &'a [Node], dot: &Val, span: Span) -> Result<Flow> {
        self.descend(span, |machine| {
            for node in nodes {
                match machine.node(node, dot)? {
                    Flow::Next => {}
                    flow => return Ok(flow),
                }
            }
            Ok(Flow::Next)
        })
    }

    fn node(&mut self, node: &'a Node, dot: &Val) -> Result<Flow> {
        match node {
            Node::Text(span) => self.out.literal(&self.source[span.range()], *span)?,
            Node::Action(pipeline) => {
                let value = self.pipeline(pipeline, dot, Undefined::Refuse)?;
                if pipeline.targets.is_empty() {
                    self.out.print(&value, pipeline.span)?;
                }
            }
            Node::Choice { rebinds_dot, branches, otherwise } => {
                return self.choose(branches, otherwise, *rebinds_dot, dot);
            }
            Node::Range { over, body, otherwise } => return self.range(over, body, otherwise, dot),
            Node::Template { name, argument, span } => {
                let argument =
                    argument.as_ref().map(|argument| self.pipeline(argument, dot, Undefined::Refuse));
                let start = self.out.position();
                self.call_template(name, &argument.transpose()?.unwrap_or(Val::Nil), *span)?;
                self.out.enclose(start);
            }
            Node::Break => return Ok(Flow::Break),
            Node::Continue => return Ok(Flow::Continue),
        }
        Ok(Flow::Next)
    }

    fn choose(
        &mut self,
        branches: &'a [(Pipeline, Vec<Node>)],
        otherwise: &'a [Node],
        rebinds_dot: bool,
        dot: &Val,
    ) -> Result<Flow> {
        let mut span = Span::default();
        for (condition, body) in branches {
            span = condition.span;
            let value = self.pipeline(condition, dot, Undefined::Refuse)?;
            if self.decide(span, is_true(&value, span)?) {
                return self.block(body, if rebinds_dot { &value } else { dot }, span);
            }
        }
        self.block(otherwise, dot, span)
    }

    fn range(
        &mut self,
        over: &'a Pipeline,
        body: &'a [Node],
        otherwise: &'a [Node],
        dot: &Val,
    ) -> Result<Flow> {
        let value = plain(self.pipeline(over, dot, Undefined::Refuse)?, over.span)?;
        let entries = value.entries();
        let _held = Held::new(entries.as_deref().map_or(0, size_of_val));
        let items: Box<dyn Iterator<Item = (Val, Val)>> = match (&value, entries) {
            (_, Some(entries)) => Box::new(entries.into_iter()),
            (Val::List(list), _) => Box::new((0..).map(Val::int).zip(list.iter().cloned())),
            (Val::Int(count, _), _) => {
                Box::new((0..*count).map(|number| (Val::int(number), Val::int(number))))
            }
            _ if value.is_nil() || Omit::is(&value) => Box::new(std::iter::empty()),
            _ => return Err(Error::runtime(format!("cannot range over {}", describe(&value)), over.span)),
        };
        let mut items = items.peekable();
        if !self.decide(over.span, items.peek().is_some()) {
            return self.block(otherwise, dot, over.span);
        }
        for (key, item) in items {
            for (variable, value) in over.targets.iter().rev().zip([item.clone(), key]) {
                self.set(variable, value)?;
            }
            if self.block(body, &item, over.span)? == Flow::Break {
                break;
            }
        }
        Ok(Flow::Next)
    }

    fn decide(&mut self, condition: Span, holds: bool) -> bool {
        if std::ptr::eq(self.source, self.suite.sources.text.as_str()) {
            self.state.decide(condition, holds);
        }
        holds
    }
}

/// What a condition takes a value for.
pub fn is_true(value: &Val, span: Span) -> Result<bool> {
    Ok(!Omit::is(value) && plain(value.clone(), span)?.is_true())
}
