//! The stage that explains some hashtags. An extraction gives the other hashtags to compare them with, and one more
//! pass over the posts and one more boundary query give their own whole lives.

mod history;
mod lookup;

use std::collections::BTreeMap;
use std::fs;

use groundswell_cascade::{Extraction, HashtagId};
use groundswell_core::{IoContext, Result, Unit, UserSet};
use groundswell_dataset::{GraphOrigin, Row, Summary};
use groundswell_explain::{
    Adopter, Conductance, Explanation, FollowOrder, NoConductance, PAGE, Spread, geography_shares,
};
use groundswell_features::AdopterGraph;
use groundswell_input::UserNames;
use groundswell_proto::v1::extract_spec::Virality;
use groundswell_proto::v1::{ExplainSpec, ExtractSpec};

use super::extract::{self, Extracted, Purpose};
use super::extract_inputs::Inputs;
use super::posts::Posts;
use super::replay::replay;
use super::{Context, words};
use history::History;

pub(super) fn check(spec: &ExplainSpec) -> Result<()> {
    lookup::normalised(&spec.hashtags).and_then(|_| extract::check(&extraction(spec)))
}

pub(super) fn run(context: &Context, spec: &ExplainSpec) -> Result<String> {
    let (extraction, names) = (extraction(spec), UserNames::default());
    let inputs = Inputs::read(context, &extraction, Some(names.clone()))?;
    let (context, wanted) = (&inputs.context, lookup::normalised(&spec.hashtags)?);
    let histories = History::collect(context, &inputs.posts, &lookup::find(&inputs.posts, &wanted)?)?;
    let Extracted { rows, summary, counts } = extract::rows(&inputs, &extraction, Purpose::Explanation)?;

    let in_graph = context.stored_graph()?.graph()?.users.in_follows();
    let mut data = Data { posts: &inputs.posts, names, in_graph, counts, rows, summary };
    context.progress.begin("tracing exposures", Unit::Items, None);
    let graphs = replay(
        context,
        None,
        |(), _, graph| graph,
        |ask| histories.iter().try_for_each(|history| ask((), &history.complete)),
    )?;
    let users = data.counts.geographies.users_by_name();
    let spreads =
        histories.into_iter().zip(graphs).map(|(history, graph)| data.spread(history, &graph, &users));
    let explanation = Explanation { spreads: spreads.collect(), summary: data.summary };

    context.progress.begin("writing the explanation", Unit::Items, None);
    explanation.write(&context.out)?;
    let page = context.out.join(PAGE);
    fs::write(&page, groundswell_report::explain_html(&explanation)).at(&page)?;
    Ok(words::data(&explanation.summary, false) + &groundswell_report::explain_text(&explanation))
}

/// The extraction that finds the hashtags to compare with.
fn extraction(spec: &ExplainSpec) -> ExtractSpec {
    let ExplainSpec { hashtags: _, graph, posts, read, users, predict_at, viral_at, exclude_users } =
        spec.clone();
    let virality = viral_at.map(Virality::ViralAt);
    ExtractSpec { graph, posts, read, users, predict_at, virality, exclude_users, ..ExtractSpec::default() }
}

/// What the extraction found in the data as a whole.
struct Data<'a> {
    posts: &'a Posts,
    names: UserNames,
    in_graph: UserSet,
    counts: Extraction,
    rows: Vec<Row>,
    summary: Summary,
}

impl Data<'_> {
    fn spread(&mut self, history: History, graph: &AdopterGraph, users: &BTreeMap<String, u64>) -> Spread {
        let has_follows = self.summary.graph_origin == GraphOrigin::Follows;
        let mut follows = if has_follows { graph.edges().to_vec() } else { Vec::new() };
        let mut adopters = Adopter::trace(&history.complete.cascade.posts, history.references(), &follows);
        follows.sort_unstable_by_key(|edge| (edge.followee, edge.follower));
        for ((adopter, &user), &followers) in
            adopters.iter_mut().zip(&history.complete.adopters).zip(graph.followers())
        {
            let key = self.posts.vocabulary.users[user as usize];
            (adopter.id, adopter.handle) = (self.names.id(key), self.names.handle(key));
            adopter.geography = self.counts.geographies.name_of(user).map(str::to_owned);
            adopter.followers = (has_follows && self.in_graph.contains(user)).then_some(followers);
        }
        Spread {
            hashtag: self.posts.written(history.hashtag),
            size_rank: self.size_rank(history.hashtag),
            geographies: geography_shares(&adopters, users),
            conductance: self.conductance(&history, graph),
            follow_order: FollowOrder::of(adopters.len(), &follows),
            posts: history.complete.cascade.posts,
            adopters,
            follows,
        }
    }

    fn conductance(&self, history: &History, graph: &AdopterGraph) -> Result<Conductance, NoConductance> {
        let (posts, adopters) = (&history.complete.cascade.posts, &history.complete.adopters);
        let compared = posts.len().min(self.summary.settings.predict_at as usize);
        let in_graph = adopters.iter().filter(|&&user| self.in_graph.contains(user)).count();
        match self.summary.graph_origin {
            GraphOrigin::None => Err(NoConductance::NoGraph),
            origin if origin.looks_ahead_of(posts[compared - 1].time) => Err(NoConductance::GraphLooksAhead),
            _ if in_graph > 0 && graph.volume() == 0 => Err(NoConductance::NoFollowers),
            _ => Conductance::new(
                &self.posts.written(history.hashtag),
                graph.conductance_after_each(posts),
                [in_graph, adopters.len()],
                &self.rows,
                &self.summary,
            ),
        }
    }

    fn size_rank(&self, hashtag: HashtagId) -> u64 {
        let size = |hashtag| self.counts.count(hashtag).posts();
        1 + self.posts.hashtags().filter(|&other| size(other) > size(hashtag)).count() as u64
    }
}
