//! The `.xpkg` file: an OCI layout in a tar archive.

use std::io::{self, BufWriter};
use std::path::Path;

use tenon_value::{Value, json, map};

use crate::blob::Blob;
use crate::files;
use crate::image::Image;
use crate::package::{Package, index};
use crate::tarball::{self, Files};

pub fn write(package: &Package, path: &Path) -> io::Result<()> {
    files::replace(path, |file| tarball::write(BufWriter::new(file), &layout(package), tarball::READABLE))
}

fn layout(package: &Package) -> Files {
    let blobs = package.images.iter().flat_map(|image| image.blobs().chain([&image.manifest]));
    let mut files: Files =
        blobs.chain([&package.root]).map(|blob| (blob.path().into(), blob.bytes.clone())).collect();
    let (name, tag) = &package.name;
    let names = map! {
        "io.containerd.image.name" => format!("docker.io/library/{name}:{tag}"),
        "org.opencontainers.image.ref.name" => tag.as_str(),
    };
    let root = package.root.descriptor(map! {"annotations" => names});
    files.insert("index.json".into(), index(Value::from_iter([root])).bytes);
    files.insert("oci-layout".into(), r#"{"imageLayoutVersion":"1.0.0"}"#.into());
    if let [only] = &package.images[..] {
        files.insert(
            "manifest.json".into(),
            json::to_string(&docker_manifest(only, format!("{name}:{tag}"))).into(),
        );
    }
    files
}

/// What `crossplane xpkg` and `docker load` look for. It cannot describe several architectures.
fn docker_manifest(image: &Image, tagged: String) -> Value {
    Value::from_iter([map! {
        "Config" => image.config.path(),
        "RepoTags" => Value::from_iter([tagged]),
        "Layers" => image.layers.iter().map(Blob::path).collect::<Value>(),
    }])
}
