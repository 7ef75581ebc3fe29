//! `FileSystem` sources, and their confinement to `--template-root`.

use std::os::unix::fs::symlink;

use tempfile::TempDir;

use crate::requests::{GREETING, composed, fatal_message, from_folder};
use crate::server::{Server, serve};
use crate::support::{folder_with, run};

fn folders() -> TempDir {
    let files = ["root/app/a.yaml", "root/linked-file/a.yaml", "private/a.yaml", "root-sibling/a.yaml"];
    let folder = folder_with(files.map(|name| (name, GREETING)));
    for (link, target) in [
        ("root/alias", "app"),
        ("root/linked-folder", "../private"),
        ("root/linked-file/b.yaml", "../../private/a.yaml"),
    ] {
        symlink(target, folder.path().join(link)).expect("a link can be made");
    }
    folder
}

async fn confined(folder: &TempDir) -> Server {
    Server::start(serve(folder.path()).args(["--insecure", "--template-root=root"])).await
}

#[tokio::test]
async fn folders_inside_the_root_are_read() {
    let folder = folders();
    let (server, absolute) = (confined(&folder).await, folder.path().join("root/app"));
    for path in ["root/app", "root/alias", "root/app/../app", absolute.to_str().unwrap()] {
        assert_eq!(composed(&server.run(&from_folder(path)).await)["kind"].text(), "ConfigMap");
    }
}

#[tokio::test]
async fn every_way_out_gets_the_same_answer_as_a_folder_that_is_not_there() {
    let folder = folders();
    let (server, absolute) = (confined(&folder).await, folder.path().join("private"));
    for path in [
        "private",
        absolute.to_str().unwrap(),
        "root/../private",
        "root/..",
        "root-sibling",
        "root/linked-folder",
        "root/linked-file",
        "missing",
    ] {
        let response = server.run(&from_folder(path)).await;
        let expected = format!("`{path}` is not a folder of templates inside the template root");
        assert!(fatal_message(&response).contains(&expected), "{response:?}");
    }
}

#[tokio::test]
async fn without_a_root_any_folder_is_read() {
    let folder = folders();
    let server = Server::start(serve(folder.path()).arg("--insecure")).await;
    assert_eq!(composed(&server.run(&from_folder("root/../private")).await)["kind"].text(), "ConfigMap");
}

#[tokio::test]
async fn a_mounted_config_map_is_read_again_when_it_changes() {
    let changed = GREETING.replace("hello", "goodbye");
    let folder = folder_with([("root/..1/a.yaml", GREETING), ("root/..2/a.yaml", &changed)]);
    let root = folder.path().join("root");
    symlink("..1", root.join("..data")).unwrap();
    symlink("..data/a.yaml", root.join("a.yaml")).unwrap();
    let (server, request) = (confined(&folder).await, from_folder("root"));
    let text = async || composed(&server.run(&request).await)["data"]["text"].text().to_owned();
    assert_eq!(text().await, "hello, shop");

    symlink("..2", root.join("..next")).unwrap();
    std::fs::rename(root.join("..next"), root.join("..data")).unwrap();
    // A folder is remembered for a second.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    assert_eq!(text().await, "goodbye, shop");
}

#[test]
fn it_does_not_start_with_a_root_that_is_not_there() {
    let refusal = run(serve(folders().path()).args(["--insecure", "--template-root=missing"]));
    assert_eq!(refusal.status, Some(2));
    assert!(refusal.stderr.contains("`missing`"), "{refusal:?}");
}
