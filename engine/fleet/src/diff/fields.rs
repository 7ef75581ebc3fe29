//! The fields in which two objects differ. Items of lists are paired by their keys, not by their places.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

use tenon_value::{Map, Path, Segment, Str, Value, json};

use super::Action;

/// What names an item where the schema does not say. The first that tells all items apart counts.
const USUAL_KEYS: [&str; 14] = [
    "name",
    "key",
    "id",
    "Sid",
    "sid",
    "containerPort",
    "port",
    "mountPath",
    "deviceName",
    "host",
    "path",
    "cidrBlock",
    "topologyKey",
    "type",
];

/// The place in a list of an item that is not in it.
const NOWHERE: usize = usize::MAX;

static NULL: Value = Value::Null;

pub struct Difference {
    pub action: Action,
    /// For people: `spec.ports[name=http].port`.
    pub field: String,
    /// For rules: the place in the new object. It ends at a string that holds JSON.
    pub path: Path,
    /// The same place in the old object, whose lists may have their items elsewhere.
    pub old_path: Path,
    /// If it is inside JSON, the field of the string that holds that.
    pub string_field: Option<String>,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

/// `schema` is the objects' OpenAPI schema, or null.
pub fn differences(before: &Map, after: &Map, schema: &Value) -> Vec<Difference> {
    let mut walk = Walk { field: String::new(), path: Vec::new(), json_starts: None, found: Vec::new() };
    walk.maps(before, after, schema);
    walk.found
}

struct Walk {
    field: String,
    /// The way here in the old object and in the new.
    path: Vec<[Segment; 2]>,
    /// How long the path and the field were where JSON began.
    json_starts: Option<(usize, usize)>,
    found: Vec<Difference>,
}

impl Walk {
    fn values(&mut self, before: Option<&Value>, after: Option<&Value>, schema: &Value) {
        const NONE: &Map = &Map::new();
        let is_filled = |map: &Map| !map.is_empty();
        match (before, after) {
            _ if before == after => {}
            (Some(Value::Map(before)), Some(Value::Map(after))) => self.maps(before, after, schema),
            // Down to the leaves, so that a new tag reads the same whether or not there were tags.
            (None, Some(Value::Map(after))) if is_filled(after) => self.maps(NONE, after, schema),
            (Some(Value::Map(before)), None) if is_filled(before) => self.maps(before, NONE, schema),
            (Some(Value::List(before)), Some(Value::List(after))) => self.lists(before, after, schema),
            (None, Some(Value::List(after))) if !after.is_empty() => self.lists(&[], after, schema),
            (Some(Value::List(before)), None) if !before.is_empty() => self.lists(before, &[], schema),
            (Some(Value::String(old)), Some(Value::String(new))) if self.json(old, new) => {}
            _ => self.record(before, after),
        }
    }

    /// Compares two policies as what they say. False if they are no JSON, or say the same.
    fn json(&mut self, before: &str, after: &str) -> bool {
        let parse = |text: &str| text.trim_start().starts_with('{').then(|| json::parse(text).ok()).flatten();
        let Some((before, after)) = parse(before).zip(parse(after)).filter(|_| self.json_starts.is_none())
        else {
            return false;
        };
        self.json_starts = Some((self.path.len(), self.field.len()));
        self.values(Some(&before), Some(&after), &NULL);
        self.json_starts = None;
        before != after
    }

    fn maps(&mut self, before: &Map, after: &Map, schema: &Value) {
        let added = after.keys().filter(|key| !before.contains_key(key));
        for key in before.keys().chain(added) {
            let (old, new) = (before.get(key), after.get(key));
            if old != new {
                let schema = schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
                let shown = match key.is_empty() || key.contains(['.', '[', ']']) {
                    true => format!("[{key}]"),
                    false if self.field.is_empty() => key.to_string(),
                    false => format!(".{key}"),
                };
                self.within(&shown, [key, key].map(|key| Segment::Field(key.clone())), |walk| {
                    walk.values(old, new, schema)
                });
            }
        }
    }

    fn lists(&mut self, before: &[Value], after: &[Value], schema: &Value) {
        let keys = keys_of(before, after, schema);
        let identity = |item: &Value| match &keys[..] {
            [] => json::to_string(item),
            keys => named(item, keys),
        };
        let mut places = HashMap::<_, VecDeque<_>>::new();
        before
            .iter()
            .enumerate()
            .for_each(|(index, item)| places.entry(identity(item)).or_default().push_back(index));
        let mut partners =
            Vec::from_iter(after.iter().map(|item| places.get_mut(&identity(item))?.pop_front()));
        let is_reordered = !partners.iter().flatten().is_sorted();
        let mut gone = Vec::from_iter(places.into_values().flatten());
        gone.sort_unstable();
        // Items with no key that stand in each other's place are most likely one item, edited.
        if keys.is_empty() && gone.len() == partners.iter().filter(|partner| partner.is_none()).count() {
            partners
                .iter_mut()
                .filter(|partner| partner.is_none())
                .zip(gone.drain(..))
                .for_each(|(partner, old)| *partner = Some(old));
        }

        let shown = |item: &Value, index: Option<usize>| match index {
            _ if !keys.is_empty() => format!("[{}]", named(item, &keys)),
            Some(index) if item.as_map().is_some() => format!("[{index}]"),
            _ => "[]".to_owned(),
        };
        for index in gone {
            self.within(&shown(&before[index], None), [index, NOWHERE].map(Segment::Index), |walk| {
                walk.record(Some(&before[index]), None)
            });
        }
        for (index, (item, partner)) in after.iter().zip(&partners).enumerate() {
            self.within(
                &shown(item, partner.map(|_| index)),
                [partner.unwrap_or(NOWHERE), index].map(Segment::Index),
                |walk| match partner {
                    Some(old) => walk.values(Some(&before[*old]), Some(item), &schema["items"]),
                    None => walk.record(None, Some(item)),
                },
            );
        }
        if is_reordered && !matches!(schema["x-kubernetes-list-type"].text(), "set" | "map") {
            let order = |items: &[Value]| -> Value {
                items
                    .iter()
                    .map(|item| if keys.is_empty() { item.clone() } else { named(item, &keys).into() })
                    .collect()
            };
            self.push(Action::Reorder, Some(order(before)), Some(order(after)));
        }
    }

    fn within(&mut self, shown: &str, segments: [Segment; 2], compare: impl FnOnce(&mut Self)) {
        let length = self.field.len();
        self.field.push_str(shown);
        self.path.push(segments);
        compare(self);
        self.path.pop();
        self.field.truncate(length);
    }

    fn record(&mut self, before: Option<&Value>, after: Option<&Value>) {
        self.push(Action::between(before, after), before.cloned(), after.cloned());
    }

    fn push(&mut self, action: Action, before: Option<Value>, after: Option<Value>) {
        let way = &self.path[..self.json_starts.map_or(self.path.len(), |(length, _)| length)];
        let [old_path, path] =
            [0, 1].map(|side| Vec::from_iter(way.iter().map(|step| step[side].clone())).into());
        let string_field = self.json_starts.map(|(_, length)| self.field[..length].to_owned());
        self.found.push(Difference {
            action,
            field: self.field.clone(),
            path,
            old_path,
            string_field,
            before,
            after,
        });
    }
}

/// The fields that tell the items of both lists apart; none if there are no such.
fn keys_of(before: &[Value], after: &[Value], schema: &Value) -> Vec<Str> {
    let tells_apart = |keys: &Vec<Str>| {
        [before, after].iter().all(|items| {
            let has_key = |item: &Value| {
                keys.iter().any(|key| matches!(item[key.as_str()], Value::String(_) | Value::Int(_)))
            };
            let mut seen = std::collections::HashSet::new();
            items.iter().all(|item| has_key(item) && seen.insert(named(item, keys)))
        })
    };
    let declared =
        Vec::from_iter(schema["x-kubernetes-list-map-keys"].items().iter().map(|key| key.text().into()));
    let usual = USUAL_KEYS.iter().map(|&key| vec![key.into()]);
    std::iter::once(declared).chain(usual).find(tells_apart).unwrap_or_default()
}

/// `port=80,protocol=TCP`.
fn named(item: &Value, keys: &[Str]) -> String {
    let mut text = String::new();
    for (key, value) in keys.iter().filter_map(|key| Some((key, item.get(key)?))) {
        let value = value.as_str().map_or_else(|| json::to_string(value), str::to_owned);
        _ = write!(text, "{}{key}={value}", if text.is_empty() { "" } else { "," });
    }
    text
}

#[cfg(test)]
mod tests {
    use tenon_value::yaml::parse;

    use super::*;

    fn between(before: &str, after: &str, schema: &str) -> Vec<String> {
        let [before, after, schema] = [before, after, schema].map(|text| parse(text).expect("it is YAML"));
        let found = differences(before.as_map().expect("a map"), after.as_map().expect("a map"), &schema);
        let show = |value: &Option<Value>| value.as_ref().map_or("-".into(), json::to_string);
        found
            .iter()
            .map(|each| {
                format!("{:?} {} {} {}", each.action, each.field, show(&each.before), show(&each.after))
            })
            .collect()
    }

    #[test]
    fn a_new_map_is_compared_by_its_leaves() {
        assert_eq!(between("a: {}", "a: {tags: {x.y: 1}}", "{}"), ["Add a.tags[x.y] - 1"]);
    }

    #[test]
    fn items_are_paired_by_their_keys() {
        let found = between(
            "l: [{name: a, n: 1}, {name: b, n: 2}]",
            "l: [{name: z}, {name: a, n: 1}, {name: b, n: 3}]",
            "{}",
        );
        assert_eq!(found.len(), 2);
        assert_eq!(found[0], r#"Add l[name=z] - {"name":"z"}"#);
        assert!(found[1].starts_with("Modify l[name=b].") && found[1].ends_with(" 2 3"), "{found:?}");
    }

    #[test]
    fn the_schema_s_keys_come_first_and_its_sets_have_no_order() {
        let schema = "properties: {l: {x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [p, q]}}";
        let found =
            between("l: [{p: 1, q: a, v: 1}, {p: 1, q: b}]", "l: [{p: 1, q: b}, {p: 1, q: a, v: 2}]", schema);
        assert_eq!(found, ["Modify l[p=1,q=a].v 1 2"]);
    }

    #[test]
    fn plain_items_are_added_removed_edited_or_reordered() {
        assert_eq!(between("l: [a, b]", "l: [z, a, b]", "{}"), [r#"Add l[] - "z""#]);
        assert_eq!(between("l: [a, a, b]", "l: [a, b]", "{}"), [r#"Remove l[] "a" -"#]);
        assert_eq!(between("l: [a, b]", "l: [a, c]", "{}"), [r#"Modify l[] "b" "c""#]);
        assert_eq!(between("l: [a, b]", "l: [b, a]", "{}"), [r#"Reorder l ["a","b"] ["b","a"]"#]);
    }

    #[test]
    fn json_in_a_string_is_compared_as_what_it_says() {
        assert_eq!(between(r#"p: '{"a": 1, "b": 2}'"#, r#"p: '{"a":1,"b":3}'"#, "{}"), ["Modify p.b 2 3"]);
        assert_eq!(between(r#"p: '{"a": 1}'"#, r#"p: '{"a":1}'"#, "{}").len(), 1);
    }
}
