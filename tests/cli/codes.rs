//! `--allow` and SARIF know a code only if the manual lists it.

use std::collections::BTreeSet;
use std::path::Path;

fn sources_below(folder: &Path) -> String {
    let paths = folder.read_dir().expect("it is a folder").map(|entry| entry.expect("it is readable").path());
    let read = |path: std::path::PathBuf| match path.extension() {
        _ if path.ends_with("tests") => String::new(),
        None if path.is_dir() => sources_below(&path),
        Some(ending) if ending == "rs" => std::fs::read_to_string(&path).expect("it is readable"),
        _ => String::new(),
    };
    paths.map(read).collect()
}

#[test]
fn the_manual_lists_every_code_and_no_other() {
    let source: String =
        sources_below(&Path::new(env!("CARGO_MANIFEST_DIR")).join("engine")).split_whitespace().collect();
    let listed: BTreeSet<_> = tenon_fleet::codes().map(|(code, _)| code).collect();
    let starts = [
        "Diagnostic::error(\"",
        "Diagnostic::warning(\"",
        "CODE:&str=\"",
        "cannot_run(\"",
        "into_diagnostic(\"",
    ];
    let used: BTreeSet<_> = starts
        .iter()
        .flat_map(|start| source.split(start).skip(1))
        .filter_map(|rest| rest.split('"').next())
        .collect();
    assert!(used.len() > 30, "the search finds too few codes: {used:?}");
    assert_eq!(Vec::from_iter(used.difference(&listed)), [""; 0].each_ref(), "these are not in the manual");
    let unused: Vec<_> = listed.iter().filter(|code| !source.contains(&format!("\"{code}\""))).collect();
    assert!(unused.is_empty(), "nothing reports {unused:?}");
}
