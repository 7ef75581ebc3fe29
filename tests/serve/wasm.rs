//! `Wasm` steps in the server.

use std::path::Path;

use bytes::Bytes;
use tenon_pipeline::protocol::{FunctionResult, Request, Response, SecretData, Severity};
use tenon_server::METHODS;
use tenon_value::go::base64;
use tenon_value::protobuf::fields;
use tenon_value::{json, yaml};

use crate::manual;
use crate::requests::{composed, fatal_message, object, without_input};
use crate::server::{Server, serve};
use crate::support::{folder_with, run, tenon};
use crate::wat_guests::{echo, greeter, misbehaving, panicking, returning, wasm_input};

const PASSWORD: &str = "s3cr3t-passw0rd";

async fn start(folder: &Path, flags: &[&str]) -> Server {
    Server::start(serve(folder).env("TENON_CACHE_DIR", "cache").arg("--insecure").args(flags)).await
}

fn request(fields: &str) -> Request {
    let mut request = Request { input: Some(object(&wasm_input(fields))), ..without_input() };
    request.credentials.insert("db".into(), Some(SecretData([("password".into(), PASSWORD.into())].into())));
    request
}

fn inline(module: &[u8], limits: &str) -> Request {
    request(&format!("module: {{inline: '{}'}}, limits: {limits}, config: {{a: 1}}", base64::encode(module)))
}

#[tokio::test]
async fn a_guest_that_goes_wrong_gives_one_fatal_result_and_the_next_call_succeeds() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), &[]).await;
    for (name, module, limits, cause) in misbehaving() {
        let response = server.run(&inline(&module, limits)).await;
        assert!(
            response.results.len() == 1 && fatal_message(&response).contains(cause),
            "{name}: {response:?}"
        );
        assert_eq!(
            composed(&server.run(&inline(&greeter("hello"), "{}")).await)["data"]["text"].text(),
            "hello"
        );
    }
}

#[tokio::test]
async fn a_guest_gets_the_whole_request_but_for_itself_and_its_unknown_fields_come_back() {
    let (folder, mut sent) = (tempfile::tempdir().unwrap(), inline(&echo(), "{}"));
    let server = start(folder.path(), &["--ttl=5s"]).await;
    let answer = server.client().call(METHODS[0], sent.encode(), None).await.unwrap();
    let response = Response::decode(&answer).unwrap();
    assert_eq!((response.tag.as_str(), response.ttl), ("a-tag", Some(5_000_000_000)));

    let seen = Request::decode(&Bytes::copy_from_slice(fields(&answer).bytes_of(15).unwrap())).unwrap();
    sent.input.get_or_insert_default().child("module").remove("inline");
    assert_eq!(seen, sent);
}

#[tokio::test]
async fn neither_results_nor_logs_hold_a_secret() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), &["--debug"]).await;
    let response = server.run(&inline(&panicking(&format!("{PASSWORD} is wrong")), "{}")).await;
    assert!(fatal_message(&response).ends_with(": [redacted] is wrong"), "{response:?}");
    assert!(server.logged("A module said").await["line"].text().contains("[redacted] is wrong"));

    let result =
        FunctionResult { severity: Severity::Fatal, message: PASSWORD.into(), ..FunctionResult::default() };
    let own = returning(&Response { results: vec![result], ..Response::default() }.encode());
    assert_eq!(fatal_message(&server.run(&inline(&own, "{}")).await), "[redacted]");
    assert!(!server.output().contains(PASSWORD));
}

#[tokio::test]
async fn a_path_must_stay_in_the_module_root_and_a_changed_file_is_noticed() {
    let folder = folder_with([("root/fn.wasm", greeter("first")), ("outside.wasm", greeter("outside"))]);
    std::os::unix::fs::symlink("../outside.wasm", folder.path().join("root/link.wasm")).unwrap();
    let at = |path: &str| request(&format!("module: {{path: '{path}'}}"));
    let closed = start(folder.path(), &[]).await.run(&at("root/fn.wasm")).await;
    assert!(fatal_message(&closed).contains("--module-root"), "{closed:?}");

    let server = start(folder.path(), &["--module-root=root"]).await;
    let absolute = folder.path().join("outside.wasm").display().to_string();
    for path in ["../outside.wasm", "link.wasm", &absolute, "missing.wasm", "."] {
        assert!(
            fatal_message(&server.run(&at(path)).await).ends_with("not a file inside the module root"),
            "{path}"
        );
    }
    for text in ["again", "third", "a fourth"] {
        std::fs::write(folder.path().join("root/fn.wasm"), greeter(text)).unwrap();
        assert_eq!(composed(&server.run(&at("fn.wasm")).await)["data"]["text"].text(), text);
    }
}

#[tokio::test]
async fn the_flags_set_the_limits_of_a_step_that_sets_none() {
    let folder = tempfile::tempdir().unwrap();
    let server = start(folder.path(), &["--module-timeout=100ms"]).await;
    let (_, looping, _, cause) = misbehaving().swap_remove(0);
    assert!(fatal_message(&server.run(&inline(&looping, "{}")).await).contains(cause));
    assert!(
        fatal_message(&server.run(&inline(&looping, "{timeout: 1s}")).await)
            .contains("not raise it past 100ms")
    );
}

#[test]
fn the_crd_takes_the_manual_s_input_and_wants_one_source() {
    let step =
        yaml::parse(manual::blocks(include_str!("../../docs/wasm.md"), "yaml").next().unwrap()).unwrap();
    let validate = |input: &str| {
        let input = input.replacen('{', r#"{"metadata": {"name": "input", "namespace": "default"}, "#, 1);
        let folder =
            folder_with([("crd.yaml", include_str!("../../schemas/wasm.yaml")), ("input.yaml", &input)]);
        run(tenon(folder.path()).args(["validate", "input.yaml", "--schemas=crd.yaml"]))
    };
    let written = json::to_string(&step.items()[0]["input"]);
    assert_eq!(validate(&written).status, Some(0));
    for (module, problem) in
        [("{path: a, inline: b}", "exactly one"), ("{type: OCI, path: a}", "type must name")]
    {
        let run = validate(&wasm_input(&format!("module: {module}")));
        assert!(run.status == Some(1) && (run.stdout + &run.stderr).contains(problem), "{module}");
    }
}
