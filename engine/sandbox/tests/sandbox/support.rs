use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tenon_sandbox::{Fault, Guest, Limits, Run, Sandbox, Settings};
use tenon_template::SeededHost;
use tenon_value::Diagnostic;

pub const LIMITS: Limits = Limits { time: Duration::from_mins(1), memory_bytes: 32 << 20, concurrency: None };

/// The host's time, in seconds.
pub const NOW: u64 = 1_000;

/// A module with one page of memory, which takes its request at 4096. The items come first, so they may be imports.
pub fn module(items: &str, run: &str) -> Vec<u8> {
    let text = format!(
        r#"(module {items} (memory (export "memory") 1)
            (func $alloc (export "wasmfn_alloc") (param i32) (result i32) (i32.const 4096))
            (func $run (export "wasmfn_run") (param $at i32) (param $length i32) (result i64) {run}))"#
    );
    wat::parse_str(text).expect("it is well formed")
}

/// Imports a function of WASI that returns an error number.
pub fn wasi(name: &str, parameters: &str) -> String {
    format!(r#"(import "wasi_snapshot_preview1" "{name}" (func ${name} (param {parameters}) (result i32)))"#)
}

pub fn sandbox<K: PartialEq>(cache_bytes: usize, folder: Option<PathBuf>) -> Sandbox<K> {
    Sandbox::new(Settings { cache_bytes, folder, threads: None })
}

pub fn load(wasm: Vec<u8>) -> Result<Arc<Guest>, Diagnostic> {
    sandbox(1 << 20, None).load((), None, || Ok(wasm))
}

pub fn host(seed: u8) -> SeededHost {
    SeededHost::new(SystemTime::UNIX_EPOCH + Duration::from_secs(NOW), [seed; 32], None)
}

pub fn run_within(limits: Limits, items: &str, run: &str) -> Run {
    load(module(items, run)).expect("it loads").run(b"request", limits, &mut host(0))
}

pub fn response(items: &str, run: &str) -> Result<Vec<u8>, Fault> {
    run_within(LIMITS, items, run).response
}
