//! The admin port: Prometheus metrics, liveness and readiness. It shows counts, and no name or path.

use std::future::ready;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio_util::sync::CancellationToken;

use super::listen::{bind, resolve};
use crate::{Failure, Outcome};

const BUCKET_SECONDS: [f64; 10] = [0.005, 0.02, 0.1, 0.5, 2.0, 10.0, 30.0, 120.0, 600.0, 3600.0];

/// The exporter keeps every timing in memory until its upkeep or a scrape adds it to a histogram.
const UPKEEP_EVERY: Duration = Duration::from_secs(5);

pub(super) struct Admin {
    is_ready: Arc<AtomicBool>,
}

/// Starts recording this process's metrics.
pub(super) fn record_metrics() -> Outcome<PrometheusHandle> {
    let metrics =
        PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS).and_then(PrometheusBuilder::install_recorder);
    let metrics = metrics.map_err(Failure::other)?;
    let for_upkeep = metrics.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP_EVERY).await;
            for_upkeep.run_upkeep();
        }
    });
    Ok(metrics)
}

impl Admin {
    /// Starts serving, if there is an address: live at once, and ready from [`Self::set_ready`] until the drain.
    pub(super) async fn start(
        listen: Option<&str>,
        metrics: PrometheusHandle,
        draining: CancellationToken,
    ) -> Outcome<Self> {
        let admin = Self { is_ready: Arc::default() };
        let Some(listen) = listen else { return Ok(admin) };

        let is_ready = admin.is_ready.clone();
        let readiness = move || match is_ready.load(Relaxed) && !draining.is_cancelled() {
            true => ready((StatusCode::OK, "ready\n")),
            false => ready((StatusCode::SERVICE_UNAVAILABLE, "starting or draining\n")),
        };
        let routes = Router::new()
            .route("/metrics", get(move || ready(metrics.render())))
            .route("/livez", get(liveness))
            .route("/readyz", get(readiness));
        let (listener, address) = bind(&resolve(listen).await?).await?;
        tracing::info!(admin = %address, "serving metrics");
        tokio::spawn(axum::serve(listener, routes).into_future());
        Ok(admin)
    }

    pub(super) fn set_ready(&self) {
        self.is_ready.store(true, Relaxed);
    }
}

async fn liveness() -> (StatusCode, &'static str) {
    if groundswell_rpc::is_live() {
        (StatusCode::OK, "live\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "a task has panicked; see the log\n")
    }
}

#[cfg(test)]
mod tests {
    use groundswell_rpc::Actor;

    use super::*;

    #[tokio::test]
    async fn only_an_actor_that_panics_fails_liveness() {
        let actor = Actor::spawn(0);
        actor.call(|count| *count += 1).await;
        drop(Actor::spawn(()));
        assert_eq!(liveness().await.0, StatusCode::OK);

        let call = tokio::spawn(async move { actor.call(|count| assert_eq!(*count, 0)).await });
        assert!(call.await.is_err());
        let failing = async {
            while liveness().await.0 != StatusCode::SERVICE_UNAVAILABLE {
                tokio::task::yield_now().await;
            }
        };
        tokio::time::timeout(Duration::from_secs(180), failing).await.expect("liveness fails");
    }
}
