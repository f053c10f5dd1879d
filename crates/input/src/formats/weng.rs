//! The files of Weng, Menczer and Ahn's "Virality Prediction and Community Structure in Social Networks".
//!
//! Each line is a hashtag and its timeline. The retweet and mention files describe posts that the
//! first file lists too, so they are read before it and joined to it.

use groundswell_core::Key;

use super::delimited::is_header;
use crate::chunks::{Head, lines};
use crate::joins::weng::{Interaction, InteractionKind, post_key};
use crate::output::{Output, Resume};
use crate::values::time::TimeRules;
use crate::values::{Parsed, check_length, normalise_hashtag, shown, utf8};
use crate::{Format, Kind, Options, Repost, scan};

const BATCH_POSTS: usize = 4_096;
/// A shorter first line may be a header such as `Vertex 1,Vertex 2`.
const MAX_HEADER_BYTES: usize = 4_096;

pub(crate) struct Timeline {
    /// `None` for the posts themselves: `hashtag time,user …`. The others are `hashtag time,actor,target …`.
    interactions: Option<InteractionKind>,
    times: TimeRules,
}

/// Whether a file is their graph, whose follows are mutual.
pub(super) fn is_graph(name: &str) -> bool {
    file_name(name).starts_with("follower_gcc")
}

/// What a timeline of this name says about posts, if it does not list the posts themselves.
pub(crate) fn interaction_kind(name: &str) -> Option<InteractionKind> {
    let kinds = [("tag_rt", InteractionKind::Retweet), ("tag_men", InteractionKind::Mention)];
    kinds.into_iter().find(|(part, _)| file_name(name).contains(part)).map(|(_, kind)| kind)
}

fn file_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl Timeline {
    pub fn recognise(head: Head<'_>, name: &str, options: &Options) -> Parsed<Option<Self>> {
        let Some((_, line)) = lines(head.text).next() else { return Ok(None) };
        let mut words = words(line, 0);
        let (Some((_, hashtag)), Some((_, entry))) = (words.next(), words.next()) else { return Ok(None) };
        let parts: Vec<_> = entry.split(|&byte| byte == b',').collect();
        let is_timeline = !hashtag.contains(&b',')
            && (scan::number(hashtag).is_none() || line.get(hashtag.len()) == Some(&b' '))
            && scan::number(parts[0]).is_some()
            && parts.iter().all(|part| !part.is_empty())
            && ![Kind::Follows, Kind::Posts]
                .iter()
                .any(|&kind| line.len() < MAX_HEADER_BYTES && is_header(line, kind, options));
        let fits = match options.format {
            Some(Format::Weng) => true,
            Some(Format::Csv | Format::Unquoted) => false,
            _ => is_timeline,
        };
        let interactions = interaction_kind(name);
        if !fits || !matches!(parts.len(), 2 | 3) {
            return Ok(None);
        }
        if parts.len() == 3 && interactions.is_none() {
            return Err("only its name tells whether this timeline holds retweets or mentions; name it \
                        timeline_tag_rt.anony.dat or timeline_tag_men.anony.dat"
                .to_owned());
        }
        if head.is_live {
            return Err("timelines are sorted by hashtag, so they cannot be watched; use predict".to_owned());
        }
        Ok(Some(Self { interactions, times: TimeRules::new(options) }))
    }

    /// One line can hold millions of posts, so this may stop within it and set `output.resume`.
    pub fn parse(&self, text: &[u8], output: &mut Output) {
        let mut resume = output.resume.take();
        let unread = resume.as_ref().map_or(0, |resume| resume.line.end);
        let first = resume.as_ref().map(|resume| (resume.line.start, &text[resume.line.clone()]));
        for (start, line) in
            first.into_iter().chain(lines(&text[unread..]).map(|(start, line)| (unread + start, line)))
        {
            let (at, word) = words(line, 0).next().unwrap_or_default();
            let first_entry = resume.take().map_or(at + word.len(), |resume| resume.entry);
            let hashtag = match check_length("hashtag", word).and_then(|()| utf8(word)).map(normalise_hashtag)
            {
                Ok(Some(hashtag)) => hashtag,
                // A cashtag, or a hashtag that was cut short.
                Ok(None) if word.len() > 1 => continue,
                unread => {
                    output
                        .reject(start, unread.err().unwrap_or_else(|| "the line has no hashtag".to_owned()));
                    continue;
                }
            };
            let hashtag_key = Key::text(hashtag.as_bytes());
            for (at, entry) in words(line, first_entry) {
                if self.is_batch_full(entry, output) {
                    output.resume = Some(Resume { line: start..start + line.len(), entry: at });
                    return;
                }
                self.push(&hashtag, hashtag_key, entry, output)
                    .unwrap_or_else(|cause| output.reject(start, cause));
            }
        }
    }

    /// Posts with the same time stay in one batch, since the join counts repeated posts within a batch.
    fn is_batch_full(&self, next_entry: &[u8], output: &Output) -> bool {
        let posts = &output.posts.posts;
        let next_time = || self.times.parse(next_entry.split(|&byte| byte == b',').next()?).ok();
        posts.len() >= BATCH_POSTS && next_time() != posts.last().map(|post| post.time)
    }

    fn push(&self, hashtag: &str, hashtag_key: Key, entry: &[u8], output: &mut Output) -> Parsed<()> {
        match (
            split_at_comma(entry).map(|(time, rest)| (time, rest, split_at_comma(rest))),
            self.interactions,
        ) {
            (Some((time, user, None)), None) => {
                let (time, user) = (self.times.parse(time)?, output.user(user)?);
                output.push_normalised(hashtag.as_bytes())?;
                output.finish_post(time, user, None, Repost::No);
            }
            (Some((time, _, Some((actor, target)))), Some(kind)) if !target.contains(&b',') => {
                let post = post_key(hashtag_key, self.times.parse(time)?, output.user(actor)?);
                let target = output.user(target)?;
                output.links.interactions.push(Interaction { post, kind, target });
            }
            (_, None) => return Err(format!("{} is not time,user", shown(entry))),
            (_, Some(_)) => return Err(format!("{} is not time,actor,target", shown(entry))),
        }
        Ok(())
    }
}

/// What stands before and after the first comma.
#[inline(always)]
fn split_at_comma(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let comma = scan::next_of([b','], text, 0);
    Some((&text[..comma], text.get(comma + 1..)?))
}

/// The words of a line from `start` on, each with its offset.
fn words(line: &[u8], start: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = start;
    let words = std::iter::from_fn(move || {
        let start = Some(next).filter(|&start| start < line.len())?;
        next = scan::next_of([b' ', b'\t'], line, start) + 1;
        Some((start, &line[start..next - 1]))
    });
    words.filter(|(_, word)| !word.is_empty())
}
