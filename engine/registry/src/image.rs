//! The image for one architecture: its layers, configuration and manifest.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use oci_client::manifest::{IMAGE_CONFIG_MEDIA_TYPE, IMAGE_LAYER_GZIP_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE};
use tenon_value::{Map, Value, map};

use crate::binary::Binary;
use crate::blob::{self, Blob};
use crate::metadata::{self, InputCrds};
use crate::tarball::{self, Files};
use crate::{Error, libraries};

/// Marks the layer with `package.yaml`, so that Crossplane downloads no other.
const XPKG: &str = "io.crossplane.xpkg";

/// Numeric, so that the kubelet can tell that it is not root.
const USER: &str = "65532:65532";

pub struct Image {
    architecture: &'static str,
    pub layers: Vec<Blob>,
    pub config: Blob,
    pub manifest: Blob,
}

impl Image {
    pub fn build(program: &Binary, crds: InputCrds) -> Result<Self, Error> {
        let libraries = libraries::needed_by(program)?;
        let base = Layer::base(metadata::package_yaml(crds))?;
        let runtime =
            Layer::of(&runtime_files(program, &libraries), tarball::EXECUTABLE).map_err(Error::Layer)?;
        Ok(Self::of_layers(program.architecture.name, container(&libraries), base, Some(runtime)))
    }

    /// An image with nothing to run. Registries want an architecture all the same.
    pub fn of_definitions(package_yaml: String) -> Result<Self, Error> {
        Ok(Self::of_layers("amd64", Map::new(), Layer::base(package_yaml)?, None))
    }

    fn of_layers(
        architecture: &'static str,
        mut container: Map,
        base: Layer,
        runtime: Option<Layer>,
    ) -> Self {
        // Docker's archives have no layer annotations, so `crossplane xpkg push` restores them from this.
        container.child("Labels").insert(format!("{XPKG}:{}", base.blob.digest), "base");
        let marked = base.blob.descriptor(map! {"annotations" => map! {XPKG => "base"}});
        let descriptors: Value = std::iter::once(marked)
            .chain(runtime.iter().map(|layer| layer.blob.descriptor(Map::new())))
            .collect();
        let (layers, diff_ids): (Vec<_>, Vec<_>) =
            std::iter::once(base).chain(runtime).map(|layer| (layer.blob, layer.diff_id)).unzip();
        let config = map! {
            "architecture" => architecture,
            "os" => "linux",
            "config" => container,
            "rootfs" => map! {"type" => "layers", "diff_ids" => Value::from_iter(diff_ids)},
        };
        let config = Blob::json(IMAGE_CONFIG_MEDIA_TYPE, config);
        let manifest = map! {
            "schemaVersion" => 2,
            "mediaType" => OCI_IMAGE_MEDIA_TYPE,
            "config" => config.descriptor(Map::new()),
            "layers" => descriptors,
        };
        Self { architecture, layers, config, manifest: Blob::json(OCI_IMAGE_MEDIA_TYPE, manifest) }
    }

    /// What the manifest refers to.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.layers.iter().chain([&self.config])
    }

    /// Its entry in an index.
    pub fn descriptor(&self) -> Value {
        self.manifest
            .descriptor(map! {"platform" => map! {"architecture" => self.architecture, "os" => "linux"}})
    }
}

fn runtime_files(program: &Binary, libraries: &[Binary]) -> Files {
    let libraries =
        libraries.iter().map(|library| (library.path.iter().skip(1).collect(), library.bytes.clone()));
    libraries.chain([("tenon".into(), program.bytes.clone())]).collect()
}

fn container(libraries: &[Binary]) -> Map {
    // The image has no ld.so.cache, and the program has left the folder that `$ORIGIN` stood for.
    let mut folders: Vec<_> =
        libraries.iter().filter_map(|library| library.path.parent()).map(Path::to_string_lossy).collect();
    folders.sort();
    folders.dedup();
    let library_path = (!folders.is_empty()).then(|| format!("LD_LIBRARY_PATH={}", folders.join(":")));
    map! {
        "Entrypoint" => Value::from_iter(["/tenon", "serve"]),
        "User" => USER,
        "WorkingDir" => "/",
        "Env" => Value::from_iter(library_path),
        "ExposedPorts" => map! {"8080/tcp" => Map::new(), "9443/tcp" => Map::new()},
        "Labels" => map! {
            "org.opencontainers.image.title" => metadata::NAME,
            "org.opencontainers.image.version" => metadata::VERSION,
        },
    }
}

struct Layer {
    blob: Blob,
    /// The digest before compression.
    diff_id: String,
}

impl Layer {
    fn base(package_yaml: String) -> Result<Self, Error> {
        let files = Files::from([("package.yaml".into(), package_yaml.into())]);
        Self::of(&files, tarball::READABLE).map_err(Error::Layer)
    }

    fn of(files: &Files, mode: u32) -> io::Result<Self> {
        let mut tar = Vec::new();
        tarball::write(&mut tar, files, mode)?;
        // This encoder's header has no time, file name or operating system.
        let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
        gzip.write_all(&tar)?;
        Ok(Self { blob: Blob::new(IMAGE_LAYER_GZIP_MEDIA_TYPE, gzip.finish()?), diff_id: blob::digest(&tar) })
    }
}
