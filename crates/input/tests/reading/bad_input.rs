//! What cannot be read is refused with its place, its cause and the way out.

use std::io::{Cursor, Read, repeat};

use groundswell_input::{EdgeOrder, Options, Source};

use crate::fixture::{assert_refused, follows, follows_with, named, one, posts, posts_with};

#[test]
fn the_first_bad_row_is_the_one_named() {
    let file = |first_bad: usize| {
        let rows = (2..60_000).map(|line| {
            if line >= first_bad && line % 500 == 0 { "1234567890\n" } else { "1234567890,987654321\n" }
        });
        format!("follower,followee\n{}", rows.collect::<String>())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    for _ in 0..10 {
        let sources = vec![named("good", file(60_000)), named("late", file(30_500)), named("early", file(0))];
        let read = pool.install(|| follows_with(sources, &Options::default()));
        assert_refused(read, "late, line 30500: 2 cells are expected, and \"1234567890\" has 1");
    }
}

#[test]
fn skipped_rows_are_counted_and_leave_nothing_behind() {
    let file = "time,user,hashtags,mentions\n1,1,lost,2 9.06e+17\n2,1,\"kept\n\",3\nsoon,1,a,\n4,1,a,b,c\n5,1,\"open\n6,1,last\n";
    assert_refused(posts(file), "input, line 2: the id \"9.06e+17\" has lost digits");
    assert_refused(posts(file.replace(" 9.06e+17", "")), "line 5: \"soon\" is not a time");
    let (posts, tally) =
        posts_with(one(file), &Options { skip_bad_rows: true, ..Options::default() }).unwrap();
    let read: Vec<_> = posts.iter().map(|post| (post.hashtags.join(" "), post.mentions.len())).collect();
    assert_eq!((read, tally.bad_rows), (vec![("kept".to_owned(), 1), ("last".to_owned(), 0)], 4));
}

#[test]
fn what_a_spreadsheet_adds_is_not_taken_for_users() {
    assert_refused(follows("follower,followee\n1,2\nTotal,2\n"), "line 3: it is a row of totals");
    assert_refused(follows("follower,followee\n(id),(id)\n1,2\n"), "line 2: \"(id)\" is a remark");
    assert_refused(follows("follower,followee\n-,-\n1,2\n"), "line 2: \"-\" stands where an id is missing");
    let options = Options { edges: Some(EdgeOrder::Mutual), ..Options::default() };
    assert_refused(follows_with(one("# edges\n1 2\n#N/A 3\n"), &options), "line 3: \"#N/A\" stands where");
}

#[test]
fn a_later_header_does_not_hide_the_rows_above_it() {
    assert_refused(
        follows("follower;followee\n1;2\nfollower,followee\n3,4\n"),
        "line 3: 2 cells are expected",
    );
}

#[test]
fn a_stray_quote_is_no_part_of_an_id() {
    assert_refused(
        posts("time\tuser\ttext\n1\t\"1\t#a\n2\t1\tsaid \"so\" #b\n"),
        "line 2: a quoted cell goes on after its closing quote",
    );
}

#[test]
fn a_missing_column_is_named_beside_those_found() {
    assert_refused(
        posts("Title\nwhen;user;tags\n1;1;a\n"),
        "\"time\", and the file has \"when\", \"user\", \"tags\"",
    );
    assert_refused(posts("{\"time\":1,\"user\":1}\n"), "--column hashtags=NAME");
    assert_refused(follows("follower,fan\n1,2\n"), "--column followee=NAME");
    assert_refused(follows("time,user,hashtags\n1,2,a\n"), "--column follower=NAME");
    assert_refused(posts("time,user,user,tag\n1,1,2,a\n"), "two columns are named \"user\"");
    let with_column = |ours: &str, theirs: &str| {
        let options = Options { columns: vec![(ours.to_owned(), theirs.to_owned())], ..Options::default() };
        posts_with(one("time,user,tag,rt\n1,1,a,2\n"), &options)
    };
    assert_refused(with_column("repost", "rt"), "the name before = is one of");
    assert_refused(with_column("repost_of", "tr"), "--column repost_of=NAME");
}

#[test]
fn files_that_are_not_text_say_what_they_are() {
    assert_refused(posts(*b"PK\x03\x04\x14\0"), "truncated or damaged zip");
    assert_refused(posts(*b"\xd0\xcf\x11\xe0\0"), "save it as .xlsx or CSV");
    assert_refused(posts("<?xml version='1.0'?><rss></rss>"), "neither GraphML nor GEXF");
    assert_refused(posts(*b"t\0i\0m\0e\0"), "UTF-16");
    assert_refused(posts(*b"time,user,tag\n1,1,caf\xe9\n"), "save the file as UTF-8");
    assert_refused(
        follows_with(vec![Source::file("gone.csv".to_owned(), "/no/such/file".into())], &Options::default()),
        "cannot read gone.csv",
    );
}

#[test]
fn input_past_the_limits_is_refused() {
    let endless = Cursor::new("time,user,tag\n1,1,a\n2,1,").chain(repeat(b'a'));
    let read = posts_with(vec![Source::stream("input".to_owned(), Box::new(endless))], &Options::default());
    assert_refused(read, "line 3: a record is longer than the limit of 64 MiB");
    let list = |length: usize| {
        format!(
            "time,user,tag\n1,1,{}\n",
            (0..length).map(|number| format!("t{number} ")).collect::<String>()
        )
    };
    assert_eq!(posts(list(1_000)).unwrap()[0].hashtags.len(), 1_000);
    assert_refused(posts(list(1_001)), "limit of 1000");
    let long = "a".repeat(1_025);
    assert_eq!(posts(format!("time,user,tag\n1,{0},{0}\n", &long[1..])).unwrap().len(), 1);
    for (column, row) in [("tag", "1,1,X"), ("tag", "1,X,a"), ("text", "1,1,#X"), ("tag,id", "1,1,a,X")] {
        let file = format!("time,user,{column}\n{}\n", row.replace('X', &long));
        assert_refused(posts(file), "longer than the limit of 1 KiB");
    }
    let nested = format!("{{\"time\":1,\"user\":1,\"tags\":{}{}}}", "[".repeat(50_000), "]".repeat(50_000));
    assert_refused(posts(nested), "limit of 128");
}
