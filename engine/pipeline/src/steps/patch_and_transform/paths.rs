//! Reads and writes by field path, telling a field that is missing from one that is of the wrong type.

use tenon_value::{List, Map, Path, Segment, Value};

use super::fault::{Cause, Fault, Outcome};
use super::work::Work;

/// The highest index that a patch may write to. The number is upstream's.
const MAX_INDEX: usize = 1024;

static NULL: Value = Value::Null;

pub fn parse(path: &str) -> Outcome<Path> {
    path.parse().map_err(|error: tenon_value::PathError| Fault::invalid(error.to_string()))
}

pub fn read<'v>(root: &'v Value, path: &str) -> Outcome<Option<&'v Value>> {
    get(root, parse(path)?.segments())
}

/// The value at a path, which is `null` for an empty path.
pub fn get<'v>(root: &'v Value, path: &[Segment]) -> Outcome<Option<&'v Value>> {
    let mut value = if path.is_empty() { &NULL } else { root };
    for depth in 0..path.len() {
        let Some(next) = step(value, path, depth)? else { return Ok(None) };
        value = next;
    }
    Ok(Some(value))
}

fn step<'v>(value: &'v Value, path: &[Segment], depth: usize) -> Outcome<Option<&'v Value>> {
    match (&path[depth], value) {
        (Segment::Field(name), Value::Map(_) | Value::Null) => Ok(value.get(name)),
        (Segment::Index(index), Value::List(items)) => Ok(items.get(*index)),
        _ => Err(mismatch(value, path, depth)),
    }
}

fn mismatch(found: &Value, path: &[Segment], depth: usize) -> Fault {
    let wanted = match &path[depth] {
        Segment::Field(name) if name == "*" => "a list or a map",
        Segment::Field(_) => "a map",
        Segment::Index(_) => "a list",
    };
    Fault::invalid(format!("{} is {}, not {wanted}", name_of(&path[..depth]), found.describe()))
}

fn name_of(path: &[Segment]) -> String {
    if path.is_empty() { "the object".to_owned() } else { format!("`{}`", Path::from(path.to_vec())) }
}

/// Writes a value, and makes the maps and list items that lead to it.
pub fn set(root: &mut Value, path: &[Segment], new: Value, work: &mut Work) -> Outcome<()> {
    if path.iter().any(|segment| matches!(segment, Segment::Index(index) if *index > MAX_INDEX)) {
        return Err(Fault::invalid(format!("a patch cannot write to an index above {MAX_INDEX}")));
    }
    let mut value = root;
    // A list's `null` item gives way to a container, but a map's `null` value does not.
    let mut is_vacant = false;
    for (depth, segment) in path.iter().enumerate() {
        if is_vacant {
            work.grow(1)?;
            *value =
                if let Segment::Index(_) = segment { Value::List(List::new()) } else { Map::new().into() };
        }
        value = match (segment, value) {
            (Segment::Field(name), Value::Map(map)) => {
                is_vacant = !map.contains_key(name);
                work.go.work(map.len() / 16)?;
                map.entry(name)
            }
            (Segment::Index(index), Value::List(items)) => {
                let lacking = (index + 1).saturating_sub(items.len());
                work.grow(lacking)?;
                items.extend(std::iter::repeat_n(Value::Null, lacking));
                is_vacant = items[*index].is_null();
                &mut items.make_mut()[*index]
            }
            (_, other) => return Err(mismatch(other, path, depth)),
        };
    }
    if !path.is_empty() {
        *value = new;
    }
    Ok(())
}

/// The paths that one with wildcards stands for. Only fields that exist already count.
pub fn expand(root: &Value, pattern: &Path, work: &mut Work) -> Outcome<Vec<Path>> {
    let mut expansion = Expansion { pattern: pattern.segments(), path: Vec::new(), found: Vec::new(), work };
    expansion.visit(root)?;
    if expansion.found.is_empty() {
        let help = "a wildcard only replaces fields, so give each item this field in `base`";
        return Err(Fault::invalid("the wildcard matches no field").help(help));
    }
    Ok(expansion.found)
}

struct Expansion<'a> {
    pattern: &'a [Segment],
    path: Vec<Segment>,
    found: Vec<Path>,
    work: &'a mut Work,
}

impl Expansion<'_> {
    fn visit(&mut self, value: &Value) -> Outcome<()> {
        let depth = self.path.len();
        self.work.go.work(1)?;
        match self.pattern.get(depth) {
            None => self.finish(),
            Some(Segment::Field(name)) if name == "*" => self.visit_members(value),
            Some(segment) => self.enter(segment.clone(), step(value, self.pattern, depth)?),
        }
    }

    fn visit_members(&mut self, value: &Value) -> Outcome<()> {
        let depth = self.path.len();
        match value {
            Value::List(items) => items
                .iter()
                .enumerate()
                .try_for_each(|(index, item)| self.enter(Segment::Index(index), Some(item))),
            Value::Map(map) => map.keys().try_for_each(|key| {
                let name = key.trim_matches(['\'', '"']);
                self.enter(Segment::Field(name.into()), map.get(name))
            }),
            Value::Null => {
                Err(Fault::new(Cause::Missing, format!("{} is null", name_of(&self.pattern[..depth]))))
            }
            other => Err(mismatch(other, self.pattern, depth)),
        }
    }

    fn enter(&mut self, segment: Segment, value: Option<&Value>) -> Outcome<()> {
        let Some(value) = value else {
            let message = "the wildcard skips the items that do not have this field yet";
            self.work.notice(|| Some(Fault::invalid(message).help("give each item the field in `base`")));
            return Ok(());
        };
        self.path.push(segment);
        self.visit(value)?;
        self.path.pop();
        Ok(())
    }

    /// Upstream prints each path and reads it again, which a key that is empty or has brackets does not survive.
    fn finish(&mut self) -> Outcome<()> {
        self.work.go.work(self.path.len())?;
        let is_odd = |segment: &Segment| matches!(segment, Segment::Field(name) if name.is_empty() || name.contains(['[', ']']));
        let path = Path::from(self.path.clone());
        self.found.push(if self.path.iter().any(is_odd) { parse(&path.to_string())? } else { path });
        Ok(())
    }
}
