//! A stand-in for S3, with one bucket, that misbehaves as a test tells it to. It has no call for deleting many objects.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread;

use url::Url;

#[derive(Default)]
pub struct State {
    pub objects: BTreeMap<String, Vec<u8>>,
    /// The region that requests must be signed for, unless it is empty.
    pub region: &'static str,
    /// How many of the next reads of an object are answered with 503.
    pub failures: usize,
    /// Whether reads of an object get no answer.
    pub stalls: bool,
    /// The connections of those reads.
    pub stalled: Vec<TcpStream>,
}

pub struct S3 {
    address: String,
    state: Arc<Mutex<State>>,
}

struct Request {
    method: String,
    url: Url,
    headers: BTreeMap<String, String>,
    body: Vec<u8>,
}

/// A status with any further lines of the head, and a body.
type Response = (String, Vec<u8>);

impl S3 {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let s3 = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = s3.state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = serve(it, &state)));
        s3
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn put(&self, key: &str, contents: impl Into<Vec<u8>>) {
        self.state().objects.insert(key.into(), contents.into());
    }

    /// A launcher that points the binary here.
    pub fn launcher(&self) -> String {
        format!(
            "env AWS_ENDPOINT_URL=http://{} AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=secret",
            self.address
        )
    }
}

fn serve(mut connection: TcpStream, state: &Mutex<State>) -> Option<()> {
    let request = Request::read(&connection)?;
    let mut state = state.lock().unwrap();
    let Some((head, body)) = state.answer(&request) else {
        state.stalled.push(connection);
        return None;
    };
    let fixed = "ETag: \"1\"\r\nLast-Modified: Sat, 01 Mar 2025 00:00:00 GMT\r\nConnection: close";
    write!(connection, "HTTP/1.1 {head}\r\n{fixed}\r\nContent-Length: {}\r\n\r\n", body.len()).ok()?;
    connection.write_all(if request.method == "HEAD" { &[] } else { &body }).ok()
}

impl Request {
    fn read(connection: &TcpStream) -> Option<Self> {
        let mut reader = BufReader::new(connection);
        let mut lines = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let mut words = first.split(' ');
        let (method, url) = (words.next()?.into(), Url::parse(&format!("http://s3{}", words.next()?)).ok()?);
        let header = |line: String| line.split_once(": ").map(|(name, value)| (name.into(), value.into()));
        let headers: BTreeMap<String, String> = lines.filter_map(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).ok()?;
        Some(Self { method, url, headers, body })
    }

    fn parameter(&self, name: &str) -> Option<String> {
        self.url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into())
    }
}

impl State {
    fn answer(&mut self, request: &Request) -> Option<Response> {
        let respond = |head: &str, body: &str| Some((head.into(), body.into()));
        if !request.headers["authorization"].contains(self.region) {
            return respond(&format!("301 Moved Permanently\r\nx-amz-bucket-region: {}", self.region), "");
        }
        let key = request.url.path().strip_prefix("/bucket/").unwrap_or_default();
        match (request.method.as_str(), self.objects.get(key)) {
            ("GET", _) if key.is_empty() => respond("200 OK", &self.list(&request.parameter("prefix")?)),
            (_, _) if key.is_empty() => respond("501 Not Implemented", ""),
            ("GET" | "HEAD", None) => respond("404 Not Found", ""),
            ("HEAD", Some(object)) => Some(("200 OK".into(), object.clone())),
            ("GET", Some(_)) if self.stalls => None,
            ("GET", Some(_)) if self.failures > 0 => {
                self.failures -= 1;
                respond("503 Slow Down", "")
            }
            ("GET", Some(object)) => {
                let range = request.headers["range"].strip_prefix("bytes=")?;
                let (first, last) = range.split_once('-')?;
                let head = format!("206 Partial Content\r\nContent-Range: bytes {range}/{}", object.len());
                Some((head, object[first.parse().ok()?..=last.parse().ok()?].into()))
            }
            // An upload in parts has only one here.
            ("PUT", _) => {
                self.objects.insert(key.into(), request.body.clone());
                respond("200 OK", "")
            }
            ("POST", _) => respond("200 OK", "<Result><UploadId>1</UploadId><ETag>\"1\"</ETag></Result>"),
            _ => {
                self.objects.remove(key);
                respond("204 No Content", "")
            }
        }
    }

    fn list(&self, prefix: &str) -> String {
        let entry = |(key, object): (&String, &Vec<u8>)| {
            let fixed = "<LastModified>2025-03-01T00:00:00Z</LastModified><ETag>\"1\"</ETag>";
            format!("<Contents><Key>{key}</Key><Size>{}</Size>{fixed}</Contents>", object.len())
        };
        let entries = self.objects.iter().filter(|(key, _)| key.starts_with(prefix)).map(entry);
        format!("<ListBucketResult>{}</ListBucketResult>", String::from_iter(entries))
    }
}
