//! Files as people and their tools save them give the same result as clean ones.

use tenon_value::{json, yaml};

use crate::support::{EXAMPLE_CLAIM, EXAMPLE_COMPOSITION, EXAMPLE_XRD, render_with_example};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(to_bytes).collect()
}

fn as_json(text: &str) -> String {
    json::to_string_pretty(&yaml::parse(text).expect("it is YAML"))
}

#[test]
fn every_way_of_saving_gives_the_same_output() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(&str, Save); 10] = [
        ("a byte order mark", |text| format!("\u{feff}{text}").into()),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("UTF-16LE", |text| utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("no final newline", |text| text.trim_end().into()),
        ("empty documents", |text| format!("---\n# nothing\n---\n---\n{text}---\n\n---\n").into()),
        ("JSON", |text| as_json(text).into()),
        ("a List", |text| {
            format!("apiVersion: v1\nkind: List\nitems:\n- {}", text.replace('\n', "\n  ")).into()
        }),
        ("a List in JSON", |text| {
            format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{}]}}"#, as_json(text)).into()
        }),
        ("unrelated documents", |text| {
            format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: a}}\n---\n{text}---\nreplicas: 1\n")
                .into()
        }),
    ];
    let clean = render_with_example(&[("claim.yaml", EXAMPLE_CLAIM.as_bytes())]);
    assert!(clean.stdout.contains("kind: BucketVersioning"));
    for (way, save) in ways {
        let [claim, xrd, composition] = [EXAMPLE_CLAIM, EXAMPLE_XRD, EXAMPLE_COMPOSITION].map(save);
        let saved = render_with_example(&[
            ("claim.yaml", &claim),
            ("xrd.yaml", &xrd),
            ("composition.yaml", &composition),
        ]);
        assert_eq!(saved, clean, "{way}");
    }
}

#[test]
fn folders_are_searched_for_yaml_and_json_but_not_for_hidden_files() {
    let clean = render_with_example(&[("claim.yaml", EXAMPLE_CLAIM.as_bytes())]);
    for (name, content) in [
        ("a/b/claim.yml", EXAMPLE_CLAIM.to_owned()),
        ("CLAIM.YAML", EXAMPLE_CLAIM.to_owned()),
        ("claim.json", as_json(EXAMPLE_CLAIM)),
    ] {
        let files = [(name, content.as_bytes()), ("notes.txt", b"a: b: c"), (".git/config.yaml", b"a: b: c")];
        assert_eq!(render_with_example(&files), clean, "{name}");
    }
}

#[test]
fn text_in_another_encoding_is_refused_with_its_line() {
    let run = render_with_example(&[("claim.yaml", b"kind: Bucket\n# gr\xF6\xDFe\n")]);
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.contains("`claim.yaml` is not valid UTF-8 in line 2"), "{}", run.stderr);
}
