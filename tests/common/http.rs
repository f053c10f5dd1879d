//! An HTTP client that sends exactly the headers that a test gives it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;

use super::PATIENCE;

/// The address of an HTTP port.
pub struct Http(pub String);

pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Http {
    /// The port of the first URL in a text.
    pub fn named_in(text: &str) -> Option<Self> {
        Some(Self(text.split('/').nth(2)?.into()))
    }

    /// It speaks HTTP/1.0, so that no answer comes in chunks.
    pub fn send(&self, method: &str, path: &str, headers: &[&str], body: &[u8]) -> TcpStream {
        let mut head = format!("{method} {path} HTTP/1.0\r\n");
        for (name, value) in [("Host", self.0.clone()), ("Content-Length", body.len().to_string())] {
            if !headers.iter().any(|header| header.starts_with(name)) {
                head += &format!("{name}: {value}\r\n");
            }
        }
        headers.iter().for_each(|header| head += &format!("{header}\r\n"));
        let mut stream = TcpStream::connect(&self.0).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).unwrap();
        stream
    }

    pub fn call(&self, method: &str, path: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Answer {
        let mut text = String::new();
        self.send(method, path, headers, body.as_ref()).read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.into(),
            body: body.into(),
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}
