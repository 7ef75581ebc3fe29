//! What is refused leaves nothing in the cache or the lock.

use tenon_value::{Value, json};

use crate::images::{Image, PROVIDER, crd, header, layer, package_yaml, tar};
use crate::mock::{Answer, Request, serve};
use crate::user::User;

#[track_caller]
fn assert_refused_from(
    answer: impl Fn(&Request) -> Answer + Send + 'static,
    version: &str,
    status: i32,
    problem: &str,
) {
    let user = User::new();
    user.sees(&format!("schemas pull {}/acme/a{version}", serve(answer)), status, problem);
    assert!(user.list("cache/packages-v1").is_empty() && !user.path("tenon.lock").exists());
}

#[track_caller]
fn assert_refused(image: Image, problem: &str) {
    assert_refused_from(move |request| Answer::from_image(&image, request), ":v1", 1, problem);
}

fn with_stated_size(size: u64) -> Image {
    let mut image = Image::defining(&["Bucket"]);
    let text = json::to_string(&image.manifests[0])
        .replace(&format!(r#""size":{}"#, image.blobs[0].len()), &format!(r#""size":{size}"#));
    image.manifests = vec![json::parse(&text).expect("it is still JSON")];
    image
}

#[test]
fn content_must_match_its_digest() {
    let (image, other) = (Image::defining(&["Bucket"]), Image::defining(&[]));
    let pinned = format!("@{}", other.digest());
    let served = image.clone();
    assert_refused_from(
        move |request| Answer::from_image(&served, request),
        &pinned,
        1,
        "does not match its digest",
    );
    let swapped = move |request: &Request| match request.path.contains("/blobs/") {
        true => Answer::new(200, other.blobs[0].clone()),
        false => Answer::from_image(&image, request),
    };
    assert_refused_from(swapped, ":v1", 1, "does not match its digest");
    let short = with_stated_size(10);
    assert_refused_from(
        move |request| Answer::from_image(&short, request),
        ":v1",
        2,
        "longer than its manifest says",
    );
}

#[test]
fn an_image_must_be_a_package() {
    let good = layer(&[("package.yaml", &package_yaml(&["Bucket"]))]);
    assert_refused(Image::of(&[(&layer(&[("bin/sh", "")]), false)]), "it has no package.yaml");
    assert_refused(Image::of(&[(&good, true), (&good, true)]), "several of its layers");
    assert_refused(Image::index(&[]), "its index is empty");
    assert_refused(Image { blobs: vec![], manifests: vec![Value::Null] }, "it has no package.yaml");
    assert_refused(Image::of(&[(&good[..good.len() / 2], true)]), "not a whole tar archive");
    assert_refused(Image::of(&[(&[0x28, 0xb5, 0x2f, 0xfd], true)]), "zstd");
    let plain = tar(&[("package.yaml", &package_yaml(&["Bucket"]))]);
    assert_refused(Image::of(&[(&plain[..512 + PROVIDER.len()], true)]), "cut short");
    assert_refused(Image::with_package(&crd("Bucket")), "describes no Provider");
    assert_refused(Image::with_package(&format!("{PROVIDER}---\na: 1\nb: c: d\n")), "package.yaml:6:");
    let twice = package_yaml(&["Bucket"]) + "---\n" + &crd("Bucket").replace("size", "bytes");
    assert_refused(Image::with_package(&twice), "two different definitions of buckets.storage.example.org");
    assert_refused_from(|_| Answer::new(200, "<html>"), ":v1", 1, "its manifest is not JSON");
    assert_refused_from(|_| Answer::new(503, "down for repairs"), ":v1", 2, "status 503 down for repairs");
}

#[test]
fn sizes_are_limited() {
    let claiming = |name, size| Image::of(&[(header(name, size).as_bytes(), true)]);
    assert_refused(with_stated_size((1 << 30) + 1), "layers are larger than 1 GiB");
    assert_refused(claiming("package.yaml", (512 << 20) + 1), "larger than 512 MiB");
    assert_refused(claiming("filler", 2 << 30), "unpacks to more than 2 GiB");
    assert_refused(Image::of(&[(&b""[..], false); 257]), "more than 256 layers");
    assert_refused(Image::with_package(&"---\n{}\n".repeat(20_001)), "more than 20000 documents");
    let long = format!("{PROVIDER}---\n#{}\n", " ".repeat(16 << 20));
    assert_refused(Image::with_package(&long), "package.yaml:4 is larger than 16 MiB");
}

#[test]
fn a_reference_is_checked_and_not_quoted() {
    let (user, address) = (User::new(), serve(|_| Answer::new(404, "")));
    user.sees(&format!("schemas pull {address}/acme/a"), 1, "has no tag");
    let with_password = format!("schemas pull https://me:hunter2@{address}/a:v1");
    assert!(!user.sees(&with_password, 1, "is malformed").contains("hunter2"));
}
