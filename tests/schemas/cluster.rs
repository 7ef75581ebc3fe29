//! Pulling from a real API server.

use tenon_apiserver::ApiServer;
use tenon_value::{Value, json, map, yaml};

use crate::images::crd;
use crate::mock::{Answer, serve};
use crate::user::{User, run};

const PULL: &str = "schemas pull --cluster --into out";

fn kubeconfig(server: &str, user: &str) -> String {
    format!(
        "current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test}}}}]
clusters: [{{name: test, cluster: {{server: '{server}'}}}}]
users: [{{name: test, user: {user}}}]
"
    )
}

#[test]
fn every_page_of_crds_is_written_clean() {
    let (user, server) = (User::new(), ApiServer::start());
    let mut texts: Vec<_> = (0..30).map(|number| crd(&format!("Kind{number}"))).collect();
    texts.push(crd("Queue").replace("storage.example", "notstorage.example"));
    server.install_crds(&texts.iter().map(|text| yaml::parse(text).unwrap()).collect::<Vec<_>>());
    let pull = format!("{PULL} --kubeconfig {}", server.kubeconfig().display());

    user.sees(&format!("{pull} --group storag.example.org"), 1, "did you mean `storage.example.org`?");
    user.sees(&format!("{pull} --context other"), 2, "it has no context `other`");
    assert!(user.list("out").is_empty());
    user.sees(&format!("{pull} --context test --group storage.example.org"), 0, "out: 30 schemas");
    user.sees(&format!("{pull} --group example.org"), 0, "out: 31 schemas");
    let pulled = yaml::parse(&user.read("out/kind7s.storage.example.org.yaml")).unwrap();
    let mut expected = yaml::parse(&texts[7]).unwrap();
    expected
        .make_map()
        .child("spec")
        .child("names")
        .merge(&map! {"listKind" => "Kind7List", "singular" => "kind7"});
    assert_eq!(pulled, expected);

    let list = std::env::join_paths([&user.path("absent"), server.kubeconfig()]).unwrap();
    let proxy = format!("http://{}", serve(|_| Answer::new(502, "")));
    let mut through_variables = user.command(PULL);
    run(through_variables.env("KUBECONFIG", list).env("HTTPS_PROXY", proxy), 2);
    assert!(run(through_variables.env("NO_PROXY", "127.0.0.1"), 0).contains("31 schemas"));

    user.write("tls.crt", &std::fs::read_to_string(server.kubeconfig().with_file_name("tls.crt")).unwrap());
    let mut config = json::parse(&std::fs::read_to_string(server.kubeconfig()).unwrap()).unwrap();
    let mut login = config["users"].items()[0].clone();
    for (field, text, problem) in
        [("as", "nobody", "does not let this user list"), ("token", "hunter2", "refused")]
    {
        login.make_map().child("user").insert(field, text);
        config.make_map().insert("users", Value::from_iter([login.clone()]));
        user.write("kubeconfig", &json::to_string(&config));
        assert!(!user.sees(PULL, 2, problem).contains("hunter2"));
    }
}

#[test]
fn a_kubeconfig_that_does_not_work_is_explained_and_never_quoted() {
    let user = User::new();
    user.sees(PULL, 2, "there is no kubeconfig");
    let address = serve(|_| Answer::new(200, "{}"));
    let server = format!("http://{address}");
    let plugin = |script| {
        let command = format!("command: /bin/sh, args: [-c, '{script}']");
        kubeconfig(&server, &format!("{{exec: {{apiVersion: client.authentication.k8s.io/v1, {command}}}}}"))
    };
    for (text, problem) in [
        (kubeconfig(&server, "{token: [hunter2"), "it is not a kubeconfig"),
        (kubeconfig(&server, "{token: hunter2}").replace("current-context: test\n", ""), "pass --context"),
        (kubeconfig(&server, "{token: hunter2}"), "its answer is not a list"),
        (kubeconfig(&format!("http://me:hunter2@{address}"), "{}"), &format!("of {address}: ")),
        (plugin("echo hunter2; exit 3"), "its credential plugin failed"),
        (plugin("echo hunter2"), "answer is malformed"),
    ] {
        user.write("kubeconfig", &text);
        assert!(!user.sees(PULL, 2, problem).contains("hunter2"));
    }
    user.sees("schemas pull --cluster", 2, "--into");
    user.sees("schemas pull --context test --into out", 2, "--cluster");
    user.sees(&format!("schemas pull --context test {address}/a:v1"), 2, "cannot be used with");
}
