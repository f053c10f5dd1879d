//! Watches, boards and jobs share one budget of memory.

use groundswell_proto::v1::WatchJobRequest;
use groundswell_proto::v1::job_service_client::JobServiceClient;

use super::{METHOD, MODEL, trained};
use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Watch, until};

/// Posts whose authors, locations and hashtags are all new, but for one hashtag in every hundredth.
fn ever_new(count: u32) -> String {
    let row = |post| {
        let hashtag = if post % 100 == 0 { "busy".into() } else { format!("once{post}") };
        format!("{},u{post},{hashtag},Town {post}\n", 1_700_000_000 + post / 10)
    };
    "time,user,hashtags,user_location\n".to_owned() + &String::from_iter((0..count).map(row))
}

#[test]
fn what_cannot_fit_is_refused_and_jobs_still_run() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "--memory 278MiB");
    let board = |name| format!("serve --source push --name {name} --memory 160MiB");
    let watching = Watch::start(&sandbox, &cluster.to(METHOD));
    watching.until_note("Watching");
    cluster.ok(&board("first"));
    let watch = format!("watch --posts posts.csv {METHOD}");
    cluster.run(&watch).assert_failed(1, &["needs 48MiB", "0MiB is left of the 208MiB"]);
    cluster.run(&board("second")).assert_failed(1, &["needs 160MiB", "--memory"]);
    cluster.ok(&format!("{} --alert-at 0.9", board("first")));
    cluster.ok(&format!("extract {POSTS} {GRAPH} --out out"));
    drop(watching);
    until("room for a watch", || cluster.run(&watch).status == Some(0));
}

#[test]
fn three_boards_and_a_watch_fit_with_default_settings() {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, 1, "");
    for name in ["first", "second", "third"] {
        cluster.ok(&format!("serve --source push --name {name}"));
    }
    until("the boards to serve", || cluster.status()["boards"].as_array().unwrap().len() == 3);
    Watch::start(&sandbox, &cluster.to(METHOD)).until_note("Watching");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_that_waits_for_memory_delays_no_stop_and_resumes() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 1, "--memory 1GiB --drain-timeout 1h");
    cluster.workers[0].kill();
    let extract = format!("extract {POSTS} {GRAPH}");
    let running = cluster.detach(&extract);
    cluster.until_stuck(&running);
    // The board waits for the running job's memory, and the next job waits behind the board.
    cluster.detach("serve --source push --memory 700MiB");
    let id = cluster.detach(&extract);
    until("the job to wait", || cluster.job(&id)["waiting_for"].as_str().unwrap().contains("memory"));

    let mut jobs = JobServiceClient::new(cluster.connection());
    let mut changes = jobs.watch_job(WatchJobRequest { id: id.clone() }).await.unwrap().into_inner();
    cluster.coordinator.signal("TERM");
    let last = async {
        while changes.message().await?.is_some() {}
        Ok::<_, tonic::Status>(())
    };
    let status = tokio::time::timeout(std::time::Duration::from_secs(60), last).await.unwrap().unwrap_err();
    assert!(status.message().contains("stays queued"), "{status}");
    cluster.ok(&format!("cancel {running}"));
    assert_eq!(cluster.coordinator.ended(), Some(0));

    cluster.workers[0].restart();
    cluster.coordinator.restart();
    until("the job to succeed", || cluster.job(&id)["state"] == "JOB_STATE_SUCCEEDED");
}

#[test]
fn a_watch_waits_for_the_memory_of_a_running_job() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 1, "--memory 64MiB --max-running 1");
    cluster.ok(&format!("graph load world {GRAPH}"));
    cluster.workers[0].kill();
    let job = cluster.detach(&format!("extract {POSTS} --graph world"));
    cluster.until_stuck(&job);
    let watching = Watch::start(&sandbox, &cluster.to(METHOD));
    watching.until_note("Waiting for memory");
    assert!(!sandbox.read("notes").contains("Watching"));
    cluster.ok(&format!("cancel {job}"));
    watching.until_note("Watching");
}

#[test]
fn a_watch_grows_while_it_can_and_then_forgets_and_says_so() {
    let sandbox = trained();
    sandbox.write("flood.csv", ever_new(60_000));
    for model in [METHOD, &format!("{MODEL} {GRAPH}")] {
        let state_after = |memory: &str| {
            let cluster = Cluster::start(&sandbox, 1, &format!("--memory {memory}"));
            let ran = cluster.run(&format!("watch --posts flood.csv {model} --state state")).succeeded();
            let bytes = sandbox.path("state/state.gsc").metadata().unwrap().len();
            std::fs::remove_dir_all(sandbox.path("state")).unwrap();
            (bytes, ran.stderr, ran.stdout)
        };
        let ((whole, notes, alerts), (cut, warnings, same_alerts)) =
            (state_after("1GiB"), state_after("64MiB"));
        assert!(!notes.contains("forgets") && notes.contains("59,401 being counted"), "{notes}");
        assert!(warnings.contains("forgets its quietest") && warnings.contains("Forgotten"), "{warnings}");
        assert!(cut < whole / 4 * 3 && alerts == same_alerts, "{cut} {whole}");
    }
}
