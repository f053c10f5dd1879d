//! `predict --state` on a cluster, run again with the same request id.

use super::{METHOD, Posts};
use crate::common::{Cluster, Sandbox};

#[test]
fn a_retry_gives_the_first_result_and_no_copy_of_the_state_is_left() {
    let sandbox = Sandbox::with_world();
    let (posts, cluster) = (Posts::of(&sandbox), Cluster::start(&sandbox, 1, ""));
    for (day, rows) in posts.rows.chunks(2_000).take(3).enumerate() {
        sandbox.write(&format!("{day}.csv"), posts.file(rows));
    }
    let command =
        |day| format!("predict --posts {day}.csv {METHOD} --request-id day-{day} --out out --state state");
    let run = |day| (cluster.ok(&command(day)), sandbox.read("out/predictions.csv"));
    let state = || sandbox.bytes("state/state.gsc");

    let mut results = Vec::new();
    for day in 0..3 {
        results.push(run(day));
        let after = state();
        assert!((0..=day).all(|repeated| run(repeated) == results[repeated] && state() == after));
    }
    assert!(results[0].1 != results[2].1);
    let jobs = sandbox.list("coordinator/jobs");
    let files = |job: &String| sandbox.list(&format!("coordinator/jobs/{job}/results"));
    assert_eq!(Vec::from_iter(jobs.iter().flat_map(files)), ["predictions.csv"; 3]);

    // This folder lacks the first day's posts, and the job can no longer give them.
    cluster.run(&format!("{}2", command(0))).assert_failed(2, &["another --request-id"]);
    cluster.run(&command(0).replace("0.csv", "1.csv")).assert_failed(2, &["other arguments or inputs"]);
}
