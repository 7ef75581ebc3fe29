//! What is fetched of a package, and where it goes.

use crate::images::{Image, PROVIDER, crd, digest, layer, package_yaml, tar};
use crate::registry::{PASSWORD, Registry};
use crate::user::{User, run};

const BUCKETS: &str = "buckets.storage.example.org.yaml";
const DISKS: &str = "disks.storage.example.org.yaml";

#[test]
fn only_the_base_layer_of_one_platform_is_fetched() {
    let (user, registry) = (User::new(), Registry::open());
    let program = layer(&[("provider", "a large program"), ("package.yaml", "not: this")]);
    let image =
        |kind| Image::of(&[(&layer(&[("package.yaml", &package_yaml(&[kind]))]), true), (&program, false)]);
    let index = Image::index(&[("arm64", image("Disk")), ("amd64", image("Bucket"))]);
    let reference = index.push(&registry, "acme/storage:v1");

    user.sees(
        &format!("schemas pull {reference}"),
        0,
        &format!("{reference}@{}: 1 schema\n", index.digest()),
    );
    let folder = format!("cache/packages-v1/{}", index.digest().replace(':', "-"));
    assert_eq!(user.list(&folder), [".dependencies", BUCKETS]);
    assert_eq!(user.read(&format!("{folder}/{BUCKETS}")), crd("Bucket"));
    assert_eq!(registry.requests(&format!("GET /v2/acme/storage/blobs/{}", digest(&program))), 0);
    assert_eq!(registry.requests("GET /v2/acme/storage/blobs/"), 1);
}

#[test]
fn without_a_base_layer_the_flattened_image_counts() {
    let (user, registry) = (User::new(), Registry::open());
    let old = layer(&[("package.yaml", &package_yaml(&["Bucket"]))]);
    let new = tar(&[("./package.yaml", &package_yaml(&["Disk"]))]);
    let elsewhere = layer(&[("examples/package.yaml", "not: this")]);
    let reference =
        Image::of(&[(&old, false), (&new, false), (&elsewhere, false)]).push(&registry, "acme/a:v1");
    user.run(&format!("schemas pull {reference} --into out"), 0);
    assert_eq!(user.list("out"), [DISKS]);

    let removed = Image::of(&[(&old, false), (&layer(&[(".wh.package.yaml", "")]), false)]);
    user.sees(&format!("schemas pull {}", removed.push(&registry, "acme/b:v1")), 1, "it has no package.yaml");
}

#[test]
fn xrds_are_kept_and_names_stay_in_the_folder() {
    let (user, registry) = (User::new(), Registry::open());
    let object = |kind, name| {
        format!(
            "--- # {kind}\napiVersion: apiextensions.crossplane.io/v1\nkind: {kind}\nmetadata: {{name: '{name}'}}\n"
        )
    };
    let text = [
        PROVIDER.to_owned(),
        object("CompositeResourceDefinition", "xnets.example.org"),
        object("CompositeResourceDefinition", "../../escaped"),
        object("Composition", "net"),
    ];
    let reference = Image::with_package(&text.concat().replace('\n', "\r\n")).push(&registry, "acme/net:v1");
    user.sees(&format!("schemas pull {reference} --into deep/out"), 0, "2 schemas");
    let files = user.list("deep/out");
    assert!(files[0].starts_with("_._.._escaped-") && files[1] == "xnets.example.org.yaml", "{files:?}");
    assert_eq!(user.list(""), ["deep"], "there is no cache and no lock");
}

#[test]
fn manifests_name_the_packages_and_missing_dependencies_are_noted() {
    let (user, registry) = (User::new(), Registry::open());
    let family = Image::defining(&["ProviderConfig"]).push(&registry, "acme/family:v1");
    let needs =
        format!("spec: {{dependsOn: [{{provider: {}/acme/family}}, {{function: a/b}}]}}\n", registry.address);
    let member = Image::with_package(&(PROVIDER.to_owned() + &needs)).push(&registry, "acme/member:v1");
    let printed = user.sees(&format!("schemas pull {member}"), 0, "/acme/family, which was not pulled");
    assert!(!printed.contains("a/b"));

    let install = |reference| {
        format!("---\napiVersion: pkg.crossplane.io/v1\nkind: Provider\nspec: {{package: '{reference}'}}\n")
    };
    user.write(
        "providers.yaml",
        &[install(&*member), install(&*family), crd("Other").replace("apiV", "---\napiV")].concat(),
    );
    assert!(!user.sees("schemas pull providers.yaml", 0, &family).contains("not pulled"));

    user.write("short.yaml", &install("acme/member:v1"));
    assert!(user.sees("schemas pull short.yaml", 1, "names no registry").contains("short.yaml:4"));
    user.write("none.yaml", &crd("Other"));
    user.sees("schemas pull none.yaml", 1, "has no Provider, Configuration or Function");
    user.sees("schemas pull missing.yaml", 2, "cannot read `missing.yaml`");
}

#[test]
fn one_folder_does_not_take_two_definitions_of_a_kind() {
    let (user, registry) = (User::new(), Registry::open());
    let first = Image::defining(&["Bucket"]).push(&registry, "acme/a:v1");
    let same = Image::defining(&["Bucket", "Disk"]).push(&registry, "acme/b:v1");
    let other =
        Image::with_package(&package_yaml(&["Bucket"]).replace("size", "bytes")).push(&registry, "acme/c:v1");
    user.sees(
        &format!("schemas pull {first} {other} --into out"),
        1,
        "define buckets.storage.example.org differently",
    );
    assert!(user.list("out").is_empty());
    user.run(&format!("schemas pull {first} {same} --into out"), 0);
    assert_eq!(user.list("out"), [BUCKETS, DISKS]);
}

#[test]
fn dockers_credentials_are_used_and_never_shown() {
    let (user, registry) = (User::new(), Registry::private());
    let pull = format!("schemas pull {}", Image::defining(&["Bucket"]).push(&registry, "acme/storage:v1"));
    let address = &registry.address;
    user.write("docker/config.json", &format!(r#"{{"credsStore": "", "credHelpers": {{"{address}": ""}}}}"#));
    user.sees(&pull, 2, &format!("run `docker login {address}`"));
    user.log_in(address, "hunter2");
    assert!(!user.sees(&pull, 2, "refused the credentials").contains("hunter2"));
    user.log_in(address, PASSWORD);
    user.sees(&pull, 0, "1 schema");
}

#[test]
fn the_cache_is_where_the_environment_says() {
    let (user, registry) = (User::new(), Registry::open());
    let mut pull =
        user.command(&format!("schemas pull {}", Image::defining(&[]).push(&registry, "acme/a:v1")));
    run(pull.env_remove("TENON_CACHE_DIR"), 0);
    assert_eq!(user.list("home/.cache/tenon"), ["packages-v1"]);
    run(pull.env("XDG_CACHE_HOME", user.path("xdg")), 0);
    assert_eq!(user.list("xdg/tenon"), ["packages-v1"]);
}
