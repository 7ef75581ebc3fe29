//! A guest's time starts at the host's and moves only by what the guest does, so a run can be repeated.
//!
//! Nothing outside can change while it sleeps. So a sleep only moves its clocks and uses up its time limit,
//! and never holds a thread.

use std::time::{Duration, SystemTime};

use tenon_template::Host;
use wasmtime::{Caller, Linker, Result};

use super::errno::{BAD_DESCRIPTOR, INVALID, SUCCESS};
use super::{Errno, MAX_ITEMS, MODULE, number};
use crate::state::{Memory, State};

const REALTIME: u32 = 0;
const MONOTONIC: u32 = 1;
/// After those come the CPU time of the process and of the thread.
const LAST_CLOCK: u32 = 3;

/// How far each reading moves the clocks that are not the time of day. Go refuses a clock that reads zero.
const TICK: Duration = Duration::from_micros(1);

const SUBSCRIPTION_BYTES: u32 = 48;
const EVENT_BYTES: usize = 32;
const CLOCK_EVENT: u8 = 0;

pub fn define(linker: &mut Linker<State>) -> Result<()> {
    linker
        .func_wrap(MODULE, "clock_res_get", |caller: Caller<'_, State>, clock: u32, at: u32| {
            write_time(caller, at, |_| (clock <= LAST_CLOCK).then_some(TICK))
        })?
        .func_wrap(MODULE, "clock_time_get", |caller: Caller<'_, State>, clock: u32, _: u64, at: u32| {
            write_time(caller, at, |state| read(clock, state))
        })?
        .func_wrap(MODULE, "poll_oneoff", poll)
        .map(drop)
}

fn read(clock: u32, state: &mut State) -> Option<Duration> {
    let start = match clock {
        REALTIME => state.host.now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default(),
        MONOTONIC..=LAST_CLOCK => {
            state.clock_reads = state.clock_reads.saturating_add(1);
            TICK * state.clock_reads
        }
        _ => return None,
    };
    Some(start.saturating_add(state.slept))
}

fn write_time(
    mut caller: Caller<'_, State>,
    at: u32,
    time: impl FnOnce(&mut State) -> Option<Duration>,
) -> Result<Errno> {
    let (mut memory, state) = Memory::of(&mut caller)?;
    let Some(time) = time(state) else { return Ok(INVALID) };
    memory.write(at, &(time.as_nanos() as u64).to_le_bytes())?;
    Ok(SUCCESS)
}

fn poll(
    mut caller: Caller<'_, State>,
    subscriptions: u32,
    events: u32,
    count: u32,
    found: u32,
) -> Result<Errno> {
    if !(1..=MAX_ITEMS).contains(&count) {
        return Ok(INVALID);
    }
    let (mut memory, state) = Memory::of(&mut caller)?;
    let subscriptions =
        memory.slice(subscriptions, SUBSCRIPTION_BYTES * count)?.chunks(SUBSCRIPTION_BYTES as usize);
    let mut coming: Vec<_> = subscriptions.map(|subscription| event(subscription, state)).collect();
    let shortest = coming.iter().map(|(wait, _)| *wait).min().unwrap_or_default();
    coming.retain(|(wait, _)| *wait == shortest);
    state.slept = state.slept.saturating_add(shortest);
    state.check_time()?;
    memory.write(found, &(coming.len() as u32).to_le_bytes())?;
    memory.write(events, &Vec::from_iter(coming.into_iter().flat_map(|(_, event)| event)))?;
    Ok(SUCCESS)
}

/// The event that answers a subscription, and how long it takes to come. The standard streams are always ready.
fn event(subscription: &[u8], state: &mut State) -> (Duration, [u8; EVENT_BYTES]) {
    let (kind, subject) = (subscription[8], number(&subscription[16..20]) as u32);
    let (time, is_absolute) =
        (Duration::from_nanos(number(&subscription[24..32])), subscription[40] & 1 == 1);
    let wait = match kind {
        CLOCK_EVENT if is_absolute => read(subject, state).map(|now| time.saturating_sub(now)).ok_or(INVALID),
        CLOCK_EVENT => (subject <= LAST_CLOCK).then_some(time).ok_or(INVALID),
        _ => (subject <= 2).then_some(Duration::ZERO).ok_or(BAD_DESCRIPTOR),
    };
    let mut event = [0; EVENT_BYTES];
    event[..8].copy_from_slice(&subscription[..8]);
    (event[8], event[10]) = (wait.err().unwrap_or(SUCCESS) as u8, kind);
    (wait.unwrap_or_default(), event)
}
