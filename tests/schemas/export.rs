//! JSON Schemas for editors.

use tenon_value::{Value, json, yaml};

use crate::images::crd;
use crate::user::User;

fn xrd(spec: &str) -> String {
    let version = |name, is_served| {
        let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{spec: {spec}}}}}}}");
        format!("{{name: {name}, served: {is_served}, referenceable: {is_served}, schema: {schema}}}")
    };
    format!(
        "apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {{name: xdatabases.example.org}}
spec:
  group: example.org
  names: {{kind: XDatabase, plural: xdatabases}}
  claimNames: {{kind: Database, plural: databases}}
  versions: [{}, {}]
",
        version("v1", true),
        version("v1alpha1", false)
    )
}

fn read(user: &User, name: &str) -> Value {
    json::parse(&user.read(name)).expect("it is JSON")
}

#[test]
fn each_served_version_of_each_kind_gets_a_file() {
    let user = User::new();
    user.write("tenon.yaml", "version: 1\nxrds: [apis]\ncompositions: [apis]\nclaims: [apis]\n");
    user.write("apis/notes.yaml", "");
    user.sees("schemas export --into out", 1, "there is no XRD or CRD");
    user.write("apis/xrd.yaml", &xrd("{type: object}"));
    user.write("crds/bucket.yaml", &crd("Bucket"));
    user.sees("schemas export --schemas crds --into out", 0, "out: 3 schemas and all.json");
    assert_eq!(user.list("out/example.org"), ["database_v1.json", "xdatabase_v1.json"]);
    assert_eq!(user.list("out/storage.example.org"), ["bucket_v1.json"]);

    let mut claim = read(&user, "out/example.org/database_v1.json");
    assert_eq!(claim["properties"]["apiVersion"]["const"].text(), "example.org/v1");
    assert_eq!(claim["properties"]["metadata"]["properties"]["labels"]["type"].text(), "object");
    assert!(claim["properties"]["spec"]["properties"].get("compositeDeletePolicy").is_some());
    let case = read(&user, "out/all.json")["allOf"].items()[0].clone();
    assert_eq!(case["if"]["properties"]["kind"]["const"].text(), "Database");
    claim.make_map().remove("$schema");
    assert_eq!(case["then"], claim);
    user.sees("schemas export --into tenon.yaml", 2, "cannot write");
}

/// Each OpenAPI schema is followed by its JSON Schema.
const TRANSLATIONS: &str = r"
- {type: string, description: A name., pattern: '^(?:a|b)$', example: a, x-kubernetes-validations: [{rule: 'true'}]}
- {type: string, description: A name., pattern: '^(?:a|b)$', examples: [a]}

- {type: string, pattern: '(?i)^a$', format: duration, nullable: true}
- {type: [string, 'null']}

- {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1, exclusiveMaximum: false}
- {type: number, exclusiveMinimum: 0, maximum: 1}

- {x-kubernetes-int-or-string: true, nullable: true, anyOf: [{type: integer}, {type: string}]}
- {type: [integer, string, 'null'], if: {type: 'null'}, else: {anyOf: [{type: integer}, {type: string}]}}

- {type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x}}}
- {type: object, required: [a], properties: {a: {type: string}, b: {type: string, default: x}}, additionalProperties: false}

- {type: object, properties: {a: {type: string, default: x}, b: {type: string}}, allOf: [{required: [a, b]}]}
- {type: object, properties: {a: {type: string, default: x}, b: {type: string}}, allOf: [{required: [b]}], additionalProperties: false}

- {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: object}}}
- {type: object, properties: {a: {type: object, additionalProperties: false}}}

- {type: object, additionalProperties: {type: array, x-kubernetes-list-type: set, items: {type: string}}}
- {type: object, additionalProperties: {type: array, uniqueItems: true, items: {type: string}}}

- {type: string, oneOf: [{format: cidr}, {format: hostname}], not: {enum: [localhost]}}
- {type: string, not: {enum: [localhost]}}
";

#[test]
fn what_only_kubernetes_understands_is_translated_or_left_out() {
    let user = User::new();
    for [open_api, expected] in yaml::parse(TRANSLATIONS).unwrap().items().as_chunks().0 {
        let spec = format!("{{type: object, properties: {{it: {}}}}}", json::to_string(open_api));
        user.write("xrd.yaml", &xrd(&spec));
        user.run("schemas export xrd.yaml --into out", 0);
        let schema = read(&user, "out/example.org/database_v1.json");
        assert_eq!(schema["properties"]["spec"]["properties"]["it"], *expected);
    }
}
