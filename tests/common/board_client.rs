//! A cluster's board, over gRPC. Each call is repeated while the coordinator or the board is away.

use groundswell_proto::v1::board_service_client::BoardServiceClient;
use groundswell_proto::v1::*;
use groundswell_rpc::{Connection, Dial};
use tokio::runtime::{Builder, Runtime};
use tonic::{Code, Response, Status};

use super::{PATIENCE, eventually};

pub struct BoardClient {
    name: String,
    address: String,
    runtime: Runtime,
}

/// What a board has made of its posts.
#[derive(Debug, PartialEq)]
pub struct BoardResults {
    pub posts: u64,
    pub alerts: Vec<BoardAlert>,
    pub trends: Vec<Trend>,
}

impl BoardClient {
    pub fn new(address: &str, name: &str) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        Self { name: name.into(), address: address.into(), runtime }
    }

    pub fn wait_until_serving(&self) -> Board {
        self.call(async |mut it| it.get_board(GetBoardRequest { board: self.name.clone() }).await)
            .board
            .unwrap()
    }

    /// Returns whether the board had these posts already.
    pub fn push(&self, posts: &str) -> bool {
        let request = PushPostsRequest { board: self.name.clone(), data: posts.to_owned().into() };
        self.call(async |mut board| board.push_posts(request.clone()).await).repeated
    }

    /// Waits until the ranking is as of the last row of these posts, which start with their time in seconds.
    pub fn results_after(&self, posts: &str) -> BoardResults {
        let latest: i64 = posts.lines().last().unwrap().split(',').next().unwrap().parse().unwrap();
        let name = || self.name.clone();
        let trends = eventually("the ranking", || {
            let ranked = self
                .call(async |mut it| it.list_trends(ListTrendsRequest { board: name(), limit: 1000 }).await);
            (ranked.as_of?.seconds == latest).then_some(ranked.hashtags)
        });
        let all_alerts = || ListAlertsRequest { board: name(), limit: 1000, before: 0 };
        let alerts = self.call(async |mut it| it.list_alerts(all_alerts()).await).alerts;
        BoardResults { posts: self.wait_until_serving().counts.unwrap().posts, alerts, trends }
    }

    fn call<T>(
        &self,
        call: impl AsyncFn(BoardServiceClient<Connection>) -> Result<Response<T>, Status>,
    ) -> T {
        let attempt = async || {
            let client = BoardServiceClient::new(Dial::default().connect(&self.address).unwrap());
            tokio::time::timeout(PATIENCE, call(client)).await.expect("the board answers")
        };
        eventually("the board", || match self.runtime.block_on(attempt()) {
            Ok(answer) => Some(answer.into_inner()),
            Err(status)
                if status.code() == Code::Unavailable || std::error::Error::source(&status).is_some() =>
            {
                None
            }
            Err(status) => panic!("board {}: {status}", self.name),
        })
    }
}
