//! How the API reaches a running board.

use std::sync::Arc;

use groundswell_core::{Error, Result};
use groundswell_input::{IdCase, normalise_hashtag};
use groundswell_proto::v1::{Board, GetHashtagResponse, HashtagMatch, PushPostsResponse};
use prost::bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch};

use super::alert_log::AlertReader;
use super::entry::{Change, HiddenItem};
use super::push::Pushes;
use super::request::{Mailbox, Request};
use super::view::View;
use crate::blocking;

/// Lookups run on the board's thread and delay its posts, so only this many may wait.
pub(super) const WAITING_LOOKUPS: usize = 32;

#[derive(Clone)]
pub(crate) struct BoardHandle {
    pub(super) mailbox: Mailbox,
    pub(super) view: watch::Receiver<Arc<View>>,
    pub(crate) alerts: AlertReader,
    /// `None` if the board has another source.
    pub(super) pushes: Option<Arc<Pushes>>,
    pub(super) id_case: IdCase,
    pub(super) lookups: Arc<Semaphore>,
}

impl BoardHandle {
    pub(crate) fn view(&self) -> Arc<View> {
        self.view.borrow().clone()
    }

    pub(crate) fn describe(&self) -> Board {
        self.view().board.clone()
    }

    /// Reserves memory for a push of this size, or of any size that is allowed.
    pub(crate) fn reserve_push(&self, bytes: Option<usize>) -> Result<OwnedSemaphorePermit> {
        self.pushes()?.reserve(bytes)
    }

    pub(crate) fn largest_push(&self) -> Result<usize> {
        Ok(self.pushes()?.largest)
    }

    pub(crate) async fn push(&self, data: Bytes, permit: OwnedSemaphorePermit) -> Result<PushPostsResponse> {
        if data.is_empty() {
            return Ok(PushPostsResponse::default());
        }
        let pushes = self.pushes()?.clone();
        // The permit goes with the work, which outlasts a caller who hangs up.
        let read = blocking(move || {
            let (posts, skipped) = pushes.read(&data)?;
            Ok((posts.len() as u64, skipped, pushes.change(&data, posts, skipped), permit))
        });
        let (posts, skipped_records, change, _permit) = read.await?;
        let is_new = self.ask(|reply| Request::Change(change, Some(reply))).await?;
        Ok(PushPostsResponse { posts, skipped_records, repeated: !is_new })
    }

    pub(crate) async fn set_hidden(&self, hashtag: &str, account: &str, is_hidden: bool) -> Result<()> {
        let item = HiddenItem::parse(hashtag, account, self.id_case)?;
        self.ask(|reply| Request::Change(Change::Hidden { item, is_hidden }, Some(reply))).await.map(drop)
    }

    pub(crate) async fn hashtag(&self, hashtag: &str) -> Result<GetHashtagResponse> {
        let name = normalise_hashtag(hashtag).ok_or_else(|| Error::BadInput("give a hashtag".into()))?;
        self.look_up(|reply| Request::Hashtag(name, reply)).await
    }

    pub(crate) async fn search(&self, query: &str, limit: usize) -> Result<Vec<HashtagMatch>> {
        self.look_up(|reply| Request::Search(normalise_hashtag(query).unwrap_or_default(), limit, reply))
            .await
    }

    fn pushes(&self) -> Result<&Arc<Pushes>> {
        let other_source =
            || Error::NotReady("this board has another source; start it with --source push".into());
        self.pushes.as_ref().ok_or_else(other_source)
    }

    async fn look_up<T>(&self, request: impl FnOnce(oneshot::Sender<Result<T>>) -> Request) -> Result<T> {
        let busy = |_| Error::Full("the board is busy with other lookups; try again shortly".into());
        let _permit = self.lookups.try_acquire().map_err(busy)?;
        self.ask(request).await
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<Result<T>>) -> Request) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        self.mailbox.send(request(reply)).await.ok();
        replied.await.map_err(|_| Error::Unavailable("the board has stopped; try again shortly".into()))?
    }
}
