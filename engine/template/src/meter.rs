//! Counts the work and the memory of the render that is running on this thread.
//!
//! Template values are reference-counted and never leave their thread, so they can report to the meter as
//! they are made and dropped, and no function has to pass a budget along.

use std::cell::Cell;
use std::time::Instant;

use tenon_value::limits::MAX_DEPTH;

use crate::limits::{Limit, MAX_MEMORY_BYTES, MAX_STEPS, MAX_TEXT_BYTES};

/// Reading or allocating this many bytes is one step.
pub const BYTES_PER_STEP: usize = 32;

/// The clock is read once in this many steps.
const STEPS_PER_CHECK: u64 = 4096;

struct Meter {
    renders: Cell<u64>,
    steps: Cell<u64>,
    next_check: Cell<u64>,
    held: Cell<usize>,
    deadline: Cell<Option<Instant>>,
}

thread_local! {
    static METER: Meter = const {
        Meter { renders: Cell::new(0), steps: Cell::new(0), next_check: Cell::new(0), held: Cell::new(0), deadline: Cell::new(None) }
    };
}

/// Starts a render.
pub fn reset(deadline: Option<Instant>) {
    METER.with(|meter| {
        meter.renders.set(meter.renders.get() + 1);
        meter.steps.set(0);
        meter.next_check.set(STEPS_PER_CHECK);
        meter.held.set(0);
        meter.deadline.set(deadline);
    });
}

/// Counts work, and fails once any limit is passed.
#[inline]
pub fn work(steps: usize) -> Result<(), Limit> {
    count(steps);
    let due = METER.with(|meter| meter.steps.get() >= meter.next_check.get());
    if due { check() } else { Ok(()) }
}

/// Counts work where failing is not possible. The next step notices an excess.
#[inline]
pub fn count(steps: usize) {
    METER.with(|meter| meter.steps.set(meter.steps.get().saturating_add(steps as u64)));
}

/// Tells this thread's renders apart.
pub fn render_number() -> u64 {
    METER.with(|meter| meter.renders.get())
}

#[cold]
fn check() -> Result<(), Limit> {
    METER.with(|meter| {
        if meter.held.get() > MAX_MEMORY_BYTES {
            return Err(Limit::Memory);
        }
        if meter.steps.get() > MAX_STEPS {
            return Err(Limit::Steps);
        }
        if meter.deadline.get().is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Limit::Deadline);
        }
        meter.next_check.set((meter.steps.get() + STEPS_PER_CHECK).min(MAX_STEPS + 1));
        Ok(())
    })
}

/// Counts a value that a recursive walk has reached, `depth` levels down.
#[inline]
pub fn visit(depth: usize) -> Result<(), Limit> {
    if depth > MAX_DEPTH { Err(Limit::ValueDepth) } else { work(1) }
}

/// Fails if a string of this length may not be made. Call it before allocating.
#[inline]
pub fn allow_text(bytes: usize) -> Result<(), Limit> {
    if bytes > MAX_TEXT_BYTES { Err(Limit::Text) } else { Ok(()) }
}

/// Fails if this much more memory may not be held. Call it before allocating.
pub fn allow_memory(bytes: usize) -> Result<(), Limit> {
    let held = METER.with(|meter| meter.held.get());
    if held.saturating_add(bytes) > MAX_MEMORY_BYTES { Err(Limit::Memory) } else { Ok(()) }
}

/// Memory that counts for as long as this lives. Taking it is work too, so the next step notices an excess.
#[derive(Debug, Default)]
pub struct Held(Cell<usize>);

impl Held {
    pub fn new(bytes: usize) -> Self {
        let held = Self::default();
        held.add(bytes);
        held
    }

    pub fn add(&self, bytes: usize) {
        self.0.set(self.0.get() + bytes);
        METER.with(|meter| meter.held.set(meter.held.get() + bytes));
        count(bytes / (2 * BYTES_PER_STEP));
    }

    pub fn remove(&self, bytes: usize) {
        let bytes = bytes.min(self.0.get());
        self.0.set(self.0.get() - bytes);
        METER.with(|meter| meter.held.set(meter.held.get().saturating_sub(bytes)));
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.remove(usize::MAX);
    }
}
