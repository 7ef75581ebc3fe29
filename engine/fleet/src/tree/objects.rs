//! Reads trees and blobs through one `git cat-file --batch`, so that only the folders on the way are ever listed.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use data_encoding::HEXLOWER;
use tenon_value::Diagnostic;

use super::git::{cannot_start, git, path_of};
use crate::MAX_FILE_BYTES;

/// So many requests fit any pipe, so writing them never waits for an answer to be read.
pub const BATCH: usize = 60;

pub struct Objects {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// An entry of a tree.
#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub id: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    Submodule,
}

impl Objects {
    pub fn open(repository: &Path) -> Result<Self, Diagnostic> {
        let mut command = git(repository);
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = command.spawn().map_err(|error| cannot_start(&error))?;
        let answers = process.stdout.take().ok_or_else(|| cannot_start(&io::ErrorKind::BrokenPipe.into()))?;
        Ok(Self { process, answers: BufReader::with_capacity(64 << 10, answers) })
    }

    /// Asks for at most [`BATCH`] objects, which [`Self::receive`] then gives in turn.
    pub fn request<'i>(&mut self, ids: impl IntoIterator<Item = &'i str>) {
        let lines: String = ids.into_iter().flat_map(|id| [id, "\n"]).collect();
        // If Git has ended there will be no answer, and that is reported.
        _ = self.process.stdin.as_mut().map(|requests| requests.write_all(lines.as_bytes()));
    }

    /// Nothing if the repository lacks the object. One that is past the limit for files is cut just after that.
    pub fn receive(&mut self) -> Option<Vec<u8>> {
        let mut header = String::new();
        self.answers.read_line(&mut header).ok()?;
        let size: u64 = header.split_whitespace().nth(2)?.parse().ok()?;
        let kept = size.min(MAX_FILE_BYTES + 1);
        let mut content = vec![0; kept as usize];
        self.answers.read_exact(&mut content).ok()?;
        io::copy(&mut self.answers.by_ref().take(size - kept + 1), &mut io::sink()).ok()?;
        Some(content)
    }

    pub fn read(&mut self, id: &str) -> Option<Vec<u8>> {
        self.request([id]);
        self.receive()
    }

    /// The entries of a tree, or of a commit's, but for those with a name that no checkout would accept.
    pub fn list(&mut self, id: &str) -> Option<BTreeMap<PathBuf, Entry>> {
        let content = self.read(&format!("{id}^{{tree}}"))?;
        let (mut entries, mut rest) = (BTreeMap::new(), &content[..]);
        while !rest.is_empty() {
            let (heading, after) = rest.split_at(memchr::memchr(0, rest)?);
            let (mode, name) = heading.split_at(memchr::memchr(b' ', heading)?);
            let (raw_id, after) = after[1..].split_at_checked(id.len() / 2)?;
            let kind = match mode {
                b"40000" | b"040000" => Kind::Folder,
                b"120000" => Kind::Link,
                b"160000" => Kind::Submodule,
                _ => Kind::File,
            };
            let name = path_of(&name[1..]);
            if is_plain(&name) {
                entries.insert(name, Entry { kind, id: HEXLOWER.encode(raw_id) });
            }
            rest = after;
        }
        Some(entries)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn is_plain(name: &Path) -> bool {
    let is_all = |only: Component| only == Component::Normal(name.as_os_str());
    name.components().next().is_some_and(is_all) && !name.as_os_str().eq_ignore_ascii_case(".git")
}
