//! The files of a world, read back as a user would.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use groundswell_core::{Error, Progress, Result};
use groundswell_synth::{IdStyle, Size, World};

type Writer = fn(&World, &mut (dyn Write + Send), &Progress) -> Result<()>;
const WRITERS: [Writer; 3] = [World::write_follows, World::write_users, World::write_posts];

fn text(world: &World, write: Writer) -> String {
    let mut bytes = Vec::new();
    write(world, &mut bytes, &Progress::default()).expect("a valid world");
    String::from_utf8(bytes).expect("text")
}

fn rows(text: &str) -> Vec<Vec<&str>> {
    text.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

#[test]
fn files_depend_on_the_seed_and_not_on_the_threads() {
    let world = World::scaled(4_000);
    for write in WRITERS {
        let on_threads = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| text(&world, write))
        };
        assert!(on_threads(1) == on_threads(5));
        assert!(text(&world, write) != text(&World { seed: 2, ..world }, write));
    }
}

#[test]
fn odd_worlds_have_exactly_the_rows_asked_for_and_only_known_users() {
    let sizes =
        [(100, 100, 1), (100, 1_200, 50_000), (101, 333, 29), (1_237, 190_498, 977), (5_003, 16_385, 9_001)];
    for (users, follows, posts) in sizes {
        for ids in IdStyle::NAMES {
            let world = World { users, follows, posts, seed: users, ids: ids.parse().unwrap() };
            let files = WRITERS.map(|write| text(&world, write));
            let [follow_rows, user_rows, post_rows] = [0, 1, 2].map(|file| rows(&files[file]));
            let known: HashSet<&str> = user_rows.iter().map(|row| row[0]).collect();
            assert_eq!(
                [known.len(), follow_rows.len(), post_rows.len()].map(|n| n as u64),
                [users, follows, posts]
            );
            let length = [10, 19, 32][world.ids as usize];
            assert!(known.iter().all(|id| id.len() == length));
            assert!(
                follow_rows.iter().all(|row| row[0] != row[1] && row.iter().all(|id| known.contains(id)))
            );
            assert!(post_rows.iter().all(|row| row.len() == 5 && known.contains(row[1])));
            assert!(post_rows.is_sorted_by_key(|row| row[0]));
        }
    }
}

#[test]
fn follows_are_mixed_heavy_tailed_and_a_tenth_repeats() {
    let file = text(&World::of(Size::Demo), World::write_follows);
    let follows = rows(&file);
    let distinct: HashSet<_> = follows.iter().collect();
    let repeats = 1.0 - distinct.len() as f64 / follows.len() as f64;
    assert!((0.08..0.12).contains(&repeats), "{repeats}");
    assert!(follows.windows(2).filter(|pair| pair[0][1] == pair[1][1]).count() < follows.len() / 100);

    let mut followers: HashMap<&str, usize> = HashMap::new();
    distinct.iter().for_each(|row| *followers.entry(row[1]).or_default() += 1);
    assert!(followers.values().any(|&count| count > 50 * distinct.len() / followers.len()));
}

#[test]
fn the_demo_has_enough_hashtags_to_learn_from() {
    const DAY: u64 = 86_400;
    let world = World::of(Size::Demo);
    let (predict_at, viral_at) = world.suited_thresholds();
    let (nth, mth) = (predict_at as usize - 1, viral_at as usize - 1);
    let file = text(&world, World::write_posts);
    let posts = rows(&file);
    let start: u64 = posts[0][0].parse().unwrap();
    let mut ages: HashMap<&str, Vec<u64>> = HashMap::new();
    for post in &posts {
        for hashtag in post[2].split_whitespace() {
            ages.entry(hashtag).or_default().push(post[0].parse::<u64>().unwrap() - start);
        }
    }
    let (persistent, rows): (Vec<_>, Vec<_>) =
        ages.values().filter(|ages| ages.len() > nth).partition(|ages| ages[5] < DAY / 2);
    // Everyday and recurring hashtags are there from the start.
    assert!((20..45).contains(&persistent.len()), "{}", persistent.len());
    assert!((270..340).contains(&rows.len()), "{}", rows.len());

    let viral: Vec<_> = rows.iter().filter(|ages| ages.len() > mth).collect();
    assert!((35..60).contains(&viral.len()), "{}", viral.len());
    assert!(viral.iter().filter(|ages| ages[mth] - ages[nth] < 3 * DAY).count() > viral.len() * 3 / 4);
    let fifths: HashSet<u64> = viral.iter().map(|ages| ages[nth] / (6 * DAY)).collect();
    assert_eq!(fifths.len(), 5);
}

#[test]
fn impossible_worlds_and_unknown_sizes_are_bad_input() {
    let tiny = World::of(Size::Tiny);
    let too_dense = World { follows: 999_000, ..tiny };
    for world in [World::scaled(0), World::scaled(u64::MAX), World { posts: 0, ..tiny }, too_dense] {
        for write in WRITERS {
            assert!(matches!(write(&world, &mut io::sink(), &Progress::default()), Err(Error::BadInput(_))));
        }
    }
    assert!("huge".parse::<Size>().unwrap_err().to_string().contains("tiny, demo, medium"));
    for name in Size::NAMES {
        let size: Size = name.parse().unwrap();
        assert_eq!((size.to_string().as_str(), World::of(size).check()), (name, Ok(())));
    }
}

#[test]
fn writing_stops_when_cancelled() {
    let progress = Progress::default();
    progress.cancel();
    for write in WRITERS {
        assert_eq!(write(&World::of(Size::Medium), &mut io::sink(), &progress), Err(Error::Cancelled));
    }
}
