use std::path::PathBuf;

use tenon_pipeline::steps::Builtin;
use tenon_registry::PackageReference;
use tenon_value::{Diagnostic, Manifest, Object, Path};

use crate::documents::{File, read_files};
use crate::{LoadError, Sources};

/// The OCI modules of the Compositions in files, folders and projects, or else in the nearest project, if any.
pub fn pinned_modules(paths: &[PathBuf]) -> Result<Option<Vec<PackageReference>>, LoadError> {
    let mut sources = Sources::default();
    if !sources.add_paths(paths)? {
        return Ok(None);
    }
    let files = read_files(&sources.paths, false)?;
    // Templates and other files that are no manifests may lie in the same folders.
    let errors =
        Vec::from_iter(files.iter().filter(|file| file.found.is_named).flat_map(|file| file.errors.clone()));
    if !errors.is_empty() {
        return Err(LoadError::Invalid(errors));
    }
    let compositions =
        files.iter().flat_map(File::manifests).filter(|manifest| manifest.kind() == "Composition");
    Ok(Some(compositions.flat_map(references).collect::<Result<_, _>>()?))
}

fn references(composition: &Manifest) -> impl Iterator<Item = Result<PackageReference, Diagnostic>> {
    composition.object["spec"]["pipeline"].items().iter().enumerate().filter_map(|(index, step)| {
        let input = &step["input"];
        Builtin::recognise(None, input.as_map(), "").filter(|&builtin| builtin == Builtin::Wasm)?;
        let field = Path::of(&["spec", "pipeline"]).index(index).field("input").field("module").field("oci");
        let parsed = input["module"]["oci"]["ref"].as_str()?.parse();
        Some(parsed.map_err(|error: Diagnostic| error.at(composition.origin.locate(&field.field("ref")))))
    })
}
