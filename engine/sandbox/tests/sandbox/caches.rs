use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use tenon_value::Diagnostic;

use crate::support::{LIMITS, host, module, sandbox};

/// Its response has the given length.
fn numbered(number: usize) -> Vec<u8> {
    module("", &format!("(i64.const {number})"))
}

fn not_again() -> Result<Vec<u8>, Diagnostic> {
    Err(Diagnostic::error("unreadable", "it was read again"))
}

/// Runs a module in a new sandbox, and checks that it is the one that ran.
fn run_cached_in(folder: &Path, number: usize) {
    let guest = sandbox(1 << 20, Some(folder.into())).load((), None, move || Ok(numbered(number)));
    assert_eq!(guest.expect("it loads").run(b"", LIMITS, &mut host(0)).response, Ok(vec![0; number]));
}

fn only_file(folder: &Path) -> PathBuf {
    let files = Vec::from_iter(folder.read_dir().expect("it is a folder").flatten().map(|file| file.path()));
    <[_; 1]>::try_from(files).expect("it has one file")[0].clone()
}

#[test]
fn a_module_is_compiled_once_whoever_asks_and_by_whatever_key() {
    let sandbox = &sandbox(1 << 20, None);
    let guests = std::thread::scope(|scope| {
        let threads =
            [0, 0, 0, 1, 1, 2].map(|key| scope.spawn(move || sandbox.load(key, None, || Ok(numbered(1)))));
        threads.map(|thread| thread.join().unwrap().unwrap())
    });
    assert!(guests.iter().all(|guest| Arc::ptr_eq(guest, &guests[0])));
    assert!(sandbox.load(1, None, not_again).is_ok());
    assert_eq!(sandbox.loaded(), 1);
}

#[test]
fn only_the_last_used_stay_in_memory() {
    let sandbox = sandbox(1, None);
    for key in [1, 2] {
        sandbox.load(key, None, move || Ok(numbered(key))).unwrap();
    }
    assert!(sandbox.load(2, None, not_again).is_ok());
    assert!(sandbox.load(1, None, not_again).is_err());
}

#[test]
fn a_failure_is_remembered_only_if_it_is_the_modules_own() {
    let sandbox = sandbox(1 << 20, None);
    assert_eq!(sandbox.load((), None, not_again).err().unwrap().code, "unreadable");
    assert_eq!(sandbox.load((), None, || Ok(vec![1])).err().unwrap().code, "invalid-module");
    assert_eq!(sandbox.load((), None, not_again).err().unwrap().code, "invalid-module");
}

#[test]
fn loading_goes_on_when_its_caller_gives_up() {
    let (sandbox, (send, module)) = (sandbox(1 << 20, None), mpsc::channel());
    let given_up = sandbox.load((), Some(Instant::now()), move || Ok(module.recv().unwrap()));
    assert_eq!(given_up.err().unwrap().code, "limit");
    send.send(numbered(1)).unwrap();
    assert!(sandbox.load((), None, not_again).is_ok());
}

#[test]
fn a_file_on_disk_is_used_only_if_it_is_whole_and_ours() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    run_cached_in(folder.path(), 1);
    run_cached_in(other.path(), 2);
    let file = only_file(folder.path());
    // A file that is written anew has another inode.
    let is_replaced = || {
        let before = fs::File::open(&file).unwrap();
        run_cached_in(folder.path(), 1);
        before.metadata().unwrap().ino() != file.metadata().unwrap().ino()
    };
    assert!(!is_replaced());

    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for content in
        [vec![], whole[..whole.len() - 1].to_vec(), flipped, fs::read(only_file(other.path())).unwrap()]
    {
        fs::write(&file, content).unwrap();
        assert!(is_replaced());
    }
    fs::set_permissions(&file, Permissions::from_mode(0o666)).unwrap();
    assert!(is_replaced());
}

#[test]
fn a_folder_that_cannot_be_written_is_no_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    run_cached_in(&file.path().join("cache"), 1);
}
