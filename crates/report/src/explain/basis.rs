//! The data, the settings and the evidence behind an explanation, and what they cannot show.

use groundswell_dataset::Summary;
use groundswell_explain::Explanation;
use maud::{Markup, html};

use crate::numbers::{count, counted, date, listed};

pub fn body(explanation: &Explanation) -> Markup {
    let Summary { posts, graph, settings, thresholds_chosen, .. } = &explanation.summary;
    let abridged = explanation.spreads.iter().filter(|spread| !spread.exports_all_follows());
    let abridged = Vec::from_iter(abridged.map(|spread| &spread.hashtag));
    html! {
        p {
            "The data has " (counted(posts.posts, "post")) " by " (counted(posts.authors, "author")) ", from "
            (date(posts.first_micros)) " to " (date(posts.last_micros))
            @if explanation.has_follows() {
                ", and " (counted(graph.edges, "follow")) ". "
                @if let missing @ 1.. = posts.authors_missing_from_graph { "The graph lacks " (count(missing)) " of the authors. " }
            } @else { ". No follows were given. " }
            "A hashtag counts as viral from " (counted(settings.viral_at, "post")) ", and conductance is compared "
            "among hashtags that reach " (counted(settings.predict_at, "post")) "."
            @if *thresholds_chosen { " These thresholds were chosen to suit the data." }
        }
        p {
            "An adopter is traced to the earlier adopter whom their first post reposts, or else to one who mentioned "
            "them or whom they mention. "
            @if explanation.has_follows() {
                "Failing that, they are traced to whoever had used the hashtag last among those whom they follow. "
                "That shows only that they could have seen it there, and the follow may be younger than the post. "
            }
            "Most platforms name only the first author in a repost, which credits that author for those who passed "
            "the post on. Search, trending lists and the news leave no trace in the data. Posts with the "
            "same time keep the order of the input."
        }
        p.note {
            "The CSV files beside this page have every adopter and post, and " code { "adopters.graphml" }
            " has the adopters’ graph."
            @if !abridged.is_empty() {
                " For " bdi { (listed(&abridged)) } " it has only the exposures, since the follows among the "
                "adopters are too many."
            }
        }
    }
}
