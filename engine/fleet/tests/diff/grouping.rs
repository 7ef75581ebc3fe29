use tenon_fleet::diff::Fate;

use crate::support::{Side, lines, review};

fn fleet() -> Side {
    Side::of(&["a", "b", "c", "large"])
}

#[test]
fn no_change_has_no_entry() {
    let review = review(&fleet(), &fleet().edit("nodes: 2", "nodes: {{ 1 + 1 }}"));
    assert_eq!((review.entries.len(), review.count(Fate::Unchanged)), (0, 4));
}

#[test]
fn a_deletion_leads_then_what_most_tenants_share() {
    let head = fleet()
        .edit("{team: a}", "{team: a, cost: x}")
        .claim("a", "size: large")
        .claim("large", "size: large")
        .claim("c", "cache: false");
    assert_eq!(
        lines(&fleet(), &head),
        [
            "Deletion c: Delete cache",
            "Shared a,b,c,large: Add cache,db tags.cost x",
            "Shared a,large: Modify db size small large",
        ]
    );
}

#[test]
fn changes_that_differ_only_by_the_tenant_s_own_names_and_ids_are_one() {
    let own = "nodes: 2\n              name: {{ claim.namespace }}-{{ xr.metadata.name }}\n              of: {{ observed.db.metadata.name }}\n              id: {{ observed.db.metadata.annotations['crossplane.io/external-name'] }}";
    assert_eq!(
        lines(&fleet(), &fleet().edit("nodes: 2", own)),
        [
            "Shared a,b,c,large: Add cache id database-<id>; Add cache name <namespace>-<xr>; Add cache of <name of db>"
        ]
    );
}

#[test]
fn one_field_that_changes_in_many_ways_is_one_change_and_a_lone_one_an_outlier() {
    assert_eq!(
        lines(&fleet(), &fleet().claim("a", "size: x").claim("b", "size: z")),
        ["Shared a,b: Modify db size in 2 ways"]
    );
    assert_eq!(lines(&fleet(), &fleet().claim("a", "size: x")), ["Outlier a: Modify db size small x"]);
}

#[test]
fn a_new_tenant_is_listed_with_what_it_creates() {
    assert_eq!(lines(&fleet(), &fleet().claim("d", "cache: false")), ["Outlier d: AddClaim; Create db"]);
}

#[test]
fn a_changed_secret_is_said_to_change_but_not_shown() {
    let with = |password: &str| {
        let secret = format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{namespace: x}}, stringData: {{password: {password}}}}}"
        );
        Side::of(&["a"]).composing(&format!("{{name: auth, template: '{secret}'}}"))
    };
    let review = review(&with("hunter-two"), &with("swordfish"));
    let (change, all) = (&review.entries[0].changes[0], format!("{review:?}"));
    assert!(change.is_secret && change.field == "stringData.password", "{change:?}");
    assert!(!all.contains("hunter-two") && !all.contains("swordfish"), "{all}");
}

#[test]
fn the_new_side_may_read_a_connection_detail_that_the_base_does_not() {
    let head =
        Side::of(&["a"]).edit("nodes: 2", "nodes: 2\n              key: {{ connections.db.replicaKey }}");
    assert_eq!(lines(&Side::of(&["a"]), &head), ["Outlier a: Add cache key [redacted]"]);
}

#[test]
fn two_claims_whose_xrs_would_get_one_name_are_both_rendered_and_keep_their_names() {
    let both = Side::of(&["t4608", "t6703"]).edit("nodes: 2", "nodes: {{ xr.metadata.name }}");
    assert_eq!(review(&both, &both).count(Fate::Unchanged), 2);
    for gone in ["t4608", "t6703"] {
        assert_eq!(review(&both, &both.clone().without(gone)).count(Fate::Unchanged), 1);
    }
}

#[test]
fn a_secret_stays_hidden_inside_json_and_in_a_list_whose_items_move() {
    let with = |objects: &str| {
        let template =
            format!("{{apiVersion: cloud.example.org/v1, kind: Release, spec: {{objects: [{objects}]}}}}");
        Side::of(&["a"]).composing(&format!("{{name: extra, template: '{template}'}}"))
    };
    let secret = |data: &str| format!("{{name: s, kind: Secret, stringData: {{{data}}}}}");
    let base = with(&secret(r#"pin: "42", config: {{ {"inner": 1, "other": 2} | tojson }}"#));
    let head =
        with(&format!("{{name: first}}, {}", secret(r#"config: {{ {"inner": 3, "other": 4} | tojson }}"#)));
    assert_eq!(
        lines(&base, &head),
        ["Outlier a: Remove extra spec.objects[name=s].stringData.pin [redacted]; \
          Modify extra spec.objects[name=s].stringData.config [redacted] [redacted]; Add extra spec.objects[name=first]"]
    );
}

#[test]
fn a_tenant_s_name_is_told_from_its_namespace() {
    let with = |part: &str| fleet().edit("nodes: 2", &format!("nodes: {{{{ claim.{part} }}}}"));
    assert_eq!(
        lines(&with("namespace"), &with("name")),
        ["Shared a,b,c,large: Modify cache nodes <namespace> <tenant>"]
    );
}

#[test]
fn a_new_resource_shows_the_tenants_whose_manifest_is_unusual() {
    let base = fleet().claim("a", "size: huge");
    let head = base.clone().composing("{name: disk, template: '{apiVersion: cloud.example.org/v1, kind: Disk, spec: {size: {{ spec.size }} }}'}");
    let change = &review(&base, &head).entries[0].changes[0];
    assert_eq!(change.after.as_ref().unwrap()["spec"]["size"].text(), "small");
    let [variant] = &change.variants[..] else { panic!("{change:?}") };
    assert_eq!((variant.tenant, variant.after.as_ref().unwrap()["spec.size"].text()), (0, "huge"));
}

#[test]
fn a_hash_of_a_secret_is_not_shown_in_a_resource_s_name() {
    let head = Side::of(&["a"]).composing(
        "{name: 'c-{{ connections.db.password | default(\"x\") | sha256sum }}', dependsOn: [db], template: '{apiVersion: cloud.example.org/v1, kind: Key}'}",
    );
    assert_eq!(lines(&Side::of(&["a"]), &head), ["Outlier a: Create c-[redacted]"]);
}
