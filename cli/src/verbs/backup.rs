//! `groundswell backup` and `restore`.

use std::path::PathBuf;

use clap::Args;
use groundswell_coordinator::{has_journal, restore};
use groundswell_core::{Progress, Result, counted, listed, time_in_words};

use crate::args::ClusterArgs;
use crate::backup_store::BackupStore;
use crate::client::with_cluster;
use crate::progress::with_progress;
use crate::{Outcome, print, tables};

#[derive(Args)]
pub(crate) struct Backup {
    /// The folder to add the backup to, or s3://BUCKET/KEY, which this command writes with its own AWS_* keys
    #[arg(long, value_name = "DIR")]
    out: String,

    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(Args)]
pub(crate) struct Restore {
    /// A backup, or a folder whose newest backup is meant, here or as s3://BUCKET/KEY
    backup: String,

    /// A new or empty folder, for a coordinator to start on afterwards
    #[arg(long, value_name = "DIR", required_unless_present = "check")]
    data: Option<PathBuf>,

    /// If the folder has a coordinator's data already, do nothing and succeed
    #[arg(long)]
    if_empty: bool,

    /// Only read the backup, and compare it with its checksums
    #[arg(long, conflicts_with_all = ["data", "if_empty"])]
    check: bool,
}

impl Backup {
    pub(super) async fn run(self) -> Outcome {
        let store = BackupStore::parse(&self.out)?;
        with_cluster(&self.cluster, async |client| {
            let (place, bytes) = client.back_up(&store).await?;
            print(&format!("Wrote {place} ({}).\n", tables::bytes(bytes)));
            Ok(())
        })
        .await
    }
}

impl Restore {
    pub(super) async fn run(self) -> Outcome {
        print(&with_progress(Progress::default(), move |progress| self.restore(progress)).await?);
        Ok(())
    }

    fn restore(&self, progress: &Progress) -> Result<String> {
        if let Some(data) = self.data.as_deref().filter(|data| self.if_empty && has_journal(data)) {
            return Ok(format!("{} has a coordinator's data, so nothing was restored.\n", data.display()));
        }
        let (name, mut backup) = BackupStore::parse(&self.backup)?.open(progress)?;
        let done = match &self.data {
            Some(data) => {
                restore(&mut backup, data).map(|()| format!("Restored {name} to {}.", data.display()))
            }
            None => backup.check().map(|()| format!("{name} is whole.")),
        }?;
        let contents = [
            counted(backup.graphs(), "graph"),
            counted(backup.jobs(), "job"),
            counted(backup.boards(), "board"),
        ];
        Ok(format!("{done}\nIt is from {}, with {}.\n", time_in_words(backup.time()), listed(&contents)))
    }
}
