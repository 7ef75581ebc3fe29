//! The Jinja dialect: a walker over minijinja's tree.

mod expressions;
mod filters;
mod modules;
mod printing;
mod statements;

use std::collections::BTreeMap;

use minijinja::machinery::ast::{Expr, Macro};

use super::step::Language;
use super::text::Text;
use super::tracer::{Tracer, Walk};
use super::values::Shape;
use crate::Span;
use crate::error::Result;
use crate::safe::jinja::syntax::{self, Parsed};
use crate::safe::{Piece, Role, Sources};

/// A piece, parsed.
pub struct File<'a> {
    piece: &'a Piece,
    /// Where its text starts among those of all pieces.
    offset: usize,
    tree: Tree<'a>,
}

enum Tree<'a> {
    Template(Parsed<'a>),
    Expression(Expr<'a>),
}

pub fn parse(sources: &Sources) -> Result<Vec<File<'_>>> {
    let mut files = Vec::new();
    for (index, piece) in sources.pieces.iter().enumerate() {
        let offset = sources.range(index).start;
        let tree = match piece.role {
            Role::Expression => Tree::Expression(syntax::parse_expression(&piece.text, offset)?.0),
            _ => Tree::Template(syntax::parse(&piece.text, offset)?),
        };
        files.push(File { piece, offset, tree });
    }
    Ok(files)
}

type Variables<'a> = BTreeMap<&'a str, Shape>;

pub struct Walker<'a> {
    tracer: Tracer<'a>,
    files: &'a [File<'a>],
    /// The file whose code is running.
    file: usize,
    /// The step's top-level names.
    names: Shape,
    variables: Variables<'a>,
    /// All that each variable has been so far, for macros and imported files, which may see those around them.
    assigned: Variables<'a>,
    is_enclosed: bool,
    /// Whether a file that is not followed may have set any variable.
    is_open: bool,
    /// The macros that were met, each with its file.
    macros: Vec<(&'a Macro<'a>, usize)>,
    /// The addresses of the macros and files that are running.
    running: Vec<usize>,
}

impl<'a> Walker<'a> {
    pub fn new(files: &'a [File<'a>], tracer: Tracer<'a>) -> Self {
        Self {
            tracer,
            files,
            file: 0,
            names: Shape::unknown(),
            variables: Variables::new(),
            assigned: Variables::new(),
            is_enclosed: false,
            is_open: false,
            macros: Vec::new(),
            running: Vec::new(),
        }
    }

    fn start(&mut self, piece: usize, names: &Shape) -> &'a Tree<'a> {
        (self.file, self.names, self.is_open) = (piece, names.clone(), false);
        self.variables.clear();
        self.assigned.clear();
        &self.files[piece].tree
    }

    fn span(&self, span: minijinja::machinery::Span) -> Span {
        let offset = self.files[self.file].offset;
        Span::new(offset + span.start_offset as usize, offset + span.end_offset as usize)
    }

    /// Where a name or some text in the tree is, all of which are slices of the source.
    fn span_of(&self, slice: &str) -> Span {
        let File { piece, offset, .. } = &self.files[self.file];
        let start = slice.as_ptr().addr().wrapping_sub(piece.text.as_ptr().addr()).min(piece.text.len());
        Span::new(offset + start, offset + piece.text.len().min(start + slice.len()))
    }

    /// The whole of an expression. minijinja starts the span of a chain at one of its last links.
    fn extent(&self, expression: &Expr<'_>) -> Span {
        let first = std::iter::successors(Some(expression), |outer| match outer {
            Expr::GetAttr(read) => Some(&read.expr),
            Expr::GetItem(read) => Some(&read.expr),
            Expr::Slice(slice) => Some(&slice.expr),
            Expr::Call(call) => Some(&call.expr),
            Expr::Filter(filter) => filter.expr.as_ref(),
            Expr::Test(test) => Some(&test.expr),
            Expr::BinOp(operation) => Some(&operation.left),
            Expr::IfExpr(choice) => Some(&choice.true_expr),
            _ => None,
        });
        let first = first.inspect(|_| _ = self.tracer.budget.spend(1)).last().unwrap_or(expression);
        self.span(first.span()).to(self.span(expression.span()))
    }

    fn bind(&mut self, name: &'a str, value: Shape) {
        let earlier = self.assigned.entry(name).or_default();
        *earlier = earlier.or(&value);
        self.tracer.budget.spend(2 + earlier.atoms().len().pow(2) / 16);
        self.variables.insert(name, value);
    }

    fn snapshot(&self) -> Variables<'a> {
        self.tracer.budget.spend(self.variables.len() / 2);
        self.variables.clone()
    }

    /// Runs something whose variables end with it.
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.snapshot();
        let result = work(self);
        self.variables = outer;
        result
    }

    /// The top-level name, which a variable hides only where it is set.
    fn hidden_by(&mut self, name: &str) -> Shape {
        self.tracer.values.look_up(&self.names, &name.into()).shape
    }

    /// Lets each variable also be what it is at the end of another way through the code.
    fn join(&mut self, mut other: Variables<'a>) {
        let own = std::mem::take(&mut self.variables);
        let mut pairs: Vec<_> =
            own.into_iter().map(|(name, value)| (name, value, other.remove(name))).collect();
        pairs.extend(other.into_iter().map(|(name, value)| (name, value, None)));
        for (name, one, other) in pairs {
            let joined = one.or(&other.unwrap_or_else(|| self.outer_variable(name)));
            self.tracer.budget.spend(1 + joined.atoms().len() / 4);
            self.variables.insert(name, joined);
        }
    }

    /// What a name may be where the running code has not set it.
    fn outer_variable(&mut self, name: &str) -> Shape {
        let enclosing = self.assigned.get(name).filter(|_| self.is_enclosed).cloned();
        let top_level = self.hidden_by(name);
        match enclosing {
            Some(enclosing) if top_level.is_absent() => enclosing,
            enclosing => top_level.or(&enclosing.unwrap_or_default()),
        }
    }
}

impl<'a> Walk<'a> for Walker<'a> {
    fn tracer(&mut self) -> &mut Tracer<'a> {
        &mut self.tracer
    }
}

impl<'a> Language<'a> for Walker<'a> {
    fn evaluate(&mut self, piece: usize, names: &Shape) -> Shape {
        match self.start(piece, names) {
            Tree::Expression(expression) => self.expression(expression),
            Tree::Template(_) => Shape::unknown(),
        }
    }

    fn render(&mut self, piece: usize, names: &Shape) -> Text {
        self.start(piece, names);
        self.run_file(piece, None).unwrap_or_else(|| Text::hole(None))
    }
}
