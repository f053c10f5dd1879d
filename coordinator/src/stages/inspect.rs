//! The stage that tells how files will be read, and what they hold.

use groundswell_cascade::{Dates, GeographyResolver};
use groundswell_core::{Error, Key, Result, UserSet, counted};
use groundswell_dataset::GraphOrigin;
use groundswell_graph::Graph;
use groundswell_input::{Description, Kind, Options, case_folded};
use groundswell_proto::v1::{GraphFiles, Input, InspectSpec};

use super::hashtag_filter::{HashtagFilter, Lists};
use super::lists::AuthorFilter;
use super::posts::Posts;
use super::thresholds::Survey;
use super::words::{self, count, line};
use super::{Context, graph, graph_from_posts};

/// Files past this many are counted and not described.
const FILES_DESCRIBED: usize = 20;
const HASHTAGS_SHOWN: usize = 5;

pub(super) fn run(context: &Context, spec: &InspectSpec) -> Result<String> {
    let options = context.read_options(&spec.read)?;
    let (mut samples, mut files, mut posts) = (String::new(), GraphFiles::default(), Vec::new());
    for (index, file) in spec.files.iter().enumerate() {
        let file = copy_if_pipe(context, file, index)?;
        let source = context.read("looking at files", std::slice::from_ref(&file))?.remove(0);
        let description = groundswell_input::describe(source, &options)?;
        if index < FILES_DESCRIBED {
            samples += &describe_file(&file.name, &description);
        }
        match description.kind {
            Kind::Follows => files.follows.push(file),
            Kind::Users => files.users.push(file),
            Kind::Posts => posts.push(file),
        }
    }
    if spec.files.len() > FILES_DESCRIBED {
        samples += &format!("… and {} more files.\n\n", spec.files.len() - FILES_DESCRIBED);
    }
    let counts = count_files(context, spec, &options, &files, posts)?;
    Ok(samples + &context.reading_notes() + &counts)
}

/// Counts the rows of users files that come without follows, and warns of users who have several geographies.
fn count_users(context: &Context, files: &[Input], options: &Options) -> Result<u64> {
    let (sender, receiver) = std::sync::mpsc::channel();
    let sources = context.read("reading users", files)?;
    let tally = groundswell_input::read_users(sources, options, &context.progress, &|batch| {
        let rows = batch.users.iter().zip(batch.geographies.iter()).filter(|(_, name)| !name.is_empty());
        let geography = |name| Key::text(case_folded(&String::from_utf8_lossy(name)).as_bytes());
        sender
            .send(Vec::from_iter(rows.map(|(&user, name)| (user, geography(name)))))
            .or(Err(Error::Cancelled))
    })?;
    let mut rows = Vec::from_iter(receiver.try_iter().flatten());
    rows.sort_unstable();
    rows.dedup();
    let repeated = rows.chunk_by(|one, other| one.0 == other.0).filter(|rows| rows.len() > 1).count();
    if repeated > 0 {
        options.notes.warn_of_repeated_users(repeated as u64);
    }
    Ok(tally.rows)
}

/// Reads the files in full, and says what they hold.
fn count_files(
    context: &Context,
    spec: &InspectSpec,
    options: &Options,
    files: &GraphFiles,
    posts: Vec<Input>,
) -> Result<String> {
    let mut output = String::new();
    if files.follows.is_empty() && !files.users.is_empty() {
        output +=
            &line("Users", &format!("{} read", counted(count_users(context, &files.users, options)?, "row")));
    }
    let loaded =
        (!files.follows.is_empty()).then(|| graph::load_files(context, files, &spec.read)).transpose()?;
    let stored = loaded.or_else(|| context.graph());
    let graph = stored.as_ref().map(|stored| stored.graph()).transpose()?;
    let graph = graph.as_deref();
    output.extend(graph.map(|graph| words::graph(&graph.manifest.summary)));
    let id_case = graph.map_or(options.id_case, |graph| graph.id_case);
    let options = Options { id_case, ..options.clone() };
    if !posts.is_empty() {
        output += &count_posts(context, &posts, &options, graph)?;
    }
    Ok(output)
}

/// Reads the posts in full, and says what they hold and which settings would suit them.
fn count_posts(
    context: &Context,
    files: &[Input],
    options: &Options,
    graph: Option<&Graph>,
) -> Result<String> {
    let graph_users = graph.map_or(&[][..], |graph| &graph.users.keys);
    let posts =
        Posts::read(context, files, options, graph_users, &AuthorFilter::default(), Dates::default())?;
    let geographies = graph.map(|graph| GeographyResolver::new(&graph.users, Vec::new())).unwrap_or_default();
    let mut counts = posts.count(context, geographies)?;
    let in_follows = graph.map_or_else(UserSet::default, |graph| graph.users.in_follows());
    let summary = posts.summary(&counts, &in_follows);
    let mut output = words::posts(&summary);
    output += &match graph {
        Some(_) => words::authors(&summary),
        None => line(
            "Authors",
            &format!("{}; add the follows to see how many the graph knows", count(summary.authors)),
        ),
    };
    output += &words::geography(&counts.geographies.summary());

    let top = posts.top(&counts).into_iter().take(HASHTAGS_SHOWN);
    let top: String = top.map(|it| format!(", {} ({})", it.name.escape_debug(), count(it.count))).collect();
    output += &line(
        "Hashtags",
        &format!("{}{}", count(posts.hashtags().len() as u64), top.replacen(",", "; the largest are", 1)),
    );
    let origin = if graph.is_some() {
        GraphOrigin::Follows
    } else {
        graph_from_posts::default_origin(context, &posts)?
    };
    output.extend(
        words::graph_origin(origin)
            .map(|origin| line("Graph", &format!("if `run` is given no follows: {origin}"))),
    );
    let filter = HashtagFilter { posts: &posts, lists: Lists::default(), keep_persistent: false, origin };
    Ok(output + &line("Settings", &Survey::of(context, &filter, None)?.suggestion(None)))
}

/// The file itself, or a copy if it is a pipe, since it is read once to describe it and once to count.
fn copy_if_pipe(context: &Context, file: &Input, index: usize) -> Result<Input> {
    if file.bytes.is_some() {
        return Ok(file.clone());
    }
    let copy = context.scratch.join(format!("pipe-{index}"));
    context.core.inputs.copy(file, &copy, &context.progress)?;
    let path = copy
        .into_os_string()
        .into_string()
        .map_err(|_| Error::Internal("the scratch folder's name is not UTF-8".into()))?;
    Ok(Input { location: Some(groundswell_proto::v1::input::Location::Path(path)), ..file.clone() })
}

fn describe_file(name: &str, description: &Description) -> String {
    let Description { kind, format, layers, separator, columns, rows } = description;
    let mut heading = format!("{name}: {}, as {format}", format!("{kind:?}").to_lowercase());
    heading.extend(separator.map(|separator| format!(", separated by {separator:?}")));
    heading.extend(layers.iter().rev().map(|layer| format!(", in {layer}")));

    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    for row in [Vec::from_iter(columns.iter().map(ToString::to_string))].iter().chain(rows) {
        table.add_row(row.iter().map(|cell| format!(" {}", cell.replace(char::is_control, " "))));
    }
    format!("{heading}\n{}\n\n", table.trim_fmt())
}
