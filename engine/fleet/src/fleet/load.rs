//! Reads a run's files and sorts their documents by kind.

use std::collections::{BTreeMap, BTreeSet};

use tenon_pipeline::Composite;
use tenon_pipeline::steps::Builtins;
use tenon_schema::OpenApi;
use tenon_value::{Diagnostic, Manifest, Object, Severity};

use super::{Fleet, Member, observed};
use crate::catalog::{Catalog, Definition, defined_twice};
use crate::documents::{File, read_files, read_manifests};
use crate::template_folders::TemplateFolders;
use crate::{LoadError, Project, Remote, Sources, files};

impl Fleet {
    /// Loads a fleet. A file of claims that cannot be read does not stop the rest: it joins `diagnostics`.
    pub fn load(
        sources: &Sources,
        remote: Box<dyn Remote>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self, LoadError> {
        let mut files = read_files(&sources.paths, false)?;
        let sources = &mut sources.clone();
        let (catalog, mut definition_files) = load_catalog(sources, &files)?;
        let folders = template_folders(sources, &catalog, diagnostics)?;

        // A folder may also hold templates, and files that the user gave another part to play.
        let other_parts =
            [&sources.observed, &sources.required, &sources.credentials, &sources.required_schemas];
        let excluded: Vec<_> = other_parts
            .into_iter()
            .flatten()
            .chain(folders.paths())
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let is_in_play = |file: &File| {
            let has_definitions = file
                .documents
                .iter()
                .flat_map(|each| &each.manifests)
                .any(|each| Definition::of(each).is_some());
            file.found.is_named
                || has_definitions
                || !excluded.iter().any(|path| file.found.identity.starts_with(path))
        };
        files.retain(is_in_play);
        definition_files.retain(|file| {
            is_in_play(file) && !files.iter().any(|own| own.found.identity == file.found.identity)
        });
        diagnostics
            .extend(definition_files.iter().chain(&files).flat_map(|file| file.errors.iter().cloned()));

        let mut members = members(&files, &catalog, diagnostics);
        if members.is_empty() {
            let has_errors = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
            return Err(LoadError::Invalid(Vec::from_iter(
                (!has_errors).then(|| nothing_to_render(&catalog, &files)),
            )));
        }
        check_named_xrds(sources, &catalog, &members)?;
        let observed = read_manifests(&sources.observed, false)?;
        observed::assign(&observed, &mut members, diagnostics);

        let objects = read_manifests(&sources.required, false)?
            .into_iter()
            .chain(read_manifests(&sources.credentials, true)?);
        Ok(Self {
            members,
            catalog,
            folders,
            observed,
            store: objects.map(|manifest| manifest.object).collect(),
            schemas: OpenApi::new(sources.read_required_schemas()?),
            context: sources.read_context()?,
            builtins: Builtins::default(),
            addresses: sources.addresses.clone(),
            remote,
        })
    }
}

/// Gives the catalog, and the files that were read only for their definitions.
///
/// Claims that come without any Composition take those of the nearest project.
fn load_catalog(sources: &mut Sources, files: &[File]) -> Result<(Catalog, Vec<File>), LoadError> {
    let (mut catalog, mut definition_files) = (Catalog::default(), read_files(&sources.xrds, false)?);
    let errors: Vec<_> = definition_files.iter().flat_map(|file| file.errors.iter().cloned()).collect();
    if !errors.is_empty() {
        return Err(LoadError::Invalid(errors));
    }
    catalog.add(&definition_files)?;
    if let Some(path) = sources.xrds.first().filter(|_| catalog.xrds.is_empty()) {
        return Err(Diagnostic::error(
            "invalid-xrd",
            format!("`{}` holds no XRD", files::display_name(path)),
        )
        .into());
    }
    catalog.add(files)?;
    if catalog.compositions.is_empty()
        && let Some(project) = Project::nearest()?
    {
        project.add_surroundings(sources);
        let mut lent = read_files(&Vec::from_iter(project.definitions()), false)?;
        lent.iter_mut().for_each(|file| file.found.is_named = false);
        catalog.add(&lent)?;
        definition_files.extend(lent);
    }
    for function in catalog.functions.values_mut() {
        for (key, value) in &sources.function_annotations {
            function.object.child("metadata").child("annotations").insert(key.as_str(), value.as_str());
        }
    }
    Ok((catalog, definition_files))
}

fn template_folders(
    sources: &Sources,
    catalog: &Catalog,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<TemplateFolders, LoadError> {
    for folder in sources.templates.values() {
        std::fs::read_dir(folder).map_err(|error| LoadError::Unusable(files::unreadable(folder, &error)))?;
    }
    let folders = TemplateFolders::new(&sources.templates, catalog);
    diagnostics.extend(folders.uncalled(sources.templates.keys().chain(sources.addresses.keys())));
    Ok(folders)
}

/// The claims and XRs, in the order of their files. Unrelated documents are passed over.
fn members(files: &[File], catalog: &Catalog, diagnostics: &mut Vec<Diagnostic>) -> Vec<Member> {
    let kinds: BTreeSet<_> = catalog.composite_kinds().collect();
    let (mut members, mut seen) = (Vec::new(), BTreeMap::new());
    for document in files.iter().flat_map(|file| &file.documents) {
        let before = members.len();
        for written in &document.manifests {
            if !kinds.contains(&(written.group(), written.kind())) {
                diagnostics.extend(near_miss(written, &kinds));
                continue;
            }
            let first = *seen
                .entry((written.group(), written.kind(), written.namespace(), written.name()))
                .or_insert(written);
            let composite = Composite::new(written, catalog.xrd_of(written)).and_then(|composite| {
                if std::ptr::eq(first, written) { Ok(composite) } else { Err(defined_twice(first, written)) }
            });
            members.push(Member { written: written.clone(), composite, observed: Vec::new() });
        }
        // In a schema or a Composition, `1.0` is hardly ever meant as a version.
        let is_definition = document.manifests.iter().any(|manifest| Definition::of(manifest).is_some());
        let matters = |warning: &&Diagnostic| {
            members.len() > before || (is_definition && warning.code != "lost-digits")
        };
        diagnostics.extend(document.warnings.iter().filter(matters).cloned());
        diagnostics.extend(
            document
                .strays
                .iter()
                .filter(|(value, _)| !value["apiVersion"].is_null() && !value["spec"].is_null())
                .map(|(_, origin)| {
                    Diagnostic::warning("unknown-kind", "this document has no `kind`, so it is not rendered")
                        .at(origin.field(&[]))
                }),
        );
    }
    members
}

/// Warns of a document that was probably meant to be rendered.
fn near_miss(manifest: &Manifest, kinds: &BTreeSet<(&str, &str)>) -> Option<Diagnostic> {
    let message =
        format!("{} is not rendered: no XRD or Composition for its kind is loaded", manifest.display_name());
    let warning = Diagnostic::warning("unknown-kind", message);
    let siblings: Vec<_> =
        kinds.iter().filter(|(group, _)| *group == manifest.group()).map(|(_, kind)| *kind).collect();
    if !siblings.is_empty() {
        let warning = warning.at(manifest.origin.field(&["kind"])).help("a claim needs its XRD");
        let is_claim_of = |kind: &&str| kind.strip_prefix('X') == Some(manifest.kind());
        return Some(if siblings.iter().any(is_claim_of) {
            warning
        } else {
            warning.suggest(manifest.kind(), siblings)
        });
    }
    let groups = kinds.iter().filter(|(_, kind)| *kind == manifest.kind()).map(|(group, _)| *group);
    let group = tenon_value::closest(manifest.group(), groups)?;
    Some(
        warning.at(manifest.origin.field(&["apiVersion"])).help(format!("did you mean the group `{group}`?")),
    )
}

fn nothing_to_render(catalog: &Catalog, files: &[File]) -> Diagnostic {
    let kinds: BTreeSet<_> =
        catalog.composite_kinds().map(|(group, kind)| format!("{kind}.{group}")).collect();
    let names: Vec<_> =
        files.iter().take(5).map(|file| format!("`{}`", files::display_name(&file.found.path))).collect();
    let place = match files.len() {
        0 => "no YAML or JSON file was found".to_owned(),
        1..=5 => format!("no claim or XR is in {}", names.join(", ")),
        count => format!("no claim or XR is in any of {count} files"),
    };
    let error = Diagnostic::error("nothing-to-render", format!("nothing to render: {place}"));
    if kinds.is_empty() {
        return error
            .help("no Composition or XRD is loaded either, and they say which kinds are claims and XRs");
    }
    error.help(format!("the kinds that can be rendered are: {}", Vec::from_iter(kinds).join(", ")))
}

/// An XRD that was asked for by name but defines nothing here would otherwise be ignored in silence.
fn check_named_xrds(sources: &Sources, catalog: &Catalog, members: &[Member]) -> Result<(), Diagnostic> {
    let is_used = members.iter().any(|member| catalog.xrd_of(&member.written).is_some());
    match catalog.xrds.first() {
        Some(xrd) if !sources.xrds.is_empty() && !is_used => {
            let message =
                format!("this XRD defines {}, not {}", xrd.composite_kind(), members[0].written.kind());
            Err(Diagnostic::error("invalid-xrd", message)
                .at(xrd.manifest().origin.field(&["spec", "names", "kind"])))
        }
        _ => Ok(()),
    }
}
