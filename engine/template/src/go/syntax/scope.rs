/// The variables that are in scope in one template, and the slots that they live in.
///
/// Go's parser accepts some names that its evaluator then cannot find: one that is only assigned to, or one
/// from an `if` branch that is used in the `else`. They are an error only if that action runs.
pub struct Scope<'a> {
    /// Each name with its slot; none if only the parser knows it.
    names: Vec<(&'a str, Option<usize>)>,
    slots: usize,
    pub inside_range: bool,
}

impl<'a> Scope<'a> {
    pub fn new() -> Self {
        Self { names: vec![("$", Some(0))], slots: 1, inside_range: false }
    }

    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn truncate(&mut self, length: usize) {
        self.names.truncate(length);
    }

    /// Ends the life of the variables declared since `length`, but keeps their names known.
    pub fn expire(&mut self, length: usize) {
        self.names[length..].iter_mut().for_each(|(_, slot)| *slot = None);
    }

    pub fn mention(&mut self, name: &'a str) {
        if !self.knows(name) {
            self.names.push((name, None));
        }
    }

    pub fn declare(&mut self, name: &'a str) -> usize {
        let slot = self.names.iter().rev().find_map(|(_, slot)| *slot).map_or(0, |last| last + 1);
        self.names.push((name, Some(slot)));
        self.slots = self.slots.max(slot + 1);
        slot
    }

    pub fn knows(&self, name: &str) -> bool {
        self.names.iter().rev().any(|(known, _)| *known == name)
    }

    pub fn slot_of(&self, name: &str) -> Option<usize> {
        self.names.iter().rev().filter(|(known, _)| *known == name).find_map(|(_, slot)| *slot)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().map(|(name, _)| *name)
    }
}
