//! All of WASI preview 1, for a process that has nothing: one argument, no variables, no files and no sockets.

mod files;
mod time;

use tenon_template::Host;
use wasmtime::{Caller, Linker, Result};

use crate::Fault;
use crate::state::{Memory, State};

const MODULE: &str = "wasi_snapshot_preview1";

/// The program's name, as function-wasm gives it.
const ARGUMENT: &[u8] = b"function\0";

/// How many buffers or subscriptions one call may name.
const MAX_ITEMS: u32 = 1024;

type Errno = u32;

mod errno {
    pub const SUCCESS: u32 = 0;
    pub const BAD_DESCRIPTOR: u32 = 8;
    pub const INVALID: u32 = 28;
    pub const NO_ENTRY: u32 = 44;
    pub const NOT_A_SOCKET: u32 = 57;
    pub const NOT_SUPPORTED: u32 = 58;
    pub const NOT_SEEKABLE: u32 = 70;
}

pub fn define(linker: &mut Linker<State>) -> Result<()> {
    files::define(linker)?;
    time::define(linker)?;
    linker
        .func_wrap(MODULE, "args_sizes_get", |caller: Caller<'_, State>, count: u32, size: u32| {
            write_sizes(caller, [(count, 1), (size, ARGUMENT.len() as u32)])
        })?
        .func_wrap(MODULE, "args_get", args_get)?
        .func_wrap(MODULE, "environ_sizes_get", |caller: Caller<'_, State>, count: u32, size: u32| {
            write_sizes(caller, [(count, 0), (size, 0)])
        })?
        .func_wrap(MODULE, "environ_get", |_: u32, _: u32| errno::SUCCESS)?
        .func_wrap(MODULE, "random_get", random_get)?
        .func_wrap(MODULE, "sched_yield", || errno::SUCCESS)?
        .func_wrap(MODULE, "proc_raise", |_: u32| errno::NOT_SUPPORTED)?
        .func_wrap(MODULE, "proc_exit", |status: u32| -> Result<()> { Err(Fault::Exit(status).into()) })
        .map(drop)
}

fn write_sizes(mut caller: Caller<'_, State>, sizes: [(u32, u32); 2]) -> Result<Errno> {
    let (mut memory, _) = Memory::of(&mut caller)?;
    sizes.into_iter().try_for_each(|(at, size)| memory.write(at, &size.to_le_bytes()))?;
    Ok(errno::SUCCESS)
}

fn args_get(mut caller: Caller<'_, State>, pointers: u32, text: u32) -> Result<Errno> {
    let (mut memory, _) = Memory::of(&mut caller)?;
    memory.write(pointers, &text.to_le_bytes())?;
    memory.write(text, ARGUMENT)?;
    Ok(errno::SUCCESS)
}

fn random_get(mut caller: Caller<'_, State>, at: u32, length: u32) -> Result<Errno> {
    let (mut memory, state) = Memory::of(&mut caller)?;
    for chunk in memory.slice(at, length)?.chunks_mut(64 << 10) {
        state.check_time()?;
        state.host.fill_random(chunk);
    }
    Ok(errno::SUCCESS)
}

/// A little-endian number.
fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}
