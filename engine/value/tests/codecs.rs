//! Properties of the YAML and JSON codecs, on seeded random input, and their limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tenon_value::go::{base64, duration, number};
use tenon_value::limits::{MAX_DEPTH, MAX_VALUES};
use tenon_value::yaml::{self, ErrorKind};
use tenon_value::{Origin, Path, Source, Value, json, map};

/// Pieces that mean something to YAML, so that random text reaches deep into the parser.
const PIECES: [&str; 44] = [
    "a",
    "k: ",
    "- ",
    "\n",
    "\n  ",
    "\n ",
    " ",
    "\t",
    "1",
    "1.0",
    "0x1",
    "yes",
    "~",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ", ",
    ":",
    "? ",
    "#",
    " #",
    "|",
    ">-",
    "|+2",
    "&x ",
    "*x",
    "!!str ",
    "!",
    "<<: ",
    "\\",
    "---",
    "...",
    "é",
    "🙂",
    "\r\n",
    "\u{2028}",
    "%",
    "=",
    "2001-01-01",
    "1:30",
    "\u{feff}",
];

fn tricky_text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..12).prop_map(|pieces| pieces.concat())
}

fn text() -> impl Strategy<Value = String> {
    prop_oneof![3 => tricky_text(), 1 => any::<String>(), 1 => "[a0-9_]{0,4}", 1 => "k{120,135}"]
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::integer),
        prop::num::f64::NORMAL.prop_map(Value::number),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 32, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from_iter),
            prop::collection::vec((text().prop_map(Into::into), inner), 0..5)
                .prop_map(|entries| Value::Map(entries.into_iter().collect())),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn written_yaml_reads_back_the_same(value in value()) {
        let document = Value::from(map! { "value" => value });
        prop_assert_eq!(yaml::parse(&yaml::to_string(&document)), Ok(document));
    }

    #[test]
    fn written_json_reads_back_the_same(value in value()) {
        prop_assert_eq!(&json::parse(&json::to_string(&value)).unwrap(), &value);
        prop_assert_eq!(&json::parse(&json::to_string_pretty(&value)).unwrap(), &value);
    }

    #[test]
    fn any_bytes_give_documents_or_errors_inside_the_text(text in tricky_text(), noise in prop::collection::vec(any::<u8>(), 0..2), more in tricky_text()) {
        let bytes = [text.as_bytes(), &noise, more.as_bytes()].concat();
        for document in yaml::documents(&bytes) {
            prop_assert!(document.map_or_else(|error| error.offset, |document| document.span.end) <= bytes.len());
        }
    }

    #[test]
    fn a_word_in_a_string_is_found_where_it_was_written(before in tricky_text(), after in tricky_text()) {
        // A string that starts with a byte order mark is written with every character escaped.
        let before = format!("x{before}");
        let text = yaml::to_string(&map! { "text" => format!("{before}NEEDLE{after}") }.into());
        let origin = Origin::new(&Source::new("file", &text), 0..text.len());
        let found = origin.locate_in_string(&Path::of(&["text"]), before.len()..before.len() + 6);
        prop_assert_eq!(&text[found.span()], "NEEDLE");
    }

    #[test]
    fn printed_floats_and_durations_parse_back(float in prop::num::f64::NORMAL, nanoseconds in any::<i64>(), shift in 0..63) {
        prop_assert_eq!(number::parse_float(&number::format_general(float)), Some(float));
        prop_assert_eq!(duration::parse(&duration::format(nanoseconds >> shift)), Some(nanoseconds >> shift));
    }

    #[test]
    fn base64_decodes_what_it_encodes(bytes in any::<Vec<u8>>()) {
        prop_assert_eq!(base64::decode(base64::encode(&bytes).as_bytes()), Ok(bytes));
    }
}

fn refusal(text: &str) -> Option<ErrorKind> {
    yaml::parse(text).err().map(|error| error.kind)
}

#[test]
fn nesting_is_limited() {
    for (open, close) in [("[", "]"), ("- ", ""), ("{\"a\":", "}")] {
        let nested = |depth: usize| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(refusal(&nested(MAX_DEPTH)), None, "{open}");
        assert_eq!(refusal(&nested(MAX_DEPTH + 1)), Some(ErrorKind::TooDeep), "{open}");
    }
}

#[test]
fn aliases_cannot_nest_past_the_limit() {
    let wrap = |inner: &str| format!("{}{inner}{}", "[".repeat(200), "]".repeat(200));
    assert_eq!(refusal(&format!("a: &a {}\nb: {}", wrap("1"), wrap("*a"))), Some(ErrorKind::TooDeep));
}

#[test]
fn the_number_of_values_is_limited() {
    assert_eq!(refusal(&"- a\n".repeat(MAX_VALUES - 1)), None);
    assert_eq!(refusal(&"- a\n".repeat(MAX_VALUES)), Some(ErrorKind::TooLarge));
    assert_eq!(refusal(&format!("{{\"a\": [{}1]}}", "1,".repeat(MAX_VALUES))), Some(ErrorKind::TooLarge));
}

#[test]
fn aliases_cannot_multiply_a_long_string() {
    let text = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(100));
    assert!(refusal(&text).is_some_and(|kind| kind.is_limit()));
}
