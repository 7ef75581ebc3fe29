//! A file of rules. Each rule gets a field of its own in one CRD, so that one request tries them all.

use std::path::Path;

use tenon_apiserver::ApiServer;
use tenon_value::{Map, Value, map, yaml};

use crate::cost;
use crate::kind::{Finding, Kind, Outcome};

pub struct Fixture {
    name: String,
    file: Value,
    pub kind: Kind,
    installed: Vec<Case>,
    uninstallable: Vec<Case>,
}

struct Case {
    field: String,
    rule: Value,
    expected: Outcome,
}

impl Fixture {
    pub fn all() -> Vec<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cel/rules");
        let files = folder.read_dir().expect("there are rules");
        files.map(|entry| Self::read(&entry.expect("the folder can be read").path())).collect()
    }

    fn read(path: &Path) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-");
        let text = std::fs::read_to_string(path).expect("the file can be read");
        let file = yaml::parse(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let installed =
            cases(&file, &[("holds", Outcome::Holds), ("fails", Outcome::Fails), ("errors", Outcome::Error)]);
        let uninstallable = cases(&file, &[("refused", Outcome::NotChecked), ("newer", Outcome::Holds)]);
        Self { kind: kind(&name, &file["schema"], &installed), name, file, installed, uninstallable }
    }

    pub fn rule_count(&self) -> usize {
        self.installed.len() + self.uninstallable.len()
    }

    pub fn disagreements(&self, server: &ApiServer) -> Vec<String> {
        let old = self.file.get("old").map(|old| self.kind.store(server, &fields(&self.installed, old)));
        let old = old.as_ref();
        let problems = [self.verdicts(server, old), self.refusals(server), self.costs(server, old)];
        let problems = problems.into_iter().flatten();
        problems
            .map(|(case, problem)| format!("{}: {}\n    {problem}", self.name, case.rule["rule"].text()))
            .collect()
    }

    fn verdicts(&self, server: &ApiServer, old: Option<&Map>) -> Vec<(&Case, String)> {
        let fields = fields(&self.installed, &self.file["self"]);
        let (ours, theirs) = (self.kind.ours(&fields, old), self.kind.theirs(server, &fields, old));
        let problems = self.installed.iter().filter_map(|case| {
            let (ours, theirs) = (case.finding(&ours), case.finding(&theirs));
            let is_same = ours.zip(theirs).is_none_or(|(ours, theirs)| {
                let has_same_message = ours
                    .message
                    .split_once(": ")
                    .is_some_and(|(_, message)| theirs.message.ends_with(&format!(": {message}")));
                ours.field == theirs.field && (has_same_message || ours.outcome == Outcome::Error)
            });
            let agree = is_same && outcome(ours) == case.expected && outcome(theirs) == case.expected;
            (!agree).then(|| {
                (case, format!("expected {:?}; tenon: {ours:?}; the server: {theirs:?}", case.expected))
            })
        });
        problems.collect()
    }

    fn refusals(&self, server: &ApiServer) -> Vec<(&Case, String)> {
        let kind = kind(&format!("refused-{}", self.name), &self.file["schema"], &self.uninstallable);
        let ours = kind.ours(&fields(&self.uninstallable, &self.file["self"]), None);
        let objections = kind.objections(server);
        let problems = self.uninstallable.iter().filter_map(|case| {
            let place = format!("[{}].x-kubernetes-validations[0]", case.field);
            let objections: Vec<_> = objections.iter().filter(|it| it.contains(&place)).collect();
            let is_refused = objections.iter().any(|it| !it.contains("estimated"));
            let ours = case.finding(&ours);
            (!is_refused || outcome(ours) != case.expected)
                .then(|| (case, format!("tenon: {ours:?}; the server: {objections:?}")))
        });
        problems.collect()
    }

    /// The rules are priced together, and one by one only if the sums differ.
    fn costs(&self, server: &ApiServer, old: Option<&Map>) -> Vec<(&Case, String)> {
        let compare = |cases| cost::disagreement(&self.kind, server, &fields(cases, &self.file["self"]), old);
        let Some(together) = compare(&self.installed) else { return Vec::new() };
        let each =
            self.installed.iter().filter_map(|case| Some((case, compare(std::slice::from_ref(case))?)));
        each.chain([(&self.installed[0], format!("with all the other rules, {together}"))]).collect()
    }
}

impl Case {
    fn finding<'f>(&self, findings: &'f [Finding]) -> Option<&'f Finding> {
        findings.iter().find(|finding| finding.field.split('.').next() == Some(&self.field))
    }
}

fn outcome(finding: Option<&Finding>) -> Outcome {
    finding.map_or(Outcome::Holds, |finding| finding.outcome)
}

/// A section is text with a rule on each line, or a list of whole rules.
fn cases(file: &Value, sections: &[(&str, Outcome)]) -> Vec<Case> {
    let cases = sections.iter().flat_map(|&(section, expected)| {
        let lines = file[section].text().lines().map(|line| map! { "rule" => line }.into());
        let rules = lines.chain(file[section].items().iter().cloned()).enumerate();
        rules.map(move |(index, rule)| Case { field: format!("{section}{index}"), rule, expected })
    });
    cases.collect()
}

fn fields(cases: &[Case], value: &Value) -> Map {
    cases.iter().map(|case| (case.field.as_str().into(), value.clone())).collect()
}

fn kind(name: &str, schema: &Value, cases: &[Case]) -> Kind {
    let (mut properties, rules) = cost::ballast();
    for case in cases {
        let mut schema = bounded(schema);
        // With no budget left the server refuses even free rules, and it takes fields in a random order.
        let never_free = map! { "rule" => "!false" }.into();
        schema
            .make_map()
            .insert("x-kubernetes-validations", Value::from_iter([case.rule.clone(), never_free]));
        properties.insert(case.field.as_str(), schema);
    }
    Kind::new(name, properties, rules)
}

/// The schema with small maximum sizes, without which the server would estimate most rules to be too costly.
fn bounded(schema: &Value) -> Value {
    let mut bounded = schema.clone();
    for (keyword, inner) in bounded.make_map().iter_mut() {
        match keyword.as_str() {
            "items" | "additionalProperties" if inner.as_map().is_some() => *inner = self::bounded(inner),
            "properties" => {
                inner.make_map().iter_mut().for_each(|(_, property)| *property = self::bounded(property))
            }
            _ => {}
        }
    }
    let (keyword, most) = match schema["type"].text() {
        "array" => ("maxItems", 8),
        "object" => ("maxProperties", 32),
        _ => ("maxLength", 100),
    };
    bounded.make_map().insert(keyword, most);
    bounded
}
