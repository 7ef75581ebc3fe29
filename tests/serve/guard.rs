//! The Guard step, in this process and through the server.

use tenon_pipeline::protocol::{Capability, Request, RequestMeta, Response, State};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, NoTemplateFiles, SeededHost};
use tenon_value::{Map, Value};

use crate::manual;
use crate::requests::object;
use crate::server::Server;
use crate::support::{Run, folder_with, run, tenon};

const MANUAL: &str = include_str!("../../docs/guard.md");
const VERDICTS: &str = include_str!("../cases/guard/verdicts.yaml");

fn request(case: &Value) -> Request {
    let map = |value: &Value| value.as_map().cloned().unwrap_or_default();
    let state = |resources: &Value| State {
        composite: Some(map(&case["xr"]).into()),
        resources: resources.entries().map(|(name, object)| (name.clone(), map(object).into())).collect(),
    };
    let mut input = object("{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Guard}");
    input.merge(&map(&case["input"]));
    let capabilities = if case["schemas"].is_null() { Vec::new() } else { Capability::all() };
    let schemas = case["schemas"].entries().map(|(key, schema)| (key.clone(), schema.as_map().cloned()));
    Request {
        meta: Some(RequestMeta { tag: "tag".into(), capabilities }),
        input: Some(input),
        observed: Some(state(&case["observed"])),
        desired: Some(state(&case["desired"])),
        context: Some(object("earlier: step")),
        required_schemas: schemas.collect(),
        ..Request::default()
    }
}

fn offline(request: &Request) -> Response {
    let mut host = SeededHost::new(std::time::UNIX_EPOCH, [0; 32], None);
    let response =
        Builtins::default().run(Builtin::ByRequest, request, &NoTemplateFiles, &mut Call::new(&mut host));
    response.unwrap_or_else(|error| Response::fatal_to(request, Response::DEFAULT_TTL, error.to_string()))
}

#[tokio::test]
async fn verdicts_are_the_same_offline_and_through_the_server() {
    let server = Server::insecure(&[]).await;
    let mut transcript = String::new();
    for case in object(VERDICTS)["cases"].items() {
        let (request, name) = (request(case), case["name"].text());
        let response = offline(&request);
        assert_eq!(server.run(&request).await, response, "{name}");
        assert_eq!((&response.desired, &response.context), (&request.desired, &request.context), "{name}");
        assert_eq!(response.fatal().is_none(), case["passes"] == Value::Bool(true), "{name}: {response:?}");
        transcript += &format!("{name}\n");
        for result in &response.results {
            transcript += &format!("  {:?}: {}\n", result.severity, result.message.replace("; ", ";\n    "));
        }
    }
    insta::with_settings!({snapshot_path => "../cases/guard", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("verdicts", transcript);
    });
}

#[test]
fn schemas_are_asked_for_once_per_kind_before_any_verdict() {
    let case = object(
        "{input: {schemas: {validate: true}, maxResources: 0}, schemas: {},
          desired: {a: {apiVersion: v1, kind: Secret}, b: {apiVersion: v1, kind: Secret}}}",
    );
    let response = offline(&request(&case.into()));
    assert_eq!(response.results, []);
    assert_eq!(Vec::from_iter(response.requirements.unwrap().schemas.into_keys()), ["v1/Secret"]);
}

#[test]
fn a_long_list_is_cut_and_counted() {
    let volume = Value::from(object("{apiVersion: v1, kind: PersistentVolume}"));
    let observed: Map = (0..5000).map(|index| (format!("volume-{index}").into(), volume.clone())).collect();
    let response = offline(&request(&tenon_value::map! { "observed" => observed }.into()));
    let message = &response.fatal().unwrap().message;
    assert!(message.len() < 8 << 10 && message.contains("and 4950 more"), "{message}");
}

/// Renders the manual's example with more settings for its Guard.
fn render(settings: &str, base: &str, flags: &[&str]) -> Run {
    let settings: String = settings.lines().map(|line| format!("        {line}\n")).collect();
    let composition =
        manual::file(MANUAL, "composition.yaml").replace("{apiVersion: v1, kind: ConfigMap}", base);
    let composition = composition + &settings;
    let folder =
        folder_with(manual::files(MANUAL).chain([("composition.yaml", &*composition), ("crd.yaml", CRD)]));
    run(tenon(folder.path())
        .args(["render", "xr.yaml", "composition.yaml", "-o", "observed.yaml"])
        .args(flags))
}

const CONFIG_MAP: &str = "{apiVersion: v1, kind: ConfigMap}";
const CRD: &str = include_str!("../../schemas/guard.yaml");

#[tokio::test]
async fn the_manual_s_example_fails_as_it_says_until_it_is_approved() {
    let server = Server::insecure(&[]).await;
    let remote = format!("--function=function-tenon={}", server.address);
    for flags in [&[][..], &[remote.as_str()]] {
        let refused = render("", CONFIG_MAP, flags);
        assert_eq!(refused.status, Some(1));
        let said = manual::blocks(MANUAL, "text").next().unwrap();
        assert!(said.lines().all(|line| refused.stderr.contains(line)), "{refused:?}");
        let approved = render(manual::file(MANUAL, "settings.yaml"), CONFIG_MAP, flags);
        assert_eq!(approved.status, Some(0), "{approved:?}");
    }
}

/// Any CRD would do. With the Guard's own, this also shows that the manual's settings fit it.
#[tokio::test]
async fn loaded_crds_supply_the_schemas_wherever_the_guard_runs() {
    let server = Server::insecure(&[]).await;
    let remote = format!("--function=function-tenon={}", server.address);
    let settings = "{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Guard}";
    let mut valid = object(manual::file(MANUAL, "settings.yaml"));
    valid.merge(&object(settings));
    let valid = tenon_value::json::to_string(&valid.into());
    let input = "deletions: {approved: [data]}\nschemas: {validate: true}";
    for flag in ["--validate=off", &remote] {
        let flags = ["--schemas=crd.yaml", flag];
        let passed = render(input, &valid, &flags);
        assert_eq!(passed.status, Some(0), "{passed:?}");
        let refused = render(input, &valid.replace("25", "101"), &flags);
        assert!(
            refused.stderr.contains("desired state: in `settings`, `deletions.maxPercent`"),
            "{refused:?}"
        );
        assert!(render(input, &valid, &[flag]).stderr.contains("there is no schema for `settings`"));
    }
}

#[test]
fn the_manual_s_usage_is_of_its_xr() {
    let (usage, xr) = (object(manual::file(MANUAL, "usage.yaml")), object(manual::file(MANUAL, "xr.yaml")));
    let of = &usage["spec"]["of"];
    assert_eq!(
        [&of["apiVersion"], &of["kind"], &of["resourceRef"]["name"], &usage["metadata"]["namespace"]],
        [&xr["apiVersion"], &xr["kind"], &xr["metadata"]["name"], &xr["metadata"]["namespace"]]
    );
}
