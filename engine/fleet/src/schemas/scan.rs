//! Makes the index of a folder or a file, reading only the files that an earlier index does not know.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tenon_value::{Diagnostic, Manifest, Object, yaml};

use super::index::{Entry, Index, OtherFile, Part, Summary};
use super::stamp::Stamp;
use crate::LoadError;
use crate::catalog::Definition;
use crate::documents::{self, File};
use crate::files::{self, Found};

/// What a CRD's and an XRD's kinds both end in. A file without it is not parsed.
const MARK: &str = "ResourceDefinition";

/// What an index says of one file.
#[derive(Clone, Default)]
struct Contents {
    entries: Vec<Entry>,
    other: Option<OtherFile>,
}

/// The path of a file of the index. That of a root which is a file itself is empty.
pub fn below(root: &Path, relative: &Path) -> PathBuf {
    if relative.as_os_str().is_empty() { root.to_owned() } else { root.join(relative) }
}

pub fn scan(root: &Path, earlier: Option<&Index>) -> Result<Index, LoadError> {
    let (mut summary, mut paths) = (Summary::default(), Vec::new());
    for entry in files::visible_entries(root) {
        let entry = entry.map_err(|error| LoadError::Unusable(files::unwalkable(root, error)))?;
        let relative = entry.path().strip_prefix(root).unwrap_or(entry.path()).to_owned();
        if entry.file_type().is_dir() {
            summary.folders.push((relative, Stamp::settled(&metadata(entry.path())?)));
        } else if entry.depth() == 0 || (entry.file_type().is_file() && files::is_manifest(entry.path())) {
            paths.push(relative);
        }
    }
    let known = earlier.map(by_file).unwrap_or_default();
    let contents = paths.par_iter().map(|relative| {
        let metadata = metadata(&below(root, relative))?;
        match known.get(relative) {
            Some((stamp, contents)) if stamp.fits(&metadata) => Ok(contents.clone()),
            _ => read(root, relative, Stamp::settled(&metadata)),
        }
    });
    let mut entries = Vec::new();
    for contents in contents.collect::<Vec<Result<_, LoadError>>>() {
        let contents = contents?;
        entries.extend(contents.entries);
        summary.others.extend(contents.other);
    }
    Index::new(summary, &entries).map_err(|error| LoadError::Unusable(files::unreadable(root, &error.into())))
}

fn metadata(path: &Path) -> Result<std::fs::Metadata, LoadError> {
    path.metadata().map_err(|error| LoadError::Unusable(files::unreadable(path, &error)))
}

fn by_file(index: &Index) -> HashMap<PathBuf, (Stamp, Contents)> {
    let mut files = HashMap::new();
    for other in &index.summary.others {
        files.insert(
            other.path.clone(),
            (other.stamp, Contents { other: Some(other.clone()), entries: Vec::new() }),
        );
    }
    for entry in index.entries() {
        files.entry(entry.path.clone()).or_insert((entry.stamp, Contents::default())).1.entries.push(entry);
    }
    files
}

fn read(root: &Path, relative: &Path, stamp: Stamp) -> Result<Contents, LoadError> {
    let path = below(root, relative);
    let text = files::read_text(&path)?;
    let other = |has_xrd| Some(OtherFile { path: relative.to_owned(), stamp, has_xrd });
    if !text.contains(MARK) {
        return Ok(Contents { entries: Vec::new(), other: other(false) });
    }
    // After a byte order mark, or in UTF-16, a place in the text is not that place in the file.
    let is_verbatim = !files::has_byte_order_mark(&path);
    let File { documents, errors, .. } = documents::parse(Found::unnamed(path), text, false);
    if !errors.is_empty() {
        return Err(LoadError::Invalid(errors));
    }
    let manifests = || documents.iter().flat_map(|document| &document.manifests);
    let crds: Vec<_> = manifests().filter(|each| Definition::of(each) == Some(Definition::Crd)).collect();
    let parts = if is_verbatim && crds.len() > 1 { parts_of(&crds) } else { vec![None; crds.len()] };
    let entry = |(crd, part): (&&Manifest, _)| {
        let (group, kind) = kind_defined_by(crd)?;
        Ok(Entry { group: group.to_owned(), kind: kind.to_owned(), path: relative.to_owned(), stamp, part })
    };
    let entries = crds.iter().zip(parts).map(entry).collect::<Result<Vec<_>, Diagnostic>>()?;
    let has_xrd = manifests().any(|each| Definition::of(each) == Some(Definition::Xrd));
    let is_only_crds = !crds.is_empty() && manifests().count() == crds.len();
    Ok(Contents { entries, other: if is_only_crds { None } else { other(has_xrd) } })
}

pub fn kind_defined_by(crd: &Manifest) -> Result<(&str, &str), Diagnostic> {
    let spec = &crd.object["spec"];
    match (spec["group"].text(), spec["names"]["kind"].text()) {
        ("", _) | (_, "") => {
            let message = format!("the CRD `{}` needs `spec.group` and `spec.names.kind`", crd.name());
            Err(Diagnostic::error("invalid-schema", message).at(crd.origin.field(&["spec"])))
        }
        names => Ok(names),
    }
}

/// Where each CRD of one file can be read on its own.
fn parts_of(crds: &[&Manifest]) -> Vec<Option<Part>> {
    let text = crds[0].origin.source().text();
    let (mut counted, mut lines_before, mut line_start) = (0, 0, 0);
    let extents = tenon_value::Origin::extents(crds.iter().map(|crd| &crd.origin));
    let parts = extents.map(|bytes| {
        let bytes = bytes.filter(|bytes| bytes.start >= counted)?;
        for newline in memchr::memchr_iter(b'\n', &text.as_bytes()[counted..bytes.start]) {
            (lines_before, line_start) = (lines_before + 1, counted + newline + 1);
        }
        counted = bytes.start;
        let indent = if text[bytes.clone()].starts_with('{') { 0 } else { bytes.start - line_start };
        Some(Part { bytes, lines_before, indent })
    });
    // An item of a list may use another's anchors.
    let stands_alone = |part: &Part, crd: &Manifest| {
        let alone = yaml::parse(&part.with_indent(&text[part.bytes.clone()]));
        alone.is_ok_and(|value| value.as_map() == Some(&crd.object))
    };
    let parts: Vec<_> = parts.collect();
    parts.into_par_iter().zip(crds).map(|(part, crd)| part.filter(|part| stands_alone(part, crd))).collect()
}

impl Part {
    /// The part's text as a document.
    pub fn with_indent(&self, text: &str) -> String {
        " ".repeat(self.indent) + text
    }
}
