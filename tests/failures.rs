//! Each way that a cluster can fail, one at a time. faults/ mixes them at random.

use std::process::Stdio;

use groundswell_proto::worker::worker_service_client::WorkerServiceClient;
use groundswell_proto::worker::worker_service_server::{WorkerService, WorkerServiceServer};
use groundswell_proto::worker::*;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::common::{Cluster, GRAPH, POSTS, Process, Sandbox, Server, until};

/// A world, and the features that it must give.
fn world() -> (Sandbox, String) {
    let sandbox = Sandbox::with_world();
    let expected = sandbox.features(&format!("{GRAPH} {POSTS}"));
    (sandbox, expected)
}

fn loaded<'a>(sandbox: &'a Sandbox, workers: usize, flags: &str) -> Cluster<'a> {
    let cluster = Cluster::start(sandbox, workers, flags);
    cluster.ok(&format!("graph load world {GRAPH}"));
    cluster
}

fn extract(cluster: &Cluster) -> String {
    cluster.features(&format!("--graph world {POSTS}"))
}

#[test]
fn another_copy_answers_for_a_worker_that_is_dead_or_hung() {
    let (sandbox, expected) = world();
    let mut cluster = loaded(&sandbox, 3, "--replicas 2 --worker-grace 1h");
    until("both copies", || cluster.status()["graphs"][0]["copies"] == 2);
    cluster.workers[0].signal("STOP");
    assert!(extract(&cluster) == expected);
    cluster.workers[0].restart();
    cluster.workers[1].kill();
    assert!(extract(&cluster) == expected);
}

#[test]
fn shards_follow_the_workers_as_they_go_and_come() {
    let (sandbox, expected) = world();
    let mut cluster = loaded(&sandbox, 2, "--worker-grace 0.2");
    let held = |cluster: &Cluster| Vec::from_iter(cluster.workers.iter().map(|worker| worker.shards().len()));
    cluster.workers[0].kill();
    assert!(extract(&cluster) == expected);
    assert_eq!(held(&cluster)[1], 32);
    cluster.workers[0].restart();
    until("two even shares", || held(&cluster) == [16, 16]);

    for name in ["worker-2", "worker-3"] {
        cluster.workers.push(Server::start(&sandbox, name, "worker"));
        cluster.coordinator.arguments += &format!(" --workers {}", cluster.workers.last().unwrap().address);
    }
    cluster.coordinator.restart();
    until("four even shares", || held(&cluster) == [8; 4]);
    assert!(extract(&cluster) == expected);
}

#[test]
fn a_wiped_or_damaged_worker_is_refilled() {
    let (sandbox, expected) = world();
    let mut cluster = loaded(&sandbox, 1, "");
    let path = sandbox.path(&cluster.workers[0].shards()[3]);
    let sound = std::fs::read(&path).unwrap();
    for restarts in [false, true] {
        std::fs::write(&path, vec![7; sound.len()]).unwrap();
        if restarts {
            cluster.workers[0].restart();
        }
        assert!(extract(&cluster) == expected);
        assert!(std::fs::read(&path).unwrap() == sound);
    }
    cluster.workers[0].kill();
    std::fs::remove_dir_all(sandbox.path("worker-0")).unwrap();
    cluster.workers[0].restart();
    assert!(extract(&cluster) == expected);
}

#[test]
fn damage_to_the_coordinators_own_copy_is_named_and_mended_by_loading_again() {
    let (sandbox, expected) = world();
    let cluster = loaded(&sandbox, 1, "");
    sandbox
        .write(&format!("coordinator/graphs/{}/000.gss", sandbox.list("coordinator/graphs")[0]), "damaged");
    std::fs::remove_file(sandbox.path(&cluster.workers[0].shards()[0])).unwrap();
    cluster
        .run(&format!("extract --graph world {POSTS} --out out"))
        .assert_failed(1, &["shard 0", "load the graph again"]);
    cluster.ok(&format!("graph load world {GRAPH} --replace"));
    assert!(extract(&cluster) == expected);
}

#[tokio::test]
async fn a_worker_without_a_shard_says_so() {
    let sandbox = Sandbox::new();
    let worker = Server::start(&sandbox, "worker", "worker");
    let mut client =
        WorkerServiceClient::new(groundswell_rpc::Dial::default().connect(&worker.address).unwrap());
    let shards = Some(Shards { fingerprint: "abc".into(), indices: vec![0] });
    let refusal =
        client.query_boundary(QueryBoundaryRequest { shards, ..Default::default() }).await.unwrap_err();
    assert_eq!(refusal.code(), tonic::Code::NotFound);
}

#[test]
fn with_no_worker_a_job_waits_says_what_for_and_fails() {
    let sandbox = Sandbox::with_world();
    let mut cluster = loaded(&sandbox, 1, "--worker-wait 3s");
    cluster.workers[0].kill();
    let words = ["gave up after waiting 3 s", "0 of 1 up", &cluster.workers[0].address];
    cluster.run(&format!("extract --graph world {POSTS} --out out")).assert_failed(1, &words);
    assert_eq!(cluster.status()["graphs"][0]["usable"], false);
}

#[test]
fn a_killed_coordinator_resumes_without_redoing_a_stage_and_its_client_waits() {
    let (sandbox, expected) = world();
    let mut cluster = Cluster::start(&sandbox, 1, "");
    cluster.workers[0].kill();
    let mut client = sandbox.command(&cluster.to(&format!("extract {GRAPH} {POSTS} --out out")));
    let client = Process::spawn(client.stdout(Stdio::piped()).stderr(Stdio::piped()));
    until("the second stage", || cluster.status()["jobs"][0]["stages_done"] == 1);
    cluster.coordinator.restart();
    cluster.workers[0].restart();

    client.output().succeeded();
    assert!(sandbox.read("out/features.csv") == expected);
    let stages = cluster.coordinator.events("starting a stage");
    assert_eq!(stages.iter().filter(|started| started["stage"] == "graph").count(), 1);
}

#[test]
fn a_resumed_job_fails_if_its_input_has_changed() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 1, "");
    cluster.workers[0].kill();
    let job = cluster.detach("extract --follows server:follows.csv --posts server:posts.csv --predict-at 20");
    cluster.until_stuck(&job);
    cluster.coordinator.kill();
    sandbox.write("posts.csv", "time,user,hashtags\n1740787200,1,a\n");
    cluster.coordinator.restart();
    sandbox.refused(&cluster.to(&format!("fetch {job} --out out")), &["posts.csv has changed"]);
}

#[test]
fn sigterm_lets_a_job_finish_or_leaves_it_for_the_next_start() {
    let (sandbox, expected) = world();
    let mut cluster = loaded(&sandbox, 1, "--drain-timeout 2m");
    for can_finish in [true, false] {
        cluster.workers[0].signal("TERM");
        assert_eq!(cluster.workers[0].ended(), Some(0));
        let job = cluster.detach(&format!("extract --graph world {POSTS}"));
        cluster.until_stuck(&job);
        cluster.coordinator.signal("TERM");
        if can_finish {
            cluster.workers[0].restart();
        }
        assert_eq!(cluster.coordinator.ended(), Some(0));

        cluster.coordinator.arguments = cluster.coordinator.arguments.replace("2m", "0.2");
        cluster.coordinator.restart();
        cluster.workers[0].restart();
        assert_eq!(cluster.coordinator.events("resuming").len(), usize::from(!can_finish));
        assert!(cluster.features_of(&job) == expected);
    }
}

/// A worker from a release whose protocol is not ours.
struct NewerWorker;

type Reply<T> = Result<Response<T>, Status>;
type Nothing<T> = futures::stream::Empty<Result<T, Status>>;

#[tonic::async_trait]
impl WorkerService for NewerWorker {
    type QueryBoundaryStream = Nothing<QueryBoundaryResponse>;
    type CountVotesStream = Nothing<CountVotesResponse>;

    async fn get_inventory(&self, _: Request<GetInventoryRequest>) -> Reply<GetInventoryResponse> {
        Ok(Response::new(GetInventoryResponse {
            protocol: PROTOCOL + 1,
            version: "9.9.9".into(),
            ..Default::default()
        }))
    }

    async fn put_shard(&self, _: Request<Streaming<PutShardRequest>>) -> Reply<PutShardResponse> {
        Err(Status::unimplemented("changed"))
    }

    async fn drop_shards(&self, _: Request<DropShardsRequest>) -> Reply<DropShardsResponse> {
        Err(Status::unimplemented("changed"))
    }

    async fn query_boundary(&self, _: Request<QueryBoundaryRequest>) -> Reply<Self::QueryBoundaryStream> {
        Err(Status::unimplemented("changed"))
    }

    async fn count_votes(&self, _: Request<CountVotesRequest>) -> Reply<Self::CountVotesStream> {
        Err(Status::unimplemented("changed"))
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_with_another_protocol_is_named_and_left_out() {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let flags = format!("--workers {}", incoming.local_addr().unwrap());
    tokio::spawn(
        tonic::transport::Server::builder()
            .serve_with_incoming(WorkerServiceServer::new(NewerWorker), incoming),
    );
    let (sandbox, expected) = world();
    let cluster = loaded(&sandbox, 1, &flags);
    assert!(cluster.ok("status").lines().any(|line| line.contains("down") && line.contains("9.9.9")));
    assert!(extract(&cluster) == expected);
}
