//! Parquet's types and nulls.

use std::sync::Arc;

use groundswell_core::{Key, Progress, SECOND};
use groundswell_input::{Options, Repost, Source, read_follows};
use parquet::column::writer::ColumnWriter;
use parquet::errors::Result;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::fixture::{assert_refused, follows, key, pairs, posts};

/// A column's rows, each with any number of values.
pub enum Values<'a> {
    Integers(Vec<Vec<i64>>),
    Floats(Vec<Vec<f64>>),
    Texts(Vec<Vec<&'a str>>),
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
