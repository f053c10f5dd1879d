//! UploadService.

use groundswell_proto::v1::upload_service_server::UploadService;
use groundswell_proto::v1::{UploadRequest, UploadResponse};
use tokio::sync::mpsc;
use tonic::{Request, Status, Streaming};

use super::{Api, Reply, reply};
use crate::blocking;

/// Pieces that may wait for the disk, so that receiving and writing overlap.
const PIECES_AHEAD: usize = 4;

#[tonic::async_trait]
impl UploadService for Api {
    async fn upload(&self, request: Request<Streaming<UploadRequest>>) -> Reply<UploadResponse> {
        let (core, mut pieces) = (self.0.clone(), request.into_inner());
        let (sender, mut received) = mpsc::channel::<UploadRequest>(PIECES_AHEAD);
        let store = blocking(move || {
            core.jobs.store().check_free_space()?;
            let mut arriving = core.inputs.uploads.begin()?;
            while let Some(piece) = received.blocking_recv() {
                arriving.append(&piece.data)?;
                if piece.last {
                    return arriving.finish().map(|upload_id| UploadResponse { upload_id });
                }
            }
            Err(groundswell_core::Error::BadInput("the upload ended before its last piece".into()))
        });
        let receive = async move {
            while let Some(piece) = pieces.message().await? {
                if sender.send(piece).await.is_err() {
                    break;
                }
            }
            Ok::<_, Status>(())
        };
        let (stored, received) = tokio::join!(store, receive);
        received?;
        reply(stored)
    }
}
