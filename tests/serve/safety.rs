//! Who may read and change a board.

use super::world::SETTINGS;
use crate::common::{Board, Sandbox};

const HIDDEN: &str = "/v1/boards/main/hidden";
const HIDE: &str = r#"{"hashtag": "a", "hidden": true}"#;

#[test]
fn a_board_that_others_can_reach_needs_tls_and_a_token() {
    let sandbox = Sandbox::new();
    sandbox.refused("serve --source push --data board --http 0.0.0.0:0 --token t", &["TLS and a token"]);
    sandbox.refused(
        "serve --source push --data board --http 127.0.0.1:0 --token t --viewer-token t",
        &["must differ"],
    );
}

#[test]
fn another_site_in_the_same_browser_is_refused() {
    let sandbox = Sandbox::new();
    let board = Board::start(&sandbox, SETTINGS);
    let foreign = [
        "Origin: http://site.example",
        "Origin: null",
        "Origin: http://127.0.0.1:1",
        "Sec-Fetch-Site: same-site",
        "Host: site.example",
    ];
    for header in foreign {
        assert_eq!(board.http.call("GET", HIDDEN, &[header], "").status, 403, "{header}");
        assert_eq!(board.http.call("POST", HIDDEN, &[header], HIDE).status, 403, "{header}");
    }
    assert_eq!(board.get("/hidden")["hashtags"].as_array().unwrap().len(), 0);
    let own = board.http.call("POST", HIDDEN, &[&format!("Origin: http://{}", board.http.0)], HIDE);
    assert!(own.status == 200 && !own.head.contains("access-control"));
}

#[test]
fn a_viewer_signs_in_and_can_only_read() {
    let sandbox = Sandbox::new();
    let board =
        Board::start(&sandbox, &format!("{SETTINGS} --token editors-secret --viewer-token viewers-secret"));
    let call = |method, path, header: &str, body| board.http.call(method, path, &[header], body);
    for path in [HIDDEN, "/v1/boards/main/trends", "/v1/boards/main/alerts/stream", "/metrics", "/v1/session"]
    {
        assert_eq!(call("GET", path, "Accept: */*", "").status, 401, "{path}");
    }
    assert_eq!(call("POST", "/v1/session", "Accept: */*", r#"{"token": "wrong"}"#).status, 401);
    let signed_in = call("POST", "/v1/session", "Accept: */*", r#"{"token": "viewers-secret"}"#);
    let set = signed_in.head.lines().find_map(|line| line.strip_prefix("set-cookie: ")).unwrap();
    assert!(set.contains("HttpOnly; SameSite=Strict") && !set.contains("viewers-secret"));
    let cookie = format!("Cookie: {}", set.split(';').next().unwrap());
    for viewer in [cookie.as_str(), "Authorization: Bearer viewers-secret"] {
        assert_eq!(call("GET", HIDDEN, viewer, "").status, 200);
        assert_eq!(call("GET", "/v1/status", viewer, "").status, 403);
        assert_eq!(call("POST", HIDDEN, viewer, HIDE).status, 403);
        assert_eq!(call("POST", "/v1/boards/main/posts", viewer, "time,user,hashtags\n").status, 403);
    }
    assert_eq!(call("GET", HIDDEN, &cookie.replace('=', "=1"), "").status, 401);
    assert_eq!(call("POST", HIDDEN, "Authorization: Bearer editors-secret", HIDE).status, 200);
    assert!(!sandbox.read("board.log").contains("s-secret"));
}

#[test]
fn every_read_in_the_openapi_description_answers_with_the_fields_that_it_lists() {
    let sandbox = Sandbox::new();
    let board = Board::start(&sandbox, SETTINGS);
    board.post("/posts", "time,user,hashtags\n".to_owned() + &"1700000000,u1,a\n".repeat(5));
    let description = board.http.call("GET", "/v1/openapi.json", &[], "").json();
    let mut checked = 0;
    for (path, methods) in description["paths"].as_object().unwrap() {
        let schema = &methods["get"]["responses"]["200"]["content"]["application/json"]["schema"];
        let Some(reference) = schema["$ref"].as_str() else { continue };
        let schema = description.pointer(&reference[1..]).unwrap();
        let answer = board
            .http
            .call("GET", &path.replace("{board}", "main").replace("{hashtag}", "a"), &[], "")
            .json();
        for name in answer.as_object().unwrap().keys() {
            let field = &schema["properties"][name];
            assert!(field.is_object() && field["description"] != "", "{path} does not describe {name}");
        }
        assert!(
            schema["required"]
                .as_array()
                .unwrap()
                .iter()
                .all(|name| !answer[name.as_str().unwrap()].is_null())
        );
        checked += 1;
    }
    assert_eq!(checked, 9);
}
