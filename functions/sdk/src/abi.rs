//! The exports of function-wasm's guest ABI v1.
//!
//! An instance serves one request and is then dropped, so the buffers that cross the boundary are never freed.

use crate::{Function, Request, log, respond};

/// Makes a [`Function`](crate::Function) the one that the module runs.
#[macro_export]
macro_rules! export {
    ($function:path) => {
        #[cfg(not(target_family = "wasm"))]
        const _: $crate::Function = $function;

        #[cfg(target_family = "wasm")]
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn wasmfn_alloc(size: usize) -> *mut u8 {
                $crate::abi::allocate(size)
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn wasmfn_run(address: *const u8, length: usize) -> u64 {
                // SAFETY: the host has filled this buffer, which it got from `wasmfn_alloc`.
                $crate::abi::run($function, unsafe { ::core::slice::from_raw_parts(address, length) })
            }
        };
    };
}

pub fn allocate(size: usize) -> *mut u8 {
    std::mem::ManuallyDrop::new(Vec::with_capacity(size)).as_mut_ptr()
}

/// Gives the response's address and length, packed.
pub fn run(function: Function, request: &'static [u8]) -> u64 {
    // The trap that follows a panic carries no message.
    std::panic::set_hook(Box::new(|panic| log::info(&panic.to_string(), &[])));
    let request = Request::decode(request);
    let response = respond(function, &request);
    let bytes = response.encode().leak();
    std::mem::forget((request, response));
    (bytes.as_ptr() as u64) << 32 | bytes.len() as u64
}
