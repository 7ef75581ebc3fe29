//! The definitions among a project's documents: XRDs, Compositions and Functions.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tenon_pipeline::Composition;
use tenon_schema::Xrd;
use tenon_value::{Diagnostic, Manifest, Object};

use crate::documents::File;

const CROSSPLANE_GROUP: &str = "apiextensions.crossplane.io";

#[derive(Default)]
pub struct Catalog {
    pub xrds: Vec<Xrd>,
    pub compositions: Vec<CompositionEntry>,
    pub functions: BTreeMap<String, Manifest>,
}

/// A Composition. What is wrong with it matters only to the XRs that select it.
pub struct CompositionEntry {
    pub manifest: Manifest,
    pub composition: Result<Composition, Diagnostic>,
    /// The folder of its file.
    pub folder: PathBuf,
    /// Whether the user named its file.
    pub is_named: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    Xrd,
    Composition,
    Function,
}

impl Definition {
    pub fn of(manifest: &Manifest) -> Option<Self> {
        match (manifest.group(), manifest.kind()) {
            (CROSSPLANE_GROUP, "CompositeResourceDefinition") => Some(Self::Xrd),
            (CROSSPLANE_GROUP, "Composition") => Some(Self::Composition),
            ("pkg.crossplane.io", "Function") => Some(Self::Function),
            _ => None,
        }
    }
}

impl Catalog {
    /// Takes the definitions from files. One that is there twice must be the same both times.
    pub fn add(&mut self, files: &[File]) -> Result<(), Diagnostic> {
        for file in files {
            for manifest in file.documents.iter().flat_map(|document| &document.manifests) {
                match Definition::of(manifest) {
                    Some(Definition::Xrd) => self.add_xrd(Xrd::new(manifest.clone())?)?,
                    Some(Definition::Composition) => self.add_composition(manifest, file)?,
                    // Examples often each come with their own copy of a Function, at different versions.
                    Some(Definition::Function) => {
                        _ = self.functions.insert(manifest.name().to_owned(), manifest.clone())
                    }
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn add_xrd(&mut self, xrd: Xrd) -> Result<(), Diagnostic> {
        match self
            .xrds
            .iter()
            .find(|known| (known.group(), known.composite_kind()) == (xrd.group(), xrd.composite_kind()))
        {
            Some(known) => require_same(known.manifest(), xrd.manifest())?,
            None => self.xrds.push(xrd),
        }
        Ok(())
    }

    fn add_composition(&mut self, manifest: &Manifest, file: &File) -> Result<(), Diagnostic> {
        match self.compositions.iter().find(|known| known.manifest.name() == manifest.name()) {
            Some(known) => require_same(&known.manifest, manifest)?,
            None => self.compositions.push(CompositionEntry {
                manifest: manifest.clone(),
                composition: Composition::new(manifest.clone()),
                folder: file.found.path.parent().unwrap_or(Path::new("")).to_owned(),
                is_named: file.found.is_named,
            }),
        }
        Ok(())
    }

    /// The XRD that defines an object's kind, as its XR or as its claim.
    pub fn xrd_of(&self, object: &impl Object) -> Option<&Xrd> {
        let defines =
            |xrd: &&Xrd| xrd.composite_kind() == object.kind() || xrd.claim_kind() == Some(object.kind());
        self.xrds.iter().filter(|xrd| xrd.group() == object.group()).find(defines)
    }

    /// The group and kind of everything that can be rendered.
    pub fn composite_kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let defined = self.xrds.iter().flat_map(|xrd| {
            [Some(xrd.composite_kind()), xrd.claim_kind()]
                .into_iter()
                .flatten()
                .map(|kind| (xrd.group(), kind))
        });
        defined.chain(self.compositions.iter().map(|entry| {
            let target = &entry.manifest.object["spec"]["compositeTypeRef"];
            (target["apiVersion"].text().split('/').next().unwrap_or_default(), target["kind"].text())
        }))
    }
}

fn require_same(first: &Manifest, second: &Manifest) -> Result<(), Diagnostic> {
    if first.object == second.object { Ok(()) } else { Err(defined_twice(first, second)) }
}

pub fn defined_twice(first: &Manifest, second: &Manifest) -> Diagnostic {
    Diagnostic::error("duplicate-object", format!("{} is defined twice", second.display_name()))
        .at(second.origin.field(&["metadata", "name"]))
        .label(first.origin.field(&["metadata", "name"]), "first defined here")
}
