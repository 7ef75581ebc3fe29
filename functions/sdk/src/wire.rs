//! Protobuf's wire format. Requests come from the host's own encoder, so a malformed one is a panic.

pub type Bytes = &'static [u8];

const MALFORMED: &str = "the request is not valid protobuf";

/// One field of a message.
#[derive(Clone, Copy)]
pub struct Field {
    pub number: u64,
    /// The value, if it is a varint.
    pub integer: u64,
    /// The value, if it is not.
    pub bytes: Bytes,
    /// All of the field, for passing it on.
    pub whole: Bytes,
}

pub fn fields(mut rest: Bytes) -> impl Iterator<Item = Field> {
    std::iter::from_fn(move || (!rest.is_empty()).then(|| next_field(&mut rest)))
}

fn next_field(rest: &mut Bytes) -> Field {
    let start = *rest;
    let key = read_varint(rest);
    let (integer, length) = match key & 7 {
        0 => (read_varint(rest), 0),
        1 => (0, 8),
        2 => (0, usize::try_from(read_varint(rest)).unwrap_or(usize::MAX)),
        5 => (0, 4),
        _ => panic!("{MALFORMED}"),
    };
    let bytes = rest.split_off(..length).expect(MALFORMED);
    Field { number: key >> 3, integer, bytes, whole: &start[..start.len() - rest.len()] }
}

fn read_varint(rest: &mut Bytes) -> u64 {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = rest.split_off_first().expect(MALFORMED);
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return value;
        }
    }
    panic!("{MALFORMED}")
}

/// The bytes of a field of a message; empty if it is absent.
pub fn field(message: Bytes, number: u64) -> Bytes {
    repeated(message, number).last().unwrap_or_default()
}

pub fn repeated(message: Bytes, number: u64) -> impl Iterator<Item = Bytes> {
    fields(message).filter(move |field| field.number == number).map(|field| field.bytes)
}

/// The key and value of an entry of a map.
pub fn entry(entry: Bytes) -> (&'static str, Bytes) {
    let (mut key, mut value): (Bytes, Bytes) = (&[], &[]);
    for field in fields(entry) {
        match field.number {
            1 => key = field.bytes,
            2 => value = field.bytes,
            _ => {}
        }
    }
    (text(key), value)
}

pub fn text(bytes: Bytes) -> &'static str {
    str::from_utf8(bytes).expect(MALFORMED)
}

pub fn double(bytes: Bytes) -> f64 {
    f64::from_le_bytes(*bytes.first_chunk().expect(MALFORMED))
}

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn integer(&mut self, number: u64, value: u64) {
        self.varint(number << 3);
        self.varint(value);
    }

    pub fn double(&mut self, number: u64, value: f64) {
        self.varint(number << 3 | 1);
        self.raw(&value.to_le_bytes());
    }

    pub fn bytes(&mut self, number: u64, bytes: &[u8]) {
        self.varint(number << 3 | 2);
        self.varint(bytes.len() as u64);
        self.raw(bytes);
    }

    pub fn text(&mut self, number: u64, text: &str) {
        self.bytes(number, text.as_bytes());
    }

    pub fn message(&mut self, number: u64, write: impl FnOnce(&mut Self)) {
        self.varint(number << 3 | 2);
        let start = self.0.len();
        self.0.push(0);
        write(self);
        self.set_length(start);
    }

    pub fn entry(&mut self, number: u64, key: &str, write: impl FnOnce(&mut Self)) {
        self.message(number, |out| {
            out.text(1, key);
            out.message(2, write);
        });
    }

    /// Fills in the byte at `start` with the length of what follows, which moves up if one byte is too few.
    fn set_length(&mut self, start: usize) {
        let end = self.0.len();
        self.varint((end - start - 1) as u64);
        let (mut length, width) = ([0; 10], self.0.len() - end);
        length[..width].copy_from_slice(&self.0[end..]);
        self.0.pop();
        if width > 1 {
            self.0.copy_within(start + 1..end, start + width);
        }
        self.0[start..start + width].copy_from_slice(&length[..width]);
    }

    fn varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }
}

/// A value that is decoded when it is first read, and written as it came unless it was changed.
#[derive(Clone, Default)]
pub struct Lazy<T> {
    encoded: Option<Bytes>,
    decoded: std::cell::OnceCell<T>,
}

pub trait Message {
    fn decode(bytes: Bytes) -> Self;
    fn encode(&self, out: &mut Writer);
}

impl<T: Message> Lazy<T> {
    pub const fn encoded(bytes: Bytes) -> Self {
        Self { encoded: Some(bytes), decoded: std::cell::OnceCell::new() }
    }

    pub fn get(&self) -> &T {
        self.decoded.get_or_init(|| T::decode(self.encoded.unwrap_or_default()))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.get();
        self.encoded = None;
        self.decoded.get_mut().expect("it was just decoded")
    }

    pub fn encode(&self, out: &mut Writer) {
        match self.encoded {
            Some(bytes) => out.raw(bytes),
            None => self.get().encode(out),
        }
    }
}

#[test]
fn a_message_of_any_length_reads_back() {
    for length in [0, 1, 127, 128, 16_383, 16_384, 3 << 20] {
        let body: Vec<_> = (0..length).map(|index| index as u8).collect();
        let (mut nested, mut direct) = (Writer::default(), Writer::default());
        nested.message(20, |out| out.raw(&body));
        direct.bytes(20, &body);
        assert!(nested.0 == direct.0 && field(nested.0.leak(), 20) == body, "{length}");
    }
}
