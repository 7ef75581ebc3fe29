//! The fields of a claim or XR that tenon itself reads, and that an API server would refuse if malformed.

use tenon_value::{Diagnostic, Object, Value};

use crate::Composite;

pub const NAME_RULE: &str = "a name has at most 253 lower-case letters, digits, `-` and `.`, and starts and ends with a letter or digit";

pub fn is_subdomain(name: &str) -> bool {
    let is_label = |label: &[u8]| {
        label.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            && !matches!(label, [] | [b'-', ..] | [.., b'-'])
    };
    name.len() <= 253 && name.as_bytes().split(|&byte| byte == b'.').all(is_label)
}

fn invalid(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid-claim", message)
}

impl Composite {
    /// Refuses a name, a namespace or a choice of Composition that would otherwise be misread in silence.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.check_metadata()?;
        self.check_selection()
    }

    fn check_metadata(&self) -> Result<(), Diagnostic> {
        let written = self.written();
        let at = |field| written.origin.field(&["metadata", field]);
        if !is_subdomain(written.name()) {
            let message = format!("this {} has the invalid name `{}`", written.kind(), written.name());
            return Err(invalid(message).at(at("name")).help(NAME_RULE));
        }
        match &written.metadata()["namespace"] {
            Value::String(_) | Value::Null => Ok(()),
            other => Err(invalid(format!("the namespace is {}, not a string", other.describe()))
                .at(at("namespace"))
                .help("quote it")),
        }
    }

    fn check_selection(&self) -> Result<(), Diagnostic> {
        let at = |fields: &[&str]| self.origin().field(&[self.machinery_path(), fields].concat());
        let reference = self.machinery("compositionRef");
        if !reference.is_null() && reference["name"].as_str().is_none() {
            return Err(invalid("`compositionRef` has no `name`, or one that is not a string")
                .at(at(&["compositionRef"]))
                .help("write `compositionRef: {name: NAME}`"));
        }
        let selector = self.machinery("compositionSelector");
        let labels = &selector["matchLabels"];
        let is_blank = selector.is_null()
            || (selector.as_map().is_some() && selector.entries().all(|(_, value)| value.is_null()));
        if !is_blank && labels.as_map().is_none() {
            return Err(invalid("`compositionSelector` has no map `matchLabels`")
                .at(at(&["compositionSelector"]))
                .help("write `compositionSelector: {matchLabels: {KEY: VALUE}}`"));
        }
        match labels.entries().find(|(_, value)| value.as_str().is_none()) {
            Some((key, value)) => {
                Err(invalid(format!("`{key}` is {}, but labels must be strings", value.describe()))
                    .at(at(&["compositionSelector", "matchLabels", key]))
                    .help("quote the label's value"))
            }
            None => Ok(()),
        }
    }
}
