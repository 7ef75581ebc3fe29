//! The rig's own promises.

use tenon_apiserver::ApiServer;
use tenon_value::{Value, map, yaml};

const CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.org}
spec:
  group: example.org
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

#[test]
fn it_serves_a_crd_at_once_and_leaves_nothing_behind() {
    let server = ApiServer::start();
    server.install_crds(&[yaml::parse(CRD).unwrap()]);
    let metadata = map! {"name" => "a"};
    let widget =
        map! {"apiVersion" => "example.org/v1", "kind" => "Widget", "metadata" => metadata, "x" => 1};
    let path = "/apis/example.org/v1/namespaces/default/widgets?dryRun=All";
    let response = server.send("POST", path, "application/json", &Value::from(widget));
    assert_eq!((response.status, response.warnings), (201, vec![r#"unknown field "x""#.to_owned()]));

    let same_kind = yaml::parse(&CRD.replace("widgets", "gadgets")).unwrap();
    assert!(server.try_install_crd(&same_kind).unwrap_err().contains("already in use"));
    let untyped = yaml::parse(&CRD.replace("type: object", "")).unwrap();
    assert!(server.try_install_crd(&untyped).unwrap_err().contains("must not be empty"));

    let folder = server.kubeconfig().parent().unwrap().to_owned();
    drop(server);
    assert!(!folder.exists());
}
