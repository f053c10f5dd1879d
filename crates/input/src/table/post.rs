//! The post of a row. Where no column gives its hashtags, its mentions or its original's author, its text does.

use groundswell_core::Key;

use super::time::time;
use super::user::{of_pair, user, user_with_handle};
use crate::fields::Column::*;
use crate::fields::{Column, Columns, Row};
use crate::output::Output;
use crate::values::time::TimeRules;
use crate::values::{
    Parsed, cleaned, is_missing, is_one_of, list, normalise_hashtag, place, shown, text, utf8,
};
use crate::{ClueKind, Repost};

/// The columns that most files of posts have. Each is read without regard to the others.
pub(super) const BASIC: Columns = Columns::of(&[Time, User, Hashtags, Id, RepostOf, Mentions]);

/// What is peculiar to one file's posts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PostRules {
    /// Whether the columns are our own, in which a repost may have mentions.
    pub has_our_names: bool,
    /// Whether every repost holds its original, so that any other post is no repost.
    pub embeds_originals: bool,
    /// Whether an item of a list is one hashtag, even with a space or a comma in it.
    pub has_whole_items: bool,
    /// Whether coordinates give the names that Twitter's profiles have for time zones.
    pub has_twitter_zones: bool,
}

impl PostRules {
    #[inline(always)]
    pub fn push(self, row: &impl Row, times: &TimeRules, output: &mut Output) -> Parsed<()> {
        if !row.stated().is_within(BASIC) {
            return self.push_general(row, times, output);
        }
        let posted = time(row, Time, times)?;
        let author = match user(row, User, output) {
            Ok(author) => author,
            Err(cause) => return skip_without_author(row, cause, output),
        };
        let id = if row.stated().has(Id) { post_id(row, Id, output)? } else { None };
        let repost = match (row.number(RepostOf), row.text(RepostOf)) {
            (Some(number), _) => Repost::Of(Key::number(number)),
            (None, cell) if is_missing(cell) => Repost::No,
            (None, cell) => Repost::Of(output.user(cell)?),
        };
        self.push_hashtags(row, Hashtags, output)?;
        if repost == Repost::No || self.has_our_names {
            push_mentions(row, output)?;
        }
        output.finish_post(posted, author, id, repost);
        Ok(())
    }

    #[inline(never)]
    fn push_general(self, row: &impl Row, times: &TimeRules, output: &mut Output) -> Parsed<()> {
        let stated = row.stated();
        if stated.has(Notice) && !row.is_given(User) {
            output.tally.notices += 1;
            return Ok(());
        }
        if stated.has(Restrictions) && is_restricted(row)? {
            output.tally.restricted += 1;
            return Ok(());
        }
        let mut posted = time(row, Time, times)?;
        // A handle does not stand in for an author's missing id.
        let author = if row.is_given(User) {
            user_with_handle(row, User, Handle, output)
        } else {
            user(row, User, output)
        };
        let mut author = match author {
            Ok(author) => author,
            Err(cause) => return skip_without_author(row, cause, output),
        };
        let mut id = post_id(row, Id, output)?;
        let own_text = text::readable(row.text(Text));
        // Some rows describe the original, and name its reposter in columns of their own.
        let describes_original = row.is_given(RepostedBy);
        let repost =
            if describes_original { Repost::Of(author) } else { self.repost(row, &own_text, output)? };
        if describes_original {
            (author, posted) = (user(row, RepostedBy, output)?, time(row, RepostedAt, times)?);
            id = id.map(|original| Key::text(bytemuck::bytes_of(&[original, author])));
        }

        let is_repost = repost != Repost::No;
        let has_original = is_repost && (row.is_given(OriginalHashtags) || row.is_given(OriginalText));
        let (hashtag_column, body) = if has_original {
            (
                row.is_given(OriginalHashtags).then_some(OriginalHashtags),
                text::readable(row.text(OriginalText)),
            )
        } else {
            (stated.has(Hashtags).then_some(Hashtags), own_text)
        };
        let before_cut = text::before_cut(&body);
        let (whole_words, cut_word) = before_cut.map_or((&*body, &[][..]), text::split_last_entity);
        let is_cut_repost = is_repost && !describes_original && !has_original && before_cut.is_some();
        match hashtag_column {
            Some(column) => self.push_hashtags(row, column, output)?,
            None => text::for_each_hashtag(whole_words, &mut |word| output.push_hashtag(word))?,
        }
        if is_cut_repost
            && hashtag_column.is_some()
            && let Some(cut) = normalise_hashtag(utf8(cut_word)?)
        {
            output.pop_hashtag(cut.as_bytes());
        }
        self.push_any_mentions(row, is_repost, whole_words, output)?;
        if stated.has_any(&[TimeZone, Latitude, Location]) || row.is_given(Location) {
            self.push_clues(row, output)?;
        }

        let is_cut = is_cut_repost || before_cut.is_some() && is_true(row.text(Truncated))?;
        let lacks_hashtags = !has_original && (is_cut_repost || hashtag_column.is_none() && body.is_empty());
        let needs_original = is_repost && (lacks_hashtags || !row.is_given(RepostOf));
        if needs_original
            && output.links.keeps_originals
            && let Some(original) = post_id(row, OriginalId, output)?
        {
            output.link_to_original(original);
        } else {
            output.tally.cut_short += u64::from(is_cut);
        }
        output.finish_post(posted, author, id, repost);
        Ok(())
    }

    /// Pushes the mentions that the row's columns give, or else those in its text.
    #[inline(always)]
    fn push_any_mentions(
        self,
        row: &impl Row,
        is_repost: bool,
        text: &[u8],
        output: &mut Output,
    ) -> Parsed<()> {
        let has_columns = row.stated().has_any(&[Mentions, MentionHandles]);
        if !has_columns && !is_repost {
            return text::for_each_mention(text, &mut |handle| {
                output.push_mention_of(&[b"@", handle].concat())
            });
        }
        if has_columns && (!is_repost || self.has_our_names && row.stated().has_any(&[RepostOf, IsRepost])) {
            push_mentions(row, output)?;
        }
        if is_repost && row.is_given(MentionHandles) {
            // A repost mentions its original's author, whose handle may be paired with an id nowhere else.
            row.for_each_pair([Mentions, MentionHandles], |pair, is_item| {
                if is_item { of_pair(pair, output).map(drop) } else { Ok(()) }
            })?;
        }
        Ok(())
    }

    #[inline(always)]
    fn repost(self, row: &impl Row, text: &[u8], output: &mut Output) -> Parsed<Repost> {
        let columns = [RepostOf, RepostOfHandle, IsRepost, OriginalId, OriginalHashtags, OriginalText];
        let is_stated = self.embeds_originals || row.stated().has_any(&columns);
        if is_stated && (row.is_given(RepostOf) || row.is_given(RepostOfHandle)) {
            return user_with_handle(row, RepostOf, RepostOfHandle, output).map(Repost::Of);
        }
        let has_original = || [OriginalId, OriginalHashtags, OriginalText].iter().any(|&it| row.is_given(it));
        // Some exports write 0, -1 or False for the id of no original.
        let is_none = || matches!(row.text(OriginalId), b"0" | b"-1" | b"False" | b"FALSE" | b"false");
        let is_marked = match is_stated {
            true if row.is_given(IsRepost) => is_true(row.text(IsRepost))?,
            true => has_original() && !is_none(),
            false => false,
        };
        Ok(match text::retweeted(text) {
            Some(handle) if is_marked || !is_stated => Repost::Of(output.user(&[b"@", handle].concat())?),
            _ if is_marked => Repost::OfUnknown,
            _ => Repost::No,
        })
    }

    #[inline(always)]
    fn push_hashtags(self, row: &impl Row, column: Column, output: &mut Output) -> Parsed<()> {
        row.for_each(
            column,
            #[inline(always)]
            |text, is_item| match is_item {
                true if self.has_whole_items || is_missing(text) => output.push_hashtag(text),
                _ => output.push_hashtag_list(text),
            },
        )
    }

    fn push_clues(self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        let present = |column| Some(row.text(column)).filter(|text| !is_missing(text));
        if let Some(zone) = present(TimeZone) {
            output.push_clue(ClueKind::ProfileZone, &cleaned(zone)?);
        }
        if let (Some(longitude), Some(latitude)) = (present(Longitude), present(Latitude))
            && let Some(zone) =
                place::zone_at(place::degrees(longitude, 180.0)?, place::degrees(latitude, 90.0)?)
        {
            let twitter_name = self.has_twitter_zones.then(|| place::twitter_name(zone));
            output.push_clue(ClueKind::CoordinateZone, twitter_name.as_deref().unwrap_or(zone));
        }
        if let Some(location) = present(Location) {
            output.push_clue(ClueKind::Location, &cleaned(location)?);
        }
        Ok(())
    }
}

/// Counts a post whose author's account is gone, as Reddit writes it. Any other unreadable author is an error.
#[cold]
fn skip_without_author(row: &impl Row, cause: String, output: &mut Output) -> Parsed<()> {
    match row.text(User) {
        b"[deleted]" | b"[removed]" => output.tally.without_author += 1,
        [] => return Err("the post has no user".to_owned()),
        _ => return Err(cause),
    }
    Ok(())
}

#[inline(always)]
fn post_id(row: &impl Row, column: Column, output: &mut Output) -> Parsed<Option<Key>> {
    match row.number(column) {
        Some(number) => Ok(Some(Key::number(number))),
        None if is_missing(row.text(column)) => Ok(None),
        None => output.post_id(row.text(column)).map(Some),
    }
}

#[inline(always)]
fn push_mentions(row: &impl Row, output: &mut Output) -> Parsed<()> {
    if let Some(number) = row.number(Mentions) {
        return output.push_mention(Key::number(number));
    }
    row.for_each_pair(
        [Mentions, MentionHandles],
        #[inline(always)]
        |pair, is_item| match pair {
            [ids, []] if !is_item || ids.contains(&b' ') => output.push_mention_list(ids),
            // A Parquet list of Mastodon's accounts, each of which needs its address.
            [accounts, addresses] if !is_item && addresses.starts_with(b"http") => {
                let words = |list| <[u8]>::split(list, |&byte| byte == b' ');
                words(accounts).zip(words(addresses)).try_for_each(|pair| {
                    of_pair(pair.into(), output).and_then(|user| output.push_mention(user))
                })
            }
            [ids, handles] if !is_item => {
                list::for_each_item(if is_missing(ids) { handles } else { ids }, &mut |id| {
                    output.push_mention_of(id)
                })
            }
            // Twitter gives a deleted account the id -1.
            [b"-1", _] => Ok(()),
            _ => of_pair(pair, output).and_then(|user| output.push_mention(user)),
        },
    )
}

fn is_restricted(row: &impl Row) -> Parsed<bool> {
    let mut is_any_set = false;
    row.for_each(Restrictions, |flag, _| is_true(flag).map(|is_set| is_any_set |= is_set))?;
    Ok(is_any_set)
}

fn is_true(cell: &[u8]) -> Parsed<bool> {
    if is_missing(cell) || is_one_of(cell, &["false", "0", "no", "f", "0.0"]) {
        return Ok(false);
    }
    if is_one_of(cell, &["true", "1", "yes", "t", "1.0"]) {
        return Ok(true);
    }
    Err(format!("{} is neither true nor false", shown(cell)))
}
