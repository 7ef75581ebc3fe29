use std::path::Path;

use tenon_value::map;

use crate::fleets::{HOSTILE, Sides, part, routine, stack};
use crate::support::{run, tenon};

fn chart(folder: &Path, flags: &[&str]) -> String {
    let run = run(tenon(folder).args(["render", "--output", "mermaid"]).args(flags));
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stdout
}

#[test]
fn nested_xrs_and_references_are_drawn() {
    insta::assert_snapshot!(chart(Path::new("examples/tenant"), &["--converge"]));
}

#[test]
fn a_folder_gets_a_chart_for_each_claim_beside_its_manifests() {
    let sides = routine();
    let root = sides.0.path();
    run(tenon(root).args(["render", "new", "--output-dir", "out"]));
    assert_eq!(chart(root, &["new", "--output-dir", "out"]), "");
    let file = root.join("out/stack.example.org/team-07/main.mmd");
    let (own, all) = (std::fs::read_to_string(&file).unwrap(), chart(root, &["new"]));
    assert!(file.with_extension("yaml").exists());
    assert!(own.contains("Stack<br>team-07/main") && !own.contains("team-08"), "{own}");
    assert!(
        all.contains(own.strip_prefix("flowchart LR\n").unwrap()) && all.matches("flowchart").count() == 1
    );

    let claims = std::fs::read_to_string(root.join("new/claims.yaml")).unwrap();
    std::fs::write(root.join("new/claims.yaml"), claims.replace("team-07", "team-77")).unwrap();
    chart(root, &["new", "--output-dir", "out"]);
    assert!(!file.exists());
}

#[test]
fn names_are_words_and_entities() {
    let sides = Sides::of(|_| [("a".into(), stack(HOSTILE.map(|name| part("Disk", name, map! {}))))].into());
    let chart = chart(sides.0.path(), &["new"]);
    let names = Vec::from_iter(
        chart.lines().filter_map(|line| line.split_once("[\"Disk<br>")?.1.strip_suffix("\"]")),
    );
    assert_eq!((names.len(), chart.lines().count()), (HOSTILE.len(), 2 + 2 * HOSTILE.len()), "{chart}");
    assert!(names.concat().chars().all(|c| c.is_ascii_alphanumeric() || "#;-/".contains(c)), "{chart}");
}
