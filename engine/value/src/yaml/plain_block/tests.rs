use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;

#[rustfmt::skip]
const ODD_STARTS: &[&str] = &[
    "", "", "- ", "-", "- - ", "-   m: ", "- m:", "a:", "a :", "a b: ", "on: ", "1: ", "'q': ", "<<: ", "? ", ": ",
    "#", "---", "...", "%", "k#: ", "k[: ", "a:b: ", "mode: ", "]", "\"",
];

#[rustfmt::skip]
const VALUES: &[&str] = &[
    "", "", "", "", "", "x", "two words  ", "a:b", "a: b", "a:", "a#b", "a #b", "#b", "a, [b]", "1", "-1", "1.50",
    "0644", "1e999", "2001-02-03", "yes", "null", "~", "<<", "<no value>", "'s'", "''", "'", "'it''s'", "'a\\'",
    "\"d\"", "\"a\\n\"", "\"a\" b", "\"a\" \"b\"", "\"a\"#c", "\"open", "close\"", "{}", "[]", "{\"j\":[1]}", "[a,",
    "b]", "{a: 1, a: 2}", "[a]: b", "|", "|-", "|+", ">", "|1", "!!str", "!t 1", "&x 1", "*x", "- x", "-", "? x",
];

/// Lines that are mostly well nested, so that the short cut is often taken and often only just refused.
fn documents() -> impl Strategy<Value = String> {
    let start =
        prop_oneof![6 => "[a-m]{2}: ", 2 => "- ([a-m]: )?", 1 => select(ODD_STARTS).prop_map(String::from)];
    let line = (0..24_usize, start, select(VALUES));
    (0..3_usize, prop::collection::vec(line, 0..7)).prop_map(|(mut indent, lines)| {
        let mut text = String::new();
        for (shift, start, value) in lines {
            indent = (indent + usize::from(shift == 0)).saturating_sub(if shift > 20 { 2 } else { 0 });
            text += &format!("{:indent$}{start}{value}\n", "");
            indent += if shift % 4 > 0 && (value.len() < 3 && !value.contains(char::is_alphanumeric)) {
                2
            } else {
                0
            };
        }
        text + "\n"
    })
}

#[test]
fn whatever_it_reads_the_general_parser_reads_alike() {
    let (cases, taken) = (100_000, Cell::new(0));
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&documents(), |text| {
        if let Some(short_cut) = read(&text) {
            taken.set(taken.get() + usize::from(text.lines().count() > 3));
            let tree = syntax::parse(&text)?;
            let (value, oddities) = decode(&tree)?;
            prop_assert_eq!((short_cut, oddities), ((value, tree.size()), vec![]));
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(taken.get() > 2000, "only {} longer documents took the short cut", taken.get());
}

#[test]
fn it_takes_a_usual_manifest_and_leaves_deep_ones_to_the_limit() {
    let manifest =
        "---\nkind: A\nspec:\n  tags: {\"a\":1}\n  rules:\n  - port: 80\n    text: |\n      hi\n  - 'x'\n";
    let expected = r#"{"kind":"A","spec":{"rules":[{"port":80,"text":"hi\n"},"x"],"tags":{"a":1}}}"#;
    assert_eq!(crate::json::to_string(&read(manifest).unwrap().0), expected);

    let deep = format!("a:\n b:\n  c: {}{}\n", "[".repeat(MAX_DEPTH - 2), "]".repeat(MAX_DEPTH - 2));
    assert!(syntax::parse(&deep).is_err() && read(&deep).is_none());
}
