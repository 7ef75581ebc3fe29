//! Merges the data of EnvironmentConfigs into one environment.

use std::collections::BTreeMap;
use std::iter::repeat_n;

use tenon_value::limits::{BYTES_PER_VALUE, MAX_DEPTH, MAX_VALUES};
use tenon_value::{Diagnostic, Map, Object, Path, Segment, Str, Value, map};

use crate::Call;
use crate::steps::input_field::InputField;
use crate::steps::required::UNUSABLE;

/// The largest index at which Crossplane's field paths write.
const MAX_INDEX: usize = 1024;

/// The data of each EnvironmentConfig, already at its `toFieldPath`.
#[derive(Default)]
pub struct Layers<'i> {
    /// Upstream merges those with the same `toFieldPath` in order, and these groups in a random order.
    groups: Vec<Vec<Map>>,
    group_of: BTreeMap<&'i str, usize>,
    values_made: usize,
}

impl<'i> Layers<'i> {
    pub fn add(
        &mut self,
        config: &Map,
        to: &'i str,
        at: &InputField,
        call: &Call<'_>,
    ) -> Result<(), Diagnostic> {
        let unusable =
            |problem| at.error(UNUSABLE, format_args!("{} has {problem}", config.display_name()), call);
        let layer = match config.get("data") {
            _ if !to.is_empty() => self.nest(&config["data"], to, &at.field("toFieldPath"), call)?,
            Some(Value::Map(data)) => data.clone(),
            Some(Value::Null) => Map::new(),
            Some(_) => return Err(unusable("`data` that is not a map")),
            None => return Err(unusable("no `data`")),
        };
        let group = *self.group_of.entry(to).or_insert_with(|| {
            self.groups.push(Vec::new());
            self.groups.len() - 1
        });
        self.groups[group].push(layer);
        Ok(())
    }

    /// A map that holds nothing but the data at a path.
    fn nest(&mut self, data: &Value, to: &str, at: &InputField, call: &Call<'_>) -> Result<Map, Diagnostic> {
        let path: Path = to.parse().map_err(|error| at.invalid(error, call))?;
        if path.segments().len() > MAX_DEPTH {
            return Err(at.error("limit", format_args!("this is more than {MAX_DEPTH} levels deep"), call));
        }
        let mut value = data.clone();
        for segment in path.segments().iter().rev() {
            value = match segment {
                Segment::Field(name) => map! { name.clone() => value }.into(),
                Segment::Index(index @ ..=MAX_INDEX) => {
                    repeat_n(Value::Null, *index).chain([value]).collect()
                }
                Segment::Index(_) => {
                    return Err(at.invalid(format_args!("an index is over {MAX_INDEX}"), call));
                }
            };
            self.values_made += 1 + value.items().len();
        }
        self.values_made += to.len() / BYTES_PER_VALUE;
        if self.values_made > MAX_VALUES {
            return Err(at.error(
                "limit",
                format_args!("the paths make more than {MAX_VALUES} values"),
                call,
            ));
        }
        value.as_map().cloned().ok_or_else(|| at.invalid("the environment is a map, so has no index", call))
    }

    /// The environment: these layers, over what an earlier step left, over the defaults.
    pub fn over(&self, earlier: Option<&Map>, defaults: Option<&Map>, call: &mut Call<'_>) -> Map {
        let data = merged(self.groups.iter().flatten().collect());
        if self.groups.len() > 1
            && call.findings.is_some()
            && data != merged(self.groups.iter().rev().flatten().collect())
        {
            let message =
                "items with different `toFieldPath`s set the same field, and upstream picks one at random";
            InputField::of(&["spec", "environmentConfigs"]).warn("unstable-order", message, call);
        }
        let data = merged(earlier.into_iter().chain([&data]).collect());
        let mut environment = merged(defaults.into_iter().chain([&data]).collect());
        if !has_type(&environment) {
            environment.insert("apiVersion", "internal.crossplane.io/v1alpha1");
            environment.insert("kind", "Environment");
        }
        environment
    }
}

/// What merging each map into the one before gives, without going through the result again for each.
fn merged(maps: Vec<&Map>) -> Map {
    let mut by_key: BTreeMap<&Str, Vec<&Value>> = BTreeMap::new();
    for (key, value) in maps.into_iter().flatten() {
        let values = by_key.entry(key).or_default();
        if values.last().and_then(|last| last.as_map()).and(value.as_map()).is_none() {
            values.clear();
        }
        values.push(value);
    }
    let value = |values: Vec<&Value>| match values[..] {
        [only] => only.clone(),
        _ => merged(values.iter().filter_map(|value| value.as_map()).collect()).into(),
    };
    by_key.into_iter().map(|(key, values)| (key.clone(), value(values))).collect()
}

/// As Kubernetes sees it: a malformed `apiVersion` hides the `kind` too.
fn has_type(object: &Map) -> bool {
    let api_version = object.api_version();
    api_version.matches('/').count() <= 1 && !(matches!(api_version, "" | "/") && object.kind().is_empty())
}
