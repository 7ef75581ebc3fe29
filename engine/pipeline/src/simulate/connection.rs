//! The Secret in which a provider publishes a resource's connection details. No CRD says what is in it.

use tenon_value::go::base64;
use tenon_value::{Map, Object, Path, Str, Value, map};

use super::Remark;
use super::seed::Seed;
use super::values::{self, Field};
use super::words::{last_word, words};

/// `wanted` are the keys that the Composition reads, and `said` the user's details.
pub fn secret(
    object: &Map,
    seed: &Seed,
    wanted: &[Str],
    said: &Map,
    remarks: &mut Vec<Remark>,
) -> Option<Map> {
    let reference = &object["spec"]["writeConnectionSecretToRef"];
    let name = reference["name"].as_str().filter(|name| !name.is_empty())?;
    let mut details: Map = declared(object).collect();
    let guessed = usual_keys(seed).iter().map(|&key| Str::from(key)).chain(wanted.iter().cloned());
    // A resource that lists its details has no others.
    if details.is_empty() {
        details.extend(guessed.map(|key| (key, Value::Null)));
    }
    details.merge(said);
    if details.iter().any(|(_, value)| value.is_null()) {
        remarks.push(Remark::guess(format!("the connection details of {}", object.kind())));
    }
    for (key, value) in details.iter_mut() {
        let text = value.as_str().map_or_else(|| detail(key, object, seed), str::to_owned);
        *value = base64::encode(text.as_bytes()).into();
    }
    let namespace =
        if object.namespace().is_empty() { reference["namespace"].text() } else { object.namespace() };
    Some(map! {
        "apiVersion" => "v1", "kind" => "Secret", "type" => "connection.crossplane.io/v1alpha1",
        "metadata" => map! { "name" => name, "namespace" => namespace }, "data" => details,
    })
}

/// The details that an Object, a Release or a NopResource lists, each with its value if that is known.
fn declared(object: &Map) -> impl Iterator<Item = (Str, Value)> {
    let spec = &object["spec"];
    let copied = spec["connectionDetails"].items().iter().filter_map(|entry| {
        let value = copied_from(&object["status"]["atProvider"]["manifest"], entry);
        Some((entry["toConnectionSecretKey"].as_str()?.into(), value.map_or(Value::Null, Value::from)))
    });
    let literal = spec["forProvider"]["connectionDetails"].items().iter();
    copied.chain(
        literal.filter_map(|entry| Some((entry["name"].as_str()?.into(), entry["value"].as_str()?.into()))),
    )
}

fn copied_from(manifest: &Value, entry: &Value) -> Option<String> {
    let is_meant = entry["kind"] == manifest["kind"] && entry["name"] == manifest["metadata"]["name"];
    let path = entry["fieldPath"].as_str().filter(|_| is_meant)?;
    let text = as_text(path.parse::<Path>().ok()?.get(manifest)?)?;
    if entry["kind"].text() == "Secret" && path.starts_with("data") {
        return String::from_utf8(base64::decode(text.as_bytes()).ok()?).ok();
    }
    Some(text)
}

fn as_text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_i64().map(|number| number.to_string()))
}

fn usual_keys(seed: &Seed) -> &'static [&'static str] {
    match (seed.service(), seed.kind.as_str()) {
        ("eks", "clusterauth") => &["clusterCA", "endpoint", "kubeconfig"],
        ("container", "cluster") | ("containerservice", "kubernetescluster") => &["kubeconfig"],
        ("iam", "accesskey") => &["attribute.secret", "password", "username"],
        ("rds", "instance") => {
            &["address", "attribute.password", "endpoint", "host", "password", "port", "username"]
        }
        ("rds" | "docdb", "cluster") => {
            &["attribute.master_password", "endpoint", "master_username", "port", "reader_endpoint"]
        }
        (_, kind)
            if seed.is_database()
                && ["instance", "server", "cluster"].iter().any(|end| kind.ends_with(end)) =>
        {
            &["endpoint", "password", "port", "username"]
        }
        _ => &[],
    }
}

/// Agrees with the resource's status where that has a field of the same name.
fn detail(key: &str, object: &Map, seed: &Seed) -> String {
    let name = key.strip_prefix("attribute.").unwrap_or(key);
    let plain = name.replace(['_', '-'], "");
    let mut observed = object["status"]["atProvider"].entries();
    if let Some(text) =
        observed.find(|(field, _)| field.eq_ignore_ascii_case(&plain)).and_then(|(_, value)| as_text(value))
    {
        return text;
    }
    match last_word(name).as_str() {
        _ if plain.to_ascii_lowercase().contains("kubeconfig") => kubeconfig(seed),
        "ca" | "crt" | "cert" | "certificate" => values::certificate(seed),
        "config" if words(name).count() == 1 => kubeconfig(seed),
        _ => values::text(Field { parent: "", name }, seed),
    }
}

fn kubeconfig(seed: &Seed) -> String {
    let (host, token) = (seed.host(), seed.name("token", ""));
    let authority = base64::encode(values::certificate(seed).as_bytes());
    format!(
        "apiVersion: v1
kind: Config
clusters:
- name: simulated
  cluster:
    server: https://{host}
    certificate-authority-data: {authority}
users:
- name: simulated
  user:
    token: {token}
contexts:
- name: simulated
  context:
    cluster: simulated
    user: simulated
current-context: simulated
"
    )
}
