//! How a coordinator names itself to its workers, each of which serves only one.

use groundswell_core::{IoContext, Result};
use groundswell_proto::worker::Coordinator;

use crate::Config;
use crate::disk::Store;

/// The id is kept in the journal, so it lasts as long as the catalog of graphs does, and is in every backup.
const KEY: &str = "identity";

/// The coordinator's name, with an id that is drawn at its first start.
pub(crate) fn identity(config: &Config, journal: &Store) -> Result<Coordinator> {
    let id = match journal.get(KEY)? {
        Some(id) => String::from_utf8_lossy(&id).into_owned(),
        None => {
            let id = format!("{:016x}", rand::random::<u64>());
            journal.write([(KEY.into(), Some(id.clone().into()))])?;
            id
        }
    };
    Ok(Coordinator {
        id,
        folder: config.data.canonicalize().at(&config.data)?.display().to_string(),
        started: groundswell_rpc::micros::now(),
        takes_over_from: String::new(),
    })
}
