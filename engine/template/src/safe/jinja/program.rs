//! The pieces of a step, rewritten and handed to minijinja.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value as Jinja};
use tenon_value::Str;

use super::problem::Problem;
use super::rewrite::{Tables, rewrite};
use super::site::{HOOK, Operation, Site};
use super::{plain, run, syntax};
use crate::error::{Error, Result, Span};
use crate::limits::{Limit, MAX_JINJA_RECURSION, MAX_STEPS};
use crate::safe::Sources;

/// An environment with nothing but the hook. Its clones share their tables.
static BASE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::empty();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.set_fuel(Some(MAX_STEPS));
    environment.set_recursion_limit(MAX_JINJA_RECURSION);
    environment.add_filter(HOOK, run::hook);
    environment.add_global(HOOK, Jinja::from_function(run::hook_of_call_block));
    environment
});

pub struct Program {
    pub sources: Sources,
    pub tables: Tables,
    /// Each piece is a template here, named by its number.
    pub environment: Environment<'static>,
    files: HashMap<Str, usize>,
    origins: Vec<Vec<(Range<usize>, Span)>>,
    /// The sites of each piece, if it is [`plain`].
    plain: Vec<Option<Range<usize>>>,
    code_bytes: usize,
}

impl Program {
    pub fn compile(sources: Sources) -> Result<Self> {
        let mut first = Tables::default();
        for (index, piece) in sources.pieces.iter().enumerate() {
            rewrite(piece, sources.range(index).start, &mut first)?;
        }
        let mut tables = Tables { locals: first.locals, knows_locals: true, ..Tables::default() };
        let (mut environment, mut plain) = (BASE.clone(), Vec::new());
        let (mut files, mut origins, mut code_bytes) = (HashMap::new(), Vec::new(), 0);
        for (index, piece) in sources.pieces.iter().enumerate() {
            let base = sources.range(index).start;
            let first_site = tables.sites.len();
            let rewritten = rewrite(piece, base, &mut tables)?;
            let is_plain =
                tables.sites[first_site..].iter().all(plain::is_plain) && !rewritten.code.contains("{%");
            plain.push(is_plain.then_some(first_site..tables.sites.len()));
            code_bytes += rewritten.code.len();
            let add = || environment.add_template_owned(index.to_string(), rewritten.code);
            syntax::with_room(2 * rewritten.levels, add).map_err(|error| {
                let span = origin(&rewritten.origins, &error).unwrap_or(syntax::whole(&piece.text, base));
                match error.detail().unwrap_or_default() {
                    detail if detail.contains("recursion limit") => Error::limit(Limit::JinjaNesting, span),
                    detail => Error::syntax(detail, span),
                }
            })?;
            origins.push(rewritten.origins);
            if !piece.path.is_empty() {
                files.entry(piece.path.clone()).or_insert(index);
            }
        }
        tables.strings.sort_unstable();
        tables.strings.dedup();
        Ok(Self { sources, tables, environment, files, origins, plain, code_bytes })
    }

    pub fn footprint(&self) -> usize {
        // minijinja reserves this much for the instructions of each template, and takes this much for each byte.
        const PER_TEMPLATE: usize = 14 << 10;
        const PER_BYTE_OF_CODE: usize = 16;
        3 * self.sources.text.len()
            + self.origins.len() * PER_TEMPLATE
            + self.code_bytes * PER_BYTE_OF_CODE
            + self.tables.sites.len() * size_of::<Site>()
    }

    /// The sites of a piece, if it is [`plain`].
    pub fn plain(&self, piece: usize) -> Option<&[Site]> {
        self.plain[piece].clone().map(|sites| &self.tables.sites[sites])
    }

    /// The piece that is a given file.
    pub fn file(&self, path: &str) -> Option<usize> {
        self.files.get(path).copied()
    }

    pub fn source(&self, span: Span) -> &str {
        self.sources.text.get(span.range()).unwrap_or_default()
    }

    pub fn are_in_one_piece(&self, one: Span, other: Span) -> bool {
        let piece_of = |span: Span| {
            (0..self.plain.len()).position(|piece| span.range().start <= self.sources.range(piece).end)
        };
        piece_of(one) == piece_of(other)
    }

    pub fn whole(&self, piece: usize) -> Span {
        syntax::whole(&self.sources.pieces[piece].text, self.sources.range(piece).start)
    }

    /// Whether a text is, whole, a string literal or a stretch of template text.
    pub fn has_literal(&self, text: &str) -> bool {
        let is_it =
            |site: &Site| matches!(site.operation, Operation::Literal) && self.source(site.span) == text;
        self.tables.strings.binary_search_by(|known| known.as_str().cmp(text)).is_ok()
            || self.tables.sites.iter().any(is_it)
    }

    /// Our form of an error that has come out of minijinja. `cause` is what an operation of ours failed with.
    pub fn explain(&self, error: &minijinja::Error, cause: Option<Box<Error>>) -> Box<Error> {
        // Each `include`, `import` and `super()` on the way has wrapped it.
        let chain: Vec<_> = std::iter::successors(Some(error), |error| wrapped(error)).collect();
        let mut places = chain.iter().rev().map(|error| self.place(error));
        let place = places.next().flatten().unwrap_or_default();
        let found = cause.unwrap_or_else(|| Problem::from(chain[chain.len() - 1]).at(place));
        places.flatten().fold(found, |found, caller| found.or_at(caller).called_from(caller))
    }

    fn place(&self, error: &minijinja::Error) -> Option<Span> {
        origin(self.origins.get(error.name()?.parse::<usize>().ok()?)?, error)
    }
}

/// The innermost stretch of code around an error. Inner ones are listed first.
fn origin(origins: &[(Range<usize>, Span)], error: &minijinja::Error) -> Option<Span> {
    let at = error.range()?;
    origins.iter().find(|(code, _)| code.start <= at.start && at.end <= code.end).map(|(_, span)| *span)
}

fn wrapped(error: &minijinja::Error) -> Option<&minijinja::Error> {
    let wraps = matches!(error.kind(), minijinja::ErrorKind::BadInclude | minijinja::ErrorKind::EvalBlock);
    std::error::Error::source(error).filter(|_| wraps)?.downcast_ref()
}
