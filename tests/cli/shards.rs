//! `--shard I/N`.

use tenon_value::{Value, yaml};

use crate::output_dir::{Project, claim};
use crate::support::{EXAMPLE_COMPOSITION, Run};

fn documents(run: &Run) -> Vec<Value> {
    assert_eq!(run.status, Some(0), "{}", run.stderr);
    let values = yaml::documents(run.stdout.as_bytes()).map(|document| document.expect("it is YAML").value);
    values.filter(|value| !value.is_null()).collect()
}

/// The names of the claims of a shard, one after the other.
fn claims_in(project: &Project, shard: &str) -> String {
    let all = documents(&project.tenon(&format!("render . -x --shard {shard}")));
    all.iter().map(|document| document["spec"]["claimRef"]["name"].text()).collect()
}

/// These come from Python's hashlib. If they change, so does every user's split.
#[test]
fn a_claim_is_always_in_the_same_shard() {
    let project = Project::with(["a", "b", "c", "d", "e", "f", "g", "h"]);
    assert_eq!(["1/3", "2/3", "3/3"].map(|shard| claims_in(&project, shard)), ["", "abefh", "cdg"]);
    assert_eq!(
        ["405/1000", "711/1000", "1/1"].map(|shard| claims_in(&project, shard)),
        ["ah", "b", "abcdefgh"]
    );

    let fewer = Project::with(["g"]);
    fewer.write("elsewhere.yaml", &claim("b"));
    assert_eq!(["2/3", "3/3"].map(|shard| claims_in(&fewer, shard)), ["b", "g"]);
}

#[test]
fn an_empty_shard_succeeds() {
    let project = Project::with(["a"]);
    let list = documents(&project.tenon("render . --shard 1/3 --output json"));
    assert_eq!(list, [yaml::parse("{apiVersion: v1, kind: List, items: []}").unwrap()]);
    assert_eq!(project.tenon("check . --shard 1/3").status, Some(0));
}

#[test]
fn a_shard_sees_only_the_observed_resources_of_its_own_claims() {
    let project = Project::with(["a", "c"]);
    project.write(".observed.yaml", &project.tenon("render .").stdout);
    let render = |flags| project.tenon(&format!("render . --validate=off -o .observed.yaml {flags}"));
    let (whole, shards) = (render(""), ["--shard 2/3", "--shard 3/3"].map(render));
    assert_eq!(documents(&whole), shards.each_ref().map(documents).concat());
    assert_eq!(shards.map(|shard| shard.stderr), ["", ""]);
}

#[test]
fn a_fault_of_a_claim_is_in_its_shard_and_any_other_in_all() {
    let statuses = |file, text: &str, command| {
        let project = Project::with(["a", "c"]);
        project.write(file, text);
        [1, 2, 3].map(|number| project.tenon(&format!("{command} . --shard {number}/3")).status.unwrap())
    };
    for command in ["render", "check"] {
        assert_eq!(statuses("twice.yaml", &claim("a"), command), [0, 1, 0]);
        assert_eq!(statuses("broken.yaml", "a: b: c", command), [1, 1, 1]);
    }
    assert_eq!(
        statuses("composition.yaml", &EXAMPLE_COMPOSITION.replace("quote", "qoute"), "check"),
        [1, 1, 1]
    );
}

#[test]
fn a_shard_that_cannot_be_is_refused() {
    let project = Project::with(["a"]);
    let refusals = [
        ("0/3", "from 1 to 3"),
        ("4/3", "from 1 to 3"),
        ("1/0", "at least one"),
        ("2", "I/N"),
        ("1/2/3", "I/N"),
    ];
    for (shard, message) in refusals {
        let run = project.tenon(&format!("render . --shard {shard}"));
        assert!(run.status == Some(2) && run.stderr.contains(message), "{run:?}");
    }
}
