//! Running the image with nothing but its own files.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use tenon_pipeline::protocol::{Request, Resource, State};
use tenon_value::{Value, map};

use crate::support::{Archive, Running, Scratch, digest_from};

const TEMPLATE: &str = r#"
apiVersion: example.org/v1
kind: Clock
metadata:
  annotations:
    {{ setResourceNameAnnotation "clock" }}
time: {{ dateInZone "15:04 MST" 1700000000 "Asia/Kolkata" | quote }}
"#;

/// Runs the entry point as a container would: as Crossplane's user 2000, if we may become another user.
fn container(root: &Path, config: &Value) -> Command {
    let is_root = fs::metadata(root).expect("it was unpacked").uid() == 0;
    let (program, arguments) = match is_root {
        true => ("chroot", &["--userspec=2000:2000"][..]),
        false => ("unshare", &["-r", "chroot"][..]),
    };
    let mut command = Command::new(program);
    command.args(arguments).arg(root).args(config["Entrypoint"].items().iter().map(Value::text));
    command.env_clear().env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin");
    command.envs(config["Env"].items().iter().filter_map(|variable| variable.text().split_once('=')));
    command
}

fn request() -> Request {
    let xr = map! {"apiVersion" => "example.org/v1", "kind" => "XClock", "metadata" => map! {"name" => "a"}};
    Request {
        observed: Some(State { composite: Some(Resource::from(xr)), ..State::default() }),
        input: Some(map! {
            "apiVersion" => "gotemplating.fn.crossplane.io/v1beta1",
            "kind" => "GoTemplate",
            "source" => "Inline",
            "inline" => map! {"template" => TEMPLATE},
        }),
        ..Request::default()
    }
}

#[tokio::test]
async fn the_unpacked_image_serves_and_knows_time_zones() {
    let scratch = Scratch::new();
    digest_from(&mut scratch.package("-o out"));
    let (archive, root) = (Archive::open(&scratch.path("out")), scratch.path("root"));
    for layer in 0..2 {
        tar::Archive::new(archive.layer(layer)).unpack(&root).unwrap();
    }
    // The socket needs a place that the container's user may write to.
    fs::set_permissions(&root, PermissionsExt::from_mode(0o777)).unwrap();
    let config = &archive.document(&archive.manifest()["config"])["config"];
    assert_eq!(config["User"].text(), "65532:65532");

    let flags = ["--insecure", "--network=unix", "--address=/socket", "--metrics-address=127.0.0.1:0"];
    let mut server = Running(container(&root, config).args(flags).spawn().unwrap());
    let (socket, deadline) = (root.join("socket"), Instant::now() + Duration::from_secs(60));
    while UnixStream::connect(&socket).is_err() {
        assert_eq!(server.0.try_wait().unwrap(), None, "the server ended, or chroot is not allowed here");
        assert!(Instant::now() < deadline, "the server does not listen");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }

    let mut client = tenon_server::connect(&format!("unix://{}", socket.display())).unwrap();
    let response = client.run(&request(), Some(Duration::from_secs(60))).await.unwrap();
    assert_eq!(response.results, []);
    let clock = response.desired.unwrap().resources["clock"].object.clone().unwrap();
    assert_eq!(clock["time"].text(), "03:43 IST");
}
