//! Runs each file of `tests/cases`, and compares all that the binary says with a snapshot.
//!
//! A case is a comment, a line `$ tenon ARGUMENTS`, and files that each start with a line `-- NAME --`.

use crate::support::{folder_with, run, tenon};

#[test]
fn cases() {
    insta::glob!("../cases", "**/*.txt", |path| {
        let case = std::fs::read_to_string(path).unwrap();
        let mut sections = case.split("\n-- ");
        let header = sections.next().unwrap();
        let arguments = header.lines().find_map(|line| line.strip_prefix("$ tenon ")).expect("a command");
        let files = sections.map(|section| section.split_once(" --\n").expect("a file's name"));
        let folder =
            folder_with(files.map(|(name, content)| (name, format!("{}\n", content.trim_end_matches('\n')))));

        let run = run(tenon(folder.path()).args(arguments.split(' ')));
        let transcript = format!(
            "exit status {}\n-- stderr --\n{}-- stdout --\n{}",
            run.status.unwrap(),
            run.stderr,
            run.stdout
        );
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(), snapshot_suffix => "",
            prepend_module_to_snapshot => false, omit_expression => true,
        }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), transcript);
        });
    });
}
