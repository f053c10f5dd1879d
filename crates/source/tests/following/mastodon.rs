use std::time::Duration;

use groundswell_source::Source;

use crate::follower::{Follower, hashtags, posts, time_of};
use crate::stand_in::{Fault, Kind, StandIn, TOKEN};

#[test]
fn the_timeline_fills_what_the_stream_missed_within_the_rate_limit() {
    let server = StandIn::start(&posts(90));
    server.state().rate_limit = Some(8);
    let stall = Fault::StallAfter(5, Duration::from_secs(3600));
    server.state().faults = [Fault::DropAfter(10), Fault::Refuse, stall, Fault::Resend(30, 35)].into();
    let mut follower = Follower::start(&server.mastodon(), "");
    for connection in 1..=4 {
        follower = follower.until(|it| it.hosts.len() == connection);
        server.state().records = posts(90 + 100 * connection as u64);
    }
    let follower = follower.until_post(490);
    assert_eq!((follower.hashtags(), &follower.gaps), (hashtags(1..=490), &vec![]));
    assert_eq!(server.state().requests_over_limit, 0);

    server.state().records = posts(600);
    let resumed = Follower::start(&server.mastodon(), &follower.cursor).until_post(600);
    assert_eq!(resumed.hashtags(), hashtags(491..=600));
}

#[test]
fn malformed_statuses_and_those_of_the_future_are_skipped() {
    let mut records = posts(5);
    (records[0].kind, records[2].time) = (Kind::Malformed, time_of(4_000_000_000));
    let server = StandIn::start(&records);
    let follower = Follower::start(&server.mastodon(), "").until_post(5);
    assert_eq!((follower.hashtags(), follower.skipped), (hashtags([2, 4, 5]), 2));
}

#[test]
fn a_malformed_status_that_comes_alone_is_skipped_too() {
    let mut records = posts(2);
    records[0].kind = Kind::Malformed;
    let server = StandIn::start(&records[..1]);
    let follower = Follower::start(&server.mastodon(), "").until(|it| !it.hosts.is_empty());
    server.state().records = records;
    let follower = follower.until_post(2);
    assert_eq!((follower.hashtags(), follower.skipped), (hashtags([2]), 1));
}

#[test]
fn a_gap_is_reported_if_the_timeline_is_turned_off() {
    let server = StandIn::start(&posts(10));
    let cursor = Follower::start(&server.mastodon(), "").until_post(10).cursor.clone();
    server.state().has_no_timeline = true;
    server.state().records = posts(50);
    let follower = Follower::start(&server.mastodon(), &cursor).until(|it| !it.hosts.is_empty());
    server.state().records = posts(60);
    let follower = follower.until_post(60);
    assert_eq!((follower.hashtags(), &follower.gaps), (hashtags(51..=60), &vec![(time_of(10), time_of(51))]));
}

#[test]
fn the_token_is_required_never_shown_and_never_sent_in_the_clear() {
    let server = StandIn::start(&posts(1));
    assert!(Source::parse(&server.mastodon(), None).unwrap_err().to_string().contains("read:statuses"));
    assert!(Source::parse("http://example.org", Some(TOKEN)).unwrap_err().to_string().contains("https://"));

    let source = Source::parse(&server.mastodon(), Some("wrong-secret")).unwrap();
    let follower = Follower::of(source.clone(), "").until(|it| !it.failures.is_empty());
    let shown = format!("{source} {source:?} {:?}", follower.failures);
    assert!(shown.contains("check the source's token") && !shown.contains("secret"), "{shown}");
}

#[test]
fn limited_and_suspended_accounts_do_not_count() {
    let mut records = posts(4);
    (records[1].kind, records[2].kind) = (Kind::Uncounted, Kind::Uncounted);
    let server = StandIn::start(&records);
    let follower = Follower::start(&server.mastodon(), "").until_post(4);
    assert_eq!((follower.hashtags(), follower.skipped), (hashtags([1, 4]), 0));
}
