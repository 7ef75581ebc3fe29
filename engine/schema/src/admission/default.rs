//! A schema's default, as the server checks it when the CRD is installed.

use tenon_value::{Path, Severity, Value, map};

use super::decode::{Decoder, Source};
use super::report::{Report, Trail, Violation};
use super::rules::{Past, Walk};
use super::values;
use crate::cel::Budget;
use crate::node::Lazy;

/// The errors in a schema's default, with paths that start at `default`. The defaults within it are not filled in.
pub(crate) fn check_default(schema: &Value) -> Vec<Violation> {
    let holder = Lazy::new(&map! { "properties" => map! { "default" => schema.clone() } }.into());
    let (node, object) = (holder.get(), map! { "default" => schema["default"].clone() });
    let (mut report, at) = (Report::default(), Trail::Root);
    Decoder::new(&mut report, Source::Whole, false).object(&object, node);
    let object = Value::Map(object);
    values::check(&object, node, None, &at, &mut report);
    if report.count() == 0 {
        let (budget, schema_place) = (Budget::default(), &Path::default());
        let mut walk = Walk { report: &mut report, budget, manifest: None, schema_place };
        walk.check(&object, node, Past::default(), &at, &at);
    }
    report.finish().into_iter().filter(|violation| violation.severity == Severity::Error).collect()
}
