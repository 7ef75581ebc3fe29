//! Four descriptors: an empty standard input, the two outputs, and a root folder with nothing behind it.
//!
//! With no folder at all, libc and Rust would fail an `open` by themselves, and the host could not say what
//! the guest had tried.

use wasmtime::{Caller, FuncType, Linker, Result, Val, ValType};

use super::errno::{BAD_DESCRIPTOR, INVALID, NO_ENTRY, NOT_A_SOCKET, NOT_SEEKABLE, NOT_SUPPORTED, SUCCESS};
use super::{Errno, MAX_ITEMS, MODULE, number};
use crate::Fault;
use crate::state::{Memory, State};

const STDIN: u32 = 0;
const STDOUT: u32 = 1;
const STDERR: u32 = 2;
const ROOT: u32 = 3;
const ROOT_NAME: &[u8] = b"/";

const MAX_PATH_BYTES: u32 = 4096;

/// Calls that always give the same answer, with their parameters: `i` is an i32, and `I` an i64.
const FIXED: [(&str, &str, Errno); 22] = [
    ("fd_advise", "iIIi", BAD_DESCRIPTOR),
    ("fd_allocate", "iII", BAD_DESCRIPTOR),
    ("fd_close", "i", SUCCESS),
    ("fd_datasync", "i", BAD_DESCRIPTOR),
    ("fd_fdstat_set_flags", "ii", NOT_SUPPORTED),
    ("fd_fdstat_set_rights", "iII", NOT_SUPPORTED),
    ("fd_filestat_set_size", "iI", BAD_DESCRIPTOR),
    ("fd_filestat_set_times", "iIIi", BAD_DESCRIPTOR),
    ("fd_pread", "iiiIi", NOT_SEEKABLE),
    ("fd_pwrite", "iiiIi", NOT_SEEKABLE),
    ("fd_readdir", "iiiIi", BAD_DESCRIPTOR),
    ("fd_renumber", "ii", NOT_SUPPORTED),
    ("fd_seek", "iIii", NOT_SEEKABLE),
    ("fd_sync", "i", BAD_DESCRIPTOR),
    ("fd_tell", "ii", NOT_SEEKABLE),
    ("path_filestat_get", "iiiii", NO_ENTRY),
    ("path_filestat_set_times", "iiiiIIi", NO_ENTRY),
    ("path_readlink", "iiiiii", NO_ENTRY),
    ("sock_accept", "iii", NOT_A_SOCKET),
    ("sock_recv", "iiiiii", NOT_A_SOCKET),
    ("sock_send", "iiiii", NOT_A_SOCKET),
    ("sock_shutdown", "ii", NOT_A_SOCKET),
];

/// Calls that end the guest, with their parameters, the place of the path among those, and what they would do.
const FORBIDDEN: [(&str, &str, usize, &str); 7] = [
    ("path_open", "iiiiiIIii", 2, "open"),
    ("path_create_directory", "iii", 1, "create"),
    ("path_link", "iiiiiii", 5, "create"),
    ("path_symlink", "iiiii", 3, "create"),
    ("path_rename", "iiiiii", 1, "rename"),
    ("path_remove_directory", "iii", 1, "remove"),
    ("path_unlink_file", "iii", 1, "remove"),
];

pub fn define(linker: &mut Linker<State>) -> Result<()> {
    let engine = linker.engine().clone();
    let signature = |parameters: &str| {
        let parameters =
            parameters.chars().map(|letter| if letter == 'I' { ValType::I64 } else { ValType::I32 });
        FuncType::new(&engine, parameters, [ValType::I32])
    };
    for (name, parameters, errno) in FIXED {
        linker.func_new(MODULE, name, signature(parameters), move |_, _, results| {
            results.fill(Val::I32(errno as i32));
            Ok(())
        })?;
    }
    for (name, parameters, place, action) in FORBIDDEN {
        linker.func_new(MODULE, name, signature(parameters), move |caller, arguments, _| {
            let [at, length] = [place, place + 1].map(|place| arguments[place].unwrap_i32() as u32);
            Err(Fault::FileAccess { action, path: path(caller, at, length).unwrap_or_default() }.into())
        })?;
    }
    linker
        .func_wrap(MODULE, "fd_write", write)?
        .func_wrap(MODULE, "fd_read", |caller: Caller<'_, State>, fd: u32, _: u32, _: u32, read: u32| {
            answer(caller, read, (fd == STDIN).then_some(&[0; 4]))
        })?
        .func_wrap(MODULE, "fd_fdstat_get", |caller: Caller<'_, State>, fd: u32, at: u32| {
            // Its type, its flags, and all rights for itself and for what it opens.
            let stat =
                |kind: u8| [u64::from(kind), u64::MAX >> 34, u64::MAX >> 34].map(u64::to_le_bytes).concat();
            answer(caller, at, file_type(fd).map(stat).as_deref())
        })?
        .func_wrap(MODULE, "fd_filestat_get", |caller: Caller<'_, State>, fd: u32, at: u32| {
            let stat = |kind: u8| [0, 0, u64::from(kind), 1, 0, 0, 0, 0].map(u64::to_le_bytes).concat();
            answer(caller, at, file_type(fd).map(stat).as_deref())
        })?
        .func_wrap(MODULE, "fd_prestat_get", |caller: Caller<'_, State>, fd: u32, at: u32| {
            answer(caller, at, (fd == ROOT).then_some(&[0, 0, 0, 0, ROOT_NAME.len() as u8, 0, 0, 0]))
        })?
        .func_wrap(MODULE, "fd_prestat_dir_name", |caller: Caller<'_, State>, fd: u32, at: u32, room: u32| {
            answer(caller, at, (fd == ROOT && room as usize >= ROOT_NAME.len()).then_some(ROOT_NAME))
        })
        .map(drop)
}

fn file_type(fd: u32) -> Option<u8> {
    const UNKNOWN: u8 = 0;
    const DIRECTORY: u8 = 3;
    (fd <= ROOT).then_some(if fd == ROOT { DIRECTORY } else { UNKNOWN })
}

fn answer(mut caller: Caller<'_, State>, at: u32, bytes: Option<&[u8]>) -> Result<Errno> {
    let Some(bytes) = bytes else { return Ok(BAD_DESCRIPTOR) };
    Memory::of(&mut caller)?.0.write(at, bytes)?;
    Ok(SUCCESS)
}

/// A path as seen from the root. One that is too long is left out, since a cut could defeat redaction.
fn path(mut caller: Caller<'_, State>, at: u32, length: u32) -> Option<String> {
    let (mut memory, _) = Memory::of(&mut caller).ok().filter(|_| length <= MAX_PATH_BYTES)?;
    let path = String::from_utf8_lossy(memory.slice(at, length).ok()?);
    Some(if path.starts_with('/') { path.into() } else { format!("/{path}") })
}

fn write(mut caller: Caller<'_, State>, fd: u32, buffers: u32, count: u32, written: u32) -> Result<Errno> {
    if ![STDOUT, STDERR].contains(&fd) {
        return Ok(BAD_DESCRIPTOR);
    }
    if count > MAX_ITEMS {
        return Ok(INVALID);
    }
    let ((mut memory, state), mut total) = (Memory::of(&mut caller)?, 0u32);
    let buffers = memory.slice(buffers, 8 * count)?.to_vec();
    for buffer in buffers.chunks(8) {
        let (at, length) = (number(&buffer[..4]) as u32, number(&buffer[4..]) as u32);
        state.check_time()?;
        state.output.print(memory.slice(at, length)?);
        total = total.saturating_add(length);
    }
    memory.write(written, &total.to_le_bytes())?;
    Ok(SUCCESS)
}
