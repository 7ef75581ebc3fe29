use tenon_pipeline::protocol::{Capability, ConditionStatus, Ready, RequestMeta};
use tenon_value::Object;

use crate::support::{Step, managed, names, object, resource, waiting, xr};

const NETWORK: &str = "
resources:
  - {name: route, dependsOn: ['subnet-*'], template: BODY}
  - name: subnet-{{ item }}
    forEach: spec.zones
    dependsOn: [vpc]
    template: |
      apiVersion: a.example.org/v1
      kind: Thing
      spec:
        forProvider:
          vpcId: {{ observed.vpc.status.atProvider.id }}
  - {name: vpc, template: BODY}";

fn network() -> Step {
    Step::new(&format!("usages: None{NETWORK}"))
}

fn built(step: Step) -> Step {
    step.with("subnet-a", "True").with("subnet-b", "True").with("route", "True")
}

#[test]
fn a_body_runs_only_once_its_dependencies_are_ready() {
    for step in [network(), network().with("vpc", "False")] {
        let response = step.run();
        assert_eq!(names(&response), ["vpc"]);
        assert_eq!(
            waiting(&response),
            Some("subnet-a, subnet-b wait for vpc; route waits for subnet-a, subnet-b")
        );
        assert_eq!(xr(&response).ready, Ready::False);
    }
    let response = network().with("vpc", "True").with("subnet-a", "True").run();
    assert_eq!(names(&response), ["subnet-a", "subnet-b", "vpc"]);
    assert_eq!(resource(&response, "subnet-b").0["spec"]["forProvider"]["vpcId"].text(), "id-vpc");
    assert_eq!(waiting(&response), Some("route waits for subnet-b"));
}

#[test]
fn at_rest_all_is_ready_and_nothing_waits() {
    let response = built(network().with("vpc", "True")).run();
    assert!(names(&response).iter().all(|name| resource(&response, name).1 == Ready::True));
    assert_eq!(
        (response.conditions[0].status, xr(&response).ready),
        (ConditionStatus::True, Ready::Unspecified)
    );
    assert_eq!(response.context, None);
}

#[test]
fn what_exists_is_kept_whole_while_a_dependency_is_unready_gone_or_being_deleted() {
    let mut leaving = managed("vpc", "True");
    leaving.child("metadata").insert("deletionTimestamp", "2026-01-01T00:00:00Z");
    for step in [network().with("vpc", "False"), network(), network().observing("vpc", leaving)] {
        let response = built(step).run();
        assert_eq!(names(&response), ["route", "subnet-a", "subnet-b", "vpc"]);
        for name in ["route", "subnet-a"] {
            let mut expected = managed(name, "True");
            expected.remove("status");
            assert_eq!(resource(&response, name), (&expected, Ready::False));
        }
    }
}

#[test]
fn what_the_spec_no_longer_asks_for_goes_even_while_it_waits() {
    let response = built(network().with("vpc", "False")).xr("spec: {zones: [a]}").run();
    assert_eq!(names(&response), ["route", "subnet-a", "vpc"]);
}

#[test]
fn resources_that_were_listed_from_a_dependency_outlast_it() {
    for list in ["observed.vpc.status.zones", "observed.vpc.status.zones | default([])", "zones"] {
        let step = Step::new(&format!(
            "usages: None
variables: [{{name: zones, value: 'observed.vpc.status.zones | default([])'}}]
resources:
  - {{name: vpc, template: BODY}}
  - {{name: 'subnet-{{{{ item }}}}', forEach: '{list}', dependsOn: [vpc], template: BODY}}
  - {{name: route, dependsOn: ['subnet-*'], template: BODY}}"
        ));
        assert_eq!(waiting(&step.run()), Some("subnet-* waits for vpc; route waits for subnet-*"), "{list}");
        let response = built(step).with("stray", "True").run();
        assert_eq!(names(&response), ["route", "subnet-a", "subnet-b", "vpc"], "{list}");
        assert_eq!(resource(&response, "route").1, Ready::False, "{list}");
    }
}

#[test]
fn a_list_that_fails_with_its_dependencies_ready_is_an_error() {
    let input = "resources: [{name: vpc, template: BODY},
      {name: 's-{{ item }}', forEach: observed.vpc.status.zoens, dependsOn: [vpc], template: BODY}]";
    Step::new(input).with("vpc", "True").fails("template-error", "zoens");
}

#[test]
fn each_item_may_wait_for_its_own() {
    let input = "usages: None
resources:
  - {name: 'subnet-{{ item }}', forEach: spec.zones, template: BODY}
  - {name: 'nat-{{ item }}', forEach: spec.zones, dependsOn: ['subnet-{{ item }}'], template: BODY}
  - {name: all, dependsOn: ['subnet-{{ item }}'], template: BODY}";
    let response = Step::new(input).with("subnet-b", "True").run();
    assert_eq!(names(&response), ["nat-b", "subnet-a", "subnet-b"]);
    assert_eq!(waiting(&response), Some("all, nat-a wait for subnet-a"));
}

#[test]
fn a_dependency_that_is_switched_off_is_no_obstacle() {
    let input = "resources: [{name: nat, when: false, template: BODY}, {name: route, dependsOn: [nat], template: BODY}]";
    assert_eq!(names(&Step::new(input).run()), ["route"]);
}

#[test]
fn a_dependency_that_another_resource_switches_off_is_gone() {
    let when = "when: observed.vpc is defined";
    for dependency in [
        format!(
            "resources: [{{name: nat, {when}, template: BODY}}, {{name: route, dependsOn: [nat], template: BODY}}]"
        ),
        format!(
            "{{lookups: [{{name: nat, {when}, apiVersion: v1, kind: Secret, matchName: nat}}],
               resources: [{{name: route, dependsOn: [lookups.nat], template: BODY}}]}}"
        ),
    ] {
        let response = Step::new(&dependency).with("route", "True").run();
        assert_eq!(
            resource(&response, "route").0["spec"]["forProvider"]["was"].text(),
            "here",
            "{dependency}"
        );
        assert!(waiting(&response).unwrap().ends_with("nat"));
    }
}

#[test]
fn a_kind_with_no_conditions_is_ready_but_a_new_managed_resource_is_not() {
    let input =
        "{usages: None, resources: [{name: a, template: BODY}, {name: b, dependsOn: [a], template: BODY}]}";
    for (observed, is_ready) in [
        ("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role}", true),
        (
            "{apiVersion: aws.upbound.io/v1beta1, kind: ProviderConfig, spec: {credentials: {}}, status: {users: 1}}",
            true,
        ),
        ("{apiVersion: a.example.org/v1, kind: Thing, spec: {forProvider: {}}}", false),
        ("{apiVersion: a.example.org/v1, kind: XThing, spec: {compositionUpdatePolicy: Automatic}}", false),
        ("{apiVersion: apps/v1, kind: Deployment}", false),
        (
            "{apiVersion: a.example.org/v1, kind: Other, status: {conditions: [{type: Synced, status: 'True'}]}}",
            false,
        ),
    ] {
        let response = Step::new(input).observing("a", object(observed)).run();
        assert_eq!(names(&response).contains(&"b"), is_ready, "{observed}");
    }
}

#[test]
fn a_resource_may_say_when_it_is_ready() {
    let input = "usages: None
resources:
  - {name: a, ready: 'resource.status.atProvider.id == spec.wanted', template: BODY}
  - {name: b, dependsOn: [a], template: BODY}";
    let run =
        |wanted: &str| Step::new(input).xr(&format!("spec: {{wanted: {wanted}}}")).with("a", "False").run();
    assert_eq!(names(&run("id-a")), ["a", "b"]);
    assert_eq!((names(&run("other")), resource(&run("other"), "a").1), (vec!["a"], Ready::False));
}

#[test]
fn a_later_step_waits_for_what_an_earlier_one_has_yet_to_compose() {
    let later = Step::new("{usages: None, resources: [{name: dns, dependsOn: [route], template: BODY}]}");
    let response = later.clone().after(&network().run()).run();
    assert_eq!(names(&response), ["vpc"]);
    assert!(waiting(&response).unwrap().contains("dns waits for route"));
    let earlier = built(network().with("vpc", "True")).run();
    assert!(names(&later.with("route", "True").after(&earlier).run()).contains(&"dns"));
}

#[test]
fn usages_come_once_both_exist_and_outlast_a_blip() {
    let step = Step::new(NETWORK).with("vpc", "True").with("subnet-a", "False");
    let response = step.run();
    assert_eq!(names(&response), ["subnet-a", "subnet-a-uses-vpc", "subnet-b", "vpc"]);
    let usage = resource(&response, "subnet-a-uses-vpc").0;
    let end =
        |name| format!("{{apiVersion: a.example.org/v1, kind: Thing, resourceRef: {{name: {name}-x1}}}}");
    let expected = object(&format!("{{by: {}, of: {}, replayDeletion: true}}", end("subnet-a"), end("vpc")));
    assert_eq!(
        (usage.api_version(), &usage["spec"]),
        ("apiextensions.crossplane.io/v1beta1", &expected.into())
    );

    let gone =
        Step::new(NETWORK).with("subnet-a", "True").observing("subnet-a-uses-vpc", usage.clone()).run();
    assert_eq!(resource(&gone, "subnet-a-uses-vpc").0["spec"], usage["spec"]);

    let mut modern = step;
    modern.0.meta = Some(RequestMeta { capabilities: Capability::all(), ..RequestMeta::default() });
    assert_eq!(resource(&modern.run(), "subnet-a-uses-vpc").0.kind(), "ClusterUsage");
    let upgraded = modern.observing("subnet-a-uses-vpc", usage.clone()).run();
    assert_eq!(resource(&upgraded, "subnet-a-uses-vpc").0.kind(), "Usage");
}

#[test]
fn cycles_are_errors_even_when_switched_off_or_computed() {
    let written = "resources: [{name: a, when: false, dependsOn: [b], template: BODY}, {name: b, dependsOn: [a], template: BODY}]";
    Step::new(written).fails("dependency-cycle", "`a` → `b` → `a`");
    let computed = "resources: [{name: 'n-{{ key }}', forEach: {a: b, b: a}, dependsOn: ['n-{{ item }}'], template: BODY}]";
    Step::new(computed).fails("dependency-cycle", "`n-a` → `n-b` → `n-a`");
}

#[test]
fn a_misspelt_dependency_is_an_error() {
    let input =
        "resources: [{name: network, template: BODY}, {name: b, dependsOn: [netwrok], template: BODY}]";
    Step::new(input).fails("unknown-dependency", "did you mean `network`?");
}
