//! The tree that a template compiles to.

use ecow::EcoBytes;

use crate::error::{Error, Result, Span};
use crate::library::Function;

/// A named template, or the file as a whole.
#[derive(Debug)]
pub struct Definition {
    pub body: Vec<Node>,
    /// How many variables are alive at once. Slot 0 is `$`.
    pub slots: usize,
}

#[derive(Debug)]
pub enum Node {
    Text(Span),
    /// Prints its value, unless it sets a variable.
    Action(Pipeline),
    /// `if` or `with`, and each `else if` or `else with` after it.
    Choice {
        rebinds_dot: bool,
        branches: Vec<(Pipeline, Vec<Node>)>,
        otherwise: Vec<Node>,
    },
    Range {
        over: Box<Pipeline>,
        body: Vec<Node>,
        otherwise: Vec<Node>,
    },
    Template {
        name: EcoBytes,
        argument: Option<Box<Pipeline>>,
        span: Span,
    },
    Break,
    Continue,
}

/// `$x := a b | c d`: each command's value is the last argument of the next.
#[derive(Debug)]
pub struct Pipeline {
    pub targets: Box<[Variable]>,
    pub commands: Box<[Command]>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Command {
    pub head: Operand,
    pub arguments: Box<[Operand]>,
    pub span: Span,
}

/// A term and the fields read from it: `$x.a.b`, `(f 1).c`. For `.a` the term is the dot.
#[derive(Debug)]
pub struct Operand {
    pub term: Term,
    pub fields: Box<[Field]>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Field {
    pub name: EcoBytes,
    pub span: Span,
}

#[derive(Debug)]
pub enum Term {
    Dot,
    Variable(Variable),
    Function(Callee),
    Pipeline(Box<Pipeline>),
    Literal(Literal),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// None where Go's parser knows the name but no such variable exists when the action runs.
    pub slot: Option<usize>,
    pub span: Span,
}

impl Variable {
    /// Its slot, or the error for an action that uses it without one.
    #[inline]
    pub fn position(&self, source: &str) -> Result<usize> {
        self.slot.ok_or_else(|| {
            Error::runtime(
                format!("the variable `{}` is not declared here", &source[self.span.range()]),
                self.span,
            )
            .help("declare it with `:=`, outside the block if it is needed there".to_owned())
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    And,
    Or,
    Include,
    Library(&'static Function),
    /// Only in a template that is parsed for analysis.
    Unknown,
}

#[derive(Debug)]
pub enum Literal {
    Nil,
    Bool(bool),
    String(EcoBytes),
    Number(Box<Number>),
}

/// An untyped constant: it becomes whichever type is asked for, if that can hold it exactly.
#[derive(Debug)]
pub struct Number {
    pub integer: Option<i128>,
    pub real: f64,
    pub imaginary: f64,
    /// The type that it has where none is asked for.
    pub written_as: Notation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Integer,
    Float,
    Complex,
}
