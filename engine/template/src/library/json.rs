//! `toJson` and `fromJson`, as Go's `encoding/json` behaves.

use tenon_value::go::base64;
use tenon_value::go::number::format_json;
use tenon_value::json::{self, Escape};

use super::binding::Table;
use crate::data::{Element, Encoded, Format, IntType, Numbers, Text, Val};
use crate::error::{Outcome, or_else};
use crate::limits::Limit;
use crate::meter;

pub fn register(table: &mut Table) {
    table.add("toJson", |value: Val| or_else(encode(&value, Escape::Html, false), String::new()));
    table.add("mustToJson", |value: Val| encode(&value, Escape::Html, false));
    table.add("toPrettyJson", |value: Val| or_else(encode(&value, Escape::Html, true), String::new()));
    table.add("mustToPrettyJson", |value: Val| encode(&value, Escape::Html, true));
    table.add("toRawJson mustToRawJson", |value: Val| encode(&value, Escape::Minimal, false));
    table.add("fromJson", |text: Text| or_else(decode(&text.lossy(), Numbers::Floats), Val::Nil));
    table.add("mustFromJson", |text: Text| decode(&text.lossy(), Numbers::Floats));
}

pub fn decode(text: &str, numbers: Numbers) -> Outcome<Val> {
    meter::work(text.len() / 4)?;
    match json::parse(text) {
        Ok(value) => Ok(Val::unpack(&value, numbers)?),
        Err(error) if error.limit.is_some() => Err(Limit::Decoded.into()),
        Err(error) => Err(format!("invalid JSON at byte {}: {error}", error.offset).into()),
    }
}

/// The copy that Kubernetes' libraries make by writing a value as JSON and reading it back.
pub fn round_trip(value: &Val) -> Outcome<Val> {
    value.copy_with(0, &|part| {
        let survives = match part {
            Val::List(list) => !list.is_nil() && list.element() == Element::Any,
            Val::Dict(dict) => !dict.is_nil() && dict.element() == Element::Any,
            Val::String(text) => std::str::from_utf8(text).is_ok(),
            _ => matches!(part, Val::Nil | Val::Bool(_) | Val::Int(_, IntType::Int64)),
        };
        (!survives).then(|| decode(&encode(part, Escape::Minimal, false)?, Numbers::Integers))
    })
}

pub fn encode(value: &Val, escape: Escape, pretty: bool) -> Outcome<String> {
    let mut writer = Writer { out: String::new(), escape, pretty };
    writer.value(value, 0)?;
    Ok(writer.out)
}

struct Writer {
    out: String,
    escape: Escape,
    pretty: bool,
}

impl Writer {
    fn value(&mut self, value: &Val, depth: usize) -> Outcome<()> {
        meter::visit(depth)?;
        meter::allow_text(self.out.len())?;
        match value {
            Val::Missing | Val::Nil => self.out.push_str("null"),
            Val::List(list) if list.is_nil() => self.out.push_str("null"),
            Val::Dict(dict) if dict.is_nil() => self.out.push_str("null"),
            Val::Bool(truth) => self.out.push_str(if *truth { "true" } else { "false" }),
            Val::Int(number, _) => self.out.push_str(itoa::Buffer::new().format(*number)),
            Val::Uint(number, _) => self.out.push_str(itoa::Buffer::new().format(*number)),
            Val::Float(number) if number.is_finite() => self.out.push_str(&format_json(*number)),
            Val::Float(_) => return Err("infinity and NaN have no JSON form".into()),
            Val::String(text) => self.string(text)?,
            Val::Named(named) => self.string(&named.1)?,
            Val::List(list) if let Some(bytes) = list.as_bytes() => {
                self.string(base64::encode(&bytes).as_bytes())?
            }
            Val::List(list) => self.members(['[', ']'], list.iter().map(|item| (None, item)), depth)?,
            Val::Dict(dict) => {
                self.members(
                    ['{', '}'],
                    dict.entries().iter().map(|(key, item)| (Some(&**key), item)),
                    depth,
                )?;
            }
            Val::Object(object) => match object.encode(Format::Json)? {
                Encoded::Value(value) => self.value(&value, depth)?,
                Encoded::Bare(text) => self.out.push_str(&text),
                Encoded::Fields(fields) => {
                    self.members(
                        ['{', '}'],
                        fields.iter().map(|(key, item)| (Some(key.as_bytes()), item)),
                        depth,
                    )?;
                }
            },
            Val::Complex(..) | Val::Pairs(_) => {
                return Err(format!("{} has no JSON form", value.type_name()).into());
            }
        }
        Ok(())
    }

    fn string(&mut self, text: &[u8]) -> Result<(), Limit> {
        meter::work(text.len() / 8)?;
        json::write_string(&mut self.out, text, self.escape);
        Ok(())
    }

    fn members<'v>(
        &mut self,
        [open, close]: [char; 2],
        members: impl ExactSizeIterator<Item = (Option<&'v [u8]>, &'v Val)>,
        depth: usize,
    ) -> Outcome<()> {
        let is_empty = members.len() == 0;
        self.out.push(open);
        for (index, (key, value)) in members.enumerate() {
            self.out.extend((index > 0).then_some(','));
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.string(key)?;
                self.out.push_str(if self.pretty { ": " } else { ":" });
            }
            self.value(value, depth + 1)?;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }
}
