use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use tenon_fleet::{LoadError, Sources, defined_kinds};
use tenon_registry::{safe_name, write_file};
use tenon_schema::{Crd, json_schema, json_schema_by_kind};
use tenon_value::{Diagnostic, Value, json};

use super::{Output, lower, schemas};
use crate::inputs::{Verb, with_paths};

const ALL: &str = "all.json";

/// Write JSON Schemas of claims, XRs and custom resources, so that editors complete and check them.
///
/// Each served version of each kind becomes DIR/GROUP/kind_version.json. DIR/all.json chooses among them by
/// apiVersion and kind.
#[derive(Args)]
pub struct ExportCommand {
    /// Files and folders with XRDs and CRDs. Without any, those of the nearest tenon.yaml.
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// More XRDs and CRDs to export, such as a provider's. May be repeated.
    #[arg(long, value_name = "PATH")]
    schemas: Vec<PathBuf>,

    /// The folder to write to.
    #[arg(long, value_name = "DIR")]
    into: PathBuf,
}

impl ExportCommand {
    pub(super) fn run(&self, output: &mut Output) -> Result<(), LoadError> {
        let mut sources = with_paths(Sources::default(), &self.paths, Verb::Check)?;
        sources.paths.extend(self.schemas.iter().cloned());
        let mut files = BTreeMap::new();
        defined_kinds(&sources, |crd| files.extend(files_of(crd)))?;
        if files.is_empty() {
            return Err(Diagnostic::error(
                "no-schemas",
                "there is no XRD or CRD with a served version to export",
            )
            .into());
        }
        for (path, schema) in &files {
            self.write(path, schema)?;
        }
        let all: Vec<_> = files.into_values().collect();
        self.write(Path::new(ALL), &json_schema_by_kind(&all))?;
        output.line(&format!("{}: {} and {ALL}", self.into.display(), schemas(all.len())));
        Ok(())
    }

    fn write(&self, path: &Path, schema: &Value) -> Result<(), LoadError> {
        let text = json::to_string_pretty(schema).trim_end().to_owned() + "\n";
        write_file(&self.into.join(path), text.as_bytes()).map_err(lower)
    }
}

fn files_of(crd: &Crd) -> impl Iterator<Item = (PathBuf, Value)> {
    crd.served_versions().filter_map(|version| {
        let name = safe_name(&format!("{}_{version}", crd.kind().to_lowercase())) + ".json";
        let schema = json_schema(&format!("{}/{version}", crd.group()), crd.kind(), &crd.schema(version)?);
        Some((Path::new(&safe_name(crd.group())).join(name), schema))
    })
}
