use tenon_fleet::diff::{Fate, Mark};

use crate::support::{Side, lines, reason, review};

fn fleet() -> Side {
    Side::of(&["a", "b"])
}

#[test]
fn a_rename_is_told_from_a_deletion() {
    let head = fleet().edit("- name: cache", "- name: redis");
    assert!(
        lines(&fleet(), &head)[0].starts_with("Rename a,b: Rename cache cache redis"),
        "{:?}",
        lines(&fleet(), &head)
    );
    assert_eq!(review(&fleet(), &head).count_resources(Mark::Deleted), 2);
    assert!(
        lines(&fleet(), &head.edit("kind: Cache", "kind: Queue"))[0]
            .starts_with("Deletion a,b: Delete cache")
    );
}

#[test]
fn another_kind_under_the_same_name_is_a_new_resource() {
    let found = lines(&fleet(), &fleet().edit("kind: Cache", "kind: Queue"));
    assert!(
        found[0].starts_with("Rename a,b: Modify cache kind Cache.cloud.example.org Queue.cloud.example.org"),
        "{found:?}"
    );
}

#[test]
fn a_deletion_in_one_pass_counts_though_the_end_state_is_the_same() {
    let head = fleet()
        .edit("when: spec.cache", "when: observed.key is defined")
        .composing("{name: key, template: '{apiVersion: cloud.example.org/v1, kind: Key}'}");
    assert!(lines(&fleet(), &head)[0].starts_with("Deletion a,b: Delete cache"));
    assert!(reason(&fleet(), &head).contains("created again"));
}

#[test]
fn what_a_new_dependency_holds_is_not_deleted() {
    let head = fleet()
        .edit("dependsOn: [db]", "dependsOn: [db, key]")
        .composing("{name: key, template: '{apiVersion: cloud.example.org/v1, kind: Key}'}");
    assert_eq!(lines(&fleet(), &head), ["Shared a,b: Create key"]);
}

#[test]
fn a_usage_is_named_only_when_it_goes_alone() {
    assert_eq!(lines(&fleet(), &fleet().edit("dependsOn: [db]", "")), ["Shared a,b: Delete cache-uses-db"]);
}

#[test]
fn a_nested_xr_takes_its_resources_with_it() {
    let inner = |side: &Side, file| {
        side.text(file).replace("App", "Part").replace("apps", "parts").replace("name: app}", "name: part}")
    };
    let base = Side::of(&["a"]).claim("a", "cache: false");
    let base = base.clone().composing("{name: part, when: 'spec.size == \"small\"', template: '{apiVersion: example.org/v1, kind: XPart, spec: {cache: false}}'}")
        .file("inner-xrd", &inner(&base, "xrd"))
        .file("inner", &inner(&base, "composition"));
    assert_eq!(
        lines(&base, &base.clone().claim("a", "cache: false, size: big"))[0],
        "Deletion a: Delete part > db; Delete part"
    );
    let head =
        base.clone().file("inner-xrd", &base.text("inner-xrd").replace("default: small", "default: big"));
    assert_eq!(lines(&base, &head), ["Outlier a: Modify part > db size small big"]);

    for broken in ["spec: [unclosed", &base.text("inner").replace("kind: Composition", "kind: Compositon")] {
        assert_eq!(lines(&base, &base.clone().file("inner", broken)), ["Failure a: Fail"]);
    }
    let replaced = base.clone().edit("xparts", "xpieces");
    assert_eq!(lines(&base, &replaced), ["Deletion a: Delete part > db; Delete part"]);
}

#[test]
fn what_says_which_object_it_is_is_dangerous() {
    let writes = "            writeConnectionSecretToRef";
    for (old, new, expected) in [
        ("eu-west-1", "eu-west-2", "Identity a,b: Modify db region eu-west-1 eu-west-2"),
        (
            writes,
            &format!("            providerConfigRef: {{name: other}}\n{writes}"),
            "Identity a,b: Add db spec.providerConfigRef.name other",
        ),
        (
            writes,
            &format!("            providerConfigRef: {{name: default}}\n{writes}"),
            "Shared a,b: Add db spec.providerConfigRef.name default",
        ),
        (
            "          kind: Cache\n",
            "          kind: Cache\n          metadata: {annotations: {crossplane.io/external-name: x}}\n",
            "Identity a,b: Add cache metadata.annotations[crossplane.io/external-name] x",
        ),
    ] {
        assert_eq!(lines(&fleet(), &fleet().edit(old, new)), [expected]);
    }
}

#[test]
fn a_rule_of_the_schema_marks_only_the_field_that_it_is_about() {
    let head = fleet().edit("postgres", "mysql").edit("{team: a}", "{team: z}");
    assert_eq!(
        lines(&fleet(), &head),
        ["Immutable a,b: Modify db engine postgres mysql", "Shared a,b: Modify cache,db tags.team a z"]
    );
    assert!(reason(&fleet(), &head).contains("engine is fixed"));
    let (gold, silver) = (fleet().claim("a", "tier: gold"), fleet().claim("a", "tier: silver"));
    assert_eq!(lines(&gold, &silver), ["Immutable a: Modify spec.tier gold silver"]);
}

#[test]
fn a_claim_that_a_changed_xrd_refuses_is_told_from_one_that_was_made_wrong() {
    let base = fleet().claim("a", "size: huge");
    let head = base.clone().edit("default: small}", "default: small, enum: [small]}");
    assert_eq!(lines(&base, &head), ["Refused a: Fail"]);
    assert_eq!(
        lines(&base, &head.clone().claim("a", "size: small")),
        ["Outlier a: Modify db size huge small"]
    );
    assert_eq!(lines(&base, &base.clone().claim("b", "size: 3")), ["Failure b: Fail"]);
}

#[test]
fn a_claim_that_cannot_be_rendered_or_read_is_a_failure_never_a_deletion() {
    let misspelt = fleet().text("a").replace("kind: App", "kind: Ap");
    for (head, expected) in [
        (fleet().edit("spec.size", "spec.sise"), "Failure a,b: Fail"),
        (fleet().edit("engine: postgres", "engine: 3"), "Failure a,b: Fail"),
        (fleet().file("a", "spec: [unclosed"), "Failure a: Fail"),
        (fleet().file("a", &misspelt), "Failure a: Fail"),
        (fleet().without("xrd"), "Failure a,b: Fail"),
        (fleet().without("composition"), "Failure a,b: Fail"),
    ] {
        assert_eq!(lines(&fleet(), &head), [expected]);
        assert_eq!(review(&fleet(), &head).count_resources(Mark::Deleted), 0);
    }
}

#[test]
fn a_removed_claim_loses_all_its_resources_and_so_does_a_renamed_one() {
    assert_eq!(lines(&fleet(), &fleet().without("a")), ["Deletion a: RemoveClaim; Delete cache; Delete db"]);
    assert!(reason(&fleet(), &fleet().without("a").claim("z", "")).contains("App z/main is new"));
}

#[test]
fn an_orphaned_resource_is_still_a_deletion_but_says_so() {
    let base = fleet().edit(
        "            forProvider:\n              nodes",
        "            deletionPolicy: Orphan\n            forProvider:\n              nodes",
    );
    assert!(reason(&base, &base.clone().claim("a", "cache: false")).contains("left behind"));
}

#[test]
fn a_claim_that_the_base_cannot_render_is_not_compared() {
    assert_eq!(review(&fleet().edit("spec.size", "spec.sise"), &fleet()).count(Fate::Repaired), 2);
}

#[test]
fn replacing_the_xrd_deletes_everything_though_the_claims_stay() {
    let head = fleet().edit("XApp", "XService").edit("xapps", "xservices");
    assert_eq!(lines(&fleet(), &head), ["Deletion a,b: Delete cache; Delete db"]);
}

#[test]
fn a_rename_shows_what_changes_with_it() {
    let head = fleet().edit("- name: cache", "- name: redis").edit("nodes: 2", "nodes: 3");
    assert_eq!(lines(&fleet(), &head), ["Rename a,b: Rename cache cache redis; Modify redis nodes 2 3"]);
}

#[test]
fn writing_down_the_external_name_that_a_resource_has_is_no_danger() {
    let pinned = "kind: Cache\n          metadata: {annotations: {crossplane.io/external-name: \"{{ observed.cache.metadata.annotations['crossplane.io/external-name'] }}\"}}";
    assert!(
        lines(&fleet(), &fleet().edit("kind: Cache", pinned))[0]
            .starts_with("Shared a,b: Add cache metadata")
    );
}
