//! The life of graphs and jobs on a cluster, through the command line and through gRPC.

use groundswell_proto::v1::graph_service_client::GraphServiceClient;
use groundswell_proto::v1::job_service_client::JobServiceClient;
use groundswell_proto::v1::upload_service_client::UploadServiceClient;
use groundswell_proto::v1::*;
use tonic::Code;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, assert_says, until};

#[test]
fn a_request_id_gives_one_job_and_only_for_the_same_arguments() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    let extract = format!("extract {GRAPH} {POSTS} --request-id nightly");
    let job = cluster.detach(&extract);
    cluster.features_of(&job);
    assert_eq!(cluster.detach(&extract), job);
    assert!(sandbox.list("coordinator/uploads").is_empty());

    sandbox.refused(
        &cluster.to(&format!("{extract} --heavy-at 5 --detach")),
        &["nightly", &job, "other arguments"],
    );
    sandbox.write("posts.csv", sandbox.read("posts.csv") + "\n");
    sandbox.refused(&cluster.to(&format!("{extract} --detach")), &["other arguments or inputs"]);
    cluster.ok(&format!("delete {job}"));
    assert_ne!(cluster.detach(&extract), job);
}

#[test]
fn replacing_a_graph_leaves_earlier_jobs_their_own() {
    let sandbox = Sandbox::with_world();
    sandbox.ok("synth --size tiny --follows 5000 --only follows --out thin");
    let [old, new] =
        [GRAPH, "--follows thin/follows.csv"].map(|graph| sandbox.features(&format!("{graph} {POSTS}")));
    assert!(old != new);
    let mut cluster = Cluster::start(&sandbox, 1, "--max-running 1");
    cluster.ok(&format!("graph load world {GRAPH}"));
    sandbox.refused(&cluster.to(&format!("graph load world {GRAPH}")), &["--replace"]);

    // The second job is submitted before the switch, and runs after it.
    cluster.workers[0].kill();
    cluster.detach("graph load world --follows thin/follows.csv --replace");
    let earlier = cluster.detach(&format!("extract --graph world {POSTS}"));
    cluster.workers[0].restart();
    assert!(cluster.features_of(&earlier) == old);
    assert!(sandbox.features(&cluster.to(&format!("--graph world {POSTS}"))) == new);

    let shards = cluster.status()["graphs"][0]["shards"].as_u64().unwrap() as usize;
    until("the old graph to leave the worker", || cluster.workers[0].shards().len() == shards);
    cluster.ok("graph delete world");
    until("both versions to go", || {
        sandbox.list("coordinator/graphs").is_empty() && cluster.workers[0].shards().is_empty()
    });
}

#[test]
fn a_graph_that_fails_to_load_does_not_appear() {
    let sandbox = Sandbox::with_world();
    sandbox.write("follows.csv", sandbox.read("follows.csv") + "1,\n");
    let cluster = Cluster::start(&sandbox, 1, "");
    sandbox.refused(&cluster.to(&format!("graph load world {GRAPH}")), &["follows.csv"]);
    assert_eq!(cluster.ok("graph list"), "No graphs.\n");
    assert!(sandbox.list("coordinator/graphs").is_empty());
    assert!(cluster.ok("status").lines().any(|line| line.contains("failed") && line.contains("follows.csv")));
}

#[test]
fn jobs_queue_up_to_a_limit_and_cancelling_frees_their_place_and_files() {
    let sandbox = Sandbox::with_world();
    let mut cluster = Cluster::start(&sandbox, 1, "--max-running 1 --max-queued 1");
    cluster.workers[0].kill();
    let extract = format!("extract {GRAPH} {POSTS}");
    let running = cluster.detach(&extract);
    cluster.until_stuck(&running);
    let queued = cluster.detach(&extract);
    let from_root = "extract --follows server:follows.csv --posts server:posts.csv --detach";
    cluster.run(from_root).assert_failed(1, &["the queue is full"]);
    let status = cluster.ok("status");
    assert_says(&status, &["down", "waiting for its turn", "waiting for a worker"]);
    sandbox.refused(&cluster.to(&format!("delete {running}")), &["cancel it first"]);

    cluster.ok(&format!("cancel {running}"));
    cluster.until_stuck(&queued);
    cluster.ok(&format!("cancel {queued}"));
    cluster.run(&format!("fetch {queued} --out out")).assert_failed(1, &["cancelled"]);
    until("the files to go", || {
        ["jobs", "uploads", "graphs"].iter().all(|it| sandbox.list(&format!("coordinator/{it}")).is_empty())
    });
}

#[test]
fn cancelling_stops_a_job_that_would_compute_for_hours() {
    let sandbox = Sandbox::with_world();
    sandbox.ok(&format!("extract {GRAPH} --posts posts.csv --predict-at 2 --viral-at 4 --out out"));
    let cluster = Cluster::start(&sandbox, 1, "--max-running 1");
    let endless = cluster.detach("evaluate out --trees 2000 --folds 100 --undersample none");
    until("forests to grow", || cluster.job(&endless)["progress"]["total"].is_u64());
    let next = cluster.detach("inspect users.csv");
    cluster.ok(&format!("cancel {endless}"));
    until("the next job to get its turn", || cluster.job(&next)["state"] == "JOB_STATE_SUCCEEDED");
}

#[test]
fn ended_jobs_expire_with_their_files() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "--keep-jobs 1s");
    let job = cluster.detach(&format!("extract {GRAPH} {POSTS}"));
    until("the job to expire", || cluster.run(&format!("status {job}")).stderr.contains("may have expired"));
    until("its files to go", || sandbox.list("coordinator/jobs").is_empty());
}

#[tokio::test]
async fn jobs_are_listed_in_pages_and_failures_have_their_codes() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "--max-upload 1000");
    let submitted: Vec<_> = (0..5).map(|_| cluster.detach("inspect server:users.csv")).collect();
    let mut jobs = JobServiceClient::new(cluster.connection());
    let (mut pages, mut page_token) = (Vec::new(), String::new());
    while pages.is_empty() || !page_token.is_empty() {
        let page = jobs.list_jobs(ListJobsRequest { page_size: 2, page_token }).await.unwrap().into_inner();
        pages.push(Vec::from_iter(page.jobs.into_iter().map(|job| job.id)));
        page_token = page.next_page_token;
    }
    assert_eq!(pages.len(), 3);
    assert!(pages.concat().iter().eq(submitted.iter().rev()));

    assert_eq!(jobs.get_job(GetJobRequest { id: "../x".into() }).await.unwrap_err().code(), Code::NotFound);
    for kind in [
        None,
        Some(job_spec::Kind::Extract(ExtractSpec::default())),
        Some(job_spec::Kind::Run(RunSpec::default())),
    ] {
        let request = SubmitJobRequest { spec: Some(JobSpec { kind }), ..SubmitJobRequest::default() };
        assert_eq!(jobs.submit_job(request).await.unwrap_err().code(), Code::InvalidArgument);
    }
    let cut_short = futures::stream::iter([UploadRequest { data: "user".into(), last: false }]);
    let refusal = UploadServiceClient::new(cluster.connection()).upload(cut_short).await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    sandbox.refused(&cluster.to("inspect posts.csv"), &["1000 bytes at most"]);
    assert!(sandbox.list("coordinator/uploads").is_empty());
}

#[tokio::test]
async fn the_boundary_of_a_set_of_users_is_measured_directly() {
    let sandbox = Sandbox::new();
    sandbox.write("follows.csv", "follower,followee\nb,a\nc,a\nd,a\na,b\nd,c\n");
    let cluster = Cluster::start(&sandbox, 3, "");
    cluster.ok("graph load small --follows follows.csv");
    let request = MeasureBoundaryRequest {
        graph: "small".into(),
        users: ["a", "b", "a", "stranger"].map(String::from).into(),
    };
    let measured =
        GraphServiceClient::new(cluster.connection()).measure_boundary(request).await.unwrap().into_inner();
    assert_eq!(
        measured,
        MeasureBoundaryResponse { volume: 4, boundary_edges: 2, conductance: 0.5, unknown_users: 1 }
    );
}

#[test]
fn logs_carry_the_job_across_processes_and_the_admin_port_counts_it() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "--admin-listen 127.0.0.1:0");
    let job = cluster.detach(&format!("extract {GRAPH} {POSTS}"));
    cluster.features_of(&job);
    assert_eq!(cluster.coordinator.events("starting a stage")[0]["span"]["job"], job);
    assert_eq!(cluster.workers[0].events("answered")[0]["span"]["job"], job);

    let get = |path| cluster.coordinator.get_admin(path);
    assert_eq!([get("/livez").status, get("/readyz").status], [200; 2]);
    assert_says(
        &get("/metrics").body,
        &[r#"groundswell_jobs_ended_total{kind="extract",state="succeeded"} 1"#],
    );
}

#[test]
fn variables_stand_in_for_flags_and_shells_get_completions() {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, 1, "");
    let status = sandbox
        .command("status")
        .env("GROUNDSWELL_COORDINATOR", &cluster.coordinator.address)
        .output()
        .unwrap();
    assert!(String::from_utf8(status.stdout).unwrap().contains(&cluster.coordinator.address));
    for verb in ["coordinator", "worker"] {
        let help = sandbox.ok(&format!("{verb} --help"));
        let flags = help.lines().filter(|line| line.starts_with("      --"));
        assert_eq!(
            flags.count(),
            help.split_whitespace().filter(|word| word.starts_with("GROUNDSWELL_")).count(),
            "{help}"
        );
    }
    assert!(sandbox.ok("completions bash").contains("--predict-at"));
}
