use std::fmt;

use tenon_value::Str;

/// Stands for any text. A real NUL is taken for it too, which can only hide a fault.
const ANY: char = '\0';

/// No name is longer, so the rest of longer text is not kept.
const MAX_BYTES: usize = 320;

/// A name of which some parts are computed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern(Str);

impl Pattern {
    /// A name that is wholly computed.
    pub fn any() -> Self {
        Self(ANY.into())
    }

    /// A name that is computed but for its end.
    pub fn ending_in(end: &str) -> Self {
        Self::any().then(&end.into())
    }

    /// A name that is computed but for its start and its end.
    pub fn between(start: &str, end: &str) -> Self {
        Self::from(start).then(&Self::ending_in(end))
    }

    /// A name in which each `*` stands for any text.
    pub fn glob(name: &str) -> Self {
        name.replace('*', "\0").as_str().into()
    }

    pub(super) fn push(&mut self, c: char) {
        if c == ANY || self.0.len() >= MAX_BYTES { self.push_any() } else { self.0.push(c) }
    }

    pub(super) fn push_any(&mut self) {
        if !self.0.ends_with(ANY) {
            self.0.push(ANY);
        }
    }

    pub(super) fn then(&self, next: &Self) -> Self {
        let mut joined = self.clone();
        next.0.chars().for_each(|c| joined.push(c));
        joined
    }

    /// The same, with each written `*` standing for any text.
    pub(super) fn with_wildcards(&self) -> Self {
        Self::glob(&self.0)
    }

    pub(super) fn trimmed(&self) -> Self {
        Self(self.0.trim().into())
    }

    /// The name, if none of it is computed.
    pub(super) fn exact(&self) -> Option<&str> {
        (!self.0.contains(ANY)).then_some(&self.0)
    }

    /// The written parts. Between each two stands a computed one.
    pub(super) fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split(ANY)
    }

    /// Whether some name fits both.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.exact(), other.exact()) {
            (Some(name), _) => other.matches(name),
            (_, Some(name)) => self.matches(name),
            (None, None) => {
                let ((start, end), (other_start, other_end)) = (self.ends(), other.ends());
                (start.starts_with(other_start) || other_start.starts_with(start))
                    && (end.ends_with(other_end) || other_end.ends_with(end))
            }
        }
    }

    /// Whether a name fits.
    pub fn matches(&self, name: &str) -> bool {
        let mut parts = self.parts();
        let Some(rest) = parts.next().and_then(|start| name.strip_prefix(start)) else { return false };
        let Some(end) = parts.next_back() else { return rest.is_empty() };
        rest.strip_suffix(end)
            .and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    }

    fn ends(&self) -> (&str, &str) {
        (self.parts().next().unwrap_or_default(), self.parts().next_back().unwrap_or_default())
    }
}

impl From<&str> for Pattern {
    fn from(name: &str) -> Self {
        let mut pattern = Self::default();
        name.chars().take(MAX_BYTES + 1).for_each(|c| pattern.push(c));
        pattern
    }
}

/// Shows each computed part as `*`.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.parts().collect::<Vec<_>>().join("*").escape_debug())
    }
}
