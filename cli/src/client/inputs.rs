//! From the files that a command names to a job's inputs, uploading them if the coordinator is elsewhere.

use std::path::{Path, PathBuf};

use futures::stream::{self, StreamExt, TryStreamExt};
use groundswell_bucket::Address;
use groundswell_core::IoContext;
use groundswell_proto::STATE_FILE;
use groundswell_proto::v1::input::Location;
use groundswell_proto::v1::upload_service_client::UploadServiceClient;
use groundswell_proto::v1::{GetStatusRequest, Input, JobProgress, UploadRequest};
use groundswell_rpc::pieces;
use tokio::sync::watch;
use tonic::Status;

use super::{Client, StateFolder};
use crate::progress::Display;
use crate::{Failure, Outcome};

/// Small files wait mostly for the coordinator's disk, so several go at once.
const UPLOADS_AT_ONCE: usize = 8;

const STDIN: &str = "/dev/stdin";

/// A file on this machine, and what messages call it.
struct Local {
    path: PathBuf,
    name: String,
}

impl Client {
    /// The inputs for some arguments: files, folders, `-`, `server:PATH` or `s3://BUCKET/KEY`.
    /// No result of the command may replace any of them.
    pub(crate) async fn inputs(&self, arguments: &[String]) -> Outcome<Vec<Input>> {
        let path = |argument: &String| match argument.as_str() {
            "-" => PathBuf::from(STDIN),
            path => path.strip_prefix("server:").unwrap_or(path).into(),
        };
        self.local_inputs.borrow_mut().extend(arguments.iter().map(path));
        self.feature_inputs(arguments).await
    }

    /// The same for features, whose folder may hold the results of a rerun: only the dataset in it is read.
    pub(crate) async fn feature_inputs(&self, arguments: &[String]) -> Outcome<Vec<Input>> {
        let by_path = |path: &str, name: &str| Input {
            location: Some(Location::Path(path.into())),
            name: name.into(),
            ..Input::default()
        };
        let (mut inputs, mut locals) = (Vec::new(), Vec::new());
        for argument in arguments {
            let (path, name) = match argument.as_str() {
                "-" => self.claim_stdin().map(|()| (STDIN, "standard input"))?,
                path => (path, path),
            };
            match (path.strip_prefix("server:"), &self.address) {
                _ if Address::is_meant_by(path) => inputs
                    .push(Some(Input { location: Some(Location::S3Url(path.into())), ..Input::default() })),
                (Some(path), _) => inputs.push(Some(by_path(path, path))),
                (None, None) => inputs.push(Some(by_path(path, name))),
                (None, Some(_)) => {
                    for file in groundswell_input::files_under(Path::new(path))? {
                        let name =
                            if file == Path::new(path) { name.into() } else { file.display().to_string() };
                        locals.push(Local { path: file, name });
                        inputs.push(None);
                    }
                }
            }
        }
        let mut uploaded = self.upload_all(&locals).await?.into_iter();
        Ok(inputs.into_iter().filter_map(|input| input.or_else(|| uploaded.next())).collect())
    }

    /// Takes a folder for this command's state, and gives the checkpoint in it, if there is one.
    pub(crate) async fn carry_on_from(&self, folder: &Path) -> Outcome<Vec<Input>> {
        if folder.to_str().is_some_and(Address::is_meant_by) {
            return Err(Failure::wrong_call(
                "the state cannot be kept in a bucket; give --state a local folder",
            ));
        }
        self.state.set(StateFolder::open(folder)?.into()).ok();
        let checkpoint = folder.join(STATE_FILE);
        let found = checkpoint.try_exists().reading(&checkpoint)?.then(|| checkpoint.display().to_string());
        self.inputs(found.as_slice()).await
    }

    pub(super) fn claim_stdin(&self) -> Outcome {
        let taken =
            || Failure::wrong_call("standard input can be read only once; give the other input as a file");
        if self.has_read_stdin.replace(true) { Err(taken()) } else { Ok(()) }
    }

    async fn upload_all(&self, files: &[Local]) -> Outcome<Vec<Input>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        // A wrong address or token is reported before a pipe has been drained.
        self.call(async || self.cluster().get_status(GetStatusRequest {}).await).await?;

        let length = |file: &Local| file.path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        let step = format!(
            "uploading {}",
            if files.len() == 1 { files[0].name.clone() } else { format!("{} files", files.len()) }
        );
        let mut progress = JobProgress {
            step,
            total: files.iter().map(length).sum(),
            counts_bytes: true,
            ..JobProgress::default()
        };
        let (sent, mut display) = (watch::Sender::new(0), Display::new());
        let uploads = stream::iter(files).map(|file| self.upload(file, &sent)).buffered(UPLOADS_AT_ONCE);
        let (mut uploads, mut changes) = (std::pin::pin!(uploads.try_collect()), sent.subscribe());
        loop {
            display.show(&progress);
            tokio::select! {
                uploaded = &mut uploads => return uploaded,
                Ok(()) = changes.changed() => progress.done = *changes.borrow(),
            }
        }
    }

    async fn upload(&self, Local { path, name }: &Local, sent: &watch::Sender<u64>) -> Outcome<Input> {
        let mut tries = 0;
        let upload = async || {
            tries += 1;
            if tries > 1 && !path.is_file() {
                return Err(Status::aborted(format!(
                    "the upload of {name} was cut off, and a pipe cannot be read again"
                )));
            }
            let file = tokio::fs::File::open(path)
                .await
                .reading(name)
                .map_err(groundswell_coordinator::status_of)?;
            let (failure, sent) = (watch::Sender::new(None), sent.clone());
            let failed = failure.subscribe();
            let requests = pieces(file).map_ok(|data| UploadRequest { data, last: false });
            let requests =
                requests.chain(stream::iter([Ok(UploadRequest { last: true, ..UploadRequest::default() })]));
            // Ending early, without the last piece, makes the coordinator discard the rest.
            let requests = requests.scan((), move |(), request| {
                let request = request.map_err(|error| failure.send_replace(Some(error.to_string()))).ok();
                sent.send_modify(|sent| *sent += request.as_ref().map_or(0, |it| it.data.len() as u64));
                std::future::ready(request)
            });
            let uploaded = UploadServiceClient::new(self.connection.clone()).upload(requests).await;
            let failure = failed.borrow().clone();
            failure.map_or(uploaded, |cause| {
                Err(Status::invalid_argument(format!("cannot read {name}: {cause}")))
            })
        };
        let id = self.call(upload).await?.into_inner().upload_id;
        Ok(Input { location: Some(Location::UploadId(id)), name: name.clone(), ..Input::default() })
    }
}
