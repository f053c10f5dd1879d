//! A board's state machine: entries go in, and alerts come out. It reads no clock and touches no file.

use groundswell_cascade::{LeftOut, StreamPost};
use groundswell_core::{Micros, Result, count, time_in_words};
use groundswell_model::{PostCounts, Prediction};

use super::entry::{Change, Entry, HiddenItem, Origin};
use super::state::{BoardState, Notice, NoticeKind, Totals};
use crate::stages::Forecasting;

pub(super) struct Counts<'a> {
    pub forecasting: Forecasting<'a>,
    pub state: BoardState,
    lateness: Micros,
    /// The alerts that have been raised since they were last taken.
    pub alerts: Vec<Prediction>,
    /// The totals as of the checkpoint that this run started from.
    earlier: Totals,
}

impl<'a> Counts<'a> {
    pub fn new(forecasting: Forecasting<'a>, state: BoardState, lateness: Micros) -> Self {
        let mut counts = Self { forecasting, earlier: state.totals, state, lateness, alerts: Vec::new() };
        counts.update_totals();
        counts
    }

    pub fn apply(&mut self, Entry { time, change }: Entry) -> Result<()> {
        match change {
            Change::Posts { posts, skipped, origin } => {
                self.state.totals.skipped += skipped;
                if !posts.is_empty() {
                    self.state.received_at = Some(time);
                }
                match origin {
                    Origin::Source { cursor } => self.state.cursor = cursor,
                    Origin::Push { digest, .. } => self.state.add_push(digest),
                }
                self.add_posts(posts)?;
            }
            Change::Gap { from, to } => {
                self.state.totals.gaps += 1;
                let [from, to] = [from, to].map(time_in_words);
                let text = format!("The source no longer had the posts from {from} to {to}.");
                self.state.add_notice(Notice { time, kind: NoticeKind::Gap, text });
            }
            Change::Hidden { item, is_hidden } => match (item, is_hidden) {
                (HiddenItem::Hashtag(hashtag), true) => _ = self.state.hidden_hashtags.insert(hashtag),
                (HiddenItem::Hashtag(hashtag), false) => _ = self.state.hidden_hashtags.remove(&hashtag),
                (HiddenItem::Account(key, name), true) => _ = self.state.hidden_accounts.insert(key, name),
                (HiddenItem::Account(key, _), false) => _ = self.state.hidden_accounts.remove(&key),
            },
            Change::Model(update) => self.forecasting.live.update_model(*update),
            Change::Forget { limit } => self.forget(limit as usize, time)?,
        }
        self.update_totals();
        Ok(())
    }

    /// Whether a hashtag, with its `#`, is hidden.
    fn hides(&self, hashtag: &str) -> bool {
        self.state.hidden_hashtags.contains(&hashtag[1..])
    }

    /// Adds what this run has counted and left out to the earlier totals.
    fn update_totals(&mut self) {
        let (feed, totals) = (&self.forecasting.live.feed, &mut self.state.totals);
        let PostCounts { counted, too_late, .. } = feed.counts();
        let LeftOut { repeats, too_old, wrong_dates } = feed.intake.left_out;
        totals.posts = self.earlier.posts + counted;
        totals.repeated = self.earlier.repeated + repeats + too_old;
        totals.misdated = self.earlier.misdated + too_late + wrong_dates;
    }

    fn add_posts(&mut self, posts: Vec<StreamPost>) -> Result<()> {
        let horizon = self.forecasting.live.tracker().map(|tracker| tracker.settings().horizon);
        for post in posts {
            let (author, time) = (post.users.author, post.time);
            if !self.forecasting.authors.keeps(author) || self.state.hidden_accounts.contains_key(&author) {
                self.state.totals.hidden += 1;
                continue;
            }
            let live = &mut self.forecasting.live;
            live.feed.intake.add_streamed(post, self.lateness);
            // Alerts are scored from the hashtags' recent past, so a long batch is counted a horizon at a time.
            if horizon.is_some_and(|horizon| live.now() < Some(time.saturating_sub(horizon))) {
                self.count_ready()?;
            }
        }
        self.count_ready()
    }

    fn count_ready(&mut self) -> Result<()> {
        let mut alerts = Vec::new();
        self.forecasting.live.advance(Some(&mut alerts))?;
        self.take_alerts(alerts);
        Ok(())
    }

    fn take_alerts(&mut self, mut alerts: Vec<Prediction>) {
        alerts.retain(|alert| !self.hides(&alert.hashtag));
        self.forecasting.live.record_alerts(&alerts);
        self.alerts.append(&mut alerts);
    }

    fn forget(&mut self, limit: usize, time: Micros) -> Result<()> {
        let mut alerts = Vec::new();
        let forgotten = self.forecasting.live.shrink_to(limit, &mut alerts)?;
        self.take_alerts(alerts);
        if forgotten > 0 {
            self.state.totals.forgotten += forgotten as u64;
            let text = format!(
                "To stay within --memory, the board forgot its {} quietest hashtags ({} so far) and its quietest \
                 authors. One that returns starts from nothing.",
                count(forgotten),
                count(self.state.totals.forgotten)
            );
            self.state.add_notice(Notice { time, kind: NoticeKind::Memory, text });
        }
        Ok(())
    }
}
