//! The CSV files. Each is a list of columns, and a function from a hashtag to its rows.

use std::io::{self, Write};

use groundswell_core::{rfc3339, seconds, spreadsheet_text};

use crate::{Evidence, Explanation, Peers, Spread};

pub(crate) fn spread(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let columns = [
        "posts",
        "adopters",
        "reposts",
        "viral",
        "first_post",
        "last_post",
        "traced_by_repost",
        "traced_by_mention",
        "traced_by_follow",
        "untraced",
        "following_earlier",
        "following_earlier_by_chance",
        "generations",
        "geographies",
    ];
    table(explanation, out, columns, |spread| {
        let [by_repost, by_mention, by_follow] = Evidence::ALL.map(|evidence| spread.traced_by(evidence));
        [[
            spread.posts.len().to_string(),
            spread.adopters.len().to_string(),
            spread.reposts().to_string(),
            u8::from(spread.posts.len() as u64 >= explanation.summary.settings.viral_at).to_string(),
            rfc3339(spread.began_at()),
            rfc3339(spread.ended_at()),
            by_repost.to_string(),
            by_mention.to_string(),
            cell(explanation.has_follows().then_some(by_follow)),
            (spread.adopters.len() - spread.traced()).to_string(),
            cell(explanation.has_follows().then_some(spread.follow_order.observed)),
            cell(explanation.has_follows().then_some(spread.follow_order.expected)),
            spread.generations().to_string(),
            spread.geographies.len().to_string(),
        ]]
    })
}

pub(crate) fn adopters(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let columns = [
        "adopter",
        "user",
        "handle",
        "adopted_at",
        "posts",
        "followers",
        "geography",
        "exposed_by",
        "evidence",
        "delay_seconds",
        "generation",
        "exposed",
        "downstream",
    ];
    table(explanation, out, columns, |spread| {
        spread.adopters.iter().zip(1..).map(|(adopter, number): (_, u32)| {
            [
                number.to_string(),
                spreadsheet_text(&adopter.id).into(),
                cell(adopter.handle.as_deref().map(spreadsheet_text)),
                rfc3339(adopter.adopted_at),
                adopter.posts.to_string(),
                cell(adopter.followers),
                cell(adopter.geography.as_deref().map(spreadsheet_text)),
                cell(adopter.exposure.map(|it| spreadsheet_text(&spread.adopters[it.by as usize].id))),
                cell(adopter.exposure.map(|it| it.evidence.word())),
                cell(adopter.exposure.map(|it| seconds(it.delay))),
                adopter.generation.to_string(),
                adopter.exposed.to_string(),
                adopter.downstream.to_string(),
            ]
        })
    })
}

pub(crate) fn curves(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    table(explanation, out, ["post", "time", "adopters", "conductance"], |spread| {
        spread.posts.iter().zip(spread.adopters_by_post()).enumerate().map(|(index, (post, adopters))| {
            let conductance = spread.conductance.as_ref().ok().map(|it| it.by_post[index]);
            [(index + 1).to_string(), rfc3339(post.time), adopters.to_string(), cell(conductance)]
        })
    })
}

pub(crate) fn conductance(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let columns = [
        "post",
        "conductance",
        "viral_lower",
        "viral_median",
        "viral_upper",
        "others_lower",
        "others_median",
        "others_upper",
    ];
    table(explanation, out, columns, |spread| {
        let compared =
            spread.conductance.iter().filter_map(|it| Some((&it.by_post, it.comparison.as_ref()?)));
        compared.flat_map(|(own, comparison)| {
            comparison.posts.iter().enumerate().map(move |(point, &post)| {
                let quartiles = |peers: &Option<Peers>| peers.as_ref().map(|it| it.quartiles[point]);
                let (viral, others) = (quartiles(&comparison.viral), quartiles(&comparison.others));
                [
                    post.to_string(),
                    own[post as usize - 1].to_string(),
                    cell(viral.map(|it| it.lower as f32)),
                    cell(viral.map(|it| it.median as f32)),
                    cell(viral.map(|it| it.upper as f32)),
                    cell(others.map(|it| it.lower as f32)),
                    cell(others.map(|it| it.median as f32)),
                    cell(others.map(|it| it.upper as f32)),
                ]
            })
        })
    })
}

pub(crate) fn geographies(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    table(explanation, out, ["geography", "adopters", "posts", "reached_at", "share_of_users"], |spread| {
        spread.geographies.iter().map(|geography| {
            [
                spreadsheet_text(&geography.name).into(),
                geography.adopters.to_string(),
                geography.posts.to_string(),
                rfc3339(geography.reached_at),
                geography.share_of_users.to_string(),
            ]
        })
    })
}

/// Writes each hashtag's rows, behind a column that names it.
fn table<'a, const WIDTH: usize, Rows: IntoIterator<Item = [String; WIDTH]>>(
    explanation: &'a Explanation,
    out: &mut dyn Write,
    columns: [&str; WIDTH],
    rows: impl Fn(&'a Spread) -> Rows,
) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(["hashtag"].into_iter().chain(columns))?;
    for spread in &explanation.spreads {
        for row in rows(spread) {
            out.write_record([&spread.hashtag].into_iter().chain(&row))?;
        }
    }
    out.flush()
}

/// Empty for a value that is not known.
fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
