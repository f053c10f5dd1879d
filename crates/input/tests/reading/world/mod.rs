//! One small made-up world, and how each format writes it. The end-to-end tests use it too.

mod platforms;
mod tables;

/// A file's name and its bytes.
pub type File = (&'static str, Vec<u8>);

/// 13 November 2023.
const MONDAY: i64 = 1_699_833_600;
const USERS: usize = 300;
const POSTS: usize = 4_500;

pub struct World {
    /// Follower, then followee.
    pub follows: Vec<(String, String)>,
    pub users: Vec<(String, &'static str)>,
    /// No two share a time, and each has one hashtag, since Weng's format can say no more.
    pub posts: Vec<Post>,
}

pub struct Post {
    pub second: i64,
    pub user: String,
    pub hashtag: String,
    /// The index of the post that it repeats.
    pub original: Option<usize>,
    pub mentions: Vec<String>,
}

impl World {
    pub fn new() -> Self {
        let mut state = 1u64;
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        let user = |number: usize| format!("user{number}@home.example");
        let follows =
            (0..6_000).map(|_| (user(below(USERS)), user(below(USERS) * below(USERS) / USERS))).collect();
        let users =
            (0..USERS).map(|number| (user(number), ["Lima", "Zürich", "Osaka, Kansai"][below(3)])).collect();
        let mut posts: Vec<Post> = Vec::new();
        for index in 0..POSTS {
            let original = (index > 0 && below(3) == 0)
                .then(|| below(index))
                .map(|earlier| posts[earlier].original.unwrap_or(earlier));
            let hashtag = match original {
                Some(original) => posts[original].hashtag.clone(),
                None => format!("{}{}", ["Wave", "Ωμέγα", "波"][below(3)], below(8)),
            };
            let first_mention = below(USERS - 1);
            let mentions =
                (first_mention..).take(if original.is_some() { 0 } else { below(3) }).map(user).collect();
            let second = MONDAY + (index * 100 + below(100)) as i64;
            posts.push(Post { second, user: user(below(USERS)), hashtag, original, mentions });
        }
        Self { follows, users, posts }
    }

    /// The posts in every format, the plain one first.
    pub fn post_files(&self) -> Vec<Vec<File>> {
        tables::posts(self).into_iter().chain(platforms::posts(self)).collect()
    }

    /// The follows in every format, the plain one first. The edge lists among them put the followee first.
    pub fn follow_files(&self) -> Vec<File> {
        tables::follows(self).into_iter().chain([platforms::bluesky_follows(self)]).collect()
    }

    /// The users in every format, the plain one first.
    pub fn user_files(&self) -> Vec<File> {
        tables::users(self)
    }

    pub fn original_author(&self, post: &Post) -> Option<&str> {
        post.original.map(|original| &*self.posts[original].user)
    }
}

/// A time of the world's one week, in a pattern with any of %F, %T, %a and %d.
fn written(second: i64, pattern: &str) -> String {
    let (day, clock) = ((second - MONDAY) / 86_400, second % 86_400);
    pattern
        .replace("%F", "2023-11-%d")
        .replace("%d", &(13 + day).to_string())
        .replace("%a", ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][day as usize])
        .replace("%T", &format!("{:02}:{:02}:{:02}", clock / 3_600, clock / 60 % 60, clock % 60))
}

fn lines<T: ToString>(header: &str, rows: impl IntoIterator<Item = T>) -> Vec<u8> {
    rows.into_iter().fold(header.to_owned(), |text, row| text + &row.to_string() + "\n").into_bytes()
}
