use std::borrow::Cow;
use std::ops::Range;

use super::Result;
use crate::limits::{BYTES_PER_VALUE, MAX_DEPTH, MAX_VALUES};
use crate::yaml::ErrorKind;

pub(super) type Id = u32;

/// How a scalar was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Without quotes, so that its type depends on its text.
    Plain,
    /// In `'`.
    SingleQuoted,
    /// In `"`.
    DoubleQuoted,
    /// After `|` or `>`.
    Block,
}

/// A node's tag, as far as it changes how the node is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are YAML's own names")]
pub enum Tag {
    #[default]
    None,
    /// A lone `!`.
    NonSpecific,
    Str,
    Int,
    Float,
    Bool,
    Null,
    Binary,
    Timestamp,
    Merge,
    Other,
}

/// What a node is.
#[derive(Debug)]
pub enum Kind<'a> {
    /// Text, with quotes, escapes and indentation already taken off.
    Scalar(Cow<'a, str>, Style),
    /// A list; see [`Tree::items`].
    Sequence,
    /// A map; see [`Tree::entries`].
    Mapping,
    /// A reference to an earlier node; see [`Tree::resolve`].
    Alias,
}

/// One node of a [`Tree`].
#[derive(Debug)]
pub struct Node<'a> {
    /// What it is.
    pub kind: Kind<'a>,
    /// Its tag.
    pub tag: Tag,
    /// How many levels lie below it, aliases expanded.
    height: u16,
    /// What it counts towards [`MAX_VALUES`], aliases expanded.
    size: u32,
    span: Range<u32>,
    /// Its part of [`Tree::children`].
    children: Range<u32>,
}

impl Node<'_> {
    /// The bytes that it was written in.
    pub fn span(&self) -> Range<usize> {
        self.span.start as usize..self.span.end as usize
    }

    /// Whether this is the key `<<`.
    pub fn is_merge_key(&self) -> bool {
        matches!(&self.kind, Kind::Scalar(text, style) if text == "<<" && match self.tag {
            Tag::None => *style == Style::Plain,
            tag => matches!(tag, Tag::NonSpecific | Tag::Merge),
        })
    }
}

/// A parsed document. It is within the [limits](crate::limits) even with its aliases expanded.
#[derive(Debug, Default)]
pub struct Tree<'a> {
    nodes: Vec<Node<'a>>,
    children: Vec<Id>,
    root: Id,
    ignored_from: Option<usize>,
}

impl<'a> Tree<'a> {
    /// The outermost node: an empty plain scalar if the document has none.
    pub fn root(&self) -> &Node<'a> {
        &self.nodes[self.root as usize]
    }

    /// Every node, each once.
    pub fn nodes(&self) -> &[Node<'a>] {
        &self.nodes
    }

    /// How many values the document holds, as [`MAX_VALUES`] counts them.
    pub fn size(&self) -> usize {
        self.root().size as usize
    }

    /// Where text begins that follows the root node and was not read.
    pub fn ignored_from(&self) -> Option<usize> {
        self.ignored_from
    }

    /// The node that an alias refers to; any other node itself.
    pub fn resolve<'t>(&'t self, node: &'t Node<'a>) -> &'t Node<'a> {
        match node.kind {
            Kind::Alias => &self.nodes[self.children[node.children.start as usize] as usize],
            _ => node,
        }
    }

    /// The items of a sequence.
    pub fn items(&self, node: &Node<'a>) -> impl DoubleEndedIterator<Item = &Node<'a>> + ExactSizeIterator {
        self.children_of(node).iter().map(|&id| &self.nodes[id as usize])
    }

    /// The keys and values of a mapping, as written.
    pub fn entries(&self, node: &Node<'a>) -> impl ExactSizeIterator<Item = (&Node<'a>, &Node<'a>)> {
        let pairs = self.children_of(node).chunks_exact(2);
        pairs.map(|pair| (&self.nodes[pair[0] as usize], &self.nodes[pair[1] as usize]))
    }

    /// The mappings that the value of a `<<` key names, the one that takes precedence first.
    pub fn merge_sources<'t>(&'t self, value: &'t Node<'a>) -> Result<Vec<&'t Node<'a>>> {
        let sources = match value.kind {
            Kind::Sequence => self.items(value).map(|item| self.resolve(item)).collect(),
            _ => vec![self.resolve(value)],
        };
        if sources.iter().all(|source| matches!(source.kind, Kind::Mapping)) {
            Ok(sources)
        } else {
            Err(ErrorKind::InvalidMerge.at(value.span().start))
        }
    }

    fn children_of(&self, node: &Node<'a>) -> &[Id] {
        &self.children[node.children.start as usize..node.children.end as usize]
    }
}

/// Builds a [`Tree`] from the leaves up, and keeps it within the limits.
#[derive(Default)]
pub(super) struct Builder<'a> {
    tree: Tree<'a>,
    /// The children so far of every collection that is still open.
    pending: Vec<Id>,
    /// The size that aliases have added.
    aliased: usize,
}

impl<'a> Builder<'a> {
    pub fn for_text(text: &str) -> Self {
        let expected = (text.len() / 12).min(4096);
        let tree = Tree {
            nodes: Vec::with_capacity(expected),
            children: Vec::with_capacity(expected),
            ..Tree::default()
        };
        Self { tree, pending: Vec::with_capacity(64), aliased: 0 }
    }

    pub fn scalar(&mut self, text: Cow<'a, str>, style: Style, span: Range<usize>) -> Id {
        let size = 1 + (text.len() / BYTES_PER_VALUE) as u32;
        self.push(Kind::Scalar(text, style), span, 0, size, 0..0)
    }

    pub fn empty(&mut self, at: usize) -> Id {
        self.scalar(Cow::Borrowed(""), Style::Plain, at..at)
    }

    pub fn alias(&mut self, target: Id, span: Range<usize>) -> Result<Id> {
        let Node { height, size, .. } = self.tree.nodes[target as usize];
        self.aliased += size as usize;
        let total = self.aliased + self.tree.nodes.len();
        // go-yaml's own guard: what it refuses must not work here.
        if total > 1000 && self.aliased * 100 > total * 99 {
            return Err(ErrorKind::ExcessiveAliasing.at(span.start));
        }
        let index = self.tree.children.len() as u32;
        self.tree.children.push(target);
        Ok(self.push(Kind::Alias, span, height, size, index..index + 1))
    }

    /// Starts a collection; the result is for [`Self::close`].
    pub fn open(&self) -> usize {
        self.pending.len()
    }

    /// Adds a child to the innermost open collection.
    pub fn add(&mut self, child: Id) -> Result<()> {
        if self.tree.nodes.len() + self.aliased > MAX_VALUES {
            return Err(ErrorKind::TooLarge.at(self.span(child).start));
        }
        self.pending.push(child);
        Ok(())
    }

    pub fn close(&mut self, opened: usize, kind: Kind<'a>, mut span: Range<usize>) -> Result<Id> {
        let (mut height, mut size) = (0, 1);
        for &child in &self.pending[opened..] {
            let child = &self.tree.nodes[child as usize];
            height = height.max(child.height + 1);
            size += child.size as usize;
            span.end = span.end.max(child.span.end as usize);
        }
        if usize::from(height) > MAX_DEPTH {
            return Err(ErrorKind::TooDeep.at(span.start));
        }
        if size > MAX_VALUES {
            return Err(ErrorKind::TooLarge.at(span.start));
        }
        let first = self.tree.children.len() as u32;
        self.tree.children.extend(self.pending.drain(opened..));
        Ok(self.push(kind, span, height, size as u32, first..self.tree.children.len() as u32))
    }

    pub fn span(&self, node: Id) -> Range<usize> {
        self.tree.nodes[node as usize].span()
    }

    pub fn is_alias(&self, node: Id) -> bool {
        matches!(self.tree.nodes[node as usize].kind, Kind::Alias)
    }

    pub fn set_tag(&mut self, node: Id, tag: Tag) {
        self.tree.nodes[node as usize].tag = tag;
    }

    pub fn finish(self, root: Id, ignored_from: Option<usize>) -> Tree<'a> {
        Tree { root, ignored_from, ..self.tree }
    }

    fn push(
        &mut self,
        kind: Kind<'a>,
        span: Range<usize>,
        height: u16,
        size: u32,
        children: Range<u32>,
    ) -> Id {
        let span = span.start as u32..span.end as u32;
        self.tree.nodes.push(Node { kind, tag: Tag::None, height, size, span, children });
        (self.tree.nodes.len() - 1) as Id
    }
}
