//! The log says what happened, and never what a request held.

use tenon_pipeline::protocol::{Request, SecretData};
use tenon_server::METHODS;

use crate::requests::{GREETING, composed, fatal_message, greeting, inline};
use crate::server::Server;

const PASSWORD: &str = "s3cr3t-passw0rd";
const ENCODED: &str = "czNjcjN0LXBhc3N3MHJk";

/// A request whose template has the password in `$password`.
fn with_password(template: &str) -> Request {
    let read = r#"{{- $password := (getCredentialData . "db").password | toString }}"#;
    let mut request = inline(&format!("{read}\n{template}"));
    let data = SecretData([("password".into(), PASSWORD.into())].into());
    request.credentials.insert("db".into(), Some(data.clone()));
    request.observed.get_or_insert_default().composite.get_or_insert_default().connection_details = data;
    request
}

fn assert_no_password(text: &str) {
    assert!(!text.contains(PASSWORD) && !text.contains(ENCODED), "{text}");
}

#[tokio::test]
async fn a_call_is_logged_by_name_and_without_its_credentials() {
    let server = Server::insecure(&["--debug"]).await;
    let response = server.run(&with_password(&format!("{GREETING}  password: {{{{ $password }}}}"))).await;
    assert_eq!(composed(&response)["data"]["password"].text(), PASSWORD);

    let line = server.logged("Ran a step").await;
    let fields = ["level", "tag", "kind", "namespace", "name"].map(|field| line[field].text());
    assert_eq!(fields, ["DEBUG", "a-tag", "XApp", "acme", "shop"]);
    assert_no_password(&server.output());
}

#[tokio::test]
async fn a_failure_does_not_give_credentials_away() {
    let server = Server::insecure(&["--debug"]).await;
    for template in [
        "{{ fail $password }}",
        "{{ b64enc $password | fail }}",
        "{{ toJson . | fail }}",
        "{{ include $password . }}",
        "a: [{{ $password }}",
        "{apiVersion: meta.gotemplating.fn.crossplane.io/v1alpha1, kind: {{ $password }} }",
    ] {
        assert_no_password(fatal_message(&server.run(&with_password(template)).await));
    }
    assert_eq!(server.logged("A step failed").await["code"].text(), "template-fail");

    let whole = with_password(GREETING).encode();
    let status = server.client().call(METHODS[0], whole.slice(..whole.len() - 1), None).await.unwrap_err();
    assert_no_password(status.message());
    assert_no_password(&server.output());
}

#[tokio::test]
async fn calls_are_logged_only_with_debug() {
    let server = Server::insecure(&[]).await;
    server.run(&greeting()).await;
    assert_eq!(server.output().lines().count(), 1, "{}", server.output());
}
