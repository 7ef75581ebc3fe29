//! The Jinja dialect, on minijinja.
//!
//! Each piece is parsed and written out again so that minijinja calls back for every operation that matters
//! (`rewrite`, `site`). What minijinja then renders is only a list of what was printed, from which `output`
//! builds the text with its placeholders: the author's expressions never meet one. `run` carries out the
//! operations, on the views of `data`.

mod data;
mod filters;
mod library;
mod memory;
mod methods;
pub(crate) mod names;
mod operators;
mod output;
mod path;
mod plain;
mod problem;
mod program;
mod rewrite;
mod run;
mod sequences;
mod site;
pub(crate) mod syntax;

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use tenon_value::{Map, Str, Value};

use super::output::Output;
use super::state::State;
use super::{Piece, Sources, resolve_path};
use crate::decisions::Branches;
use crate::error::Result;
pub(crate) use filters::JINJAS;
use names::TopLevel;
use program::Program;
use run::Run;

pub fn imports(piece: &Piece) -> Vec<(Str, Range<usize>)> {
    let mut tables = rewrite::Tables::default();
    let may_import = ["import", "include", "extends"].iter().any(|keyword| piece.text.contains(keyword));
    if !may_import || rewrite::rewrite(piece, 0, &mut tables).is_err() {
        return Vec::new();
    }
    let files = tables.files.into_iter();
    files.filter_map(|(named, span)| Some((resolve_path(&piece.path, &named)?, span.range()))).collect()
}

pub struct Suite(Arc<Program>);

impl Suite {
    pub fn compile(sources: Sources) -> Result<Self> {
        Program::compile(sources).map(Arc::new).map(Self)
    }

    pub fn footprint(&self) -> usize {
        self.0.footprint()
    }

    pub fn branches(&self) -> &Branches {
        &self.0.tables.branches
    }

    pub(super) fn start(&self, names: Map, state: State) -> Session<'_> {
        let memory = memory::Account::open();
        let run = Run::new(self.0.clone(), TopLevel::new(&names), state);
        Session { run: Rc::new(run), _memory: memory, _suite: self }
    }
}

pub(super) struct Session<'a> {
    run: Rc<Run>,
    _memory: memory::Account,
    _suite: &'a Suite,
}

impl Session<'_> {
    pub fn decide(&mut self, condition: crate::Span, ran: bool) {
        self.run.decide(condition, ran);
    }

    pub fn set(&mut self, name: &str, value: Option<Value>) {
        self.run.names.set(name, value.as_ref());
    }

    pub fn evaluate(&mut self, piece: usize) -> Result<Value> {
        self.run.evaluate(piece)
    }

    pub fn render(&mut self, piece: usize) -> Result<Output> {
        self.run.render(piece)
    }

    pub fn finish(self) -> State {
        let state = Rc::into_inner(self.run).and_then(Run::into_state);
        state.expect("a run is shared only while a piece is being rendered")
    }
}
