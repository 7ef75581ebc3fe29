//! What `--converge` makes up about resources. `tests/cases/simulate` shows the values themselves.

use std::io::Write as _;
use std::path::{Path, PathBuf};

use tenon_schema::{Crd, Write};
use tenon_value::{Manifest, Map, Object, Origin, Source, Value, json, map, yaml};

use crate::support::{Run, folder_with, run, tenon};

const XR: &str = "{apiVersion: example.org/v1, kind: XApp, metadata: {name: shop}}";

/// Converges an XR whose Composition has these resources and auto-ready.
fn converge(xr: &str, resources: &[Value], fixtures: &str, more: &[&str]) -> Run {
    let document = |(index, resource): (usize, &Value)| {
        let mut resource = resource.clone();
        let annotations = resource.make_map().child("metadata").child("annotations");
        annotations.insert("gotemplating.fn.crossplane.io/composition-resource-name", format!("r{index:03}"));
        format!("---\n{}\n", json::to_string(&resource))
    };
    let template = Value::from(resources.iter().enumerate().map(document).collect::<String>());
    let composition = format!(
        "apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {{name: app}}
spec:
  compositeTypeRef: {{apiVersion: example.org/v1, kind: XApp}}
  mode: Pipeline
  pipeline:
  - step: render
    functionRef: {{name: function-go-templating}}
    input:
      apiVersion: gotemplating.fn.crossplane.io/v1beta1
      kind: GoTemplate
      source: Inline
      inline: {{template: {}}}
  - {{step: ready, functionRef: {{name: function-auto-ready}}}}",
        json::to_string(&template)
    );
    let folder =
        folder_with([("xr.yaml", xr), ("composition.yaml", &composition), ("fixtures.yaml", fixtures)]);
    let arguments = "render xr.yaml composition.yaml --converge --include-observed --fixtures fixtures.yaml --validate=off";
    run(tenon(folder.path()).args(arguments.split(' ')).args(more))
}

fn parsed(text: &str) -> Vec<Value> {
    yaml::documents(text.as_bytes()).map(|document| document.expect("it is YAML").value).collect()
}

/// The XR, and then its resources.
fn output(run: &Run) -> Vec<Value> {
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    parsed(&run.stdout)
}

fn is_ready(object: &Value) -> bool {
    let mut conditions = object["status"]["conditions"].items().iter();
    conditions.any(|condition| condition["type"].text() == "Ready" && condition["status"].text() == "True")
}

#[test]
fn auto_ready_takes_every_built_in_kind_that_it_knows_for_healthy() {
    let resources = yaml::parse(
        "- {apiVersion: v1, kind: PersistentVolumeClaim}
- {apiVersion: v1, kind: Pod}
- {apiVersion: v1, kind: Pod, spec: {restartPolicy: Never}}
- {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}
- {apiVersion: networking.k8s.io/v1, kind: Ingress}
- {apiVersion: apps/v1, kind: DaemonSet}
- {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 3}}
- {apiVersion: apps/v1, kind: ReplicaSet}
- {apiVersion: apps/v1, kind: StatefulSet}
- {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
- {apiVersion: batch/v1, kind: CronJob}
- {apiVersion: batch/v1, kind: Job}",
    );
    let documents = output(&converge(XR, resources.unwrap().items(), "", &[]));
    assert!(is_ready(&documents[0]), "{:?}", documents[0]["status"]);
    for mut object in documents[1..].iter().map(|document| document.as_map().unwrap().clone()) {
        // As with Crossplane's CLI, a status with no conditions is printed with `conditions: null`.
        if object["status"]["conditions"].is_null() {
            object.child("status").remove("conditions");
        }
        let crd = tenon_schema::built_in(object.group(), object.kind()).unwrap();
        assert_eq!(faults_in_status(crd, &object), [""; 0]);
    }
}

#[test]
fn simulated_values_depend_on_the_claim_and_not_on_the_spec() {
    let identifiers = |xr: &str, block: &str| {
        let vpc =
            format!("{{apiVersion: ec2.aws.example.org/v1, kind: VPC, spec: {{forProvider: {block} }} }}");
        let vpc = output(&converge(xr, &parsed(&vpc), "", &[])).remove(1);
        let observed = &vpc["status"]["atProvider"];
        [&observed["id"], &observed["arn"], &vpc["metadata"]["uid"]]
            .map(|value| value.as_str().unwrap().to_owned())
    };
    let first = identifiers(XR, "{region: a}");
    assert_eq!(identifiers(XR, "{region: b, size: 2}"), first);
    let other = identifiers(&XR.replace("shop", "blog"), "{region: a}");
    assert!(first.iter().zip(&other).all(|(first, other)| first != other), "{other:?}");
}

#[test]
fn malformed_fixtures_are_refused_without_showing_their_details() {
    for (rest, complaint) in [
        ("metadata: {name: x}", "`metadata.name` cannot be set"),
        ("metadata: {labels: {a: b}}", "`metadata.labels` would have no effect"),
        ("metadata: {annotations: {crossplane.io/external-name: 1}}", "is not a name"),
        ("status: []", "`status` is a list, not a map"),
        ("status: {conditions: [{status: true}]}", "is not a list of conditions"),
        ("connectionDetail: {password: hunter2}", "did you mean `connectionDetails`?"),
        ("connectionDetails: [hunter2]", "`connectionDetails` is a list, not a map"),
        ("connectionDetails: {password: hunter2, port: 1}", "`connectionDetails.port` is a number"),
        ("---\napiVersion: example.org/v2\nkind: Disk", "two fixtures for the Disk"),
    ] {
        let run = converge(XR, &[], &format!("apiVersion: example.org/v1\nkind: Disk\n{rest}\n"), &[]);
        assert_ne!(run.status, Some(0), "{rest}");
        for expected in ["invalid-observed", "fixtures.yaml:", complaint] {
            assert!(run.stderr.contains(expected), "{rest}: {}", run.stderr);
        }
        assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
    }
}

fn faults_in_status(crd: &Crd, object: &Map) -> Vec<String> {
    let violations = crd.admit(object, None, Write::Status).violations.into_iter();
    let in_status = violations.filter(|violation| violation.path.to_string().starts_with("status"));
    in_status.map(|violation| format!("{}: {}", object.kind(), violation.message)).collect()
}

fn crds_in(folder: &Path) -> Vec<Crd> {
    let entries = |folder: &Path| -> Vec<PathBuf> {
        folder
            .read_dir()
            .expect("it is a folder")
            .map(|entry| entry.expect("it is readable").path())
            .collect()
    };
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).expect("it is readable");
        let object = parsed(&text).iter().find_map(Value::as_map).expect("it has a CRD").clone();
        let origin = Origin::new(&Source::new(path.display().to_string(), text.as_str()), 0..text.len());
        Crd::new(Manifest { object, origin }).expect("it is a CRD")
    };
    let files = entries(folder).into_iter().filter(|path| path.is_dir()).flat_map(|path| entries(&path));
    files.filter(|path| path.extension().is_some_and(|extension| extension == "yaml")).map(read).collect()
}

#[test]
fn every_public_crd_admits_its_simulated_status() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/crds");
    if !folder.exists() {
        // Not `eprintln!`, which the test harness would hide.
        writeln!(
            std::io::stderr(),
            "\nSKIPPED: simulating the public CRDs, since there is no ../shared folder\n"
        )
        .unwrap();
        return;
    }
    let crds = crds_in(&folder);
    let versions: Vec<_> =
        crds.iter().flat_map(|crd| crd.served_versions().map(move |version| (crd, version))).collect();
    let resource = |&(crd, version): &(&Crd, &str)| {
        Value::from(map! { "apiVersion" => format!("{}/{version}", crd.group()), "kind" => crd.kind() })
    };
    let resources = Vec::from_iter(versions.iter().map(resource));
    let documents = output(&converge(XR, &resources, "", &["--schemas", folder.to_str().unwrap()]));
    assert!(versions.len() > 100 && documents.len() == versions.len() + 1 && documents.iter().all(is_ready));

    let mut faults = Vec::new();
    for (&(crd, version), document) in versions.iter().zip(&documents[1..]) {
        let mut object = document.as_map().unwrap().clone();
        // A kind with no place for a Ready condition gets one all the same, and a remark.
        let status = &crd.written_schema(version).unwrap()["properties"]["status"];
        if status["properties"]["conditions"]["items"]["properties"]["status"].is_null() {
            object.child("status").remove("conditions");
        }
        if !status.is_null() {
            faults.extend(faults_in_status(crd, &object));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
