//! Archives, and what is particular to Parquet's files and folders.

use std::io::{Cursor, Read, Write, repeat};

use groundswell_input::{Options, Repost};
use zip::write::SimpleFileOptions;

use crate::fixture::{assert_refused, case, case_bytes, key, named, one, posts, posts_with};

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, SimpleFileOptions::default()).expect("memory takes any write");
        archive.write_all(bytes).expect("memory takes any write");
    }
    archive.finish().expect("memory takes any write").into_inner()
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).expect("memory takes any write");
    }
    archive.into_inner().expect("memory takes any write")
}

#[test]
fn an_archive_is_read_like_a_folder() {
    let (second, bad) = (case_bytes("posts.csv.bz2"), b"time,user,tags\nsoon,1,a\n");
    for pack in [zip, tar] {
        let files: [(_, &[u8]); 4] = [
            ("d/README.md", b"Hello"),
            ("d/1.csv", b"time,user,tags\n9,1,a\n"),
            ("__MACOSX/d/1", b"\0\0"),
            ("d/2", &second),
        ];
        let read = posts(pack(&files)).unwrap();
        assert_eq!((read.len(), read[0].user), (6, key("1")));
        assert_refused(posts(pack(&[files[1], ("d/3.csv", bad)])), "input/d/3.csv, line 2");
        assert_refused(posts(pack(&files[..1])), "holds no data files");
    }
}

#[test]
fn a_truncated_or_damaged_container_is_an_error_even_when_bad_rows_are_skipped() {
    let options = Options { skip_bad_rows: true, ..Options::default() };
    let plain_tar = tar(&[("a", &case_bytes("plain.csv"))]);
    for length in [600, 1_024] {
        assert_refused(posts_with(one(&plain_tar[..length]), &options), "truncated");
    }
    for name in ["posts.zip", "posts.xlsx", "posts.csv.bz2", "posts.csv.xz", "posts.tar.gz"] {
        let whole = case_bytes(name);
        for length in [whole.len() / 2, whole.len() - 3] {
            assert_refused(posts_with(one(&whole[..length]), &options), "input");
        }
    }
    let mut file = case_bytes("checksummed.parquet");
    assert_eq!(posts(&*file).unwrap()[0].hashtags, ["kite", "river"]);
    let at = file.windows(4).position(|word| word == b"kite").unwrap();
    file[at] = b'b';
    assert_refused(posts_with(one(file), &options), "CRC");
}

#[test]
fn an_archive_past_the_limits_is_refused() {
    let nested = (0..5).fold(case_bytes("plain.csv"), |inner, _| zip(&[("inner", &inner)]));
    assert_refused(posts(nested), "more times than the limit of 4");
    let mut header = tar::Header::new_gnu();
    header.set_path("README").unwrap();
    header.set_size(400 << 20);
    header.set_cksum();
    let inner = zstd::encode_all(header.as_bytes().chain(repeat(0).take(400 << 20)), 1).unwrap();
    assert_refused(posts(zip(&[("inner", &inner)])), "200 times its size");
}

#[test]
fn a_workbook_gives_the_sheets_that_have_the_columns() {
    let options = Options::default();
    let (read, _) = posts_with(case("sheets.xlsx"), &options).unwrap();
    assert_eq!(Vec::from_iter(read.iter().map(|post| post.time / 1_000_000)), [1_710_410_400, 1_710_414_930]);
    assert!(options.notes.fields().concat().contains("sheet Notes: ignored"));
}

#[test]
fn parquet_has_struct_fields_and_the_columns_of_its_folders() {
    let name = "posts/is_retweet=true/location=S%C3%A3o%20Paulo/day=2024-03-14/part-0.parquet";
    let (read, _) =
        posts_with(vec![named(name, case_bytes("checksummed.parquet"))], &Options::default()).unwrap();
    let post = &read[0];
    assert_eq!((post.user, post.repost, &*post.clues[0].1), (key("9001"), Repost::OfUnknown, "são paulo"));
}
