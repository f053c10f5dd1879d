//! A board as a cluster's job.

use super::world::{SETTINGS, days};
use crate::common::{Answer, Cluster, GRAPH, Http, POSTS, Sandbox, eventually, until};

#[test]
fn a_board_takes_no_turn_resumes_is_replaced_and_is_cancelled() {
    let sandbox = Sandbox::with_world();
    let flags = "--http 127.0.0.1:0 --max-running 1 --token client --admin-token admin --viewer-token viewer";
    let mut cluster = Cluster::start(&sandbox, 1, flags);
    let serve = format!("serve --source push --name news {SETTINGS} {GRAPH}");
    cluster.run(&format!("{serve} --token client")).assert_failed(2, &["admin token"]);
    cluster.run("status --token viewer").assert_failed(2, &["only read boards"]);
    let serve = format!("{serve} --token admin");
    let started = cluster.ok(&serve);
    let id = cluster.detach(&serve);
    assert!(started.contains(&id), "{started}");
    cluster.ok(&format!("extract {POSTS} {GRAPH} --out extracted --token client"));

    let posts = |cluster: &Cluster| {
        let answer =
            eventually("the board", || Some(call(cluster, "GET", "", "")).filter(|it| it.status != 503));
        answer.json()["board"]["counts"]["posts"].take()
    };
    let pushed = call(&cluster, "POST", "/posts", &days(1)[0]).json()["posts"].take();
    cluster.coordinator.restart();
    assert_eq!(posts(&cluster), pushed);
    let status = cluster.ok("status --token client");
    assert!(status.lines().any(|line| line.starts_with("news") && line.contains(&id)), "{status}");

    cluster.run(&serve.replace("1d", "2d")).assert_failed(2, &["--horizon of 1 day"]);
    let replacement = cluster.detach(&format!("{serve} --alert-at 0.9"));
    until("the replacement", || call(&cluster, "GET", "", "").body.contains(&replacement));
    assert_eq!(posts(&cluster), pushed);

    cluster.run(&format!("cancel {replacement} --token client")).assert_failed(2, &["admin token"]);
    cluster.ok(&format!("cancel {replacement} --token admin"));
    until("the board to stop", || call(&cluster, "GET", "", "").status == 404);
    for job in [id, replacement] {
        assert_eq!(sandbox.list("coordinator/boards"), ["news"]);
        until("the job to go", || cluster.run(&format!("delete {job} --token admin")).status == Some(0));
    }
    assert!(sandbox.list("coordinator/boards").is_empty());
}

#[test]
fn a_board_moves_to_each_version_of_its_graph_and_resumes_with_it() {
    let sandbox = Sandbox::new();
    sandbox.write("first.csv", "follower,followee\nu1,u2\n");
    sandbox.write("more.csv", "follower,followee\nu3,u2\nu2,u1\n");
    let mut cluster = Cluster::start(&sandbox, 1, "--http 127.0.0.1:0");
    cluster.ok("graph load sky --follows first.csv");
    let old_shards = cluster.workers[0].shards();
    cluster.ok(&format!("serve --source push --name news {SETTINGS} --graph sky"));
    let until_graph = |cluster: &Cluster, version: u64, edges: u64| {
        until("the version", || {
            let graph = &cluster.status()["boards"][0]["graph"];
            graph["version"] == version && graph["edges"] == edges
        });
    };
    until_graph(&cluster, 1, 1);
    call(&cluster, "POST", "/posts", &days(1)[0]).json();
    cluster.ok("graph update sky --follows more.csv");
    until_graph(&cluster, 2, 3);
    until("the old shards to go", || cluster.workers[0].shards().iter().all(|it| !old_shards.contains(it)));
    cluster.ok("graph rollback sky");
    until_graph(&cluster, 1, 1);

    cluster.ok("graph update sky --follows more.csv");
    until_graph(&cluster, 2, 3);
    cluster.ok("graph delete sky");
    cluster.coordinator.restart();
    until_graph(&cluster, 0, 3);
    assert!(call(&cluster, "GET", "/trends", "").json()["hashtags"].as_array().unwrap().len() > 3);
}

fn call(cluster: &Cluster, method: &str, path: &str, body: &str) -> Answer {
    let url = cluster.coordinator.events("serving the page").pop().unwrap()["url"].take();
    let http = Http::named_in(url.as_str().unwrap()).unwrap();
    http.call(method, &format!("/v1/boards/news{path}"), &["Authorization: Bearer client"], body)
}
