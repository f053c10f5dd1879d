//! Against a real S3 server, which `deploy/test/with-s3.sh` starts, and against local stand-ins for outages.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use std::{env, fs, thread};

use groundswell_bucket::Completeness::Whole;
use groundswell_bucket::{Access, Address, Buckets, Object, SUCCESS, UNFINISHED};
use groundswell_core::{Error, Progress, Result};

fn buckets(variables: &[(&str, &str)]) -> Buckets {
    Buckets::any(Access::from_variables(variables.iter().map(|&(name, value)| (name.into(), value.into()))))
}

fn with_keys(endpoint: &str, secret: &str) -> Buckets {
    buckets(&[
        ("AWS_ENDPOINT_URL", endpoint),
        ("AWS_ACCESS_KEY_ID", "test"),
        ("AWS_SECRET_ACCESS_KEY", secret),
    ])
}

fn endpoint() -> String {
    env::var("GROUNDSWELL_TEST_S3").expect("run under deploy/test/with-s3.sh")
}

fn server() -> Buckets {
    with_keys(&endpoint(), "test-secret")
}

fn at(key: &str) -> Address {
    format!("s3://allowed/crate/{key}").parse().expect("an address")
}

fn publish(files: &[(&str, &[u8])], folder: &str) {
    let local = tempfile::tempdir().expect("a folder");
    files.iter().for_each(|(name, bytes)| fs::write(local.path().join(name), bytes).expect("a file"));
    let names = Vec::from_iter(files.iter().map(|(name, _)| name.to_string()));
    server().publish(local.path(), &names, &at(folder), Whole, &Progress::default()).expect("published");
}

fn list(key: &str) -> Result<Vec<Object>> {
    server().list(&at(key), &Progress::default())
}

fn read(object: &Object) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    server().open(object, &Progress::default()).expect("allowed").read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("http://{}", listener.local_addr().expect("an address"));
    (listener, url)
}

#[test]
#[ignore = "needs an S3 server"]
fn published_files_come_back_whole_and_in_order() {
    let large: Vec<u8> = (0..11_000_001u32).flat_map(u32::to_le_bytes).collect();
    publish(&[("b é+.csv", b"b"), ("a.csv", &large), (".hidden", b"x"), ("empty", b"")], "whole");
    publish(&[("z.csv", b"z")], "whole/a");
    publish(&[("beside.csv", b"x")], "whole-other");

    let objects = list("whole/").unwrap();
    let names: Vec<_> = objects.iter().map(|object| object.address.clone()).collect();
    assert_eq!(names, ["whole/a/z.csv", "whole/a.csv", "whole/b é+.csv"].map(at));
    assert!(read(&objects[1]).unwrap() == large);
    assert_eq!(read(&objects[2]).unwrap(), b"b");
    assert_eq!(list("whole/a.csv").unwrap(), objects[1..2]);
    assert_eq!(read(&list("whole/empty").unwrap()[0]).unwrap(), b"");
    assert_eq!(read(&list(&format!("whole/a/{SUCCESS}")).unwrap()[0]).unwrap(), b"z.csv\n");
}

#[test]
#[ignore = "needs an S3 server"]
fn an_object_replaced_after_listing_is_not_read() {
    publish(&[("posts.csv", b"old")], "replaced");
    let before = list("replaced").unwrap();
    publish(&[("posts.csv", b"new")], "replaced");
    assert_ne!(list("replaced").unwrap(), before);
    let error = read(&before[0]).unwrap_err().downcast::<Error>().unwrap();
    assert!(matches!(error, Error::BadInput(message) if message.contains("has changed")));
}

#[test]
#[ignore = "needs an S3 server"]
fn results_that_fail_halfway_are_marked_until_published_again() {
    publish(&[("a", b"old"), ("b", b"old")], "halfway");
    let local = tempfile::tempdir().unwrap();
    fs::write(local.path().join("a"), "new").unwrap();
    let names = ["a", "missing"].map(String::from);
    assert!(server().publish(local.path(), &names, &at("halfway"), Whole, &Progress::default()).is_err());

    assert_eq!(read(&list("halfway/a").unwrap()[0]).unwrap(), b"new");
    assert!(list("halfway").unwrap_err().to_string().contains(UNFINISHED));
    assert!(list(&format!("halfway/{SUCCESS}")).is_err());
    publish(&[("a", b"new"), ("b", b"new")], "halfway");
    assert_eq!(list("halfway").unwrap().len(), 2);
}

#[test]
#[ignore = "needs an S3 server"]
fn wrong_names_and_keys_are_told_apart() {
    let progress = &Progress::default();
    assert!(matches!(list("nothing"), Err(Error::BadInput(message)) if message.contains("no files")));
    let no_bucket = "s3://no-such-bucket/posts".parse().unwrap();
    assert!(matches!(server().list(&no_bucket, progress), Err(Error::NotFound(_))));
    let stranger = with_keys(&endpoint(), "wrong-secret");
    assert!(matches!(stranger.list(&at("whole"), progress), Err(Error::Denied(_))));
    assert!(matches!(stranger.check_writable(&at("whole"), progress), Err(Error::Denied(_))));
    assert_eq!(server().check_writable(&at("probed"), progress), Ok(()));
    assert!(!format!("{stranger:?}").contains("wrong-secret"));
}

#[test]
fn the_machines_credentials_are_fetched_only_when_asked_for() {
    let (metadata, metadata_url) = listen();
    metadata.set_nonblocking(true).unwrap();
    let (_service, service_url) = listen();
    let list_briefly = |name, value| {
        let progress = Progress::default();
        let variables =
            [("AWS_ENDPOINT_URL", &*service_url), ("AWS_METADATA_ENDPOINT", &metadata_url), (name, value)];
        thread::scope(|scope| {
            let listing = scope.spawn(|| buckets(&variables).list(&at("posts"), &progress));
            let mut asked = None;
            while !listing.is_finished() {
                asked = asked.or(metadata.accept().ok());
                if asked.is_some() {
                    progress.cancel();
                }
                thread::sleep(Duration::from_millis(5));
            }
            (listing.join().unwrap().unwrap_err(), asked.is_some())
        })
    };
    for (name, value) in
        [("AWS_ACCESS_KEY_ID", ""), ("AWS_ROLE_ARN", "role"), ("AWS_SKIP_SIGNATURE", "false")]
    {
        let (error, asked) = list_briefly(name, value);
        assert!(error.to_string().contains("there are no keys") && !asked, "{error}");
    }
    assert_eq!(list_briefly("GROUNDSWELL_INSTANCE_CREDENTIALS", "true"), (Error::Cancelled, true));
}

#[test]
fn a_public_bucket_is_read_unsigned() {
    let ((service, service_url), (_metadata, metadata_url)) = (listen(), listen());
    let answer = |mut connection: TcpStream| {
        let mut request = [0; 4096];
        let length = connection.read(&mut request).unwrap();
        let head = match request.starts_with(b"HEAD") {
            true => "200 OK\r\nContent-Length: 7\r\nETag: \"v\"",
            false => "403 Listing is not public\r\nContent-Length: 0",
        };
        write!(connection, "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").unwrap();
        String::from_utf8_lossy(&request[..length]).to_lowercase()
    };
    let answering =
        thread::spawn(move || String::from_iter(service.incoming().flatten().take(2).map(answer)));
    let variables = [
        ("AWS_ENDPOINT_URL", &*service_url),
        ("AWS_METADATA_ENDPOINT", &metadata_url),
        ("AWS_SKIP_SIGNATURE", "true"),
    ];
    assert_eq!(buckets(&variables).list(&at("posts"), &Progress::default()).unwrap()[0].bytes, 7);
    assert!(!answering.join().unwrap().contains("authorization"));
}
