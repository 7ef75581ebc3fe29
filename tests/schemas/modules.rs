//! `tenon modules`, and the steps that name a module in a registry.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use bytes::Bytes;
use tenon_pipeline::protocol::{Request, Response, SecretData};
use tenon_server::METHODS;
use tenon_value::protobuf::fields;
use tenon_value::{json, yaml};

use crate::images::{Image, header, layer};
use crate::mock::{self, Answer};
use crate::registry::{PASSWORD, Registry};
use crate::support::Running;
use crate::user::User;
use crate::wat_guests::{composition_and_xr, echo, greeter, wasm_input};

fn compose_with(user: &User, reference: &str) {
    let input = wasm_input(&format!("module: {{oci: {{ref: '{reference}'}}}}"));
    user.write("app.yaml", &composition_and_xr("XApp", &[&input]));
}

/// Gives the reference that pins it.
fn push(user: &User, module: &[u8], registry: &Registry) -> String {
    std::fs::write(user.path("fn.wasm"), module).expect("it can be written");
    user.run(&format!("modules push fn.wasm {}/acme/fn:v1", registry.address), 0).trim().to_owned()
}

/// What `FROM scratch` and `COPY fn.wasm /` make.
fn scratch_image(module: &[u8]) -> Image {
    let mut archive = tar::Builder::new(Vec::new());
    archive.append(&header("./fn.wasm", module.len() as u64), module).expect("it is in memory");
    Image::of(&[(&archive.into_inner().expect("it is in memory"), false)])
}

#[test]
fn a_module_is_pushed_and_pulled_and_then_needs_no_registry() {
    let (user, registry) = (User::new(), Registry::open());
    let pinned = push(&user, &greeter("hello"), &registry);
    compose_with(&user, &pinned);
    user.sees("render app.yaml", 1, "error[module-not-pulled]");
    assert_eq!(registry.requests("GET /v2/acme/fn/manifests"), 0);

    assert_eq!(user.run(&format!("modules pull {}/acme/fn:v1", registry.address), 0).trim(), pinned);
    for file in user.list("cache/modules-v1") {
        user.write(&format!("cache/modules-v1/{file}"), "damaged");
        user.sees("render app.yaml", 1, "error[module-not-pulled]");
        assert_eq!(user.run("modules pull app.yaml", 0).trim(), pinned);
    }
    drop(registry);
    user.write("tenon.yaml", "version: 1\ncompositions: [app.yaml]\nclaims: [app.yaml]");
    assert_eq!(user.run("modules pull", 0).trim(), pinned);
    user.sees("render app.yaml", 0, "text: hello");
}

#[test]
fn an_image_holds_a_module_only_at_its_known_place() {
    let (user, registry) = (User::new(), Registry::open());
    let pull = |image: Image, status| {
        user.run(&format!("modules pull {}", image.push(&registry, "acme/fn:v1")), status)
    };
    compose_with(&user, pull(scratch_image(&greeter("hello")), 0).trim());
    user.sees("render app.yaml", 0, "text: hello");

    let other = layer(&[("other.wasm", "")]);
    assert!(pull(Image::of(&[(&other, false)]), 1).contains("an archive without /fn.wasm"));
    assert!(pull(Image::of(&[(&other, false), (&layer(&[]), false)]), 1).contains("it has 2 layers"));
    assert!(pull(Image::index(&[("wasm", scratch_image(&echo()))]), 1).contains("it is an index"));
    user.sees(
        &format!("modules push app.yaml {}/acme/fn:v2", registry.address),
        1,
        "not a WebAssembly binary",
    );
}

#[test]
fn a_manifest_or_a_layer_that_was_swapped_is_refused() {
    let (user, image, other) =
        (User::new(), scratch_image(&greeter("hello")), scratch_image(&greeter("howdy")));
    for swapped in ["/manifests/", "/blobs/"] {
        let (real, other) = (image.clone(), other.clone());
        let address = mock::serve(move |request| match request.path.contains(swapped) {
            true if swapped == "/blobs/" => Answer::new(200, other.blobs[0].clone()),
            true => Answer::from_image(&other, request),
            false => Answer::from_image(&real, request),
        });
        user.sees(
            &format!("modules pull {address}/acme/fn@{}", image.digest()),
            1,
            "does not match its digest",
        );
        assert_eq!(user.list("cache/modules-v1"), [""; 0]);
    }
}

#[tokio::test]
async fn the_server_pulls_once_with_the_steps_credentials_and_keeps_them_from_the_guest() {
    let (publisher, registry) = (User::new(), Registry::private());
    publisher.log_in(&registry.address, PASSWORD);
    let pinned = push(&publisher, &echo(), &registry);

    // Its cache cannot be written, as in a read-only pod.
    let pod = User::new();
    pod.write("cache", "");
    let mut serve = pod.command("serve --insecure --address=127.0.0.1:0 --metrics-address=");
    let mut server = Running(serve.stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines();
    let address = json::parse(&log.next().unwrap().unwrap()).unwrap()["address"].text().to_owned();
    let call = async |login: &[(&str, &str)]| {
        let input = wasm_input(&format!("module: {{oci: {{ref: '{pinned}', credentials: registry}}}}"));
        let data = SecretData(login.iter().map(|&(key, value)| (key.into(), value.into())).collect());
        let credentials =
            [("registry".into(), Some(data)), ("db".into(), Some(SecretData::default()))].into();
        let request = Request {
            input: yaml::parse(&input).unwrap().as_map().cloned(),
            credentials,
            ..Request::default()
        };
        tenon_server::connect(&address).unwrap().call(METHODS[0], request.encode(), None).await.unwrap()
    };
    let fatal = |answer: Bytes| Response::decode(&answer).unwrap().fatal().unwrap().message.clone();
    assert!(fatal(call(&[("username", "someone"), ("password", "guess")]).await).contains("it refused them"));
    assert!(fatal(call(&[("token", "guess")]).await).contains("neither `.dockerconfigjson` nor"));
    assert!(
        fatal(call(&[(".dockerconfigjson", r#"{"credsStore": "none"}"#)]).await).contains("none is for it")
    );

    let config = publisher.read("docker/config.json");
    let answer = call(&[(".dockerconfigjson", &config)]).await;
    let seen = Request::decode(&answer.slice_ref(fields(&answer).bytes_of(15).unwrap())).unwrap();
    assert_eq!(Vec::from_iter(seen.credentials.keys()), ["db"]);
    drop(registry);
    assert_eq!(call(&[(".dockerconfigjson", &config)]).await, answer);
}
