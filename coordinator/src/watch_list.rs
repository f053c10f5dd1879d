//! The watches that are under way, for `status`.

use std::collections::BTreeMap;
use std::time::SystemTime;

use groundswell_proto::v1::watch_hashtags_response::Event;
use groundswell_proto::v1::{Watch, WatchStart, graph_choice};
use tokio::sync::watch;

/// A client chooses the name of its stream, and this much of it is shown.
const NAME_CHARS: usize = 200;

#[derive(Clone, Default)]
pub(crate) struct WatchList(watch::Sender<BTreeMap<String, Watch>>);

/// A watch is listed until this is dropped.
pub(crate) struct ListedWatch(WatchList, String);

impl WatchList {
    pub(crate) fn add(&self, id: &str, start: &WatchStart) -> ListedWatch {
        let graph = match start.forecast.as_ref().and_then(|it| it.graph.as_ref()?.source.as_ref()) {
            Some(graph_choice::Source::Name(name)) => name.chars().take(NAME_CHARS).collect(),
            _ => String::new(),
        };
        let (source, start_time) =
            (start.name.chars().take(NAME_CHARS).collect(), Some(SystemTime::now().into()));
        let watch = Watch { id: id.into(), source, graph, start_time, alerts: 0 };
        self.0.send_modify(|watches| _ = watches.insert(id.into(), watch));
        ListedWatch(self.clone(), id.into())
    }

    pub(crate) fn describe(&self) -> Vec<Watch> {
        self.0.borrow().values().cloned().collect()
    }
}

impl ListedWatch {
    pub(crate) fn count(&self, event: &Event) {
        if let Event::Alert(_) = event {
            self.0
                .0
                .send_modify(|watches| watches.get_mut(&self.1).into_iter().for_each(|it| it.alerts += 1));
        }
    }
}

impl Drop for ListedWatch {
    fn drop(&mut self) {
        self.0.0.send_modify(|watches| _ = watches.remove(&self.1));
    }
}
