//! Strings. Positions count characters.

use super::{CHARGES_ITSELF, Price, READS_FIRST, READS_FIRST_TWICE, Table, UNIT, built};
use crate::cel::meter::{Fault, Meter, Outcome, traversal};
use crate::cel::val::Val;

const OUTSIDE: Fault = Fault::Error("an index is outside its string");

const SEARCHES: Price = |args| (args[0].byte_count() as f64 * 0.1) as u64;

pub(super) fn register(table: &mut Table) {
    table.add(
        "string.contains(string) -> bool",
        |args| traversal(args[0].size()) * traversal(args[1].size()),
        |args, _| Ok(args[0].text()?.contains(args[1].text()?).into()),
    );
    table.add("string.startsWith(string) -> bool", READS_FIRST, |args, _| {
        Ok(args[0].text()?.starts_with(args[1].text()?).into())
    });
    table.add("string.endsWith(string) -> bool", READS_FIRST, |args, _| {
        Ok(args[0].text()?.ends_with(args[1].text()?).into())
    });
    table.add("string.charAt(int) -> string", UNIT, |args, _| {
        let text = args[0].text()?;
        Ok(text[offset(text, args[1].int()?)?..].chars().take(1).collect::<String>().into())
    });
    table.add("string.indexOf(string) -> int", SEARCHES, index_of);
    table.add("string.indexOf(string, int) -> int", SEARCHES, index_of);
    table.add("string.lastIndexOf(string) -> int", SEARCHES, last_index_of);
    table.add("string.lastIndexOf(string, int) -> int", SEARCHES, last_index_of);
    table.add("string.lowerAscii() -> string", READS_FIRST, |args, meter| {
        built(args[0].text()?.to_ascii_lowercase(), meter)
    });
    table.add("string.upperAscii() -> string", READS_FIRST, |args, meter| {
        built(args[0].text()?.to_ascii_uppercase(), meter)
    });
    table.add("string.trim() -> string", READS_FIRST, |args, meter| built(args[0].text()?.trim(), meter));
    table.add("string.substring(int) -> string", READS_FIRST, substring);
    table.add("string.substring(int, int) -> string", READS_FIRST, substring);
    table.add("string.replace(string, string) -> string", READS_FIRST_TWICE, replace);
    table.add("string.replace(string, string, int) -> string", READS_FIRST_TWICE, replace);
    table.add("string.split(string) -> list<string>", READS_FIRST_TWICE, split);
    table.add("string.split(string, int) -> list<string>", READS_FIRST_TWICE, split);
    table.add("list<string>.join() -> string", CHARGES_ITSELF, join);
    table.add("list<string>.join(string) -> string", CHARGES_ITSELF, join);
    table.add("strings.quote(string) -> string", READS_FIRST, |args, meter| {
        built(quote(args[0].text()?, |character, out| out.push(character)), meter)
    });
}

/// Where the character at an index starts. The end of the text has an index too.
fn offset(text: &str, index: i64) -> Outcome<usize> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    usize::try_from(index).ok().and_then(|index| offsets.nth(index)).ok_or(OUTSIDE)
}

fn index_at<'a>(text: &str, offset: Option<usize>) -> Val<'a> {
    offset.map_or(Val::Int(-1), |offset| text[..offset].chars().count().into())
}

/// A count that may be left out or be negative, and then sets no limit.
pub fn limit(count: Option<&Val>) -> Outcome<usize> {
    Ok(count.map_or(Ok(-1), Val::int)?.try_into().unwrap_or(usize::MAX))
}

fn index_of<'a>(args: &[Val<'a>], _: &mut Meter) -> Outcome<Val<'a>> {
    let (text, wanted, from) = (args[0].text()?, args[1].text()?, args.get(2).map_or(Ok(0), Val::int)?);
    match offset(text, from) {
        _ if wanted.is_empty() => Ok(from.into()),
        Err(fault) if from < 0 => Err(fault),
        start => Ok(index_at(text, start.ok().and_then(|start| Some(start + text[start..].find(wanted)?)))),
    }
}

fn last_index_of<'a>(args: &[Val<'a>], _: &mut Meter) -> Outcome<Val<'a>> {
    let (text, wanted) = (args[0].text()?, args[1].text()?);
    let Some(from) = args.get(2).map(Val::int).transpose()? else {
        return Ok(index_at(text, text.rfind(wanted)));
    };
    match offset(text, from) {
        _ if wanted.is_empty() => Ok(from.into()),
        Err(fault) if from < 0 => Err(fault),
        start => {
            let start = start.ok().filter(|start| *start < text.len());
            let searched = start.map(|start| &text[..text.floor_char_boundary(start + wanted.len())]);
            Ok(index_at(text, searched.and_then(|searched| searched.rfind(wanted))))
        }
    }
}

fn substring<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let text = args[0].text()?;
    let end = args.get(2).map_or(Ok(text.len()), |end| offset(text, end.int()?))?;
    let part = text.get(offset(text, args[1].int()?)?..end);
    built(part.ok_or(Fault::Error("a substring ends before it starts"))?, meter)
}

fn replace<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (text, old, new) = (args[0].text()?, args[1].text()?, args[2].text()?);
    let count = text.matches(old).take(limit(args.get(3))?).count();
    meter.build::<u8>(text.len().saturating_add(count.saturating_mul(new.len())))?;
    Ok(text.replacen(old, new, count).into())
}

fn split<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (text, separator, most) = (args[0].text()?, args[1].text()?, limit(args.get(2))?);
    meter.build::<u8>(text.len())?;
    if !separator.is_empty() {
        return list_of(text.splitn(most, separator), meter);
    }
    let characters = text.char_indices().take(most).enumerate();
    list_of(
        characters.map(
            |(index, (at, c))| if index + 1 == most { &text[at..] } else { &text[at..at + c.len_utf8()] },
        ),
        meter,
    )
}

pub fn list_of<'a, 't>(texts: impl Iterator<Item = &'t str>, meter: &mut Meter) -> Outcome<Val<'a>> {
    texts.map(|text| meter.build::<Val>(1).map(|()| text.into())).collect::<Outcome<Vec<_>>>().map(Val::from)
}

fn join<'a>(args: &[Val<'a>], meter: &mut Meter) -> Outcome<Val<'a>> {
    let (list, separator) = (args[0].list()?, args.get(1).map_or(Ok(""), Val::text)?);
    let mut joined = String::new();
    for index in 0..list.len() {
        let item = list.get(index, meter)?;
        meter.build::<u8>(separator.len() + item.byte_count())?;
        joined.extend([if index == 0 { "" } else { separator }, item.text()?]);
    }
    meter.charge(traversal(2 * joined.chars().count()))?;
    Ok(joined.into())
}

/// Text in double quotes. `write` takes each character that has no escape of one letter.
pub fn quote(text: &str, write: fn(char, &mut String)) -> String {
    let mut out = String::from('"');
    for character in text.chars() {
        match "\x07\x08\x0c\n\r\t\x0b\\\"".find(character) {
            Some(index) => out.extend(['\\', char::from(b"abfnrtv\\\""[index])]),
            None => write(character, &mut out),
        }
    }
    out + "\""
}
