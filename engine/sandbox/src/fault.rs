use std::time::Duration;

use wasmtime::Trap;

use crate::guest::STACK_BYTES;

/// Why a call has no response. Each message goes on from the module's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what the variants mean")]
pub enum Fault {
    #[error("ran past its time limit of {0:?}")]
    Timeout(Duration),
    #[error("ran out of time: its caller's deadline came")]
    Deadline,
    #[error("ran out of memory: its limit is {}", size(*.0))]
    OutOfMemory(usize),
    #[error("ran out of memory for tables: their limit is {0} elements")]
    OutOfTables(usize),
    #[error("had a stack overflow: it recursed past the limit of {}", size(STACK_BYTES))]
    StackOverflow,
    #[error("returned a response that is larger than the limit of {}", size(*.0))]
    ResponseTooLarge(usize),
    #[error("gave a pointer that is out of bounds: {0} lies outside its memory")]
    WildPointer(&'static str),
    #[error("tried to {action} the file {path:?}, but a module has no access to files")]
    FileAccess { action: &'static str, path: String },
    #[error("exited with status {0} instead of returning a response")]
    Exit(u32),
    #[error("trapped: {0}")]
    Trap(String),
    #[error("cannot be run: {0}")]
    Host(String),
}

impl Fault {
    /// Whether the guest was stopped at a limit.
    pub fn is_limit(&self) -> bool {
        use Fault::*;
        matches!(
            self,
            Timeout(_) | Deadline | OutOfMemory(_) | OutOfTables(_) | StackOverflow | ResponseTooLarge(_)
        )
    }

    pub(crate) fn of(error: &wasmtime::Error) -> Self {
        match (error.downcast_ref::<Self>(), error.downcast_ref::<Trap>()) {
            (Some(fault), _) => fault.clone(),
            (_, Some(Trap::StackOverflow)) => Self::StackOverflow,
            (_, Some(Trap::UnreachableCodeReached)) => Self::Trap("it reached `unreachable`".into()),
            // Rust, C and Zig keep a second stack in their memory, and it may be the first to run out.
            (_, Some(Trap::MemoryOutOfBounds)) => {
                Self::Trap("out of bounds memory access, by a bad pointer or a stack overflow".into())
            }
            (_, Some(trap)) => Self::Trap(trap.to_string().trim_start_matches("wasm trap: ").into()),
            _ => Self::Host(format!("{error:#}")),
        }
    }
}

fn size(bytes: usize) -> String {
    match bytes.trailing_zeros() {
        20.. => format!("{} MiB", bytes >> 20),
        10.. => format!("{} KiB", bytes >> 10),
        _ => format!("{bytes} bytes"),
    }
}
