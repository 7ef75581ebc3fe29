//! All template text of a step, and where its author wrote each piece.

use std::ops::Range;
use std::sync::Arc;

use tenon_template::limits::{Limit, MAX_SOURCE_BYTES};
use tenon_template::safe::{self, Dialect, Piece, Role};
use tenon_template::{Error, Span};
use tenon_value::{Diagnostic, Location, Origin, Path, Source, Str};

use crate::TemplateFiles;
use crate::steps::diagnose_template;

/// How many files a step may name, directly or through imports.
const MAX_FILES: usize = 1_000;

#[derive(Default)]
pub struct Pieces {
    pub all: Vec<Piece>,
    /// For each piece, its offset among all and its place.
    places: Vec<(usize, Place)>,
    bytes: usize,
}

enum Place {
    Field(Path),
    /// An item of the input's `files`.
    Bundled(Arc<Source>),
    Disk(Arc<Source>),
}

/// Where files are looked for.
pub struct Shelves<'a> {
    pub bundled: &'a std::collections::BTreeMap<&'a str, &'a str>,
    pub disk: &'a dyn TemplateFiles,
}

impl Pieces {
    pub fn inline(&mut self, role: Role, text: &str, field: &Path) -> usize {
        self.push(Piece { role, path: Str::new(), text: text.into() }, Place::Field(field.clone()))
    }

    /// A file's piece. One that is named twice is read once.
    pub fn file(&mut self, role: Role, path: &Str, shelves: &Shelves<'_>) -> Result<usize, Diagnostic> {
        if let Some(known) = self.all.iter().position(|piece| piece.path == *path) {
            if role == Role::Yaml {
                self.all[known].role = role;
            }
            return Ok(known);
        }
        if self.bytes > MAX_SOURCE_BYTES {
            return Err(Diagnostic::error("limit", Limit::Source.to_string()));
        }
        if self.files().count() == MAX_FILES {
            let message = format!("this step names more than the limit of {MAX_FILES} files");
            return Err(Diagnostic::error("limit", message));
        }
        let (source, place): (_, fn(_) -> _) = match shelves.bundled.get(path.as_str()) {
            Some(&text) => (Source::new(path.as_str(), text), Place::Bundled),
            None => (shelves.disk.file(path)?, Place::Disk),
        };
        Ok(self.push(Piece { role, path: path.clone(), text: source.text().into() }, place(source)))
    }

    /// Adds all that the pieces import, and all that that imports.
    pub fn follow_imports(
        &mut self,
        dialect: Dialect,
        shelves: &Shelves<'_>,
        origin: Option<&Origin>,
    ) -> Result<(), Diagnostic> {
        let mut next = 0;
        while let Some(piece) = self.all.get(next) {
            for (path, span) in safe::imports(dialect, piece) {
                self.file(Role::Library, &path, shelves)
                    .map_err(|error| error.at(self.locate_in(next, span, origin)))?;
            }
            next += 1;
        }
        Ok(())
    }

    fn push(&mut self, piece: Piece, place: Place) -> usize {
        self.places.push((self.bytes, place));
        self.bytes += piece.text.len() + 1;
        self.all.push(piece);
        self.all.len() - 1
    }

    /// The pieces that are files.
    pub fn files(&self) -> impl Iterator<Item = &Piece> {
        self.all.iter().filter(|piece| !piece.path.is_empty())
    }

    /// Whether the files that were read still have the same text.
    pub fn are_current(&self, files: &dyn TemplateFiles) -> bool {
        self.all.iter().zip(&self.places).all(|(piece, (_, place))| match place {
            Place::Disk(read) => {
                files.file(&piece.path).is_ok_and(|now| Arc::ptr_eq(&now, read) || now == *read)
            }
            _ => true,
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Where the author wrote a stretch of all the text. `origin` is the input's.
    pub fn locate(&self, span: Span, origin: Option<&Origin>) -> Option<Location> {
        let span = span.range();
        let index = self.places.partition_point(|(start, _)| *start <= span.start).checked_sub(1)?;
        let within = |at: usize| (at - self.places[index].0).min(self.all[index].text.len());
        Some(self.locate_in(index, within(span.start)..within(span.end.max(span.start)), origin))
    }

    /// Where the author wrote some bytes of one piece.
    pub fn locate_in(&self, piece: usize, span: Range<usize>, origin: Option<&Origin>) -> Location {
        match (&self.places[piece].1, origin) {
            (Place::Field(field), Some(origin)) => origin.locate_in_string(field, span),
            (Place::Field(field), None) => {
                Location::new(&Source::new(field.to_string(), self.all[piece].text.as_str()), span)
            }
            (Place::Bundled(source), Some(origin)) => {
                origin.locate_in_string(&Path::of(&["files", source.name()]), span)
            }
            (Place::Bundled(source) | Place::Disk(source), _) => Location::new(source, span),
        }
    }

    pub fn diagnose(&self, error: &Error, origin: Option<&Origin>) -> Diagnostic {
        diagnose_template(error, |span| self.locate(span, origin))
    }
}
