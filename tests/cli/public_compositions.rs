//! Renders public Compositions, and compares the result with what Crossplane's CLI printed for them.
//!
//! They belong to others, so they are not in this repository: they are read from `../shared`.

use std::io::Write;
use std::path::Path;

use tenon_value::{Value, json, yaml};

use crate::support::{run, tenon};

/// Stands for a random value in a recording.
const ANY: &str = "<any>";

#[test]
fn public_compositions_render_as_with_crossplane_s_cli() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    if !shared.exists() {
        // Not `eprintln!`, which the test harness would hide.
        writeln!(
            std::io::stderr(),
            "\nSKIPPED: the public Compositions, since there is no ../shared folder\n"
        )
        .unwrap();
        return;
    }
    let (mut count, mut failures) = (0, Vec::new());
    for folder in shared
        .join("conformance/render")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        let case = json::parse(&std::fs::read_to_string(folder.join("case.json")).unwrap()).unwrap();
        for recorded in case["runs"].items() {
            count += 1;
            failures.extend(
                check(&folder, recorded)
                    .map(|problem| format!("{} {}: {problem}", folder.display(), recorded["name"].text())),
            );
        }
    }
    assert!(count > 0, "no case was run");
    assert!(failures.is_empty(), "{} of {count} runs differ:\n{}", failures.len(), failures.join("\n"));
    println!("{count} runs agree");
}

fn check(folder: &Path, recorded: &Value) -> Option<String> {
    let arguments = recorded["args"].items().iter().map(Value::text);
    let run = run(tenon(folder).args(["render", "--validate=off", "--no-nested"]).args(arguments));
    let Some(expected) = recorded["expected"].as_str() else {
        return (run.status != Some(1))
            .then(|| format!("exit status {:?}, where upstream fails", run.status));
    };
    if run.status != Some(0) {
        return Some(run.stderr);
    }
    let documents = |text: &[u8]| {
        yaml::documents(text).map(|document| document.expect("it is YAML").value).collect::<Value>()
    };
    difference(
        &documents(&std::fs::read(folder.join(expected)).expect("it is readable")),
        &documents(run.stdout.as_bytes()),
    )
}

fn difference(want: &Value, got: &Value) -> Option<String> {
    match (want, got) {
        (Value::Map(want), Value::Map(got)) if want.keys().eq(got.keys()) => want
            .iter()
            .find_map(|(key, want)| Some(format!(".{key}{}", difference(want, &got[key.as_str()])?))),
        (Value::List(want), Value::List(got)) if want.len() == got.len() => want
            .iter()
            .zip(got)
            .enumerate()
            .find_map(|(index, (want, got))| Some(format!("[{index}]{}", difference(want, got)?))),
        _ if want == got || want.as_str() == Some(ANY) => None,
        _ => Some(format!(": want {:.200}, got {:.200}", json::to_string(want), json::to_string(got))),
    }
}
