//! A backup restores all that a coordinator had, and nothing but a whole backup restores.

use std::fs;
use std::io::{self, Read};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Stdio;
use std::thread;

use crate::common::{Board, BoardClient, Cluster, GRAPH, POSTS, Process, Sandbox, golden, split_rows, until};

/// Takes a backup, and returns its path.
fn back_up(cluster: &Cluster, flags: &str) -> String {
    cluster.ok(&format!("backup --out backups {flags}")).split(' ').nth(1).unwrap().into()
}

fn assert_private(path: &Path) {
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    path.read_dir().into_iter().flatten().for_each(|entry| assert_private(&entry.unwrap().path()));
}

#[test]
fn another_machine_gets_the_graphs_the_results_the_unfinished_jobs_and_the_boards() {
    let sandbox = Sandbox::with_world();
    let expected = sandbox.features(&format!("{GRAPH} {POSTS}"));
    let [follows, posts] = ["follows.csv", "posts.csv"].map(|name| split_rows(&sandbox.read(name), 2));
    sandbox.write("first.csv", &follows[0]);
    sandbox.write("second.csv", &follows[1]);
    sandbox.ok("train --posts posts.csv --horizon 1d --predict-at 5 --viral-at 20 --out model");

    let mut cluster = Cluster::start(&sandbox, 1, "");
    cluster.ok("graph load world --follows first.csv --users users.csv");
    back_up(&cluster, "");
    cluster.ok("graph update world --follows second.csv");
    let extract = format!("extract --graph world {POSTS}");
    let ended = cluster.detach(&format!("{extract} --request-id once"));
    assert!(cluster.features_of(&ended) == expected);
    cluster.ok("serve --source push --model model/model.gsm --keep-model --alert-at 0.2");
    let board = BoardClient::new(&cluster.coordinator.address, "main");
    board.push(&posts[0]);
    let halfway = board.results_after(&posts[0]);
    cluster.workers[0].kill();
    let unfinished = cluster.detach(&extract);
    cluster.until_stuck(&unfinished);
    let newest = back_up(&cluster, "");
    board.push(&posts[1]);
    let finally = board.results_after(&posts[1]);
    assert!(!halfway.alerts.is_empty() && finally.alerts.len() > halfway.alerts.len());
    until("the links to go", || sandbox.list("coordinator").iter().all(|name| !name.starts_with("backing")));
    assert_private(&sandbox.path("backups"));
    drop(cluster);

    let other = Sandbox::with_world();
    let restored = other.ok(&format!("restore {} --data coordinator", sandbox.path("backups").display()));
    assert!(restored.contains(&newest) && restored.contains("1 graph, 5 jobs and 1 board"), "{restored}");
    for folder in ["boards", "graphs", "jobs", "uploads"] {
        assert_private(&other.path(&format!("coordinator/{folder}")));
    }
    assert_eq!(other.path("coordinator/journal").metadata().unwrap().permissions().mode() & 0o077, 0);
    let cluster = Cluster::start(&other, 2, "");
    assert_eq!(cluster.detach(&format!("{extract} --request-id once")), ended);
    for job in [ended, unfinished, cluster.detach(&extract)] {
        assert!(cluster.features_of(&job) == expected);
    }
    let board = BoardClient::new(&cluster.coordinator.address, "main");
    assert_eq!(board.results_after(&posts[0]), halfway);
    assert!(board.push(&posts[0]) && !board.push(&posts[1]));
    assert_eq!(board.results_after(&posts[1]), finally);
    assert!(cluster.ok("graph rollback world").contains("version 1"));
}

#[test]
fn only_an_admin_backs_up_and_a_restore_takes_only_a_whole_backup_and_an_empty_folder() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "--token client --admin-token admin");
    cluster.ok(&format!("graph load world {GRAPH} --token admin"));
    cluster.run("backup --out backups --token client").assert_failed(2, &["admin token"]);
    cluster.run("backup --out posts.csv/below --token admin").assert_failed(2, &["cannot write to"]);
    assert!(cluster.ok("status --token client").contains("no backup"));
    let backup = back_up(&cluster, "--token admin");
    assert!(sandbox.ok("restore backups --check").contains("is whole"));

    sandbox.refused("restore backups --data coordinator", &["a coordinator's data", "replaces nothing"]);
    assert!(sandbox.ok("restore nowhere --data coordinator --if-empty").contains("nothing was restored"));
    sandbox.write("own/jobs/notes.txt", "mine");
    sandbox.refused("restore backups --data own --if-empty", &["\"jobs\"", "replaces nothing"]);
    assert_eq!(sandbox.list("own"), ["jobs"]);
    sandbox.refused("restore posts.csv --data new", &["posts.csv: this is not a Groundswell backup"]);
    sandbox.refused("restore own --data new", &["there is no groundswell-*.gsb in own"]);

    let mut bytes = sandbox.bytes(&backup);
    sandbox.write("half.gsb", &bytes[..bytes.len() / 2]);
    *bytes.iter_mut().nth_back(20).unwrap() ^= 1;
    sandbox.write("flipped.gsb", bytes);
    for (file, cause) in [("half.gsb", "incomplete"), ("flipped.gsb", "does not match its checksum")] {
        sandbox.refused(&format!("restore {file} --check"), &[cause]);
        sandbox.refused(&format!("restore {file} --data new"), &[cause]);
        sandbox.refused("graph list --data new", &["has not finished"]);
    }
    sandbox.write("backups/groundswell-9.unfinished", "left by a backup that was killed");
    sandbox.ok("restore backups --data new --if-empty");
    assert!(sandbox.ok("graph list --data new").contains("world"));
}

#[test]
fn a_board_without_a_cluster_is_backed_up_through_its_one_port() {
    let sandbox = Sandbox::with_world();
    let posts = sandbox.read("posts.csv");
    let flags = "--horizon 1d --predict-at 5 --viral-at 20";
    let original = Board::start(&sandbox, flags);
    let client = BoardClient::new(&original.http.0, "main");
    client.push(&posts);
    let counted = client.results_after(&posts).posts;
    sandbox.ok(&format!("backup --out backups --coordinator {}", original.http.0));

    let other = Sandbox::new();
    other.ok(&format!("restore {} --data board", sandbox.path("backups").display()));
    let restored = Board::start(&other, flags);
    assert_eq!(BoardClient::new(&restored.http.0, "main").results_after(&posts).posts, counted);
}

#[test]
fn a_backup_of_version_1_restores_and_a_later_version_is_refused() {
    let sandbox = golden("v1-backup");
    sandbox.ok("restore backup.gsb --data restored");
    fs::remove_dir_all(sandbox.path("coordinator")).unwrap();
    fs::rename(sandbox.path("restored"), sandbox.path("coordinator")).unwrap();
    let cluster = Cluster::start(&sandbox, 1, "--keep-jobs 5000w");
    let job =
        cluster.detach("extract --graph world --posts posts.csv --predict-at 10 --viral-at 40 --horizon 3d");
    cluster.features_of(&job);
    sandbox
        .table("fetched/features.csv")
        .assert_begins_with(&sandbox.table("extracted/features.csv").rows, "the graph");
    let posts = sandbox.read("posts.csv");
    let results = BoardClient::new(&cluster.coordinator.address, "main").results_after(&posts);
    assert_eq!((results.posts, results.alerts.len()), (7000, 39));

    let later = groundswell_core::envelope::Format { name: "", magic: *b"GSWBAKUP", version: 99 };
    later.write(fs::File::create(sandbox.path("later.gsb")).unwrap(), &[&[0; 8]]).unwrap();
    sandbox.refused("restore later.gsb --check", &["this backup has format version 99"]);
}

/// An address that leads to a server, and stalls after this many bytes of its replies.
fn stalling_link(server: &str, reply_bytes: u64) -> String {
    let (listener, mut server) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), TcpStream::connect(server).unwrap());
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        let mut client = listener.accept()?.0;
        let (mut replies, mut to_client) = (server.try_clone()?.take(reply_bytes), client.try_clone()?);
        thread::spawn(move || io::copy(&mut replies, &mut to_client));
        io::copy(&mut client, &mut server)
    });
    address
}

#[test]
fn an_interrupted_backup_has_the_status_of_its_signal_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.ok("synth --users 8000 --only follows --out .");
    let cluster = Cluster::start(&sandbox, 1, "");
    cluster.ok("graph load world --follows follows.csv");
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        // More than one HTTP/2 frame, which the first reply may share with the data, and less than the backup.
        let link = stalling_link(&cluster.coordinator.address, 300_000);
        let mut command = sandbox.command(&format!("backup --out backups --coordinator {link}"));
        let backup = Process::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
        until("the download to begin", || !sandbox.list("backups").is_empty());
        backup.signal(signal);
        backup.output().assert_failed(status, &["interrupted"]);
        assert_eq!(sandbox.list("backups"), [""; 0]);
    }
}
