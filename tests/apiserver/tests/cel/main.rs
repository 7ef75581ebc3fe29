//! Compares tenon's CEL with a real API server's.
//!
//! Each file in `rules/` has a `schema`, a value `self`, perhaps an `old` one, and rules under the outcome
//! that both must give: `holds`, `fails`, `errors`, or `refused` when the CRD is installed. Those under `newer`
//! hold in tenon, and only a later server installs them.

mod cost;
mod expressions;
mod fixture;
mod kind;

use tenon_apiserver::ApiServer;

use crate::fixture::Fixture;

#[test]
fn rules_give_what_they_give_on_the_server() {
    let server = ApiServer::start();
    let fixtures = Fixture::all();
    let limits = cost::limits();
    let kinds = fixtures.iter().map(|fixture| &fixture.kind).chain([&limits]);
    let refusals: Vec<_> = kinds.filter_map(|kind| server.try_install_crd(&kind.manifest).err()).collect();
    assert!(refusals.is_empty(), "{}", refusals.join("\n").replace(", spec.versions", "\n"));

    let problems: Vec<_> = std::thread::scope(|scope| {
        let mut threads: Vec<_> =
            fixtures.iter().map(|fixture| scope.spawn(|| fixture.disagreements(&server))).collect();
        threads.push(scope.spawn(|| cost::disagreements_at_the_limit_of_a_rule(&limits, &server)));
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    let count: usize = fixtures.iter().map(Fixture::rule_count).sum();
    println!("{count} rules");
    assert!(count > 500, "there are only {count} rules");
    assert!(problems.is_empty(), "{} disagreements:\n{}", problems.len(), problems.join("\n"));
}
