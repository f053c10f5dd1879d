//! Services that are down for a while, or that differ from Amazon's in its default region.

use super::s3::S3;
use crate::common::{GRAPH, POSTS, Ran, Sandbox};

/// A world, and a bucket with its posts in the folder `posts`.
fn world() -> (Sandbox, S3) {
    let (sandbox, s3) = (Sandbox::with_world(), S3::start());
    s3.put("posts/all.csv", sandbox.read("posts.csv"));
    (sandbox, s3)
}

fn extract(sandbox: &Sandbox, s3: &S3, out: &str) -> Ran {
    let arguments =
        format!("extract {GRAPH} {} --out {out}", POSTS.replace("posts.csv", "s3://bucket/posts"));
    sandbox.run_under(&s3.launcher(), &arguments)
}

#[track_caller]
fn assert_extracts(sandbox: &Sandbox, s3: &S3) -> Ran {
    let ran = extract(sandbox, s3, "out").succeeded();
    assert!(sandbox.read("out/features.csv") == sandbox.features(&format!("{GRAPH} {POSTS}")));
    ran
}

#[test]
fn an_outage_is_logged_once_and_the_job_outlasts_it() {
    let (sandbox, s3) = world();
    // One more try than object_store makes by default.
    s3.state().failures = 11;
    let ran = assert_extracts(&sandbox, &s3);
    assert_eq!(ran.stderr.matches("503 Service Unavailable").count(), 1, "{}", ran.stderr);
}

#[test]
fn results_go_to_a_service_without_bulk_delete() {
    let (sandbox, s3) = world();
    extract(&sandbox, &s3, "s3://bucket/out").succeeded();
    let has = |name: &str| s3.state().objects.contains_key(&format!("out/{name}"));
    assert!(has("features.csv") && has("_SUCCESS") && !has("_UNFINISHED") && !has("_PROBE"));
}

#[test]
fn a_bucket_is_found_in_another_region() {
    let (sandbox, s3) = world();
    s3.state().region = "eu-north-1";
    assert_extracts(&sandbox, &s3);
}

#[test]
fn keys_with_doubled_slashes_are_read_and_one_that_cannot_be_is_named() {
    let (sandbox, s3) = (Sandbox::with_world(), S3::start());
    let posts = sandbox.read("posts.csv");
    let lines = Vec::from_iter(posts.split_inclusive('\n'));
    s3.put("posts//a.csv", lines[..9_000].concat());
    s3.put("posts/b///c.csv", lines[0].to_owned() + &lines[9_000..].concat());
    s3.put("posts/folder//", "");
    assert_extracts(&sandbox, &s3);

    s3.put("posts/../d.csv", lines[0]);
    extract(&sandbox, &s3, "out").assert_failed(2, &["posts/../d.csv", "rename"]);
}
