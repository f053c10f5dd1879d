use std::time::Duration;

use groundswell_source::Source;

use crate::follower::{Follower, hashtags, posts, time_of};
use crate::stand_in::{Fault, Kind, StandIn};

#[test]
fn every_post_arrives_through_refusals_drops_stalls_and_resends() {
    for version in [1, 2] {
        let server = StandIn::start(&posts(500));
        let stall = Fault::StallAfter(50, Duration::from_secs(3600));
        server.state().faults = [Fault::Refuse, Fault::DropAfter(70), stall, Fault::Resend(30, 90)].into();
        let follower = Follower::start(&server.jetstream(version), "").until_post(500);
        assert_eq!(follower.hashtags(), hashtags(1..=500));
        assert!(follower.failures[0].ends_with("HTTP 503"), "{:?}", follower.failures);
        assert!(follower.failures[2].contains("it sent nothing"), "{:?}", follower.failures);
        assert_eq!(follower.gaps, []);
        assert!(version == 1 || follower.posts.len() == 500);
    }
}

#[test]
fn bad_records_are_counted_and_reposts_inherit_hashtags_across_connections() {
    for version in [1, 2] {
        let mut records = posts(9);
        (records[0].kind, records[1].kind) = (Kind::Malformed, Kind::Malformed);
        records[7].kind = Kind::Repost(records[2].author.clone(), 3);
        let server = StandIn::start(&records);
        server.state().faults = [Fault::DropAfter(5)].into();
        let follower = Follower::start(&server.jetstream(version), "").until_post(9);
        assert_eq!((follower.hashtags(), follower.skipped), (hashtags([3, 4, 5, 6, 7, 3, 9]), 2));
    }
}

#[test]
fn a_cursor_resumes_and_one_that_has_expired_reports_the_gap() {
    for version in [1, 2] {
        let server = StandIn::start(&posts(100));
        let cursor = Follower::start(&server.jetstream(version), "").until_post(100).cursor.clone();
        server.state().records = posts(900);
        let resumed = Follower::start(&server.jetstream(version), &cursor).until_post(900);
        assert_eq!((resumed.hashtags(), &resumed.gaps), (hashtags(99 + u64::from(version)..=900), &vec![]));

        server.state().expired = 700;
        let late = Follower::start(&server.jetstream(version), &cursor).until_post(900);
        assert_eq!((late.hashtags(), &late.gaps), (hashtags(701..=900), &vec![(time_of(100), time_of(701))]));
    }
}

#[test]
fn another_host_takes_over_with_its_own_clock_and_numbers() {
    for version in [1, 2] {
        let (first, second) = (StandIn::start(&posts(400)), StandIn::start(&posts(400)));
        first.state().offset = 20_000_000;
        first.state().faults = [Fault::DropAfter(200), Fault::Refuse].into();
        let addresses = format!("{},{}", first.jetstream(2), second.jetstream(version));
        let follower = Follower::start(&addresses, "").until_post(400);
        assert_eq!((follower.hashtags(), &follower.gaps), (hashtags(1..=400), &vec![]));
        assert!(second.jetstream(version).starts_with(&follower.hosts[1]));
    }
}

#[test]
fn a_host_that_only_pings_is_left_for_another() {
    let (idle, busy) = (StandIn::start(&[]), StandIn::start(&posts(5)));
    let follower = Follower::start(&format!("{},{}", idle.jetstream(1), busy.jetstream(1)), "").until_post(5);
    assert_eq!(follower.hashtags(), hashtags(1..=5));
}

#[test]
fn an_address_is_shown_without_its_secrets() {
    let source = Source::parse("wss://me:secret@example.org/subscribe?key=secret", None).unwrap();
    assert_eq!(format!("{source} {source:?}"), "wss://example.org wss://example.org");
    assert!(!Source::parse("ftp://me:secret@example.org", None).unwrap_err().to_string().contains("secret"));
}

#[test]
fn an_accounts_resent_history_is_not_new_posts() {
    for version in [1, 2] {
        let mut records = posts(4);
        (records[0].kind, records[2].kind) = (Kind::Uncounted, Kind::Uncounted);
        let server = StandIn::start(&records);
        let follower = Follower::start(&server.jetstream(version), "").until_post(4);
        assert_eq!((follower.hashtags(), follower.skipped), (hashtags([2, 4]), 0));
    }
}
