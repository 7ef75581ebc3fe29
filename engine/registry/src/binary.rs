//! An ELF file: what it runs on, and what it needs to start.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bytes::Bytes;
use goblin::elf::{Elf, header};

use crate::Error;

#[derive(PartialEq, Eq)]
pub struct Architecture {
    /// Its name in an image's platform.
    pub name: &'static str,
    /// The name of its library folders on Debian and its relatives.
    pub triplet: &'static str,
    machine: u16,
}

/// All are 64-bit and little-endian.
static ARCHITECTURES: [Architecture; 4] = [
    Architecture { name: "amd64", triplet: "x86_64-linux-gnu", machine: header::EM_X86_64 },
    Architecture { name: "arm64", triplet: "aarch64-linux-gnu", machine: header::EM_AARCH64 },
    Architecture { name: "ppc64le", triplet: "powerpc64le-linux-gnu", machine: header::EM_PPC64 },
    Architecture { name: "riscv64", triplet: "riscv64-linux-gnu", machine: header::EM_RISCV },
];

pub struct Binary {
    pub path: PathBuf,
    pub bytes: Bytes,
    pub architecture: &'static Architecture,
    pub interpreter: Option<String>,
    pub libraries: Vec<String>,
    /// Where it asks for its libraries to be looked for.
    pub run_paths: Vec<String>,
    is_program: bool,
}

impl Binary {
    pub fn read_program(path: &Path) -> Result<Self, Error> {
        let binary = Self::read(path)?;
        if !binary.is_program {
            return Err(not_executable(path, "it is a library or an object file"));
        }
        Ok(binary)
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = read_file(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
        if !bytes.starts_with(header::ELFMAG) {
            return Err(not_executable(path, "it is not an ELF file"));
        }
        let elf =
            Elf::parse(&bytes).map_err(|error| not_executable(path, format!("it is damaged ({error})")))?;
        let architecture = ARCHITECTURES
            .iter()
            .find(|known| known.machine == elf.header.e_machine && elf.is_64 && elf.little_endian)
            .ok_or_else(|| Error::UnsupportedArchitecture {
                path: path.to_owned(),
                supported: ARCHITECTURES.each_ref().map(|known| known.name).join(", "),
            })?;
        let run_paths = if elf.runpaths.is_empty() { &elf.rpaths } else { &elf.runpaths };
        Ok(Self {
            path: path.to_owned(),
            architecture,
            interpreter: elf.interpreter.map(str::to_owned),
            libraries: elf.libraries.iter().map(|&name| name.to_owned()).collect(),
            run_paths: run_paths.iter().flat_map(|list| list.split(':')).map(str::to_owned).collect(),
            is_program: matches!(elf.header.e_type, header::ET_EXEC | header::ET_DYN)
                && elf.entry != 0
                && (elf.interpreter.is_some() || elf.libraries.is_empty()),
            bytes: bytes.clone(),
        })
    }
}

/// A device or a pipe might never end.
fn read_file(path: &Path) -> io::Result<Bytes> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::read(path).map(Bytes::from)
}

fn not_executable(path: &Path, problem: impl Into<String>) -> Error {
    Error::NotExecutable { path: path.to_owned(), problem: problem.into() }
}
