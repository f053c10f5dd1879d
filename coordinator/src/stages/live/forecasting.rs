//! A `Live`, joined to a job's files and to the shards of its graph.

use std::sync::Arc;

use groundswell_cascade::{CompleteCascade, LeftOut, LogWindow, NamedLog};
use groundswell_core::{Error, Result, Unit, UserSet};
use groundswell_graph::Graph;
use groundswell_input::{IdCase, Options, Tally};
use groundswell_model::{AnyModel, Checkpoint, Feed, Live, LiveOptions, PostCounts, Purpose};
use groundswell_proto::v1::{ForecastSpec, Input};

use super::stored::read_state;
use crate::catalog::StoredGraph;
use crate::stages::lists::{AuthorFilter, read_hashtags};
use crate::stages::posts::Posts;
use crate::stages::replay::replay;
use crate::stages::scope::Scope;
use crate::stages::{Context, words};

pub(crate) struct Forecasting<'a> {
    pub context: &'a Context,
    pub live: Live<'a>,
    model: Option<&'a AnyModel>,
    pub authors: AuthorFilter,
    pub options: Options,
    pub tally: Tally,
    /// Whether one reading of files gives all the posts, with no state before it and no state or stream after.
    has_one_input: bool,
}

impl<'a> Forecasting<'a> {
    pub fn open(
        context: &'a Context,
        spec: &ForecastSpec,
        model: Option<&'a AnyModel>,
        options: LiveOptions,
    ) -> Result<Self> {
        Self::resume(context, spec, model, options, read_state(context, spec)?)
    }

    /// Starts from a checkpoint in place of the state that `spec` names.
    pub fn resume(
        context: &'a Context,
        spec: &ForecastSpec,
        model: Option<&'a AnyModel>,
        options: LiveOptions,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Self> {
        let mut reading = context.read_options(&spec.read)?;
        if let (None, Some(checkpoint)) = (context.graph(), &checkpoint) {
            reading.id_case = checkpoint.id_case();
        }
        let id_case = reading.id_case;
        let excluded = read_hashtags(context, &spec.exclude_hashtags)?;
        let mut authors = AuthorFilter::read(context, &spec.exclude_users, id_case, None)?;
        let has_one_input = options.purpose != Purpose::Alerts && checkpoint.is_none() && !spec.keep_state;
        let live = Live::new(model, checkpoint, options, &context.progress, |feed| {
            feed.has_exact_ids = id_case == IdCase::Exact;
            feed.excluded_hashtags.extend(excluded.iter().map(|hashtag| hashtag.as_bytes().into()));
            if let Some(stored) = &context.graph() {
                authors.only = link(context, stored, model, feed)?;
            }
            Ok(())
        })?;
        Ok(Self {
            options: Options { recent_posts: Some(live.feed.originals.clone()), ..reading },
            authors,
            context,
            live,
            model,
            tally: Tally::default(),
            has_one_input,
        })
    }

    /// Reads another graph from now on.
    pub(super) fn move_to(&mut self, stored: Arc<StoredGraph>) -> Result<()> {
        self.authors.only = link(self.context, &stored, self.model, &mut self.live.feed)?;
        self.context.set_graph(Some(stored));
        Ok(())
    }

    /// Reads some files, whose dates are judged beside those of the posts so far.
    pub fn read(&mut self, inputs: &[Input]) -> Result<Posts> {
        let intake = &mut self.live.feed.intake;
        let mut posts = Posts::read(self.context, inputs, &self.options, &[], &self.authors, intake.dates)?;
        posts.log.shrink()?;
        self.tally += posts.tally;
        intake.dates = posts.log.dates();
        intake.left_out.wrong_dates += posts.log.wrong_dates();
        Ok(posts)
    }

    /// Chooses any settings that are still open, and tells whether the choice is final.
    pub fn choose_settings(&mut self, posts: &Posts) -> Result<bool> {
        self.live.choose_settings(Some(&self.named(posts)))
    }

    /// Counts the posts in time order, and calls `between` after every few thousand.
    pub fn play(
        &mut self,
        posts: &Posts,
        mut between: impl FnMut(&mut Live<'a>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_window(posts, |live, window| live.count_logged(window).and_then(|()| between(live)))?;
        self.live.advance(None)?;
        between(&mut self.live)
    }

    /// The same, but leaves the posts ready in the intake, for `count` to count when it will.
    pub fn enqueue(
        &mut self,
        posts: &Posts,
        mut count: impl FnMut(&mut Live<'a>) -> Result<()>,
    ) -> Result<()> {
        self.for_each_window(posts, |live, window| {
            live.feed.intake.add_logged(window);
            count(live)
        })?;
        count(&mut self.live)
    }

    fn for_each_window(
        &mut self,
        posts: &Posts,
        mut visit: impl FnMut(&mut Live<'a>, LogWindow) -> Result<()>,
    ) -> Result<()> {
        let progress = &self.context.progress;
        self.named(posts).play("following hashtags", progress, |window| visit(&mut self.live, window))?;
        self.live.feed.intake.flush();
        progress.begin("forecasting", Unit::Items, None);
        Ok(())
    }

    fn named<'p>(&self, posts: &'p Posts) -> NamedLog<'p> {
        NamedLog::new(&posts.log, &posts.vocabulary, self.has_one_input)
    }

    /// Fails if the posts are by other users than the graph's. A day's few newcomers are no reason to stop a count
    /// that `has_state`.
    pub fn check_authors(&self, has_state: bool) -> Result<()> {
        if self.live.feed.knows_no_author() && !has_state || self.live.feed.is_of_other_users() {
            return Err(Error::BadInput(words::no_known_author("the")));
        }
        Ok(())
    }

    /// What became of the posts, for a person.
    pub fn summary(&self) -> String {
        let PostCounts { counted, late, too_late, .. } = self.live.feed.counts();
        let LeftOut { repeats, too_old, wrong_dates } = self.live.feed.intake.left_out;
        let remarks = words::remarks(&[
            (late, "of them out of order"),
            (self.live.feed.intake.ready.len() as u64, "waiting in the state"),
            (repeats, "left out as counted before"),
            (too_old, "left out as older than any that the state remembers"),
            (too_late, "left out as over a horizon late"),
            (wrong_dates, words::WRONG_DATES),
            (self.tally.bad_rows, "bad row(s) skipped"),
            (self.tally.unresolved_reposts + self.tally.unmatched, "repost(s) unresolved"),
        ]);
        words::line("Posts", &format!("{} counted{remarks}", words::count(counted)))
            + &words::line("Hashtags", &format!("{} being counted", words::count(self.live.hashtags())))
    }

    /// The settings, the model and any warnings, a line each.
    pub fn description(&self) -> Vec<String> {
        let warnings = self.live.warnings().into_iter().map(|warning| ("Warning", warning));
        self.live
            .describe()
            .into_iter()
            .chain(warnings)
            .map(|(label, text)| words::line(label, &text))
            .collect()
    }
}

/// Joins a feed to a graph, of which a model may look at only a part. Returns the only authors who then count, if not
/// all do.
fn link(
    context: &Context,
    stored: &Arc<StoredGraph>,
    model: Option<&AnyModel>,
    feed: &mut Feed,
) -> Result<Option<(Arc<Graph>, UserSet)>> {
    let (graph, context) = (stored.graph()?, context.with_graph(Some(stored.clone())));
    let Scope { inferred, authors, counted, .. } = match model {
        Some(AnyModel::Virality(model)) => Scope::of(&context, model.settings()?)?,
        _ => Scope::default(),
    };
    let ask = move |cascades: &[CompleteCascade]| match cascades {
        [] => Ok(Vec::new()),
        _ => replay(
            &context,
            counted.as_ref(),
            |(), _, graph| graph,
            |ask| cascades.iter().try_for_each(|it| ask((), it)),
        ),
    };
    feed.link(graph.clone(), inferred, Box::new(ask));
    Ok(authors.map(|only| (graph.clone(), only)))
}
