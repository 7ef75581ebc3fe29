//! The types that a value may have.

use std::ops::BitOr;

use tenon_value::Value;

/// A set of JSON types. Null is in none, since every field takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Types(u8);

impl Types {
    pub const STRING: Self = Self(1);
    pub const NUMBER: Self = Self(2);
    pub const BOOLEAN: Self = Self(4);
    pub const LIST: Self = Self(8);
    pub const MAP: Self = Self(16);
    pub const ANY: Self = Self(31);

    const NAMES: [(Self, &str); 5] = [
        (Self::STRING, "a string"),
        (Self::NUMBER, "a number"),
        (Self::BOOLEAN, "a boolean"),
        (Self::LIST, "a list"),
        (Self::MAP, "a map"),
    ];

    pub fn of_value(value: &Value) -> Self {
        match value {
            Value::Null => Self::default(),
            Value::Bool(_) => Self::BOOLEAN,
            Value::Int(_) | Value::Float(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::List(_) => Self::LIST,
            Value::Map(_) => Self::MAP,
        }
    }

    /// Those that a schema allows.
    pub fn of_schema(schema: &Value) -> Self {
        if schema["x-kubernetes-int-or-string"] == Value::Bool(true)
            || matches!(schema["format"].text(), "int-or-string" | "quantity")
        {
            return Self::STRING | Self::NUMBER;
        }
        match schema["type"].text() {
            "string" => Self::STRING,
            "integer" | "number" => Self::NUMBER,
            "boolean" => Self::BOOLEAN,
            "array" => Self::LIST,
            "object" => Self::MAP,
            _ => Self::ANY,
        }
    }

    /// Whether a value of these types is certainly of none of the others.
    pub fn excludes(self, others: Self) -> bool {
        self.0 != 0 && self.0 & others.0 == 0
    }

    /// Such as "a string or a number".
    pub fn describe(self) -> String {
        let names = Self::NAMES.iter().filter(|(each, _)| self.0 & each.0 != 0);
        names.map(|(_, name)| *name).collect::<Vec<_>>().join(" or ")
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
