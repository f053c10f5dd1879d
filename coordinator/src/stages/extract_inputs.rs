//! Reads what an extraction works on: the posts, and a graph whose numbers their users have.

use groundswell_cascade::Dates;
use groundswell_core::{Key, Result};
use groundswell_dataset::GraphOrigin;
use groundswell_input::{Options, UserNames};
use groundswell_proto::v1::ExtractSpec;

use super::hashtag_filter::Lists;
use super::lists::AuthorFilter;
use super::posts::Posts;
use super::scope::Scope;
use super::{Context, graph_from_posts, settings};

pub(super) struct Inputs {
    /// The stage's context, with a graph even if the job has none.
    pub(super) context: Context,
    pub(super) posts: Posts,
    pub(super) lists: Lists,
    pub(super) scope: Scope,
    pub(super) origin: GraphOrigin,
}

impl Inputs {
    /// The authors' names go to `user_names`, if they are wanted.
    pub(super) fn read(context: &Context, spec: &ExtractSpec, user_names: Option<UserNames>) -> Result<Self> {
        let (settings, lists) = (settings::of(spec)?, Lists::read(context, spec)?);
        let options = Options { user_names, ..context.read_options(&spec.read)? };
        let read_posts = |users: &[Key], only| {
            let authors = AuthorFilter::read(context, &spec.exclude_users, options.id_case, only)?;
            Posts::read(context, &spec.posts, &options, users, &authors, Dates::default())?
                .require_some(&spec.posts)
        };
        if spec.graph.as_ref().is_some_and(|graph| graph.source.is_some()) {
            let (graph, mut scope) = (context.stored_graph()?.graph()?, Scope::of(context, &settings)?);
            let posts =
                read_posts(&graph.users.keys, scope.authors.take().map(|only| (graph.clone(), only)))?;
            return Ok(Self { context: context.clone(), posts, lists, scope, origin: GraphOrigin::Follows });
        }
        let mut posts = read_posts(&[], None)?;
        let (stored, origin) = graph_from_posts::build(context, spec, &mut posts)?;
        let context = context.with_graph(Some(stored));
        let scope = Scope::of(&context, &settings)?;
        Ok(Self { context, posts, lists, scope, origin })
    }
}
