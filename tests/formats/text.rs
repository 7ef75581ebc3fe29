use crate::fleets::{PASSWORDS, assert_fit_for_logs, awkward, hostile, routine};
use crate::support::{run, tenon};

#[test]
fn the_deletion_comes_first() {
    insta::assert_snapshot!(routine().report("text", &[]));
}

#[test]
fn what_is_long_or_looks_alike_is_told_apart_briefly() {
    insta::assert_snapshot!(awkward().report("text", &[]));
}

#[test]
fn colours_are_only_ours() {
    let sides = hostile();
    let mut command = tenon(&sides.0.path().join("new"));
    command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    let coloured = run(command.args(["diff", ".", "--base-dir", "../old"])).stdout;
    assert!(coloured.contains("\u{1b}[31m") && coloured.contains("\\u{1b}[2JEVIL"), "{coloured}");
    let styles = ["0", "1", "2", "31", "32", "36"];
    assert_fit_for_logs(
        &styles.iter().fold(coloured, |text, style| text.replace(&format!("\u{1b}[{style}m"), "")),
    );
}

#[test]
fn no_format_shows_a_secret_or_speaks_to_the_runner() {
    let (awkward, hostile) = (awkward(), hostile());
    for format in ["text", "markdown", "json", "html"] {
        let report = awkward.report(format, &[]);
        assert!(
            report.contains("stringData.password") && report.contains("did not see live state"),
            "{report}"
        );
        assert!(!PASSWORDS.iter().any(|password| report.contains(password)), "{report}");
        let report = hostile.report(format, &[]);
        assert!(report.contains("task.complete"), "{report}");
        assert_fit_for_logs(&report);
    }
}
