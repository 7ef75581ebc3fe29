//! `tenon render` with steps that run elsewhere, and with responses that Crossplane would not take.

use std::os::unix::net::UnixListener;

use crate::requests::GREETING;
use crate::server::{Server, serve};
use crate::support::{Run, folder_with, run, tenon};

const XR: &str = "{apiVersion: example.org/v1, kind: XApp, metadata: {name: shop}, spec: {}}";

/// Renders one step that has no input. `function-elsewhere` is not built in.
fn render(template: &str, function_annotations: &str, flags: &[&str]) -> Run {
    let composition = "
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: app}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XApp}
  mode: Pipeline
  pipeline:
  - {step: greet, functionRef: {name: function-elsewhere}}
";
    let function = format!(
        "
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata: {{name: function-elsewhere, annotations: {{{function_annotations}}}}}
spec: {{package: 'registry.example.com/function-elsewhere:v1'}}
"
    );
    let manifests = [("xr.yaml", XR), ("composition.yaml", composition), ("function.yaml", &function)];
    let folder = folder_with(manifests.into_iter().chain([("templates/a.yaml", template)]));
    run(tenon(folder.path())
        .args(["render", "--allow=missing-schema"])
        .args(manifests.map(|(name, _)| name))
        .args(flags))
}

fn render_locally(template: &str) -> Run {
    render(template, "", &["--templates=function-elsewhere=templates"])
}

fn render_at(address: &str) -> Run {
    render("", "", &[&format!("--function=function-elsewhere={address}")])
}

/// Runs `check` with the address of a function that renders this template.
async fn with_function(template: &str, check: impl FnOnce(&str)) {
    let folder = folder_with([("templates/a.yaml", template)]);
    let server = Server::start(serve(folder.path()).args(["--insecure", "--default-source=templates"])).await;
    check(&server.address);
}

fn assert_fails(outcome: &Run, texts: &[&str]) {
    assert_eq!(outcome.status, Some(1), "{outcome:?}");
    assert!(texts.iter().all(|text| outcome.stderr.contains(text)), "{outcome:?}");
}

fn of_size(kibibytes: usize) -> String {
    format!("{GREETING}  padding: {{{{ repeat {} \"x\" }}}}", kibibytes << 10)
}

#[tokio::test]
async fn a_function_at_an_address_gives_what_the_built_in_one_gives() {
    let local = render_locally(GREETING);
    assert!(local.stdout.contains("hello, shop"), "{local:?}");
    with_function(GREETING, |address| {
        assert_eq!(render_at(address), local);
        assert_eq!(render_at(&format!("dns:///{address}")), local);
    })
    .await;
}

#[tokio::test]
async fn the_development_runtime_is_called_at_its_target() {
    with_function(GREETING, |address| {
        let runtime = "render.crossplane.io/runtime";
        let annotations = format!("{runtime}: Development, {runtime}-development-target: '{address}'");
        assert_eq!(render("", &annotations, &[]), render_locally(GREETING));

        let target = format!("{runtime}-development-target={address}");
        let flags = ["-a", &format!("{runtime}=Development"), "-a", &target];
        assert_eq!(render("", "", &flags), render_locally(GREETING));
    })
    .await;
}

#[tokio::test]
async fn a_fatal_result_fails_the_render() {
    with_function(r#"{{ fail "no such region" }}"#, |address| {
        assert_fails(&render_at(address), &["error[fatal-result]", "no such region"]);
    })
    .await;
}

#[test]
fn an_address_that_cannot_be_reached_is_named() {
    // Unlike a port, a closed socket cannot pass to another test's server.
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("closed");
    drop(UnixListener::bind(&socket).unwrap());
    let address = format!("unix://{}", socket.display());
    assert_fails(&render_at(&address), &["error[remote-function]", "`function-elsewhere`", &address]);
}

#[test]
fn a_function_that_never_answers_runs_into_the_timeout() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let function = format!("--function=function-elsewhere={}", silent.local_addr().unwrap());
    assert_fails(&render("", "", &[&function, "--timeout=500ms"]), &["did not answer in time"]);
}

#[test]
fn an_address_of_no_known_form_is_explained() {
    for address in ["no/address", "localhost", "localhost:", "localhost:99999", "localhost?:1"] {
        let Run { status, stderr, .. } = render_at(address);
        assert!(
            status == Some(2) && stderr.contains("that is not an address such as"),
            "{address}: {stderr}"
        );
    }
}

#[test]
fn a_response_near_or_over_four_mib_gets_a_warning() {
    assert_eq!(render_locally(&of_size(3000)).stderr, "");
    for (kibibytes, verdict) in [(3100, "near Crossplane's limit of 4 MiB"), (4100, "refuses any over 4 MiB")]
    {
        let Run { status, stderr, .. } = render_locally(&of_size(kibibytes));
        assert_eq!(status, Some(0));
        assert!(stderr.contains("warning[large-response]") && stderr.contains(verdict), "{stderr}");
    }
}

#[tokio::test]
async fn a_remote_response_over_four_mib_is_refused_as_crossplane_would() {
    with_function(&of_size(4100), |address| {
        assert_fails(&render_at(address), &["error[remote-function]", "4194304"]);
    })
    .await;
}
