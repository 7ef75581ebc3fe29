//! Which step a request runs.

use tenon_pipeline::protocol::{Match, Ready, Request};

use crate::requests::{GREETING, composed, fatal_message, greeting, inline, object, without_input};
use crate::server::{Server, serve};
use crate::support::folder_with;

/// What follows a template step, once its resource is ready.
async fn second_step(server: &Server) -> Request {
    let mut request = Request { desired: server.run(&greeting()).await.desired, ..without_input() };
    let ready =
        object("{apiVersion: v1, kind: ConfigMap, status: {conditions: [{type: Ready, status: 'True'}]}}");
    request.observed.get_or_insert_default().resources.insert("greeting".into(), ready.into());
    request
}

#[tokio::test]
async fn no_input_runs_auto_ready() {
    let server = Server::insecure(&[]).await;
    let response = server.run(&second_step(&server).await).await;
    assert_eq!(response.desired.unwrap().resources["greeting"].ready, Ready::True);
}

#[tokio::test]
async fn no_input_and_nothing_desired_is_fatal() {
    let response = Server::insecure(&[]).await.run(&without_input()).await;
    assert!(fatal_message(&response).contains("this step has no input"), "{response:?}");
}

#[tokio::test]
async fn auto_ready_may_follow_a_template_that_composed_nothing() {
    let server = Server::insecure(&[]).await;
    let desired = server.run(&inline("{{ if false }}kind: A{{ end }}")).await.desired;
    assert_eq!(server.run(&Request { desired, ..without_input() }).await.fatal(), None);
}

#[tokio::test]
async fn the_last_of_a_repeated_flag_counts() {
    let server = Server::insecure(&["--insecure", "--ttl=1s", "--ttl=2s"]).await;
    assert_eq!(server.run(&inline(GREETING)).await.ttl, Some(2_000_000_000));
}

#[tokio::test]
async fn a_default_source_takes_the_place_of_auto_ready_unless_the_input_names_that() {
    let folder = folder_with([("templates/greeting.yaml", GREETING)]);
    let server = Server::start(serve(folder.path()).args(["--insecure", "--default-source=templates"])).await;
    assert_eq!(composed(&server.run(&without_input()).await)["data"]["text"].text(), "hello, shop");

    let input = Some(object("{apiVersion: autoready.fn.crossplane.io/v1beta1, kind: Input}"));
    let response = server.run(&Request { input, ..second_step(&server).await }).await;
    assert_eq!(response.desired.unwrap().resources["greeting"].ready, Ready::True);
}

/// Calls a step as Crossplane does: once to learn what it requires, and again with that.
async fn context_from(input: &str, requirement: &str) -> tenon_value::Map {
    let server = Server::insecure(&[]).await;
    let mut request = Request { input: Some(object(input)), ..without_input() };
    let asked = server.run(&request).await.requirements.expect("it requires something");
    assert_eq!(asked.resources[requirement].matching, Match::Name("eu".into()));
    request.required_resources.insert(requirement.into(), vec![object("data: {zone: a}").into()]);
    server.run(&request).await.context.expect("it sets the context")
}

#[tokio::test]
async fn its_input_s_group_chooses_environment_configs() {
    let input = "apiVersion: environmentconfigs.fn.crossplane.io/v1beta1\nkind: Input\n\
                 spec: {environmentConfigs: [{ref: {name: eu}}]}";
    let context = context_from(input, "environment-config-0").await;
    assert_eq!(context["apiextensions.crossplane.io/environment"]["zone"].text(), "a");
}

#[tokio::test]
async fn its_input_s_group_chooses_extra_resources() {
    let input = "apiVersion: extra-resources.fn.crossplane.io/v1beta1\nkind: Input\n\
                 spec: {extraResources: [{apiVersion: v1, kind: ConfigMap, into: maps, ref: {name: eu}}]}";
    let context = context_from(input, "maps").await;
    let found = context["apiextensions.crossplane.io/extra-resources"]["maps"].items();
    assert_eq!(found, [object("data: {zone: a}").into()]);
}

#[tokio::test]
async fn its_input_s_group_chooses_the_sequencer_whose_cached_condition_sees_each_request() {
    let server = Server::insecure(&[]).await;
    let desired = server.run(&greeting()).await.desired;
    let input = Some(object(
        "apiVersion: sequencer.fn.crossplane.io/v1beta1\nkind: Input\n\
         rules: [{sequence: [network, 'greet.*'], condition: context.wait}]",
    ));
    for wait in [true, false] {
        let context = Some(object(&format!("wait: {wait}")));
        let request = Request { input: input.clone(), desired: desired.clone(), context, ..without_input() };
        assert_eq!(server.run(&request).await.desired.unwrap().resources.is_empty(), wait);
    }
}

#[tokio::test]
async fn its_input_s_group_chooses_patch_and_transform() {
    let input = Some(object(
        "apiVersion: pt.fn.crossplane.io/v1beta1\nkind: Resources\n\
         resources: [{name: greeting, base: {apiVersion: v1, kind: ConfigMap}, \
         patches: [{fromFieldPath: metadata.name, toFieldPath: data.text}]}]",
    ));
    let response = Server::insecure(&[]).await.run(&Request { input, ..without_input() }).await;
    assert_eq!(composed(&response)["data"]["text"].text(), "shop");
}

#[tokio::test]
async fn an_input_of_an_unknown_group_is_a_go_template() {
    let mut request = greeting();
    request.input.as_mut().unwrap().insert("apiVersion", "template.fn.example.org/v1");
    let response = Server::insecure(&[]).await.run(&request).await;
    assert_eq!(composed(&response)["kind"].text(), "ConfigMap");
}

#[tokio::test]
async fn an_unknown_kind_of_our_own_group_is_fatal() {
    let input = Some(object("{apiVersion: tenon.fn.crossplane.io/v1alpha1, kind: Mortise}"));
    let response = Server::insecure(&[]).await.run(&Request { input, ..without_input() }).await;
    assert!(fatal_message(&response).contains("`Mortise`"), "{response:?}");
}

#[tokio::test]
async fn random_values_differ_from_call_to_call() {
    let server = Server::insecure(&[]).await;
    let request = inline(&format!("{GREETING}  random: {{{{ randAlpha 32 }}}}"));
    assert_ne!(composed(&server.run(&request).await), composed(&server.run(&request).await));
}
