//! The guests that are in memory, or on their way there.
//!
//! A module is fetched and compiled on a thread of its own. A call waits for that until its deadline and no longer,
//! and the work goes on without it, for the next call to find.

use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use tenon_value::Diagnostic;

use crate::Guest;
use crate::compiler::{Compiler, cannot_compile};
use crate::state::TIME_TO_ANSWER;

/// Each may hold a file descriptor.
const MAX_GUESTS: usize = 256;

type Loaded = Result<Arc<Guest>, Diagnostic>;

/// What compiling and keeping modules may use.
#[derive(Clone, Debug)]
pub struct Settings {
    /// About how much memory the compiled modules may take together.
    pub cache_bytes: usize,
    /// Where more of them are kept, if it can be written.
    pub folder: Option<PathBuf>,
    /// How many threads compile one module. With none, one for each core.
    pub threads: Option<NonZero<usize>>,
}

/// Compiles modules and keeps them, each under a key that stands for its content. Threads share one.
///
/// It costs nothing until the first module is loaded.
pub struct Sandbox<K> {
    /// The one that was used last comes last.
    loads: Mutex<Vec<(K, Arc<Load>)>>,
    settings: Settings,
    compiler: OnceLock<Result<Arc<Compiler>, Diagnostic>>,
}

#[derive(Default)]
struct Load {
    outcome: Mutex<Option<Loaded>>,
    finished: Condvar,
}

impl<K: PartialEq> Sandbox<K> {
    /// One with no modules yet.
    pub fn new(settings: Settings) -> Self {
        Self { loads: Mutex::default(), settings, compiler: OnceLock::new() }
    }

    /// The guest of a key. `read` gives its module, and is called only if that is neither here nor on its way.
    ///
    /// An error is remembered only if its code is `invalid-module`.
    pub fn load(
        &self,
        key: K,
        deadline: Option<Instant>,
        read: impl FnOnce() -> Result<Vec<u8>, Diagnostic> + Send + 'static,
    ) -> Loaded {
        let mut loads = lock(&self.loads);
        let known = loads.iter().rposition(|(known, _)| *known == key).map(|place| loads.remove(place).1);
        let known = known.filter(|load| !load.may_be_retried());
        let is_new = known.is_none();
        let load = known.map_or_else(|| self.start(read), Ok)?;
        loads.push((key, Arc::clone(&load)));
        drop(loads);

        let outcome = wait_while(&load.outcome, &load.finished, deadline, |outcome| outcome.is_none());
        let guest = outcome.and_then(|outcome| outcome.clone());
        if is_new {
            self.evict();
        }
        guest.unwrap_or_else(|| {
            Err(Diagnostic::error("limit", "it was still being fetched or compiled at the caller's deadline")
                .help("that goes on, and a later call will find it ready"))
        })
    }

    /// How many modules have been compiled, or taken from the disk.
    pub fn loaded(&self) -> usize {
        self.compiler.get().and_then(|compiler| compiler.as_ref().ok()).map_or(0, |compiler| compiler.count())
    }

    fn start(
        &self,
        read: impl FnOnce() -> Result<Vec<u8>, Diagnostic> + Send + 'static,
    ) -> Result<Arc<Load>, Diagnostic> {
        let compiler = self.compiler.get_or_init(|| Compiler::new(&self.settings).map(Arc::new)).clone()?;
        let load = Arc::new(Load::default());
        let shared = Arc::clone(&load);
        let work = move || {
            let guest = catch_unwind(AssertUnwindSafe(|| compiler.guest(&read()?)));
            *lock(&shared.outcome) = Some(guest.unwrap_or_else(|_| Err(cannot_compile("tenon has a bug"))));
            shared.finished.notify_all();
        };
        std::thread::Builder::new().name("loader".into()).spawn(work).map_err(cannot_compile)?;
        Ok(load)
    }

    /// Drops those that were used longest ago. The last one stays, however large it is.
    fn evict(&self) {
        let footprint = |load: &Load| match &*lock(&load.outcome) {
            Some(Ok(guest)) => guest.footprint(),
            _ => 0,
        };
        let mut loads = lock(&self.loads);
        let mut bytes: usize = loads.iter().map(|(_, load)| footprint(load)).sum();
        while loads.len() > MAX_GUESTS || (loads.len() > 1 && bytes > self.settings.cache_bytes) {
            bytes = bytes.saturating_sub(footprint(&loads.remove(0).1));
        }
    }
}

impl Load {
    /// Whether it failed for a reason that is not the module's own, and so may pass.
    fn may_be_retried(&self) -> bool {
        matches!(&*lock(&self.outcome), Some(Err(error)) if error.code != Compiler::INVALID)
    }
}

/// No lock of this crate guards anything that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for a condition to end, while there is time left to answer a caller.
pub(crate) fn wait_while<'a, T>(
    mutex: &'a Mutex<T>,
    changed: &Condvar,
    deadline: Option<Instant>,
    condition: impl FnMut(&mut T) -> bool,
) -> Option<MutexGuard<'a, T>> {
    let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
    let waited = changed.wait_timeout_while(lock(mutex), left.saturating_sub(TIME_TO_ANSWER), condition);
    let (guard, waited) = waited.unwrap_or_else(PoisonError::into_inner);
    (!waited.timed_out()).then_some(guard)
}
