//! Markdown, as GitHub's own parser reads it.

use std::process::Command;

use tenon_value::map;

use crate::fleets::{Sides, awkward, hostile, part, routine, stack};
use crate::support::{folder_with, run, tenon};

fn as_html(markdown: &str) -> String {
    let folder = folder_with([("comment.md", markdown)]);
    let extensions = ["table", "autolink", "strikethrough", "tasklist", "footnotes"].map(|name| ["-e", name]);
    let mut parser = Command::new("cmark-gfm");
    let run = run(parser.arg("--unsafe").args(extensions.concat()).arg(folder.path().join("comment.md")));
    assert_eq!(run.status, Some(0), "{run:?}");
    run.stdout
}

fn outside_code(html: &str) -> String {
    html.split("<code").map(|piece| piece.split_once("</code>").map_or(piece, |(_, rest)| rest)).collect()
}

#[test]
fn a_comment_reads_like_the_text() {
    insta::assert_snapshot!(routine().report("markdown", &[]) + &awkward().report("markdown", &[]));
}

#[test]
fn the_projects_text_is_code_or_plain_words() {
    let html = as_html(&hostile().report("markdown", &[]));
    assert!(html.contains("&lt;script&gt;") && html.contains("@EVIL"), "{html}");
    let prose = outside_code(&html);
    let ours = ["h2", "h4", "p", "strong", "ul", "li", "pre", "details", "summary"];
    for tag in prose.split('<').skip(1).map(|rest| rest.trim_start_matches('/').split('>').next().unwrap()) {
        assert!(ours.contains(&tag), "<{tag}> in {html}");
    }
    for mark in ["@", "#", "GH-", "www", ":smile:", "$", "`", "*", "<strong>EVIL"] {
        assert!(!prose.contains(mark), "{mark} in {prose}");
    }
}

#[test]
fn any_limit_is_kept_and_what_is_left_out_is_said() {
    let sides = awkward();
    let whole = sides.report("markdown", &[]);
    let headings =
        |text: &str| Vec::from_iter(text.lines().filter(|line| line.starts_with("####")).map(String::from));
    assert!(!whole.contains("Left out"));
    for limit in (1000..whole.len()).step_by(293) {
        let short = sides.report("markdown", &["--max-length", &limit.to_string()]);
        assert!(short.len() <= limit && short.contains("Left out to fit"), "{limit}: {short}");
        assert!(headings(&whole).starts_with(&headings(&short)), "{limit}: {short}");
        assert!(outside_code(&as_html(&short)).contains("did not see live state"), "{limit}: {short}");
    }
}

#[test]
fn a_base_with_a_long_name_does_not_break_the_least_limit() {
    let (sides, base) = (awkward(), "\u{7f}".repeat(200));
    let root = sides.0.path();
    std::fs::rename(root.join("old"), root.join(&base)).unwrap();
    let flags = ["--base-dir", &format!("../{base}"), "--format", "markdown", "--max-length", "1000"];
    let comment = run(tenon(&root.join("new")).args(["diff", "."]).args(flags)).stdout;
    assert!(comment.len() <= 1000 && comment.contains("102 resources deleted"), "{comment}");
    assert!(comment.contains("Left out to fit: all entries"), "{comment}");
}

#[test]
fn a_huge_review_fits_a_comment_with_its_danger_first() {
    let sides = Sides::of(|is_new| {
        let tenant = |number: usize| {
            let field =
                |index| (format!("f{number}x{index}").into(), "🦀".repeat(70 + usize::from(is_new)).into());
            let doomed = (number == 149 && !is_new).then(|| part("Database", "orders", map! {}));
            (
                format!("t{number}"),
                stack([part("Server", "web", (0..3).map(field).collect())].into_iter().chain(doomed)),
            )
        };
        (0..150).map(tenant).collect()
    });
    let comment = sides.report("markdown", &[]);
    assert!((60_000..=65_536).contains(&comment.len()), "{}", comment.len());
    assert!(comment.contains("#### 1. 🔴 Deletion · `t149/main`: deletes Database `orders`"), "{comment}");
    let left_out = 151 - comment.matches("\n#### ").count();
    assert!(comment.contains(&format!("Left out to fit: {left_out} ordinary entries")), "{comment}");
}
