//! A compiled expression.

use std::collections::BTreeSet;

use tenon_value::Str;

use super::collections::Key;
use super::library::Overload;
use super::val::Val;

pub struct Node {
    pub op: Op,
    /// The server charges one unit for a whole path such as `self.a[0]`, besides one for each step in it.
    pub pays_for_path: bool,
}

pub enum Op {
    Constant(Val<'static>),
    /// A place on the stack of variables.
    Variable(usize),
    Select {
        operand: Box<Node>,
        name: Str,
        property: Str,
        access: Access,
    },
    Index {
        operands: Box<[Node; 2]>,
        access: Access,
    },
    /// `&&` or `||`, by the value that settles it.
    Logic {
        settled_by: bool,
        operands: Box<[Node; 2]>,
    },
    Choice(Box<[Node; 3]>),
    /// `in` with a list of literals.
    Member(Box<Node>, BTreeSet<Key>),
    Call {
        overloads: Vec<&'static Overload>,
        arguments: Vec<Node>,
    },
    List(Vec<Item>),
    Map(Vec<(Node, Item)>),
    Loop(Box<Loop>),
    /// `or`, or `orValue`, which unwraps.
    Otherwise {
        operands: Box<[Node; 2]>,
        unwraps: bool,
    },
    /// `optFlatMap`, or `optMap`, which wraps. The second operand sees the value as a new variable.
    MapOptional {
        operands: Box<[Node; 2]>,
        wraps: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Plain,
    /// `.?name` or `[?key]`.
    Optional,
    /// `has()`.
    Test,
}

/// An item of a literal. One marked with `?` is left out if it has no value.
pub struct Item {
    pub value: Node,
    pub is_optional: bool,
}

/// A macro that goes through a list or a map.
pub struct Loop {
    pub fold: Fold,
    pub range: Node,
    /// With two, the first is the index or key and the second the value.
    pub variables: usize,
    pub filter: Option<Node>,
    pub body: Node,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fold {
    All,
    Exists,
    ExistsOne,
    List,
    Map,
    MapEntries,
    SortBy,
}

impl Node {
    pub fn constant(&self) -> Option<&Val<'static>> {
        if let Op::Constant(value) = &self.op { Some(value) } else { None }
    }

    /// This node as a part of a longer path, or as a branch of a choice, where its own path is free.
    pub fn within_path(self) -> Self {
        Self { pays_for_path: false, ..self }
    }
}

impl From<Op> for Node {
    fn from(op: Op) -> Self {
        let pays_for_path = match &op {
            Op::Variable(_) => true,
            Op::Select { operand, access, .. } => *access != Access::Test && !operand.op.starts_with_choice(),
            Op::Index { operands, .. } => !operands[0].op.starts_with_choice(),
            _ => false,
        };
        Self { op, pays_for_path }
    }
}

impl Op {
    fn starts_with_choice(&self) -> bool {
        match self {
            Self::Select { operand, .. } => operand.op.starts_with_choice(),
            Self::Index { operands, .. } => operands[0].op.starts_with_choice(),
            _ => matches!(self, Self::Choice(_) | Self::MapOptional { .. }),
        }
    }
}
