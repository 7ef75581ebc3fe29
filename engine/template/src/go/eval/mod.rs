//! Runs a compiled template: its control flow here, its expressions in the submodules.

mod call;
mod field;
mod pipeline;

use super::syntax::ast::{Definition, Node, Pipeline};
use super::{MissingKey, Program};
use crate::data::Val;
use crate::error::{Error, Result, Span};
use crate::limits::{Limit, MAX_CALL_DEPTH, MAX_INCLUDE_RECURSION};
use crate::meter::{self, BYTES_PER_STEP, Held};
use crate::{Decisions, Host, Rendered, format};
pub use call::{constant, count_problem};

/// How much of included templates' output is kept only so that faults can be traced into them.
const INCLUDE_TRACE_BYTES: usize = 4 << 20;

/// Tracing recurses into includes, so it follows only this many.
const INCLUDE_TRACE_DEPTH: usize = 16;

pub fn render(
    program: &Program,
    dot: Val,
    missing_key: MissingKey,
    host: &mut dyn Host,
    decisions: Option<&mut Decisions>,
) -> Result<Rendered> {
    let mut machine = Machine {
        decisions,
        program,
        missing_key,
        host,
        out: Rendered::with_capacity(program.source.len().min(1 << 16)),
        variables: Vec::new(),
        frame: 0,
        arguments: Vec::new(),
        depth: 0,
        including: Vec::new(),
        last_included: None,
        traced_bytes: 0,
    };
    let root = machine.definition(Program::ROOT, Span::default())?;
    machine.run(root, dot, Span::default())?;
    Ok(machine.out)
}

/// Runs `work` with room for one more level of recursion, whatever thread the caller is on.
pub fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    // Enough for a function that walks a value of the greatest depth, in an unoptimised build.
    const HEADROOM: usize = 1 << 20;
    stacker::maybe_grow(HEADROOM, 4 * HEADROOM, work)
}

struct Machine<'a> {
    program: &'a Program,
    missing_key: MissingKey,
    host: &'a mut dyn Host,
    out: Rendered,
    decisions: Option<&'a mut Decisions>,
    /// The variables of every template that is running; those of the innermost start at `frame`.
    variables: Vec<Val>,
    frame: usize,
    /// The arguments so far of every call that is being prepared.
    arguments: Vec<Val>,
    depth: usize,
    including: Vec<&'a Definition>,
    last_included: Option<Rendered>,
    traced_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Next,
    Break,
    Continue,
}

impl<'a> Machine<'a> {
    fn definition(&self, name: &[u8], span: Span) -> Result<&'a Definition> {
        self.program.definitions.get(name).ok_or_else(|| {
            let defined = self.program.definitions.keys().filter_map(|name| std::str::from_utf8(name).ok());
            let help = tenon_value::closest(&String::from_utf8_lossy(name), defined);
            Error::runtime("no template of this name is defined", span)
                .help(help.map(|name| format!("did you mean \"{name}\"?")))
        })
    }

    fn run(&mut self, definition: &'a Definition, dot: Val, caller: Span) -> Result<()> {
        let outer_frame = std::mem::replace(&mut self.frame, self.variables.len());
        let _held = Held::new(definition.slots * size_of::<Val>());
        self.variables.push(dot.clone());
        self.variables.resize(self.frame + definition.slots, Val::Missing);
        self.block(&definition.body, &dot, caller)?;
        self.variables.truncate(self.frame);
        self.frame = outer_frame;
        Ok(())
    }

    fn include(&mut self, name: &[u8], dot: Val, span: Span) -> Result<Val> {
        let definition = self.definition(name, span)?;
        meter::work(self.including.len() / 16).map_err(|limit| Error::limit(limit, span))?;
        if self.including.iter().filter(|&&outer| std::ptr::eq(outer, definition)).count()
            >= MAX_INCLUDE_RECURSION
        {
            return Err(Error::limit(Limit::IncludeRecursion, span));
        }
        let mark = self.out.mark();
        self.including.push(definition);
        self.run(definition, dot, span).map_err(|error| error.called_from(span))?;
        self.including.pop();
        let included = self.out.split_off(mark);
        let text = included.text().into();
        self.traced_bytes += included.footprint();
        let traced = self.traced_bytes < INCLUDE_TRACE_BYTES && self.including.len() < INCLUDE_TRACE_DEPTH;
        self.last_included = traced.then_some(included);
        Ok(text)
    }

    /// Goes one level deeper, within the limits.
    #[inline]
    fn descend<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_CALL_DEPTH {
            return Err(Error::limit(Limit::CallDepth, span));
        }
        meter::work(1).map_err(|limit| Error::limit(limit, span))?;
        self.depth += 1;
        let result = if self.depth % 8 == 1 { with_stack(|| work(self)) } else { work(self) };
        self.depth -= 1;
        result
    }

    fn block(&mut self, nodes: &'a [Node], dot: &Val, span: Span) -> Result<Flow> {
        self.descend(span, |machine| {
            for node in nodes {
                let flow = machine.node(node, dot)?;
                if flow != Flow::Next {
                    return Ok(flow);
                }
            }
            Ok(Flow::Next)
        })
    }

    fn node(&mut self, node: &'a Node, dot: &Val) -> Result<Flow> {
        match node {
            Node::Text(span) => self.text(*span).map_err(|limit| Error::limit(limit, *span))?,
            Node::Action(pipeline) => self.action(pipeline, dot)?,
            Node::Choice { rebinds_dot, branches, otherwise } => {
                return self.choose(branches, otherwise, *rebinds_dot, dot);
            }
            Node::Range { over, body, otherwise } => {
                let decision = self.open_decision(over.span);
                // In Go a `break` in the `else` of a range ends that range, and a `continue` goes to the outer one.
                let continues = !self.range(over, body, dot, decision)?
                    && self.block(otherwise, dot, over.span)? == Flow::Continue;
                self.close_decisions(decision.as_slice());
                if continues {
                    return Ok(Flow::Continue);
                }
            }
            Node::Template { name, argument, span } => {
                let definition = self.definition(name, *span)?;
                let argument = argument.as_ref().map(|argument| self.pipeline(argument, dot)).transpose()?;
                self.run(definition, argument.unwrap_or_default(), *span)
                    .map_err(|error| error.called_from(*span))?;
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
        let (mut span, mut decisions, mut chosen) = (Span::default(), Vec::new(), None);
        for (condition, body) in branches {
            span = condition.span;
            let (value, decision) = (self.pipeline(condition, dot)?, self.open_decision(span));
            decisions.extend(decision);
            if value.is_true() {
                self.count_run(decision);
                chosen = Some((body, value));
                break;
            }
        }
        let flow = match &chosen {
            Some((body, value)) => self.block(body, if rebinds_dot { value } else { dot }, span),
            None => self.block(otherwise, dot, span),
        };
        self.close_decisions(&decisions);
        flow
    }

    fn open_decision(&mut self, condition: Span) -> Option<usize> {
        Some(self.decisions.as_mut()?.open(condition, self.out.text().len()))
    }

    fn count_run(&mut self, decision: Option<usize>) {
        if let Some((decisions, number)) = self.decisions.as_mut().zip(decision) {
            decisions.count_run(number);
        }
    }

    fn close_decisions(&mut self, numbers: &[usize]) {
        if let Some(decisions) = &mut self.decisions {
            decisions.close(numbers, self.out.text().len());
        }
    }

    fn text(&mut self, span: Span) -> std::result::Result<(), Limit> {
        let (text, start) = (&self.program.source.as_bytes()[span.range()], self.out.text().len());
        meter::allow_text(start + text.len())?;
        self.out.buffer().extend_from_slice(text);
        self.out.attribute(start, span, true);
        meter::work(1 + text.len() / (4 * BYTES_PER_STEP))
    }

    fn action(&mut self, pipeline: &'a Pipeline, dot: &Val) -> Result<()> {
        self.last_included = None;
        let value = self.pipeline(pipeline, dot)?;
        if pipeline.targets.is_empty() {
            let start = self.out.text().len();
            format::write_for_action(self.out.buffer(), &value)
                .map_err(|limit| Error::limit(limit, pipeline.span))?;
            self.out.attribute(start, pipeline.span, false);
            if let Some(included) = self.last_included.take().filter(|_| self.out.text().len() > start) {
                self.out.attribute_to_include(included);
            }
        }
        Ok(())
    }

    /// Runs a loop, and says whether there was anything to loop over.
    fn range(
        &mut self,
        over: &'a Pipeline,
        body: &'a [Node],
        dot: &Val,
        decision: Option<usize>,
    ) -> Result<bool> {
        let value = self.pipeline(over, dot)?;
        match &value {
            Val::Missing | Val::Nil => Ok(false),
            Val::List(list) => {
                self.iterate(over, body, decision, (0..).map(Val::int).zip(list.iter().cloned()))
            }
            Val::Int(..) | Val::Uint(..) if over.targets.len() > 1 => {
                Err(Error::runtime("a range over an integer takes only one variable", over.span))
            }
            &Val::Int(count, kind) => {
                self.iterate(over, body, decision, (0..count).map(|n| (Val::Missing, Val::Int(n, kind))))
            }
            &Val::Uint(count, kind) => {
                self.iterate(over, body, decision, (0..count).map(|n| (Val::Missing, Val::Uint(n, kind))))
            }
            _ if let Some(entries) = value.entries() => {
                let _held = Held::new(size_of_val(entries.as_slice()));
                self.iterate(over, body, decision, entries.into_iter())
            }
            _ => Err(Error::runtime(format!("cannot range over {}", value.describe()), over.span)),
        }
    }

    fn iterate(
        &mut self,
        over: &Pipeline,
        body: &'a [Node],
        decision: Option<usize>,
        items: impl Iterator<Item = (Val, Val)>,
    ) -> Result<bool> {
        let mut ran = false;
        for (key, item) in items {
            ran = true;
            self.count_run(decision);
            match &*over.targets {
                [item_variable] => self.set(item_variable, item.clone())?,
                [key_variable, item_variable] => {
                    self.set(key_variable, key)?;
                    self.set(item_variable, item.clone())?;
                }
                _ => {}
            }
            if self.block(body, &item, over.span)? == Flow::Break {
                break;
            }
        }
        Ok(ran)
    }
}
