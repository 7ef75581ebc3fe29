//! Text, and the actions that give a template its structure.

use ecow::EcoBytes;

use super::Parser;
use super::ast::{Definition, Node, Pipeline};
use super::lexer::TokenKind;
use super::scope::Scope;
use crate::error::{Error, Result, Span};

/// What ended a run of nodes. After a keyword, the rest of its action is still to be read.
enum Stop {
    EndOfSource,
    End(Span),
    Else(Span),
}

impl<'a> Parser<'a> {
    pub(super) fn top_level(&mut self) -> Result<Vec<Node>> {
        match self.nodes()? {
            (nodes, Stop::EndOfSource) => Ok(nodes),
            (_, Stop::End(span) | Stop::Else(span)) => {
                Err(Error::syntax(format!("this `{}` has no block to belong to", self.text(span)), span))
            }
        }
    }

    fn nodes(&mut self) -> Result<(Vec<Node>, Stop)> {
        let mut nodes = Vec::new();
        loop {
            let token = self.advance()?;
            match token.kind {
                TokenKind::Text => nodes.push(Node::Text(token.span)),
                TokenKind::End => return Ok((nodes, Stop::EndOfSource)),
                _ if let Some(span) = self.keyword("end")? => return Ok((nodes, Stop::End(span))),
                _ if let Some(span) = self.keyword("else")? => return Ok((nodes, Stop::Else(span))),
                _ => nodes.extend(self.action()?),
            }
        }
    }

    fn keyword(&mut self, word: &str) -> Result<Option<Span>> {
        let matches = self.next.kind == TokenKind::Word && self.text(self.next.span) == word;
        matches.then(|| Ok(self.advance()?.span)).transpose()
    }

    fn close(&mut self) -> Result<Span> {
        Ok(self.expect(TokenKind::Close, "the end of the action")?.span)
    }

    /// Parses an action after its opening delimiter. A `define` leaves no node behind.
    fn action(&mut self) -> Result<Option<Node>> {
        let span = self.next.span;
        let word = if self.next.kind == TokenKind::Word { self.text(span) } else { "" };
        if !matches!(word, "if" | "with" | "range" | "template" | "block" | "define" | "break" | "continue") {
            return Ok(Some(Node::Action(self.closed_pipeline(1)?)));
        }
        self.advance()?;
        let node = match word {
            "if" | "with" => self.scoped(|parser| parser.choice(word, span))?,
            "range" => self.scoped(|parser| parser.range(span))?,
            "template" | "block" => self.template_call(word == "block", span)?,
            "define" if self.depth > 0 => {
                return Err(Error::syntax("`define` cannot stand inside a block", span));
            }
            "define" => {
                let (name, name_span) = self.template_name()?;
                self.close()?;
                return self.definition(&name, span.to(name_span)).map(|()| None);
            }
            _ if !self.scope.inside_range => {
                return Err(Error::syntax(format!("`{word}` cannot stand outside a `range`"), span));
            }
            _ => self.close().map(|_| if word == "break" { Node::Break } else { Node::Continue })?,
        };
        Ok(Some(node))
    }

    pub(super) fn closed_pipeline(&mut self, max_targets: usize) -> Result<Pipeline> {
        let pipeline = self.pipeline(max_targets)?;
        self.close()?;
        Ok(pipeline)
    }

    /// Parses a block whose variables end with it.
    fn scoped(&mut self, parse: impl FnOnce(&mut Self) -> Result<Node>) -> Result<Node> {
        let outer = self.scope.mark();
        let node = self.nested(parse)?;
        self.scope.forget_since(outer);
        Ok(node)
    }

    /// Parses a branch, and says whether an `else` follows. `opener` is the keyword that needs the `end`.
    fn branch(&mut self, opener: Span) -> Result<(Vec<Node>, Option<Span>)> {
        let outer = self.scope.mark();
        let (nodes, stop) = self.nodes()?;
        self.scope.expire_since(outer);
        match stop {
            Stop::Else(span) => Ok((nodes, Some(span))),
            Stop::End(_) => self.close().map(|_| (nodes, None)),
            Stop::EndOfSource => Err(Error::syntax("this block has no `end`", opener)),
        }
    }

    fn last_branch(&mut self, opener: Span) -> Result<Vec<Node>> {
        match self.branch(opener)? {
            (nodes, None) => Ok(nodes),
            (_, Some(span)) => Err(Error::syntax("expected `end`, found `else`", span)),
        }
    }

    fn otherwise(&mut self, opener: Span) -> Result<Vec<Node>> {
        self.close()?;
        self.last_branch(opener)
    }

    fn choice(&mut self, keyword: &str, opener: Span) -> Result<Node> {
        let mut branches = Vec::new();
        let otherwise = loop {
            let condition = self.closed_pipeline(1)?;
            let (body, else_at) = self.branch(opener)?;
            branches.push((condition, body));
            match else_at {
                None => break Vec::new(),
                Some(_) if self.keyword(keyword)?.is_some() => {}
                Some(_) => break self.otherwise(opener)?,
            }
        };
        Ok(Node::Choice { rebinds_dot: keyword == "with", branches, otherwise })
    }

    fn range(&mut self, opener: Span) -> Result<Node> {
        let over = Box::new(self.closed_pipeline(2)?);
        let inside_outer_range = std::mem::replace(&mut self.scope.inside_range, true);
        let (body, else_at) = self.branch(opener)?;
        self.scope.inside_range = inside_outer_range;
        let otherwise = if else_at.is_some() { self.otherwise(opener)? } else { Vec::new() };
        Ok(Node::Range { over, body, otherwise })
    }

    /// A `block` is a `template` call that also defines what it calls.
    fn template_call(&mut self, defines: bool, keyword: Span) -> Result<Node> {
        let (name, name_span) = self.template_name()?;
        let span = keyword.to(name_span);
        let has_argument = defines || self.take(TokenKind::Close)?.is_none();
        let argument = has_argument.then(|| self.closed_pipeline(1).map(Box::new)).transpose()?;
        if defines {
            self.definition(&name, span)?;
        }
        Ok(Node::Template { name, argument, span })
    }

    fn template_name(&mut self) -> Result<(EcoBytes, Span)> {
        let span = self.expect(TokenKind::String, "a template's name in quotes")?.span;
        Ok((self.string(span)?, span))
    }

    fn definition(&mut self, name: &[u8], opener: Span) -> Result<()> {
        let outer = std::mem::replace(&mut self.scope, Scope::new());
        let body = self.nested(|parser| parser.last_branch(opener))?;
        let slots = std::mem::replace(&mut self.scope, outer).slots();
        self.define(name.into(), Definition { body, slots }, opener)
    }
}
