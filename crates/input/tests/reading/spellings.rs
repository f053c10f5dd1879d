//! How ids, times, hashtags and lists may be written.

use groundswell_core::{Key, Result, SECOND};
use groundswell_input::{
    ClueKind, DateOrder, IdCase, Options, Repost, TimeUnit, normalise_hashtag, parse_time, read_hashtag_list,
};

use crate::fixture::{assert_refused, key, named, one, posts, posts_with};

fn user_key(text: &str) -> Result<Key> {
    groundswell_input::user_key(text, IdCase::Exact)
}

/// 2015-12-14 21:44:12 UTC.
const MOMENT: i64 = 1_450_129_452 * SECOND;

#[test]
fn an_id_is_a_number_only_if_it_is_spelt_as_one() {
    for text in [
        "123",
        "123.0",
        "123,00",
        "@123",
        "=\"123\"",
        "1.23e2",
        "1.230000000000000000e+02",
        "１２３",
        "\u{a0}123",
    ] {
        assert_eq!(user_key(text), Ok(Key::number(123)), "{text}");
    }
    assert_eq!(user_key("1e+05"), Ok(Key::number(100_000)));
    assert_eq!(user_key("18446744073709551615"), Ok(Key::number(u64::MAX)));
    for text in
        ["007", "18446744073709551616", "-5", "1.5", "12e45", "0a1b", "10.0.0.1", "did:plc:abc", "Zoë", "x"]
    {
        assert_eq!(user_key(text), Ok(Key::text(text.as_bytes())), "{text}");
    }
    assert_eq!(user_key("@Zoe\u{308}"), user_key("Zoë"));
    assert_eq!(user_key("@nan"), Ok(Key::text(b"nan")));
}

#[test]
fn a_damaged_id_is_refused() {
    for text in ["9.06e+17", "9,06E+17", "1.23457E+11", "906000000000000000.0", "9.060000000000000000e+17"] {
        assert_refused(user_key(text), "lost digits");
    }
    for text in ["1,234", "1.000", "12 345 678", "1,234,567.00"] {
        assert_refused(user_key(text), "thousands");
    }
    for text in ["NaN", "NA", "#N/A", "#REF!", "null"] {
        assert_refused(user_key(text), "missing");
    }
}

#[test]
fn one_moment_has_many_spellings() {
    let spellings = [
        "1450129452",
        "1450129452000",
        "1450129452000000",
        "1450129452000000000",
        "1450129452.0",
        "1450129452,0",
        "1.450129452e9",
        "20151214214412",
        "2015-12-14T21:44:12Z",
        "2015-12-14 21:44:12",
        "2015-12-14T22:44:12+01:00",
        "2015-12-14 21:44:12+00",
        "2015-12-14 21:44:12 UTC",
        "2015-12-14 16:44:12 -0500",
        "20151214T214412Z",
        "2015-12-14T21:44:12.000Z",
        "2015-12-14 16:44:12 EST",
        "Mon Dec 14 14:44:12 PDT 2015",
        "Mon, 14 Dec 2015 13:44:12 PST",
        "Mon Dec 14 21:44:12 +0000 2015",
        "Mon, 14 Dec 2015 21:44:12 GMT",
        "December 14, 2015 9:44:12 PM",
        "14-Dec-15 21:44:12",
        "14.12.2015 21:44:12",
        "2015/12/14 21:44:12",
        "12/14/2015 9:44:12 PM",
        "14/12/2015 21:44:12",
    ];
    for text in spellings {
        assert_eq!(parse_time(text), Ok(MOMENT), "{text}");
    }
    for text in [
        "1450129452.000001",
        "1450129452000.001",
        "2015-12-14T21:44:12.000001Z",
        "14.12.2015 21:44:12,000001",
    ] {
        assert_eq!(parse_time(text), Ok(MOMENT + 1), "{text}");
    }
    assert_eq!(parse_time("2015-12-14T21:44:12.25Z"), Ok(MOMENT + 250_000));
    assert_eq!(parse_time("283"), Ok(283 * SECOND));
    assert_eq!(parse_time("-1.5"), Ok(-1_500_000));
    assert_eq!(parse_time("1/1/1970 12:00 AM"), Ok(0));
    assert_eq!(parse_time("1970-01-02"), Ok(86_400 * SECOND));
    for text in ["", "soon", "2015-02-30", "14/12/2015 25:00", "2015-12-14 21:44:12 CST", "21:44:12", "1e400"]
    {
        assert_refused(parse_time(text), "not a time");
    }
    assert_refused(parse_time("1.45013E+12"), "rounded");
}

#[test]
fn a_column_of_offsets_is_trusted_over_a_zones_name() {
    let file = "created_at,timezone,user_id,tweet,user_rt_id\n2015-12-15 05:44:12 PST,+0800,1,#a,\n";
    assert_eq!(posts(file).unwrap()[0].time, MOMENT);
}

#[test]
fn days_and_months_are_told_apart_by_the_file_or_the_user() {
    let file = |last: &str| format!("time,user,hashtags\n{}{last},1,a\n", "01/02/1970,1,a\n".repeat(20_000));
    let first_day = |last, options| {
        posts_with(one(file(last)), &options).map(|(posts, _)| posts[0].time / SECOND / 86_400)
    };
    assert_eq!(first_day("13/02/1970", Options::default()), Ok(31));
    assert_eq!(first_day("01/13/1970", Options::default()), Ok(1));
    assert_eq!(
        first_day("03/04/1970", Options { date_order: Some(DateOrder::DayFirst), ..Options::default() }),
        Ok(31)
    );
    assert_refused(
        first_day("03/04/1970", Options { skip_bad_rows: true, ..Options::default() }),
        "--date-order",
    );
}

#[test]
fn a_spreadsheets_days_are_not_taken_for_seconds() {
    let file = "time,user,hashtags\n42352.905694444,1,a\n";
    assert_refused(posts(file), "--time-unit spreadsheet-days");
    let options = Options { time_unit: Some(TimeUnit::SpreadsheetDays), ..Options::default() };
    assert_eq!(posts_with(one(file), &options).unwrap().0[0].time, MOMENT);
    assert_eq!(posts("time,user,hashtags\n42352,1,a\n").unwrap()[0].time, 42_352 * SECOND);
}

fn hashtags(column: &str, cell: &str) -> String {
    posts(format!("time,user,{column}\n1,1,\"{}\"\n", cell.replace('"', "\"\""))).expect("a good row")[0]
        .hashtags
        .join(" ")
}

#[test]
fn lists_are_written_many_ways() {
    let cells = [
        "a b",
        "a,b",
        "#a #b",
        "#A#b",
        "['a', 'b']",
        "[\"a\",\"b\"]",
        "[u'a', u'b']",
        "{a,b}",
        "c(\"a\", \"b\")",
        "a; b | A",
        "＃Ａ、b",
    ];
    for cell in cells {
        assert_eq!(hashtags("hashtags", cell), "a b", "{cell}");
    }
    for cell in ["", "[]", "NA", "nan", "#"] {
        assert_eq!(hashtags("hashtags", cell), "", "{cell}");
    }
    assert_eq!(hashtags("hashtags", "#nan c# c++ don't"), "nan c# c++ don't");
    assert_eq!(hashtags("hashtags", "[{'text': 'a', 'indices': (0, 2)}, {'text': \"b\"}]"), "a b");
    assert_refused(posts("time,user,hashtags\n1,1,\"[{'word': 'a'}]\"\n"), "holds objects");
    let mentions = &posts("time,user,hashtags,mentions\n1,1,a,\"[5, '@ann', 5.0]\"\n").unwrap()[0].mentions;
    assert_eq!(*mentions, [key("5"), key("ann")]);
}

#[test]
fn hashtags_are_found_in_text_of_any_script() {
    assert_eq!(
        hashtags("text", "#One, (#two_2) #हिन्दी #می‌خواهم。＃東京 ❤️#love\\n#next"),
        "one two_2 हिन्दी می‌خواهم 東京 love next"
    );
    assert_eq!(
        hashtags("text", "#メ～テレ #各〃 #猫#犬 #http://a.example a.example/#b $c"),
        "メ~テレ 各〃 猫 犬"
    );
    assert_eq!(hashtags("text", "we're #1 in C#m, &#x27; https://example.org/#part #️⃣"), "");
}

#[test]
fn hashtags_are_compared_without_case_or_width_but_with_accents() {
    assert_eq!(normalise_hashtag("#STRAẞE").as_deref(), Some("strasse"));
    assert_eq!(normalise_hashtag("＃Ｃａｆｅ\u{301}").as_deref(), Some("café"));
    assert_eq!(normalise_hashtag("ΟΔΟΣ"), normalise_hashtag("οδος"));
    assert_eq!(normalise_hashtag(" # "), None);
    let list = read_hashtag_list(named("list", "\u{feff}hashtag,posts\r\n#One,5\r\n\r\n\"two\",7\r\n"));
    assert_eq!(list.unwrap(), ["one", "two"]);
    assert_refused(read_hashtag_list(named("list", "one\r\nTag(a=1)\r\n")), "list, line 2:");
}

#[test]
fn posts_give_clues_to_geography_and_may_flag_reposts() {
    let file = "time,user,tag,timezone,lat,lon,location,is_retweet\n1,1,a,Quito,\"35,68\",139.69, São PAULO ,TRUE\n2,1,a,,0,0,,false\n";
    let posts = posts(file).unwrap();
    let clues = [
        (ClueKind::ProfileZone, "Quito"),
        (ClueKind::CoordinateZone, "Asia/Tokyo"),
        (ClueKind::Location, "são paulo"),
    ];
    assert_eq!(posts[0].clues, clues.map(|(kind, text)| (kind, text.to_owned())));
    assert_eq!((posts[0].repost, posts[1].repost, posts[1].clues.len()), (Repost::OfUnknown, Repost::No, 0));
}

#[test]
fn a_json_key_that_first_appears_far_down_may_be_in_any_case() {
    let plain = "{\"time\":1,\"user\":1,\"hashtags\":[]}\n".repeat(50_000);
    let read = posts(plain + "{\"time\":2,\"user\":1,\"hashtags\":[],\"Mentions\":[2,3]}\n").unwrap();
    assert_eq!(read[50_000].mentions.len(), 2);
}
