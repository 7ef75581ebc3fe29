//! From source text to a tree in which functions and variables are already resolved.

mod actions;
pub mod ast;
mod expressions;
mod lexer;
mod literal;
mod scope;

use std::collections::BTreeMap;

use super::{Delimiters, Program};
use crate::error::{Error, Result, Span};
use crate::limits::{Limit, MAX_NESTING, MAX_SOURCE_BYTES};
use ast::{Definition, Node};
pub use expressions::unknown_function;
use lexer::{Lexer, Token, TokenKind};
use scope::Scope;

pub type Definitions = BTreeMap<Box<[u8]>, Definition>;

/// What to do with a call of a function that does not exist.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownFunctions {
    Refuse,
    /// For analysis, which reports them all.
    Keep,
}

/// Gives the templates by name, and the number of tokens that they were made of.
pub fn parse(
    source: &str,
    delimiters: &Delimiters,
    unknown_functions: UnknownFunctions,
) -> Result<(Definitions, usize)> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::limit(Limit::Source, Span::default()));
    }
    let mut lexer = Lexer::new(source, delimiters);
    let next = lexer.token()?;
    let mut parser = Parser {
        source,
        lexer,
        next,
        scope: Scope::new(),
        definitions: Definitions::new(),
        depth: 0,
        tokens: 0,
        unknown_functions,
    };
    let body = parser.top_level()?;
    let root = Definition { body, slots: parser.scope.slots() };
    parser.define(Program::ROOT.into(), root, Span::default())?;
    Ok((parser.definitions, parser.tokens))
}

struct Parser<'a> {
    source: &'a str,
    lexer: Lexer<'a>,
    next: Token,
    scope: Scope<'a>,
    definitions: Definitions,
    depth: usize,
    tokens: usize,
    unknown_functions: UnknownFunctions,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token> {
        self.tokens += 1;
        Ok(std::mem::replace(&mut self.next, self.lexer.token()?))
    }

    /// Takes the next token if it is of the given kind.
    fn take(&mut self, kind: TokenKind) -> Result<Option<Token>> {
        (self.next.kind == kind).then(|| self.advance()).transpose()
    }

    fn expect(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        self.take(kind)?.ok_or_else(|| self.unexpected(what))
    }

    fn unexpected(&self, expected: &str) -> Box<Error> {
        Error::syntax(
            format!("expected {expected}, found `{}`", self.text(self.next.span).trim()),
            self.next.span,
        )
    }

    fn text(&self, span: Span) -> &'a str {
        &self.source[span.range()]
    }

    /// Parses something that may contain itself, within the nesting limit.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(Error::limit(Limit::Nesting, self.next.span));
        }
        self.depth += 1;
        let parsed = super::eval::with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// A name may be defined twice only if one of the bodies is blank; the other then counts.
    fn define(&mut self, name: Box<[u8]>, definition: Definition, span: Span) -> Result<()> {
        let is_blank = |definition: &Definition| {
            definition
                .body
                .iter()
                .all(|node| matches!(node, Node::Text(span) if self.text(*span).trim().is_empty()))
        };
        match self.definitions.get(&name) {
            Some(earlier) if !is_blank(earlier) && !is_blank(&definition) => {
                Err(Error::syntax(format!("the template `{}` is defined twice", name.escape_ascii()), span))
            }
            Some(earlier) if !is_blank(earlier) => Ok(()),
            _ => {
                self.definitions.insert(name, definition);
                Ok(())
            }
        }
    }
}
