//! Interrupts guests whose time is up.
//!
//! Its thread sleeps until the earliest deadline, and ends when it finds none. A call that ends in time, as nearly
//! all do, costs two uncontended locks and wakes nothing.

use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use wasmtime::Engine;

/// An interruption can be missed by a guest that is just handling another's, so it is repeated.
const REPEAT: Duration = Duration::from_millis(5);

pub struct Watchdog {
    engine: Engine,
    schedule: Mutex<Schedule>,
    changed: Condvar,
}

#[derive(Default)]
struct Schedule {
    deadlines: Vec<Instant>,
    /// When the thread next looks, if there is a thread.
    wakes_at: Option<Instant>,
}

/// A deadline that is watched until this is dropped.
pub struct Watch<'a>(&'a Watchdog, Instant);

impl Watchdog {
    pub fn new(engine: Engine) -> Arc<Self> {
        Arc::new(Self { engine, schedule: Mutex::default(), changed: Condvar::new() })
    }

    pub fn watch(self: &Arc<Self>, deadline: Instant) -> io::Result<Watch<'_>> {
        let mut schedule = self.schedule();
        if schedule.wakes_at.is_none() {
            let watchdog = Arc::clone(self);
            std::thread::Builder::new().name("watchdog".into()).spawn(move || watchdog.run())?;
        }
        if schedule.wakes_at.is_none_or(|wakes_at| deadline < wakes_at) {
            schedule.wakes_at = Some(deadline);
            self.changed.notify_one();
        }
        schedule.deadlines.push(deadline);
        Ok(Watch(self, deadline))
    }

    fn run(&self) {
        let mut schedule = self.schedule();
        loop {
            let now = Instant::now();
            // It stays until the time that it was woken for, or each call would start a thread.
            let planned = schedule.wakes_at.filter(|&wakes_at| wakes_at > now);
            let Some(mut next) = schedule.deadlines.iter().copied().chain(planned).min() else { break };
            if next <= now {
                self.engine.increment_epoch();
                next = now + REPEAT;
            }
            schedule.wakes_at = Some(next);
            schedule =
                self.changed.wait_timeout(schedule, next - now).unwrap_or_else(PoisonError::into_inner).0;
        }
        schedule.wakes_at = None;
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        crate::loads::lock(&self.schedule)
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let deadlines = &mut self.0.schedule().deadlines;
        if let Some(place) = deadlines.iter().position(|&deadline| deadline == self.1) {
            deadlines.swap_remove(place);
        }
    }
}
