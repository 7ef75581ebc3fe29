//! The imports that function-wasm adds to WASI.

use wasmtime::{Caller, Extern, Linker, Result};

use crate::state::{Memory, State};
use crate::{Fault, abi};

const MODULE: &str = "wasmfn";

/// A status of 0 tells the guest that the host did not make the request.
const REFUSAL: &str = r#"{"status":0,"error":"sandbox.egress: tenon gives modules no network access"}"#;

pub fn define(linker: &mut Linker<State>) -> Result<()> {
    linker.func_wrap(MODULE, "log", log)?.func_wrap(MODULE, "http", http).map(drop)
}

fn log(mut caller: Caller<'_, State>, _level: u32, at: u32, length: u32) -> Result<()> {
    let (mut memory, state) = Memory::of(&mut caller)?;
    state.output.record(memory.slice(at, length)?);
    Ok(())
}

fn http(mut caller: Caller<'_, State>, _at: u32, _length: u32) -> Result<u64> {
    let wild = || Fault::WildPointer("the buffer from `wasmfn_alloc`");
    let alloc = caller.get_export(abi::ALLOC).and_then(Extern::into_func).ok_or_else(wild)?;
    let at = alloc.typed::<u32, u32>(&caller)?.call(&mut caller, REFUSAL.len() as u32)?;
    Memory::of(&mut caller)?.0.write(at, REFUSAL.as_bytes()).map_err(|_| wild())?;
    Ok(abi::pack(at, REFUSAL.len() as u32))
}
