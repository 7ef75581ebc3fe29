//! Makes values that are likely to fit a schema.

use std::sync::LazyLock;

use tenon_value::{Map, Value, map};

use crate::fixture;
use crate::random::Random;

pub static STRINGS: LazyLock<Value> = LazyLock::new(|| fixture(include_str!("fixtures/strings.yaml")));

const WORDS: [&str; 6] = ["ab", "blue", "east-1", "x_y", "fünf5", "longer-word"];

pub struct Generator<'r> {
    pub random: &'r mut Random,
    /// How many more optional fields to write.
    pub room: usize,
}

impl Generator<'_> {
    pub fn value(&mut self, schema: &Value, depth: usize) -> Value {
        let is_set = |flag: &str| schema[flag] == Value::Bool(true);
        match schema["type"].text() {
            _ if is_set("nullable") && self.random.percent(20) => Value::Null,
            _ if !schema["enum"].items().is_empty() => self.random.pick(schema["enum"].items()).clone(),
            "object" => self.object(schema, depth).into(),
            "array" => self.list(schema, depth),
            "string" => self.string(schema),
            "boolean" => self.random.percent(50).into(),
            "number" if self.random.percent(50) => Value::number(self.whole(schema) as f64 + 0.5),
            "integer" | "number" => self.whole(schema).into(),
            _ if !is_set("x-kubernetes-int-or-string") => self.anything(),
            _ if self.random.percent(50) => self.whole(schema).into(),
            _ => self.string(schema),
        }
    }

    /// A value of any type.
    pub fn anything(&mut self) -> Value {
        static VALUES: LazyLock<Value> = LazyLock::new(|| {
            fixture(
                "- [null, true, 0, -1, 7, 1.5, 3000000000, 1e19, 1e40, '', text, '7', [], [a], [1, 1], [null], [{a: b}],\n   \
                 {}, {a: b}, {a: null}, {a: {b: [1]}}]",
            )
        });
        self.random.pick(VALUES.items()[0].items()).clone()
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Map {
        let mut object = Map::new();
        let chance = if depth == 0 { 100 } else { *self.random.pick(&[15, 50, 90]) };
        for (name, property) in schema["properties"].entries() {
            let is_required = schema["required"].items().iter().any(|required| required.text() == name);
            if is_required || ((self.room > 0 || depth < 3) && self.random.percent(chance)) {
                self.room = self.room.saturating_sub(1);
                object.insert(name.clone(), self.value(property, depth + 1));
            }
        }
        if schema.get("additionalProperties").is_some()
            || !schema["x-kubernetes-preserve-unknown-fields"].is_null()
        {
            for _ in 0..self.random.below(3) {
                object.insert(
                    *self.random.pick(&WORDS),
                    self.value(&schema["additionalProperties"], depth + 1),
                );
            }
        }
        if !schema["x-kubernetes-embedded-resource"].is_null() {
            let metadata = map! { "name" => "inner", "labels" => map! { "a" => "b" } };
            object
                .merge(&map! { "apiVersion" => "example.org/v1", "kind" => "Inner", "metadata" => metadata });
        }
        object
    }

    fn list(&mut self, schema: &Value, depth: usize) -> Value {
        let length = self.random.below(3) + schema["minItems"].as_i64().unwrap_or(0) as usize;
        (0..length).map(|_| self.value(&schema["items"], depth + 1)).collect()
    }

    fn string(&mut self, schema: &Value) -> Value {
        let known = STRINGS.get(schema["format"].text()).or(STRINGS.get(schema["pattern"].text()));
        let longest = schema["maxLength"].as_i64().unwrap_or(i64::MAX) as usize;
        match known {
            Some(strings) => strings.items()[0].clone(),
            None if schema["pattern"].text().contains("KMGTPE") => "500Mi".into(),
            None => self.random.pick(&WORDS).chars().take(longest).collect::<String>().into(),
        }
    }

    fn whole(&mut self, schema: &Value) -> i64 {
        let least = schema["minimum"].as_f64().unwrap_or(0.0) as i64;
        let most = schema["maximum"].as_f64().map_or(i64::MAX, |most| most as i64);
        (least + self.random.below(9) as i64).min(most) * schema["multipleOf"].as_i64().unwrap_or(1)
    }
}
