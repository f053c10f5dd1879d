//! The page says what the study found, keeps users' text as text, and stands on its own.
#![allow(clippy::unwrap_used)]

#[path = "../../study/tests/world/mod.rs"]
mod world;

use groundswell_core::Progress;
use groundswell_dataset::Dataset;
use groundswell_report::{html, text};
use groundswell_study::{Options, Part, Study, evaluate};
use world::{CONDUCTANCE, add_column, quick, world};

fn study(dataset: &Dataset) -> Study {
    evaluate(dataset, &quick(), &Progress::default()).unwrap()
}

fn assert_drawn_in_full(page: &str) {
    for flaw in ["NaN", "inf%", "inf,", "points=\"\"", "<tbody></tbody>"] {
        assert!(!page.contains(flaw), "the page has {flaw}");
    }
}

#[test]
fn every_part_has_a_section_and_the_figures_are_the_studys() {
    let study = study(&world(200));
    let (page, lines) = (html(Some(&study), None), text(&study));
    for name in Part::NAMES {
        assert!(
            page.contains(&format!("<section id=\"{name}\">")) && page.contains(&format!("href=\"#{name}\""))
        );
    }
    assert_drawn_in_full(&page);
    let header = page.split("</header>").next().unwrap();
    let auc = format!("{:.3}", study.feature_sets["E+N+G+C"].auc);
    assert!(
        header.contains("Yes: ") && header.contains(&auc) && header.contains("<b>Conductance</b>, higher")
    );
    assert!(lines.contains(&format!("  E+N+G+C     {auc}")) && lines.contains("Forward in time"));
    assert!(lines.lines().all(|line| line.chars().count() <= 100), "{lines}");
    for fetcher in ["<script", "<link", "src=", "url(", "http:", "https:"] {
        assert!(!page.contains(fetcher), "the page has {fetcher}");
    }
}

#[test]
fn markup_in_names_stays_text() {
    let markup = "</svg><img src=x onerror=\"alert(1)\">&amp;";
    let mut dataset = world(100);
    dataset.rows.iter_mut().for_each(|row| row.hashtag += markup);
    let summary = dataset.summary.as_mut().unwrap();
    summary.geography.top[0].name = markup.into();
    summary.settings.geographies = vec![markup.into()];
    summary.graph.fingerprint = markup.into();
    let page = html(Some(&study(&dataset)), None);
    assert!(!page.contains("<img"));
    // Ten largest hashtags, six curves, two geographies and the fingerprint.
    assert_eq!(
        page.matches("&lt;/svg&gt;&lt;img src=x onerror=&quot;alert(1)&quot;&gt;&amp;amp;").count(),
        19
    );
}

#[test]
fn a_column_that_gives_the_answer_away_is_called_out() {
    let mut dataset = world(100);
    dataset.rows.iter_mut().for_each(|row| row.features[CONDUCTANCE] = 1.0);
    add_column(&mut dataset, "<b>likes", |row| row.posts as f64);
    let study = study(&dataset);
    let (page, lines) = (html(Some(&study), None), text(&study));
    assert!(lines.contains("\"<b>likes\" seems to give the answer away"), "{lines}");
    assert!(lines.contains("E+U is ahead of E: +0."), "{lines}");
    assert!(page.contains("&lt;b&gt;likes&quot; seems to give") && !page.contains("<b>likes"));
}

#[test]
fn noise_is_not_called_skill() {
    let mut dataset = world(200);
    dataset.rows.iter_mut().for_each(|row| row.features[CONDUCTANCE] = 1.0);
    assert!(html(Some(&study(&dataset)), None).contains("Not clearly."));
}

#[test]
fn features_that_never_vary_still_make_a_page() {
    for value in [0.0, 1e300, -1e300] {
        let mut dataset = world(100);
        for row in &mut dataset.rows {
            row.features.fill(value);
            row.sweep.fill([value; 29]);
            row.conductance.fill(1.0);
        }
        let page = html(Some(&study(&dataset)), None);
        assert_drawn_in_full(&page);
        assert!(page.contains("The same for every hashtag") && page.contains("No feature, taken alone"));
    }
}

#[test]
fn skipped_parts_are_named_and_each_part_stands_alone() {
    let lone = study(&Dataset { summary: None, ..world(100) });
    assert!(text(&lone).contains("Skipped correlation: it needs summary.json"));
    assert!(html(Some(&lone), None).contains("<code>correlation</code>: it needs summary.json"));

    for part in Part::ALL {
        let options = Options { only: vec![part], ..quick() };
        let page = html(Some(&evaluate(&world(150), &options, &Progress::default()).unwrap()), None);
        assert_eq!(page.matches("<section").count(), 2, "{part}, and the method");
        assert_drawn_in_full(&page);
    }
}
