//! Forecasts of hashtags that are under way: `predict` for files, and `watch` for a stream.
//!
//! Both play posts into one [`Live`], and ask the shards about each hashtag that reaches n.

mod checkpoints;
pub(super) mod predict;
pub(crate) mod watch;

use groundswell_cascade::{Arrival, GeographyResolver, Post};
use groundswell_core::{Error, Micros, Result, Unit, UserSet};
use groundswell_input::{Options, Tally};
use groundswell_model::{Alert, Checkpoint, Intake, Live, Model, Retention};
use groundswell_proto::v1::{ForecastSpec, Input};
use rayon::prelude::*;

use super::posts::Posts;
use super::replay::{ADOPTERS_IN_A_BATCH, PAIRS_IN_A_BATCH};
use super::scope::Scope;
use super::{Context, read_options, words};

/// A model past this size is not one of ours.
const LARGEST_MODEL: u64 = 2 << 30;

/// A [`Live`], joined to the shards of a graph.
struct Forecasting<'a> {
    context: &'a Context,
    live: Live<'a>,
    /// The only users whose posts count, and the only ones whose edges do.
    authors: Option<UserSet>,
    counted: Option<UserSet>,
    options: Options,
    tally: Tally,
    /// A warning about the dates in the files that were played, or nothing.
    stray_dates: String,
}

fn check(spec: &ForecastSpec) -> Result<()> {
    if spec.graph.as_ref().is_none_or(|graph| graph.source.is_none()) {
        return Err(Error::BadInput("a forecast needs a graph".into()));
    }
    read_options::parse(&spec.read)?;
    micros(spec.expire_after, "--expire-after", 1).map(drop)
}

fn micros(length: Option<prost_types::Duration>, flag: &str, least: Micros) -> Result<Option<Micros>> {
    let micros = length.map(groundswell_rpc::micros::of_duration);
    if micros.is_some_and(|micros| micros < least) {
        return Err(Error::BadInput(format!("{flag} is too short")));
    }
    Ok(micros)
}

/// Reads the model. This comes before the graph is loaded, so that a wrong file is refused at once.
fn read_model(context: &Context, spec: &ForecastSpec) -> Result<Model> {
    let [model] = &spec.model[..] else {
        return Err(Error::BadInput("give one model: the model.gsm that `train` or `run` wrote".into()));
    };
    if model.bytes > Some(LARGEST_MODEL) {
        return Err(Error::BadInput(format!("{}: this is not a Groundswell model", model.name)));
    }
    let model = Model::from_bytes(&context.whole_file(model)?, &model.name)?;
    model.settings()?;
    Ok(model)
}

impl<'a> Forecasting<'a> {
    fn open(
        context: &'a Context,
        spec: &ForecastSpec,
        model: &'a Model,
        keep_forecasts: bool,
    ) -> Result<Self> {
        let checkpoint = match &spec.state[..] {
            [] => None,
            [state] => Some(Checkpoint::from_bytes(&context.whole_file(state)?, &state.name)?),
            _ => return Err(Error::BadInput("the state is one file".into())),
        };
        let users = &context.stored_graph()?.graph()?.users;
        let Scope { inferred, authors, counted, .. } = Scope::of(context, model.settings()?)?;
        let retention =
            Retention { expire_after: micros(spec.expire_after, "--expire-after", 1)?, keep_forecasts };
        let live = Live::new(model, users, GeographyResolver::new(users, inferred), checkpoint, retention)?;
        let options =
            Options { recent_posts: Some(live.originals().clone()), ..context.read_options(&spec.read)? };
        Ok(Self {
            context,
            live,
            authors,
            counted,
            options,
            tally: Tally::default(),
            stray_dates: String::new(),
        })
    }

    /// Counts the posts of some files, in time order.
    fn play(&mut self, inputs: &[Input]) -> Result<()> {
        let (context, keys) = (self.context, &self.context.stored_graph()?.graph()?.users.keys);
        let posts = Posts::read(context, inputs, &self.options, keys, self.authors.as_ref())?;
        self.tally += posts.tally;
        self.stray_dates = words::stray_dates(&posts.log);
        context.progress.begin("forecasting", Unit::Items, Some(posts.log.records()));
        posts.log.play(|records| {
            Post::all(records).for_each(|post| self.live.apply(Arrival::of(post, &posts.vocabulary)));
            self.forecast()?;
            context.progress.advance(records.len() as u64)
        })
    }

    /// Forecasts the hashtags that have reached n since the last call.
    fn forecast(&mut self) -> Result<Vec<Alert>> {
        let ripe: Vec<&[_]> = self.live.ripe().iter().map(|ripe| &ripe.adopters[..]).collect();
        let most = ripe.iter().map(|adopters| adopters.len()).max().unwrap_or(1);
        let mut graphs = Vec::new();
        for batch in ripe.chunks((ADOPTERS_IN_A_BATCH / most).min(PAIRS_IN_A_BATCH / most.pow(2)).max(1)) {
            let asker = self.context.asker()?;
            let answers = self.context.runtime.block_on(asker.boundaries(batch, self.counted.as_ref()))?;
            graphs.extend(answers.into_par_iter().map(|answers| answers.sum()).collect::<Result<Vec<_>>>()?);
        }
        self.live.forecast(&graphs)
    }

    /// What became of the posts, for a person.
    fn summary(&self) -> String {
        let Intake { counted, late, repeats, too_old, future } = self.live.intake();
        let remarks = words::remarks(&[
            (late, "of them out of order"),
            (repeats, "left out as counted before"),
            (too_old, "left out as older than any that the state remembers"),
            (future, "left out as dated in the future"),
            (self.tally.bad_rows, "bad rows skipped"),
            (self.tally.unresolved_reposts + self.tally.unmatched, "reposts unresolved"),
        ]);
        words::line("Posts", &format!("{} counted{remarks}", words::count(counted)))
            + &words::line(
                "Hashtags",
                &format!("{} being counted", words::count(self.live.hashtags() as u64)),
            )
    }
}
