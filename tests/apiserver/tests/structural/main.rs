//! Compares `Crd::admit` with a real API server on seeded objects, valid and broken.
//!
//! `TENON_SEED=anything` tries other objects, and `TENON_ROUNDS=10` ten times as many.

mod compare;
mod definitions;
mod generate;
mod kinds;
mod mutate;
mod random;
mod trials;

use std::collections::BTreeSet;
use std::io::Write as _;
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use tenon_apiserver::ApiServer;
use tenon_schema::Write;
use tenon_value::{Map, Value, map, yaml};

use crate::generate::STRINGS;
use crate::kinds::{Kind, LAX_VERSION};
use crate::random::Random;
use crate::trials::{Tally, Trials};

fn fixture(text: &str) -> Value {
    yaml::parse(text).expect("the fixture is YAML")
}

fn rounds() -> usize {
    std::env::var("TENON_ROUNDS").map_or(1, |rounds| rounds.parse().expect("TENON_ROUNDS is a number"))
}

/// Not `eprintln!`, which the test harness would hide.
fn say(line: &str) {
    writeln!(std::io::stderr(), "{line}").expect("stderr is open");
}

/// One server for the tests that run together. A plain static would never stop it.
fn server() -> Arc<ApiServer> {
    static RUNNING: Mutex<Weak<ApiServer>> = Mutex::new(Weak::new());
    let mut running = RUNNING.lock().expect("the server started");
    let server = running.upgrade().unwrap_or_else(|| Arc::new(ApiServer::start()));
    *running = Arc::downgrade(&server);
    server
}

fn assert_none(disagreements: &[String]) {
    assert!(
        disagreements.is_empty(),
        "{}\n\n{} disagreements",
        disagreements.join("\n\n"),
        disagreements.len()
    );
}

#[test]
fn objects_that_use_every_feature_get_the_servers_verdict() {
    let crds: Vec<_> =
        kinds::documents(include_bytes!("fixtures/crds.yaml")).iter().map(kinds::completed).collect();
    let tally = try_all(&server(), &crds, |trials| match trials.kind.version["name"].text() {
        LAX_VERSION => {}
        "v1" => {
            trials.create(150 * rounds());
            (0..30 * rounds()).for_each(|_| trials.update(8, Some(LAX_VERSION)));
        }
        _ => trials.create(10),
    });
    let codes = "deprecated-version duplicate-item invalid-metadata invalid-value missing-field rule-failed \
                 unknown-field unknown-version wrong-type";
    conclude("our own CRDs", &tally, 1500);
    codes
        .split(' ')
        .for_each(|code| assert!(tally.codes.contains_key(code), "no object had the fault `{code}`"));
}

#[test]
fn objects_of_published_crds_get_the_servers_verdict() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.exists() {
        say("\nSKIPPED: the published CRDs, since there is no ../shared folder\n");
        return;
    }
    let crds = kinds::published(&shared.join("crds"));
    let tally = try_all(&server(), &crds, |trials| {
        trials.create(18 * rounds());
        if trials.kind.version["storage"] == Value::Bool(true) {
            (0..rounds()).for_each(|_| trials.update(10, None));
        }
    });
    conclude(&format!("{} published CRDs", crds.len()), &tally, 3000);
}

/// Installs the CRDs and runs the trials of each version, several at a time.
fn try_all(server: &ApiServer, crds: &[Map], run: fn(&mut Trials<'_>)) -> Tally {
    const THREADS: usize = 4;
    let kinds = Kind::install(server, crds);
    let work = |kinds: &[Kind]| {
        let mut tally = Tally::default();
        for kind in kinds {
            let random = Random::new(&(kind.api_version() + kind.crd.kind()));
            run(&mut Trials { server, kind, random, tally: &mut tally });
        }
        tally
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            kinds.chunks(kinds.len().div_ceil(THREADS)).map(|kinds| scope.spawn(|| work(kinds))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("the trials ran"))
            .fold(Tally::default(), Tally::and)
    })
}

/// Agreement means little unless there were enough objects, and plenty of either verdict.
fn conclude(subject: &str, tally: &Tally, least: usize) {
    let Tally { accepted, refused, updates, unmergeable, codes, disagreements } = tally;
    say(&format!(
        "{subject}: {accepted} accepted and {refused} refused, {updates} of them updates; \
         {unmergeable} not compared; {codes:?}"
    ));
    assert_none(disagreements);
    let total = accepted + refused;
    assert!(
        total >= least
            && *accepted.min(refused) > total / 4
            && *updates > total / 5
            && *unmergeable < total / 20
    );
}

/// Lists of strings near the edge of each format, of which both must refuse exactly the same.
#[test]
fn formats_take_the_strings_that_the_server_takes() {
    let server = &server();
    let formats = || STRINGS.entries().filter(|(name, _)| !name.starts_with('^'));
    let list =
        |format: &str| map! { "type" => "array", "items" => map! { "type" => "string", "format" => format } };
    let properties: Map = formats().map(|(name, _)| (name.clone(), list(name).into())).collect();
    let schema = map! { "openAPIV3Schema" => map! { "type" => "object", "properties" => properties } };
    let versions = Value::from_iter([map! { "name" => "v1", "schema" => schema }]);
    let crd = kinds::completed(&map! { "kind" => "Format", "scope" => "Cluster", "versions" => versions });
    let kind = &Kind::install(server, &[crd])[0];

    let (mut random, mut disagreements) = (Random::new("formats"), Vec::new());
    for (name, samples) in (0..3 * rounds()).flat_map(|_| formats()) {
        let mut strings = samples.items().to_vec();
        while strings.len() < tenon_schema::MAX_VIOLATIONS {
            let original = random.pick(&strings).clone();
            strings.push(random.typo(original.text()).into());
        }
        let mut object = map! { "apiVersion" => kind.api_version(), "kind" => "Format" };
        object.insert("metadata", map! { "name" => "strings" });
        object.insert(name.clone(), Value::from_iter(strings.iter().cloned()));
        let answer = kind.send(server, &object, Write::Create, false, "&dryRun=All").body;
        let theirs: BTreeSet<_> = answer["details"]["causes"]
            .items()
            .iter()
            .map(|cause| cause["field"].text().to_owned())
            .collect();
        let violations = kind.crd.admit(&object, None, Write::Create).violations;
        let ours: BTreeSet<_> = violations.iter().map(|violation| violation.path.to_string()).collect();
        for (index, string) in strings.iter().enumerate() {
            let [here, there] = [&ours, &theirs].map(|refused| refused.contains(&format!("{name}[{index}]")));
            // See "Validation" in docs/compatibility.md.
            let is_known = name == "uri" && string.text().contains('[') && !string.text().contains("://[");
            if here != there && !(here && is_known) {
                let refuser = if here { "tenon" } else { "the server" };
                disagreements.push(format!("only {refuser} refuses {:?} as `{name}`", string.text()));
            }
        }
    }
    assert_none(&disagreements);
}
