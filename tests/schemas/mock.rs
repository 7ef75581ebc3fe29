//! A server on loopback, for answers that the real programs cannot be made to give.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::images::{Image, digest};

pub struct Request {
    /// The server's own.
    pub address: String,
    pub path: String,
    pub authorization: String,
}

pub struct Answer {
    pub status: u16,
    /// Lines that each end with CRLF.
    pub headers: String,
    pub body: Vec<u8>,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into() }
    }

    /// What a registry answers that has only this image, under any name.
    pub fn from_image(image: &Image, request: &Request) -> Self {
        match image.blobs.iter().find(|blob| request.path.ends_with(&digest(blob))) {
            Some(blob) => Self::new(200, blob.clone()),
            None => Self::new(200, image.root()),
        }
    }
}

/// Serves until the tests end, and gives its address.
pub fn serve(answer: impl Fn(&Request) -> Answer + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port is free");
    let address = listener.local_addr().expect("it has an address").to_string();
    let own = address.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let after = |prefix| head.iter().find_map(|line| line.strip_prefix(prefix)).unwrap_or_default();
            let path = after("GET ").trim_end_matches(" HTTP/1.1").to_owned();
            let request =
                Request { address: own.clone(), path, authorization: after("authorization: ").to_owned() };
            let Answer { status, headers, body } = answer(&request);
            let head = format!(
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
                body.len()
            );
            _ = stream.write_all(&[head.into_bytes(), body].concat());
        }
    });
    address
}
