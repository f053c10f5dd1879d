//! The fast path for tables with only the basic columns. A block is read a column at a time, so that few branches
//! depend on a row.

use std::ops::Range;
use std::sync::Arc;

use groundswell_core::{Key, Texts};

use super::block::Block;
use crate::fields::Column;
use crate::output::Output;
use crate::table::Table;
use crate::values::{Parsed, id, is_missing};
use crate::{IdCase, Post, Repost};

/// Pushes all of a block's rows. `None` means that they must be read one at a time, and may leave some posts pushed.
pub(super) fn push_block(
    blocks: &[(Column, &Block)],
    rows: usize,
    table: &Table,
    lists: &mut HashtagLists,
    output: &mut Output,
) -> Option<()> {
    let block = |wanted| blocks.iter().find(|(column, _)| *column == wanted).map(|&(_, block)| block);
    if output.spellings.is_some() {
        return None;
    }
    if table.has_basic_posts() {
        return push_posts(&block, rows, table, lists, output);
    }
    let keys = |column| Some(block(column)?.only_numbers(rows)?.iter().map(|&id| Key::number(id as u64)));
    let (followers, followees) = (keys(Column::Follower)?, keys(Column::Followee)?);
    table.has_basic_follows().then(|| {
        output.follows.followers.extend(followers);
        output.follows.followees.extend(followees);
    })
}

fn push_posts<'a>(
    block: &dyn Fn(Column) -> Option<&'a Block>,
    rows: usize,
    table: &Table,
    lists: &mut HashtagLists,
    output: &mut Output,
) -> Option<()> {
    let (case, rules) = (output.id_case, &table.times);
    let times =
        values(block(Column::Time)?, rows, |number| rules.of_number(number), |text| rules.parse(text))?;
    let users =
        values(block(Column::User)?, rows, |number| Ok(Key::number(number)), |text| id::key(text, case))?;
    let hashtag_ends = lists.copy(block(Column::Hashtags)?, rows, &mut output.posts.hashtags)?;
    // Some tools list the original's author among a repost's mentions, so only our own columns give a repost any.
    let reposts = block(Column::RepostOf).filter(|_| !table.posts.has_our_names);
    let mention_ends = push_mentions(block(Column::Mentions), reposts, rows, output)?;

    let posts = &mut output.posts.posts;
    let (mut hashtags, mut mentions) = (0..0, 0..0);
    let columns = times.into_iter().zip(users).zip(hashtag_ends).zip(mention_ends);
    posts.extend(columns.map(|(((time, user), hashtag_end), mention_end)| {
        hashtags = hashtags.end..hashtag_end;
        mentions = mentions.end..mention_end.max(mentions.end);
        Post {
            time,
            user,
            id: None,
            repost: Repost::No,
            hashtags: hashtags.clone(),
            mentions: mentions.clone(),
        }
    }));
    for_each_id(block(Column::Id), rows, IdCase::Exact, |row, id| posts[row].id = Some(id))?;
    for_each_id(block(Column::RepostOf), rows, case, |row, author| posts[row].repost = Repost::Of(author))
}

/// The value of each row of a column that is required.
#[inline(always)]
fn values<T: Copy + Default>(
    block: &Block,
    rows: usize,
    of_number: impl Fn(u64) -> Parsed<T>,
    of_text: impl Fn(&[u8]) -> Parsed<T>,
) -> Option<Vec<T>> {
    let mut values = vec![T::default(); rows];
    if let Some(numbers) = block.only_numbers(rows) {
        for (value, &number) in values.iter_mut().zip(numbers) {
            *value = of_number(number as u64).ok()?;
        }
    } else {
        for (row, value) in values.iter_mut().enumerate() {
            *value = of_text(block.text(row)).ok()?;
        }
    }
    Some(values)
}

/// Pushes the mentions of the rows that have no value in `excluded`. Returns where each row's mentions end, or zero for
/// a row without any.
fn push_mentions(
    mentions: Option<&Block>,
    excluded: Option<&Block>,
    rows: usize,
    output: &mut Output,
) -> Option<Vec<u32>> {
    let mut ends = vec![0; rows];
    let Some(mentions) = mentions else { return Some(ends) };
    for row in mentions.rows_with_values(rows) {
        if excluded.is_none_or(|block| block.number(row).is_none() && is_missing(block.text(row))) {
            match mentions.number(row) {
                Some(number) => output.push_mention(Key::number(number)).ok()?,
                None => output.push_mention_list(mentions.text(row)).ok()?,
            }
            ends[row] = output.finish_mentions().end;
        }
    }
    Some(ends)
}

#[inline(always)]
fn for_each_id(
    block: Option<&Block>,
    rows: usize,
    case: IdCase,
    mut each: impl FnMut(usize, Key),
) -> Option<()> {
    let Some(block) = block else { return Some(()) };
    for row in block.rows_with_values(rows) {
        match block.numbers.get(row) {
            Some(&number) => each(row, Key::number(number as u64)),
            None if is_missing(block.text(row)) => {}
            None => each(row, id::key(block.text(row), case).ok()?),
        }
    }
    Some(())
}

/// The hashtags in each of a block's texts. Those of a dictionary are parsed once, and kept from block to block.
#[derive(Default)]
pub(super) struct HashtagLists {
    texts: Arc<Texts>,
    /// The list in each text. It is empty if any text is bad.
    lists: Vec<List>,
    hashtags: Texts,
}

enum List {
    /// One short hashtag and its length. Most lists are such, and this copies fastest.
    Short([u8; 32], u8),
    /// A range of [`HashtagLists::hashtags`].
    Other(Range<u32>),
}

impl HashtagLists {
    /// Adds the hashtags of a block's rows to `hashtags`, and returns where those of each row end.
    fn copy(&mut self, block: &Block, rows: usize, hashtags: &mut Texts) -> Option<Vec<u32>> {
        if !Arc::ptr_eq(&self.texts, &block.texts) {
            self.parse(&block.texts)?;
        }
        let mut ends = vec![0; rows];
        for (end, &index) in ends.iter_mut().zip(block.indices.get(..rows)?) {
            match self.lists.get(index as usize)? {
                List::Short(bytes, length) => hashtags.push_prefix(bytes, usize::from(*length)),
                List::Other(range) => {
                    range.clone().for_each(|at| hashtags.push_bytes(self.hashtags.get(at as usize)))
                }
            }
            *end = hashtags.len() as u32;
        }
        Some(ends)
    }

    fn parse(&mut self, texts: &Arc<Texts>) -> Option<()> {
        *self = Self { texts: texts.clone(), ..Self::default() };
        let (mut parsed, mut lists) = (Output::default(), Vec::with_capacity(texts.len()));
        for text in texts.iter() {
            parsed.push_hashtag_list(text).ok()?;
            let range = parsed.finish_hashtags();
            let only = (range.len() == 1).then(|| parsed.posts.hashtags.get(range.start as usize));
            lists.push(match only {
                Some(hashtag) if hashtag.len() <= 32 => {
                    let mut bytes = [0; 32];
                    bytes[..hashtag.len()].copy_from_slice(hashtag);
                    List::Short(bytes, hashtag.len() as u8)
                }
                _ => List::Other(range),
            });
        }
        (self.lists, self.hashtags) = (lists, parsed.posts.hashtags);
        Some(())
    }
}
