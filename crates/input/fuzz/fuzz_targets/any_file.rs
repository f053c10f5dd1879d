//! Any bytes, as any kind of file: they are read or refused, and nothing panics.
#![no_main]

use std::io::Cursor;

use groundswell_core::{Error, Progress};
use groundswell_input::{
    EdgeOrder, Options, PostBatch, Source, TimeUnit, describe, follow_posts, read_follows, read_hashtag_list,
    read_posts, read_users,
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // Libraries parse Parquet and zip. Their panics are caught, but the fuzzer stops at any.
    let is_ours = !data.starts_with(b"PAR1") && !data.starts_with(b"PK");
    let Some((&choice, file)) = data.split_last().filter(|_| is_ours) else { return };
    let options = Options {
        skip_bad_rows: choice & 8 != 0,
        edges: (choice & 16 != 0).then_some(EdgeOrder::Mutual),
        follows_until: (choice & 32 != 0).then_some(5),
        time_unit: (choice & 64 != 0).then_some(TimeUnit::SpreadsheetDays),
        ..Options::default()
    };
    let named =
        |name: &str, bytes: &[u8]| Source::stream(name.to_owned(), Box::new(Cursor::new(bytes.to_vec())));
    let (source, progress) = (named("file", file), Progress::default());
    let outcome = match choice % 8 {
        0 => read_follows(vec![source], &options, &progress, &|_| Ok(())).map(drop),
        1 => read_users(vec![source], &options, &progress, &|_| Ok(())).map(drop),
        2 => describe(source, &options).map(drop),
        3 => follow_posts(source, &options, &progress, &mut |batch, _| check(batch)).map(drop),
        4 => read_hashtag_list(source).map(drop),
        5 => {
            let (posts, interactions) = file.split_at(file.len() / 3);
            let sources = vec![named("tag", posts), named("tag_rt", interactions), named("tag_men", interactions)];
            read_posts(sources, &options, &progress, &check).map(drop)
        }
        _ => read_posts(vec![source], &options, &progress, &check).map(drop),
    };
    assert!(matches!(outcome, Ok(()) | Err(Error::BadInput(_))), "{outcome:?}");
});

fn check(batch: &PostBatch) -> Result<(), Error> {
    assert!(batch.hashtags.iter().all(|hashtag| !hashtag.is_empty() && str::from_utf8(hashtag).is_ok()));
    assert!(batch.clues.iter().all(|clue| (clue.post as usize) < batch.posts.len()));
    assert_eq!(batch.posts.iter().map(|post| post.hashtags.len()).sum::<usize>(), batch.hashtags.len());
    assert_eq!(batch.posts.iter().map(|post| post.mentions.len()).sum::<usize>(), batch.mentions.len());
    Ok(())
}
