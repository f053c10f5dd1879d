//! One small world, written in every format, gives the same features.

mod common;
#[path = "../crates/input/tests/reading/world/mod.rs"]
mod world;

use common::Sandbox;
use world::{File, World};

#[test]
fn every_format_gives_the_same_features() {
    let (world, sandbox) = (World::new(), Sandbox::new());
    let write = |files: &[File]| {
        files.iter().for_each(|(name, bytes)| sandbox.write(name, bytes));
        files.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ")
    };
    let follows: Vec<_> = world.follow_files().chunks(1).map(write).collect();
    let users: Vec<_> = world.user_files().chunks(1).map(write).collect();
    let mut plain = None;
    // There are more formats of posts than of the others, which take turns beside them.
    for (index, posts) in world.post_files().iter().enumerate() {
        let (follows, users) = (&follows[index % follows.len()], &users[index % users.len()]);
        let files = format!("--follows {follows} --users {users} --posts {}", write(posts));
        let settings = "--edges followee-first --predict-at 60 --viral-at 190 --keep-persistent";
        let features = sandbox.features(&format!("{files} {settings}"));
        assert_eq!(features.lines().count(), 1 + 24, "{files}");
        assert_eq!(plain.get_or_insert_with(|| features.clone()), &features, "{files}");
    }
}
