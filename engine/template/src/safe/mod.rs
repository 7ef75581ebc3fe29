//! The templates of the `Template` step, in Jinja or Go, in which a value stays a value.
//!
//! A dialect runs a piece and writes an `Output`: the author's text, in which each printed value is one
//! placeholder character, and beside it the values in order. The text is parsed as YAML, and only then do the
//! values go in (`document`). Values are never part of the text, so none can add a field or forge a placeholder.
//!
//! What a dialect has to work with:
//!
//! - `Sources`: the pieces laid end to end. Every `Span` is an offset into that.
//! - `output::Output`: `literal` for the author's text, and `print` for any `Val` (`value` for plain data,
//!   `place` for a `Form` such as `Nothing`).
//!   What a macro, an `include` or a captured block writes is an `Output` of its own. `append` prints it as YAML
//!   structure, `indented` and `trimmed` keep it such, and `fill` gives the plain text that all else must see.
//! - `values`: `Fragment` (an `Output` as a `Val`), `Omit`, and `to_value`. `Val::wrap` goes the other way.
//! - `functions`: `find`, `names` and `call`, which checks and converts arguments and knows about fragments
//!   and `omit`. `quote`, `toYaml`, `tojson`, `indent`, `nindent` and `raw` give a `Fragment`. An undefined
//!   argument is `Val::Missing`, for those that `tolerates_undefined`. `tpl` is the dialect's own to run.
//! - `state::State`, owned and `Send + Sync`: the host, `admit_tpl`, generated secrets and `decide`.
//! - `meter`, which the session starts: `meter::work` counts steps and watches the deadline.

mod document;
pub(crate) mod functions;
pub(crate) mod go;
pub(crate) mod jinja;
mod output;
mod sources;
mod state;
mod values;

use std::ops::Range;

use tenon_value::{Map, Str, Value};

use crate::decisions::Branches;
pub use crate::decisions::{Arm, Branch};
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::{Decisions, Host, Span, meter};
use document::Skeletons;
pub use document::{Document, Oddity};
use output::Output;
pub(crate) use sources::Sources;
pub use sources::{Piece, Role, resolve_path};
use state::State;

/// A template language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// Jinja, as minijinja reads it.
    #[default]
    Jinja,
    /// Go's `text/template`.
    Go,
}

/// The files that a piece names, and the bytes of the piece that name each. None if it does not compile.
pub fn imports(dialect: Dialect, piece: &Piece) -> Vec<(Str, Range<usize>)> {
    match dialect {
        Dialect::Jinja => jinja::imports(piece),
        Dialect::Go => Vec::new(),
    }
}

/// The name of every function that both dialects have.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    functions::names()
}

/// All the pieces of one step, compiled.
pub struct Suite {
    compiled: Compiled,
    /// Where each piece is.
    spans: Vec<Span>,
    /// What each piece that writes YAML has lately written.
    skeletons: Vec<Option<Skeletons>>,
}

enum Compiled {
    Jinja(Box<jinja::Suite>),
    Go(Box<go::Suite>),
}

impl Suite {
    /// Compiles the pieces. A [`Span`] is an offset into their texts laid end to end, each followed by `\n`.
    pub fn compile(dialect: Dialect, pieces: &[Piece]) -> Result<Self> {
        let sources = Sources::new(pieces)?;
        let ranges = (0..pieces.len()).map(|piece| sources.range(piece));
        let spans = ranges.map(|range| Span::new(range.start, range.end)).collect();
        let compiled = match dialect {
            Dialect::Jinja => Compiled::Jinja(Box::new(jinja::Suite::compile(sources)?)),
            Dialect::Go => Compiled::Go(Box::new(go::Suite::compile(sources)?)),
        };
        let skeletons =
            |piece: &Piece| (piece.role == Role::Yaml).then(|| Skeletons::for_template(piece.text.len()));
        Ok(Self { compiled, spans, skeletons: pieces.iter().map(skeletons).collect() })
    }

    /// About how much memory this takes.
    pub fn footprint(&self) -> usize {
        let skeletons: usize = self.skeletons.iter().flatten().map(|kept| kept.capacity).sum();
        skeletons
            + match &self.compiled {
                Compiled::Jinja(suite) => suite.footprint(),
                Compiled::Go(suite) => suite.footprint(),
            }
    }

    /// Every way that a condition or a loop can go. [`Decisions::taken`] tells which ways they went.
    pub fn branches(&self) -> Vec<Branch> {
        self.surveyed().all.clone()
    }

    /// The branches that tests should take: all but the empty case of a loop that has no `else`.
    pub fn branches_to_cover(&self) -> Vec<Branch> {
        self.surveyed().to_cover()
    }

    /// Where a piece is.
    pub fn span_of(&self, piece: usize) -> Span {
        self.spans[piece]
    }

    fn surveyed(&self) -> &Branches {
        match &self.compiled {
            Compiled::Jinja(suite) => suite.branches(),
            Compiled::Go(suite) => suite.branches(),
        }
    }

    /// Starts one call, whose pieces share one budget of the [limits](crate::limits).
    ///
    /// The count is the thread's, so nothing else may be rendered on that thread until the session ends.
    pub fn start<'a>(&'a self, mut scope: Scope, host: &'a mut dyn Host) -> Session<'a> {
        meter::reset(host.deadline());
        let names = std::mem::take(&mut scope.names);
        let state = State::new(scope, host.fork());
        let running = match &self.compiled {
            Compiled::Jinja(suite) => Running::Jinja(Box::new(suite.start(names, state))),
            Compiled::Go(suite) => Running::Go(Box::new(suite.start(names, state))),
        };
        Session { running, host, suite: self, written: 0, evaluated: 0 }
    }
}

/// Finds what the cluster holds under a resource's name and a key.
pub type KeptSecret = Box<dyn Fn(&str, &str) -> Option<Vec<u8>> + Send + Sync>;

/// What the templates of one call are given.
pub struct Scope {
    /// The top-level names.
    pub names: Map,
    /// Data whose strings `tpl` may run, besides the pieces' own literals. The first is the author's alone;
    /// the others may hold copies of the XR's text.
    pub trusted: Vec<Value>,
    /// Data whose strings `tpl` never runs: the XR.
    pub untrusted: Value,
    /// Where `generatedSecret` reads a secret back.
    pub kept_secret: KeptSecret,
    /// Whether to record which way each condition goes.
    pub records_decisions: bool,
}

/// One call's use of a [`Suite`]. Pieces are named by their place among those that were compiled.
pub struct Session<'a> {
    running: Running<'a>,
    host: &'a mut dyn Host,
    suite: &'a Suite,
    /// About how many bytes the documents and texts so far take, and how many the values of expressions.
    written: usize,
    evaluated: usize,
}

enum Running<'a> {
    Jinja(Box<jinja::Session<'a>>),
    Go(Box<go::Session<'a>>),
}

impl Session<'_> {
    /// Binds or unbinds a top-level name.
    pub fn set(&mut self, name: &str, value: Option<Value>) {
        match &mut self.running {
            Running::Jinja(session) => session.set(name, value),
            Running::Go(session) => session.set(name, value),
        }
    }

    /// The value of a [`Role::Expression`].
    pub fn evaluate(&mut self, piece: usize) -> Result<Value> {
        let value = match &mut self.running {
            Running::Jinja(session) => session.evaluate(piece),
            Running::Go(session) => session.evaluate(piece),
        }?;
        // It may be bound to a name and built on by the next expression.
        self.evaluated += values::weigh(&value, 0).map_err(|limit| self.limit(limit, piece))?;
        meter::allow_memory(self.evaluated).map_err(|limit| self.limit(limit, piece))?;
        Ok(value)
    }

    /// The text of a [`Role::Text`].
    pub fn text(&mut self, piece: usize) -> Result<Str> {
        let text = self.render(piece)?.fill()?;
        self.count_written(text.len(), piece).map(|()| text)
    }

    /// The one document of a [`Role::Yaml`], whose value is null if it wrote none.
    pub fn document(&mut self, piece: usize) -> Result<Document> {
        let document = Document::read(self.render(piece)?, self.suite.skeletons[piece].as_ref())?;
        self.count_written(document.size, piece).map(|()| document)
    }

    /// Records that an expression which the caller uses as a condition held, or one that it loops over had items.
    pub fn decide(&mut self, piece: usize, ran: bool) {
        let condition = self.suite.spans[piece];
        match &mut self.running {
            Running::Jinja(session) => session.decide(condition, ran),
            Running::Go(session) => session.decide(condition, ran),
        }
    }

    /// Ends the call.
    pub fn finish(self) -> Effects {
        let state = match self.running {
            Running::Jinja(session) => session.finish(),
            Running::Go(session) => session.finish(),
        };
        self.host.join(&state.host);
        state.into_effects()
    }

    fn count_written(&mut self, bytes: usize, piece: usize) -> Result<()> {
        self.written += bytes;
        meter::allow_text(self.written).map_err(|limit| self.limit(limit, piece))
    }

    fn limit(&self, limit: Limit, piece: usize) -> Box<Error> {
        Error::limit(limit, self.suite.spans[piece])
    }

    fn render(&mut self, piece: usize) -> Result<Output> {
        match &mut self.running {
            Running::Jinja(session) => session.render(piece),
            Running::Go(session) => session.render(piece),
        }
    }
}

/// What a call did besides giving values.
#[derive(Debug, Default)]
pub struct Effects {
    /// Each secret that was asked for, new or read back, once for each place that asked.
    pub secrets: Vec<GeneratedSecret>,
    /// Which way each condition went, if that was recorded.
    pub decisions: Decisions,
}

/// What a call of `generatedSecret` gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GeneratedSecret {
    /// The composed resource that is to keep it.
    pub resource: Str,
    /// Its key there.
    pub key: Str,
    /// The secret.
    pub value: Str,
    /// The call.
    pub span: Span,
}
