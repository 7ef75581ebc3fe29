//! What the server says of its own kinds.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use tenon_value::Value;

use crate::SERVER;

pub static API: LazyLock<Api> = LazyLock::new(Api::fetch);

#[derive(Default)]
pub struct Api {
    /// The kinds that can be created and listed, by `apiVersion` and `kind`.
    pub kinds: BTreeMap<(String, String), Kind>,
    /// By names such as `core.v1.Pod`.
    pub types: BTreeMap<String, Value>,
}

pub struct Kind {
    /// Where objects are created, with `{namespace}` if they have one.
    pub path: String,
    pub type_name: String,
}

impl Api {
    fn fetch() -> Self {
        let mut api = Self::default();
        let (_, index) = SERVER.get("/openapi/v3");
        for (path, _) in index["paths"].entries().filter(|(path, _)| path.starts_with("api")) {
            let (status, document) = SERVER.get(&format!("/openapi/v3/{path}"));
            assert_eq!(status, 200, "{path}");
            let types = document["components"]["schemas"].entries();
            api.types.extend(types.map(|(name, schema)| (short_name(name), schema.clone())));
            api.kinds
                .extend(document["paths"].entries().filter_map(|(path, methods)| kind_at(path, methods)));
        }
        api
    }
}

fn kind_at(path: &str, methods: &Value) -> Option<((String, String), Kind)> {
    let post = methods.get("post").filter(|_| methods["get"]["x-kubernetes-action"].text() == "list")?;
    let identity = &post["x-kubernetes-group-version-kind"];
    let api_version = format!("{}/{}", identity["group"].text(), identity["version"].text());
    let type_name = referenced(&post["responses"]["201"]["content"]["application/json"]["schema"])?;
    let key = (api_version.trim_start_matches('/').to_owned(), identity["kind"].text().to_owned());
    Some((key, Kind { path: path.to_owned(), type_name }))
}

/// The name of the type that a schema stands for, if it is only a reference.
pub fn referenced(schema: &Value) -> Option<String> {
    schema["allOf"].items().first().unwrap_or(schema)["$ref"].as_str().map(short_name)
}

fn short_name(name: &str) -> String {
    let parts: Vec<_> = name.split('.').collect();
    parts[parts.len().saturating_sub(3)..].join(".")
}
