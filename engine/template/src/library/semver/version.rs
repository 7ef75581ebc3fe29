use std::cmp::Ordering;
use std::fmt;
use std::sync::LazyLock;

use crate::data::{Encoded, Format, Object, Text, UintType, Val};
use crate::error::Outcome;
use crate::library::binding::{Argument, Parameter, Table};

const POINTER_TYPE: &str = "*semver.Version";

#[derive(Clone, Debug)]
pub struct Version {
    pub numbers: [u64; 3],
    pub prerelease: String,
    metadata: String,
    original: String,
    /// `semver` returns a pointer, but methods such as `IncPatch` return a struct, which has fewer methods.
    is_pointer: bool,
    _held: std::rc::Rc<crate::meter::Held>,
}

impl Version {
    pub fn parse(text: &str) -> Outcome<Self> {
        let parsed = Parts::of(text).and_then(|parts| {
            let mut numbers = [0; 3];
            for (number, digits) in numbers.iter_mut().zip(parts.numbers) {
                *number = digits.parse().ok().filter(|_| is_number(digits))?;
            }
            Some(Self::new(numbers, parts.prerelease, parts.metadata, text))
        });
        Ok(parsed.ok_or("the text is not a semantic version")?)
    }

    pub fn new(numbers: [u64; 3], prerelease: &str, metadata: &str, original: &str) -> Self {
        let _held = crate::meter::Held::new(size_of::<Self>() + 2 * original.len()).into();
        let (prerelease, metadata, original) = (prerelease.into(), metadata.into(), original.into());
        Self { numbers, prerelease, metadata, original, is_pointer: true, _held }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        fn identifiers(prerelease: &str) -> impl Iterator<Item = Result<u64, &str>> {
            prerelease.split('.').map(|identifier| identifier.parse().map_err(|_| identifier))
        }
        let (ours, theirs) = (&self.prerelease, &other.prerelease);
        self.numbers
            .cmp(&other.numbers)
            .then(ours.is_empty().cmp(&theirs.is_empty()))
            .then(identifiers(ours).cmp(identifiers(theirs)))
    }

    fn changed(&self, numbers: [u64; 3], prerelease: &str, metadata: &str) -> Val {
        let prefix = if self.original.starts_with('v') { "v" } else { "" };
        let original = format!("{prefix}{}", Self::new(numbers, prerelease, metadata, ""));
        Val::object(Self { is_pointer: false, ..Self::new(numbers, prerelease, metadata, &original) })
    }
}

/// A version's text in its parts. The numbers are not yet checked, since a constraint allows wildcards.
pub struct Parts<'t> {
    pub numbers: Vec<&'t str>,
    pub prerelease: &'t str,
    pub metadata: &'t str,
}

impl<'t> Parts<'t> {
    pub fn of(text: &'t str) -> Option<Self> {
        let suffix =
            |text: &'t str, separator: char, is_valid: fn(&str) -> bool| match text.split_once(separator) {
                Some((before, after)) => is_valid(after).then_some((before, after)),
                None => Some((text, "")),
            };
        let (rest, metadata) = suffix(text.strip_prefix('v').unwrap_or(text), '+', is_metadata)?;
        let (rest, prerelease) = suffix(rest, '-', is_prerelease)?;
        let numbers: Vec<_> = rest.splitn(4, '.').collect();
        (numbers.len() <= 3).then_some(Self { numbers, prerelease, metadata })
    }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_metadata(text: &str) -> bool {
    text.split('.')
        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'))
}

fn is_prerelease(text: &str) -> bool {
    is_metadata(text)
        && !text.split('.').any(|part| part.len() > 1 && part.starts_with('0') && is_number(part))
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        let suffixes = [('-', &self.prerelease), ('+', &self.metadata)];
        suffixes
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .try_for_each(|(sign, text)| write!(f, "{sign}{text}"))
    }
}

impl Argument for Version {
    const PARAMETER: Parameter = Parameter::Object(POINTER_TYPE);

    fn from_val(value: Val) -> Option<Self> {
        value.downcast().cloned()
    }
}

fn uint(number: u64) -> Val {
    Val::Uint(number, UintType::Uint64)
}

fn register_struct_methods(table: &mut Table) {
    table.add("String Value", |version: Version| version.to_string());
    table.add("Major", |version: Version| uint(version.numbers[0]));
    table.add("Minor", |version: Version| uint(version.numbers[1]));
    table.add("Patch", |version: Version| uint(version.numbers[2]));
    table.add("Prerelease", |version: Version| version.prerelease);
    table.add("Metadata", |version: Version| version.metadata);
    table.add("IncMajor", |v: Version| v.changed([v.numbers[0].wrapping_add(1), 0, 0], "", ""));
    table.add("IncMinor", |v: Version| v.changed([v.numbers[0], v.numbers[1].wrapping_add(1), 0], "", ""));
    table.add("IncPatch", |v: Version| {
        // The release that a prerelease leads up to is already the next version.
        let patch = v.numbers[2].wrapping_add(v.prerelease.is_empty().into());
        v.changed([v.numbers[0], v.numbers[1], patch], "", "")
    });
    table.add("SetPrerelease", |v: Version, text: Text| {
        let text = text.lossy();
        (text.is_empty() || is_prerelease(&text))
            .then(|| v.changed(v.numbers, &text, &v.metadata))
            .ok_or("invalid prerelease")
    });
    table.add("SetMetadata", |v: Version, text: Text| {
        let text = text.lossy();
        (text.is_empty() || is_metadata(&text))
            .then(|| v.changed(v.numbers, &v.prerelease, &text))
            .ok_or("invalid metadata")
    });
}

static STRUCT_METHODS: LazyLock<Table> = LazyLock::new(|| Table::of(register_struct_methods));

static POINTER_METHODS: LazyLock<Table> = LazyLock::new(|| {
    Table::of(|table| {
        register_struct_methods(table);
        table.add("Original", |version: Version| version.original);
        table.add("Compare", |a: Version, b: Version| a.compare(&b) as i64);
        table.add("Equal", |a: Version, b: Version| a.compare(&b).is_eq());
        table.add("LessThan", |a: Version, b: Version| a.compare(&b).is_lt());
        table.add("LessThanEqual", |a: Version, b: Version| a.compare(&b).is_le());
        table.add("GreaterThan", |a: Version, b: Version| a.compare(&b).is_gt());
        table.add("GreaterThanEqual", |a: Version, b: Version| a.compare(&b).is_ge());
    })
});

impl Object for Version {
    fn type_name(&self) -> &'static str {
        if self.is_pointer { POINTER_TYPE } else { &POINTER_TYPE[1..] }
    }

    fn fields(&self) -> Vec<(&'static str, Val)> {
        let [major, minor, patch] = self.numbers.map(uint);
        let [pre, metadata, original] =
            [&self.prerelease, &self.metadata, &self.original].map(|text| text.as_str().into());
        vec![
            ("major", major),
            ("minor", minor),
            ("patch", patch),
            ("pre", pre),
            ("metadata", metadata),
            ("original", original),
        ]
    }

    fn methods(&self) -> Option<&'static Table> {
        Some(if self.is_pointer { &POINTER_METHODS } else { &STRUCT_METHODS })
    }

    fn display(&self) -> Option<Text> {
        Some(self.to_string().into())
    }

    fn encode(&self, _: Format) -> Outcome<Encoded> {
        Ok(Encoded::Value(self.to_string().into()))
    }
}
