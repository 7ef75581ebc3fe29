//! `render --output-dir`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::{EXAMPLE_CLAIM, EXAMPLE_COMPOSITION, EXAMPLE_XRD, Run, folder_with, run, tenon};

const ACME: &str = "out/bucket.storage.example.org/acme";

pub fn claim(name: &str) -> String {
    EXAMPLE_CLAIM.replace("invoices", name)
}

/// The example, with a file in `claims` for each name.
pub struct Project(TempDir);

impl Project {
    pub fn with(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let project =
            Self(folder_with([("xrd.yaml", EXAMPLE_XRD), ("composition.yaml", EXAMPLE_COMPOSITION)]));
        for name in names {
            project.write(&format!("claims/{}.yaml", name.as_ref()), &claim(name.as_ref()));
        }
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().expect("it has a folder")).expect("its folder can be made");
        fs::write(path, text).expect("it can be written");
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect("it can be read")
    }

    fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).expect("it is there");
    }

    pub fn tenon(&self, arguments: &str) -> Run {
        run(tenon(self.0.path()).args(arguments.split_whitespace()))
    }

    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, message: &str) {
        let run = self.tenon(&format!("render {arguments}"));
        assert!(
            run.status == Some(status) && run.stderr.contains(message) && run.stdout.is_empty(),
            "{run:#?}"
        );
    }

    #[track_caller]
    fn render(&self, status: i32, message: &str) {
        self.expect(". --output-dir out", status, message);
    }

    /// All files below a folder, hidden or not, and its empty folders.
    fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        fn add(root: &Path, path: &Path, tree: &mut BTreeMap<String, String>) {
            let below: Vec<_> = path.read_dir().into_iter().flatten().flatten().collect();
            if below.is_empty() {
                let name = path.strip_prefix(root).expect("it is below").display().to_string();
                tree.insert(name, fs::read_to_string(path).unwrap_or_default());
            }
            below.iter().for_each(|entry| add(root, &entry.path(), tree));
        }
        let mut tree = BTreeMap::new();
        add(&self.path(folder), &self.path(folder), &mut tree);
        tree
    }

    /// The names of the files of the example's namespace.
    fn outputs(&self) -> Vec<String> {
        self.tree(ACME).into_keys().filter(|name| !name.starts_with('.')).collect()
    }
}

#[test]
fn each_file_holds_what_its_claim_alone_would_print() {
    let project = Project::with(["a", "b"]);
    for format in ["yaml", "json"] {
        project.expect(&format!(". --output-dir out --output {format}"), 0, "");
        assert_eq!(project.outputs(), [format!("a.{format}"), format!("b.{format}")]);
        let alone =
            project.tenon(&format!("render claims/b.yaml xrd.yaml composition.yaml --output {format}"));
        assert!(alone.stdout.contains("BucketVersioning"));
        assert_eq!(project.read(&format!("{ACME}/b.{format}")), alone.stdout);
    }
}

#[test]
fn a_later_run_touches_only_what_has_changed() {
    let project = Project::with(["a", "b"]);
    project.render(0, "");
    let of = |name: &str| project.path(&format!("{ACME}/{name}")).metadata().unwrap();
    let inodes = || ["a.yaml", ".a.yaml.tenon", "b.yaml"].map(|name| of(name).ino());
    fs::set_permissions(project.path(&format!("{ACME}/b.yaml")), fs::Permissions::from_mode(0o600)).unwrap();
    let before = inodes();
    project.write("claims/b.yaml", &claim("b").replace("0042", "0043"));
    // From another working folder, too.
    let again = run(tenon(&project.path("claims")).args(["render", "..", "--output-dir", "../out/"]));
    assert_eq!(again.status, Some(0));
    assert_eq!(before[..2], inodes()[..2]);
    assert!(project.read(&format!("{ACME}/b.yaml")).contains("0043"));
    assert_eq!(of("b.yaml").mode() & 0o777, 0o600);

    project.expect(". --output-dir fresh", 0, "");
    assert_eq!(project.tree("out"), project.tree("fresh"));
}

#[test]
fn output_is_not_read_back_wherever_it_lies() {
    for folder in ["out", "claims", "."] {
        let project = Project::with(["a"]);
        let commands = || ["render .", "check ."].map(|command| project.tenon(command));
        let before = commands();
        project.expect(&format!(". --output-dir {folder}"), 0, "");
        assert_eq!(commands(), before, "{folder}");
    }
}

#[test]
fn only_its_own_stale_files_and_the_folders_that_they_leave_empty_are_removed() {
    let project = Project::with(["a", "b", "c"]);
    project.write("claims/other.yaml", &claim("d").replace("acme", "other"));
    project.render(0, "");
    project.write(&format!("{ACME}/mine.yaml"), "mine: true");
    project.write(&format!("{ACME}/c.yaml"), "edited: true");
    fs::create_dir(project.path("out/empty")).unwrap();
    project.write("claims/b.yaml", "# It is gone.");
    project.remove("claims/c.yaml");
    project.remove("claims/other.yaml");
    project.render(0, "removed 2 files");
    project.render(0, "c.yaml` is stale, but is not removed: it has been edited");
    assert_eq!(project.outputs(), ["a.yaml", "c.yaml", "mine.yaml"]);
    assert!(project.path("out/empty").exists() && !project.path(&format!("{ACME}/../other")).exists());
}

#[test]
fn a_file_that_somebody_made_or_edited_is_not_overwritten() {
    let project = Project::with(["a", "b"]);
    let file = format!("{ACME}/a.yaml");
    for problem in ["tenon did not write it", "it has been edited"] {
        project.write(&file, "mine: true");
        project.render(1, problem);
        assert_eq!((project.read(&file).as_str(), project.outputs().len()), ("mine: true", 2));
        project.remove(&file);
        project.render(0, "");
    }
}

#[test]
fn a_failure_is_never_a_deletion() {
    let project = Project::with(["a", "b"]);
    project.render(0, "");
    let before = project.tree("out");
    let mistakes = [
        (1, claim("b").replace("true", "[]")),
        (1, claim("b") + "a: b: c"),
        (1, claim("renamed").replace("true", "[]")),
        (1, claim("b").replace("name: b", "nmae: b")),
        (0, claim("b").replace("Bucket", "Buckit")),
    ];
    for (status, mistake) in mistakes {
        project.write("claims/b.yaml", &mistake);
        project.render(status, "b.yaml");
        assert_eq!(project.tree("out"), before, "{mistake}");
    }
    project.remove("claims/b.yaml");
    project.write("claims/moved.yaml", "a: b: c");
    project.render(1, "kept 1 file");
    assert_eq!(project.tree("out"), before);
}

#[test]
fn naming_some_claims_keeps_the_files_of_the_others() {
    let project = Project::with(["a", "b"]);
    project.render(0, "");
    let only_a = "claims/a.yaml xrd.yaml composition.yaml --output-dir out";
    project.expect(only_a, 0, "this run was not given");
    assert_eq!(project.outputs(), ["a.yaml", "b.yaml"]);
    project.remove("claims/b.yaml");
    project.expect(only_a, 0, "removed 1 file");
    assert_eq!(project.outputs(), ["a.yaml"]);
}

#[test]
fn an_output_folder_inside_another_is_left_alone() {
    let project = Project::with(["a", "b"]);
    project.write(
        "claims/xr.yaml",
        &claim("xr").replace("Bucket", "XBucket").replace("  namespace: acme\n", ""),
    );
    project.expect(". --output-dir out/inner", 0, "");
    let before = project.tree("out/inner");
    assert!(before.contains_key("xbucket.storage.example.org/xr.yaml"));
    project.write("claims/xr.yaml", "");
    project.render(0, "");
    assert_eq!(project.tree("out/inner"), before);
}

#[test]
fn odd_names_stay_inside_and_apart() {
    let project = Project::with([""; 0]);
    let long = "x".repeat(253);
    let names = ["../../../a", "..", "a/b", "aB", "ab", "Ab", ".a", "é", &long, &long[1..]];
    let xr = |name| format!("---\napiVersion: a.example.org/v1\nkind: XA\nmetadata: {{name: '{name}'}}\n");
    project.write("claims/all.yaml", &names.map(xr).concat());
    let composition = EXAMPLE_COMPOSITION.replace("storage.example.org/v1alpha1", "a.example.org/v1");
    let (start, steps) = composition.split_once("    - step: render").unwrap();
    let ready = &steps[steps.find("    - step: ready").unwrap()..];
    project.write("plain.yaml", &(start.replace("XBucket", "XA") + ready));
    project.expect("claims plain.yaml --validate=off --output-dir out", 0, "");
    let files: Vec<_> =
        project.tree("out/xa.a.example.org").into_keys().filter(|name| !name.starts_with('.')).collect();
    assert_eq!(files.len(), names.len(), "{files:?}");
    assert!(files.iter().all(|name| *name == name.to_lowercase() && !name.contains('/')), "{files:?}");
}

#[test]
fn neither_links_nor_records_lead_outside() {
    let project = Project::with(["a", "b"]);
    project.render(0, "");
    fs::rename(project.path(ACME), project.path(".outside")).unwrap();
    let outside = project.tree(".outside");
    project.remove("claims/b.yaml");
    project.write("claims/a.yaml", &claim("a").replace("0042", "0043"));
    let render = |status, message| {
        project.expect("claims xrd.yaml composition.yaml --output-dir out", status, message)
    };

    symlink(project.path(".outside"), project.path(ACME)).unwrap();
    render(1, "it is a symbolic link");
    project.remove(ACME);
    for name in ["a.yaml", "b.yaml"] {
        project.write(&format!("{ACME}/.{name}.tenon"), &outside[&format!(".{name}.tenon")]);
        symlink(project.path(".outside").join(name), project.path(ACME).join(name)).unwrap();
    }
    let astray = outside[".b.yaml.tenon"].replace("namespace: acme", "namespace: ../../.outside");
    project.write(&format!("{ACME}/.c.yaml.tenon"), &astray);
    render(1, "it is a symbolic link");
    assert_eq!(project.tree(".outside"), outside);
}

#[test]
fn a_record_that_cannot_be_read_is_refused() {
    let project = Project::with(["a"]);
    project.render(0, "");
    let name = format!("{ACME}/.a.yaml.tenon");
    let newer = project.read(&name).replace("version: 1", "version: 2");
    for (record, message) in
        [(&*newer, "upgrade tenon"), ("version: 1", "lacks"), ("<<<<<<< a\nb: c", "delete it")]
    {
        project.write(&name, record);
        project.render(1, message);
        assert_eq!(project.read(&name), record);
    }
}

#[test]
fn the_next_run_finishes_one_that_was_interrupted() {
    let project = Project::with(["a", "b"]);
    project.render(0, "");
    let record = format!("{ACME}/.a.yaml.tenon");
    project.write(&record, &(project.read(&record).replace("digest:", "previous:") + "digest: sha256:0\n"));
    project.remove(&format!("{ACME}/b.yaml"));
    project.write(&format!("{ACME}/.tenon-unfinished-x1y2z3"), "kind: XBu");
    project.write("claims/a.yaml", &claim("a").replace("0042", "0043"));
    project.render(0, "");
    project.expect(". --output-dir fresh", 0, "");
    assert_eq!(project.tree("out"), project.tree("fresh"));
}

#[test]
fn shards_share_a_folder_at_once_and_however_many_they_are() {
    let project = Project::with((0..24).map(|number| format!("c{number}")));
    for count in [4, 3] {
        project.remove(&format!("claims/c{count}.yaml"));
        let start = |number| {
            let mut command = tenon(&project.path(""));
            command.args(["render", ".", "--output-dir", "out", "--shard", &format!("{number}/{count}")]);
            command.stderr(Stdio::null()).spawn().unwrap()
        };
        for mut shard in Vec::from_iter((1..=count).map(start)) {
            assert!(shard.wait().unwrap().success());
        }
        project.expect(". --output-dir all", 0, "");
        assert_eq!(project.tree("out"), project.tree("all"));
    }
    assert_eq!(project.outputs().len(), 22);
}

#[test]
fn the_folders_of_shards_merge_into_that_of_the_whole_fleet() {
    let project = Project::with(["a", "b", "c", "d", "e"]);
    let shards = [1, 2].map(|number| {
        project.expect(&format!(". --output-dir out{number} --shard {number}/2"), 0, "");
        project.tree(&format!("out{number}"))
    });
    project.render(0, "");
    assert_eq!(shards[0].len() + shards[1].len(), 10);
    assert_eq!(BTreeMap::from_iter(shards.into_iter().flatten()), project.tree("out"));
}

#[test]
fn a_folder_that_cannot_be_made_ends_the_run() {
    Project::with(["a"]).expect(". --output-dir xrd.yaml", 2, "cannot write `xrd.yaml`");
}
