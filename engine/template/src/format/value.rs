//! Applies one directive to a value, and to each of its parts.

use super::quote::{Charset, can_backquote, write_quoted};
use super::spec::Spec;
use super::{append, numbers};
use crate::data::{Element, List, Object, Val};
use crate::limits::Limit;
use crate::{library, meter};

type Written = Result<(), Limit>;

pub fn write_argument(out: &mut Vec<u8>, spec: &Spec, value: &Val) -> Written {
    match spec.verb {
        'T' | 'v' if value.is_nil() => spec.pad(out, b"<nil>"),
        verb if value.is_nil() => append(out, format!("%!{verb}(<nil>)").as_bytes()),
        'T' => spec.pad(out, spec.truncate(value.type_name().as_bytes())),
        // An address could never be matched, and would make the output differ from run to run.
        'p' if matches!(value.kind_name(), "map" | "slice" | "ptr") => spec.pad(out, b"0xc000000000"),
        'p' | 'w' => write_complaint(out, spec, value, 0),
        _ => write_value(out, spec, value, 0),
    }
}

/// `%!d(string=text)`.
fn write_complaint(out: &mut Vec<u8>, spec: &Spec, value: &Val, depth: usize) -> Written {
    append(out, format!("%!{}({}=", spec.verb, value.type_name()).as_bytes())?;
    write_value(out, &Spec { verb: 'v', raw: true, ..*spec }, value, depth)?;
    append(out, b")")
}

fn write_value(out: &mut Vec<u8>, spec: &Spec, value: &Val, depth: usize) -> Written {
    meter::visit(depth)?;
    if let Some(written) = write_by_method(out, spec, value) {
        return written;
    }
    let written = match value {
        Val::Missing | Val::Nil => {
            Some(append(out, if spec.go_syntax { b"interface {}(nil)" } else { b"<nil>" }))
        }
        Val::Bool(truth) => {
            matches!(spec.verb, 't' | 'v').then(|| spec.pad(out, truth.to_string().as_bytes()))
        }
        Val::Int(number, _) => numbers::write_integer(out, spec, (*number).into(), true),
        Val::Uint(number, _) => numbers::write_integer(out, spec, (*number).into(), false),
        Val::Float(number) => numbers::write_float(out, spec, *number),
        Val::Complex(real, imaginary) => numbers::write_complex(out, spec, *real, *imaginary),
        Val::String(text) => write_text(out, spec, text),
        Val::Named(named) => write_text(out, spec, &named.1),
        Val::List(list) => Some(write_list(out, spec, value, list, depth)),
        Val::Dict(_) | Val::Pairs(_) => Some(write_map(out, spec, value, depth)),
        Val::Object(object) => Some(write_struct(out, spec, &**object, depth)),
    };
    written.unwrap_or_else(|| write_complaint(out, spec, value, depth))
}

/// Prints a value through its `String` or `GoString` method, if it has the one that the verb asks for.
fn write_by_method(out: &mut Vec<u8>, spec: &Spec, value: &Val) -> Option<Written> {
    match value {
        _ if spec.raw => None,
        Val::Object(object) if spec.go_syntax => Some(spec.pad(out, spec.truncate(&object.go_syntax()?))),
        _ if spec.go_syntax => None,
        Val::Object(object) => write_text(out, spec, &object.display()?),
        Val::Int(number, kind) => write_text(out, spec, library::name_of_integer(*number, *kind)?.as_bytes()),
        _ => None,
    }
}

/// Gives nothing if the verb is not one for text.
fn write_text(out: &mut Vec<u8>, spec: &Spec, text: &[u8]) -> Option<Written> {
    let short = spec.truncate(text);
    Some(match spec.verb {
        'v' if !spec.go_syntax => spec.pad(out, short),
        's' => spec.pad(out, short),
        'q' if spec.sharp && can_backquote(short) => spec.pad(out, &[b"`", short, b"`"].concat()),
        'q' | 'v' => {
            let mut quoted = Vec::new();
            write_quoted(&mut quoted, short, b'"', Charset::of(spec.plus))
                .and_then(|()| spec.pad(out, &quoted))
        }
        'x' | 'X' => {
            write_hexadecimal(out, spec, &text[..spec.precision.unwrap_or(usize::MAX).min(text.len())])
        }
        _ => return None,
    })
}

fn write_hexadecimal(out: &mut Vec<u8>, spec: &Spec, bytes: &[u8]) -> Written {
    meter::allow_text(2 * bytes.len())?;
    meter::work(bytes.len() / 4)?;
    let digits = if spec.verb == 'x' { b"0123456789abcdef" } else { b"0123456789ABCDEF" };
    let mut text = Vec::new();
    for (index, byte) in bytes.iter().enumerate() {
        if spec.space && index > 0 {
            text.push(b' ');
        }
        if spec.sharp && (spec.space || index == 0) {
            text.extend([b'0', spec.verb as u8]);
        }
        text.extend([digits[usize::from(byte >> 4)], digits[usize::from(byte & 15)]]);
    }
    spec.pad(out, &text)
}

/// Writes `open`, the parts with separators between them, and `close`; `%#v` has a notation of its own.
fn write_parts<T>(
    out: &mut Vec<u8>,
    spec: &Spec,
    (type_name, [open, close]): (&str, [&str; 2]),
    parts: Option<impl Iterator<Item = T>>,
    mut write_part: impl FnMut(&mut Vec<u8>, T) -> Written,
) -> Written {
    let (open, separator, close) = if spec.go_syntax { ("{", ", ", "}") } else { (open, " ", close) };
    if spec.go_syntax {
        out.extend(type_name.bytes());
        if parts.is_none() {
            return append(out, b"(nil)");
        }
    }
    out.extend(open.bytes());
    for (index, part) in parts.into_iter().flatten().enumerate() {
        if index > 0 {
            out.extend(separator.bytes());
        }
        write_part(out, part)?;
    }
    append(out, close.as_bytes())
}

fn write_list(out: &mut Vec<u8>, spec: &Spec, value: &Val, list: &List, depth: usize) -> Written {
    if spec.verb != 'v'
        && let Some(written) = list.as_bytes().and_then(|bytes| write_text(out, spec, &bytes))
    {
        return written;
    }
    let type_name =
        if list.element() == Element::Byte && depth == 0 { "[]byte".into() } else { value.type_name() };
    let items = (!list.is_nil()).then(|| list.iter());
    write_parts(out, spec, (&type_name, ["[", "]"]), items, |out, item| {
        write_value(out, spec, item, depth + 1)
    })
}

fn write_map(out: &mut Vec<u8>, spec: &Spec, map: &Val, depth: usize) -> Written {
    let entries =
        map.entries().filter(|_| !matches!(map, Val::Dict(dict) if dict.is_nil())).map(Vec::into_iter);
    write_parts(out, spec, (&map.type_name(), ["map[", "]"]), entries, |out, (key, value)| {
        write_value(out, spec, &key, depth + 1)?;
        out.push(b':');
        write_value(out, spec, &value, depth + 1)
    })
}

fn write_struct(out: &mut Vec<u8>, spec: &Spec, object: &dyn Object, depth: usize) -> Written {
    let type_name = object.type_name().trim_start_matches('*');
    if type_name != object.type_name() {
        out.push(b'&');
    }
    write_parts(
        out,
        spec,
        (type_name, ["{", "}"]),
        Some(object.fields().into_iter()),
        |out, (name, value)| {
            if spec.field_names || spec.go_syntax {
                out.extend(name.bytes().chain(*b":"));
            }
            write_value(out, spec, &value, depth + 1)
        },
    )
}
