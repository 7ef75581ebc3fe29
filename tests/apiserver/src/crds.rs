//! Installs CRDs.

use tenon_value::{Value, map};

use crate::{ApiServer, wait_until};

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

impl ApiServer {
    /// Creates the CRDs, and waits until every version is served. Panics if one is refused.
    pub fn install_crds(&self, crds: &[Value]) {
        let refused = |crd: &Value, reason| panic!("CRD {} is refused: {reason}", name(crd));
        crds.iter().for_each(|crd| self.create(crd).unwrap_or_else(|reason| refused(crd, reason)));
        crds.iter().for_each(|crd| self.await_service(crd).unwrap_or_else(|reason| refused(crd, reason)));
    }

    /// Creates one CRD and waits until it is served, or gives the server's reason for refusing it.
    pub fn try_install_crd(&self, crd: &Value) -> Result<(), String> {
        self.create(crd)?;
        self.await_service(crd)
    }

    fn create(&self, crd: &Value) -> Result<(), String> {
        match self.request("POST", CRDS, "application/json", crd) {
            (201, _) => Ok(()),
            (status, body) => Err(body["message"].as_str().map_or_else(|| status.to_string(), str::to_owned)),
        }
    }

    fn await_service(&self, crd: &Value) -> Result<(), String> {
        let mut conflict = None;
        let settled = wait_until(|| {
            let (_, stored) = self.get(&format!("{CRDS}/{}", name(crd)));
            conflict = condition(&stored, "NamesAccepted", "False").map(|it| it["message"].text().to_owned());
            conflict.is_some() || (condition(&stored, "Established", "True").is_some() && self.serves(crd))
        });
        assert!(settled, "CRD {} was not served in time\n{}", name(crd), self.processes.logs());
        conflict.map_or(Ok(()), Err)
    }

    /// The handlers and discovery each learn of a CRD some time after it is established.
    fn serves(&self, crd: &Value) -> bool {
        let (group, plural) = (crd["spec"]["group"].text(), &crd["spec"]["names"]["plural"]);
        let mut served =
            crd["spec"]["versions"].items().iter().filter(|it| it["served"] == Value::Bool(true));
        served.all(|version| {
            let root = format!("/apis/{group}/{}", version["name"].text());
            let is_listed = self.get(&root).1["resources"].items().iter().any(|it| it["name"] == *plural);
            // Only a handler that is there can object to the media type.
            let namespace =
                if crd["spec"]["scope"].text() == "Namespaced" { "/namespaces/default" } else { "" };
            let path = format!("{root}{namespace}/{}/probe?dryRun=All", plural.text());
            is_listed && self.request("PATCH", &path, "text/plain", &map! {}.into()).0 == 415
        })
    }
}

fn name(crd: &Value) -> &str {
    crd["metadata"]["name"].text()
}

fn condition<'v>(crd: &'v Value, kind: &str, status: &str) -> Option<&'v Value> {
    let mut conditions = crd["status"]["conditions"].items().iter();
    conditions.find(|condition| condition["type"].text() == kind && condition["status"].text() == status)
}
