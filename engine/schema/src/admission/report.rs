//! Collecting violations, and knowing where a walk is without building a path at every step.

use std::fmt;

use tenon_value::{Location, Path, Segment, Severity, Value, closest};

use crate::node::Type;

/// How many errors one object's report holds.
pub const MAX_VIOLATIONS: usize = 100;

const WRONG_TYPE: &str = "wrong-type";

/// Something that the API server would refuse or warn of, or that could not be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// An error if the server would refuse the object.
    pub severity: Severity,
    /// A stable name for this kind of problem.
    pub code: &'static str,
    /// The field, which may be one that is missing.
    pub path: Path,
    /// One line that names the field.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
    /// Where the CEL rule was written, if this is about one.
    pub rule: Option<Location>,
}

/// The way from an object's root to a value, kept on the stack.
#[derive(Clone, Copy)]
pub(super) enum Trail<'a> {
    Root,
    Field(&'a Trail<'a>, &'a str),
    Index(&'a Trail<'a>, usize),
}

impl<'a> Trail<'a> {
    pub fn field(&'a self, name: &'a str) -> Self {
        Self::Field(self, name)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    pub fn is_root(&self) -> bool {
        matches!(self, Self::Root)
    }

    pub fn path(&self) -> Path {
        let (mut segments, mut trail) = (Vec::new(), self);
        loop {
            let (parent, segment) = match *trail {
                Self::Root => return segments.into_iter().rev().collect::<Vec<_>>().into(),
                Self::Field(parent, name) => (parent, Segment::Field(name.into())),
                Self::Index(parent, index) => (parent, Segment::Index(index)),
            };
            segments.push(segment);
            trail = parent;
        }
    }
}

/// What a message calls the value.
impl fmt::Display for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&subject(&self.path()))
    }
}

pub(super) fn subject(path: &Path) -> String {
    if path.segments().is_empty() { "the object".to_owned() } else { format!("`{path}`") }
}

#[derive(Default)]
pub(super) struct Report {
    /// Each error, and whether it keeps the server from running CEL rules.
    errors: Vec<(Violation, bool)>,
    /// How many errors there are, with those that did not fit.
    count: usize,
    warnings: Vec<Violation>,
}

/// An error that was just reported, unless the report is full.
pub(super) struct Added<'r>(Option<&'r mut (Violation, bool)>);

impl Added<'_> {
    /// Rules may assume types, required fields, choices and upper sizes, so they do not run after such an error.
    pub fn blocking(mut self) -> Self {
        self.0.iter_mut().for_each(|error| error.1 = true);
        self
    }

    pub fn help(self, help: impl FnOnce() -> Option<String>) {
        self.0.into_iter().zip([help]).for_each(|(error, help)| error.0.help = help());
    }
}

pub(super) fn suggestion<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(wrong, candidates).map(|name| format!("did you mean `{name}`?"))
}

impl Violation {
    pub(super) fn new(severity: Severity, code: &'static str, path: Path, message: String) -> Self {
        Self { severity, code, path, message, help: None, rule: None }
    }
}

impl Report {
    pub fn add(&mut self, violation: impl FnOnce() -> Violation) -> Added<'_> {
        self.count += 1;
        if self.count > MAX_VIOLATIONS {
            return Added(None);
        }
        self.errors.push((violation(), false));
        Added(self.errors.last_mut())
    }

    /// Reports an error whose message is the field's name followed by `problem`.
    pub fn error(&mut self, code: &'static str, at: &Trail<'_>, problem: impl fmt::Display) -> Added<'_> {
        self.add(|| Violation::new(Severity::Error, code, at.path(), format!("{at} {problem}")))
    }

    pub fn unknown_field<'a>(&mut self, at: &Trail<'_>, name: &str, known: impl Iterator<Item = &'a str>) {
        let message = || format!("{at} has no field `{name}`");
        self.add(|| Violation::new(Severity::Error, "unknown-field", at.field(name).path(), message()))
            .help(|| suggestion(name, known));
    }

    pub fn dropped_field(&mut self, at: &Trail<'_>, name: &str) {
        let message = format!("{at} has no field `{name}`, and the API server would silently drop it");
        let help =
            Some("add it to the schema, or set `x-kubernetes-preserve-unknown-fields` there".to_owned());
        self.warn(Violation {
            help,
            ..Violation::new(Severity::Warning, "unknown-field", at.field(name).path(), message)
        });
    }

    pub fn missing_field(&mut self, at: &Trail<'_>) -> Added<'_> {
        self.error("missing-field", at, "is required").blocking()
    }

    pub fn wrong_type(&mut self, at: &Trail<'_>, wanted: Type, value: &Value) {
        let found = match value {
            Value::Float(number) if number.fract() != 0.0 => "a fraction",
            Value::Float(_) if matches!(wanted, Type::Integer | Type::IntOrString) => "one beyond 64 bits",
            _ => value.describe(),
        };
        let help = match (wanted, value) {
            (_, Value::Null) => Some("give it a value, or leave it out"),
            (Type::String | Type::IntOrString, Value::Bool(_)) => {
                Some("quote it: YAML reads `true`, `yes`, `on`, `y` and their opposites as booleans")
            }
            (Type::String | Type::IntOrString, Value::Int(_) | Value::Float(_)) => {
                Some("quote it, so that YAML reads it as a string")
            }
            (Type::Integer | Type::Number, Value::String(text)) if text.parse::<f64>().is_ok() => {
                Some("remove the quotes")
            }
            (Type::Boolean, Value::String(text)) if text.parse::<bool>().is_ok() => Some("remove the quotes"),
            _ => None,
        };
        self.error(WRONG_TYPE, at, format_args!("must be {}, not {found}", wanted.describe()))
            .blocking()
            .help(|| help.map(str::to_owned));
    }

    pub fn not_checked(&mut self, at: &Trail<'_>, what: impl fmt::Display) {
        let message = format!("{at} was not checked against {what}");
        self.warn(Violation::new(Severity::Warning, "not-checked", at.path(), message));
    }

    pub fn warn(&mut self, warning: Violation) {
        if self.warnings.len() < MAX_VIOLATIONS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// How many errors there have been.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Takes back the errors that came after there were `count`.
    pub fn retract(&mut self, count: usize) -> impl Iterator<Item = Violation> {
        self.count = count;
        self.errors.drain(count.min(self.errors.len())..).map(|(violation, _)| violation)
    }

    /// Whether a field of the root, or the given field of that, has an error.
    pub fn has_error_in(&self, outer: &str, inner: &str) -> bool {
        let paths = [Path::of(&[outer]), Path::of(&[outer, inner])];
        self.errors.iter().any(|(error, _)| paths.contains(&error.path))
    }

    pub fn blocks_rules(&self) -> bool {
        self.count > MAX_VIOLATIONS || self.errors.iter().any(|(_, is_blocking)| *is_blocking)
    }

    pub fn finish(self) -> Vec<Violation> {
        let mut violations: Vec<Violation> = Vec::new();
        for (error, _) in self.errors {
            // Several stages may see the same fault.
            let says_the_same = |known: &Violation| {
                known.message == error.message || [known.code, error.code] == [WRONG_TYPE; 2]
            };
            if !violations.iter().any(|known| known.path == error.path && says_the_same(known)) {
                violations.push(error);
            }
        }
        violations.extend(self.warnings);
        if self.count > MAX_VIOLATIONS {
            let message =
                format!("the object has more than {MAX_VIOLATIONS} errors, and the rest are not shown");
            violations.push(Violation::new(Severity::Warning, "not-checked", Path::default(), message));
        }
        violations
    }
}
