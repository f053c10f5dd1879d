//! The fast path for tables with only the basic columns. A block is read a column at a time, so that few branches
//! depend on a row.

use std::sync::Arc;

use groundswell_core::{Key, Texts};

use super::Blocks;
use super::column::Block;
use crate::fields::Column;
use crate::output::Output;
use crate::table::Table;
use crate::values::{Parsed, id, is_missing};
use crate::{IdCase, Post, PostBatch, Repost};

/// Pushes all of a block's follows, or none if they are not all numbers.
pub(super) fn push_follows(blocks: &Blocks<'_>, rows: usize, output: &mut Output) -> Option<()> {
    let keys = |column: Column| {
        let numbers = blocks[column as usize].only_numbers(rows)?;
        Some(numbers.iter().map(|&id| Key::number(id as u64)))
    };
    let (followers, followees) = (keys(Column::Follower)?, keys(Column::Followee)?);
    output.follows.followers.extend(followers);
    output.follows.followees.extend(followees);
    Some(())
}

/// Pushes all of a block's posts. `None` leaves some of them pushed, and means that one is bad.
pub(super) fn push_posts(
    blocks: &Blocks<'_>,
    rows: usize,
    table: &Table,
    lists: &mut HashtagLists,
    output: &mut Output,
) -> Option<()> {
    let (block, case) = (|column: Column| blocks[column as usize], output.id_case);
    let times =
        values(block(Column::Time), rows, |it| table.times.of_number(it), |it| table.times.parse(it))?;
    let users = values(block(Column::User), rows, |it| Ok(Key::number(it)), |it| id::key(it, case))?;
    let words = lists.words_of(block(Column::Hashtags), rows)?;
    let PostBatch { posts, hashtags, .. } = &mut output.posts;
    posts.extend(times.iter().zip(&users).zip(words).map(|((&time, &user), &word)| {
        let first = hashtags.len() as u32;
        lists.copy(word as usize, hashtags);
        Post {
            time,
            user,
            id: None,
            repost: Repost::No,
            hashtags: first..hashtags.len() as u32,
            mentions: 0..0,
        }
    }));
    for_each_id(block(Column::Id), rows, IdCase::Exact, |row, id| posts[row].id = Some(id))?;
    for_each_id(block(Column::RepostOf), rows, case, |row, author| posts[row].repost = Repost::Of(author))?;

    let mentions = block(Column::Mentions);
    for row in mentions.rows_with_values(rows) {
        if table.posts.is_plain || output.posts.posts[row].repost == Repost::No {
            match mentions.number(row) {
                Some(number) => output.push_mention(Key::number(number)).ok()?,
                None => output.push_mention_list(mentions.text(row)).ok()?,
            }
            output.posts.posts[row].mentions = output.finish_mentions();
        }
    }
    let mut end = 0;
    for post in &mut output.posts.posts {
        post.mentions = end..post.mentions.end.max(end);
        end = post.mentions.end;
    }
    Some(())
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

#[inline(always)]
fn for_each_id(block: &Block, rows: usize, case: IdCase, mut each: impl FnMut(usize, Key)) -> Option<()> {
    for row in block.rows_with_values(rows) {
        match block.numbers.get(row) {
            Some(&number) => each(row, Key::number(number as u64)),
            None if is_missing(block.text(row)) => {}
            None => each(row, id::key(block.text(row), case).ok()?),
        }
    }
    Some(())
}

/// The hashtags in each of a column's words. A dictionary's are kept from one block to the next.
#[derive(Default)]
pub(super) struct HashtagLists {
    words: Arc<Texts>,
    /// Where each word's hashtags start, and where the last one's end. It stops short at a bad word.
    starts: Vec<u32>,
    hashtags: Texts,
}

impl HashtagLists {
    /// Parses a block's words, and gives that of each row.
    fn words_of<'a>(&mut self, block: &'a Block, rows: usize) -> Option<&'a [i32]> {
        if !Arc::ptr_eq(&self.words, &block.words) {
            *self = Self { words: block.words.clone(), starts: vec![1], hashtags: Texts::default() };
            // The text at index 0 takes another branch, so it must not be a common one.
            self.hashtags.push("");
            let mut word = Output::default();
            for text in block.words.iter() {
                word.push_hashtag_list(text).ok()?;
                self.hashtags.extend_from(&word.posts.hashtags, 0..word.posts.hashtags.len());
                self.starts.push(self.hashtags.len() as u32);
                word.posts.hashtags.truncate(0);
            }
        }
        block.indices.get(..rows).filter(|_| self.starts.len() > block.words.len())
    }

    #[inline(always)]
    fn copy(&self, word: usize, hashtags: &mut Texts) {
        hashtags.extend_from(&self.hashtags, self.starts[word] as usize..self.starts[word + 1] as usize);
    }
}
