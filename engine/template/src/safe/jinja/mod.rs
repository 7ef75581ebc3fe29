//! The jinja dialect.

use std::ops::Range;

use tenon_value::{Map, Str, Value};

use super::output::Output;
use super::state::State;
use super::{Branch, Piece, Sources};
use crate::error::{Error, Result, Span};

pub fn imports(_piece: &Piece) -> Vec<(Str, Range<usize>)> {
    Vec::new()
}

pub struct Suite(Sources);

impl Suite {
    pub fn compile(sources: Sources) -> Result<Self> {
        Ok(Self(sources))
    }

    pub fn footprint(&self) -> usize {
        self.0.text.len()
    }

    pub fn branches(&self) -> Vec<Branch> {
        Vec::new()
    }

    pub(super) fn start(&self, _names: Map, state: State) -> Session<'_> {
        Session(self, state)
    }
}

pub(super) struct Session<'a>(&'a Suite, State);

impl Session<'_> {
    pub fn set(&mut self, _name: &str, _value: Option<Value>) {}

    pub fn evaluate(&mut self, _piece: usize) -> Result<Value> {
        Err(Error::runtime("this dialect is not built yet", Span::default()))
    }

    pub fn render(&mut self, _piece: usize) -> Result<Output> {
        Err(Error::runtime("this dialect is not built yet", Span::default()))
    }

    pub fn finish(self) -> State {
        self.1
    }
}
