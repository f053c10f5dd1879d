//! The page says what the study found, keeps users' text as text, and stands on its own.
#![allow(clippy::unwrap_used)]

#[path = "../../study/tests/world/mod.rs"]
mod world;

use groundswell_core::Progress;
use groundswell_core::result_files::{HEAD_BYTES, is_result, relative_path};
use groundswell_dataset::Dataset;
use groundswell_features::column;
use groundswell_model::{CalibrationBin, seeded};
use groundswell_report::{files, text};
use groundswell_study::{Options, Part, Study, evaluate};
use rand::RngExt;
use world::{CONDUCTANCE, add_column, quick, world};

fn study(dataset: &Dataset) -> Study {
    evaluate(dataset, &quick(), &Progress::default()).unwrap()
}

fn html(study: &Study) -> String {
    String::from_utf8(files(Some(study), None).swap_remove(0).1).unwrap()
}

fn assert_drawn_in_full(page: &str) {
    for flaw in ["NaN", "inf%", "inf,", "points=\"\"", "<tbody></tbody>"] {
        assert!(!page.contains(flaw), "the page has {flaw}");
    }
}

#[test]
fn every_part_has_a_section_and_the_figures_are_the_studys() {
    let study = study(&world(200));
    let (page, lines) = (html(&study), text(&study));
    for name in Part::NAMES {
        assert!(page.contains(&format!("</summary><section id=\"{name}\">")), "{name}");
    }
    assert_drawn_in_full(&page);
    let header = page.split("</header>").next().unwrap();
    let auc = format!("{:.3}", study.feature_sets["E+N+G+C"].auc);
    assert!(
        header.contains("Yes, and they tell more than their pace")
            && header.contains(&auc)
            && header.contains("<b>Conductance</b>, higher")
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
    let page = html(&study(&dataset));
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
    let (page, lines) = (html(&study), text(&study));
    assert!(lines.contains("\"<b>likes\" seems to give the answer away"), "{lines}");
    assert!(lines.contains("E+U is ahead of E: +0."), "{lines}");
    assert!(page.contains("&lt;b&gt;likes&quot; seems to give") && !page.contains("<b>likes"));
}

#[test]
fn only_a_column_with_empty_cells_is_said_to_have_them() {
    let mut dataset = world(100);
    add_column(&mut dataset, "full", |_| 1.0);
    add_column(&mut dataset, "partial", |row| if row.posts % 2 == 0 { 1.0 } else { f64::NAN });
    assert!(text(&study(&dataset)).contains("The empty cells of \"partial\" count as 0"));
}

#[test]
fn noise_is_not_called_skill() {
    let mut dataset = world(400);
    dataset.rows.iter_mut().for_each(|row| row.features[CONDUCTANCE] = 1.0);
    assert!(html(&study(&dataset)).contains("Not clearly."));
}

#[test]
fn skill_on_random_folds_alone_is_no_yes() {
    // Hashtags take off in spells, and a feature tells the date.
    let mut dataset = world(400);
    let mut random = seeded(3);
    for (number, row) in dataset.rows.iter_mut().enumerate() {
        row.features[CONDUCTANCE] = 1.0;
        row.features[column("reposts")] = number as f64;
        row.viral = number % 100 < 25;
        row.posts_at_horizon = Some(if random.random_bool(0.2) { 100 } else { 20 });
    }
    let study = study(&dataset);
    assert!(study.paper_set().unwrap().1.auc > 2.0 * study.feature_sets["Random"].auc);
    assert!(html(&study).contains("<p class=\"verdict\">Not clearly."));
}

#[test]
fn too_little_data_cannot_tell_and_says_why() {
    let page = html(&study(&world(70)));
    assert!(
        page.contains("<p class=\"verdict\">The data cannot tell.") && page.contains("a verdict needs 20")
    );

    let mut dataset = world(200);
    for row in &mut dataset.rows {
        (row.features[CONDUCTANCE], row.features[column("edges")]) = (1.0, 0.0);
    }
    let page = html(&study(&dataset));
    assert!(
        page.contains("the graph covers too few adopters")
            && page.contains("0% of the hashtags have a follow")
    );
    assert!(!page.contains("makes no clear difference"));
}

#[test]
fn slow_climbs_single_accounts_and_failed_calibration_are_named() {
    let topics = [
        "means long-lived",
        "For 7 hashtags",
        "Calibration failed. Forecasts that averaged 90% came true 30%",
    ];
    let mut dataset = world(200);
    let lines = text(&study(&dataset));
    assert!(topics.iter().all(|topic| !lines.contains(topic)), "{lines}");
    dataset.rows.iter_mut().for_each(|row| row.features[column("seconds_to_threshold")] = 1e8);
    dataset.rows.iter_mut().take(7).for_each(|row| row.features[column("adopters")] = 1.0);
    let mut study = study(&dataset);
    study.backtest.as_mut().unwrap().calibration[0] =
        CalibrationBin { rows: 50, forecast: 0.9, observed: 0.3 };
    let lines = text(&study);
    assert!(topics.iter().all(|topic| lines.contains(topic)), "{lines}");
}

#[test]
fn every_export_is_linked_and_known_as_a_result_and_keeps_names_as_text() {
    let mut dataset = world(100);
    let name = "=1+1;\"<a>&\\input{x}\u{1}";
    dataset.rows.iter_mut().for_each(|row| row.hashtag.insert_str(0, name));
    let study = study(&dataset);
    let (page, files) = (html(&study), files(Some(&study), None));
    assert_eq!(page.matches("class=\"file\"").count(), files.len() - 1);
    for (name, contents) in &files {
        assert!(is_result(name, &contents[..contents.len().min(HEAD_BYTES)]), "{name}");
        assert!(
            name == "report.html" || page.contains(&format!("href=\"{}\"", relative_path(name))),
            "{name}"
        );
    }
    let file = |name: &str| String::from_utf8_lossy(&files.iter().find(|file| file.0 == name).unwrap().1);
    assert!(file("figure-conductance-largest.svg").contains(r">=1+1;&quot;&lt;a&gt;&amp;\input{x}#tag"));
    assert!(file("table-largest-hashtags.tex").contains(r"\&\textbackslash{}input\{x\}\#tag"));
    for table in ["table-largest-hashtags.csv", "out-of-fold.csv"] {
        assert!(file(table).lines().skip(1).all(|line| line.starts_with("\"'=1+1;\"\"<a>")), "{table}");
    }
    let auc = study.feature_sets["E+C"].auc;
    assert!(file("table-feature-sets.csv").contains(&format!("\n\"E+C\",{auc},")));
    assert!(file("table-feature-sets.tex").contains(&format!("E+C & {auc:.3} & ")));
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
        let page = html(&study(&dataset));
        assert_drawn_in_full(&page);
        assert!(page.contains("The same for every hashtag") && page.contains("No feature, taken alone"));
    }
}

#[test]
fn skipped_parts_are_named_and_each_part_stands_alone() {
    let lone = study(&Dataset { summary: None, ..world(100) });
    assert!(text(&lone).contains("Skipped correlation: it needs summary.json"));
    assert!(html(&lone).contains("<code>correlation</code>: it needs summary.json"));

    for part in Part::ALL {
        let options = Options { only: vec![part], ..quick() };
        let page = html(&evaluate(&world(150), &options, &Progress::default()).unwrap());
        assert_eq!(page.matches("<section").count(), 2, "{part}, and the method");
        assert_drawn_in_full(&page);
    }
}
