//! The fields that cannot change in place, though no schema says so.

use std::collections::HashMap;

use tenon_value::{Diagnostic, Map, Object, Path, Segment, Value};

const SHIPPED: &str = include_str!("immutable.txt");

/// What a provider adds to a field's name for the fields that fill it in from another resource.
const REFERENCES: [&str; 3] = ["Ref", "Refs", "Selector"];

/// A field of one kind that cannot change in place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ImmutableField {
    /// The kind, as `Kind.group`, or `Kind` alone in Kubernetes' core group.
    pub kind: String,
    /// The field. All below it counts too. It passes through lists, and `[*]` is any item or key.
    pub path: Path,
}

impl ImmutableField {
    /// Reads an entry of a project's `immutableFields`.
    pub fn new(kind: &str, path: &str) -> Result<Self, Diagnostic> {
        let invalid = |message| Diagnostic::error("invalid-project", message);
        let (name, group) = kind.split_once('.').unwrap_or((kind, "core"));
        let is_in_group = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '.' | '-');
        let is_name = name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric);
        if !is_name || group.is_empty() || !group.chars().all(is_in_group) {
            return Err(invalid(format!(
                "this field is listed under `{kind}`, which is not a kind and its group"
            ))
            .help("write it as in `Instance.rds.aws.upbound.io`, with no version"));
        }
        let help = "write it from the top of the resource, as in `spec.forProvider.engine`";
        match path.parse::<Path>() {
            Ok(path) if path.segments().is_empty() => {
                Err(invalid("this field path is empty".to_owned()).help(help))
            }
            Ok(path) => Ok(Self { kind: kind.to_owned(), path }),
            Err(error) => Err(invalid(error.to_string()).help(help)),
        }
    }
}

/// Each kind's fields, with why a change is dangerous.
pub struct ImmutableFields(HashMap<String, Vec<(Path, &'static str)>>);

impl ImmutableFields {
    pub fn with(own: &[ImmutableField]) -> Self {
        let own = own.iter().map(|field| (field.clone(), "the project says that it cannot change in place"));
        let mut by_kind = HashMap::<_, Vec<_>>::new();
        for (field, reason) in shipped().chain(own) {
            by_kind.entry(field.kind).or_default().push((field.path, reason));
        }
        Self(by_kind)
    }

    /// Why a change at `path` of an object is dangerous, if it is.
    pub fn reason(&self, object: &Map, path: &Path) -> Option<String> {
        let kind = format!("{}.{}", object.kind(), object.group());
        let mut fields = self.0.get(kind.trim_end_matches('.'))?.iter();
        let whole = Value::from(object.clone());
        let block = path.get(&whole).unwrap_or(&Value::Null);
        let is_hit = |listed| rest_of(listed, path.segments()).is_some_and(|rest| holds(block, rest));
        let (_, reason) = fields.find(|(listed, _)| is_hit(listed.segments()))?;
        Some((*reason).to_owned())
    }
}

/// What a listed path has beyond a changed one, unless they part.
///
/// A list on the way need not be named, since a block is a list in one version of a kind and an object in the next.
fn rest_of<'l>(mut listed: &'l [Segment], changed: &[Segment]) -> Option<&'l [Segment]> {
    for step in changed {
        listed = match (step, listed) {
            (_, []) => break,
            (_, [Segment::Field(any), rest @ ..]) if any.as_str() == "*" => rest,
            (Segment::Index(_), [Segment::Field(_), ..]) => listed,
            (Segment::Field(name), [Segment::Field(field)]) if is_or_fills(name, field) => &[],
            (_, [wanted, rest @ ..]) if step == wanted => rest,
            _ => return None,
        };
    }
    Some(listed)
}

/// Whether a block that is new as a whole has a listed field in it.
fn holds(block: &Value, listed: &[Segment]) -> bool {
    let items = block.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item));
    let fields = block.as_map().into_iter().flat_map(Map::iter);
    let mut children = items.chain(fields.map(|(name, value)| (Segment::Field(name.clone()), value)));
    listed.is_empty()
        || children.any(|(step, child)| rest_of(listed, &[step]).is_some_and(|rest| holds(child, rest)))
}

/// `subnetIds` is filled in by `subnetIdRefs` or `subnetIdsRefs`, and by a selector of either name.
fn is_or_fills(name: &str, field: &str) -> bool {
    let mut stems = REFERENCES.iter().filter_map(|ending| name.strip_suffix(ending));
    name == field || stems.any(|stem| stem == field || field.strip_suffix('s') == Some(stem))
}

fn shipped() -> impl Iterator<Item = (ImmutableField, &'static str)> {
    let (mut groups, mut prefix, mut reason, mut kind) = (Vec::new(), "", "", "");
    let mut fields = Vec::new();
    for line in SHIPPED.lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(": ").unwrap_or(("", line)) {
            ("groups", endings) => {
                groups = Vec::from_iter(endings.split(' ').map(|each| each.trim_matches('"')))
            }
            ("below", path) => prefix = path.trim_matches('"'),
            ("because", text) => reason = text,
            (name, paths) => {
                kind = if name.is_empty() { kind } else { name };
                for path in
                    paths.split_whitespace().filter_map(|path| format!("{prefix}{path}").parse::<Path>().ok())
                {
                    let field =
                        |ending| ImmutableField { kind: format!("{kind}{ending}"), path: path.clone() };
                    fields.extend(groups.iter().map(|ending| (field(ending), reason)));
                }
            }
        }
    }
    fields.into_iter()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tenon_value::map;

    use super::*;

    #[test]
    fn a_field_counts_with_its_references_in_both_groups_and_both_shapes() {
        let fields = ImmutableFields::with(&[]);
        let counts = |api_version: &str, kind: &str, path: &str| {
            let object = map! { "apiVersion" => api_version, "kind" => kind };
            fields.reason(&object, &path.parse().unwrap()).is_some()
        };
        for version in ["eks.aws.upbound.io/v1beta1", "eks.aws.m.upbound.io/v1beta1"] {
            let counts = |field| counts(version, "NodeGroup", &format!("spec.forProvider.{field}"));
            let fixed = ["subnetIds[1]", "subnetIdRefs[0].name", "clusterNameSelector.matchLabels.a"];
            assert!(fixed.into_iter().chain(["launchTemplate.id", "launchTemplate[0].id"]).all(counts));
            assert!(!["version", "launchTemplate[0].version", "tags.diskSize"].into_iter().any(counts));
        }
        assert!(
            counts("v1", "Secret", "type") && counts("apps/v1", "Deployment", "spec.selector.matchLabels.a")
        );
        assert!(!counts("example.org/v1", "Secret", "type"));
    }

    #[test]
    fn a_new_block_counts_if_it_holds_a_listed_field() {
        let counts = |block: &str| {
            let start = "apiVersion: eks.aws.upbound.io/v1beta1\nkind: NodeGroup\nspec: {forProvider: {launchTemplate: ";
            let object = tenon_value::yaml::parse(&format!("{start}{block}}}}}")).unwrap();
            let path = Path::of(&["spec", "forProvider", "launchTemplate"]);
            ImmutableFields::with(&[]).reason(object.as_map().unwrap(), &path).is_some()
        };
        assert!(counts("[{id: a, version: b}]") && !counts("[{version: b}]"));
    }

    #[test]
    fn every_shipped_field_is_in_its_crd() {
        fn has(schema: &Value, path: &[Segment]) -> bool {
            let schema = if schema["type"].text() == "array" { &schema["items"] } else { schema };
            match path {
                [Segment::Field(name), rest @ ..] => has(&schema["properties"][name.as_str()], rest),
                _ => !schema.is_null(),
            }
        }
        let shared = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
        if !shared.exists() {
            // Not `eprintln!`, which the test harness would hide.
            let notice = "SKIPPED: the providers' CRDs, since there is no ../shared folder";
            return writeln!(std::io::stderr(), "\n{notice}\n").unwrap();
        }
        let (fields, mut checked, mut unknown) =
            (Vec::from_iter(shipped().map(|(field, _)| field)), 0, Vec::new());
        let crds = shared.join("crds");
        let files = crate::files::walk(&crds).map(Result::unwrap);
        let files =
            Vec::from_iter(files.filter(|file| file.extension().is_some_and(|ending| ending == "yaml")));
        for crd in crate::read_manifests(&files, false).unwrap() {
            let spec = &crd.object["spec"];
            let kind = format!("{}.{}", spec["names"]["kind"].text(), spec["group"].text());
            for field in fields.iter().filter(|field| field.kind == kind) {
                let is_in =
                    |version: &Value| has(&version["schema"]["openAPIV3Schema"], field.path.segments());
                unknown.extend(
                    (!spec["versions"].items().iter().any(is_in)).then(|| format!("{kind} {}", field.path)),
                );
                checked += 1;
            }
        }
        assert!(checked > 150 && unknown.is_empty(), "of {checked}: {unknown:#?}");
    }
}
