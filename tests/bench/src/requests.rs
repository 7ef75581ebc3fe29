//! The requests that the benchmarks send.

use std::path::Path;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use tenon_pipeline::protocol::{Request, Resource, State};
use tenon_value::map;

use crate::Result;

/// Reads a `RunFunctionRequest` in protobuf's JSON form.
pub fn read(file: &Path) -> Result<Request> {
    let read = || -> Result<Request> {
        let descriptor = DescriptorPool::decode(tenon_server::DESCRIPTORS)?
            .get_message_by_name("apiextensions.fn.proto.v1.RunFunctionRequest")
            .ok_or("the protocol has no request")?;
        let json = std::fs::read(file)?;
        let message =
            DynamicMessage::deserialize(descriptor, &mut serde_json::Deserializer::from_slice(&json))?;
        Ok(Request::decode(&message.encode_to_vec().into())?)
    };
    Ok(read().map_err(|error| format!("{}: {error}", file.display()))?)
}

/// The same request for another XR, so that a cache of whole responses cannot help.
pub fn for_another_xr(request: &Request, number: usize) -> Request {
    let mut request = request.clone();
    request.meta.get_or_insert_default().tag = number.to_string().into();
    let xr = request.observed.get_or_insert_default().composite.get_or_insert_default();
    let metadata = xr.object.get_or_insert_default().child("metadata");
    metadata.insert("name", format!("tenant-{number}"));
    metadata.insert("uid", format!("00000000-0000-0000-0000-{number:012}"));
    request
}

/// A request to run a template for an XR in a namespace.
pub fn of_template(namespace: &str, template: &str) -> Request {
    let xr = map! {
        "apiVersion" => "example.org/v1",
        "kind" => "XBuckets",
        "metadata" => map! { "namespace" => namespace },
    };
    let input = map! {
        "apiVersion" => "gotemplating.fn.crossplane.io/v1beta1",
        "kind" => "GoTemplate",
        "source" => "Inline",
        "inline" => map! { "template" => template },
    };
    let composite = Some(Resource { object: Some(xr), ..Resource::default() });
    Request {
        observed: Some(State { composite, ..State::default() }),
        input: Some(input),
        ..Request::default()
    }
}

/// How many resources [`ordinary_template`] composes.
pub const ORDINARY_RESOURCES: usize = 8;

/// A template of about 4 kB. Each edition has a text of its own.
pub fn ordinary_template(edition: usize) -> String {
    const BUCKET: &str = r#"---
{{- $xr := .observed.composite.resource }}
apiVersion: s3.aws.upbound.io/v1beta1
kind: Bucket
metadata:
  annotations:
    {{ setResourceNameAnnotation "NAME" }}
spec:
  forProvider:
    region: {{ dig "spec" "region" "eu-west-1" $xr }}
    bucket: {{ printf "%s-NAME" $xr.metadata.name | lower | trunc 63 | quote }}
    tags:
      {{- dict "tenant" $xr.metadata.namespace "bucket" "NAME" | toYaml | nindent 6 }}
"#;
    (0..ORDINARY_RESOURCES)
        .map(|index| BUCKET.replace("NAME", &format!("bucket-{edition}-{index}")))
        .collect()
}
