//! Turns a row of cells into a follow, a post or a user.

use crate::columns::{Column, Kind};
use crate::values::{self, Parsed};
use crate::{FollowBatch, Position, Post, PostBatch, Repost, Texts, UserBatch};

pub(crate) trait Batch: Default + Send {
    const KIND: Kind;
    fn restart(&mut self, position: Position);
    fn rows(&self) -> usize;
    fn push<'a>(&mut self, cell: impl Fn(Column) -> &'a [u8]) -> Parsed<()>;
}

impl Batch for FollowBatch {
    const KIND: Kind = Kind::Follows;

    fn restart(&mut self, _: Position) {
        self.followers.clear();
        self.followees.clear();
    }

    fn rows(&self) -> usize {
        self.followers.len()
    }

    fn push<'a>(&mut self, cell: impl Fn(Column) -> &'a [u8]) -> Parsed<()> {
        let pair = (values::id(cell(Column::Follower))?, values::id(cell(Column::Followee))?);
        self.followers.push(pair.0);
        self.followees.push(pair.1);
        Ok(())
    }
}

impl Batch for UserBatch {
    const KIND: Kind = Kind::Users;

    fn restart(&mut self, position: Position) {
        *self = Self { position, users: Vec::new(), geographies: Texts::default() };
    }

    fn rows(&self) -> usize {
        self.users.len()
    }

    fn push<'a>(&mut self, cell: impl Fn(Column) -> &'a [u8]) -> Parsed<()> {
        let user = values::id(cell(Column::User))?;
        self.geographies.push(values::utf8(cell(Column::Geography))?);
        self.users.push(user);
        Ok(())
    }
}

impl Batch for PostBatch {
    const KIND: Kind = Kind::Posts;

    fn restart(&mut self, position: Position) {
        *self = Self { position, ..Self::default() };
    }

    fn rows(&self) -> usize {
        self.posts.len()
    }

    fn push<'a>(&mut self, cell: impl Fn(Column) -> &'a [u8]) -> Parsed<()> {
        let optional =
            |column| Some(cell(column)).filter(|text| !text.is_empty()).map(values::id).transpose();
        let time = values::time(cell(Column::Time))?;
        let user = values::id(cell(Column::User))?;
        let id = optional(Column::Id)?;
        let repost = optional(Column::RepostOf)?.map_or(Repost::No, Repost::Of);
        let first_hashtag = self.hashtags.iter().len();
        for word in values::utf8(cell(Column::Hashtags))?.split_whitespace() {
            if let Some(hashtag) = values::normalise_hashtag(word)
                && (first_hashtag..self.hashtags.iter().len())
                    .all(|index| self.hashtags.get(index) != hashtag.as_bytes())
            {
                self.hashtags.push(&hashtag);
            }
        }
        let first_mention = self.mentions.len();
        for word in values::utf8(cell(Column::Mentions))?.split_whitespace() {
            let mentioned = values::id(word.as_bytes())?;
            if !self.mentions[first_mention..].contains(&mentioned) {
                self.mentions.push(mentioned);
            }
        }
        let hashtags = first_hashtag as u32..self.hashtags.iter().len() as u32;
        let mentions = first_mention as u32..self.mentions.len() as u32;
        self.posts.push(Post { time, user, id, repost, hashtags, mentions });
        Ok(())
    }
}
