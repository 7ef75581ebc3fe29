//! All that the host keeps of one call.

use std::time::{Duration, Instant};

use tenon_template::{Host, SeededHost};
use wasmtime::{Caller, Extern, ResourceLimiter};

use crate::output::Output;
use crate::{Fault, Limits};

/// A Go guest of 80 MB has about a tenth of this.
const MAX_TABLE_ELEMENTS: usize = 1 << 20;
const MAX_TABLES: usize = 16;

/// An allocator may try smaller sizes after a refusal, but not for ever.
const MAX_REFUSALS: u32 = 64;

/// How long before its caller's deadline a guest is stopped, so that the caller still learns why.
pub const TIME_TO_ANSWER: Duration = Duration::from_millis(50);

pub struct State {
    pub host: SeededHost,
    pub output: Output,
    /// How long the guest believes that it has slept.
    pub slept: Duration,
    pub clock_reads: u32,
    /// What the guest was last refused. It is the likely cause of whatever goes wrong afterwards.
    pub shortage: Option<Fault>,
    refusals: u32,
    table_elements: usize,
    limits: Limits,
    started: Instant,
}

impl State {
    pub fn new(host: SeededHost, limits: Limits) -> Self {
        Self {
            host,
            output: Output::default(),
            slept: Duration::ZERO,
            clock_reads: 0,
            shortage: None,
            refusals: 0,
            table_elements: 0,
            limits,
            started: Instant::now(),
        }
    }

    /// When the guest must be stopped. Sleep counts against its own limit only, since it takes no real time.
    pub fn deadline(&self) -> Option<Instant> {
        let own = self.started.checked_add(self.limits.time.saturating_sub(self.slept));
        own.into_iter().chain(self.callers_deadline()).min()
    }

    pub fn check_time(&self) -> Result<(), Fault> {
        if self.started.elapsed().saturating_add(self.slept) >= self.limits.time {
            return Err(Fault::Timeout(self.limits.time));
        }
        if self.callers_deadline().is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Fault::Deadline);
        }
        Ok(())
    }

    fn callers_deadline(&self) -> Option<Instant> {
        self.host.deadline().map(|deadline| deadline.checked_sub(TIME_TO_ANSWER).unwrap_or(deadline))
    }

    fn refuse(&mut self, shortage: Fault) -> wasmtime::Result<bool> {
        self.refusals += 1;
        self.shortage = Some(shortage.clone());
        if self.refusals > MAX_REFUSALS { Err(shortage.into()) } else { Ok(false) }
    }
}

impl ResourceLimiter for State {
    fn memory_growing(
        &mut self,
        _: usize,
        desired: usize,
        own_maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let limit = self.limits.memory_bytes.min(own_maximum.unwrap_or(usize::MAX));
        if desired > limit { self.refuse(Fault::OutOfMemory(limit)) } else { Ok(true) }
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let total = self.table_elements.saturating_add(desired - current);
        if total > MAX_TABLE_ELEMENTS {
            return self.refuse(Fault::OutOfTables(MAX_TABLE_ELEMENTS));
        }
        self.table_elements = total;
        Ok(true)
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }
}

/// A guest's memory, in which every access is checked.
pub struct Memory<'a>(pub &'a mut [u8]);

impl<'a> Memory<'a> {
    const ARGUMENT: Fault = Fault::WildPointer("an argument of a call to the host");

    /// The memory and the state of the guest that is calling the host.
    pub fn of(caller: &'a mut Caller<'_, State>) -> Result<(Self, &'a mut State), Fault> {
        caller.data().check_time()?;
        let memory = caller.get_export(crate::abi::MEMORY).and_then(Extern::into_memory);
        let (bytes, state) = memory.ok_or(Self::ARGUMENT)?.data_and_store_mut(caller);
        Ok((Self(bytes), state))
    }

    pub fn slice(&mut self, at: u32, length: u32) -> Result<&mut [u8], Fault> {
        let rest = self.0.get_mut(at as usize..);
        rest.and_then(|rest| rest.get_mut(..length as usize)).ok_or(Self::ARGUMENT)
    }

    pub fn write(&mut self, at: u32, bytes: &[u8]) -> Result<(), Fault> {
        let length = u32::try_from(bytes.len()).map_err(|_| Self::ARGUMENT)?;
        self.slice(at, length).map(|place| place.copy_from_slice(bytes))
    }
}
