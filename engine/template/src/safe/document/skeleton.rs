//! A parsed document that still lacks its values.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tenon_value::yaml::syntax::Style;
use tenon_value::{Str, Value};

use super::containment::Scalar;
use super::oddities::Trap;
use crate::error::Result;
use crate::safe::output::Output;

/// How many skeletons are kept for one piece: each way through its conditions makes another.
const MAX_KEPT: usize = 16;

/// Everything about a document that follows from its text alone.
#[derive(Debug)]
pub struct Skeleton {
    pub text: Box<str>,
    pub root: Node,
    /// Its scalars that are not empty, in the order of the text.
    pub scalars: Vec<Scalar>,
    pub traps: Vec<Trap>,
    /// How many values it has, and how many bytes of text, with its aliases expanded.
    pub values: usize,
    pub weight: usize,
}

#[derive(Debug)]
pub struct Node {
    pub content: Content,
    /// Its value, if it holds no placeholder.
    pub constant: Option<Value>,
    /// Its bytes in the text.
    pub span: Range<usize>,
}

#[derive(Debug)]
pub enum Content {
    /// A scalar without placeholders.
    Literal(Style),
    /// A plain scalar that is only the placeholder of this number.
    Whole(usize),
    /// Any other scalar: the text around its placeholders, and the number of the first.
    Text {
        parts: Box<[Str]>,
        first: usize,
        style: Style,
    },
    List(Box<[Node]>),
    /// Keys with their values, and the values of `<<`.
    Map {
        entries: Box<[(Node, Node)]>,
        merged: Box<[Node]>,
    },
}

impl Skeleton {
    fn footprint(&self) -> usize {
        self.text.len()
            + size_of_val(&*self.scalars)
            + self.weight
            + self.values * (size_of::<Node>() + size_of::<Value>())
    }
}

/// The latest skeletons of one piece, shared by all calls.
pub struct Skeletons {
    kept: Mutex<VecDeque<Arc<Skeleton>>>,
    /// The most memory that they may take.
    pub capacity: usize,
}

impl Skeletons {
    /// Makes room for a few of what a template of some size writes.
    pub fn for_template(bytes: usize) -> Self {
        Self { kept: Mutex::default(), capacity: (16 << 10) + (64 * bytes).min(1 << 20) }
    }

    pub fn find_or_parse(&self, output: &Output) -> Result<Arc<Skeleton>> {
        if let Some(found) = self.lock().iter().find(|kept| *kept.text == *output.text()) {
            return Ok(found.clone());
        }
        let skeleton = Arc::new(super::parse::parse(output)?);
        if let Some(room) = self.capacity.checked_sub(skeleton.footprint()) {
            let mut kept = self.lock();
            while kept.len() >= MAX_KEPT || kept.iter().map(|kept| kept.footprint()).sum::<usize>() > room {
                kept.pop_back();
            }
            kept.push_front(skeleton.clone());
        }
        Ok(skeleton)
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Skeleton>>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
