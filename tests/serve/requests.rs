//! The requests that the tests send, and how they read the responses.

use tenon_pipeline::protocol::{Request, RequestMeta, Response, State};
use tenon_value::{Map, yaml};

/// Composes one ConfigMap that names the XR.
pub const GREETING: &str = r#"apiVersion: v1
kind: ConfigMap
metadata:
  annotations: {gotemplating.fn.crossplane.io/composition-resource-name: greeting}
data:
  text: hello, {{ .observed.composite.resource.metadata.name }}
"#;

/// Takes seconds, which is about as long as the limits let a template run.
pub const SLOW: &str = r#"{{ range 27 }}{{ $_ := bcrypt "x" }}{{ end }}"#;

pub fn object(text: &str) -> Map {
    yaml::parse(text).expect("it is YAML").as_map().expect("it is a map").clone()
}

/// A request with no input, for an XR called `shop`.
pub fn for_xr(kind: &str, namespace: &str) -> Request {
    let xr = format!(
        "apiVersion: example.org/v1\nkind: '{kind}'\nmetadata: {{name: shop, namespace: {namespace}}}"
    );
    Request {
        meta: Some(RequestMeta { tag: "a-tag".into(), ..RequestMeta::default() }),
        observed: Some(State { composite: Some(object(&xr).into()), ..State::default() }),
        ..Request::default()
    }
}

pub fn without_input() -> Request {
    for_xr("XApp", "acme")
}

fn go_template(source: &str) -> Map {
    object(&format!("apiVersion: gotemplating.fn.crossplane.io/v1beta1\nkind: GoTemplate\nsource: {source}"))
}

pub fn inline_input(template: &str) -> Option<Map> {
    let mut input = go_template("Inline");
    input.child("inline").insert("template", template);
    Some(input)
}

pub fn inline(template: &str) -> Request {
    Request { input: inline_input(template), ..without_input() }
}

pub fn from_folder(dir_path: &str) -> Request {
    let mut input = go_template("FileSystem");
    input.child("fileSystem").insert("dirPath", dir_path);
    Request { input: Some(input), ..without_input() }
}

pub fn greeting() -> Request {
    inline(GREETING)
}

/// A good request that a field which no template reads makes larger.
pub fn padded(bytes: usize) -> Request {
    let mut request = greeting();
    let xr = request.observed.get_or_insert_default().composite.get_or_insert_default();
    xr.object.get_or_insert_default().child("spec").insert("padding", "x".repeat(bytes));
    request
}

/// The resource that [`GREETING`] composed.
pub fn composed(response: &Response) -> &Map {
    assert_eq!(response.fatal(), None);
    let desired = response.desired.as_ref().expect("something is desired");
    desired.resources["greeting"].object.as_ref().expect("it has a body")
}

pub fn fatal_message(response: &Response) -> &str {
    &response.fatal().expect("the result is fatal").message
}
