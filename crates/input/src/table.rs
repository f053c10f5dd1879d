//! What delimited text, JSON objects and Parquet have in common: rows of named cells.

use groundswell_core::{Key, Micros};

use crate::columns::{COLUMN_COUNT, Column, Kind, Mapping, Refusal};
use crate::output::Output;
use crate::values::time::TimeRules;
use crate::values::{Parsed, is_missing, place, shown, tidy};
use crate::{ClueKind, EdgeOrder, FollowAction, FollowChange, Options, Repost, Timing};

/// Headers that name the two ends of an edge without saying who follows whom.
const FIRST_END_NAMES: &str =
    "source source_id src from from_id from_node_id from_user user1 user_a node1 node_a id1 u a";
const SECOND_END_NAMES: &str =
    "target target_id dst dest destination to to_id to_node_id to_user user2 user_b node2 node_b id2 v b";

/// One row of a table.
pub(crate) trait Row {
    /// A cell, trimmed; empty if the table lacks the column.
    fn text(&self, column: Column) -> &[u8];

    /// A cell that the format stores as a number rather than as text.
    #[inline(always)]
    fn number(&self, _: Column) -> Option<u64> {
        None
    }
}

impl Row for [&[u8]; COLUMN_COUNT] {
    #[inline(always)]
    fn text(&self, column: Column) -> &[u8] {
        self[column as usize]
    }
}

/// How the rows of one file become follows, posts or users.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub mapping: Mapping,
    pub times: TimeRules,
    pub mutual: bool,
    follows_until: Option<Micros>,
    /// Whether posts have any of the rarer columns.
    has_extras: bool,
}

impl Table {
    pub fn new(mut mapping: Mapping, options: &Options) -> Result<Self, Refusal> {
        if mapping.kind == Kind::Follows && !mapping.has(Column::Follower) && !mapping.has(Column::Followee) {
            claim_ends(&mut mapping);
            if mapping.is_complete() {
                return Ok(Self::of_edge_list(mapping, options)?);
            }
            mapping.places.fill(None);
        }
        mapping.check(options)?;
        Ok(Self::unchecked(mapping, options))
    }

    /// A table whose first and second ends stand in the places of the follower and the followee.
    pub fn of_edge_list(mut mapping: Mapping, options: &Options) -> Parsed<Self> {
        let order = options.edges.ok_or(
            "the file does not say who follows whom, and a wrong guess would turn every feature around; pass \
             --edges follower-first if the row \"A B\" means that A follows B, --edges followee-first if B follows A, \
             or --edges mutual",
        )?;
        if order == EdgeOrder::FolloweeFirst {
            mapping.places.swap(Column::Follower as usize, Column::Followee as usize);
        }
        Ok(Self::unchecked(mapping, options))
    }

    fn unchecked(mapping: Mapping, options: &Options) -> Self {
        let extras = [Column::IsRepost, Column::TimeZone, Column::Location, Column::Latitude];
        Self {
            times: TimeRules::new(options),
            mutual: options.edges == Some(EdgeOrder::Mutual),
            follows_until: options.follows_until.filter(|_| mapping.has(Column::Time)),
            has_extras: extras.iter().any(|&column| mapping.has(column)),
            mapping,
        }
    }

    /// Learns how times are written from the first values of their column.
    pub fn learn_times(&mut self, values: &mut dyn Iterator<Item = Vec<u8>>) -> Parsed<()> {
        self.mapping.name_of(Column::Time).map_or(Ok(()), |name| self.times.learn(name, values))
    }

    /// Whether every row is one follow, and nothing but its two ids matters.
    pub fn is_bare_follows(&self) -> bool {
        self.mapping.kind == Kind::Follows && self.follows_until.is_none() && !self.has_changes()
    }

    fn has_changes(&self) -> bool {
        self.mapping.has(Column::Action) || self.mapping.has(Column::RecordKey)
    }

    /// Whether every row is a post with a list of hashtags, and none of the rarer columns.
    pub fn is_bare_posts(&self) -> bool {
        self.mapping.kind == Kind::Posts && !self.has_extras && !self.mapping.has(Column::Text)
    }

    #[inline(always)]
    pub fn push(&self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        match self.mapping.kind {
            Kind::Follows if self.has_changes() => self.push_change(row, output),
            Kind::Follows => self.push_follow(row, output),
            Kind::Posts => self.push_post(row, output),
            Kind::Users => push_user(row, output),
        }
    }

    #[inline(always)]
    fn time(&self, row: &impl Row) -> Parsed<Micros> {
        match row.number(Column::Time) {
            Some(number) => self.times.of_number(number),
            None => self.times.parse(row.text(Column::Time)),
        }
    }

    #[inline(always)]
    fn push_follow(&self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        let (follower, followee) = (id(row, Column::Follower, output)?, id(row, Column::Followee, output)?);
        if let Some(until) = self.follows_until
            && self.time(row)? > until
        {
            return Ok(());
        }
        output.follows.followers.push(follower);
        output.follows.followees.push(followee);
        Ok(())
    }

    fn push_change(&self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        let (user, followee) =
            (id(row, Column::Follower, output)?, optional_id(row, Column::Followee, output)?);
        let (action, timing) = match self.mapping.has(Column::Action) {
            true => (row.text(Column::Action), Timing::InputOrder),
            false => (&b"follow"[..], Timing::Snapshot),
        };
        let action = FollowAction::of_row(action, followee, row.text(Column::RecordKey))?;
        if self.follows_until.map_or(Ok(true), |until| self.time(row).map(|time| time <= until))? {
            output.follows.changes.push(FollowChange { user, action, timing });
        }
        Ok(())
    }

    #[inline(always)]
    fn push_post(&self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        let time = self.time(row)?;
        let user = id(row, Column::User, output)?;
        let post_id = optional_id(row, Column::Id, output)?;
        let mut repost = optional_id(row, Column::RepostOf, output)?.map_or(Repost::No, Repost::Of);
        match row.text(Column::Hashtags) {
            [] if self.mapping.has(Column::Text) => output.push_hashtags_of_text(row.text(Column::Text))?,
            [] => {}
            hashtags => output.push_hashtag_list(hashtags)?,
        }
        match (row.number(Column::Mentions), row.text(Column::Mentions)) {
            (Some(number), _) => output.push_mention(Key::number(number))?,
            (None, []) => {}
            (None, mentions) => output.push_mention_list(mentions)?,
        }
        if self.has_extras {
            if repost == Repost::No && is_true(row.text(Column::IsRepost))? {
                repost = Repost::OfUnknown;
            }
            push_clues(row, output)?;
        }
        output.finish_post(time, user, post_id, repost);
        Ok(())
    }
}

/// Puts the ends of an edge, such as `source` and `target`, in the places of the follower and the followee.
pub(crate) fn claim_ends(mapping: &mut Mapping) {
    mapping.claim(Column::Follower, FIRST_END_NAMES.split(' '));
    mapping.claim(Column::Followee, SECOND_END_NAMES.split(' '));
}

#[inline(always)]
fn id(row: &impl Row, column: Column, output: &mut Output) -> Parsed<Key> {
    match row.number(column) {
        Some(number) => Ok(Key::number(number)),
        None => output.id(row.text(column)),
    }
}

#[inline(always)]
fn optional_id(row: &impl Row, column: Column, output: &mut Output) -> Parsed<Option<Key>> {
    if row.number(column).is_none() && is_missing(row.text(column)) {
        return Ok(None);
    }
    id(row, column, output).map(Some)
}

fn is_true(cell: &[u8]) -> Parsed<bool> {
    let is_among = |words: [&str; 5]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    if is_missing(cell) || is_among(["false", "0", "no", "f", "0.0"]) {
        return Ok(false);
    }
    if is_among(["true", "1", "yes", "t", "1.0"]) {
        return Ok(true);
    }
    Err(format!("{} is neither true nor false", shown(cell)))
}

fn push_clues(row: &impl Row, output: &mut Output) -> Parsed<()> {
    let present = |column| Some(row.text(column)).filter(|text| !is_missing(text));
    if let Some(zone) = present(Column::TimeZone) {
        output.push_clue(ClueKind::ProfileZone, &tidy(zone)?);
    }
    if let (Some(longitude), Some(latitude)) = (present(Column::Longitude), present(Column::Latitude))
        && let Some(zone) = place::zone_at(place::degrees(longitude, 180.0)?, place::degrees(latitude, 90.0)?)
    {
        output.push_clue(ClueKind::CoordinateZone, zone);
    }
    if let Some(location) = present(Column::Location) {
        output.push_clue(ClueKind::Location, &tidy(location)?);
    }
    Ok(())
}

fn push_user(row: &impl Row, output: &mut Output) -> Parsed<()> {
    let user = id(row, Column::User, output)?;
    // NA is Namibia, or North America.
    let geography = Some(row.text(Column::Geography)).filter(|&text| text == b"NA" || !is_missing(text));
    output.users.geographies.push(&tidy(geography.unwrap_or_default())?);
    output.users.users.push(user);
    Ok(())
}
