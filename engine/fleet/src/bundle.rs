//! Puts the files that Compositions name inside them, so that a CompositionRevision pins all of its logic.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use tenon_pipeline::steps::{Builtin, template_files};
use tenon_pipeline::{PipelineStep, TemplateFiles};
use tenon_value::go::base64;
use tenon_value::{Diagnostic, Manifest, Map, Object, Value, json, map};

use crate::catalog::{Catalog, CompositionEntry};
use crate::documents::{File, read_inputs, without_errors};
use crate::fleet::SetAside;
use crate::schemas::SchemaPath;
use crate::template_folders::TemplateFolders;
use crate::testing::leave_out_tests;
use crate::{LoadError, Sources, files, read_module};

/// The largest object that etcd takes by default.
const MAX_BYTES: usize = 3 << 19;

/// `kubectl apply` keeps a copy of an object in an annotation, which holds no more than this.
const MAX_CLIENT_SIDE_BYTES: usize = 256 << 10;

/// Definitions that need no file beside them.
#[non_exhaustive]
pub struct Bundle {
    /// The XRDs, the Compositions, and what else a Configuration package may hold.
    pub objects: Vec<Map>,
    /// The package's own description, as in a `crossplane.yaml`, if one was among the files.
    pub description: Option<Map>,
    /// The packages of the loaded Functions that steps call.
    pub functions: Vec<String>,
    /// What is suspicious.
    pub warnings: Vec<Diagnostic>,
}

impl Bundle {
    /// The first line of a bundle that is written as plain YAML.
    pub const HEADER: &str = "# Bundled by `tenon package`. Edit the sources, not this file.\n";

    /// Bundles the definitions among the paths. Claims and all else are passed over.
    pub fn load(sources: &Sources) -> Result<Self, LoadError> {
        let (mut catalog, mut warnings) = (Catalog::default(), Vec::new());
        let (schema_path, _) = SchemaPath::open(sources, &mut warnings)?;
        let mut files = read_inputs(&sources.paths, &schema_path)?;
        leave_out_tests(&mut files, &sources.paths, &sources.tests);
        catalog.add(&files)?;
        let folders = TemplateFolders::new(sources, &catalog);
        let set_aside = SetAside::new(sources, &folders);
        files.retain(|file| set_aside.part_of(file).is_none());
        let files = without_errors(files)?;
        if catalog.compositions.is_empty() {
            return Err(Diagnostic::error("cannot-package", "there is no Composition among the paths").into());
        }

        let mut objects = Vec::from_iter(catalog.xrds.iter().map(|xrd| xrd.manifest().object.clone()));
        let mut errors = Vec::new();
        for entry in &catalog.compositions {
            match bundled(entry, &folders, &mut warnings) {
                Ok(composition) => objects.push(composition),
                Err(error) => errors.push(error),
            }
        }
        if !errors.is_empty() {
            return Err(LoadError::Invalid(errors));
        }
        let manifests = || files.iter().flat_map(File::manifests);
        objects.extend(manifests().filter(|each| may_be_packaged(each)).map(|each| each.object.clone()));
        objects.sort_by_cached_key(|object| (object.kind().to_owned(), object.name().to_owned()));
        Ok(Self {
            objects,
            description: description(manifests())?,
            functions: called_functions(&catalog),
            warnings,
        })
    }
}

/// Besides XRDs and Compositions.
fn may_be_packaged(manifest: &Manifest) -> bool {
    matches!(
        (manifest.group(), manifest.kind()),
        ("apiextensions.crossplane.io", "ManagedResourceActivationPolicy")
            | ("ops.crossplane.io", "Operation" | "CronOperation" | "WatchOperation")
    )
}

fn description<'m>(manifests: impl Iterator<Item = &'m Manifest>) -> Result<Option<Map>, Diagnostic> {
    let mut found =
        manifests.filter(|each| (each.group(), each.kind()) == ("meta.pkg.crossplane.io", "Configuration"));
    match (found.next(), found.next()) {
        (Some(first), Some(second)) => {
            Err(Diagnostic::error("cannot-package", "two Configurations describe this package")
                .at(second.origin.field(&["kind"]))
                .label(first.origin.field(&["kind"]), "the first is here"))
        }
        (only, _) => Ok(only.map(|only| only.object.clone())),
    }
}

fn called_functions(catalog: &Catalog) -> Vec<String> {
    let steps =
        || catalog.compositions.iter().flat_map(|entry| &entry.composition).flat_map(|each| each.steps());
    let called = catalog.functions.iter().filter(|(name, _)| steps().any(|step| step.function == **name));
    called
        .filter_map(|(_, function)| function.object["spec"]["package"].as_str())
        .map(str::to_owned)
        .collect()
}

fn bundled(
    entry: &CompositionEntry,
    folders: &TemplateFolders,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Map, Diagnostic> {
    let (composition, mut object) =
        (entry.composition.as_ref().map_err(Clone::clone)?, entry.manifest.object.clone());
    if let Some(Value::List(written)) = object.child("spec").get_mut("pipeline") {
        for (written, step) in written.make_mut().iter_mut().zip(composition.steps()) {
            let Some(Value::Map(input)) = written.make_map().get_mut("input") else { continue };
            let files = folders.of_step(step, &entry.folder);
            match Builtin::recognise(None, Some(input), "") {
                Some(Builtin::Template) => inline_files(input, step, &files)?,
                Some(Builtin::Wasm) => inline_module(input, step, &entry.folder)?,
                Some(Builtin::GoTemplate) => warnings.extend(inline_folder(input, step, &files).err()),
                _ => {}
            }
            warnings.extend(files.into_doubt());
        }
    }
    let bytes = json::to_string(&object.clone().into()).len();
    let (size, name) = (format!("this Composition is {} KiB once bundled", bytes >> 10), || {
        entry.manifest.origin.field(&["metadata", "name"])
    });
    if bytes > MAX_BYTES {
        let error =
            Diagnostic::error("limit", format!("{size}, and a cluster takes at most {}", MAX_BYTES >> 10));
        return Err(error
            .at(name())
            .help("push large modules to a registry, or move resources into a nested XR"));
    }
    if bytes > MAX_CLIENT_SIDE_BYTES {
        let warning =
            Diagnostic::warning("large-composition", format!("{size}, too much for `kubectl apply`"));
        warnings.push(warning.at(name()).help("install it as a package, or apply it on the server side"));
    }
    Ok(object)
}

fn inline_files(input: &mut Map, step: &PipelineStep, files: &dyn TemplateFiles) -> Result<(), Diagnostic> {
    let texts = template_files(step, files)?;
    if !texts.is_empty() {
        input.insert("files", texts);
    }
    Ok(())
}

/// function-wasm has no inline modules, so an input of its own is left as it is.
fn inline_module(input: &mut Map, step: &PipelineStep, folder: &Path) -> Result<(), Diagnostic> {
    let is_ours = input.kind() == "Wasm";
    let Some(path) = input["module"]["path"].as_str().filter(|_| is_ours) else { return Ok(()) };
    let placed = |mut error: Diagnostic| {
        error.message = format!("cannot bundle the module `{path}`: {}", error.message);
        error.at(step.origin.field(&["input", "module", "path"]))
    };
    let module = files::confine(folder, path).and_then(|file| read_module(&file)).map_err(placed)?;
    if !module.starts_with(b"\0asm") {
        return Err(placed(Diagnostic::error("invalid-module", "it is not WebAssembly")));
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    let packed = gzip.write_all(&module).and_then(|()| gzip.finish()).expect("writing to memory cannot fail");
    input.insert("module", map! { "type" => "Inline", "inline" => base64::encode(&packed) });
    Ok(())
}

/// A folder that is not here may well be in the function's image, so that is only a warning.
fn inline_folder(input: &mut Map, step: &PipelineStep, files: &dyn TemplateFiles) -> Result<(), Diagnostic> {
    let Some(path) =
        input["fileSystem"]["dirPath"].as_str().filter(|_| input["source"].text() == "FileSystem")
    else {
        return Ok(());
    };
    let source = files.folder(path).map_err(|error| {
        let mut warning = Diagnostic::warning(error.code, format!("not bundled: {}", error.message));
        warning.help.clone_from(&error.help);
        warning.at(step.origin.field(&["input", "fileSystem", "dirPath"]))
    })?;
    if !source.text().is_empty() {
        input.remove("fileSystem");
        input.insert("source", "Inline");
        input.insert("inline", map! { "template" => source.text().clone() });
    }
    Ok(())
}
