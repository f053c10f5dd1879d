//! Requests run on a small runtime of their own, while the thread that made them waits.

use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use groundswell_core::{Error, Progress, Result};
use tokio::runtime::{Builder, Runtime};

use crate::Address;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let runtime = Builder::new_multi_thread().worker_threads(2).thread_name("bucket").enable_all().build();
    runtime.expect("the process can start threads")
});

/// Waits for a request about `address`, or until the job is cancelled.
pub fn wait<T>(
    address: &Address,
    progress: &Progress,
    request: impl Future<Output = object_store::Result<T>>,
) -> Result<T> {
    let mut request = pin!(request);
    RUNTIME.block_on(async {
        loop {
            progress.check()?;
            if let Ok(answer) = tokio::time::timeout(Duration::from_millis(100), &mut request).await {
                return answer.map_err(|error| explain(address, &error));
            }
        }
    })
}

/// Separates failures that the user must fix from temporary ones.
fn explain(address: &Address, error: &object_store::Error) -> Error {
    use object_store::Error::{InvalidPath, NotFound, PermissionDenied, Precondition, Unauthenticated};
    match error {
        Precondition { .. } => {
            Error::BadInput(format!("{address} has changed since the job began; run the job again"))
        }
        NotFound { .. } => {
            Error::NotFound(format!("{address} does not exist; check the bucket's name and the key"))
        }
        PermissionDenied { .. } | Unauthenticated { .. } => Error::Denied(format!(
            "access to {address} was refused; check the AWS_* keys and the bucket's policy"
        )),
        InvalidPath { source } => Error::BadInput(format!(
            "a key below {address} cannot be read ({source}); rename that object, or name the others"
        )),
        _ => Error::Unavailable(format!(
            "a request for {address} failed; check the service and AWS_ENDPOINT_URL: {error}"
        )),
    }
}
