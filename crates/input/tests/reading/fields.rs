//! Fields as paths, and what the text and the other posts add to a post.

use groundswell_input::{IdCase, Options, Repost};

use crate::fixture::{assert_refused, key, one, posts, posts_with};

fn with_columns(columns: &[(&str, &str)]) -> Options {
    let columns = columns.iter().map(|&(ours, theirs)| (ours.to_owned(), theirs.to_owned())).collect();
    Options { columns, ..Options::default() }
}

#[test]
fn a_path_leads_through_objects_lists_and_cells() {
    let row = r#"{"time":1,"by":{"key":7},"marks":{"all":[{"word":"A"},{"word":"\u00e9"}]}}"#;
    let files = [
        row.to_owned(),
        format!(r#"{{"count":1,"result":{{"items":[{row}]}}}}"#),
        r#"{"time":1,"by":"{\"key\":7}","marks":"{\"all\":[{\"word\":\"a\"},{\"word\":\"é\"}]}"}"#.to_owned(),
        "time,by,marks\n1,\"{\"\"key\"\": 7}\",\"{'all': [{'word': 'a', 'at': f(1, 2)}, {'word': u'\\xe9'}]}\"\n".to_owned(),
        "time,by.key,marks.all.word\n1,7,a é\n".to_owned(),
    ];
    for file in files {
        let options = with_columns(&[("user", "by.key"), ("hashtags", "marks.all.word")]);
        let post = posts_with(one(&*file), &options).expect(&file).0.remove(0);
        assert_eq!((post.user, post.hashtags.join(" ")), (key("7"), "a é".to_owned()), "{file}");
    }
    assert_refused(posts(r#"{"time":1,"user":[1,2],"tags":[]}"#), "user is a list");
}

#[test]
fn a_post_that_lacks_a_column_does_not_give_way_to_one_inside_it() {
    assert_refused(
        posts(r#"{"time":1,"user":1,"words":"x","quoted":{"time":0,"user":2,"text":"y"}}"#),
        "--column hashtags=",
    );
}

#[test]
fn brackets_and_quotes_in_unread_strings_end_nothing() {
    let unread = |length: usize| format!(r#"{{"a":["{}\\\"}}]\\",{{"b":"["}}]}}"#, "x".repeat(length));
    let rows =
        (0..200).map(|length| format!(r#"{{"time":1,"other":{},"user":1,"tags":["a"]}}"#, unread(length)));
    assert_eq!(posts(format!("[{}]", Vec::from_iter(rows).join(","))).unwrap().len(), 200);
    assert_refused(
        posts("{\"time\":1,\"user\":1,\"tags\":[]}\n{\"time\":1 \"user\":1}\n"),
        "line 2: the JSON is malformed",
    );
}

#[test]
fn the_notes_say_which_field_is_read_as_what() {
    let options = Options::default();
    posts_with(one("created_at,user,likes,Tags,lang\n1,1,5,a,en\n"), &options).unwrap();
    assert_eq!(
        options.notes.fields(),
        ["input: time ← created_at, user, hashtags ← Tags; ignored: likes, lang"]
    );
}

#[test]
fn only_our_own_columns_give_a_repost_mentions() {
    let mentions = |column: &str, rows: usize| {
        let read =
            posts(format!("time,user,tags,{column},mentions\n{}", "1,1,a,2,3\n".repeat(rows))).unwrap();
        read.iter().map(|post| post.mentions.len()).sum::<usize>()
    };
    assert_eq!([mentions("repost_of", 100), mentions("retweeted_user_id", 100)], [100, 0]);
}

#[test]
fn a_column_is_believed_over_the_text() {
    let post =
        posts("time,user,text,is_retweet,mentions\n1,1,RT @ann: hi @bo #a,false,\n").unwrap().remove(0);
    assert_eq!((post.repost, post.mentions), (Repost::No, vec![]));
}

#[test]
fn a_cut_repost_takes_the_hashtags_and_the_author_of_its_original_from_anywhere() {
    let file =
        "id,time,user,text,retweet_id\n2,2,8,RT @ann: #a #b…,1\n1,1,7,#a #bc #d,\n3,3,9,RT @x: #e #f…,55\n";
    let (read, tally) = posts_with(one(file), &Options::default()).unwrap();
    assert_eq!((read[0].repost, read[0].hashtags.join(" ")), (Repost::Of(key("7")), "a bc d".to_owned()));
    assert_eq!((read[2].hashtags.concat(), tally.unresolved_reposts), ("e".to_owned(), 1));
    let listed = posts("time,user,text,hashtags\n1,1,RT @ann: #a #kitef…,a kitef\n").unwrap();
    assert_eq!(listed[0].hashtags, ["a"]);
}

#[test]
fn a_repost_that_is_skipped_lends_its_original_to_no_other_post() {
    let post = |id: u8, fields: &str| format!("{{\"id\":{id},\"time\":1,\"user\":1,{fields}}}\n");
    let bad_mention = r#""mentions":[{"id":"9.06e+17","screen_name":"ann"}]"#;
    let file = post(1, r##""text":"#a""##)
        + &post(2, &format!(r#""text":"RT @ann: …","retweet_id":1,{bad_mention}"#))
        + &post(3, r##""text":"#b""##);
    let options =
        Options { skip_bad_rows: true, ..with_columns(&[("mention_handles", "mentions.screen_name")]) };
    let (read, tally) = posts_with(one(file), &options).unwrap();
    assert_eq!((tally.bad_rows, read[1].repost, read[1].hashtags.concat()), (1, Repost::No, "b".to_owned()));
}

#[test]
fn letter_case_tells_users_apart_only_on_request_and_posts_always() {
    let read = |id_case| {
        let file = "time,user,tags,id,mentions\n1,Ann,a,Xy,ÉMILE 0aB did:plc:0123456789ABCDEF\n";
        let post = posts_with(one(file), &Options { id_case, ..Options::default() }).unwrap().0.remove(0);
        [vec![post.user, post.id.unwrap()], post.mentions].concat()
    };
    assert_eq!(read(IdCase::Ignored), ["ann", "Xy", "émile", "0ab", "did:plc:0123456789abcdef"].map(key));
    assert_eq!(read(IdCase::Exact), ["Ann", "Xy", "ÉMILE", "0aB", "did:plc:0123456789ABCDEF"].map(key));
}

#[test]
fn text_gives_the_same_posts_in_json_as_in_a_table() {
    let read = |header: [&str; 4], rows: [[&str; 4]; 2]| {
        let table = [header, rows[0], rows[1]].map(|cells| cells.join(",") + "\n").concat();
        let object =
            |row: [&str; 4]| [0, 1, 2, 3].map(|at| format!("{:?}:{:?}", header[at], row[at])).join(",");
        let read = posts(table).unwrap();
        assert_eq!(posts(rows.map(|row| format!("{{{}}}\n", object(row))).concat()).unwrap(), read);
        read
    };
    let by_id = read(
        ["time", "user_id", "screen_name", "text"],
        [["1", "7", "Ann", "#a"], ["2", "8", "bo", "RT @ann: #a"]],
    );
    assert_eq!(by_id[1].repost, Repost::Of(key("7")));
    let listed = read(
        ["time", "user", "mentions", "text"],
        [["1", "ann", "cy", "#a"], ["2", "bo", "ann cy", "RT @ann: #a"]],
    );
    assert_eq!((listed[0].mentions.len(), listed[1].mentions.len()), (1, 0));
}

#[test]
fn keys_may_change_from_one_object_to_the_next() {
    let file = r#"{"time":1,"user":1,"tags":"a","repost_of":9}
{"time":2,"user":2,"tags":"b"}
{"time":3, "tags":"c","other":{"user":5},"user":3 }
{"time":4,"user":4,"tags":"d","repost_of":8}"#;
    let read = posts(file).unwrap();
    assert_eq!(Vec::from_iter(read.iter().map(|post| post.user)), ["1", "2", "3", "4"].map(key));
    assert_eq!(Vec::from_iter(read.iter().map(|post| post.repost != Repost::No)), [true, false, false, true]);
}

#[test]
fn a_map_of_posts_is_not_taken_for_its_first_entry() {
    let post = r#"{"time":1,"user":1,"tags":"a"}"#;
    for file in [
        format!(r#"{{"0":{post},"1":{post}}}"#),
        format!(r#"{{"by_tag":{{"a":[{post}],"b":[{post}],"c":[{post}]}}}}"#),
    ] {
        assert_refused(posts(file), "posts under many keys");
    }
    let options = Options::default();
    assert_eq!(
        posts_with(one(format!(r#"{{"post":{post},"quoted":{post}}}"#)), &options).unwrap().0.len(),
        1
    );
    assert!(options.notes.warnings().concat().contains(r#"those under "quoted" are not"#));
}

#[test]
fn a_time_of_day_is_not_lost_or_misread_in_silence() {
    for time in ["221320", "22.13"] {
        assert_refused(posts(format!("date,time,user,tags\n2023-11-14,{time},1,a\n")), "--column date=");
    }
    let file = "date,hour,user,tags\n2023-11-14,22:13:20,1,a\n";
    let (plain, advised) = (Options::default(), with_columns(&[("date", "date"), ("time", "hour")]));
    posts_with(one(file), &plain).unwrap();
    assert!(plain.notes.warnings().concat().contains("has no time of day"));
    assert_eq!(posts_with(one(file), &advised).unwrap().0[0].time, 1_700_000_000_000_000);
    assert!(advised.notes.warnings().is_empty());
}

#[test]
fn tcat_and_4cat_are_read_with_their_own_fields() {
    let text = "RT @ann: #a #b";
    let newer = format!(
        "id,time,from_user_name,text,lat,lng,from_user_id,from_user_timezone\n1,1,Ann,{text},0,0,7,Oslo\n"
    );
    let older = format!("id,time,from_user_name,text,lat,lng,from_user_timezone\n1,1,Ann,{text},0,0,Oslo\n");
    for (file, author) in [(newer, "7"), (older, "ann")] {
        let post = posts(file).unwrap().remove(0);
        assert_eq!(
            (post.user, post.repost, &*post.clues[0].1),
            (key(author), Repost::Of(key(author)), "Oslo")
        );
    }
    let cut = format!(
        "thread_id,unix_timestamp,body,author,author_id,is_retweet,hashtags\n1,1,{text},bo,8,yes,a\n"
    );
    assert_eq!(posts(cut).unwrap()[0].hashtags, ["a", "b"]);
}

#[test]
fn quotes_around_cells_change_nothing() {
    let cells =
        |row: usize| [row.to_string(), "Ann".to_owned(), ["a", "a,B c", "", "nan"][row % 4].to_owned()];
    let file = |line: &dyn Fn([String; 3]) -> String| String::from_iter((1..200).map(cells).map(line));
    let quoted =
        posts(format!("time,user,tags\n{}", file(&|row| format!("\"{}\"\r\n", row.join("\",\""))))).unwrap();
    assert_eq!(quoted, posts(format!("time\tuser\ttags\n{}", file(&|row| row.join("\t") + "\n"))).unwrap());
    assert_eq!(quoted.iter().map(|post| post.hashtags.len()).sum::<usize>(), 49 + 3 * 50);
}

#[test]
fn what_programs_print_for_lists_and_objects_gives_no_made_up_names() {
    let hashtags = |cell: &str| {
        posts(format!("time\tuser\ttags\n1\t1\t{cell}\n")).map(|read| read[0].hashtags.join(" "))
    };
    for (cell, expected) in
        [("set()", ""), ("[nan]", ""), ("list(\"a\", \"b\")", "a b"), ("WrappedArray(a, b)", "a b")]
    {
        assert_eq!(hashtags(cell).unwrap(), expected);
    }
    assert_refused(hashtags("[Tag(name='a', id=1)]"), "--column hashtags=");
    assert_refused(posts("{'time': 1, 'user': 1, 'tags': []}\n"), "json.dumps");
    let read = posts("time,user,text,retweet_id\n1,1,#a,-1\n2,2,#a,False\n").unwrap();
    assert!(read.iter().all(|post| post.repost == Repost::No));
}
