use bytes::Bytes;
use tenon_value::Map;
use tenon_value::protobuf::{Decoder, Field, Writer, fields, peek_text};

use super::{Decoded, Message, read_entry, write_entries};
use crate::labels::CLAIM_NAMESPACE;
use crate::protocol::{Capability, Request, RequestMeta, Resource, SecretData, State, Subject};

impl Request {
    /// Reads a request. Its objects share the given bytes, and are decoded as far as they are read.
    pub fn decode(message: &Bytes) -> Decoded<Self> {
        Self::read(message, &mut Decoder::new(message))
    }

    /// Writes the request.
    pub fn encode(&self) -> Bytes {
        let mut writer = Writer::default();
        self.write_fields(&mut writer);
        writer.finish()
    }
}

impl<'a> Subject<'a> {
    /// Finds the XR in a request without decoding or checking the rest. What cannot be found is empty.
    pub fn of(request: &'a [u8]) -> Self {
        let xr = [2, 1, 1]
            .into_iter()
            .fold(request, |message, number| fields(message).bytes_of(number).unwrap_or_default());
        let namespace = peek_text(xr, &["metadata", "namespace"])
            .or_else(|| peek_text(xr, &["metadata", "labels", CLAIM_NAMESPACE]));
        let [kind, name] =
            [&["kind"][..], &["metadata", "name"]].map(|keys| peek_text(xr, keys).unwrap_or_default());
        Self { kind, name, namespace: namespace.unwrap_or_default() }
    }
}

impl Message for Request {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        let Field::Bytes(bytes) = field else { return Ok(()) };
        match number {
            1 => self.meta = Some(RequestMeta::read(bytes, decoder)?),
            2 => self.observed = Some(State::read(bytes, decoder)?),
            3 => self.desired = Some(State::read(bytes, decoder)?),
            4 => self.input = Some(decoder.map(bytes)?),
            5 => self.context = Some(decoder.map(bytes)?),
            6 => read_entry(&mut self.extra_resources, bytes, decoder)?,
            7 => read_entry(&mut self.credentials, bytes, decoder)?,
            8 => read_entry(&mut self.required_resources, bytes, decoder)?,
            9 => read_entry(&mut self.required_schemas, bytes, decoder)?,
            _ => {}
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        write_entries(&self.required_schemas, writer, 9);
        write_entries(&self.required_resources, writer, 8);
        write_entries(&self.credentials, writer, 7);
        write_entries(&self.extra_resources, writer, 6);
        self.context.iter().for_each(|context| writer.map(5, context));
        self.input.iter().for_each(|input| writer.map(4, input));
        self.desired.iter().for_each(|desired| desired.write(writer, 3));
        self.observed.iter().for_each(|observed| observed.write(writer, 2));
        self.meta.iter().for_each(|meta| meta.write(writer, 1));
    }
}

impl Message for RequestMeta {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        let capabilities = match (number, field) {
            (1, Field::Bytes(tag)) => return decoder.text(tag).map(|tag| self.tag = tag),
            (2, Field::Varint(only)) => vec![only],
            (2, Field::Bytes(packed)) => {
                packed.iter().try_for_each(|_| decoder.count()).and_then(|()| fields(packed).packed())?
            }
            _ => return Ok(()),
        };
        self.capabilities.extend(capabilities.into_iter().map(|number| Capability(number as i32)));
        decoder.count()
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.capabilities.iter().rev().for_each(|capability| writer.varint(2, capability.0 as u64));
        writer.text(1, &self.tag);
    }
}

/// `Resources`.
impl Message for Vec<Resource> {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        if let (1, Field::Bytes(item)) = (number, field) {
            self.push(Resource::read(item, decoder)?);
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.iter().rev().for_each(|item| item.write(writer, 1));
    }
}

/// `Credentials`.
impl Message for Option<SecretData> {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        if let (1, Field::Bytes(data)) = (number, field) {
            *self = Some(SecretData::read(data, decoder)?);
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.iter().for_each(|data| data.write(writer, 1));
    }
}

/// `CredentialData`.
impl Message for SecretData {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        if let (1, Field::Bytes(entry)) = (number, field) { self.read_entry(entry, decoder) } else { Ok(()) }
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.write_entries(writer, 1);
    }
}

/// `Schema`.
impl Message for Option<Map> {
    fn read_field(&mut self, number: u32, field: Field<'_>, decoder: &mut Decoder<'_>) -> Decoded<()> {
        if let (1, Field::Bytes(schema)) = (number, field) {
            *self = Some(decoder.map(schema)?);
        }
        Ok(())
    }

    fn write_fields(&self, writer: &mut Writer) {
        self.iter().for_each(|schema| writer.map(1, schema));
    }
}
