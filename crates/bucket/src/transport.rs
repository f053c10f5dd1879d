//! Looks at each HTTP exchange on object_store's behalf, for what that library does not pass on: the region that a
//! bucket is in, the cause of an outage while it is still trying, and the keys that it cannot parse.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use object_store::ClientOptions;
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService, ReqwestConnector,
};
use reqwest::StatusCode;

use crate::key;

/// How long a request is repeated during an outage.
pub(crate) const RETRY_FOR: Duration = Duration::from_secs(300);

const REGION_HEADER: &str = "x-amz-bucket-region";

/// Makes the HTTP clients for one bucket.
#[derive(Clone, Debug)]
pub(crate) struct Transport {
    bucket: String,
    /// The region that the service named when it turned a request away.
    region: Arc<OnceLock<String>>,
    is_failing: Arc<AtomicBool>,
}

#[derive(Debug)]
struct Service {
    transport: Transport,
    client: HttpClient,
}

impl Transport {
    pub(crate) fn new(bucket: &str) -> Self {
        Self { bucket: bucket.into(), region: Arc::default(), is_failing: Arc::default() }
    }

    /// The bucket's region, if a request went to another.
    pub(crate) fn other_region(&self) -> Option<&String> {
        self.region.get()
    }

    /// Whether the last request got no answer, or one that says to try again.
    pub(crate) fn is_failing(&self) -> bool {
        self.is_failing.load(Relaxed)
    }

    fn note_region(&self, response: &HttpResponse) {
        let is_misdirected =
            response.status().is_redirection() || response.status() == StatusCode::BAD_REQUEST;
        let region = response.headers().get(REGION_HEADER).and_then(|region| region.to_str().ok());
        // It becomes part of a host's name.
        let is_plain =
            |region: &&str| region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        if let Some(region) = region.filter(is_plain).filter(|_| is_misdirected) {
            self.region.get_or_init(|| region.into());
        }
    }

    /// Logs the first failure of each outage, since the retries may go on for minutes.
    fn note_outage(&self, outcome: &Result<HttpResponse, HttpError>) {
        let cause = match outcome {
            Ok(response) => {
                let status = response.status();
                (status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED)
                    .then(|| status.to_string())
            }
            Err(error) => Some(groundswell_core::root_cause(error)),
        };
        if !self.is_failing.swap(cause.is_some(), Relaxed)
            && let Some(cause) = cause
        {
            tracing::warn!(
                bucket = self.bucket,
                cause,
                "a request failed; trying again for up to {} s",
                RETRY_FOR.as_secs()
            );
        }
    }
}

impl HttpConnector for Transport {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let client = ReqwestConnector::default().connect(options)?;
        Ok(HttpClient::new(Service { transport: self.clone(), client }))
    }
}

#[async_trait::async_trait]
impl HttpService for Service {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let is_listing = request.uri().query().is_some_and(|query| query.contains("list-type="));
        let outcome = self.client.execute(request).await;
        self.transport.note_outage(&outcome);
        let response = outcome?;
        self.transport.note_region(&response);
        if !is_listing {
            return Ok(response);
        }
        let (head, body) = response.into_parts();
        let listing = key::mark_empty_parts(&String::from_utf8_lossy(&body.bytes().await?));
        Ok(HttpResponse::from_parts(head, listing.into()))
    }
}
