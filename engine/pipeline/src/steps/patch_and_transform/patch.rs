//! One patch: it reads a field or combines several, transforms the value, and writes it.

use tenon_template::standalone::{GoValue, Numbers};
use tenon_value::go::text::lossy;
use tenon_value::{List, Map, Path, Value};

use super::fault::{Cause, Fault, Outcome, Within, choose, required};
use super::input::{Combine, Patch};
use super::merge::{MergeOptions, POLICIES};
use super::work::Work;
use super::{paths, transforms};

/// An object that patches read or write.
#[derive(Clone)]
pub struct Document {
    pub root: Value,
    /// Objects arrive with floats only. Upstream sends one through JSON after each write, and from then on
    /// its whole numbers are integers, which format and compare differently.
    pub numbers: Numbers,
}

impl Document {
    pub fn received(object: Option<&Map>) -> Self {
        Self { root: object.cloned().unwrap_or_default().into(), numbers: Numbers::Floats }
    }

    /// Kubernetes' decoder sees no kind beside an `apiVersion` that it cannot split.
    pub fn has_kind(&self) -> bool {
        !self.root["kind"].text().is_empty() && self.root["apiVersion"].text().matches('/').count() < 2
    }

    pub fn into_object(mut self) -> Map {
        std::mem::take(self.root.make_map())
    }

    fn read(&self, path: &str) -> Outcome<&Value> {
        let missing = || Fault::new(Cause::Missing, format!("`{path}` is not set"));
        paths::read(&self.root, path).and_then(|found| found.ok_or_else(missing)).within("fromFieldPath")
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Set,
    Copy(Source, Route),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Field,
    Combination,
}

/// What a resource's patch connects it with. It reads what is observed, and writes what is desired.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    FromComposite,
    FromEnvironment,
    ToComposite,
    ToEnvironment,
}

const KINDS: [(&str, Kind); 9] = [
    ("FromCompositeFieldPath", Kind::Copy(Source::Field, Route::FromComposite)),
    ("ToCompositeFieldPath", Kind::Copy(Source::Field, Route::ToComposite)),
    ("FromEnvironmentFieldPath", Kind::Copy(Source::Field, Route::FromEnvironment)),
    ("ToEnvironmentFieldPath", Kind::Copy(Source::Field, Route::ToEnvironment)),
    ("CombineFromComposite", Kind::Copy(Source::Combination, Route::FromComposite)),
    ("CombineToComposite", Kind::Copy(Source::Combination, Route::ToComposite)),
    ("CombineFromEnvironment", Kind::Copy(Source::Combination, Route::FromEnvironment)),
    ("CombineToEnvironment", Kind::Copy(Source::Combination, Route::ToEnvironment)),
    ("PatchSet", Kind::Set),
];

/// What a patch did.
pub struct Written {
    pub paths: Vec<Path>,
    pub value: Value,
    pub is_merged: bool,
}

impl Patch<'_> {
    pub fn kind(&self) -> Outcome<Kind> {
        self.kind_among(KINDS.len())
    }

    /// For a patch under `environment`: whether it writes the environment or the XR.
    pub fn environment_route(&self) -> Outcome<(Source, Route)> {
        Ok(match self.kind_among(6)? {
            Kind::Copy(source, Route::FromComposite | Route::ToEnvironment) => (source, Route::ToEnvironment),
            Kind::Copy(source, _) => (source, Route::ToComposite),
            Kind::Set => unreachable!("it is not among the first six"),
        })
    }

    fn kind_among(&self, count: usize) -> Outcome<Kind> {
        if self.r#type.is_empty() { Ok(KINDS[0].1) } else { choose("type", self.r#type, &KINDS[..count]) }
    }

    pub fn target(&self) -> &str {
        self.to_field_path.unwrap_or(self.from_field_path)
    }

    pub fn target_field(&self) -> &'static str {
        if self.to_field_path.is_some() { "toFieldPath" } else { "fromFieldPath" }
    }

    /// A combining patch's policy is not checked, so it may be neither optional nor required.
    pub fn is_optional(&self) -> bool {
        matches!(self.policy.from_field_path, None | Some("Optional"))
    }

    pub fn is_required(&self) -> bool {
        self.policy.from_field_path == Some("Required")
    }

    pub fn merge_options(&self) -> Outcome<Option<MergeOptions>> {
        choose("toFieldPath", self.policy.to_field_path.unwrap_or("Replace"), &POLICIES).within("policy")
    }

    /// `text` is this patch as the input has it.
    pub fn apply(
        &self,
        source: Source,
        text: &Value,
        (from, to): (&Document, &mut Document),
        work: &mut Work,
    ) -> Outcome<Written> {
        work.go.work(4 + (self.from_field_path.len() + self.target().len()) / 8)?;
        let (value, numbers, is_nil) = match source {
            Source::Field if self.transforms.is_empty() => {
                (from.read(self.from_field_path)?.clone(), Numbers::Integers, false)
            }
            Source::Field => {
                let value = GoValue::new(from.read(self.from_field_path)?, from.numbers);
                (to_data(self.transform(value, text, work)?)?, Numbers::Integers, false)
            }
            Source::Combination => {
                let combine = required(self.combine.as_ref(), "combine")?;
                let value = work.part(|fault| fault.under("combine"), |work| combine.apply(from, work))?;
                match self.transform(value, text, work)? {
                    GoValue::NilList => (Value::List(List::new()), Numbers::Floats, true),
                    GoValue::NilMap => (Map::new().into(), Numbers::Floats, true),
                    value => (to_data(value)?, Numbers::Floats, false),
                }
            }
        };
        let write = Write { value, numbers, is_nil, options: self.merge_options()? };
        let place = |fault: Fault| fault.under(self.target_field());
        work.part(place, |work| write.to(self.targets(source, to, work)?, to, work))
    }

    fn transform(&self, mut value: GoValue, text: &Value, work: &mut Work) -> Outcome<GoValue> {
        for (index, (transform, text)) in self.transforms.iter().zip(text["transforms"].items()).enumerate() {
            let place = |fault: Fault| fault.under_item("transforms", index);
            value = work.part(place, |work| transform.apply(value, text, work))?;
        }
        Ok(value)
    }

    fn targets(&self, source: Source, to: &Document, work: &mut Work) -> Outcome<Vec<Path>> {
        let path = paths::parse(self.target())?;
        if self.target().contains("[*]") {
            if source == Source::Field {
                return paths::expand(&to.root, &path, work);
            }
            work.notice(|| Some(Fault::invalid("a combining patch takes `*` for a key, not for a wildcard")));
        }
        Ok(vec![path])
    }
}

fn to_data(value: GoValue) -> Outcome<Value> {
    Ok(match value {
        GoValue::Nil | GoValue::NilList | GoValue::NilMap => Value::Null,
        GoValue::Bool(truth) => truth.into(),
        GoValue::Int(whole) => whole.into(),
        // JSON's `-0` is read back as the integer.
        GoValue::Float(number) if number.is_finite() => Value::number(number + 0.0),
        GoValue::Float(_) => {
            return Err(Fault::invalid("the result is infinite or NaN").under("transforms"));
        }
        GoValue::Text(text) => lossy(&text).as_ref().into(),
        GoValue::Collection(value, _) => value,
    })
}

impl<'a> Combine<'a> {
    pub fn format(&self) -> Outcome<&'a str> {
        choose("strategy", self.strategy, &[("string", ())])?;
        Ok(required(self.string.as_ref(), "string")?.fmt)
    }

    fn apply(&self, from: &Document, work: &mut Work) -> Outcome<GoValue> {
        let values = self.variables.iter().enumerate().map(|(index, variable)| {
            let value = from.read(variable.from_field_path).within_item("variables", index)?;
            work.go.allow_text(8 * variable.from_field_path.len() + value.text().len())?;
            Ok(GoValue::new(value, from.numbers))
        });
        let (values, format) = (values.collect::<Outcome<Vec<_>>>()?, self.format()?);
        let place = |fault: Fault| fault.under("fmt").under("string");
        work.part(place, |work| transforms::format(format, &values, work)).map(GoValue::Text)
    }
}

struct Write {
    value: Value,
    numbers: Numbers,
    /// Whether it is Go's nil list or map, which merges as an empty one and is written as `null`.
    is_nil: bool,
    options: Option<MergeOptions>,
}

impl Write {
    fn to(self, paths: Vec<Path>, document: &mut Document, work: &mut Work) -> Outcome<Written> {
        for path in paths.iter().map(Path::segments) {
            let size = work.write(&self.value, path.len())?;
            let value = match self.options {
                Some(options) if let Some(old) = paths::get(&document.root, path)? => {
                    // Merging copies what was there, and may compare each new item with each old one.
                    work.go.work(count(old) + size * old.items().len() / 8)?;
                    options.merge(old, &self.value, self.numbers == document.numbers, work)?
                }
                _ => self.value.clone(),
            };
            let value = if self.is_nil && value == self.value { Value::Null } else { value };
            paths::set(&mut document.root, path, value, work)?;
        }
        document.numbers = Numbers::Integers;
        if !document.has_kind() {
            return Err(Fault::invalid("the patched object has no `kind`, or a malformed `apiVersion`"));
        }
        Ok(Written { paths, value: self.value, is_merged: self.options.is_some() })
    }
}

fn count(value: &Value) -> usize {
    1 + value.items().len() + value.entries().map(|(_, item)| count(item)).sum::<usize>()
}
