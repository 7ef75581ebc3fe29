//! The limits of patch-and-transform, each from both sides. Upstream has none to record.

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::SeedableRng;
use tenon_pipeline::protocol::{Request, State};
use tenon_pipeline::steps::{Builtin, Builtins};
use tenon_pipeline::{Call, NoTemplateFiles};
use tenon_value::{Map, Value, map};

use crate::LiveHost;

/// Patches a resource from an XR with the given `spec`, and gives the code and message of the error, if any.
fn refusal(spec: Value, patches: impl IntoIterator<Item = Map>) -> Option<String> {
    let patches: Value = patches.into_iter().collect();
    let resource = map! { "name" => "disk", "base" => map! { "kind" => "Disk" }, "patches" => patches };
    let request = Request {
        input: Some(map! { "resources" => Value::from_iter([resource]) }),
        observed: Some(State { composite: Some(map! { "spec" => spec }.into()), ..State::default() }),
        ..Request::default()
    };
    let mut host = LiveHost(ChaCha20Rng::seed_from_u64(0));
    let answer = Builtins::default().run(
        Builtin::PatchAndTransform,
        &request,
        &NoTemplateFiles,
        &mut Call::new(&mut host),
    );
    answer.err().map(|error| format!("{}: {error}", error.code))
}

fn assert_limit(within: Option<String>, beyond: Option<String>, mentions: &str) {
    assert_eq!(within, None);
    let message = beyond.expect("the limit is passed");
    assert!(message.starts_with("limit: ") && message.contains(mentions), "{message}");
}

fn copy_to(target: &str) -> Map {
    map! { "fromFieldPath" => "spec", "toFieldPath" => target }
}

fn numbers(count: i64) -> Value {
    (0..count).collect()
}

#[test]
fn wildcards_cannot_multiply_an_object_without_end() {
    let square = |side| refusal(numbers(side), [copy_to("a"), copy_to("a[*]")]);
    assert_limit(square(100), square(1000), "1000000 values");
}

#[test]
fn items_that_an_index_adds_are_counted() {
    let pad = |lists| refusal(true.into(), (0..lists).map(|list| copy_to(&format!("l{list}[1024]"))));
    assert_limit(pad(10), pad(1000), "1000000 values");
}

#[test]
fn a_path_and_its_value_nest_to_a_bounded_depth() {
    let nest = |depth| refusal(numbers(1), [copy_to(&vec!["a"; depth].join("."))]);
    assert_limit(nest(255), nest(256), "256 levels");
}

#[test]
fn transforms_cannot_grow_a_string_without_end() {
    let string = map! { "type" => "Format", "fmt" => "%[1]s".repeat(16) };
    let transform = map! { "type" => "string", "string" => string };
    let grow = |times| {
        let transforms: Value = vec![transform.clone(); times].into_iter().collect();
        refusal("ab".into(), [map! { "fromFieldPath" => "spec", "transforms" => transforms }])
    };
    assert_limit(grow(5), grow(6), "16 MiB");
}

#[test]
fn the_search_for_duplicates_counts_as_work() {
    let append = map! { "fromFieldPath" => "spec", "policy" => map! { "toFieldPath" => "AppendArray" } };
    let twice = |length| refusal(numbers(length), [append.clone(), append.clone()]);
    assert_limit(twice(100), twice(10_000), "10000000 steps");
}
