//! Frees whatever a template has built: Go has a garbage collector, and reference counts alone would leak a
//! map that contains itself and overflow the stack on a list nested a million deep.

use std::cell::{Cell, RefCell};
use std::rc::Weak;

use super::Val;
use super::dict::Inner;

const MAX_DROP_DEPTH: usize = 64;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static POSTPONED: RefCell<Vec<Val>> = const { RefCell::new(Vec::new()) };
    static WATCHED: RefCell<Vec<Weak<Inner>>> = const { RefCell::new(Vec::new()) };
}

/// Drops a container's values. Those that lie deep are left for the outermost call to drop.
pub(super) fn drop_contents(values: impl Iterator<Item = Val>) {
    let depth = DEPTH.get();
    if depth >= MAX_DROP_DEPTH {
        POSTPONED.with_borrow_mut(|postponed| postponed.extend(values));
        return;
    }
    DEPTH.set(depth + 1);
    drop(values);
    if depth == 0 {
        while let Some(value) = POSTPONED.with_borrow_mut(Vec::pop) {
            drop(value);
        }
    }
    DEPTH.set(depth);
}

/// Remembers a map that was given a container after it was made. Every cycle runs through such a map.
pub(super) fn watch(dict: Weak<Inner>) {
    WATCHED.with_borrow_mut(|watched| {
        if watched.len() == watched.capacity() {
            watched.retain(|dict| dict.strong_count() > 0);
            watched.reserve(watched.len());
        }
        watched.push(dict);
    });
}

/// Empties, when dropped, every map of this thread that could be part of a cycle.
pub struct CycleBreaker;

impl Drop for CycleBreaker {
    fn drop(&mut self) {
        WATCHED.take().iter().for_each(Inner::clear);
    }
}
