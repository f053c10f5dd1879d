use groundswell_core::SECOND;

use crate::follower::Follower;

const DAY: i64 = 86_400 * SECOND;

#[test]
fn it_starts_with_weeks_of_history_and_resumes_across_the_end_of_a_month() {
    let history =
        Follower::start("demo", "").until(|it| it.cursor.parse().is_ok_and(|sent: i64| sent > 23 * DAY));
    assert!(history.posts.len() > 200_000 && history.posts.is_sorted_by_key(|post| post.time));

    let times = |follower: &Follower| Vec::from_iter(follower.posts.iter().map(|post| post.time));
    let before_the_end = (30 * DAY - 600 * SECOND).to_string();
    let first = Follower::start("demo", &before_the_end).until(|it| !it.posts.is_empty());
    let second = Follower::start("demo", &first.cursor).until(|it| !it.posts.is_empty());
    let both = Follower::start("demo", &before_the_end).until(|it| it.cursor == second.cursor);
    assert_eq!([times(&first), times(&second)].concat(), times(&both));
    assert!(second.posts[0].time - history.posts[0].time > 30 * DAY - 600 * SECOND);
}
