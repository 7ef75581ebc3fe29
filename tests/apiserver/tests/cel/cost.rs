//! The two cost limits. Each is passed at exactly the input size at which the server's is.

use tenon_apiserver::ApiServer;
use tenon_value::{Map, Value, map, yaml};

use crate::kind::{Finding, Kind, Outcome};

/// With this much `coarse` ballast, about 10,000 of an object's budget are left.
const COARSE_BALLAST: usize = 99_900;
const MAX_SIZE: usize = 100_000;

/// Fields and rules that use up an object's budget in next to no time: `contains` is priced as a product.
pub fn ballast() -> (Map, Value) {
    let text = || map! { "type" => "string", "maxLength" => MAX_SIZE as i64 };
    let coarse = format!("!has(self.coarse) || !self.coarse.contains('{}')", "y".repeat(1000));
    let rules = std::iter::repeat_n(&*coarse, 10).chain([
        "!has(self.fine) || self.fine.startsWith('')",
        "self.apiVersion.endsWith('/v1') && self.kind != '' && self.metadata.name == 'subject'",
    ]);
    (map! { "coarse" => text(), "fine" => text() }, rules.map(|rule| map! { "rule" => rule }).collect())
}

/// Whether the rules of these fields cost the same, to the unit, in tenon and on the server.
pub fn disagreement(kind: &Kind, server: &ApiServer, fields: &Map, old: Option<&Map>) -> Option<String> {
    let with_ballast = |size: usize| {
        let mut fields = fields.clone();
        fields.extend(
            [("coarse", COARSE_BALLAST), ("fine", size)]
                .map(|(name, size)| (name.into(), "x".repeat(size).into())),
        );
        fields
    };
    compare_limits(
        MAX_SIZE,
        |size| kind.ours(&with_ballast(size), old),
        |size| kind.theirs(server, &with_ballast(size), old),
    )
}

pub fn limits() -> Kind {
    let properties = yaml::parse(include_str!("limits.yaml")).expect("it is YAML");
    Kind::new("limits", properties.as_map().cloned().unwrap_or_default(), Value::Null)
}

pub fn disagreements_at_the_limit_of_a_rule(kind: &Kind, server: &ApiServer) -> Vec<String> {
    let properties = &kind.manifest["spec"]["versions"].items()[1]["schema"]["openAPIV3Schema"]["properties"];
    let problems = properties.entries().filter_map(|(name, schema)| {
        let fields = |size: usize| match schema["type"].text() {
            "array" => map! { name.clone() => std::iter::repeat_n(0, size).collect::<Value>() },
            _ => map! { name.clone() => "x".repeat(size) },
        };
        let most = schema["maxItems"].as_i64().or(schema["maxLength"].as_i64()).unwrap_or(0) as usize;
        let problem = compare_limits(
            most,
            |size| kind.ours(&fields(size), None),
            |size| kind.theirs(server, &fields(size), None),
        );
        Some(format!("limits: {name}: {}", problem?))
    });
    problems.collect()
}

fn compare_limits(
    most: usize,
    ours: impl Fn(usize) -> Vec<Finding>,
    theirs: impl Fn(usize) -> Vec<Finding>,
) -> Option<String> {
    let limit = first_too_costly(most, ours);
    if !(1..most).contains(&limit) {
        return Some(format!("tenon has no limit between the sizes 0 and {most}"));
    }
    (is_too_costly(&theirs(limit - 1)) || !is_too_costly(&theirs(limit))).then(|| {
        format!("tenon's limit is at size {limit}, and the server's at {}", first_too_costly(most, theirs))
    })
}

fn first_too_costly(most: usize, findings: impl Fn(usize) -> Vec<Finding>) -> usize {
    (0..most).collect::<Vec<_>>().partition_point(|&size| !is_too_costly(&findings(size)))
}

fn is_too_costly(findings: &[Finding]) -> bool {
    findings.iter().any(|finding| finding.outcome == Outcome::Cost)
}
