//! Changes to review. Each claim lists its own resources, so one Composition serves for all.

use std::collections::BTreeMap;

use tempfile::TempDir;
use tenon_value::{Map, Value, json, map};

use crate::support::{folder_with, run, tenon};

const API: &str = r#"
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xstacks.example.org}
spec:
  group: example.org
  names: {kind: XStack, plural: xstacks}
  claimNames: {kind: Stack, plural: stacks}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: stack}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XStack}
  mode: Pipeline
  pipeline:
    - step: render
      functionRef: {name: function-go-templating}
      input:
        apiVersion: gotemplating.fn.crossplane.io/v1beta1
        kind: GoTemplate
        source: Inline
        inline:
          template: |
            {{- $spec := .observed.composite.resource.spec }}
            {{- with $spec.failure }}{{ fail . }}{{ end }}
            {{- range $spec.parts }}
            ---
            {{ toJson . }}
            {{- end }}
    - step: ready
      functionRef: {name: function-auto-ready}
"#;

/// Each has `EVIL` wherever it would be markup, a link or a command.
pub const HOSTILE: [&str; 14] = [
    "<script>document.title='EVIL'</script><img src=x onerror=\"document.title='EVIL'\">",
    "\"'></code></pre></title></svg></details><h1 id=EVIL>EVIL</h1><!--",
    "` **EVIL** `` [EVIL](x) ``` | EVIL | ![EVIL](x) `",
    "@EVIL #1EVIL GH-1EVIL www.EVIL.example EVIL@example.org :smile:EVIL $EVIL$",
    "a\n```\n# EVIL\n~~~\n````\n\n<b>EVIL</b>\n::error::EVIL\n",
    "::error::EVIL",
    "a ##[error]EVIL ##vso[task.complete]EVIL",
    "\u{1b}[2JEVIL\u{7}\r::error::EVIL\u{202e}EVIL\u{200b}",
    "&lt;b&gt;EVIL&lt;/b&gt; \\` *EVIL* _EVIL_ ~~EVIL~~",
    "\"]; click n \"EVIL\" %%{init: {'theme':'EVIL'}}%%",
    "direction TB EVIL fa:fa-bomb $$EVIL$$ #quot;",
    "1. EVIL",
    "- [x] EVIL",
    "````````````````````````````````````````````````````````````````````````````````````` *EVIL*",
];

pub const PASSWORDS: [&str; 2] = ["correct-horse-1", "battery-staple-2"];

/// The spec of each claim, by its namespace.
pub type Claims = BTreeMap<String, Map>;

pub fn part(kind: &str, name: &str, fields: Map) -> Map {
    let annotations = map! { "gotemplating.fn.crossplane.io/composition-resource-name" => name };
    map! {
        "apiVersion" => "cloud.example.org/v1", "kind" => kind,
        "metadata" => map! { "annotations" => annotations },
        "spec" => map! { "forProvider" => fields },
    }
}

pub fn stack(parts: impl IntoIterator<Item = Map>) -> Map {
    map! { "parts" => Value::from_iter(parts) }
}

/// A folder with the projects `old` and `new`.
pub struct Sides(pub TempDir);

impl Sides {
    /// `claims` is told whether it makes the new side.
    pub fn of(claims: impl Fn(bool) -> Claims) -> Self {
        let claim = |(namespace, spec): (String, Map)| {
            let metadata = map! { "name" => "main", "namespace" => namespace };
            let claim = map! { "apiVersion" => "example.org/v1", "kind" => "Stack", "metadata" => metadata, "spec" => spec };
            format!("---\n{}\n", json::to_string(&claim.into()))
        };
        let [old, new] = [false, true].map(|is_new| String::from_iter(claims(is_new).into_iter().map(claim)));
        let apis = [("old/api.yaml", API), ("new/api.yaml", API)];
        Self(folder_with(apis.into_iter().chain([("old/claims.yaml", &*old), ("new/claims.yaml", &*new)])))
    }

    pub fn report(&self, format: &str, flags: &[&str]) -> String {
        let mut command = tenon(&self.0.path().join("new"));
        let run = run(command.args(["diff", ".", "--base-dir", "../old", "--format", format]).args(flags));
        assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
        run.stdout
    }
}

/// Of twelve tenants all get a tag, three are resized, and `team-07` loses its database.
pub fn routine() -> Sides {
    Sides::of(|is_new| {
        let tenant = |number: usize| {
            let mut network = part("Network", "network", map! {});
            network.child("metadata").insert("name", format!("net-{number}"));
            let tags = if is_new {
                map! { "env" => "prod", "owner" => "platform" }
            } else {
                map! { "env" => "prod" }
            };
            let version = if is_new && number <= 3 { "1.33" } else { "1.32" };
            let inside = map! { "networkRef" => map! { "name" => format!("net-{number}") } };
            let mut cluster = inside.clone();
            cluster.insert("version", version);
            let parts = [
                network,
                part("Bucket", "logs", map! { "tags" => tags }),
                part("Cluster", "cluster", cluster),
            ];
            let database = (!is_new || number != 7).then(|| part("Database", "orders", inside));
            (format!("team-{number:02}"), stack(parts.into_iter().chain(database)))
        };
        (1..=12).map(tenant).collect()
    })
}

/// What is hard to show briefly, and every fate of a tenant.
pub fn awkward() -> Sides {
    Sides::of(|is_new| {
        let pick = |old: &str, new: &str| if is_new { new } else { old }.to_owned();
        let line = |number| {
            if number == 20 { pick("retries=1\n", "retries=5\n") } else { format!("line {number}\n") }
        };
        let fields = map! {
            "port" => if is_new { Value::from(1) } else { "1".into() },
            "padded" => pick("a", "a "),
            "script" => String::from_iter((1..40).map(line)),
            "ending" => pick("a\nb", "a\nb\n"),
            "text" => format!("{0}{1}{0}", "x".repeat(300), pick("OLD", "NEW")),
        };
        let mut secret = part("Secret", "login", map! {});
        secret.remove("spec");
        secret.child("metadata").insert("namespace", "values");
        secret.merge(&map! { "apiVersion" => "v1", "stringData" => map! { "password" => PASSWORDS[usize::from(is_new)] } });
        let queue = |number: usize| part(["Queue", "Topic"][number % 2], &format!("q{number:03}"), map! {});
        let one =
            |kind, name: &str, field: &str, value: String| stack([part(kind, name, map! { field => value })]);
        let claims = [
            ("values", stack([part("Server", "web", fields), secret])),
            ("purge", stack((0..if is_new { 0 } else { 100 }).map(queue))),
            ("renamed", one("Disk", &pick("data", "storage"), "size", "10Gi".into())),
            ("moved", one("Disk", "data", "region", pick("eu-west-1", "us-east-1"))),
            ("small", one("Disk", "data", "size", pick("1Gi", "2Gi"))),
            ("large", one("Disk", "data", "size", pick("100Gi", "200Gi"))),
            ("broken", map! { "failure" => pick("", "no such tier") }),
            ("calm", stack([])),
            (if is_new { "joins" } else { "leaves" }, one("Bucket", "logs", "class", "cold".into())),
        ];
        claims.into_iter().map(|(name, spec)| (name.to_owned(), spec)).collect()
    })
}

/// Each hostile text as a value, a line of one, a key, a resource's name and an error.
pub fn hostile() -> Sides {
    Sides::of(|is_new| {
        let tenants = HOSTILE.iter().enumerate().flat_map(|(number, &text)| {
            let fields = if is_new {
                map! { format!("v{number}") => text, format!("m{number}") => format!("a\n{text}\nb"), text => 1 }
            } else {
                map! { format!("v{number}") => "calm", format!("m{number}") => "a\nb" }
            };
            let doomed = (!is_new).then(|| part("Disk", text, map! {}));
            [
                (format!("values-{number}"), stack([part("Server", "web", fields)].into_iter().chain(doomed))),
                (format!("errors-{number}"), map! { "failure" => if is_new { format!("{number} {text}") } else { String::new() } }),
            ]
        });
        tenants.collect()
    })
}

/// Fails if a terminal or a CI runner would act on some of the output.
pub fn assert_fit_for_logs(output: &str) {
    for line in output.split('\n') {
        assert!(!line.contains(|c: char| c.is_control() || matches!(c, '\u{202e}' | '\u{200b}')), "{line:?}");
        assert!(
            !line.trim_start().starts_with("::") && !line.contains("##[") && !line.contains("##vso["),
            "{line}"
        );
    }
}
