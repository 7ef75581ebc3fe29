//! Parses one YAML document into a [`Tree`], by recursive descent over go-yaml's grammar.
//!
//! There is no token stream. A scalar or flow collection is parsed first and becomes a key if a `:` follows
//! it on the same line, so nothing is ever read twice. Scalars borrow from the text wherever they can.

mod block;
mod block_scalar;
mod cursor;
mod document;
mod flow;
mod plain;
mod properties;
mod quoted;
mod tree;

pub(super) use document::is_plain_ascii;
pub use document::parse;
pub use tree::{Kind, Node, Style, Tag, Tree};

use super::Error;

type Result<T> = std::result::Result<T, Error>;

/// The column of the innermost block collection; -1 outside any.
type Indent = isize;

struct Parser<'a> {
    cursor: cursor::Cursor<'a>,
    builder: tree::Builder<'a>,
    anchors: properties::Anchors<'a>,
    /// `%TAG` handles and the prefixes that they stand for.
    tag_handles: Vec<(&'a str, &'a str)>,
    depth: usize,
}
