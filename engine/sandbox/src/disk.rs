//! Compiled modules on disk.
//!
//! These files are machine code, which runs unchecked. So one is used only if nobody but this user or root could
//! have written it, and if its seal shows it to be whole and made of the right module by an engine like this one.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::SystemTime;

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use wasmtime::{Engine, Module};

/// Past this the files that were used longest ago are removed.
const MAX_BYTES: u64 = 2 << 30;

pub struct Disk {
    folder: PathBuf,
    /// Stands for wasmtime's version, its settings and the processor.
    engine: u64,
}

impl Disk {
    pub fn new(folder: PathBuf, engine: &Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { folder, engine: hasher.finish() }
    }

    #[expect(unsafe_code, reason = "wasmtime cannot check machine code, so its caller must vouch for it")]
    pub fn read(&self, digest: &[u8; 32], engine: &Engine) -> Option<Module> {
        let (name, mut content) = (self.name(digest), Vec::new());
        let path = Some(self.folder.join(&name)).filter(|path| path.is_file())?;
        let mut file = File::open(path).ok()?;
        let metadata = file.metadata().ok()?;
        // SAFETY: it takes no arguments and cannot fail.
        let user = unsafe { libc::geteuid() };
        if ![user, 0].contains(&metadata.uid()) || metadata.mode() & 0o022 != 0 || metadata.len() > MAX_BYTES
        {
            return None;
        }
        // Read rather than mapped, so that what was checked cannot change afterwards.
        file.read_to_end(&mut content).ok()?;
        let (_, code) = content.split_first_chunk().filter(|&(found, code)| *found == seal(&name, code))?;
        _ = file.set_modified(SystemTime::now());
        // SAFETY: the owner and the seal show that these are the bytes that `write` had from `serialize`.
        unsafe { Module::deserialize(engine, code) }.ok()
    }

    pub fn write(&self, digest: &[u8; 32], module: &Module) -> wasmtime::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        let (name, code) = (self.name(digest), module.serialize()?);
        self.make_room(code.len() as u64)?;
        file.write_all(&seal(&name, &code))?;
        file.write_all(&code)?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    fn name(&self, digest: &[u8; 32]) -> String {
        format!("{}-{:016x}", HEXLOWER.encode(digest), self.engine)
    }

    fn make_room(&self, mut bytes: u64) -> std::io::Result<()> {
        let files = fs::read_dir(&self.folder)?.flatten();
        let mut files: Vec<_> = files.filter_map(|file| Some((file.metadata().ok()?, file.path()))).collect();
        files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.mtime()));
        for (metadata, path) in files {
            bytes += metadata.len();
            if bytes > MAX_BYTES {
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

fn seal(name: &str, code: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(name).chain_update(code).finalize().into()
}
