//! What is written comes back, also after a spreadsheet or an editor has had it.
#![allow(clippy::unwrap_used)]

use std::fs;

use groundswell_core::{Error, Result};
use groundswell_dataset::{Dataset, FILES, Row, Summary};
use groundswell_features::Group;
use tempfile::TempDir;

fn dataset() -> Dataset {
    let row = |(number, hashtag): (u64, &str)| Row {
        hashtag: hashtag.into(),
        posts: 40 + number,
        viral: number == 1,
        features: (0..30)
            .map(|column| [50.0, 1.0 / 3.0, -2.5e-17][column % 3] * (number + 1) as f64)
            .collect(),
        reached_at: Some(1_700_000_000_123_457 + number as i64),
        posts_at_horizon: (number < 2).then_some(number + 12),
        viral_at: (number == 1).then_some(-1),
        conductance: vec![1.0, 0.75 / (number + 1) as f32],
        sweep: vec![[0.1; 29]; number as usize],
    };
    Dataset {
        extra_columns: vec!["rate_20".into()],
        rows: (0..).zip(["#a", "#b", "#café"]).map(row).collect(),
        summary: Some(Summary { curve_posts: vec![1, 10], ..Summary::default() }),
    }
}

fn written(dataset: &Dataset) -> TempDir {
    let folder = TempDir::new().unwrap();
    dataset.write(folder.path()).unwrap();
    folder
}

fn read_after<Bytes: AsRef<[u8]>>(edit: impl Fn(String) -> Bytes) -> Result<Dataset> {
    let folder = written(&dataset());
    let table = folder.path().join("features.csv");
    fs::write(&table, edit(fs::read_to_string(&table).unwrap())).unwrap();
    Dataset::read(&table)
}

fn with_numbers(text: &str, format: fn(f64) -> String) -> String {
    let line =
        |line: &str| Vec::from_iter(line.split(',').map(|cell| cell.parse().map_or(cell.into(), format)));
    text.lines().map(|it| line(it).join(",") + "\n").collect()
}

fn complaint(result: Result<Dataset>) -> String {
    match result {
        Err(Error::BadInput(message)) => message,
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[test]
fn a_folder_comes_back_exactly() {
    let folder = written(&dataset());
    assert_eq!(Dataset::read(folder.path()).unwrap(), dataset());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), FILES.len());
    let table = fs::read_to_string(folder.path().join(FILES[0])).unwrap();
    assert!(
        table.contains(
            ",rate_20,posts_at_horizon,reached_at,viral_at\n#a,40,0,50,0.3333333333333333,-2.5e-17,"
        )
    );
}

#[test]
fn empty_cells_and_awkward_hashtags_come_back() {
    let mut dataset = dataset();
    dataset.rows[0].hashtag = "#a,\"b\";\nc".into();
    dataset.rows.iter_mut().for_each(|row| row.features[Group::Geography.columns()].fill(f64::NAN));
    let read = Dataset::read(written(&dataset).path()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{dataset:?}"));
    assert!(!read.has_group(Group::Geography) && read.has_group(Group::Network));
}

#[test]
fn a_file_saved_again_reads_the_same() {
    let edits: [fn(String) -> Vec<u8>; 11] = [
        |text| format!("sep=,\r\nMy features, 2024\r\n,,,\r\n{}", text.replace("rate_20", "Rate_20")).into(),
        |text| text.replace(',', "\t").replace('.', ",").into(),
        |text| with_numbers(&text, |number| format!("{number:.2}")).into(),
        |text| with_numbers(&text, |number| format!("{number:.2E}")).into(),
        |text| format!("\u{feff}{},,,\r\n", text.replace('\n', "\r\n")).into(),
        |text| text.replace(',', ";").replace('.', ",").replace("e-", "E-").into(),
        |text| {
            format!("\u{feff}{}", text.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect()
        },
        |text| text.replace("#a,40,0", "\"#a\", 40.0 ,FALSE").replace("#b,41,1", "#b,41,True").into(),
        |text| text.lines().take(1).chain(text.lines().rev().take(3)).collect::<Vec<_>>().join("\r").into(),
        |text| format!(",{}", text.replace("\n#", "\n7,#")).into(),
        |text| format!("notes,{}", text.replace("\n#", "\nodd one,#")).into(),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        assert_eq!(read_after(edit).unwrap(), dataset(), "edit {number}");
    }
}

#[test]
fn an_edit_is_kept_and_a_thousands_point_is_no_decimal_mark() {
    let edited =
        read_after(|text| text.replace("-2.5e-17", "0").replace("0.3333333333333333", "0.4")).unwrap();
    assert_eq!(edited.rows[0].features[..3], [50.0, 0.4, 0.0]);
    let grouped = read_after(|text| text.replace(',', ";").replace('.', ",").replace(";150;", ";1.500;"));
    assert!(complaint(grouped).contains("line 4: `adopters` is \"1.500\""));
}

#[test]
fn side_files_serve_fewer_rows_but_not_other_rows() {
    let fewer =
        read_after(|text| text.lines().filter(|line| !line.starts_with("#a")).collect::<Vec<_>>().join("\n"));
    assert_eq!(fewer.unwrap(), Dataset { rows: dataset().rows.split_off(1), ..dataset() });

    let other = read_after(|text| text.replace("#a,40,0,50,", "#a,40,0,300,")).unwrap();
    assert_eq!(other.summary, None);
    assert!(other.rows.iter().all(|row| row.conductance.is_empty() && row.sweep.is_empty()));
}

#[test]
fn a_bad_cell_is_named_with_its_file_and_line() {
    for (from, to, expected) in [
        ("#b,41,1,100,", "#b,41,1,many,", "line 3: `adopters` is \"many\""),
        ("#b,41,1,100,", "#b,41,1,inf,", "line 3: `adopters` is \"inf\""),
        ("#b,41,1,100,", "#b,41,1,,", "line 3: `adopters` is empty"),
        ("#b,41,1,", "#b,41,2,", "line 3: `viral` is \"2\""),
        ("#b,41,", "#b,-41,", "line 3: `posts` is \"-41\""),
        ("#b,41,", "#b,", "line 3: 35 cells where the header has 36"),
        ("#b,", "#a,", "line 3: \"#a\" already has a row, on line 2"),
        ("-5e-17,13,", "#DIV/0!,13,", "line 3: `rate_20` is \"#DIV/0!\""),
        ("density", "thickness", "line 1: the header lacks density"),
        ("rate_20", "Edges", "line 1: two columns are named"),
    ] {
        for ending in ["\n", "\r\n", "\r"] {
            let message = complaint(read_after(|text| text.replace(from, to).replace('\n', ending)));
            assert!(message.contains(&format!("features.csv, {expected}")), "{ending:?}: {message}");
        }
    }
    let latin1 = |text: String| text.chars().map(|letter| letter as u8).collect::<Vec<u8>>();
    assert!(complaint(read_after(latin1)).contains("line 4: \"#caf\u{fffd}\" is not UTF-8"));
    assert!(complaint(read_after(|_| "")).contains("the header lacks hashtag"));
}

#[test]
fn side_files_may_be_missing_or_foreign_but_not_damaged_or_too_new() {
    let folder = written(&dataset());
    let [summary, series] = ["summary.json", "series.bin"].map(|name| folder.path().join(name));
    fs::write(&series, &fs::read(&series).unwrap()[..40]).unwrap();
    assert!(complaint(Dataset::read(folder.path())).contains("damaged"));

    fs::remove_file(series).unwrap();
    assert_eq!(Dataset::read(folder.path()).unwrap().summary, dataset().summary);

    let later =
        fs::read_to_string(&summary).unwrap().replace("\"format_version\": 1", "\"format_version\": 2");
    fs::write(&summary, later).unwrap();
    assert!(complaint(Dataset::read(folder.path())).contains("later release"));

    fs::write(&summary, "{\"of\": \"another program\"}").unwrap();
    assert_eq!(Dataset::read(folder.path()).unwrap().summary, None);
}
