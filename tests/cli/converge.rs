//! Convergence of the example whose three levels wait on each other's IDs.

use std::path::{Path, PathBuf};

use tenon_value::{Value, yaml};

use crate::support::{folder_with, run, tenon};

fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/tenant")
}

fn documents(text: &str) -> Vec<Value> {
    yaml::documents(text.as_bytes()).map(|document| document.expect("it is YAML").value).collect()
}

fn kinds(documents: &[Value]) -> Vec<&str> {
    documents.iter().map(|document| document["kind"].text()).collect()
}

#[test]
fn three_levels_converge_to_the_full_set() {
    let once = documents(&run(tenon(&example()).arg("render")).stdout);
    assert_eq!(kinds(&once), ["XTenant", "XNetwork", "VPC"]);

    let all = documents(&run(tenon(&example()).args(["render", "--converge", "--include-observed"])).stdout);
    let expected =
        ["XTenant", "XNetwork", "VPC", "XZone", "RouteTableAssociation", "RouteTable", "Subnet", "Instance"];
    assert_eq!(kinds(&all), expected);
    let [tenant, _, vpc, _, association, routes, subnet, server] = &all[..] else { unreachable!() };
    let id = |resource: &Value| resource["status"]["atProvider"]["id"].clone();
    assert!(id(vpc).text().contains("simulated"));
    assert_eq!(subnet["spec"]["forProvider"]["vpcId"], id(vpc));
    assert_eq!(association["spec"]["forProvider"]["routeTableId"], id(routes));
    assert_eq!(server["spec"]["forProvider"]["subnetId"], id(subnet));
    assert_eq!(tenant["status"]["instanceId"], id(server));
    let ready = tenant["status"]["conditions"].items().iter().find(|each| each["type"].text() == "Ready");
    assert_eq!(ready.unwrap()["status"].text(), "True");
}

#[test]
fn a_fleet_converges_alike_on_every_run_and_with_any_number_of_threads() {
    let claim = std::fs::read_to_string(example().join("claims/acme.yaml")).unwrap();
    let claims: String =
        (0..100).map(|n| format!("---\n{}", claim.replace("acme", &format!("tenant-{n}")))).collect();
    let folder = folder_with([("claims.yaml", claims)]);
    let [first, others @ ..] = ["1", "1", "2", "7"].map(|threads| {
        let mut command = tenon(folder.path());
        run(command
            .args(["render", "--converge", "."])
            .arg(example().join("apis"))
            .env("RAYON_NUM_THREADS", threads))
    });
    assert_eq!((first.status, documents(&first.stdout).len()), (Some(0), 800));
    assert!(others.iter().all(|other| *other == first));
}

#[test]
fn what_has_converged_can_be_observed_and_then_stays_as_it_is() {
    let converged = run(tenon(&example()).args(["render", "--converge"]));
    let observed = run(tenon(&example()).args(["render", "--converge", "--include-observed"]));
    let folder = folder_with([("observed.yaml", observed.stdout)]);
    let again = run(tenon(&example()).args(["render", "--converge", "-o"]).arg(folder.path()));
    assert!(!again.stderr.contains("warning") && !again.stderr.contains("pass 2"), "{}", again.stderr);
    assert_eq!(again.stdout, converged.stdout);
}

#[test]
fn the_example_has_no_flap_unless_it_forgets_what_exists() {
    let checked = run(tenon(&example()).args(["check", "--deny-warnings"]));
    assert_eq!(checked.status, Some(0), "{}", checked.stdout);

    let read = |name: &str| std::fs::read_to_string(example().join(name)).unwrap();
    let files = ["apis/tenant.yaml", "apis/network.yaml", "apis/zone.yaml", "claims/acme.yaml"];
    let folder =
        folder_with(files.map(|name| (name, read(name).replace(" $server.spec.forProvider.subnetId", ""))));
    let checked = run(tenon(folder.path()).args(["check", "."]));
    assert!(
        checked.status == Some(1) && checked.stdout.contains("error[flap]: `server` is deleted"),
        "{checked:?}"
    );
}
