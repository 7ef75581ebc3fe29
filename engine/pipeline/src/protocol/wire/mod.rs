//! Requests and responses as protobuf. The numbers are those of `proto/run_function.proto`.

mod request;
mod response;

use std::collections::BTreeMap;

use tenon_value::Str;
use tenon_value::protobuf::{Decoder, Error, Field, Writer, fields};

use super::{Ready, Resource, SecretData, State};

type Decoded<T> = Result<T, Error>;

/// A message of the protocol. Fields that it does not know are passed over.
trait Message: Default {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()>;

    /// Writes the fields, the last one first.
    fn write_fields(&self, writer: &mut Writer);

    fn read(bytes: &[u8], decoder: &mut Decoder<'_>) -> Decoded<Self> {
        decoder.count()?;
        let mut message = Self::default();
        for field in fields(bytes) {
            let (number, field) = field?;
            message.read_field(number, field, decoder)?;
        }
        Ok(message)
    }

    fn write(&self, writer: &mut Writer, number: u32) {
        writer.message(number, |writer| self.write_fields(writer));
    }
}

fn read_entry<T: Message>(
    map: &mut BTreeMap<Str, T>,
    entry: &[u8],
    decoder: &mut Decoder<'_>,
) -> Decoded<()> {
    let (key, value) = fields(entry).entry()?;
    map.insert(decoder.text(key)?, T::read(value, decoder)?);
    Ok(())
}

fn write_entries<T: Message>(map: &BTreeMap<Str, T>, writer: &mut Writer, number: u32) {
    for (key, value) in map.iter().rev() {
        writer.entry(number, key, |writer, number| value.write(writer, number));
    }
}

impl Message for State {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Bytes(bytes)) => self.composite = Some(Resource::read(bytes, decoder)?),
            (2, Field::Bytes(entry)) => read_entry(&mut self.resources, entry, decoder)?,
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        write_entries(&self.resources, writer, 2);
        self.composite.iter().for_each(|composite| composite.write(writer, 1));
    }
}

impl Message for Resource {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        match (number, field) {
            (1, Field::Bytes(bytes)) => self.object = Some(decoder.map(bytes)?),
            (2, Field::Bytes(entry)) => self.connection_details.read_entry(entry, decoder)?,
            (3, Field::Varint(1)) => self.ready = Ready::True,
            (3, Field::Varint(2)) => self.ready = Ready::False,
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        if self.ready != Ready::Unspecified {
            writer.varint(3, self.ready as u64);
        }
        self.connection_details.write_entries(writer, 2);
        self.object.iter().for_each(|object| writer.map(1, object));
    }
}

impl SecretData {
    fn read_entry(&mut self, entry: &[u8], decoder: &mut Decoder<'_>) -> Decoded<()> {
        let (key, value) = fields(entry).entry()?;
        self.0.insert(decoder.text(key)?, value.to_vec());
        Ok(())
    }

    fn write_entries(&self, writer: &mut Writer, number: u32) {
        for (key, value) in self.0.iter().rev() {
            writer.entry(number, key, |writer, number| writer.bytes(number, value));
        }
    }
}
