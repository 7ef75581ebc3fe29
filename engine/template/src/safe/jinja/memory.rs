//! Reports what minijinja's values take to the [`meter`].
//!
//! They do not say when they are dropped. So a large one is kept here too, and counts until nobody else holds
//! it; a small one that goes into a list or map counts for the rest of the session.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use tenon_value::List;

use crate::limits::Limit;
use crate::meter::{self, Held};
use crate::safe::output::Output;

const LARGE_BYTES: usize = 256;
const BYTES_BETWEEN_SWEEPS: usize = 1 << 20;

#[derive(Default)]
struct Ledger {
    large: Vec<(Large, Held)>,
    small: Held,
    since_sweep: usize,
}

enum Large {
    Text(Arc<str>),
    List(List),
    Fragment(Arc<Output>),
}

thread_local! {
    static LEDGER: RefCell<Ledger> = RefCell::default();
    /// A limit that was passed where no error could be returned.
    static PASSED: Cell<Option<Limit>> = const { Cell::new(None) };
}

/// A session's use of this thread's ledger.
pub struct Account(());

impl Account {
    pub fn open() -> Self {
        PASSED.set(None);
        Self(())
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        LEDGER.take();
    }
}

/// Counts work. Once this has failed it always does.
pub fn work(steps: usize) -> Result<(), Limit> {
    PASSED.get().map_or_else(|| remember(meter::work(steps)), Err)
}

fn remember(outcome: Result<(), Limit>) -> Result<(), Limit> {
    outcome.inspect_err(|limit| PASSED.set(Some(*limit)))
}

/// Counts memory for the rest of the session.
pub fn charge(bytes: usize) -> Result<(), Limit> {
    LEDGER.with_borrow_mut(|ledger| ledger.make_room(bytes).map(|()| ledger.small.add(bytes)))
}

/// Fails if a list of this length may not be made.
pub fn allow_list(length: usize) -> Result<(), Limit> {
    LEDGER.with_borrow_mut(|ledger| ledger.make_room(length.saturating_mul(size_of::<minijinja::Value>())))
}

/// Counts a string that has just been made.
pub fn count_text(value: &minijinja::Value) -> Result<(), Limit> {
    let bytes = value.as_str().map_or(0, str::len);
    if bytes < LARGE_BYTES {
        return Ok(());
    }
    remember(meter::allow_text(bytes))?;
    value.to_str().map_or(Ok(()), |text| keep(Large::Text(text), bytes))
}

/// Counts a list that has just been made, without what its items hold.
pub fn count_list(list: &List) -> Result<(), Limit> {
    let bytes = 16 + list.capacity() * size_of::<tenon_value::Value>();
    if bytes < LARGE_BYTES { charge(bytes) } else { keep(Large::List(list.clone()), bytes) }
}

pub fn count_fragment(output: &Arc<Output>) -> Result<(), Limit> {
    keep(Large::Fragment(output.clone()), output.footprint())
}

fn keep(value: Large, bytes: usize) -> Result<(), Limit> {
    LEDGER.with_borrow_mut(|ledger| {
        ledger.make_room(bytes).map(|()| ledger.large.push((value, Held::new(bytes))))
    })
}

impl Ledger {
    fn make_room(&mut self, bytes: usize) -> Result<(), Limit> {
        self.since_sweep = self.since_sweep.saturating_add(bytes);
        if self.since_sweep > BYTES_BETWEEN_SWEEPS {
            self.since_sweep = 0;
            meter::count(self.large.len() / 8);
            self.large.retain_mut(|(value, _)| match value {
                Large::Text(text) => Arc::strong_count(text) > 1,
                Large::List(list) => !list.is_unique(),
                Large::Fragment(output) => Arc::strong_count(output) > 1,
            });
        }
        remember(meter::allow_memory(bytes))
    }
}
