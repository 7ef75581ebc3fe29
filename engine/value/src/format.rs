use std::sync::Arc;

use crate::{Diagnostic, Location, Origin, Severity, Source, Value, yaml};

/// One of tenon's own kinds of file: a single YAML document that says its `version`.
#[derive(Clone, Copy, Debug)]
pub struct FileFormat {
    /// What messages call it: "lock file".
    pub name: &'static str,
    /// The code of its errors.
    pub code: &'static str,
    /// The version that this release writes, and the newest that it reads.
    pub version: i64,
}

impl FileFormat {
    /// Reads such a file. It refuses what a careless merge leaves behind: repeated keys, and a second document.
    pub fn read(&self, source: &Arc<Source>) -> Result<(Value, Origin), Diagnostic> {
        let documents: Result<Vec<_>, _> = yaml::documents(source.text().as_bytes()).collect();
        let documents = documents.map_err(|error| error.to_diagnostic(source))?;
        let mut documents = documents.into_iter().filter(|document| !document.value.is_null());
        let (value, span, oddities) =
            documents.next().map(|first| (first.value, first.span, first.oddities)).unwrap_or_default();
        if let Some(second) = documents.next() {
            let error = Diagnostic::error(self.code, format!("a {} has only one document", self.name));
            return Err(error.at(Origin::new(source, second.span).field(&[])));
        }
        if let Some(oddity) = oddities.first() {
            let mut error = oddity.to_warning(|span| (Some(Location::new(source, span)), true));
            error.severity = Severity::Error;
            return Err(error);
        }
        let origin = Origin::new(source, span);
        self.check_version(&value["version"]).map_err(|error| error.at(origin.field(&["version"])))?;
        Ok((value, origin))
    }

    fn check_version(&self, found: &Value) -> Result<(), Diagnostic> {
        let Self { name, code, version } = *self;
        match found.as_i64() {
            Some(same) if same == version => Ok(()),
            Some(newer) if newer > version => {
                let message =
                    format!("this {name} has version {newer}, and this tenon reads up to {version}");
                Err(Diagnostic::error(code, message).help("upgrade tenon"))
            }
            _ => Err(Diagnostic::error(code, format!("a {name} must say `version: {version}`"))),
        }
    }
}
