//! One call of a compiled module.

use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use tenon_template::Host;
use wasmtime::{InstancePre, Store, UpdateDeadline};

use crate::state::{Memory, State};
use crate::watchdog::Watchdog;
use crate::{Fault, abi, loads};

/// How much of the thread's stack a guest may use: twice what function-wasm allows.
pub(crate) const STACK_BYTES: usize = 1 << 20;

/// What the host needs above a guest's deepest frame.
const HOST_STACK_BYTES: usize = 512 << 10;

/// Well over what Crossplane takes by default.
const MAX_RESPONSE_BYTES: usize = 16 << 20;

/// What one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// From the start of the instance to its response.
    pub time: Duration,
    /// The size of its linear memory.
    pub memory_bytes: usize,
    /// It waits while this many calls of the same module are running.
    pub concurrency: Option<NonZero<u32>>,
}

/// What came of one call.
#[derive(Debug)]
pub struct Run {
    /// The bytes that the guest returned.
    pub response: Result<Vec<u8>, Fault>,
    /// The last lines that it printed and records that it logged. They may hold secrets.
    pub output: Vec<String>,
}

/// A module that is compiled and follows the ABI.
pub struct Guest {
    linked: InstancePre<State>,
    watchdog: Arc<Watchdog>,
    running: Mutex<u32>,
    finished: Condvar,
}

/// Counts as a running call until it is dropped.
struct Turn<'a>(&'a Guest);

impl Guest {
    pub(crate) fn new(linked: InstancePre<State>, watchdog: Arc<Watchdog>) -> Self {
        Self { linked, watchdog, running: Mutex::new(0), finished: Condvar::new() }
    }

    /// How much memory its code and data take.
    pub(crate) fn footprint(&self) -> usize {
        let image = self.linked.module().image_range();
        image.end.addr() - image.start.addr()
    }

    /// Runs a fresh instance on a request. The clock, randomness and the caller's deadline come from the host.
    pub fn run(&self, request: &[u8], limits: Limits, host: &mut dyn Host) -> Run {
        let Some(_turn) = self.wait_turn(limits.concurrency, host.deadline()) else {
            return Run { response: Err(Fault::Deadline), output: Vec::new() };
        };
        let mut store = Store::new(self.linked.module().engine(), State::new(host.fork(), limits));
        store.limiter(|state| state);
        // Guests share the engine's epoch, so an interruption may be meant for another.
        store.epoch_deadline_callback(|store| {
            Ok(store.data().check_time().map(|()| UpdateDeadline::Continue(1))?)
        });
        store.set_epoch_deadline(1);
        let stack = STACK_BYTES + HOST_STACK_BYTES;
        let response = stacker::maybe_grow(stack, 2 * stack, || self.exchange(&mut store, request));

        let state = store.into_data();
        host.join(&state.host);
        let response = response.map_err(|error| match Fault::of(&error) {
            fault @ Fault::FileAccess { .. } => fault,
            fault => state.shortage.unwrap_or(fault),
        });
        Run { response, output: state.output.finish() }
    }

    fn exchange(&self, store: &mut Store<State>, request: &[u8]) -> wasmtime::Result<Vec<u8>> {
        store.data().check_time()?;
        let _watch = store.data().deadline().map(|deadline| self.watchdog.watch(deadline)).transpose()?;
        let instance = self.linked.instantiate(&mut *store)?;
        if let Some(initialize) = instance.get_func(&mut *store, abi::INITIALIZE) {
            initialize.typed::<(), ()>(&*store)?.call(&mut *store, ())?;
        }
        let bad_buffer = Fault::WildPointer("the buffer from `wasmfn_alloc`");
        let memory = instance.get_memory(&mut *store, abi::MEMORY).ok_or_else(|| bad_buffer.clone())?;

        let length = u32::try_from(request.len())?;
        let at = instance.get_typed_func::<u32, u32>(&mut *store, abi::ALLOC)?.call(&mut *store, length)?;
        // Zero is an address like any other, unless it is how `malloc` says that it failed.
        if at == 0 && store.data().shortage.is_some() {
            return Err(bad_buffer.into());
        }
        Memory(memory.data_mut(&mut *store)).write(at, request).map_err(|_| bad_buffer)?;

        let run = instance.get_typed_func::<(u32, u32), u64>(&mut *store, abi::RUN)?;
        let (at, length) = abi::unpack(run.call(&mut *store, (at, length))?);
        let mut memory = Memory(memory.data_mut(store));
        let response = memory.slice(at, length).map_err(|_| Fault::WildPointer("its response"))?;
        if response.len() > MAX_RESPONSE_BYTES {
            return Err(Fault::ResponseTooLarge(MAX_RESPONSE_BYTES).into());
        }
        Ok(response.to_vec())
    }

    fn wait_turn(&self, concurrency: Option<NonZero<u32>>, deadline: Option<Instant>) -> Option<Turn<'_>> {
        let is_full = |running: &mut u32| concurrency.is_some_and(|most| *running >= most.get());
        *loads::wait_while(&self.running, &self.finished, deadline, is_full)? += 1;
        Some(Turn(self))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *loads::lock(&self.0.running) -= 1;
        self.0.finished.notify_all();
    }
}
