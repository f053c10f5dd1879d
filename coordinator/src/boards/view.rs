//! What a board publishes for its readers.

use std::sync::{Arc, OnceLock};

use groundswell_core::Result;
use groundswell_proto::v1::{Board, GetTrackRecordResponse, ListHiddenResponse, ListTrendsResponse, Trend};

use crate::to_json;

#[derive(Default)]
pub(crate) struct View {
    pub(super) board: Board,
    pub(crate) rankings: Arc<Rankings>,
}

/// The part that changes only with the counts.
#[derive(Default)]
pub(crate) struct Rankings {
    pub(super) as_of: Option<prost_types::Timestamp>,
    pub(super) horizon: Option<prost_types::Duration>,
    /// Every active hashtag that is not hidden, likeliest first, each with its JSON once that has been wanted.
    pub(super) trends: Vec<(Trend, OnceLock<Result<String>>)>,
    /// The active hashtags that are hidden.
    pub(super) hidden_trends: Vec<Trend>,
    pub(crate) record: GetTrackRecordResponse,
    pub(crate) hidden: ListHiddenResponse,
}

impl View {
    pub(crate) fn trends(&self, limit: usize) -> ListTrendsResponse {
        let Rankings { as_of, horizon, trends, .. } = &*self.rankings;
        let hashtags = trends.iter().take(limit).map(|(trend, _)| trend.clone()).collect();
        ListTrendsResponse { as_of: *as_of, hashtags, stale: self.board.stale, horizon: *horizon }
    }

    /// The list of trends as JSON. It is asked for thousands of times a second, so each row is serialised only once.
    pub(crate) fn trends_json(&self, limit: usize) -> Result<String> {
        let empty = to_json("ListTrendsResponse", &self.trends(0))?.to_string();
        // The rows go into the only array of the response.
        let (head, tail) = empty.split_at(empty.find(']').unwrap_or_default());
        let mut rows = Vec::new();
        for (trend, json) in self.rankings.trends.iter().take(limit) {
            let row = json.get_or_init(|| Ok(to_json("Trend", trend)?.to_string()));
            rows.push(row.as_deref().map_err(Clone::clone)?);
        }
        Ok([head, &rows.join(","), tail].concat())
    }
}

impl Rankings {
    /// The forecasts of all active hashtags, hidden or not.
    pub(super) fn all_trends(&self) -> impl Iterator<Item = &Trend> {
        self.trends.iter().map(|(trend, _)| trend).chain(&self.hidden_trends)
    }
}
