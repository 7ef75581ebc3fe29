//! What hashes were made of. A hash does not show whether it is that of a secret, but its input does.
//!
//! Like the meter this is the thread's, so that plain functions can report to it. Unwatched, it keeps nothing.

use std::cell::RefCell;
use std::collections::BTreeMap;

/// Each hash or cipher text, and the bytes from which it was made, unless those were too many to keep.
pub type Derivations = BTreeMap<String, Option<Vec<u8>>>;

thread_local! {
    static WATCHED: RefCell<Option<Derivations>> = const { RefCell::new(None) };
}

/// Runs `work`, and adds what it derives on this thread to `known`.
pub fn watch<T>(known: &mut Derivations, work: impl FnOnce() -> T) -> T {
    /// A thread that waits may take up other work, so watches nest.
    struct Watch<'k>(&'k mut Derivations, Option<Derivations>);
    impl Drop for Watch<'_> {
        fn drop(&mut self) {
            *self.0 = WATCHED.replace(self.1.take()).unwrap_or_default();
        }
    }
    let outer = WATCHED.replace(Some(std::mem::take(known)));
    let _watch = Watch(known, outer);
    work()
}

/// Passes on a function's result, and notes its inputs if anyone is watching.
pub(crate) fn noted(inputs: &[&[u8]], output: String) -> String {
    /// A loop of hashes must not fill the memory, so after the first few only short inputs are kept.
    const MAX_KEPT_BYTES: usize = 1 << 20;
    const MAX_KEPT: usize = 256;
    WATCHED.with_borrow_mut(|watched| {
        if let Some(known) = watched.as_mut().filter(|known| !known.contains_key(&output)) {
            let bytes: usize = inputs.iter().map(|input| input.len()).sum();
            let limit = if known.len() < MAX_KEPT { MAX_KEPT_BYTES } else { MAX_KEPT_BYTES / 1024 };
            known.insert(output.clone(), (bytes <= limit).then(|| inputs.join(&b'\n')));
        }
    });
    output
}
