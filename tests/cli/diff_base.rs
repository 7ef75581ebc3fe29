//! `tenon diff` on real repositories: what the base is, and what is said when there is none.

#[path = "../bench/src/diff/scenario.rs"]
mod scenario;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tenon_value::{Value, json};

use crate::support::{EXAMPLE_CLAIM, EXAMPLE_COMPOSITION, EXAMPLE_XRD, Run, folder_with, run, tenon};

const CLAIM: &str = "platform/claims/acme.yaml";
const FROM_FOLDER: &str = "source: FileSystem\n        fileSystem: {dirPath: ../lib}\n";
const TEMPLATE: &str = "apiVersion: example.org/v1\nkind: Disk\nspec: {size: 1}\n\
    metadata: {annotations: {gotemplating.fn.crossplane.io/composition-resource-name: disk}}\n";

/// A repository in `repo`, with the example as a project in `platform`, and room beside it.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        let scratch = Self(folder_with([
            ("repo/platform/tenon.yaml", "version: 1\n"),
            ("repo/platform/xrd.yaml", EXAMPLE_XRD),
            ("repo/platform/composition.yaml", EXAMPLE_COMPOSITION),
            ("repo/platform/claims/acme.yaml", EXAMPLE_CLAIM),
            ("tmp/.keep", ""),
        ]));
        scratch.git("init -q -b main").commit();
        scratch
    }

    /// With templates in `lib`, outside the project's folder.
    fn with_library() -> Self {
        let (scratch, start) = (Self::new(), EXAMPLE_COMPOSITION.split("source: Inline").next());
        scratch.write("platform/composition.yaml", &format!("{}{FROM_FOLDER}", start.unwrap_or_default()));
        scratch.write("lib/disk.tmpl", TEMPLATE).commit();
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("repo").join(name)
    }

    fn git(&self, arguments: &str) -> &Self {
        scenario::git(&self.path(""), arguments).expect("Git succeeds");
        self
    }

    fn commit(&self) -> &Self {
        self.git("add -A").git("commit -q --allow-empty -m change")
    }

    fn write(&self, name: &str, text: &str) -> &Self {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all).transpose().expect("its folder can be made");
        fs::write(path, text).expect("it can be written");
        self
    }

    fn edit(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.path(name)).expect("it can be read");
        assert!(text.contains(old));
        self.write(name, &text.replace(old, new))
    }

    /// Every run must clean up after itself, and keep its temporary folder out of what it says.
    fn run(&self, folder: &str, arguments: &str) -> Run {
        let temporary = self.0.path().join("tmp");
        let mut command = tenon(&self.path(folder));
        command.env("TMPDIR", &temporary).env("GIT_CEILING_DIRECTORIES", self.0.path());
        let run = run(command.arg("diff").args(arguments.split(' ')));
        assert_eq!(temporary.read_dir().expect("it is there").count(), 1);
        assert!(!format!("{run:?}").contains("tenon-base"), "{run:?}");
        run
    }

    fn review(&self, folder: &str, arguments: &str) -> Value {
        let run = self.run(folder, &format!("{arguments} --format json"));
        json::parse(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
    }

    /// Each tenant's fate and file.
    fn fates(&self, folder: &str, arguments: &str) -> Vec<String> {
        let describe = |tenant: &Value| format!("{} {}", tenant["fate"].text(), tenant["file"].text());
        self.review(folder, arguments)["tenants"].items().iter().map(describe).collect()
    }

    fn notes(&self, folder: &str, arguments: &str) -> String {
        json::to_string(&self.review(folder, arguments)["notes"])
    }

    #[track_caller]
    fn refuses(&self, folder: &str, arguments: &str, saying: &str) {
        let run = self.run(folder, arguments);
        assert!(run.status == Some(2) && run.stdout.is_empty() && run.stderr.contains(saying), "{run:?}");
    }
}

#[test]
fn a_tag_a_resize_and_a_dropped_resource_are_three_entries() {
    let folder = tempfile::tempdir().unwrap();
    scenario::write(folder.path(), 200).unwrap();
    let run = run(tenon(folder.path()).args(["diff", "--base", "HEAD", "--format", "json"]));
    assert_eq!((run.status, scenario::check(&run.stdout, 200)), (Some(0), Ok(())), "{}", run.stderr);
}

#[test]
fn the_exit_status_follows_fail_on_and_the_report_is_written_anyway() {
    let scratch = Scratch::new();
    let statuses = || {
        ["failure", "danger", "change"].map(|level| {
            scratch.run("platform", &format!("--base HEAD --fail-on {level} --output ../out")).status
        })
    };
    assert_eq!(statuses(), [0, 0, 0].map(Some));
    scratch.edit(CLAIM, "0042", "0043");
    assert_eq!(statuses(), [0, 0, 1].map(Some));
    scratch.edit(CLAIM, "versioned: true", "versioned: false");
    assert_eq!(statuses(), [0, 1, 1].map(Some));
    scratch.write(CLAIM, "a: [");
    assert_eq!(statuses(), [1, 1, 1].map(Some));
    let report = fs::read_to_string(scratch.path("out")).unwrap();
    assert!(report.contains("claims/acme.yaml") && !report.contains('\x1b'), "{report}");
}

#[test]
fn a_removed_claim_s_file_is_named_as_it_would_be_written() {
    let scratch = Scratch::new();
    let odd = "-a \"b\" é*.yaml";
    scratch.write(&format!("platform/claims/{odd}"), &EXAMPLE_CLAIM.replace("invoices", "odd")).commit();
    scratch.git("worktree add -q ../linked -b other").git("clone -q . ../copy");
    for top in ["", "../linked/"] {
        fs::remove_file(scratch.path(&format!("{top}platform/claims/{odd}"))).unwrap();
    }
    for (folder, arguments, start) in [
        ("platform", "--base HEAD", ""),
        ("", "--base HEAD platform", "platform/"),
        ("platform/claims", "--base HEAD", "../"),
        ("../linked/platform", "--base main", ""),
        ("platform", "--base HEAD ../../repo/platform", "../../repo/platform/"),
        ("platform", "--base-dir ../../copy", ""),
        ("platform/claims", "--base-dir ../../../copy/platform", "../"),
        ("..", "--base-dir copy/platform repo/platform", "repo/platform/"),
    ] {
        let expected = [format!("unchanged {start}claims/acme.yaml"), format!("removed {start}claims/{odd}")];
        assert_eq!(scratch.fates(folder, arguments), expected, "{arguments} in {folder}");
    }
}

#[test]
fn templates_are_the_base_s_own_whatever_the_attributes_say() {
    let scratch = Scratch::with_library();
    scratch.write(".gitattributes", "*.tmpl export-ignore filter=noisy\n").commit();
    scratch.git("config filter.noisy.smudge false").git("config filter.noisy.required true");
    let index = fs::read(scratch.path(".git/index")).unwrap();
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["unchanged claims/acme.yaml"]);
    scratch.edit("lib/disk.tmpl", "size: 1", "size: 2");
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["changed claims/acme.yaml"]);
    assert_eq!(fs::read(scratch.path(".git/index")).unwrap(), index);
}

#[test]
fn a_file_that_a_step_names_is_the_base_s_own() {
    let scratch = Scratch::new();
    let start = EXAMPLE_COMPOSITION.split("    - step: render").next().unwrap();
    let step = "    - step: render\n      functionRef: {name: tenon}\n      input:\n        \
        {apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Template, resources: [{name: a, file: ../lib/disk.yaml}]}\n";
    scratch.write("platform/composition.yaml", &format!("{start}{step}"));
    scratch.write("lib/disk.yaml", "apiVersion: example.org/v1\nkind: Disk\nspec:\n  size: 1\n").commit();
    scratch.edit("lib/disk.yaml", "size: 1", "size: 2");
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["changed claims/acme.yaml"]);
}

#[test]
fn links_lead_into_the_base_even_if_they_are_absolute() {
    let scratch = Scratch::with_library();
    fs::rename(scratch.path("lib"), scratch.path("real")).unwrap();
    symlink(scratch.path("real"), scratch.path("lib")).unwrap();
    fs::rename(scratch.path(CLAIM), scratch.path("acme.yaml")).unwrap();
    symlink("../../acme.yaml", scratch.path(CLAIM)).unwrap();
    scratch.commit().edit("real/disk.tmpl", "size: 1", "size: 2");
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["changed claims/acme.yaml"]);

    symlink("loop", scratch.path("platform/loop")).unwrap();
    scratch.commit().git("rm -q platform/loop").refuses("platform", "--base HEAD", "its links form a loop");
}

#[test]
fn what_the_base_lacks_is_new_and_what_git_never_had_is_shared() {
    let scratch = Scratch::new();
    scratch.write("more/new.yaml", &EXAMPLE_CLAIM.replace("invoices", "new"));
    assert_eq!(scratch.fates("", "--base HEAD platform more")[1], "added more/new.yaml");

    scratch.write("local/secret.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: a, namespace: b}\n");
    let arguments = "--base HEAD platform --function-credentials local";
    assert!(scratch.notes("", arguments).contains("for the base too, which lacks them: `local`"));
    assert!(scratch.git("add local").notes("", arguments).contains("not in the base: `local`"));

    scratch.git("mv platform moved").write("platform/tenon.yaml", "version: 1\n");
    assert_eq!(scratch.fates("moved", "--base HEAD"), ["added claims/acme.yaml"]);
}

#[test]
fn an_ignored_file_among_tracked_ones_is_shared() {
    let scratch = Scratch::new();
    scratch.write(".gitignore", "xrd.yaml\n").git("rm -q --cached platform/xrd.yaml").commit();
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["unchanged claims/acme.yaml"]);
    assert!(scratch.notes("platform", "--base HEAD").contains("which lacks them: `xrd.yaml`"));
}

#[test]
fn unchanged_and_edited_crds_are_read_beside_each_other() {
    let crd = |kind: &str| {
        format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: x}}\n\
             spec: {{group: other.org, names: {{kind: {kind}}}}}\n"
        )
    };
    let scratch = Scratch::new();
    scratch.write("platform/tenon.yaml", "version: 1\nschemas: [crds]\n");
    scratch.write("platform/crds/a.yaml", &crd("A")).write("platform/crds/b.yaml", &crd("B")).commit();
    scratch.write("platform/crds/b.yaml", &crd("''")).commit().write("platform/crds/b.yaml", &crd("B"));
    assert_eq!(scratch.fates("platform", "--base HEAD~"), ["unchanged claims/acme.yaml"]);
    scratch.refuses("platform", "--base HEAD", ":platform/crds/b.yaml:4");
}

#[test]
fn a_base_that_cannot_be_loaded_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("platform/tenon.yaml", "version: 1\nclaim: []\n").commit().git("checkout -q HEAD~ .");
    scratch.refuses("platform", "--base HEAD", ":platform/tenon.yaml:2");
    scratch.refuses("platform", "--base-dir nowhere", "cannot read `nowhere`");
    scratch.commit().refuses("platform", "--base HEAD . -", "is a pipe");
}

#[test]
fn a_branch_that_has_moved_on_gets_a_note_or_its_fork_point() {
    let scratch = Scratch::new();
    scratch.write("platform/claims/later.yaml", &EXAMPLE_CLAIM.replace("invoices", "later")).commit();
    scratch.git("checkout -q -b topic HEAD~");
    assert_eq!(scratch.fates("platform", "--base main")[1], "removed claims/later.yaml");
    assert!(scratch.notes("platform", "--base main").contains("not an ancestor of HEAD"));
    for arguments in ["--base main...", "--base main --merge-base"] {
        assert_eq!(scratch.fates("platform", arguments), ["unchanged claims/acme.yaml"]);
    }
}

#[test]
fn a_base_that_git_cannot_give_says_what_to_do() {
    let scratch = Scratch::new();
    scratch.edit(CLAIM, "0042", "0043").commit().git("config uploadpack.allowFilter true");
    scratch.refuses("platform", "--base mainn", "did you mean `main`?");
    scratch.refuses("platform", "--base v9", "git fetch");
    scratch.refuses("platform", "--base=--all", "has no commit `--all`");
    scratch.refuses("platform", "--base main..HEAD", "name one commit");
    scratch.refuses("../tmp", "--base main", "--base-dir");

    let url = format!("file://{}", scratch.path("").display());
    scratch.git(&format!("clone -q --depth 1 {url} ../shallow"));
    scratch.refuses("../shallow/platform", "--base HEAD~", "git fetch --unshallow");
    scratch.git(&format!("clone -q --filter=blob:none {url} ../partial"));
    scratch.refuses("../partial/platform", "--base HEAD~", "git fetch --refetch --no-filter");
    scratch.git("-C ../partial fetch -q --refetch --no-filter");
    assert_eq!(scratch.fates("../partial/platform", "--base HEAD~"), ["changed claims/acme.yaml"]);

    let without_git =
        run(tenon(&scratch.path("platform")).env("PATH", Path::new("none")).args(["diff", "--base=HEAD"]));
    assert!(without_git.status == Some(2) && without_git.stderr.contains("install Git"), "{without_git:?}");
}

#[test]
fn a_submodule_is_read_at_the_base_s_commit() {
    let scratch = Scratch::with_library();
    scratch
        .git("rm -q -r --cached lib")
        .git("-C lib init -q")
        .git("-C lib add .")
        .git("-C lib commit -q -m a");
    scratch.commit().edit("lib/disk.tmpl", "size: 1", "size: 2").git("-C lib commit -q -a -m b");
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["changed claims/acme.yaml"]);
    fs::remove_dir_all(scratch.path("lib/.git")).unwrap();
    scratch.refuses("platform", "--base HEAD", "git submodule update --init");
}

#[test]
fn a_file_in_git_lfs_is_read_if_it_has_been_fetched() {
    let (scratch, digest) = (Scratch::with_library(), HEXLOWER.encode(&Sha256::digest(TEMPLATE)));
    let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 1\n");
    scratch.write("lib/disk.tmpl", &pointer).commit().write("lib/disk.tmpl", TEMPLATE);
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["unchanged claims/acme.yaml"]);
    scratch.edit("lib/disk.tmpl", "size: 1", "size: 2").refuses("platform", "--base HEAD", "git lfs fetch");
    scratch.write(&format!(".git/lfs/objects/{}/{}/{digest}", &digest[..2], &digest[2..4]), TEMPLATE);
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["changed claims/acme.yaml"]);
}

#[test]
fn a_project_adds_to_the_fields_that_cannot_change_in_place() {
    let scratch = Scratch::new();
    let category =
        || scratch.review("platform", "--base HEAD")["entries"].items()[0]["category"].text().to_owned();
    let list = |entry: &str| {
        scratch.write("platform/tenon.yaml", &format!("version: 1\nimmutableFields:\n  {entry}\n"))
    };
    scratch.edit(CLAIM, "0042", "0043");
    assert_eq!(category(), "outlier");
    list("Bucket.s3.aws.upbound.io: [spec.forProvider.tags]");
    assert_eq!(category(), "immutable");
    for (entry, position) in
        [("s3.aws.upbound.io/Bucket: [spec]", "tenon.yaml:3:"), ("Bucket.s3: [a, b..c]", "tenon.yaml:3:18")]
    {
        let run = list(entry).run("platform", "--base HEAD");
        assert!(run.status == Some(1) && run.stdout.contains(position), "{run:?}");
    }
}

#[test]
fn a_project_that_has_moved_is_compared_with_what_it_was() {
    let scratch = Scratch::with_library();
    scratch.write("platform/claims/beta.yaml", &EXAMPLE_CLAIM.replace("acme", "beta"));
    scratch.write("platform/tenon.yaml", "version: 1\nrequiredResources: [local]\n").commit();
    scratch.write("platform/local/one.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: one}}");
    scratch.write("deep/.keep", "").git("mv platform deep/new").git("rm -qf deep/new/claims/beta.yaml");
    scratch.edit("deep/new/composition.yaml", "../lib", "../../lib");
    for (folder, paths) in
        [("deep/new", ""), ("", " deep/new"), ("deep/new", " claims xrd.yaml composition.yaml")]
    {
        let review = scratch.review(folder, &format!("--base HEAD{paths}"));
        let fates = Vec::from_iter(review["tenants"].items().iter().map(|tenant| tenant["fate"].text()));
        assert_eq!(fates, ["unchanged", "removed"], "{paths}");
        let notes = json::to_string(&review["notes"]);
        assert!(
            notes.contains("compared with the one in `platform`") && !notes.contains("not in the"),
            "{notes}"
        );
    }
    assert_eq!(scratch.run("deep/new", "--base HEAD --fail-on danger").status, Some(1));
}

#[test]
fn a_move_from_one_of_several_places_is_not_guessed() {
    let scratch = Scratch::new();
    scratch.write("other/tenon.yaml", "version: 1\n").commit().git("mv platform new").git("rm -qr other");
    scratch.refuses("new", "--base HEAD", "those that are gone: `other`, `platform`");
}

#[test]
fn the_last_claim_may_take_its_folder_with_it() {
    let scratch = Scratch::new();
    scratch
        .write("platform/tenon.yaml", "version: 1\nclaims: [claims]\n")
        .commit()
        .git("rm -qr platform/claims");
    assert_eq!(scratch.fates("platform", "--base HEAD"), ["removed claims/acme.yaml"]);
    scratch.edit("platform/tenon.yaml", "[claims]", "[clams]");
    scratch.refuses("platform", "--base HEAD", "cannot read `clams`");
}
