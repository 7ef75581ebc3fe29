use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{findings, jinja};

fn codes(body: &str) -> Vec<&'static str> {
    findings(&jinja(body)).iter().map(|finding| finding.code).collect()
}

/// Macros that each call the next one twice.
fn doubling(levels: usize) -> String {
    let level = |n| format!("{{% macro m{n}() %}}{{{{ m{0}() }}}}{{{{ m{0}() }}}}{{% endmacro %}}", n + 1);
    (0..levels).map(level).collect::<String>()
        + &format!("{{% macro m{levels}() %}}#{{% endmacro %}}{{{{ m0() }}}}")
}

#[test]
fn too_much_work_is_said() {
    assert_eq!(codes(&(doubling(8) + "{{ spec.x }}")), ["unknown-path"]);
    assert_eq!(codes(&(doubling(30) + "{{ spec.x }}")), ["not-analysed"]);
}

#[test]
fn what_calls_itself_or_grows_is_cut_short() {
    for hostile in [
        "{% macro m(v) %}{{ m(v) }}{% endmacro %}# {{ m(1) }}".to_owned(),
        "{% set s = 'a' %}".to_owned() + &"{% set s = s ~ s %}".repeat(500) + "# {{ s }}",
        "{% set ns = namespace() %}{% for a in spec.zones %}{% set ns.n = [ns] %}{% endfor %}# {{ ns.n }}"
            .to_owned(),
        "# {{ spec.extra".to_owned() + &".a".repeat(500) + " }}",
    ] {
        assert_eq!(codes(&(hostile + "\n# {{ spec.x }}")), ["unknown-path"]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_finding_has_a_place_whatever_the_text(
        parts in prop::collection::vec(prop::sample::select(&[
            "BUCKET\n", "spec:", "\n", "  ", "- ", "é", ": ", "'", "\"", "\\", "{ ", "}", "[", "]", "|\n  ", "{\"a\":",
            " # ", "---\n", "1", "{{ spec.note }}", "{{ spec.zones | raw }}", "{{ 'é' ~ é }}", "{% set a = 1 %}",
            "{% if spec.public %}a{% else %}\n{% endif %}", "{% for a in spec.tags %}{{ a }}: 1\n{% endfor %}",
        ][..]), 0..24),
    ) {
        for finding in findings(&jinja(&parts.concat())) {
            prop_assert!(finding.location().is_some(), "{finding}");
        }
    }
}
