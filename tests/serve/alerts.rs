//! Alerts as server-sent events, as a gRPC stream and at a webhook.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use groundswell_proto::v1::board_service_client::BoardServiceClient;
use groundswell_proto::v1::{FollowAlertsRequest, PushPostsRequest};
use groundswell_rpc::Dial;
use ring::hmac;
use serde_json::Value;

use super::world::{FIXED_MODEL, days, joined, with_model};
use crate::common::Board;

#[tokio::test]
async fn readers_follow_from_their_own_cursors() {
    let (sandbox, days) = (with_model(), days(12));
    let board = Board::start(&sandbox, FIXED_MODEL);
    let _never_read = board.http.send("GET", "/v1/boards/main/alerts/stream?after=0", &[], b"");
    board.post("/posts", joined(&days[..6]));
    let events = board.http.send("GET", "/v1/boards/main/alerts/stream?after=0", &["Last-Event-ID: 2"], b"");
    let mut client = BoardServiceClient::new(Dial::default().connect(&board.http.0).unwrap());
    let follow = FollowAlertsRequest { board: "main".into(), after: None };
    let (earlier, mut new) =
        (board.count("alerts"), client.follow_alerts(follow).await.unwrap().into_inner());
    client
        .push_posts(PushPostsRequest { board: "main".into(), data: joined(&days[6..]).into() })
        .await
        .unwrap();

    let alerts = board.alerts();
    assert!(earlier > 2 && alerts.len() as u64 > earlier);
    assert_eq!(new.message().await.unwrap().unwrap().number, earlier + 1);
    let data = BufReader::new(events)
        .lines()
        .filter_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned()));
    let sent = data.take(alerts.len() - 2).map(|data| serde_json::from_str::<Value>(&data).unwrap());
    assert_eq!(Vec::from_iter(sent), alerts[2..]);
    assert_eq!(board.http.call("GET", "/v1/boards/main/alerts/stream?after=9999", &[], "").status, 400);
}

/// Answers the next delivery, after checking its signature, and returns its id and its body.
fn answer(receiver: &TcpListener, status: &str) -> (String, Value) {
    let (mut stream, _) = receiver.accept().unwrap();
    let mut request = BufReader::new(&stream);
    let lines = (&mut request).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let headers: HashMap<_, _> =
        lines.filter_map(|it| it.split_once(": ").map(|(a, b)| (a.to_owned(), b.to_owned()))).collect();
    let mut body = String::new();
    request.take(headers["content-length"].parse().unwrap()).read_to_string(&mut body).unwrap();
    let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
    let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, b"a key"), signed.as_bytes());
    assert_eq!(headers["webhook-signature"], format!("v1,{}", BASE64_STANDARD.encode(signature)));
    write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: 0\r\n\r\n").unwrap();
    (headers["webhook-id"].clone(), serde_json::from_str(&body).unwrap())
}

#[test]
fn a_webhook_gets_every_alert_through_failures_and_a_kill() {
    let (sandbox, receiver) = (with_model(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (address, secret) = (receiver.local_addr().unwrap(), BASE64_STANDARD.encode("a key"));
    let flags =
        format!("{FIXED_MODEL} --webhook http://{address}/secret-path --webhook-secret whsec_{secret}");
    let board = Board::start(&sandbox, &flags);
    board.post("/posts", joined(&days(6)));
    let refused = answer(&receiver, "500 Broken");
    assert_eq!(answer(&receiver, "404 Not Found"), refused);
    let (alerts, shown) = (board.alerts(), board.get("").to_string());
    let unanswered = receiver.accept().unwrap();
    drop((board, unanswered));

    let _board = Board::start(&sandbox, &flags);
    let delivered = Vec::from_iter(alerts.iter().map(|_| answer(&receiver, "200 OK")));
    assert_eq!(delivered[0], refused);
    assert!(
        alerts.len() > 2
            && delivered.iter().map(|(_, body)| &body["alert"]).eq(alerts.iter().map(|it| &it["alert"]))
    );
    let text = refused.1["text"].as_str().unwrap();
    assert!(text.starts_with("#&lt;!d") && text.contains("&amp;h") && !text.contains(['<', '>']), "{text}");
    for text in [shown, sandbox.read("board.log")] {
        assert!(!text.contains("secret-path") && !text.contains(&secret), "{text}");
    }
}
