//! No feature may know anything that happened after the nth post.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Posts;
use crate::common::{GRAPH, Sandbox};

#[test]
fn cutting_the_posts_off_after_the_nth_changes_no_feature() {
    for seed in 0..4 {
        let (sandbox, mut random) = (Sandbox::new(), StdRng::seed_from_u64(seed));
        sandbox.ok(&format!("synth --size tiny --seed {seed} --out ."));
        let mut posts = Posts::of(&sandbox);
        // Coarse times put many posts after the nth at its very time.
        let grain = [1, 60, 3600, 86_400][seed as usize];
        posts.change_times(|time| time / grain * grain);
        let n = random.random_range(2..30);
        let features = |rows: &[String]| {
            sandbox.write("cut.csv", posts.file(rows));
            sandbox.features(&format!(
                "{GRAPH} --posts cut.csv --predict-at {n} --horizon 2d --keep-persistent"
            ));
            sandbox.table("extracted/features.csv")
        };

        let whole = features(&posts.rows);
        let labels = ["posts", "viral", "posts_at_horizon", "viral_at"];
        let columns =
            Vec::from_iter(whole.columns.iter().filter(|column| !labels.contains(&column.as_str())));
        assert!(columns.len() > 50);
        for hashtag in Vec::from_iter(whole.rows.keys()).sample(&mut random, 6) {
            let cut = features(&posts.rows[..=posts.nth_of(hashtag, n)]);
            assert_eq!(cut.cell(hashtag, "posts"), n as f64);
            for column in &columns {
                assert_eq!(
                    cut.cell(hashtag, column),
                    whole.cell(hashtag, column),
                    "seed {seed}: {hashtag} {column}"
                );
            }
        }
    }
}
