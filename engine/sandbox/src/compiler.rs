//! Makes a guest of a module's bytes, once for each digest.

use std::collections::HashMap;
use std::fmt::Display;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};

use sha2::{Digest, Sha256};
use tenon_value::Diagnostic;
use wasmtime::{Config, Engine, Linker, Module};

use crate::disk::Disk;
use crate::guest::STACK_BYTES;
use crate::loads::lock;
use crate::state::State;
use crate::watchdog::Watchdog;
use crate::{Guest, Settings, abi};

/// Compiling takes many times a module's size in memory, so those that are larger than this take turns.
const LARGE_BYTES: usize = 4 << 20;

/// Locked while its module is compiled.
type Slot = Arc<Mutex<Weak<Guest>>>;

pub struct Compiler {
    engine: Engine,
    linker: Linker<State>,
    watchdog: Arc<Watchdog>,
    /// To rayon, zero means one for each core.
    threads: usize,
    disk: Option<Disk>,
    by_digest: Mutex<HashMap<[u8; 32], Slot>>,
    large: Mutex<()>,
    count: AtomicUsize,
}

impl Compiler {
    /// The code of the errors that are the module's own.
    pub const INVALID: &str = "invalid-module";

    pub fn new(settings: &Settings) -> Result<Self, Diagnostic> {
        let mut config = Config::new();
        config
            .epoch_interruption(true)
            .max_wasm_stack(STACK_BYTES)
            .wasm_multi_memory(false)
            .wasm_memory64(false);
        // A laptop and a cluster must compute the same, whatever their processors.
        config.cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
        // No message shows a backtrace, and the tables for one are a large part of a compiled module.
        config.wasm_backtrace_max_frames(None).generate_address_map(false);
        let engine = Engine::new(&config).map_err(cannot_compile)?;
        Ok(Self {
            linker: abi::linker(&engine).map_err(cannot_compile)?,
            watchdog: Watchdog::new(engine.clone()),
            threads: settings.threads.map_or(0, NonZero::get),
            disk: settings.folder.clone().map(|folder| Disk::new(folder, &engine)),
            by_digest: Mutex::default(),
            large: Mutex::default(),
            count: AtomicUsize::new(0),
            engine,
        })
    }

    pub fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    pub fn guest(&self, wasm: &[u8]) -> Result<Arc<Guest>, Diagnostic> {
        check_header(wasm)?;
        let digest = Sha256::digest(wasm).into();
        let slot = self.slot(digest);
        let mut slot = lock(&slot);
        if let Some(guest) = slot.upgrade() {
            return Ok(guest);
        }
        let stored = self.disk.as_ref().and_then(|disk| disk.read(&digest, &self.engine));
        let module = stored.map_or_else(|| self.compile(wasm, &digest), Ok)?;
        let linked = abi::link(&module, &self.linker).map_err(|problem| {
            invalid(format!("it does not follow function-wasm's guest ABI v1: {problem}"))
        })?;
        let guest = Arc::new(Guest::new(linked, Arc::clone(&self.watchdog)));
        *slot = Arc::downgrade(&guest);
        self.count.fetch_add(1, Ordering::Relaxed);
        Ok(guest)
    }

    fn slot(&self, digest: [u8; 32]) -> Slot {
        let mut slots = lock(&self.by_digest);
        slots.retain(|_, slot| Arc::strong_count(slot) > 1 || lock(slot).strong_count() > 0);
        Arc::clone(slots.entry(digest).or_default())
    }

    fn compile(&self, wasm: &[u8], digest: &[u8; 32]) -> Result<Module, Diagnostic> {
        let _turn = (wasm.len() > LARGE_BYTES).then(|| lock(&self.large));
        // Not the global pool: all of its threads may be waiting for this very module.
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .thread_name(|_| "compiler".into())
            .build();
        let module = pool.map_err(cannot_compile)?.install(|| Module::from_binary(&self.engine, wasm));
        let module = module
            .map_err(|error| invalid(format!("it is not valid WebAssembly: {}", error.root_cause())))?;
        if let Some(disk) = &self.disk {
            // The cache only saves time, and a pod's file system may well be read-only.
            _ = disk.write(digest, &module);
        }
        Ok(module)
    }
}

/// The parser's own message would quote the first bytes of a file that may be anything.
fn check_header(wasm: &[u8]) -> Result<(), Diagnostic> {
    match wasm {
        [0, b'a', b's', b'm', _, _, 1, 0, ..] => {
            Err(invalid("it is a component, not a core module".into()).help("build it for WASI preview 1"))
        }
        [0, b'a', b's', b'm', ..] => Ok(()),
        _ => Err(invalid("it is not a WebAssembly binary".into())),
    }
}

fn invalid(problem: String) -> Diagnostic {
    Diagnostic::error(Compiler::INVALID, problem)
}

pub fn cannot_compile(cause: impl Display) -> Diagnostic {
    Diagnostic::error("module-failed", format!("it cannot be compiled here: {cause}"))
}
