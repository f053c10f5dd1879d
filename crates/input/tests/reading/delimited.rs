//! Delimited text as people save it.

use groundswell_core::SECOND;
use groundswell_input::{EdgeOrder, Format, Options};

use crate::fixture::{
    assert_refused, follows, follows_with, key, named, one, pairs, posts, posts_with, users_with,
};

#[test]
fn follows_are_the_same_however_they_are_saved() {
    let files = [
        "follower,followee\n1,2\n30,ann",
        "\u{feff}Follower ID;Followee ID;\r\n1;2;\r\n;;\r\n   \r\n30;ann;\r\n\r\n",
        "follower\tfollowee\r1\t2\r30\tann\r",
        "\"followee\", \"follower\"\n\"2\", \"1.0\"\n \"@ann\" , 30 \n",
        "sep=|\nWho follows whom, 2024\n\n|follower|followee\n0|1|2\n1|30|ann\n",
        "# follower followee\n1  2\n# a remark\n30\tann\n",
        "follower,followee\n1,2\n\u{feff}follower,followee\n30,ann\n",
        "```csv\nuser_id,following\n1,2\n30,ann\n```\n",
    ];
    for file in files {
        assert_eq!(follows(file), Ok(pairs([("1", "2"), ("30", "ann")])), "{file:?}");
    }
}

#[test]
fn numbers_of_every_length_are_read_exactly_across_chunks() {
    let digits = "18446744073709551615000";
    let id = |number: usize| match number % 101 {
        0 => "0".to_owned(),
        1 => format!("0{number}"),
        _ => format!("{number}{digits}")[..1 + number % 23].to_owned(),
    };
    let rows: Vec<_> = (1..40_000).map(|number| (id(number), id(number * 7 / 3))).collect();
    for (separator, line_end) in [(",", "\n"), ("\t", "\r\n")] {
        let lines: String =
            rows.iter().map(|(from, to)| format!("{to}{separator}{from}{line_end}")).collect();
        let read = follows(format!("followee{separator}follower{line_end}{lines}")).unwrap();
        assert!(read == pairs(rows.iter().map(|(from, to)| (&**from, &**to))));
    }
}

#[test]
fn posts_are_the_same_with_quotes_as_in_the_fast_path() {
    let ids =
        ["7", "0", "007", "1234567890123456", "12345678901234567", "ann", "@ann", "7.0", " 7", "NA", ""];
    let lists = ["", "abc", "abcd_1234", "#Abc #abc b", "null", " é ", "7 8", "a_hashtag_of_some_length"];
    let times = ["5", "0", "1450129452000", "1.5", "2015-12-14 21:44:12", "soon"];
    let rows = (0..9_000).map(|at| {
        [
            lists[at % 8],
            times[at / 7 % 6],
            ids[at % 11],
            ids[at / 11 % 11],
            ids[at / 5 % 11],
            lists[at / 9 % 8],
        ]
    });
    let read = |quote: &str, line_end: &str| {
        let lines =
            rows.clone().map(|row| row.map(|cell| format!("{quote}{cell}{quote}")).join(",") + line_end);
        let file = format!("tags,time,user,id,repost_of,mentions\n{}", lines.collect::<String>());
        posts_with(one(file), &Options { skip_bad_rows: true, ..Options::default() }).unwrap()
    };
    let quoted = read("\"", "\n");
    assert!(quoted.1.rows > 5_000 && quoted.1.bad_rows > 1_000);
    assert!(read("", "\n") == quoted && read("", "\r\n") == quoted);
}

#[test]
fn rows_of_every_length_are_split_into_the_same_cells() {
    let row = |length: usize| format!("1,{0},{length},a,\"x,{0}\",7\n", "x".repeat(length));
    let read = posts(format!("time,note,user,tags,other,mentions\n{}", String::from_iter((1..300).map(row))))
        .unwrap();
    assert_eq!(read.len(), 299);
    for (length, post) in (1..).zip(read) {
        assert_eq!(
            (post.user, post.hashtags.concat(), post.mentions),
            (key(&format!("{length}")), "a".to_owned(), vec![key("7")])
        );
    }
}

#[test]
fn an_edge_list_must_be_told_who_follows_whom() {
    let files = [
        "1 2\n3 4\n",
        "% a graph\n1\t2\t0.5\n3 4\n",
        "source,target\n1,2\n3,4\n",
        "ego;alter\n1;2\n3;4\n",
        "1 2 {}\n3 4 {}",
    ];
    for file in files {
        assert_refused(follows(file), "--edges follower-first");
        let read = |order| follows_with(one(file), &Options { edges: Some(order), ..Options::default() });
        assert_eq!(read(EdgeOrder::FollowerFirst), Ok(pairs([("1", "2"), ("3", "4")])), "{file:?}");
        assert_eq!(read(EdgeOrder::FolloweeFirst), Ok(pairs([("2", "1"), ("4", "3")])), "{file:?}");
        assert_eq!(
            read(EdgeOrder::Mutual),
            Ok(pairs([("1", "2"), ("3", "4"), ("2", "1"), ("4", "3")])),
            "{file:?}"
        );
    }
    let wengs = follows_with(vec![named("data/follower_gcc.anony.dat", "1 2\n")], &Options::default());
    assert_eq!(wengs, Ok(pairs([("1", "2"), ("2", "1")])));
}

#[test]
fn dated_follows_stop_at_the_time_given() {
    let options = Options { follows_until: Some(10 * SECOND), ..Options::default() };
    assert_eq!(
        follows_with(one("follower,followee,time\n1,2,10\n3,4,11\n"), &options),
        Ok(pairs([("1", "2")]))
    );
}

#[test]
fn columns_can_be_named_and_ignored() {
    let columns = [("time", "Wann"), ("user", "wer"), ("id", "")]
        .map(|(ours, theirs)| (ours.to_owned(), theirs.to_owned()));
    let options = Options { columns: columns.to_vec(), ..Options::default() };
    let (posts, _) = posts_with(one("id,user,wann,wer,tag\n1,x,5,7,a\n"), &options).unwrap();
    assert_eq!((posts[0].time, posts[0].user, posts[0].id), (5 * SECOND, key("7"), None));
}

#[test]
fn quoted_line_breaks_do_not_end_a_chunk() {
    let row = |number: usize| {
        format!("{number},1,\"{}\n9,9,\"\"#no\n#t{number}\",5\" tall\n", " ".repeat(number % 90))
    };
    let posts = posts(format!("time,user,text,note\n{}", (0..8_000).map(row).collect::<String>())).unwrap();
    assert_eq!(posts.len(), 8_000);
    for (number, post) in (0..).zip(posts) {
        assert_eq!(
            (post.time, post.hashtags),
            (number * SECOND, vec!["no".to_owned(), format!("t{number}")])
        );
    }
}

#[test]
fn stray_quotes_swallow_no_rows() {
    let file = |texts: &[&str]| {
        let rows = (1_700_000_000..).zip(texts).map(|(time, text)| format!("{time}\t7\t{text}\n"));
        format!("time\tuser\ttext\n{}", rows.collect::<String>())
    };
    let hashtags = |file: &str, format| {
        let (posts, _) = posts_with(one(file), &Options { format, ..Options::default() })?;
        Ok(Vec::from_iter(posts.iter().map(|post| post.hashtags.join(" "))))
    };
    let stray = file(&["\"again #a", "a \"word\" #b", "\"last\" #c"]);
    assert_refused(
        hashtags(&stray, None),
        "line 2: a quoted cell goes on after its closing quote; pass --format unquoted",
    );
    assert_refused(
        hashtags(&file(&["\"open #a"]), None),
        "line 2: a quote is never closed; pass --format unquoted",
    );
    assert_eq!(hashtags(&stray, Some(Format::Unquoted)).unwrap(), ["a", "b", "c"]);
    let (kept, tally) =
        posts_with(one(stray), &Options { skip_bad_rows: true, ..Options::default() }).unwrap();
    assert_eq!((kept.len(), tally.bad_rows), (1, 2));

    let valid = file(&["\"so it begins #a", "#b", "he is 6 ft 2\""]);
    assert_eq!(hashtags(&valid, None).unwrap(), ["a b"]);
}

#[test]
fn a_cell_with_lists_on_its_lines_is_one_cell() {
    for list in ["1,2,3", "2023-12-01, Berlin, Arena\n2023-12-02, Paris, Zenith"] {
        let file = format!("time,user,text\n1700000000,7,\"see\n{list} #tag\"\n");
        assert_eq!(posts(file).unwrap()[0].hashtags, ["tag"]);
    }
    let places = "user,location\n1,\"Brooklyn\nNew York, USA\"\n2,\"Paris\n75001, France\"\n";
    assert_eq!(users_with(one(places), &Options::default()).unwrap().len(), 2);
}

#[test]
fn a_list_of_ids_is_not_one_id() {
    for list in ["20 30 40", "20;30", "\"20,30,40\""] {
        assert_refused(follows(format!("follower,followee\n1,2\n1,{list}\n")), "is a list");
    }
}

#[test]
fn a_geography_is_any_label_or_none() {
    let file = "user,country\n1,NA\n2,\n3\n4,NaN\n5,\" Co\u{302}te \"\"d\"\" \"\n";
    let labels: Vec<_> =
        users_with(one(file), &Options::default()).unwrap().into_iter().map(|(_, label)| label).collect();
    assert_eq!(labels, ["NA", "", "", "", "Côte \"d\""]);
}

#[test]
fn a_file_without_rows_has_none() {
    for file in ["", "\n\n", "time,user,hashtags", "time,user,hashtags\n", "[]"] {
        assert_eq!(posts(file), Ok(Vec::new()), "{file:?}");
    }
}

#[test]
fn a_row_that_looks_like_json_leaves_a_table_a_table() {
    assert_eq!(posts("raw;time;user;hashtags\n{\"a\":1};1;2;tag\n").unwrap().len(), 1);
}
