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
fn letter_case_tells_users_apart_only_on_request_and_posts_always() {
    let read = |id_case| {
        let file = "time,user,tags,id,mentions\n1,Ann,a,Xy,ÉMILE 0aB did:plc:0123456789ABCDEF\n";
        let post = posts_with(one(file), &Options { id_case, ..Options::default() }).unwrap().0.remove(0);
        [vec![post.user, post.id.unwrap()], post.mentions].concat()
    };
    assert_eq!(read(IdCase::Ignored), ["ann", "Xy", "émile", "0ab", "did:plc:0123456789abcdef"].map(key));
    assert_eq!(read(IdCase::Exact), ["Ann", "Xy", "ÉMILE", "0aB", "did:plc:0123456789ABCDEF"].map(key));
}
