//! The watches that are under way, for `status`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use groundswell_proto::v1::{Watch, WatchStart};
use tokio::sync::watch;

use crate::spec::forecast_graph_name;

/// A client chooses the name of its stream, and this much of it is shown.
const NAME_CHARS: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct WatchList(watch::Sender<BTreeMap<String, Watch>>);

/// A watch is listed until this is dropped.
pub(crate) struct ListedWatch {
    watches: watch::Sender<BTreeMap<String, Watch>>,
    id: String,
}

impl WatchList {
    pub(crate) fn add(&self, id: &str, start: &WatchStart) -> ListedWatch {
        let shorten = |name: &str| name.chars().take(NAME_CHARS).collect();
        let watch = Watch {
            id: id.into(),
            source: shorten(&start.name),
            graph: shorten(start.forecast.as_ref().and_then(forecast_graph_name).unwrap_or_default()),
            start_time: Some(SystemTime::now().into()),
            alerts: 0,
        };
        self.0.send_modify(|watches| _ = watches.insert(id.into(), watch));
        ListedWatch { watches: self.0.clone(), id: id.into() }
    }

    pub(crate) fn describe(&self) -> Vec<Watch> {
        self.0.borrow().values().cloned().collect()
    }
}

impl ListedWatch {
    pub(crate) fn count_alert(&self) {
        self.watches
            .send_modify(|watches| _ = watches.entry(self.id.clone()).and_modify(|it| it.alerts += 1));
    }
}

impl Drop for ListedWatch {
    fn drop(&mut self) {
        self.watches.send_modify(|watches| _ = watches.remove(&self.id));
    }
}
