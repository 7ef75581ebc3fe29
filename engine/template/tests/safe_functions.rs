//! Runs the examples of `docs/functions.md`, and checks that it leaves no function out.

mod support;

use support::{Outcome, data};
use tenon_template::safe::{Dialect, function_names};
use tenon_value::Value;

const REFERENCE: &str = include_str!("../../../docs/functions.md");

/// The language and the text of each fenced block.
fn blocks() -> Vec<(&'static str, &'static str)> {
    REFERENCE.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')).collect()
}

/// The first block of the page holds what all examples see.
fn names() -> Value {
    data(blocks()[0].1)
}

#[track_caller]
fn check(example: &str, outcome: Outcome<Value>, expected: &str) {
    match (outcome, expected.strip_prefix("error: ")) {
        (Err(error), Some(part)) => assert!(error.message.contains(part), "{example}: {error}"),
        (outcome, None) => assert_eq!(outcome, Ok(data(expected.trim_matches('`'))), "{example}"),
        (Ok(value), Some(_)) => panic!("{example} gives {value:?}"),
    }
}

#[test]
fn the_expressions_give_what_the_tables_say() {
    let tables = REFERENCE.split("| Jinja | Go | Result |\n|---|---|---|\n").skip(1);
    let rows: Vec<_> =
        tables.flat_map(|table| table.lines().take_while(|line| line.starts_with('|'))).collect();
    assert!(rows.len() > 30, "the tables were not found");
    for row in rows {
        let cells: Vec<_> =
            row.trim_matches(['|', ' ']).split(" | ").map(|cell| cell.replace("\\|", "|")).collect();
        for (dialect, cell) in [Dialect::Jinja, Dialect::Go].into_iter().zip(&cells) {
            check(cell, support::evaluate(dialect, cell.trim_matches('`'), &names()), &cells[2]);
        }
    }
}

#[test]
fn the_templates_give_the_yaml_after_them() {
    let (blocks, mut count) = (blocks(), 0);
    for (index, (language, template)) in blocks.iter().enumerate() {
        let dialect = match *language {
            "jinja" => Dialect::Jinja,
            "gotemplate" => Dialect::Go,
            _ => continue,
        };
        let (_, expected) = blocks[index..].iter().find(|(language, _)| *language == "yaml").unwrap();
        check(
            template,
            support::document(dialect, template, &names()).map(|document| document.value),
            expected,
        );
        count += 1;
    }
    assert!(count >= 4, "the templates were not found");
}

#[test]
fn every_function_is_listed() {
    let missing: Vec<_> = function_names().filter(|name| !REFERENCE.contains(&format!("`{name}`"))).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn ranges_are_computed_up_to_their_edges() {
    for (expression, expected) in [
        ("cidrSubnet `172.16.0.0/12` 4 2", "172.18.0.0/16"),
        ("cidrSubnet `10.1.2.77/24` 4 15", "10.1.2.240/28"),
        ("cidrSubnet `0.0.0.0/0` 32 4294967295", "255.255.255.255/32"),
        ("cidrSubnet `::/0` 0 0", "'::/0'"),
        ("cidrSubnet `::/0` 128 1", "'::1/128'"),
        ("cidrSubnet `10.0.0.0/24` 9 0", "error: 0 to 8 bits"),
        ("cidrSubnet `10.0.0.0/24` 1 -1", "error: from 0 to 1"),
        ("cidrSubnet `10.0.0.0/24` 1.5 0", "error: whole numbers"),
        ("cidrSubnets `::/0` 1 1", "['::/1', '8000::/1']"),
        ("cidrSubnets `::/0` 1 1 1", "error: no room left for subnet 3"),
        ("cidrSubnets `10.0.0.0/24` 2 1 2", "error: no room left for subnet 3"),
        ("cidrSubnets `10.0.0.0/24` 0", "error: at least one bit"),
        (
            "cidrSubnets `fd00:fd12:3456:7890::/56` 16 16 32",
            "['fd00:fd12:3456:7800::/72', 'fd00:fd12:3456:7800:100::/72', 'fd00:fd12:3456:7800:200::/88']",
        ),
        ("cidrHost `10.12.112.0/20` 268", "10.12.113.12"),
        ("cidrHost `10.0.0.0/30` -4", "10.0.0.0"),
        ("cidrHost `10.0.0.0/30` -5", "error: no host"),
        ("cidrHost `10.0.0.0/30` 4", "error: no host"),
        ("cidrHost `010.0.0.0/8` 1", "error: not a range"),
        ("cidrHost `10.0.0.0/33` 1", "error: not a range"),
        ("cidrNetmask `fd00::/8`", "error: only an IPv4"),
        ("cidrContains `0.0.0.0/0` `::1`", "false"),
    ] {
        check(expression, support::evaluate(Dialect::Go, expression, &Value::Null), expected);
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config { failure_persistence: None, ..Default::default() })]

    #[test]
    fn short_names_are_labels_within_their_limit_and_stay_apart(limit in 8..70i64, a in "\\PC{1,80}|[a-z-]{1,80}", b in "[a-zA-Z.-]") {
        let name = |text: &str| {
            let names = tenon_value::map! { "limit" => limit, "text" => text };
            support::evaluate(Dialect::Go, "shortName .limit .text", &names.into()).unwrap().text().to_owned()
        };
        let made = name(&a);
        let is_label = made.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')) && made.trim_matches('-') == made;
        proptest::prop_assert!(is_label && (1..=limit as usize).contains(&made.len()), "{}", made);
        proptest::prop_assert_eq!(&name(&made), &made);
        proptest::prop_assert_ne!(name(&(a + &b)), made);
    }
}
