//! Who may do what, and which files a client can reach.

use std::os::unix::fs::symlink;

use groundswell_proto::v1::job_service_client::JobServiceClient;
use groundswell_proto::v1::*;

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Server, until};

const TLS: &str = "--tls-cert cert.pem --tls-key key.pem";

fn write_secrets(sandbox: &Sandbox) {
    for (names, certificate, key) in
        [(["localhost"], "other.pem", "other-key.pem"), (["localhost"], "cert.pem", "key.pem")]
    {
        let made = rcgen::generate_simple_self_signed(names.map(String::from)).unwrap();
        sandbox.write(certificate, made.cert.pem());
        sandbox.write(key, made.signing_key.serialize_pem());
    }
    for role in ["client", "admin", "worker"] {
        sandbox.write(&format!("{role}.token"), format!("secret-of-the-{role}\n"));
    }
}

fn by_name(server: &Server) -> String {
    server.address.replace("127.0.0.1", "localhost")
}

#[test]
fn a_server_that_others_can_reach_needs_tls_and_a_token() {
    let sandbox = Sandbox::new();
    write_secrets(&sandbox);
    for (verb, token) in [("worker", "--worker-token t"), ("coordinator --workers 127.0.0.1:1", "--token t")]
    {
        for half in ["", token, TLS] {
            sandbox.refused(
                &format!("{verb} --data data --listen 0.0.0.0:0 {half}"),
                &["TLS and a token", "--insecure"],
            );
        }
    }
    // Both are refused before any name is looked up.
    sandbox.refused(
        "coordinator --data data --workers worker.invalid:7401",
        &["--worker-token-file", "--insecure"],
    );
    sandbox.refused("status --coordinator http://coordinator.invalid:7400 --token t", &["in the clear"]);
}

#[test]
fn tokens_give_their_roles_over_tls_and_never_reach_a_log() {
    let sandbox = Sandbox::with_world();
    write_secrets(&sandbox);
    let secured = format!("{TLS} --worker-token-file worker.token --log-level trace");
    let worker = Server::start_at(&sandbox, "worker", "", "127.0.0.1:0", &format!("worker {secured}"));
    let tokens = "--token-file client.token --admin-token-file admin.token";
    let flags = format!("coordinator --workers {} --tls-ca cert.pem {secured} {tokens}", by_name(&worker));
    let mut coordinator = Server::start_at(&sandbox, "coordinator", "", "127.0.0.1:0", &flags);
    let address = by_name(&coordinator);
    let [nobody, guesser, client, admin] =
        ["", "--token secret-of-the-worker", "--token-file client.token", "--token-file admin.token"]
            .map(|token| format!("--coordinator {address} --tls-ca cert.pem {token}"));

    for stranger in [&nobody, &guesser] {
        sandbox.refused(&format!("status {stranger}"), &["token is missing or wrong"]);
        sandbox.refused(
            &format!("extract {GRAPH} {POSTS} --out out {stranger}"),
            &["token is missing or wrong"],
        );
    }
    sandbox.refused(&format!("graph load world {GRAPH} {client}"), &["admin token"]);
    sandbox.ok(&format!("graph load world {GRAPH} {admin}"));
    for command in ["delete world", "rollback world", "update world --follows follows.csv"] {
        sandbox.refused(&format!("graph {command} {client}"), &["admin token"]);
    }
    assert!(
        sandbox.features(&format!("--graph world {POSTS} {client}"))
            == sandbox.features(&format!("{GRAPH} {POSTS}"))
    );
    sandbox
        .run(&format!("status {}", client.replace("cert.pem", "other.pem")))
        .assert_failed(1, &["certificate"]);

    sandbox.write("worker.token", "secret-of-the-past");
    coordinator.restart();
    until("the worker to refuse the coordinator", || {
        sandbox.ok(&format!("status {client}")).contains("token is missing or wrong")
    });
    assert!(!(coordinator.log() + &worker.log()).contains("secret-of"));
}

#[tokio::test]
async fn a_client_reaches_no_file_outside_the_data_roots() {
    let sandbox = Sandbox::new();
    sandbox.write("root/fine.csv", "user,geography\n1,here\n");
    sandbox.write("root-private/hidden-name.csv", "user,geography\n1,hidden-text\n");
    sandbox.write("root/folder/fine.csv", "user,geography\n1,here\n");
    symlink("../root-private/hidden-name.csv", sandbox.path("root/link.csv")).unwrap();
    symlink("../../root-private", sandbox.path("root/folder/link")).unwrap();
    let cluster = Cluster::start(&sandbox, 1, "--data-root root");
    assert!(cluster.ok("inspect server:root/fine.csv").contains("here"));

    for path in [
        "root-private/hidden-name.csv",
        "root/../root-private",
        "root/link.csv",
        "root/folder",
        "root-private/absent.csv",
    ] {
        let ran = cluster.run(&format!("inspect server:{path}"));
        ran.assert_failed(2, &["data roots"]);
        assert!(!ran.stderr.replace(path, "").contains("hidden"), "{}", ran.stderr);
    }
    sandbox.write("follows.csv", "follower,followee\n1,2\n");
    for name in ["../escaped", "a/b", ".hidden", &"long".repeat(16)] {
        sandbox
            .refused(&cluster.to(&format!("graph load {name} --follows follows.csv")), &["a graph's name"]);
    }
    let location = Some(input::Location::UploadId("../../root-private/hidden-name.csv".into()));
    let inspect =
        InspectSpec { files: vec![Input { location, ..Input::default() }], ..InspectSpec::default() };
    let request = SubmitJobRequest {
        spec: Some(JobSpec { kind: Some(job_spec::Kind::Inspect(inspect)) }),
        ..Default::default()
    };
    assert_eq!(
        JobServiceClient::new(cluster.connection()).submit_job(request).await.unwrap_err().code(),
        tonic::Code::NotFound
    );
}
