use std::fmt;
use std::str::FromStr;

use crate::{Str, Value};

/// One step into a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// The value of a map's key.
    Field(Str),
    /// An item of a list.
    Index(usize),
}

/// A place in a value, in Crossplane's field path syntax: `spec.ports[0]`, `metadata.labels[a.b/c]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(Vec<Segment>);

/// A field path that is not well formed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("unexpected `{found}` at position {position} of the field path")]
pub struct PathError {
    found: char,
    position: usize,
}

impl Path {
    /// The path through the given keys.
    pub fn of(fields: &[&str]) -> Self {
        Self(fields.iter().map(|&field| Segment::Field(field.into())).collect())
    }

    /// This path, continued into a key.
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.join(&Self::of(&[name]))
    }

    /// This path, continued into a list item.
    #[must_use]
    pub fn index(&self, index: usize) -> Self {
        self.join(&Self(vec![Segment::Index(index)]))
    }

    /// This path, continued by another.
    #[must_use]
    pub fn join(&self, rest: &Self) -> Self {
        Self([self.segments(), rest.segments()].concat())
    }

    /// What is left of this path after so many steps.
    #[must_use]
    pub fn without_first(&self, steps: usize) -> Self {
        Self(self.0.iter().skip(steps).cloned().collect())
    }

    /// The steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The value at this path, if there is one.
    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, segment| match segment {
            Segment::Field(name) => value.get(name),
            Segment::Index(index) => value.as_list()?.get(*index),
        })
    }
}

impl From<Vec<Segment>> for Path {
    fn from(segments: Vec<Segment>) -> Self {
        Self(segments)
    }
}

impl FromStr for Path {
    type Err = PathError;

    fn from_str(path: &str) -> Result<Self, PathError> {
        let unexpected =
            |position: usize| Err(PathError { found: char::from(path.as_bytes()[position]), position });
        let field = |name: &str| Segment::Field(name.trim_matches(['\'', '"']).into());
        let (mut segments, mut start) = (Vec::new(), 0);
        while start < path.len() {
            let end = path[start..].find(['.', '[', ']']).map_or(path.len(), |found| start + found);
            if end > start {
                segments.push(field(&path[start..end]));
            }
            start = end + 1;
            match path.as_bytes().get(end) {
                Some(b'.') if end == 0 || start == path.len() => return unexpected(end),
                Some(b'.') if path[start..].starts_with(['.', '[']) => return unexpected(start),
                Some(b'[') => {
                    let Some(close) = path[start..].find(['[', ']']).map(|found| start + found) else {
                        return unexpected(end);
                    };
                    let name = &path[start..close];
                    if name.is_empty() || path[close..].starts_with('[') {
                        return unexpected(close);
                    }
                    let index = name.parse::<u32>().ok().filter(|_| !name.starts_with('+'));
                    segments.push(index.map_or_else(|| field(name), |index| Segment::Index(index as usize)));
                    start = close + 1;
                }
                Some(b']') => return unexpected(end),
                _ => {}
            }
        }
        Ok(Self(segments))
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(name) if name.contains('.') => write!(f, "[{name}]")?,
                Segment::Field(name) if position == 0 => write!(f, "{name}")?,
                Segment::Field(name) => write!(f, ".{name}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_hold_indexes_and_dotted_keys() {
        let path: Path = "spec.ports[0]['a.b']c".parse().unwrap();
        assert_eq!(path, Path::of(&["spec", "ports"]).index(0).field("a.b").field("c"));
        assert_eq!(path.to_string(), "spec.ports[0][a.b].c");
    }

    #[test]
    fn malformed_paths_are_refused() {
        for path in [".a", "a.", "a..b", "a.[0]", "a[", "a[]", "a]", "a[b[c]]"] {
            assert!(path.parse::<Path>().is_err(), "{path}");
        }
    }
}
