//! Reads of what a `Template` step does not declare: a name, a lookup, one of its values or a library's macro.

use tenon_value::Str;

use super::Tracer;
use crate::Span;
use crate::analysis::Finding;
use crate::analysis::finding::did_you_mean;
use crate::analysis::values::{Declared, DeclaredKeys, Shape};

impl Tracer<'_> {
    /// Reports a name that is neither among the top-level `names` nor one of a template's `variables`.
    pub fn report_unknown_name(&mut self, names: &Shape, variables: Vec<Str>, name: &str, span: Span) {
        if let Some(mut keys) = self.values.declared_keys(names) {
            self.budget.spend(variables.len());
            keys.names.extend(variables);
            self.report_missing_key(&keys, &name.into(), span);
        }
    }

    pub(super) fn report_missing_key(&mut self, keys: &DeclaredKeys, name: &Str, span: Span) {
        let shown = name.escape_debug();
        let (code, message) = match &keys.of {
            Declared::Names => ("unknown-name", format!("nothing is named `{shown}` here")),
            Declared::Exports => ("unknown-name", format!("the imported file does not define `{shown}`")),
            Declared::Lookups => ("unknown-lookup", format!("the step has no lookup named `{shown}`")),
            Declared::Values(path) => ("unknown-path", format!("`{path}` has no key `{shown}`")),
        };
        let similar = did_you_mean(name, keys.names.iter().map(Str::as_str));
        let hint = match (&keys.of, name.as_str()) {
            (Declared::Names, "item" | "index" | "key") => Some("only `forEach` sets it".to_owned()),
            (Declared::Names, "resource") => Some("only `ready` has it".to_owned()),
            (Declared::Names, "metadata" | "status") => Some(format!("did you mean `xr.{name}`?")),
            _ => similar.clone(),
        };
        if self.presence.is_optional && keys.of != Declared::Lookups {
            // A shared file may ask for what only some of its users define.
            self.presence.tested.insert(name.clone());
            if similar.is_some() {
                self.report(Finding::warning(code, message, span).help(hint));
            }
        } else if !self.presence.tested.contains(name) {
            self.report(Finding::error(code, message, span).help(hint));
        }
    }
}
