//! The calls of the public API that HTTP has. A request's fields come from its path, its query and its JSON body.

use std::convert::Infallible;

use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::{MethodFilter, MethodRouter, get, on, post};
use futures::future::{BoxFuture, ready};
use futures::{StreamExt, stream};
use groundswell_proto::v1::board_service_server::BoardService;
use groundswell_proto::v1::cluster_service_server::ClusterService;
use groundswell_proto::v1::{FollowAlertsRequest, ListTrendsRequest, PushPostsRequest};
use prost::Message;
use serde_json::{Map, Value};
use tonic::Status;

use super::body;
use super::failure::{Answer, Failure, json_response};
use crate::api::{Api, Reply, page_size};
use crate::json::{descriptor, from_json, to_json};

pub(super) struct Endpoint {
    pub method: Method,
    /// Each `{name}` in it is a field of the request.
    pub path: &'static str,
    /// The gRPC method, after which its messages are named.
    pub call: &'static str,
    pub handler: MethodRouter<Api>,
}

pub(super) fn all() -> Vec<Endpoint> {
    let endpoint = |method, path, call, handler| Endpoint { method, path, call, handler };
    vec![
        unary(Method::GET, "/v1/status", "GetStatus", |api, it| api.get_status(it)),
        unary(Method::GET, "/v1/boards", "ListBoards", |api, it| api.list_boards(it)),
        unary(Method::GET, "/v1/boards/{board}", "GetBoard", |api, it| api.get_board(it)),
        endpoint(Method::GET, "/v1/boards/{board}/trends", "ListTrends", get(list_trends)),
        unary(Method::GET, "/v1/boards/{board}/hashtags", "SearchHashtags", |api, it| {
            api.search_hashtags(it)
        }),
        unary(Method::GET, "/v1/boards/{board}/hashtags/{hashtag}", "GetHashtag", |api, it| {
            api.get_hashtag(it)
        }),
        unary(Method::GET, "/v1/boards/{board}/alerts", "ListAlerts", |api, it| api.list_alerts(it)),
        endpoint(Method::GET, "/v1/boards/{board}/alerts/stream", "FollowAlerts", get(follow_alerts)),
        unary(Method::GET, "/v1/boards/{board}/record", "GetTrackRecord", |api, it| api.get_track_record(it)),
        endpoint(Method::POST, "/v1/boards/{board}/posts", "PushPosts", post(push_posts)),
        unary(Method::GET, "/v1/boards/{board}/hidden", "ListHidden", |api, it| api.list_hidden(it)),
        unary(Method::POST, "/v1/boards/{board}/hidden", "SetHidden", |api, it| api.set_hidden(it)),
    ]
}

fn unary<Input: Message + Default + 'static, Output: Message + 'static>(
    method: Method,
    path: &'static str,
    call: &'static str,
    make_call: fn(&Api, tonic::Request<Input>) -> BoxFuture<Reply<Output>>,
) -> Endpoint {
    let handle = move |State(api): State<Api>, request: Request| async move {
        let (head, body) = request.into_parts();
        let request = parse_request(call, head, body::fields(body).await?).await?;
        let answered = make_call(&api, request).await?.into_inner();
        Answer::Ok(json_response(to_json(&format!("{call}Response"), &answered)?.to_string()))
    };
    let filter = if method == Method::POST { MethodFilter::POST } else { MethodFilter::GET };
    Endpoint { method, path, call, handler: on(filter, handle) }
}

/// The request of a call, with the caller's role. An unknown parameter, such as a cache buster, is ignored.
async fn parse_request<Input: Message + Default>(
    call: &str,
    mut head: Parts,
    mut fields: Map<String, Value>,
) -> Result<tonic::Request<Input>, Failure> {
    let name = format!("{call}Request");
    let known = descriptor(&name)?;
    let in_path = RawPathParams::from_request_parts(&mut head, &()).await;
    let in_path = in_path.map_err(|_| Status::invalid_argument("the path is not UTF-8"))?;
    let in_query = url::form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let in_query =
        in_query.filter(|(name, value)| known.get_field_by_name(name).is_some() && !value.is_empty());
    fields.extend(in_query.map(|(name, value)| (name.into(), value.into())));
    fields.extend(in_path.iter().map(|(name, value)| (name.into(), value.into())));
    Ok(tonic::Request::from_parts(Default::default(), head.extensions, from_json(&name, fields.into())?))
}

async fn list_trends(State(api): State<Api>, head: Parts) -> Answer {
    let ListTrendsRequest { board, limit } =
        parse_request("ListTrends", head, Map::new()).await?.into_inner();
    Ok(json_response(api.board(&board)?.view().trends_json(page_size(limit))?))
}

async fn follow_alerts(State(api): State<Api>, head: Parts) -> Answer {
    // A browser that reconnects asks for the same address, and says in this header how far it had got.
    let last_event = head.headers.get("last-event-id").and_then(|id| id.to_str().ok()?.parse().ok());
    let mut request = parse_request::<FollowAlertsRequest>("FollowAlerts", head, Map::new()).await?;
    let FollowAlertsRequest { board, after } = request.get_mut();
    let cursor = last_event.or(*after).unwrap_or(api.board(board)?.alerts.latest());
    *after = Some(cursor);
    let alerts = api.follow_alerts(request).await?.into_inner();
    let events = alerts.scan((), |(), alert| {
        ready(alert.ok().and_then(|alert| {
            let json = to_json("FollowAlertsResponse", &alert).ok()?;
            Some(Event::default().id(alert.number.to_string()).event("alert").data(json.to_string()))
        }))
    });
    // An id without data raises no event, but gives a browser its cursor before the first alert.
    let events =
        stream::iter([Event::default().id(cursor.to_string())]).chain(events).map(Ok::<_, Infallible>);
    Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response())
}

async fn push_posts(State(api): State<Api>, request: Request) -> Answer {
    let (head, body) = request.into_parts();
    let request = parse_request::<PushPostsRequest>("PushPosts", head, Map::new()).await?;
    let board = api.board_to_change(&request, &request.get_ref().board)?;
    let largest = board.largest_push()?;
    let permit = board.reserve_push(body::declared_length(&body, largest)?)?;
    let pushed = board.push(body::bytes(body, largest).await?, permit).await?;
    Ok(json_response(to_json("PushPostsResponse", &pushed)?.to_string()))
}
