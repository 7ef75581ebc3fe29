use std::collections::BTreeMap;

/// The variables that are in scope in one template, and the slots that they live in.
///
/// Go's parser accepts some names that its evaluator then cannot find: one that is only assigned to, or one
/// from an `if` branch that is used in the `else`. They are an error only if that action runs.
#[derive(Default)]
pub struct Scope<'a> {
    /// A variable's slot is its position here.
    alive: Names<'a>,
    only_known: Names<'a>,
    slots: usize,
    pub inside_range: bool,
}

/// A stack of names that can be searched quickly.
#[derive(Default)]
struct Names<'a> {
    stack: Vec<&'a str>,
    positions: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Names<'a> {
    fn push(&mut self, name: &'a str) {
        self.positions.entry(name).or_default().push(self.stack.len());
        self.stack.push(name);
    }

    fn split_off(&mut self, length: usize) -> Vec<&'a str> {
        let removed = self.stack.split_off(length);
        removed.iter().for_each(|name| _ = self.positions.entry(name).or_default().pop());
        removed
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.positions.get(name)?.last().copied()
    }
}

/// Where a block's variables start.
#[derive(Clone, Copy)]
pub struct Mark {
    alive: usize,
    only_known: usize,
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        let mut scope = Self::default();
        scope.declare("$");
        scope
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn mark(&self) -> Mark {
        Mark { alive: self.alive.stack.len(), only_known: self.only_known.stack.len() }
    }

    pub fn forget_since(&mut self, mark: Mark) {
        self.alive.split_off(mark.alive);
        self.only_known.split_off(mark.only_known);
    }

    /// Ends the life of the variables declared since a mark, but keeps their names known.
    pub fn expire_since(&mut self, mark: Mark) {
        self.alive.split_off(mark.alive).into_iter().for_each(|name| self.mention(name));
    }

    pub fn mention(&mut self, name: &'a str) {
        if !self.knows(name) {
            self.only_known.push(name);
        }
    }

    pub fn declare(&mut self, name: &'a str) -> usize {
        self.alive.push(name);
        self.slots = self.slots.max(self.alive.stack.len());
        self.alive.stack.len() - 1
    }

    pub fn knows(&self, name: &str) -> bool {
        self.alive.find(name).or(self.only_known.find(name)).is_some()
    }

    pub fn slot_of(&self, name: &str) -> Option<usize> {
        self.alive.find(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.alive.stack.iter().copied()
    }
}
