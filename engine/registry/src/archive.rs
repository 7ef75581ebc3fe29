//! The `.xpkg` file: an OCI layout in a tar archive.

use std::io::{self, BufWriter};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tenon_value::{Value, json, map};

use crate::blob::Blob;
use crate::image::Image;
use crate::metadata::{NAME, VERSION};
use crate::package::{Package, index};
use crate::tarball::{self, Files};

pub fn write(package: &Package, path: &Path) -> io::Result<()> {
    // Renaming would replace a link or a device, rather than write to it.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let folder = path.parent().filter(|folder| folder.is_dir());
    let folder = folder.ok_or_else(|| io::Error::other("its folder does not exist"))?;
    let file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    tarball::write(BufWriter::new(file.as_file()), &layout(package), tarball::READABLE)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

fn layout(package: &Package) -> Files {
    let blobs = package.images.iter().flat_map(|image| image.blobs().chain([&image.manifest]));
    let mut files: Files =
        blobs.chain([&package.root]).map(|blob| (blob.path().into(), blob.bytes.clone())).collect();
    let names = map! {
        "io.containerd.image.name" => format!("docker.io/library/{NAME}:v{VERSION}"),
        "org.opencontainers.image.ref.name" => format!("v{VERSION}"),
    };
    let root = package.root.descriptor(map! {"annotations" => names});
    files.insert("index.json".into(), index(Value::from_iter([root])).bytes);
    files.insert("oci-layout".into(), r#"{"imageLayoutVersion":"1.0.0"}"#.into());
    if let [only] = &package.images[..] {
        files.insert("manifest.json".into(), json::to_string(&docker_manifest(only)).into());
    }
    files
}

/// What `crossplane xpkg` and `docker load` look for. It cannot describe several architectures.
fn docker_manifest(image: &Image) -> Value {
    Value::from_iter([map! {
        "Config" => image.config.path(),
        "RepoTags" => Value::from_iter([format!("{NAME}:v{VERSION}")]),
        "Layers" => image.layers.iter().map(Blob::path).collect::<Value>(),
    }])
}
