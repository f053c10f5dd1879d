//! Parquet's types and nulls.

use std::sync::Arc;

use groundswell_core::{Key, Progress, SECOND};
use groundswell_input::{ClueKind, Options, Repost, Source, read_follows};
use parquet::column::writer::ColumnWriter;
use parquet::errors::Result;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::fixture::{assert_refused, follows, key, named, one, pairs, posts, posts_with};

/// A column's rows, each with any number of values.
pub enum Values<'a> {
    Integers(Vec<Vec<i64>>),
    Floats(Vec<Vec<f64>>),
    Texts(Vec<Vec<&'a str>>),
    SixteenBytes(Vec<Vec<i128>>),
}

pub fn parquet(fields: &str, columns: &[Values<'_>], group_rows: usize) -> Vec<u8> {
    write(fields, columns, group_rows).expect("the values fit the schema")
}

fn write(fields: &str, columns: &[Values<'_>], group_rows: usize) -> Result<Vec<u8>> {
    let schema = Arc::new(parse_message_type(&format!("message table {{ {fields} }}"))?);
    let mut file = SerializedFileWriter::new(Vec::new(), schema, Arc::default())?;
    let lengths = |column: &Values<'_>| -> Vec<usize> {
        match column {
            Values::Integers(rows) => rows.iter().map(Vec::len).collect(),
            Values::Floats(rows) => rows.iter().map(Vec::len).collect(),
            Values::Texts(rows) => rows.iter().map(Vec::len).collect(),
            Values::SixteenBytes(rows) => rows.iter().map(Vec::len).collect(),
        }
    };
    let (count, schema) = (lengths(&columns[0]).len(), file.schema_descr().clone());
    for start in (0..count).step_by(group_rows) {
        let (mut group, range) = (file.next_row_group()?, start..count.min(start + group_rows));
        for (column, leaf) in columns.iter().zip(schema.columns()) {
            let levels = |&length: &usize| {
                (0..length.max(1))
                    .map(move |item| (leaf.max_def_level() * i16::from(length > 0), i16::from(item > 0)))
            };
            let (definitions, repetitions): (Vec<_>, Vec<_>) =
                lengths(column)[range.clone()].iter().flat_map(levels).unzip();
            let (definitions, repetitions, range) = (Some(&*definitions), Some(&*repetitions), range.clone());
            let mut writer = group.next_column()?.expect("a leaf for each column");
            match (writer.untyped(), column) {
                (ColumnWriter::Int64ColumnWriter(writer), Values::Integers(rows)) => {
                    writer.write_batch(&rows[range].concat(), definitions, repetitions)
                }
                (ColumnWriter::DoubleColumnWriter(writer), Values::Floats(rows)) => {
                    writer.write_batch(&rows[range].concat(), definitions, repetitions)
                }
                (ColumnWriter::ByteArrayColumnWriter(writer), Values::Texts(rows)) => {
                    let texts: Vec<_> = rows[range].concat().into_iter().map(Into::into).collect();
                    writer.write_batch(&texts, definitions, repetitions)
                }
                (ColumnWriter::FixedLenByteArrayColumnWriter(writer), Values::SixteenBytes(rows)) => {
                    let values =
                        rows[range].concat().into_iter().map(|value| value.to_be_bytes().to_vec().into());
                    writer.write_batch(&Vec::from_iter(values), definitions, repetitions)
                }
                _ => panic!("{} has the wrong type", leaf.name()),
            }?;
            writer.close()?;
        }
        group.close()?;
    }
    file.into_inner()
}

#[test]
fn numbers_lists_and_nulls_are_read_as_text_would_be() {
    let fields =
        "required int64 created_at (TIMESTAMP(NANOS,false)); optional group user { optional int64 id; }
        optional group hashtags (LIST) { repeated group list { optional binary element (STRING); } }
        optional double repost_of; repeated int64 mentions; optional int64 tweet_id;";
    let columns = [
        Values::Integers(vec![vec![1_500], vec![2_000_000_000], vec![-3_000]]),
        Values::Integers(vec![vec![7], vec![8], vec![9]]),
        Values::Texts(vec![vec!["A", "#b", "a"], vec![], vec!["c"]]),
        Values::Floats(vec![vec![], vec![7.0], vec![f64::NAN]]),
        Values::Integers(vec![vec![1, 2], vec![], vec![3]]),
        Values::Integers(vec![vec![], vec![5], vec![6]]),
    ];
    let posts = posts(parquet(fields, &columns, 2)).unwrap();
    let read: Vec<_> = posts
        .iter()
        .map(|post| {
            (post.time, post.user, post.hashtags.join(" "), post.repost, post.mentions.len(), post.id)
        })
        .collect();
    assert_eq!(
        read,
        [
            (1, key("7"), "a b".to_owned(), Repost::No, 2, None),
            (2 * SECOND, key("8"), String::new(), Repost::Of(key("7")), 0, Some(key("5"))),
            (-3, key("9"), "c".to_owned(), Repost::No, 1, Some(key("6"))),
        ]
    );
}

#[test]
fn ids_keep_their_sign_and_rounded_or_missing_ones_are_refused() {
    let fields = "optional int64 follower (INTEGER(64,false)); optional int64 followee;";
    let file = |rows: Vec<Vec<i64>>| {
        parquet(fields, &[Values::Integers(vec![vec![-1]; 2]), Values::Integers(rows)], 1)
    };
    let largest = "18446744073709551615";
    assert_eq!(follows(file(vec![vec![4], vec![-5]])).unwrap(), pairs([(largest, "4"), (largest, "-5")]));
    assert_refused(follows(file(vec![vec![4], vec![]])), "input, row 2: an id is empty");
    let floats = [Values::Floats(vec![vec![9.06e17]]), Values::Floats(vec![vec![1.0]])];
    assert_refused(
        follows(parquet("required double follower; required double followee;", &floats, 1)),
        "lost digits",
    );
}

#[test]
fn a_column_that_outgrows_its_dictionary_is_read_whole() {
    let ids: Vec<_> = (0..30_000).map(|number| format!("did:plc:{number:060}")).collect();
    let columns = [
        Values::Texts(ids.iter().map(|id| vec![&**id]).collect()),
        Values::Texts(vec![vec!["hub"]; ids.len()]),
    ];
    let file =
        parquet("required binary follower (STRING); required binary followee (STRING);", &columns, ids.len());
    assert!(follows(file).unwrap() == pairs(ids.iter().map(|id| (&**id, "hub"))));
}

#[test]
fn a_file_on_disk_is_read_in_place() {
    let columns = [0, 1].map(|offset| Values::Integers((0..10_000).map(|id| vec![id + offset]).collect()));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("no-extension");
    std::fs::write(&path, parquet("required int64 follower; required int64 followee;", &columns, 5_000))
        .unwrap();
    let options = Options { scratch: Some(folder.path().join("missing")), ..Options::default() };
    let tally = read_follows(
        vec![Source::file("follows".to_owned(), path)],
        &options,
        &Progress::default(),
        &|batch| {
            assert!(
                batch
                    .followers
                    .iter()
                    .zip(&batch.followees)
                    .all(|(from, to)| *to == Key::number(from.low + 1))
            );
            Ok(())
        },
    );
    assert_eq!(tally.unwrap().rows, 10_000);
}

#[test]
fn posts_with_nulls_and_dictionaries_are_those_of_the_same_table_as_text() {
    const ROWS: usize = 9_000;
    let long = "a_hashtag_that_is_longer_than_32_bytes";
    let hashtags = |row: usize| ["a", "", "#B é b", long, "1 2 3 4 5", "nan"][row % 6];
    let mentions = |row: usize| ["", "7", "Ann 8 ann", "", "NA"][row % 5];
    let reposted = |row: usize| ["", "", "Bo", "9"][row % 4];
    let texts = |cell: &dyn Fn(usize) -> &'static str| {
        Values::Texts(
            (0..ROWS).map(|row| Vec::from_iter(Some(cell(row)).filter(|it| !it.is_empty()))).collect(),
        )
    };
    let numbers = |every: usize| {
        Values::Integers((0..ROWS).map(|row| vec![row as i64; usize::from(row % every == 0)]).collect())
    };
    let columns = [numbers(1), numbers(1), numbers(7), texts(&hashtags), texts(&mentions), texts(&reposted)];
    for repost_of in ["repost_of", "retweet_of"] {
        let fields = format!(
            "required int64 time; optional int64 user; optional int64 id; optional binary tags (STRING);
             optional binary mentions (STRING); optional binary {repost_of} (STRING);"
        );
        let line = |row: usize| {
            let id = if row.is_multiple_of(7) { row.to_string() } else { String::new() };
            format!("{row},{row},{id},{},{},{}\n", hashtags(row), mentions(row), reposted(row))
        };
        let table =
            format!("time,user,id,tags,mentions,{repost_of}\n{}", String::from_iter((0..ROWS).map(line)));
        assert!(posts(parquet(&fields, &columns, 8_500)).unwrap() == posts(table).unwrap());
    }
}

#[test]
fn a_list_may_hold_the_word_nan_and_a_bad_hashtag_fails_only_its_row() {
    let fields = "required int64 time; required int64 user; repeated binary tags (STRING);";
    let long = "x".repeat(2_000);
    let numbers = || Values::Integers(vec![vec![1]; 3]);
    let file =
        parquet(fields, &[numbers(), numbers(), Values::Texts(vec![vec!["nan"], vec![&long], vec![]])], 3);
    assert_refused(posts(&*file), "row 2: the hashtag");
    let (read, _) = posts_with(one(file), &Options { skip_bad_rows: true, ..Options::default() }).unwrap();
    assert_eq!(Vec::from_iter(read.iter().map(|post| post.hashtags.concat())), ["nan", ""]);
}

#[test]
fn a_partition_may_be_any_column() {
    let numbers = || Values::Integers(vec![vec![1]; 2]);
    let file = parquet("required int64 time; required int64 user;", &[numbers(), numbers()], 2);
    let source = named("tag=Kite/repost_of=7/mentions=8/part.parquet", file);
    let (read, _) = posts_with(vec![source], &Options::default()).unwrap();
    assert_eq!(
        (read.len(), read[1].hashtags.concat(), read[1].repost),
        (2, "kite".to_owned(), Repost::Of(key("7")))
    );
    assert_eq!(read[1].mentions, [key("8")]);
}

#[test]
fn mastodon_accounts_in_a_list_keep_their_servers() {
    let fields =
        "required int64 created_at; required group account { required binary acct; required binary url; }
        repeated binary tags; repeated group mentions { required binary acct; required binary url; }";
    let texts = |row: &[&'static str]| Values::Texts(vec![row.to_vec()]);
    let columns = [
        Values::Integers(vec![vec![1]]),
        texts(&["ann"]),
        texts(&["https://one.example/@ann"]),
        texts(&["kite"]),
        texts(&["bo", "cy@two.example"]),
        texts(&["https://one.example/@bo", "https://two.example/@cy"]),
    ];
    assert_eq!(
        posts(parquet(fields, &columns, 1)).unwrap()[0].mentions,
        ["bo@one.example", "cy@two.example"].map(key)
    );
}

#[test]
fn decimals_and_uuids_are_read_as_they_are_written() {
    let fields = "required int64 time (DECIMAL(18,3)); required fixed_len_byte_array(16) user (UUID);
        required fixed_len_byte_array(16) id (DECIMAL(38,2)); required binary tags (STRING);";
    let columns = [
        Values::Integers(vec![vec![1_050], vec![-500]]),
        Values::SixteenBytes(vec![vec![0x0123_4567_89ab_cdef_0123_4567_89ab_cdef]; 2]),
        Values::SixteenBytes(vec![vec![176_820_000_000_111_111_100], vec![-700]]),
        Values::Texts(vec![vec!["a"]; 2]),
    ];
    let read = posts(parquet(fields, &columns, 2)).unwrap();
    assert_eq!(read[0].user, key("01234567-89ab-cdef-0123-456789abcdef"));
    assert_eq!((read[0].time, read[0].id), (1_050_000, Some(key("1768200000001111111"))));
    assert_eq!((read[1].time, read[1].id), (-500_000, Some(key("-7"))));
}

#[test]
fn conditions_and_indices_in_lists_are_read_from_x_v2_posts() {
    let fields =
        "required binary id; required int64 author_id; required int64 created_at; required binary text;
        repeated group referenced_tweets { required binary type; required binary id; }
        repeated binary edit_history_tweet_ids;
        required group geo { required group coordinates { repeated double coordinates; } }";
    let texts =
        |rows: [&'static str; 4]| Values::Texts(rows.map(|row| row.split_terminator(',').collect()).into());
    let columns = [
        texts(["1", "2", "3", "4"]),
        Values::Integers(vec![vec![5], vec![6], vec![7], vec![8]]),
        Values::Integers(vec![vec![1]; 4]),
        texts(["#a #b", "#c", "RT @ann: #a…", "#d"]),
        texts(["", "quoted", "quoted,retweeted", "replied_to"]),
        texts(["", "1", "2,1", "1"]),
        texts(["1", "2", "3", "9,4"]),
        Values::Floats(vec![vec![139.69, 35.68], vec![], vec![], vec![]]),
    ];
    let options = Options::default();
    let (read, _) = posts_with(one(parquet(fields, &columns, 4)), &options).unwrap();
    assert_eq!(
        Vec::from_iter(read.iter().map(|post| (post.repost.author(), post.hashtags.concat()))),
        [(None, "ab"), (None, "c"), (Some(key("5")), "ab"), (None, "d")]
            .map(|(author, tags)| (author, tags.to_owned()))
    );
    assert_eq!(read[3].id, Some(key("9")));
    assert_eq!(read[0].clues, [(ClueKind::CoordinateZone, "Asia/Tokyo".to_owned())]);
    assert!(!options.notes.fields().concat().contains("ignored"));
}
