//! Gives Bluesky's reposts the hashtags of their originals.

use std::sync::Mutex;

use foldhash::HashMap;
use groundswell_core::{Key, Progress, Result};

use super::spill::SpillFile;
use crate::lock::lock;
use crate::output::Output;
use crate::recent_posts::{Hashtags, originals, resolve};
use crate::{Options, PostBatch, Sink};

/// The posts of files. Memory is spent only on those that were reposted.
#[derive(Default)]
pub(crate) struct Posts {
    spilled: SpillFile,
    /// The id and hashtags of each post that is no repost.
    originals: SpillFile,
    reposted: Mutex<HashMap<Key, Option<Hashtags>>>,
}

impl Posts {
    pub fn hold(&self, output: &Output, options: &Options) -> Result<()> {
        lock(&self.reposted).extend(output.links.originals.iter().map(|&id| (id, None)));
        self.originals.add(&Vec::from_iter(originals(&output.posts)), options)?;
        self.spilled.add(&(&output.posts, &output.links.originals), options)
    }

    /// Emits every post, and counts the reposts whose original was not found.
    pub fn release(
        mut self,
        options: &Options,
        progress: &Progress,
        sink: Sink<'_, PostBatch>,
    ) -> Result<u64> {
        let recent = options.recent_posts.as_ref().map(|recent| &*recent.0);
        if let Some(recent) = recent.map(lock) {
            lock(&self.reposted).iter_mut().for_each(|(id, hashtags)| *hashtags = recent.find(id).cloned());
        }
        self.originals.sum(options, progress, |originals: Vec<(Key, Hashtags)>| {
            let reposted = &mut *lock(&self.reposted);
            for (id, hashtags) in &originals {
                reposted.get_mut(id).into_iter().for_each(|found| *found = Some(hashtags.clone()));
            }
            if let Some(recent) = recent {
                lock(recent).remember(originals);
            }
            Ok(0)
        })?;
        let reposted = std::mem::take(&mut *lock(&self.reposted));
        self.spilled.sum(options, progress, |(mut batch, originals): (PostBatch, Vec<Key>)| {
            let unresolved = resolve(&mut batch, &originals, |id| reposted.get(id)?.as_ref());
            sink(&batch).map(|()| unresolved)
        })
    }
}
