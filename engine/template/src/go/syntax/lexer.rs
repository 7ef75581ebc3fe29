use crate::error::{Error, Result, Span};
use crate::format::unicode::{is_digit, is_letter};
use crate::go::Delimiters;

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Literal text, already trimmed as the markers around it ask.
    Text,
    Open,
    Close,
    /// A keyword, a function's name, `true`, `false` or `nil`.
    Word,
    Dot,
    Field,
    Variable,
    String,
    Character,
    Number,
    Declare,
    Assign,
    Pipe,
    Comma,
    LeftParenthesis,
    RightParenthesis,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether white space came before it: `$a.b` is one operand, and `$a .b` two.
    pub spaced: bool,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    source: &'a str,
    delimiters: &'a Delimiters,
    at: usize,
    /// The delimiter of the action that is being read.
    open: Option<Span>,
    /// Whether the source is the inside of one action, which its end closes.
    is_expression: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str, delimiters: &'a Delimiters) -> Self {
        Self { source, delimiters, at: 0, open: None, is_expression: false }
    }

    /// Skips to a byte, from which on the source may be an expression with no delimiters around it.
    pub fn starting_at(self, at: usize, is_expression: bool) -> Self {
        Self { at, open: is_expression.then(|| Span::new(at, at)), is_expression, ..self }
    }

    pub fn token(&mut self) -> Result<Token> {
        match self.open {
            Some(open) => self.inside_action(open),
            None => self.outside_action(),
        }
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn skip_while(&mut self, matches: impl Fn(char) -> bool) {
        self.at = self.source.len() - self.rest().trim_start_matches(matches).len();
    }

    fn skip_any(&mut self, characters: &str) -> bool {
        let found = self.rest().starts_with(|c| characters.contains(c));
        self.at += usize::from(found);
        found
    }

    fn outside_action(&mut self) -> Result<Token> {
        let token = |kind, start, end| Ok(Token { kind, span: Span::new(start, end), spaced: false });
        let left = &self.delimiters.left;
        loop {
            let (start, rest) = (self.at, self.rest());
            let Some(length) = memchr::memmem::find(rest.as_bytes(), left.as_bytes()) else {
                self.at = self.source.len();
                return token(if rest.is_empty() { TokenKind::End } else { TokenKind::Text }, start, self.at);
            };
            let trims =
                rest[length + left.len()..].strip_prefix('-').is_some_and(|after| after.starts_with(SPACE));
            let text = if trims { rest[..length].trim_end_matches(SPACE) } else { &rest[..length] };
            self.at += length;
            if !text.is_empty() {
                return token(TokenKind::Text, start, start + text.len());
            }
            let open = Span::new(self.at, self.at + left.len());
            self.at += left.len() + if trims { 2 } else { 0 };
            if !self.rest().starts_with("/*") {
                self.open = Some(open);
                return Ok(Token { kind: TokenKind::Open, span: open, spaced: false });
            }
            self.skip_comment(open)?;
        }
    }

    fn skip_comment(&mut self, open: Span) -> Result<()> {
        let length =
            self.rest()[2..].find("*/").ok_or_else(|| Error::syntax("this comment is never closed", open))?;
        self.at += length + 4;
        let end = Span::new(self.at - 2, self.at);
        match self.close() {
            Some(_) => Ok(()),
            None => {
                Err(Error::syntax(format!("`{}` must follow a comment directly", self.delimiters.right), end))
            }
        }
    }

    /// Reads the closing delimiter if it is next, and the white space that its trim marker removes.
    fn close(&mut self) -> Option<Span> {
        let right = self.delimiters.right.as_str();
        let marked = self.rest().strip_prefix(SPACE).and_then(|rest| rest.strip_prefix('-'));
        let trims = marked.is_some_and(|rest| rest.starts_with(right));
        if !trims && !self.rest().starts_with(right) {
            return None;
        }
        self.at += right.len() + if trims { 2 } else { 0 };
        let span = Span::new(self.at - right.len(), self.at);
        if trims {
            self.skip_while(|c| SPACE.contains(&c));
        }
        self.open = None;
        Some(span)
    }

    fn inside_action(&mut self, open: Span) -> Result<Token> {
        let mut spaced = false;
        let first = loop {
            if self.is_expression {
                if self.rest().is_empty() {
                    return Ok(Token { kind: TokenKind::Close, span: Span::new(self.at, self.at), spaced });
                }
            } else if let Some(span) = self.close() {
                return Ok(Token { kind: TokenKind::Close, span, spaced });
            }
            let next = self
                .rest()
                .chars()
                .next()
                .ok_or_else(|| Error::syntax("this action is never closed", open))?;
            self.at += next.len_utf8();
            if !SPACE.contains(&next) {
                break next;
            }
            spaced = true;
        };
        let start = self.at - first.len_utf8();
        let kind = match first {
            '=' => TokenKind::Assign,
            ':' if self.skip_any("=") => TokenKind::Declare,
            '|' => TokenKind::Pipe,
            ',' => TokenKind::Comma,
            '(' => TokenKind::LeftParenthesis,
            ')' => TokenKind::RightParenthesis,
            '"' | '`' => self.quoted(first).map(|()| TokenKind::String)?,
            '\'' => self.quoted(first).map(|()| TokenKind::Character)?,
            '$' => self.name().map(|()| TokenKind::Variable)?,
            '.' if !self.rest().starts_with(|c: char| c.is_ascii_digit()) => {
                self.name()?;
                if self.at == start + 1 { TokenKind::Dot } else { TokenKind::Field }
            }
            '.' | '+' | '-' | '0'..='9' => self.number(start).map(|()| TokenKind::Number)?,
            _ if is_name_character(first) => self.name().map(|()| TokenKind::Word)?,
            _ => return Err(self.stray_character(start, first, open)),
        };
        Ok(Token { kind, span: Span::new(start, self.at), spaced })
    }

    fn stray_character(&self, at: usize, character: char, open: Span) -> Box<Error> {
        let since_open = &self.source[open.range().start..at];
        let help = if self.is_expression {
            "{}".contains(character).then(|| "an expression has no `{{ }}` around it".to_owned())
        } else {
            since_open
                .contains('\n')
                .then(|| format!("is a `{}` missing before this?", self.delimiters.right))
        };
        let message = format!("unexpected `{}` in an action", character.escape_debug());
        Error::syntax(message, Span::new(at, at + character.len_utf8())).help(help)
    }

    fn name(&mut self) -> Result<()> {
        self.skip_while(is_name_character);
        let rest = self.rest();
        match rest.chars().next() {
            None | Some(' ' | '\t' | '\r' | '\n' | '.' | ',' | '|' | ':' | '(' | ')') => Ok(()),
            Some(_) if rest.starts_with(&self.delimiters.right) => Ok(()),
            Some(character) => {
                let help = match character {
                    '-' | '/' => Some("read such a key with `index`: `index .labels \"a-b\"`".to_owned()),
                    '[' => Some("read an item with `index`: `index .list 0`".to_owned()),
                    _ => None,
                };
                let span = Span::new(self.at, self.at + character.len_utf8());
                Err(Error::syntax(format!("`{}` cannot be part of a name", character.escape_debug()), span)
                    .help(help))
            }
        }
    }

    fn quoted(&mut self, quote: char) -> Result<()> {
        let start = self.at - 1;
        let (mut characters, mut escaped) = (self.rest().char_indices(), false);
        for (index, character) in characters.by_ref().take_while(|&(_, c)| c != '\n' || quote == '`') {
            if character == quote && !escaped {
                self.at += index + 1;
                return Ok(());
            }
            escaped = character == '\\' && !escaped && quote != '`';
        }
        Err(Error::syntax(format!("this {quote} is never closed"), Span::new(start, start + 1)))
    }

    /// Passes over what may be a number, real or complex; its value is checked later.
    fn number(&mut self, start: usize) -> Result<()> {
        self.at = start;
        self.number_part();
        if self.rest().starts_with(['+', '-']) {
            self.number_part();
        }
        if self.rest().starts_with(is_name_character) {
            self.skip_while(is_name_character);
            return Err(Error::syntax("malformed number", Span::new(start, self.at)));
        }
        Ok(())
    }

    fn number_part(&mut self) {
        self.skip_any("+-");
        let prefixed = self.skip_any("0");
        let (radix, exponent) = match () {
            () if prefixed && self.skip_any("xX") => (16, "pP"),
            () if prefixed && self.skip_any("oO") => (8, ""),
            () if prefixed && self.skip_any("bB") => (2, ""),
            () => (10, "eE"),
        };
        self.skip_while(|c| c.is_digit(radix) || c == '_');
        if self.skip_any(".") {
            self.skip_while(|c| c.is_digit(radix) || c == '_');
        }
        if self.skip_any(exponent) {
            self.skip_any("+-");
            self.skip_while(|c| c.is_ascii_digit() || c == '_');
        }
        self.skip_any("i");
    }
}

fn is_name_character(c: char) -> bool {
    c == '_' || is_letter(c) || is_digit(c)
}
