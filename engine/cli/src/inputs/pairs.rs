use std::str::FromStr;

use crate::arguments::key_and_value;

/// `KEY=VALUE;KEY=VALUE`, as Crossplane's CLI reads a map. `\;` is a semicolon; other backslashes stay.
#[derive(Clone)]
pub struct Pairs(Vec<(String, String)>);

impl Pairs {
    pub fn iter(&self) -> impl Iterator<Item = &(String, String)> {
        self.0.iter()
    }
}

impl FromStr for Pairs {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut pairs, mut pair, mut rest) = (Vec::new(), String::new(), text.chars());
        while let Some(c) = rest.next() {
            match c {
                ';' => pairs.push(std::mem::take(&mut pair)),
                '\\' => match rest.next() {
                    Some(';') => pair.push(';'),
                    other => pair.extend(std::iter::once(c).chain(other)),
                },
                _ => pair.push(c),
            }
        }
        pairs.extend((!pair.is_empty()).then_some(pair));
        let parse = |pair: &String| {
            key_and_value(pair).map_err(|error| format!(r"{error}; write a `;` in a value as `\;`"))
        };
        pairs.iter().map(parse).collect::<Result<_, _>>().map(Self)
    }
}
