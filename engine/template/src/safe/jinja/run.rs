//! Renders a piece, and carries out the operations that it calls back for.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use minijinja::value::{Object, Rest, ValueKind, ValueOrKwargs};
use minijinja::{State as Machine, Value as Jinja};
use tenon_value::{Map, Str, Value};

use super::data::{self, Absence, describe};
use super::names::TopLevel;
use super::output::{Captured, Layout, Printed, flatten};
use super::path::Path;
use super::problem::{Attempt, Problem};
use super::program::Program;
use super::site::{Operation, Placement, Sink, Site, Want};
use super::{filters, library, memory, methods, operators, plain};
use crate::data::Val;
use crate::error::{Error, ErrorKind, Result, Span};
use crate::go::with_stack;
use crate::limits::{Limit, MAX_TPL_DEPTH};
use crate::safe::output::Output;
use crate::safe::state::State;
use crate::safe::{Piece, Role, Sources, resolve_path};

thread_local! {
    /// The run whose piece is being rendered. minijinja's callbacks can hold nothing that is tied to a thread.
    static CURRENT: RefCell<Option<Rc<Run>>> = const { RefCell::new(None) };
}

/// A session's use of a program, or one call of `tpl` within it.
pub struct Run {
    pub program: Arc<Program>,
    pub names: Arc<TopLevel>,
    pub shared: Rc<Shared>,
    /// The outermost `tpl` that this runs within, and how many there are.
    within_tpl: Option<(Span, usize)>,
    printed: RefCell<Printed>,
    /// For each loop that is running, whether it has had an item.
    loops: RefCell<Vec<bool>>,
    /// The value on its way from one operation to the next, or out of an expression.
    kept: Cell<Jinja>,
    /// Why an operation failed, while minijinja unwinds.
    failure: Cell<Option<Box<Error>>>,
    fuel_counted: Cell<u64>,
}

/// What a session shares with the texts that `tpl` runs.
pub struct Shared {
    pub state: RefCell<State>,
    /// What the [`data::Handle`]s stand for.
    pub objects: RefCell<Vec<Val>>,
    authors: Arc<Program>,
}

type Answer = std::result::Result<Jinja, minijinja::Error>;

/// `subject|hook(site, arguments…)`. Most have no arguments, and then nothing is allocated.
pub fn hook(machine: &mut Machine, subject: ValueOrKwargs, site: usize, rest: Rest<ValueOrKwargs>) -> Answer {
    with_site(site, |run, site| run.perform(machine, site, &subject, &rest.into_values()))
}

/// `{% call hook(callee, site, arguments…) %}`, which prints what it gives.
pub fn hook_of_call_block(
    machine: &mut Machine,
    callee: ValueOrKwargs,
    site: usize,
    rest: Rest<ValueOrKwargs>,
) -> Answer {
    with_site(site, |run, site| {
        let value = run.perform(machine, site, &callee, &rest.into_values())?;
        let Some(captured) = Captured::of(&value) else { return Err("only a macro takes a block".into()) };
        let verbatim = Jinja::from_object(Captured { layout: Layout::Fixed, ..captured.clone() });
        run.printed.borrow_mut().add(&verbatim, Placement::BeforeTag, site.span)
    })
}

fn with_site(site: usize, perform: impl FnOnce(&Run, &Site) -> Attempt<Jinja>) -> Answer {
    let stop = || minijinja::Error::from(minijinja::ErrorKind::InvalidOperation);
    let run = CURRENT.with_borrow(Clone::clone).ok_or_else(stop)?;
    let site = run.program.tables.sites.get(site).ok_or_else(stop)?;
    perform(&run, site).map_err(|problem| {
        run.failure.set(Some(problem.at(site.span)));
        stop()
    })
}

impl Run {
    pub fn new(program: Arc<Program>, names: TopLevel, state: State) -> Self {
        let shared = Shared { state: state.into(), objects: RefCell::default(), authors: program.clone() };
        Self::sharing(program, names, Rc::new(shared), None)
    }

    fn sharing(
        program: Arc<Program>,
        names: TopLevel,
        shared: Rc<Shared>,
        within_tpl: Option<(Span, usize)>,
    ) -> Self {
        let (printed, loops, kept, failure, fuel_counted) = Default::default();
        Self {
            program,
            names: Arc::new(names),
            shared,
            within_tpl,
            printed,
            loops,
            kept,
            failure,
            fuel_counted,
        }
    }

    pub fn into_state(self) -> Option<State> {
        Rc::into_inner(self.shared).map(|shared| shared.state.into_inner())
    }

    pub fn evaluate(self: &Rc<Self>, piece: usize) -> Result<Value> {
        if let Some([site]) = self.program.plain(piece)
            && let Some(value) = plain::evaluate(site, &self.names)
        {
            return Ok(value);
        }
        self.execute(piece)?;
        let value = self.kept.take();
        let value = if Absence::of(&value).is_some() { Ok(Value::Null) } else { data::unwrap(&value) };
        value.map_err(|problem| problem.at(self.program.whole(piece)))
    }

    pub fn render(self: &Rc<Self>, piece: usize) -> Result<Output> {
        let expected_bytes = self.program.sources.range(piece).len();
        if let Some(sites) = self.program.plain(piece)
            && let Some(output) = plain::render(sites, &self.program, &self.names, expected_bytes)?
        {
            return Ok(output);
        }
        let tokens = self.execute(piece)?;
        with_stack(|| self.printed.borrow_mut().decode(&tokens, self, expected_bytes))
    }

    fn execute(self: &Rc<Self>, piece: usize) -> Result<String> {
        self.printed.borrow_mut().clear();
        self.fuel_counted.set(0);
        let outer = CURRENT.replace(Some(self.clone()));
        let tokens = with_stack(|| {
            let template = self.program.environment.get_template(itoa::Buffer::new().format(piece))?;
            template.render(Jinja::from_dyn_object(self.names.clone()))
        });
        CURRENT.set(outer);
        let tokens = tokens.map_err(|error| self.program.explain(&error, self.failure.take()));
        let counted = |tokens| memory::work(1).map(|()| tokens).map_err(|limit| Problem::from(limit).0);
        tokens.and_then(counted).map_err(|error| error.or_at(self.program.whole(piece)))
    }

    fn perform(&self, machine: &mut Machine, site: &Site, subject: &Jinja, rest: &[Jinja]) -> Attempt<Jinja> {
        let fuel = machine.fuel_levels().map_or(0, |(consumed, _)| consumed);
        memory::work(fuel.saturating_sub(self.fuel_counted.replace(fuel)) as usize)?;
        let outcome = self.operate(machine, site, subject, rest);
        // Past a limit, values look empty: what comes of that is neither a result nor the cause.
        let value = match outcome {
            Err(problem) if problem.0.span != Span::default() => return Err(problem),
            outcome => memory::work(0).map_err(Problem::from).and(outcome)?,
        };
        let value = match site.want {
            Want::Anything => Ok(value),
            _ if value.is_undefined() => {
                let problem = format!("`{}` finds nothing", self.program.source(site.span));
                Err(Problem::from(problem).help("if there may be nothing to find, add `| default(…)`"))
            }
            Want::Defined => Ok(value),
            Want::Data => flatten(value),
        }?;
        match site.sink {
            None => Ok(value),
            Some(Sink::Print(placement)) => self.printed.borrow_mut().add(&value, placement, site.span),
            Some(Sink::Result) => {
                self.kept.set(value);
                Ok("".into())
            }
        }
    }

    fn operate(&self, machine: &mut Machine, site: &Site, subject: &Jinja, rest: &[Jinja]) -> Attempt<Jinja> {
        match &site.operation {
            Operation::Path { variable, root_end, steps } => {
                Path { site, variable: variable.as_ref(), root_end: *root_end, steps }.follow(
                    self,
                    Some(machine),
                    subject,
                    rest,
                )
            }
            Operation::Literal | Operation::Pass => Ok(subject.clone()),
            Operation::Capture(dedent) => self.capture(subject, *dedent).map_err(|problem| {
                let error = problem.at(site.span);
                let is_included = !self.program.are_in_one_piece(error.span, site.span);
                if is_included { error.called_from(site.span) } else { error }.into()
            }),
            Operation::Decide => {
                self.decide(site.span, subject.is_true());
                Ok(subject.is_true().into())
            }
            Operation::OpenLoop => {
                self.loops.borrow_mut().push(false);
                iterable(subject)
            }
            Operation::Turn => {
                self.loops.borrow_mut().last_mut().into_iter().for_each(|has_run| *has_run = true);
                Ok("".into())
            }
            Operation::CloseLoop => {
                let has_run = self.loops.borrow_mut().pop() == Some(true);
                self.decide(site.span, has_run);
                Ok((!has_run).into())
            }
            Operation::Recurse => iterable(subject),
            Operation::Keep => {
                self.kept.set(subject.clone());
                Ok(filters::is_kept(subject, rest.first()).into())
            }
            Operation::Recall => Ok(self.kept.take()),
            Operation::Nothing => Ok(Jinja::from_object(Absence::Nothing)),
            Operation::Build => data::adopt(subject.clone()),
            Operation::Store => data::require(subject).map(|()| subject.clone()),
            Operation::Sliced => operators::sliced(subject),
            Operation::Number(operator) => operators::number(operator, subject),
            Operation::Add => operators::add(subject, &rest[0]),
            Operation::Multiply => operators::multiply(subject, &rest[0]),
            Operation::Concatenate => operators::concatenate(subject, &rest[0]),
            Operation::Order(operator) => operators::order(operator, subject, &rest[0]).map(Into::into),
            Operation::Filter(filter) => filter.apply(self, subject, rest, site.span),
            Operation::Test(name) => filters::test(name, subject, rest).map(Into::into),
            Operation::Call(_) if data::is_macro(subject) => {
                self.call_macro(machine, subject, rest, site.span)
            }
            Operation::Call(name) => library::call_named(self, machine, name, subject, rest, site.span),
            Operation::Method(name) => methods::call(self, machine, name, subject, rest, site.span),
            Operation::File { from, may_be_missing } => self.find_file(from, subject, *may_be_missing),
        }
    }

    pub fn call_macro(
        &self,
        machine: &mut Machine,
        callee: &Jinja,
        arguments: &[Jinja],
        span: Span,
    ) -> Attempt<Jinja> {
        match with_stack(|| callee.call(machine, arguments)) {
            Ok(tokens) => {
                self.capture(&tokens, 0).map_err(|problem| problem.at(span).called_from(span).into())
            }
            Err(error) => {
                Err(self.program.explain(&error, self.failure.take()).or_at(span).called_from(span).into())
            }
        }
    }

    fn capture(&self, tokens: &Jinja, dedent: usize) -> Attempt<Jinja> {
        const BYTES_PER_DIGIT: usize = 8;
        let tokens = tokens.as_str().unwrap_or_default();
        let expected_bytes = (BYTES_PER_DIGIT * tokens.len()).min(1 << 10);
        let output = self.printed.borrow_mut().decode(tokens, self, expected_bytes)?;
        Captured::wrap(if dedent == 0 { output } else { output.moved(dedent, 0, true)? }, Layout::Floating)
    }

    /// Follows a path from a top-level name the usual way, which can explain what is missing.
    pub fn follow_top_level(&self, site: &Site) -> Attempt<Jinja> {
        let Operation::Path { variable, root_end, steps } = &site.operation else { return Ok("".into()) };
        let root = variable.as_ref().and_then(|name| self.names.get_value_by_str(name)).unwrap_or_default();
        Path { site, variable: variable.as_ref(), root_end: *root_end, steps }.follow(self, None, &root, &[])
    }

    pub fn decide(&self, condition: Span, holds: bool) {
        if self.within_tpl.is_none() {
            self.shared.state.borrow_mut().decide(condition, holds);
        }
    }

    /// Where something is in the author's pieces: a text that `tpl` runs is not among them.
    pub fn in_pieces(&self, span: Span) -> Span {
        self.within_tpl.map_or(span, |(call, _)| call)
    }

    /// The name that minijinja has for a file, or for the first of a list that exists.
    fn find_file(&self, from: &str, named: &Jinja, may_be_missing: bool) -> Attempt<Jinja> {
        let named = data::unwrap(named)?;
        let candidates = named.as_list().unwrap_or(std::slice::from_ref(&named));
        memory::work(candidates.iter().map(|name| 1 + name.text().len() / 8).sum())?;
        match candidates.iter().find_map(|name| self.program.file(&resolve_path(from, name.as_str()?)?)) {
            Some(piece) => Ok(itoa::Buffer::new().format(piece).into()),
            None if may_be_missing => Ok("".into()),
            None => Err(Problem::from("there is no such file").help(
                "write its path as one string, relative to the file that names it; a computed path can only \
                 choose among files that are named so elsewhere",
            )),
        }
    }

    /// `tpl`: runs a text of the author's, which sees the top-level names and those of `more`.
    pub fn run_text(&self, text: Str, more: &Map, span: Span) -> Attempt<Jinja> {
        let depth = self.within_tpl.map_or(1, |(_, depth)| depth + 1);
        if depth > MAX_TPL_DEPTH {
            return Err(Limit::Tpl.into());
        }
        let Shared { state, authors, .. } = &*self.shared;
        memory::work(256 + 4 * text.len() + more.len() + authors.tables.sites.len() / 8)?;
        state
            .borrow_mut()
            .admit_tpl(&text, authors.has_literal(&text))
            .map_err(|fault| fault.in_function("tpl", span))?;
        let run = || {
            let program =
                Program::compile(Sources::new(&[Piece { role: Role::Text, path: Str::new(), text }])?)?;
            let within = Some((self.in_pieces(span), depth));
            Rc::new(Self::sharing(Arc::new(program), self.names.with(more), self.shared.clone(), within))
                .render(0)?
                .fill()
        };
        run().map(|text| data::text(&text)).map_err(|mut error| {
            (error.span, error.callers) = Default::default();
            if self.within_tpl.is_none() && matches!(error.kind, ErrorKind::Syntax | ErrorKind::Runtime) {
                (error.kind, error.message) =
                    (ErrorKind::Runtime, format!("in the text given to `tpl`: {error}"));
            }
            error.into()
        })
    }
}

fn iterable(subject: &Jinja) -> Attempt<Jinja> {
    let problem =
        || Problem::from(format!("a loop goes through a list or a map, but this is {}", describe(subject)));
    match subject.kind() {
        ValueKind::Seq | ValueKind::Map => data::require(subject).map(|()| subject.clone()),
        ValueKind::None => Err(problem().help("give it a fallback with `| default([])`")),
        ValueKind::String => {
            Err(problem().help("`| split(\",\")` gives its parts, and `| list` its characters"))
        }
        _ => Err(problem()),
    }
}
