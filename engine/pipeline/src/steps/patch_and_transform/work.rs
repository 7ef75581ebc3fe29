//! What all patches of one call share: the limits, and the pitfalls that they have met.

use std::time::Instant;

use tenon_template::standalone::GoLibrary;
use tenon_value::Value;
use tenon_value::limits::{BYTES_PER_VALUE, MAX_DEPTH, MAX_VALUES};

use super::fault::{Cause, Fault, Outcome};

const MAX_PITFALLS: usize = 100;

pub struct Work {
    pub go: GoLibrary,
    written: usize,
    /// What was done as upstream does it, though hardly as the author meant. None if nobody listens.
    pitfalls: Option<Vec<Fault>>,
}

impl Work {
    pub fn new(deadline: Option<Instant>, notices_pitfalls: bool) -> Self {
        Self { go: GoLibrary::start(deadline), written: 0, pitfalls: notices_pitfalls.then(Vec::new) }
    }

    /// Counts a value that is written `depth` levels down, and gives its size.
    ///
    /// Copies share their memory, so without this a few wildcards could make an object too large to encode.
    pub fn write(&mut self, value: &Value, depth: usize) -> Outcome<usize> {
        if depth > MAX_DEPTH {
            return Err(Fault::new(Cause::Limit, format!("the result nests deeper than {MAX_DEPTH} levels")));
        }
        let before = self.written;
        self.grow(1 + value.text().len() / BYTES_PER_VALUE)?;
        for item in value.items() {
            self.write(item, depth + 1)?;
        }
        for (key, item) in value.entries() {
            self.grow(key.len() / BYTES_PER_VALUE)?;
            self.write(item, depth + 1)?;
        }
        Ok(self.written - before)
    }

    pub fn grow(&mut self, values: usize) -> Outcome<()> {
        self.written += values;
        if self.written > MAX_VALUES {
            return Err(Fault::new(Cause::Limit, format!("the patches write more than {MAX_VALUES} values")));
        }
        Ok(())
    }

    /// Looks for a pitfall, if anyone is listening.
    pub fn notice(&mut self, find: impl FnOnce() -> Option<Fault>) {
        if let Some(pitfalls) = self.pitfalls.as_mut().filter(|pitfalls| pitfalls.len() < MAX_PITFALLS) {
            pitfalls.extend(find());
        }
    }

    /// Runs a part of a patch, and places its fault and its pitfalls with `place`.
    pub fn part<T>(
        &mut self,
        place: impl Fn(Fault) -> Fault,
        run: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let earlier = self.pitfalls.as_ref().map_or(0, Vec::len);
        let outcome = run(self).map_err(&place);
        if let Some(pitfalls) = &mut self.pitfalls {
            // One for each part is enough, since a wildcard repeats it for each item.
            let first = pitfalls.drain(earlier..).next();
            pitfalls.extend(first.map(place));
        }
        outcome
    }

    pub fn take_pitfalls(&mut self) -> Vec<Fault> {
        self.pitfalls.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
