//! Runs safe templates for the tests.
#![allow(dead_code, reason = "each test binary uses a part of this")]

use std::time::SystemTime;

use tenon_template::safe::{Dialect, Document, Piece, Role, Scope, Suite};
use tenon_template::{Error, SeededHost};
use tenon_value::{Value, yaml};

pub type Outcome<T> = Result<T, Box<Error>>;

pub fn data(text: &str) -> Value {
    yaml::parse(text).unwrap_or_else(|error| panic!("{error}: {text}"))
}

pub fn piece(role: Role, text: &str) -> Piece {
    Piece { role, path: "".into(), text: text.into() }
}

pub fn host() -> SeededHost {
    SeededHost::new(SystemTime::UNIX_EPOCH, [7; 32], None)
}

/// `spec` is the XR's, `values` and `environment` are trusted, and the cluster holds one secret.
pub fn scope(names: &Value) -> Scope {
    Scope {
        names: names.as_map().cloned().unwrap_or_default(),
        trusted: vec![names["values"].clone(), names["environment"].clone()],
        untrusted: names["spec"].clone(),
        kept_secret: Box::new(|resource, key| {
            ((resource, key) == ("db", "password")).then(|| b"kept".to_vec())
        }),
        records_decisions: true,
    }
}

pub fn compile(dialect: Dialect, role: Role, text: &str) -> Outcome<Suite> {
    Suite::compile(dialect, &[piece(role, text)])
}

pub fn run(suite: &Suite, names: &Value) -> Outcome<Document> {
    suite.start(scope(names), &mut host()).document(0)
}

pub fn document(dialect: Dialect, text: &str, names: &Value) -> Outcome<Document> {
    run(&compile(dialect, Role::Yaml, text)?, names)
}

pub fn evaluate(dialect: Dialect, text: &str, names: &Value) -> Outcome<Value> {
    compile(dialect, Role::Expression, text)?.start(scope(names), &mut host()).evaluate(0)
}
