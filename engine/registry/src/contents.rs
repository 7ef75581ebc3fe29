//! Keeps the CRDs and XRDs of a `package.yaml`. Only one document is in memory at a time.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};
use std::path::Path;

use tenon_value::{Map, Object, yaml};

use crate::{Digest, Error, safe_name, write_file};

/// The file that lists a package's dependencies, one on a line. It is hidden from the search for schemas.
pub const DEPENDENCIES: &str = ".dependencies";

/// Several times what an API server would store.
const MAX_DOCUMENT_BYTES: usize = 16 << 20;
const MAX_DOCUMENTS: usize = 20_000;

/// Why a package was not unpacked.
pub enum Fault {
    Invalid(String),
    Limit(String),
    Other(Error),
}

impl Fault {
    pub fn invalid(problem: &str) -> Self {
        Self::Invalid(problem.to_owned())
    }

    pub fn damaged(error: io::Error) -> Self {
        Self::Invalid(format!("a layer is not a whole tar archive: {error}"))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

/// Writes each definition to a file of its own, as the package has it.
pub fn unpack(stream: &mut dyn BufRead, folder: &Path) -> Result<(), Fault> {
    let mut contents = Contents { folder, written: BTreeMap::new(), dependencies: None, documents: 0 };
    let (mut text, mut first_line, mut line) = (Vec::new(), 1, 0);
    loop {
        let start = text.len();
        let room = (MAX_DOCUMENT_BYTES + 1 - start) as u64;
        let length = stream.take(room).read_until(b'\n', &mut text).map_err(Fault::damaged)?;
        line += 1;
        if text.len() > MAX_DOCUMENT_BYTES {
            let limit = MAX_DOCUMENT_BYTES >> 20;
            let problem = format!("the document at package.yaml:{first_line} is larger than {limit} MiB");
            return Err(Fault::Limit(problem));
        }
        if length == 0 || text[start..].starts_with(b"---") {
            contents.add(&text[..start], first_line)?;
            text.drain(..start);
            first_line = line;
        }
        if length == 0 {
            return contents.finish();
        }
    }
}

struct Contents<'a> {
    folder: &'a Path,
    written: BTreeMap<String, Digest>,
    /// Known once the package's own description has been read.
    dependencies: Option<String>,
    documents: usize,
}

impl Contents<'_> {
    fn add(&mut self, text: &[u8], first_line: usize) -> Result<(), Fault> {
        for document in yaml::documents(text) {
            self.documents += 1;
            if self.documents > MAX_DOCUMENTS {
                return Err(Fault::Limit(format!(
                    "its package.yaml has more than {MAX_DOCUMENTS} documents"
                )));
            }
            let document = document.map_err(|error| {
                let lines_before = text.iter().take(error.offset).filter(|&&byte| byte == b'\n').count();
                let problem = format!("package.yaml:{}: {error}", first_line + lines_before);
                if error.kind.is_limit() { Fault::Limit(problem) } else { Fault::Invalid(problem) }
            })?;
            let Some(object) = document.value.as_map() else { continue };
            match (object.group(), object.kind()) {
                ("apiextensions.k8s.io", "CustomResourceDefinition")
                | ("apiextensions.crossplane.io", "CompositeResourceDefinition") => {
                    self.keep(object.name(), &text[document.span])?;
                }
                ("meta.pkg.crossplane.io", _) => self.dependencies = Some(dependencies(object)),
                _ => {}
            }
        }
        Ok(())
    }

    fn keep(&mut self, name: &str, text: &[u8]) -> Result<(), Fault> {
        let text = text.strip_prefix(b"---\n").unwrap_or(text);
        let (name, digest) = (safe_name(name), Digest::of(text));
        match self.written.insert(name.clone(), digest.clone()) {
            None => Ok(write_file(&self.folder.join(name + ".yaml"), text)?),
            Some(earlier) if earlier == digest => Ok(()),
            Some(_) => Err(Fault::Invalid(format!("it has two different definitions of {name}"))),
        }
    }

    fn finish(self) -> Result<(), Fault> {
        let missing = || Fault::invalid("its package.yaml describes no Provider, Configuration or Function");
        Ok(write_file(&self.folder.join(DEPENDENCIES), self.dependencies.ok_or_else(missing)?.as_bytes())?)
    }
}

/// Functions are left out, since they define nothing that is composed.
fn dependencies(package: &Map) -> String {
    let wanted = package["spec"]["dependsOn"].items().iter().filter(|it| it["kind"].text() != "Function");
    let names = wanted
        .filter_map(|it| ["package", "provider", "configuration"].iter().find_map(|key| it[key].as_str()));
    names.map(|name| format!("{}\n", name.escape_debug())).collect()
}
