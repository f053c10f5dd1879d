//! The files of Weng, Menczer and Ahn's "Virality Prediction and Community Structure in Social Networks".
//!
//! Each line is a hashtag and its timeline. The retweet and mention files describe posts that the
//! first file lists too, so they are joined to it once all are read.

use groundswell_core::Key;

use crate::chunks::{Head, lines};
use crate::joins::weng::{Remark, RemarkKind, post_key};
use crate::output::{BadRow, Output};
use crate::values::time::TimeRules;
use crate::values::{Parsed, normalise_hashtag, shown, utf8};
use crate::{Format, Options, Repost, scan};

pub(crate) struct Timeline {
    /// `None` for the posts themselves: `hashtag time,user …`. The others are `hashtag time,actor,target …`.
    remarks: Option<RemarkKind>,
    times: TimeRules,
}

/// Whether a file is their graph, whose follows are mutual.
pub(super) fn is_graph(name: &str) -> bool {
    file_name(name).starts_with("follower_gcc")
}

fn file_name(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

impl Timeline {
    pub fn recognise(head: Head<'_>, name: &str, options: &Options) -> Parsed<Option<Self>> {
        let Some((_, line)) = lines(head.text).next() else { return Ok(None) };
        let mut words = words(line);
        let (Some(hashtag), Some(entry)) = (words.next(), words.next()) else { return Ok(None) };
        let parts: Vec<_> = entry.split(|&byte| byte == b',').collect();
        let is_timeline = !hashtag.contains(&b',')
            && scan::number(parts[0]).is_some()
            && parts.iter().all(|part| !part.is_empty());
        let fits = match options.format {
            Some(Format::Weng) => true,
            Some(Format::Csv) => false,
            _ => is_timeline,
        };
        let name = file_name(name);
        let remarks = match parts.len() {
            2 if fits => None,
            3 if fits && (name.contains("_rt") || name.contains("retweet")) => Some(RemarkKind::Retweet),
            3 if fits && (name.contains("_men") || name.contains("mention")) => Some(RemarkKind::Mention),
            3 if fits => {
                return Err("only its name tells whether this timeline holds retweets or mentions; name it \
                            timeline_tag_rt.anony.dat or timeline_tag_men.anony.dat"
                    .to_owned());
            }
            _ => return Ok(None),
        };
        if head.is_live {
            return Err("timelines are sorted by hashtag, so they cannot be watched; use predict".to_owned());
        }
        Ok(Some(Self { remarks, times: TimeRules::new(options) }))
    }

    pub fn parse(&self, text: &[u8], output: &mut Output) -> Result<(), BadRow> {
        for (start, line) in lines(text) {
            let mut words = words(line);
            let hashtag = utf8(words.next().unwrap_or_default());
            let hashtag = match hashtag
                .and_then(|word| normalise_hashtag(word).ok_or("a hashtag is empty".to_owned()))
            {
                Ok(hashtag) => hashtag,
                Err(cause) => {
                    output.reject(start, cause)?;
                    continue;
                }
            };
            let hashtag_key = Key::text(hashtag.as_bytes());
            for entry in words {
                self.push(&hashtag, hashtag_key, entry, output)
                    .or_else(|cause| output.reject(start, cause))?;
            }
        }
        Ok(())
    }

    fn push(&self, hashtag: &str, hashtag_key: Key, entry: &[u8], output: &mut Output) -> Parsed<()> {
        let mut parts = entry.split(|&byte| byte == b',');
        match ([parts.next(), parts.next(), parts.next(), parts.next()], self.remarks) {
            ([Some(time), Some(user), None, _], None) => {
                let (time, user) = (self.times.parse(time)?, output.id(user)?);
                output.push_normalised(hashtag.as_bytes())?;
                output.finish_post(time, user, None, Repost::No);
            }
            ([Some(time), Some(actor), Some(target), None], Some(kind)) => {
                let post = post_key(hashtag_key, self.times.parse(time)?, output.id(actor)?);
                let target = output.id(target)?;
                output.links.remarks.push(Remark { post, kind, target });
            }
            (_, None) => return Err(format!("{} is not time,user", shown(entry))),
            (_, Some(_)) => return Err(format!("{} is not time,actor,target", shown(entry))),
        }
        Ok(())
    }
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut next = 0;
    memchr::memchr2_iter(b' ', b'\t', line).chain([line.len()]).filter_map(move |end| {
        Some(&line[std::mem::replace(&mut next, end + 1)..end]).filter(|word| !word.is_empty())
    })
}
