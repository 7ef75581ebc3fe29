//! minijinja's parser, with a bound on nesting and a rule for lines that hold nothing but tags.

use std::ops::Range;

use minijinja::machinery::ast::{Expr, Stmt};
use minijinja::machinery::{self, Token};
use minijinja::syntax::SyntaxConfig;

use crate::error::{Error, Result, Span};
use crate::limits::{Limit, MAX_NESTING};

/// How deep a syntax tree may get. Every operator of a chain and every `elif` is a level, so this is generous.
const MAX_LEVELS: usize = 4 * MAX_NESTING;

/// A parsed template.
pub(crate) struct Parsed<'a> {
    pub body: Stmt<'a>,
    pub silent: SilentLines,
    /// An upper bound on the depth of `body`.
    pub levels: usize,
}

/// The lines that hold nothing but block tags and comments, and so write nothing, not even their line break.
///
/// Jinja's `trim_blocks` will not do for YAML: it also joins `a: {% if x %}1{% endif %}` to the next line.
#[derive(Default)]
pub(crate) struct SilentLines(Vec<Range<usize>>);

impl SilentLines {
    /// The bytes of `source` that are written for the literal text `raw`, a slice of it.
    pub fn written(&self, source: &str, raw: &str) -> Range<usize> {
        let Range { start, end } = range_in(source, raw);
        let start = self.around(start).map_or(start, |line| line.end.min(end));
        start..self.around(end.saturating_sub(1)).map_or(end, |line| line.start.clamp(start, end))
    }

    /// The silent line that holds a byte.
    pub fn around(&self, at: usize) -> Option<&Range<usize>> {
        self.0.get(self.0.partition_point(|line| line.end <= at)).filter(|line| line.start <= at)
    }
}

fn range_in(source: &str, slice: &str) -> Range<usize> {
    let start = (slice.as_ptr() as usize).saturating_sub(source.as_ptr() as usize).min(source.len());
    start..(start + slice.len()).min(source.len())
}

/// Parses a template. Errors are at `base` plus their offset in `source`; the tree's own spans are not.
pub(crate) fn parse(source: &str, base: usize) -> Result<Parsed<'_>> {
    let (levels, silent) = scan(source, base, false)?;
    let body = with_room(levels, || machinery::parse(source, "", settings()));
    Ok(Parsed { body: body.map_err(|error| syntax_error(&error, source, base))?, silent, levels })
}

/// Parses an expression without delimiters, and gives a bound on its depth.
pub(crate) fn parse_expression(source: &str, base: usize) -> Result<(Expr<'_>, usize)> {
    if source.trim_start().starts_with("{{") {
        let error = Error::syntax("this is an expression, not a template", whole(source, base));
        return Err(error.help("write it without `{{` and `}}`".to_owned()));
    }
    let (levels, _) = scan(source, base, true)?;
    let parsed = with_room(levels, || machinery::parse_expr(source));
    Ok((parsed.map_err(|error| syntax_error(&error, source, base))?, levels))
}

/// Runs work that recurses over a tree of this many levels.
pub(super) fn with_room<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    let bytes = (levels + 16) * (16 << 10);
    stacker::maybe_grow(bytes, bytes, work)
}

pub(super) fn whole(source: &str, base: usize) -> Span {
    Span::new(base, base + source.trim_end().len())
}

fn settings() -> SyntaxConfig {
    SyntaxConfig::builder().keep_trailing_newline(true).build().unwrap_or_default()
}

fn syntax_error(error: &minijinja::Error, source: &str, base: usize) -> Box<Error> {
    let Range { start, end } = error.range().unwrap_or(0..0);
    let (start, end) = (source.floor_char_boundary(start), source.ceil_char_boundary(end.max(start)));
    let span = Span::new(base + start, base + end);
    let detail = error.detail().unwrap_or("this is not valid Jinja");
    if detail.contains("recursion limit") {
        return Error::limit(Limit::JinjaNesting, span);
    }
    if ["?.", "?[", "??"].iter().any(|operator| source[start..].starts_with(operator)) {
        let help = "Jinja has no `?.` or `??`: `a.b.c | default(…)` covers every part of the path";
        return Error::syntax(detail, span).help(help.to_owned());
    }
    let looks_like_go = source[start..].starts_with(['.', '$']);
    let help = "this looks like a Go template: write `spec.name` for `.spec.name`, or set `dialect: Go`";
    Error::syntax(detail, span).help(looks_like_go.then(|| help.to_owned()))
}

/// Looks over the tokens before the parser does, which recurses on `not not …` and `elif` without a bound.
fn scan(source: &str, base: usize, is_expression: bool) -> Result<(usize, SilentLines)> {
    let (mut depth, mut deepest, mut lines) = (Depth::default(), 0, Lines::default());
    let mut opens_tag = false;
    // The parser reports what the lexer refuses.
    for (token, span) in machinery::tokenize(source, is_expression, settings()).map_while(|token| token.ok())
    {
        let span = Span::new(base + span.start_offset as usize, base + span.end_offset as usize);
        match token {
            Token::TemplateData(text) => lines.read(text, range_in(source, text)),
            Token::VariableStart => lines.has_content = true,
            // The lexer would go on to read template text, for which an expression has no state.
            Token::VariableEnd if is_expression => return Err(Error::syntax("unexpected `}}`", span)),
            _ => depth.read(&token, opens_tag),
        }
        opens_tag = matches!(token, Token::BlockStart);
        deepest = deepest.max(depth.levels);
        if deepest > MAX_LEVELS {
            return Err(Error::limit(Limit::JinjaNesting, span));
        }
    }
    lines.read("\n", source.len()..source.len());
    Ok((deepest, lines.silent))
}

/// An upper bound on how deep in the tree the token at hand is.
#[derive(Default)]
struct Depth {
    levels: usize,
    /// What `levels` was where each open block began.
    blocks: Vec<usize>,
    /// The same for the tag at hand and its open brackets.
    brackets: Vec<usize>,
}

impl Depth {
    fn read(&mut self, token: &Token, opens_tag: bool) {
        match token {
            Token::Ident("if" | "for" | "with" | "macro" | "call" | "filter" | "block") if opens_tag => {
                self.blocks.push(self.levels);
                self.levels += 1;
            }
            Token::Ident("elif") if opens_tag => self.levels += 1,
            Token::Ident("endset" | "endautoescape") if opens_tag => {}
            Token::Ident(name) if opens_tag && name.starts_with("end") => {
                self.levels = self.blocks.pop().unwrap_or_default();
            }
            Token::BlockEnd | Token::VariableEnd => {
                self.levels = self.brackets.first().copied().unwrap_or(self.levels);
                self.brackets.clear();
            }
            Token::Ident("not" | "and" | "or" | "if" | "is" | "in") => self.descend(),
            Token::BlockStart | Token::Ident(_) | Token::Str(_) | Token::String(_) | Token::Colon => {}
            Token::Int(_) | Token::Int128(_) | Token::Float(_) => {}
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => {
                self.descend();
                self.brackets.push(self.levels);
            }
            Token::Comma if self.brackets.len() > 1 => self.levels = self.brackets[self.brackets.len() - 1],
            Token::ParenClose | Token::BracketClose | Token::BraceClose if self.brackets.len() > 1 => {
                self.brackets.pop();
            }
            _ => self.descend(),
        }
    }

    fn descend(&mut self) {
        if self.brackets.is_empty() {
            self.brackets.push(self.levels);
        }
        self.levels += 1;
    }
}

/// Finds the silent lines from the literal text alone: whatever lies between two stretches of it is a tag.
#[derive(Default)]
struct Lines {
    silent: SilentLines,
    line_start: usize,
    read_to: usize,
    has_tag: bool,
    has_content: bool,
}

impl Lines {
    fn read(&mut self, text: &str, at: Range<usize>) {
        if text.is_empty() {
            return;
        }
        let is_blank = |text: &str| text.trim_ascii().is_empty();
        self.has_tag |= at.start > self.read_to;
        self.read_to = at.end;
        let (Some(first), Some(last)) = (text.find('\n'), text.rfind('\n')) else {
            self.has_content |= !is_blank(text);
            return;
        };
        if self.has_tag && !self.has_content && is_blank(&text[..first]) {
            self.silent.0.push(self.line_start..at.start + first + 1);
        }
        self.line_start = at.start + last + 1;
        (self.has_tag, self.has_content) = (false, !is_blank(&text[last..]));
    }
}
