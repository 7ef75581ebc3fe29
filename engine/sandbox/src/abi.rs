//! What a module must export, and what it may import.

use wasmtime::{Engine, ExternType, FuncType, InstancePre, Linker, Module, ValType};

use crate::state::State;
use crate::{wasi, wasmfn};

pub const MEMORY: &str = "memory";
pub const INITIALIZE: &str = "_initialize";
pub const ALLOC: &str = "wasmfn_alloc";
pub const RUN: &str = "wasmfn_run";

pub fn linker(engine: &Engine) -> wasmtime::Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    wasi::define(&mut linker)?;
    wasmfn::define(&mut linker)?;
    Ok(linker)
}

/// Readies a module to be instantiated, or says how it departs from the ABI.
pub fn link(module: &Module, linker: &Linker<State>) -> Result<InstancePre<State>, String> {
    use ValType::{I32, I64};
    if !matches!(module.get_export(MEMORY), Some(ExternType::Memory(_))) {
        return Err(format!("it does not export its memory as `{MEMORY}`"));
    }
    let functions: [(_, &[_], &[_], _); 3] = [
        (ALLOC, &[I32], &[I32], "(i32) -> i32"),
        (RUN, &[I32, I32], &[I64], "(i32, i32) -> i64"),
        (INITIALIZE, &[], &[], "() -> ()"),
    ];
    for (name, parameters, results, written) in functions {
        let wanted = FuncType::new(module.engine(), parameters.to_vec(), results.to_vec());
        match module.get_export(name) {
            Some(ExternType::Func(found)) if found.matches(&wanted) => {}
            None if name == INITIALIZE => {}
            None => return Err(format!("it does not export `{name}`")),
            Some(_) => return Err(format!("its export `{name}` is not a function of the type {written}")),
        }
    }
    linker.instantiate_pre(module).map_err(|error| format!("{error:#}"))
}

/// An address and a length, as the ABI returns them.
pub fn pack(at: u32, length: u32) -> u64 {
    u64::from(at) << 32 | u64::from(length)
}

pub fn unpack(packed: u64) -> (u32, u32) {
    ((packed >> 32) as u32, packed as u32)
}
