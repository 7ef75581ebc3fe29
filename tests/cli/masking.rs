//! What snapshots hide, and what they must keep.

use tenon_value::{Value, yaml};

use crate::coverage::{GO_TEMPLATE, composition, xr};
use crate::support::{folder_with, run, tenon};

const CREDENTIALS: &str = r#"
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: ops}
stringData:
  password: 'Zq7"xw<Kv9'
  code: '90817263'
  region: eu-north-1
  settings: '{"client_secret": "Wm4-inner", "kind": "Config", "existingSecret": "tls-main"}'
"#;

const RESOURCES: &str = r#"
{{- $login := getCredentialData . "login" }}
{{- $password := $login.password | toString }}
{{- $spec := .observed.composite.resource.spec }}
{{- $data := dict "user" "admin" "debug" "true" "db" (print .observed.composite.resource.metadata.name "-db") }}
apiVersion: v1
kind: Secret
metadata:
  annotations: {gotemplating.fn.crossplane.io/composition-resource-name: secret}
stringData: {{ merge (dict "token" $spec.token) $data | toJson }}
---
apiVersion: example.org/v1
kind: Thing
metadata:
  annotations: {gotemplating.fn.crossplane.io/composition-resource-name: thing}
spec:
  hidden:
    plain: {{ $password | quote }}
    json: {{ $password | toJson | trimAll "\"" | quote }}
    query: {{ $password | urlquery | quote }}
    base64: {{ $password | b64enc }}
    shifted: {{ print "u:" $password "!" | b64enc | b64enc }}
    number: {{ $login.code | toString }}
    field: {{ ($login.settings | toString | fromJson).client_secret }}
    claimed: {{ $spec.token }}
    sha1: {{ $password | sha1sum | quote }}
    salted: {{ print "salt" $password | sha512sum | quote }}
    twice: {{ $password | sha256sum | sha1sum | trunc 7 | quote }}
    end: {{ $password | sha256sum | trunc -5 | quote }}
    adler: {{ print $password "x" | adler32sum }}
    data: {{ $data | toYaml | sha256sum | quote }}
    bcrypt: {{ bcrypt $password }}
    cipher: {{ encryptAES "k" $password | quote }}
    script: "cat <<E\nkind: Secret\ndata: {a: Yg==}\nE"
    password: only-in-values
    CLIENT_SECRET: also-just-here
    ofValues: {{ "only-in-values" | sha1sum | quote }}
    copied: set-by-name
  env: [{name: DB_PASSWORD, value: set-by-name}]
  references:
    secretName: one
    passwordSecretRef: {key: two}
    secretKey: three
    kmsKeyId: four
    creationToken: five
    token: ${LATER}
  keys: { {{ $password | quote }}: 1, {{ $login.code | toString | quote }}: 2 }
  yaml: "kind: ConfigMap\n---\nkind: Secret\nstringData: {a: 1}\n"
  json: '{"items": [{"kind": "Secret", "data": {"a": "Yg=="}}]}'
  kept:
    user: admin
    debug: "true"
    region: {{ $spec.region }}
    name: {{ $data.db }}
    kind: Config
    checksum: {{ "abc" | sha1sum }}
    empty: {{ "" | adler32sum }}
    reference: tls-main
"#;

fn snapshot() -> Value {
    let written = composition("XApp", &format!("{GO_TEMPLATE}{}", RESOURCES.replace('\n', "\n    ")));
    let written = written
        + "    credentials: [{name: login, source: Secret, secretRef: {name: login, namespace: ops}}]\n";
    let folder = folder_with([
        ("tenon.yaml", "version: 1\nfunctionCredentials: [login.yaml]\n"),
        ("composition.yaml", &written),
        ("login.yaml", CREDENTIALS),
        ("xr.yaml", &xr("XApp", "shop", "{region: eu-north-1, token: spelt-out}")),
    ]);
    let run = run(tenon(folder.path()).args(["test", "--update"]));
    assert_eq!(run.status, Some(0), "{run:?}");
    let mut path = folder.path().join("snapshots");
    while let Ok(entries) = std::fs::read_dir(&path) {
        let mut entries =
            entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        path = entries.next().expect("a snapshot was written").path();
    }
    let text = std::fs::read(path).expect("it can be read");
    yaml::documents(&text).last().expect("it has a body").expect("that is YAML").value
}

#[test]
fn secrets_and_their_hashes_are_hidden_and_public_words_stay() {
    let snapshot = snapshot();
    let spec = &snapshot["resources"]["thing"]["spec"];
    let shown = spec["hidden"].entries().filter(|(_, value)| value.text() != "[redacted]");
    assert_eq!((Vec::from_iter(shown), spec["hidden"].entries().count()), (Vec::new(), 21));
    assert!(!yaml::to_string(&spec["references"]).contains("[redacted]"));
    let parsed = |text| yaml::parse(text).unwrap();
    assert_eq!(spec["keys"], parsed("'[redacted]': 2\n'[redacted] 2': 1"));
    assert_eq!(spec["yaml"].text(), "kind: ConfigMap\n---\nkind: Secret\nstringData:\n  a: '[redacted]'\n");
    assert_eq!(spec["json"].text(), r#"{"items":[{"data":{"a":"[redacted]"},"kind":"Secret"}]}"#);
    let kept = "user: admin\ndebug: 'true'\nregion: eu-north-1\nname: shop-db\nkind: Config\n\
                checksum: a9993e364706816aba3e25717850c26c9cd0d89d\nempty: 1\nreference: tls-main";
    assert_eq!(spec["kept"], parsed(kept));
}
