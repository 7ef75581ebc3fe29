//! The Jinja dialect of the `Template` step.

mod errors;
mod expressions;
mod files;
mod fragments;
mod limits;

use std::time::{Instant, SystemTime};

use tenon_template::safe::{Dialect, Piece, Role, Scope, Session, Suite};
use tenon_template::{Error, SeededHost, Span};
use tenon_value::{Value, json, yaml};

const NAMES: &str = r#"
spec:
  name: shop
  region: eu-1
  replicas: 3
  big: 1000000
  ratio: 0.5
  "off": false
  unset: null
  secret: hunter2
  evil: "x\n---\nkind: Pwned # \"'\uFDD0 0; 1:"
  zones: [a, b, c]
  tags: {team: web, env: prod, cost-center: "012"}
  items: [1, 2]
  users: [{name: ann, role: admin, age: 40}, {name: bob, role: dev}, {name: cy, role: admin}]
  code: "{{ spec.secret }}"
values: {pattern: "{{ spec.name }}-{{ suffix | default('x') }}", endless: "{{ tpl(values.endless) }}"}
"#;

type Outcome<T> = Result<T, Box<Error>>;

/// Pieces to run, of which the first is the one in question.
struct Step(Vec<Piece>);

impl Step {
    fn of(role: Role, text: &str) -> Self {
        Self(vec![Piece { role, path: "".into(), text: text.into() }])
    }

    fn yaml(text: &str) -> Self {
        Self::of(Role::Yaml, text)
    }

    fn with(mut self, path: &str, text: &str) -> Self {
        self.0.push(Piece { role: Role::Library, path: path.into(), text: text.into() });
        self
    }

    fn session<T>(&self, deadline: Option<Instant>, work: impl FnOnce(Session) -> Outcome<T>) -> Outcome<T> {
        let names = data(NAMES);
        let scope = Scope {
            names: names.as_map().cloned().unwrap_or_default(),
            trusted: vec![names["values"].clone()],
            untrusted: names["spec"].clone(),
            kept_secret: Box::new(|_, key| (key == "kept").then(|| b"old".to_vec())),
            records_decisions: true,
        };
        let mut host = SeededHost::new(SystemTime::UNIX_EPOCH, [0; 32], deadline);
        work(Suite::compile(Dialect::Jinja, &self.0)?.start(scope, &mut host))
    }

    fn run(&self) -> Outcome<Value> {
        self.session(None, |mut session| match self.0[0].role {
            Role::Expression => session.evaluate(0),
            Role::Text => session.text(0).map(Value::String),
            _ => session.document(0).map(|document| document.value),
        })
    }

    fn source(&self, span: Span) -> String {
        self.0.iter().flat_map(|piece| [&piece.text, "\n"]).collect::<String>()[span.range()].to_owned()
    }

    /// The result as JSON, or the error as `at <source>: message (help) <- caller`.
    fn report(&self) -> String {
        self.run().map_or_else(
            |error| {
                let help = error.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
                let callers: String =
                    error.callers.iter().map(|at| format!(" <- {}", self.source(*at))).collect();
                format!("at <{}>: {error}{help}{callers}", self.source(error.span))
            },
            |value| json::to_string(&value),
        )
    }

    #[track_caller]
    fn gives(&self, expected: &str) {
        assert_eq!(self.report(), json::to_string(&data(expected)));
    }
}

fn data(text: &str) -> Value {
    yaml::parse(text).expect("the test's own YAML is valid")
}

/// Checks that each source gives a value, written as YAML.
#[track_caller]
fn give(role: Role, cases: &[(&str, &str)]) {
    check(role, cases, |report, expected| report == json::to_string(&data(expected)));
}

/// Checks that each source's report starts as given, and quotes no data.
#[track_caller]
fn fail(role: Role, cases: &[(&str, &str)]) {
    check(role, cases, |report, expected| report.starts_with(expected) && !report.contains("hunter2"));
}

#[track_caller]
fn check(role: Role, cases: &[(&str, &str)], is_right: impl Fn(&str, &str) -> bool) {
    let wrong = cases.iter().filter_map(|(source, expected)| {
        let report = Step::of(role, source).report();
        (!is_right(&report, expected))
            .then(|| format!("{source}\n    gives {report}\n    not   {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
