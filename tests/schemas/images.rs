//! Packages of any shape, and a way into a registry that does not go through tenon.

use std::io::{Read, Write};
use std::net::TcpStream;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use tenon_value::{Map, Value, json, map};

use crate::registry::{PASSWORD, Registry};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";

pub const PROVIDER: &str =
    "apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nmetadata: {name: storage}\n";

/// The CRD of a kind in `storage.example.org`, whose `spec` has a `size`.
pub fn crd(kind: &str) -> String {
    let plural = kind.to_lowercase() + "s";
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.storage.example.org}}
spec:
  group: storage.example.org
  scope: Cluster
  names: {{kind: {kind}, plural: {plural}}}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {{type: object, properties: {{spec: {{type: object, properties: {{size: {{type: integer}}}}}}}}}}
"
    )
}

pub fn package_yaml(kinds: &[&str]) -> String {
    kinds.iter().fold(PROVIDER.to_owned(), |text, kind| text + "---\n" + &crd(kind))
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

pub fn tar(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        archive.append(&header(name, content.len() as u64), content.as_bytes()).expect("it is in memory");
    }
    archive.into_inner().expect("it is in memory")
}

pub fn header(name: &str, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size);
    header.set_cksum();
    header
}

pub fn layer(files: &[(&str, &str)]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&tar(files)).and_then(|()| encoder.finish()).expect("it is in memory")
}

#[derive(Clone, Default)]
pub struct Image {
    pub blobs: Vec<Vec<u8>>,
    /// The last is what a tag points at.
    pub manifests: Vec<Value>,
}

impl Image {
    /// The layers from the bottom up, each with whether it is marked as the base.
    pub fn of(layers: &[(&[u8], bool)]) -> Self {
        let config = b"{}".to_vec();
        let descriptors = layers.iter().map(|&(bytes, is_base)| {
            let mut descriptor = descriptor("application/vnd.oci.image.layer.v1.tar+gzip", bytes);
            if is_base {
                descriptor.insert("annotations", map! {"io.crossplane.xpkg" => "base"});
            }
            descriptor
        });
        let manifest = map! {
            "schemaVersion" => 2,
            "mediaType" => MANIFEST,
            "config" => descriptor("application/vnd.oci.image.config.v1+json", &config),
            "layers" => Value::from_iter(descriptors),
        };
        let blobs = layers.iter().map(|(bytes, _)| bytes.to_vec()).chain([config]).collect();
        Self { blobs, manifests: vec![manifest.into()] }
    }

    pub fn with_package(text: &str) -> Self {
        Self::of(&[(&layer(&[("package.yaml", text)]), true)])
    }

    pub fn defining(kinds: &[&str]) -> Self {
        Self::with_package(&package_yaml(kinds))
    }

    pub fn index(images: &[(&str, Self)]) -> Self {
        let descriptors = images.iter().map(|(architecture, image)| {
            let mut descriptor = descriptor(MANIFEST, &image.root());
            descriptor.insert("platform", map! {"os" => "linux", "architecture" => *architecture});
            descriptor
        });
        let index =
            map! {"schemaVersion" => 2, "mediaType" => INDEX, "manifests" => Value::from_iter(descriptors)};
        Self {
            blobs: images.iter().flat_map(|(_, image)| image.blobs.clone()).collect(),
            manifests: images
                .iter()
                .flat_map(|(_, image)| image.manifests.clone())
                .chain([index.into()])
                .collect(),
        }
    }

    pub fn root(&self) -> Vec<u8> {
        json::to_string(self.manifests.last().expect("it has a manifest")).into_bytes()
    }

    pub fn digest(&self) -> String {
        digest(&self.root())
    }

    /// Pushes it as `REPOSITORY:TAG`, and gives the whole reference.
    pub fn push(&self, registry: &Registry, name: &str) -> String {
        let (repository, tag) = name.split_once(':').expect("it has a tag");
        let send = |request: String, media_type: &str, body: &[u8]| {
            send(&registry.address, &request, media_type, body)
        };
        for blob in &self.blobs {
            let answer = send(format!("POST /v2/{repository}/blobs/uploads/"), "text/plain", &[]);
            let location =
                answer.lines().find_map(|line| line.strip_prefix("Location: ")).expect("it says where");
            send(format!("PUT {location}&digest={}", digest(blob)), "application/octet-stream", blob);
        }
        for (index, manifest) in self.manifests.iter().enumerate() {
            let bytes = json::to_string(manifest).into_bytes();
            let name = if index + 1 == self.manifests.len() { tag.to_owned() } else { digest(&bytes) };
            send(format!("PUT /v2/{repository}/manifests/{name}"), manifest["mediaType"].text(), &bytes);
        }
        format!("{}/{name}", registry.address)
    }
}

fn descriptor(media_type: &str, bytes: &[u8]) -> Map {
    map! {"mediaType" => media_type, "digest" => digest(bytes), "size" => bytes.len() as i64}
}

/// The value of an `Authorization` header for the one user of the test registries.
pub fn basic_login() -> String {
    format!("Basic {}", data_encoding::BASE64.encode(format!("me:{PASSWORD}").as_bytes()))
}

fn send(address: &str, request: &str, media_type: &str, body: &[u8]) -> String {
    let head = format!(
        "{request} HTTP/1.0\r\nHost: {address}\r\nAuthorization: {}\r\nContent-Type: {media_type}\r\nContent-Length: {}\r\n\r\n",
        basic_login(),
        body.len()
    );
    let mut stream = TcpStream::connect(address).expect("the registry listens");
    let mut answer = String::new();
    stream
        .write_all(&[head.as_bytes(), body].concat())
        .and_then(|()| stream.read_to_string(&mut answer))
        .expect("it answers");
    assert!(answer.starts_with("HTTP/1.0 20"), "{request}: {answer}");
    answer
}
