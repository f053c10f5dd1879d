//! A board's folder, as version 1 of its formats has it, opens whole.

use std::net::TcpListener;
use std::path::Path;

use serde_json::Value;

use crate::common::{Board, Sandbox};

#[test]
fn a_checkpoint_a_log_alerts_and_a_cursor_of_version_1_give_what_they_gave() {
    let (sandbox, golden) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden/board-v1"));
    let receiver = TcpListener::bind("127.0.0.1:0").unwrap();
    let webhook = format!("--webhook http://{}/ --webhook-secret key", receiver.local_addr().unwrap());
    // A cursor's file is named after its webhook, so a first start tells what to call the golden one.
    drop(Board::start(&sandbox, &webhook));
    let cursor =
        sandbox.list("board/boards/main").into_iter().find(|name| name.starts_with("webhook-")).unwrap();
    for file in golden.join("main").read_dir().unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        let name = if name.starts_with("webhook-") { &cursor } else { &name };
        sandbox.write(&format!("board/boards/main/{name}"), std::fs::read(file.path()).unwrap());
    }
    let expected: Value =
        serde_json::from_slice(&std::fs::read(golden.join("expected.json")).unwrap()).unwrap();
    let board = Board::start(&sandbox, &webhook);
    for (path, pointers) in expected.as_object().unwrap() {
        let answer = board.get(path);
        for (pointer, value) in pointers.as_object().unwrap() {
            assert_eq!(answer.pointer(pointer), Some(value), "{path} {pointer}");
        }
    }
}
