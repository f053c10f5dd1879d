//! Any rows under a good header give the same posts whether they come at once, through the fast paths,
//! or a few bytes at a time, cut into many chunks.
#![no_main]

use std::io::{self, Cursor, Read};

use groundswell_core::Progress;
use groundswell_input::{Options, Source, follow_posts, read_follows};

const HEADERS: [&str; 4] = [
    "time,user,hashtags,repost_of,mentions\n1,1,a,,\n",
    "id\ttime\tuser\ttext\tlat\tlon\n1\t1\t1\ta\t\t\n",
    "{\"time\":1,\"user\":1,\"hashtags\":[]}\n",
    "time,user,entities\n1,1,{}\n",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, rows)) = data.split_last() else { return };
    // A stream gives up on an open quote after a thousand lines, wherever its chunk ends.
    if rows.iter().filter(|&&byte| byte == b'\n').count() > 600 {
        return;
    }
    let options = Options { skip_bad_rows: true, ..Options::default() };
    // The fast paths stop short of a chunk's end.
    let file = |header: &str| Cursor::new([header.as_bytes(), rows, &[b'\n'; 300]].concat());
    let source = |reader| Source::stream("rows".to_owned(), reader);
    let posts = |reader| {
        let mut posts = Vec::new();
        let tally = follow_posts(source(reader), &options, &Progress::default(), &mut |batch, _| {
            posts.extend(batch.posts.iter().map(|post| {
                let hashtags: Vec<_> =
                    post.hashtags.clone().map(|index| batch.hashtags.get(index as usize).to_vec()).collect();
                let mentions: Vec<_> =
                    post.mentions.clone().map(|index| batch.mentions[index as usize]).collect();
                (post.time, post.user, post.id, post.repost, hashtags, mentions)
            }));
            Ok(())
        });
        (posts, tally)
    };
    match HEADERS.get(usize::from(choice % 5)) {
        Some(header) => assert_eq!(posts(Box::new(file(header))), posts(Box::new(Trickle(file(header))))),
        None => drop(read_follows(
            vec![source(Box::new(file("follower,followee\n")))],
            &options,
            &Progress::default(),
            &|_| Ok(()),
        )),
    }
});

struct Trickle(Cursor<Vec<u8>>);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(23).read(buffer)
    }
}
