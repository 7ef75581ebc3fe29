use bytes::Bytes;
use tenon_value::Map;
use tenon_value::go::duration::SECOND;
use tenon_value::protobuf::{Decoder, Field, Writer, fields};

use super::{Decoded, Message, read_entry, write_entries};
use crate::protocol::{
    ConditionStatus, FunctionCondition, FunctionResult, Match, Requirements, ResourceSelector, Response,
    SchemaSelector, Severity, State, Target,
};

impl Response {
    /// Reads a response.
    pub fn decode(message: &Bytes) -> Decoded<Self> {
        Self::read(message, &mut Decoder::new(message))
    }

    /// Writes the response. Objects that came in a request and were not changed are copied as they were.
    pub fn encode(&self) -> Bytes {
        let mut writer = Writer::default();
        self.write_fields(&mut writer);
        writer.finish()
    }

    fn read_meta(&mut self, meta: &[u8], decoder: &mut Decoder<'_>) -> Decoded<()> {
        for field in fields(meta) {
            match field? {
                (1, Field::Bytes(tag)) => self.tag = decoder.text(tag)?,
                (2, Field::Bytes(ttl)) => self.ttl = Some(read_duration(ttl)?),
                _ => {}
            }
        }
        Ok(())
    }
}

fn read_duration(duration: &[u8]) -> Decoded<i64> {
    fields(duration).try_fold(0i64, |total, field| {
        Ok(total.saturating_add(match field? {
            (1, Field::Varint(seconds)) => (seconds as i64).saturating_mul(SECOND),
            (2, Field::Varint(nanoseconds)) => (nanoseconds as i32).into(),
            _ => 0,
        }))
    })
}

fn write_duration(writer: &mut Writer, nanoseconds: i64) {
    for (number, part) in [(2, nanoseconds % SECOND), (1, nanoseconds / SECOND)] {
        if part != 0 {
            writer.varint(number, part as u64);
        }
    }
}

fn read_target(number: u64) -> Option<Target> {
    Some(if number == Target::CompositeAndClaim as u64 {
        Target::CompositeAndClaim
    } else {
        Target::Composite
    })
}

impl Message for Response {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        let Field::Bytes(bytes) = field else { return Ok(()) };
        match number {
            1 => self.read_meta(bytes, decoder)?,
            2 => self.desired = Some(State::read(bytes, decoder)?),
            3 => self.results.push(FunctionResult::read(bytes, decoder)?),
            4 => self.context = Some(decoder.map(bytes)?),
            5 => self.requirements = Some(Requirements::read(bytes, decoder)?),
            6 => self.conditions.push(FunctionCondition::read(bytes, decoder)?),
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.conditions.iter().rev().for_each(|condition| condition.write(writer, 6));
        self.requirements.iter().for_each(|requirements| requirements.write(writer, 5));
        self.context.iter().for_each(|context| writer.map(4, context));
        self.results.iter().rev().for_each(|result| result.write(writer, 3));
        self.desired.iter().for_each(|desired| desired.write(writer, 2));
        writer.message(1, |writer| {
            self.ttl.iter().for_each(|&ttl| writer.message(2, |writer| write_duration(writer, ttl)));
            writer.text(1, &self.tag);
        });
    }
}

impl Message for FunctionResult {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Varint(1)) => self.severity = Severity::Fatal,
            (1, Field::Varint(2)) => self.severity = Severity::Warning,
            (1, Field::Varint(3)) => self.severity = Severity::Normal,
            (2, Field::Bytes(message)) => self.message = decoder.text(message)?.into(),
            (3, Field::Bytes(reason)) => self.reason = Some(decoder.text(reason)?),
            (4, Field::Varint(target)) => self.target = read_target(target),
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.target.iter().for_each(|&target| writer.varint(4, target as u64));
        self.reason.iter().for_each(|reason| writer.bytes(3, reason.as_bytes()));
        writer.text(2, &self.message);
        writer.varint(1, self.severity as u64);
    }
}

impl Message for FunctionCondition {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Bytes(kind)) => self.kind = decoder.text(kind)?,
            (2, Field::Varint(2)) => self.status = ConditionStatus::True,
            (2, Field::Varint(3)) => self.status = ConditionStatus::False,
            (3, Field::Bytes(reason)) => self.reason = decoder.text(reason)?,
            (4, Field::Bytes(message)) => self.message = Some(decoder.text(message)?),
            (5, Field::Varint(target)) => self.target = read_target(target),
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.target.iter().for_each(|&target| writer.varint(5, target as u64));
        self.message.iter().for_each(|message| writer.bytes(4, message.as_bytes()));
        writer.text(3, &self.reason);
        writer.varint(2, self.status as u64);
        writer.text(1, &self.kind);
    }
}

impl Message for Requirements {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Bytes(entry)) => read_entry(&mut self.extra_resources, entry, decoder),
            (2, Field::Bytes(entry)) => read_entry(&mut self.resources, entry, decoder),
            (3, Field::Bytes(entry)) => read_entry(&mut self.schemas, entry, decoder),
            _ => Ok(()),
        }
    }

    fn write_fields(&self, writer: &mut Writer) {
        write_entries(&self.schemas, writer, 3);
        write_entries(&self.resources, writer, 2);
        write_entries(&self.extra_resources, writer, 1);
    }
}

impl Message for ResourceSelector {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        let Field::Bytes(bytes) = field else { return Ok(()) };
        match number {
            1 => self.api_version = decoder.text(bytes)?,
            2 => self.kind = decoder.text(bytes)?,
            3 => self.matching = Match::Name(decoder.text(bytes)?),
            4 => self.matching = Match::Labels(read_labels(bytes, decoder)?),
            5 => self.namespace = Some(decoder.text(bytes)?),
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.namespace.iter().for_each(|namespace| writer.bytes(5, namespace.as_bytes()));
        match &self.matching {
            Match::Name(name) => writer.bytes(3, name.as_bytes()),
            Match::Labels(labels) => writer.message(4, |writer| {
                for (key, value) in labels.iter().rev() {
                    writer.entry(1, key, |writer, number| writer.bytes(number, value.text().as_bytes()));
                }
            }),
        }
        writer.text(2, &self.kind);
        writer.text(1, &self.api_version);
    }
}

fn read_labels(message: &[u8], decoder: &mut Decoder<'_>) -> Decoded<Map> {
    let mut labels = Vec::new();
    for field in fields(message) {
        if let (1, Field::Bytes(entry)) = field? {
            let (key, value) = fields(entry).entry()?;
            labels.push((decoder.text(key)?, decoder.text(value)?.into()));
        }
    }
    Ok(labels.into_iter().collect())
}

impl Message for SchemaSelector {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Bytes(api_version)) => self.api_version = decoder.text(api_version)?,
            (2, Field::Bytes(kind)) => self.kind = decoder.text(kind)?,
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        writer.text(2, &self.kind);
        writer.text(1, &self.api_version);
    }
}
