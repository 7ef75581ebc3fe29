//! `tenon.lock`.

use crate::images::Image;
use crate::registry::Registry;
use crate::user::{User, run};

fn lock_of(pins: &[(&str, &Image)]) -> String {
    let entries = pins
        .iter()
        .map(|(reference, image)| format!("  - reference: {reference}\n    digest: {}\n", image.digest()));
    let header = "# Written by `tenon schemas pull`. Keep it under version control.\nversion: 1\npackages:\n";
    header.to_owned() + &entries.collect::<String>()
}

#[test]
fn it_lies_beside_the_project_sorted_with_one_version_of_each_package() {
    let (user, registry) = (User::new(), Registry::open());
    let [old, new, other] = ["Bucket", "Disk", "Queue"].map(|kind| Image::defining(&[kind]));
    let (v1, v2) = (old.push(&registry, "acme/storage:v1"), new.push(&registry, "acme/storage:v2"));
    let queues = format!("{}@{}", other.push(&registry, "acme/queues:v1"), other.digest());
    user.write("tenon.yaml", "version: 1\n");
    user.write("claims/.keep", "");
    run(user.command(&format!("schemas pull {v1} {queues}")).current_dir(user.path("claims")), 0);
    assert_eq!(user.read("tenon.lock"), lock_of(&[(&queues, &other), (&v1, &old)]));

    user.sees(&format!("schemas pull {v1} {v2}"), 1, "two versions of one package");
    user.sees(&format!("schemas pull {v2} {}/acme/absent:v1", registry.address), 1, "does not have");
    assert_eq!(user.read("tenon.lock"), lock_of(&[(&queues, &other), (&v1, &old)]));
    user.sees(&format!("schemas pull {v2}"), 0, &format!("replaces {v1}"));
    assert_eq!(user.read("tenon.lock"), lock_of(&[(&queues, &other), (&v2, &new)]));
}

#[test]
fn a_moved_tag_changes_nothing_until_it_is_updated() {
    let (user, registry) = (User::new(), Registry::open());
    let (old, new) = (Image::defining(&["Bucket"]), Image::defining(&["Bucket", "Disk"]));
    let reference = old.push(&registry, "acme/storage:v1");
    user.run(&format!("schemas pull {reference}"), 0);
    new.push(&registry, "acme/storage:v1");

    std::fs::remove_dir_all(user.path("cache")).unwrap();
    user.sees("schemas pull", 0, &format!("{}: 1 schema", old.digest()));
    assert_eq!(user.read("tenon.lock"), lock_of(&[(&reference, &old)]));
    user.sees("schemas pull --update", 0, "2 schemas");
    assert_eq!(user.read("tenon.lock"), lock_of(&[(&reference, &new)]));
}

#[test]
fn pinned_schemas_are_used_without_the_registry() {
    let (user, registry) = (User::new(), Registry::open());
    let image = Image::defining(&["Bucket"]);
    user.write("tenon.yaml", "version: 1\n");
    user.write("tenon.lock", &lock_of(&[(&image.push(&registry, "acme/storage:v1"), &image)]));
    user.write(
        "bucket.yaml",
        "apiVersion: storage.example.org/v1\nkind: Bucket\nmetadata: {name: a}\nspec: {sise: 1}\n",
    );
    user.sees("validate bucket.yaml", 2, "run `tenon schemas pull`");
    assert_eq!(registry.requests("GET "), 0);

    user.run("schemas pull", 0);
    drop(registry);
    user.run("schemas pull", 0);
    user.run("schemas pull --into vendor", 0);
    assert_eq!(user.list("vendor"), ["buckets.storage.example.org.yaml"]);
    user.sees("validate bucket.yaml", 1, "did you mean `size`?");
    user.sees("schemas pull --update", 2, "cannot reach");
}

#[test]
fn pulls_at_the_same_time_are_all_pinned() {
    let (user, registry) = (User::new(), Registry::open());
    let image = Image::defining(&["Bucket"]);
    let references = ["a", "b", "c", "d"].map(|name| image.push(&registry, &format!("acme/{name}:v1")));
    std::thread::scope(|scope| {
        for reference in &references {
            scope.spawn(|| user.run(&format!("schemas pull {}", *reference), 0));
        }
    });
    assert_eq!(user.read("tenon.lock"), lock_of(&references.each_ref().map(|it| (it.as_str(), &image))));
    assert_eq!(user.list("cache/packages-v1").len(), 1);
}

#[test]
fn a_broken_lock_is_explained_and_left_alone() {
    let (user, registry) = (User::new(), Registry::open());
    user.sees("schemas pull", 2, "there is no `tenon.lock`");
    let image = Image::defining(&[]);
    let reference = image.push(&registry, "acme/a:v1");
    let good = lock_of(&[(&reference, &image)]);
    for (text, problem) in [
        (String::new(), "must say `version: 1`"),
        (good.replace("version: 1", "version: 2"), "upgrade tenon"),
        (good.replace("digest:", "digets:"), "did you mean `digest`?"),
        (good.replace("sha256:", "sha256:../"), "64 lower-case hexadecimal digits"),
        (
            good.replace(":v1", &format!("@sha256:{}", "0".repeat(64))),
            "not the digest that the reference names",
        ),
        (good.replace(":v1", ""), "has no tag"),
        (good.replace("packages:", "<<<<<<< HEAD\npackages:"), "error[invalid-yaml]"),
        (lock_of(&[(&reference, &image), (&reference, &image)]), "is pinned twice"),
        (format!("{good}packages: []\n"), "`packages`"),
        (format!("{good}---\n{good}"), "only one document"),
        (good.clone() + &"#".repeat(1 << 20), "larger than the limit of 1 MiB"),
    ] {
        user.write("tenon.lock", &text);
        assert!(user.sees(&format!("schemas pull {reference}"), 1, problem).contains("tenon.lock"));
        assert_eq!(user.read("tenon.lock"), text);
    }
    user.write("tenon.lock", &format!("\u{feff}{}", good.replace('\n', "\r\n")));
    user.sees("schemas pull", 0, "0 schemas");
}
