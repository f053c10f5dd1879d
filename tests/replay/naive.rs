//! The features, recounted from the definitions of docs/method.md as directly as they can be written.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone)]
pub struct Post {
    pub seconds: f64,
    pub user: String,
    pub hashtags: BTreeSet<String>,
    pub repost_of: Option<String>,
    pub mentions: BTreeSet<String>,
}

#[derive(Default)]
pub struct World {
    /// Follower and followee.
    pub follows: Vec<(String, String)>,
    pub geographies: BTreeMap<String, String>,
    /// In input order.
    pub posts: Vec<Post>,
}

fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

fn entropy(labels: Vec<&String>) -> f64 {
    let share = |label| ratio(labels.iter().filter(|other| *other == label).count(), labels.len());
    -BTreeSet::from_iter(&labels).into_iter().map(|label| share(label) * share(label).ln()).sum::<f64>()
}

fn standard_deviation(values: Vec<f64>) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}

impl World {
    /// Each row's posts, label and 29 features.
    pub fn rows(&self, n: usize, viral_at: usize, heavy_at: usize) -> BTreeMap<String, Vec<f64>> {
        let mut posts = self.posts.clone();
        posts.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let edges: BTreeSet<_> = self.follows.iter().filter(|(a, b)| a != b).map(|(a, b)| (a, b)).collect();
        let mut rows = BTreeMap::new();
        for hashtag in BTreeSet::from_iter(posts.iter().flat_map(|post| &post.hashtags)) {
            let own: Vec<&Post> = posts.iter().filter(|post| post.hashtags.contains(hashtag)).collect();
            let is_persistent =
                own.iter().filter(|post| post.seconds < posts[0].seconds + 12.0 * 3600.0).count() > 5;
            if own.len() >= n && !is_persistent {
                let labels = vec![own.len() as f64, f64::from(own.len() >= viral_at)];
                let row =
                    [labels, self.of_adopters(&own[..n], &edges, heavy_at), conductance(&own[..n], &edges)];
                rows.insert(format!("#{hashtag}"), row.concat());
            }
        }
        rows
    }

    /// Groups E, N and G.
    fn of_adopters(
        &self,
        posts: &[&Post],
        edges: &BTreeSet<(&String, &String)>,
        heavy_at: usize,
    ) -> Vec<f64> {
        let mut seen = BTreeSet::new();
        let adopters: Vec<&String> =
            posts.iter().map(|post| &post.user).filter(|user| seen.insert(*user)).collect();
        let followers = |user: &&String| edges.iter().filter(|(_, followee)| followee == user).count();
        let inside: Vec<_> =
            edges.iter().copied().filter(|(a, b)| seen.contains(a) && seen.contains(b)).collect();
        let follows_no_earlier = |rank: &usize| {
            adopters[..*rank].iter().all(|earlier| !edges.contains(&(adopters[*rank], earlier)))
        };
        let initiators: Vec<_> =
            (0..adopters.len()).filter(follows_no_earlier).map(|rank| adopters[rank]).collect();

        let mut components: Vec<BTreeSet<&String>> = adopters.iter().map(|&user| [user].into()).collect();
        for (a, b) in &inside {
            let joined = components.extract_if(.., |it| it.contains(a) || it.contains(b)).flatten().collect();
            components.push(joined);
        }
        components.sort_by_key(|component| std::cmp::Reverse(component.len()));

        let place = |user: &String| self.geographies.get(user);
        let places = BTreeSet::from_iter(adopters.iter().filter_map(|user| place(user)));
        let first_in = |wanted| adopters.iter().find(|user| place(user) == Some(wanted)).unwrap();
        let share_where = |same: bool, pairs: Vec<(&String, &String)>| {
            let located: Vec<_> = pairs.into_iter().filter_map(|(a, b)| place(a).zip(place(b))).collect();
            ratio(located.iter().filter(|(a, b)| (a == b) == same).count(), located.len())
        };
        let reposts: Vec<_> =
            posts.iter().filter_map(|post| Some((&post.user, post.repost_of.as_ref()?))).collect();
        let mentions: Vec<_> =
            posts.iter().flat_map(|post| post.mentions.iter().map(|user| (&post.user, user))).collect();

        let mut features = vec![
            adopters.len() as f64,
            reposts.len() as f64,
            mentions.len() as f64,
            posts[posts.len() - 1].seconds - posts[0].seconds,
            adopters.iter().filter(|user| followers(user) >= heavy_at).count() as f64,
            adopters.iter().map(followers).sum::<usize>() as f64,
            inside.len() as f64,
            ratio(inside.len(), adopters.len()),
            initiators.len() as f64,
            initiators.iter().map(followers).sum::<usize>() as f64,
            ratio(initiators.len(), adopters.len()),
            ratio(components.len(), adopters.len()),
            components[0].len() as f64,
            ratio(components.get(1).map_or(0, BTreeSet::len), components[0].len()),
            places.len() as f64,
            ratio(places.iter().filter(|&&place| initiators.contains(first_in(place))).count(), places.len()),
            share_where(false, inside),
            entropy(adopters.iter().filter_map(|user| place(user)).collect()),
            entropy(posts.iter().filter_map(|post| place(&post.user)).collect()),
            share_where(true, reposts),
            share_where(true, mentions),
        ];
        if self.geographies.is_empty() {
            features[14..].fill(f64::NAN);
        }
        features
    }
}

/// Group C. Posts count from 1.
fn conductance(posts: &[&Post], edges: &BTreeSet<(&String, &String)>) -> Vec<f64> {
    let n = posts.len();
    let after = |i: usize| {
        let authors = BTreeSet::from_iter(posts[..i].iter().map(|post| &post.user));
        let leaving = Vec::from_iter(edges.iter().filter(|(_, followee)| authors.contains(followee)));
        let boundary = leaving.iter().filter(|(follower, _)| !authors.contains(follower)).count();
        if leaving.is_empty() { 1.0 } else { ratio(boundary, leaving.len()) }
    };
    let c: Vec<f64> = (0..=n).map(after).collect();
    let t = |i: usize| posts[i - 1].seconds;
    let w = |k: usize| if n >= 300 { k } else { (k * n).div_ceil(300) };
    let b = |i: usize, k: usize| i.saturating_sub(w(k)).max(1);
    let d1 = |i, k| (c[i] - c[b(i, k)]) / (t(i) - t(b(i, k))).max(1.0);
    let d2 = |i| (d1(i, 50) - d1(i, 100)) / (t(b(i, 50)) - t(b(i, 100))).max(1.0);
    let last = || n - w(100) + 1..=n;
    let spreads = [last().map(|i| d1(i, 50)).collect(), last().map(d2).collect()].map(standard_deviation);
    vec![c[n], d1(n, 20), d1(n, 50), d1(n, 100), d1(n, 250), d2(n), spreads[0], spreads[1]]
}
