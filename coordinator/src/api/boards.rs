//! BoardService.

use futures::StreamExt;
use groundswell_core::{Error, Result};
use groundswell_proto::v1::board_service_server::{BoardService, BoardServiceServer};
use groundswell_proto::v1::*;
use groundswell_rpc::{Gate, Role};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::{Request, Response, Status};

use super::{Api, Replies, Reply, items_on_page, reply, require_client, status_of};
use crate::boards::{BoardHandle, LARGEST_PUSH};

const MAX_PAGE_SIZE: u32 = 1000;

/// How many items a request's `limit` asks for.
pub(crate) fn page_size(limit: u32) -> usize {
    items_on_page(limit, MAX_PAGE_SIZE)
}

/// The service, behind a gate that lets viewers in.
pub(crate) fn board_service(
    api: Api,
    gate: Gate,
) -> InterceptedService<BoardServiceServer<Api>, impl Interceptor + Clone> {
    let service = BoardServiceServer::new(api).max_decoding_message_size(LARGEST_PUSH + 1024);
    InterceptedService::new(service, move |request| gate.admit(request, Role::Viewer))
}

impl Api {
    pub(crate) fn board(&self, name: &str) -> Result<BoardHandle, Status> {
        let missing = || match self.0.jobs.status().borrow().boards.contains_key(name) {
            true => Error::Unavailable(format!("board {name} is not ready; try again shortly")),
            false => Error::NotFound(format!("there is no board {name:?}")),
        };
        self.0.boards.get(name).ok_or_else(missing).map_err(status_of)
    }

    /// A board that the caller may change.
    pub(crate) fn board_to_change<T>(&self, request: &Request<T>, name: &str) -> Result<BoardHandle, Status> {
        require_client(request).and_then(|()| self.board(name))
    }
}

#[tonic::async_trait]
impl BoardService for Api {
    type FollowAlertsStream = Replies<FollowAlertsResponse>;

    async fn list_boards(&self, _: Request<ListBoardsRequest>) -> Reply<ListBoardsResponse> {
        Ok(Response::new(ListBoardsResponse { boards: self.0.boards.describe() }))
    }

    async fn get_board(&self, request: Request<GetBoardRequest>) -> Reply<GetBoardResponse> {
        Ok(Response::new(GetBoardResponse { board: Some(self.board(&request.get_ref().board)?.describe()) }))
    }

    async fn list_trends(&self, request: Request<ListTrendsRequest>) -> Reply<ListTrendsResponse> {
        let ListTrendsRequest { board, limit } = request.into_inner();
        Ok(Response::new(self.board(&board)?.view().trends(page_size(limit))))
    }

    async fn get_hashtag(&self, request: Request<GetHashtagRequest>) -> Reply<GetHashtagResponse> {
        let GetHashtagRequest { board, hashtag } = request.into_inner();
        reply(self.board(&board)?.hashtag(&hashtag).await)
    }

    async fn search_hashtags(
        &self,
        request: Request<SearchHashtagsRequest>,
    ) -> Reply<SearchHashtagsResponse> {
        let SearchHashtagsRequest { board, query, limit } = request.into_inner();
        let found = self.board(&board)?.search(&query, page_size(limit)).await;
        reply(found.map(|hashtags| SearchHashtagsResponse { hashtags }))
    }

    async fn list_alerts(&self, request: Request<ListAlertsRequest>) -> Reply<ListAlertsResponse> {
        let ListAlertsRequest { board, limit, before } = request.into_inner();
        let before = if before == 0 { u64::MAX } else { before };
        Ok(Response::new(ListAlertsResponse {
            alerts: self.board(&board)?.alerts.before(before, page_size(limit)),
        }))
    }

    async fn follow_alerts(&self, request: Request<FollowAlertsRequest>) -> Reply<Self::FollowAlertsStream> {
        let FollowAlertsRequest { board, after } = request.into_inner();
        let alerts = self.board(&board)?.alerts.follow(after).map_err(status_of)?;
        let alerts = alerts.map(|BoardAlert { number, alert }| Ok(FollowAlertsResponse { number, alert }));
        let stopped =
            Status::unavailable(format!("board {board} has stopped; follow it again from your cursor"));
        Ok(Response::new(alerts.chain(futures::stream::iter([Err(stopped)])).boxed()))
    }

    async fn get_track_record(
        &self,
        request: Request<GetTrackRecordRequest>,
    ) -> Reply<GetTrackRecordResponse> {
        Ok(Response::new(self.board(&request.get_ref().board)?.view().rankings.record.clone()))
    }

    async fn push_posts(&self, request: Request<PushPostsRequest>) -> Reply<PushPostsResponse> {
        let board = self.board_to_change(&request, &request.get_ref().board)?;
        let data = request.into_inner().data;
        let permit = board.reserve_push(Some(data.len())).map_err(status_of)?;
        reply(board.push(data, permit).await)
    }

    async fn list_hidden(&self, request: Request<ListHiddenRequest>) -> Reply<ListHiddenResponse> {
        Ok(Response::new(self.board(&request.get_ref().board)?.view().rankings.hidden.clone()))
    }

    async fn set_hidden(&self, request: Request<SetHiddenRequest>) -> Reply<SetHiddenResponse> {
        let board = self.board_to_change(&request, &request.get_ref().board)?;
        let SetHiddenRequest { hashtag, account, hidden, .. } = request.into_inner();
        reply(board.set_hidden(&hashtag, &account, hidden).await.map(|()| SetHiddenResponse {}))
    }
}
