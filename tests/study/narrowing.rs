//! The options that narrow a study give the features of files that were narrowed beforehand.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::{Cluster, GRAPH, POSTS, Sandbox, Table};

/// The columns of a row up to the end of the paper's features.
const PAPER_CELLS: usize = 31;

/// Copies a CSV file, keeping its header and the rows that pass.
fn filter(sandbox: &Sandbox, from: &str, to: &str, passes: impl Fn(&[&str]) -> bool) {
    let text = sandbox.read(from);
    let lines = text
        .lines()
        .enumerate()
        .filter(|(index, line)| *index == 0 || passes(&Vec::from_iter(line.split(','))));
    sandbox.write(to, String::from_iter(lines.map(|(_, line)| format!("{line}\n"))));
}

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().skip(1).map(|line| line.split_once(',').unwrap())
}

/// Asserts that `flags` on the whole graph, embedded and on a cluster, give the `expected` features.
#[track_caller]
fn assert_same_everywhere(sandbox: &Sandbox, flags: &str, expected: &str) {
    let cluster = Cluster::start(sandbox, 3, "");
    cluster.ok(&format!("graph load whole {GRAPH}"));
    assert!(sandbox.features(&format!("{GRAPH} {flags} --workers 2")) == expected, "embedded");
    assert!(sandbox.features(&cluster.to(&format!("--graph whole {flags}"))) == expected, "on a cluster");
}

#[test]
fn a_study_of_some_geographies_equals_one_of_filtered_files() {
    let sandbox = Sandbox::with_world();
    let users = sandbox.read("users.csv").replace(' ', "_");
    sandbox.write("users.csv", &users);
    let names: Vec<_> = BTreeSet::from_iter(pairs(&users).map(|(_, it)| it).filter(|it| !it.is_empty()))
        .into_iter()
        .step_by(2)
        .collect();
    let members: BTreeSet<_> =
        pairs(&users).filter(|(_, it)| names.contains(it)).map(|(user, _)| user).collect();
    filter(&sandbox, "follows.csv", "some-follows.csv", |row| row.iter().all(|user| members.contains(user)));
    filter(&sandbox, "posts.csv", "some-posts.csv", |row| members.contains(row[1]));

    let expected =
        sandbox.features("--follows some-follows.csv --posts some-posts.csv --predict-at 5 --viral-at 50");
    assert!(
        expected
            != sandbox.features("--follows follows.csv --posts some-posts.csv --predict-at 5 --viral-at 50")
    );
    let flags = format!("--posts posts.csv --predict-at 5 --geography {}", names.join(",").to_uppercase());
    assert_same_everywhere(&sandbox, &flags, &expected);
    sandbox
        .refused(&format!("extract {GRAPH} {POSTS} --geography Atlantis --out out"), &["Atlantis", names[0]]);
}

#[test]
fn spellings_of_one_geography_are_one() {
    let sandbox = Sandbox::new();
    sandbox.write("follows.csv", "follower,followee\n1,2\n");
    sandbox.write("users.csv", "user,geography\n1,Lima\n2,LIMA.\n3,Ｌｉｍａ\n4,Quito\n");
    sandbox.write("posts.csv", "time,user,hashtags\n1,1,a\n2,2,a\n3,3,a\n4,4,a\n");
    let features = sandbox.features(&format!("{GRAPH} --posts posts.csv --predict-at 4"));
    assert_eq!(Table::parse(&features).cell("#a", "geographies"), 2.0);
}

#[test]
fn the_largest_component_equals_filtered_follows() {
    let sandbox = Sandbox::new();
    sandbox.ok("synth --size tiny --follows 3000 --posts 40000 --out .");
    let follows = sandbox.read("follows.csv");
    let reached = |start, forward: bool| {
        let (mut reached, mut size) = (BTreeSet::from([start]), 0);
        while std::mem::replace(&mut size, reached.len()) < size {
            for (from, to) in pairs(&follows).map(|(a, b)| if forward { (a, b) } else { (b, a) }) {
                reached.extend(reached.contains(from).then_some(to));
            }
        }
        reached
    };
    let component = |(user, _)| &reached(user, true) & &reached(user, false);
    let largest: BTreeSet<&str> = pairs(&follows).map(component).find(|members| members.len() > 500).unwrap();
    filter(&sandbox, "follows.csv", "core.csv", |row| row.iter().all(|user| largest.contains(user)));

    let posts = "--posts posts.csv --predict-at 10";
    let expected = sandbox.features(&format!("--follows core.csv --users users.csv {posts}"));
    assert!(expected != sandbox.features(&format!("{GRAPH} {posts}")));
    assert_same_everywhere(&sandbox, &format!("{posts} --largest-scc"), &expected);
}

#[test]
fn inferred_geographies_equal_a_users_file_filled_in_beforehand() {
    assert_inferred_as_if_filled_in(Sandbox::with_world());
}

#[test]
fn geographies_are_inferred_alike_among_ten_thousand() {
    let sandbox = Sandbox::with_world();
    let users = sandbox.read("users.csv");
    let districts = pairs(&users).enumerate().map(|(index, (user, geography))| match geography {
        "" => format!("{user},\n"),
        _ => format!("{user},{geography} {}\n", index % 30),
    });
    let hermits = (0..10_000).map(|index| format!("hermit{index},hut {index}\n"));
    sandbox.write("users.csv", format!("user,geography\n{}", String::from_iter(districts.chain(hermits))));
    assert_inferred_as_if_filled_in(sandbox);
}

fn assert_inferred_as_if_filled_in(sandbox: Sandbox) {
    let (users, follows) = (sandbox.read("users.csv"), sandbox.read("follows.csv"));
    let known: BTreeMap<_, _> = pairs(&users).filter(|(_, geography)| !geography.is_empty()).collect();
    let mut votes = BTreeMap::<&str, BTreeMap<String, usize>>::new();
    for (a, b) in BTreeSet::from_iter(pairs(&follows).filter(|(a, b)| a != b)) {
        for (user, geography) in [(a, known.get(b)), (b, known.get(a))] {
            geography
                .iter()
                .for_each(|it| *votes.entry(user).or_default().entry(it.to_lowercase()).or_default() += 1);
        }
    }
    let commonest =
        |user: &str| Some(votes.get(user)?.iter().rev().max_by_key(|(_, votes)| **votes)?.0.clone());
    let row = |(user, _)| {
        format!(
            "{user},{}\n",
            known.get(user).map(|it| it.to_string()).or(commonest(user)).unwrap_or_default()
        )
    };
    sandbox.write("filled.csv", format!("user,geography\n{}", String::from_iter(pairs(&users).map(row))));

    let expected = sandbox.features(&format!("--follows follows.csv --users filled.csv {POSTS}"));
    assert!(expected != sandbox.features(&format!("{GRAPH} {POSTS}")));
    assert_same_everywhere(&sandbox, &format!("{POSTS} --infer-geography"), &expected);
    let verdicts = Vec::from_iter(
        known.iter().filter_map(|(user, geography)| Some(commonest(user)? == geography.to_lowercase())),
    );
    let accuracy = verdicts.iter().filter(|right| **right).count() as f64 / verdicts.len() as f64;
    assert_eq!(sandbox.json("extracted/summary.json")["geography"]["inference_accuracy"], accuracy);
}

#[test]
fn a_sweep_changes_no_feature_and_asks_once_for_each_hashtag() {
    let sandbox = Sandbox::with_world();
    let cluster = Cluster::start(&sandbox, 1, "");
    let swept = sandbox.features(&cluster.to(&format!("{GRAPH} {POSTS} --sweep 5,10,40,60")));
    assert!(swept == sandbox.features(&format!("{GRAPH} {POSTS}")));
    let asked: u64 =
        cluster.workers[0].events("answered").iter().map(|it| it["span"]["hashtags"].as_u64().unwrap()).sum();
    assert_eq!(asked as usize, Table::parse(&swept).rows.len());
}

#[test]
fn wengs_protocol_makes_the_top_tenth_viral() {
    let sandbox = Sandbox::with_world();
    let features = sandbox.features(&format!("{GRAPH} --posts posts.csv --protocol weng"));
    assert!(
        features
            == sandbox.features(&format!(
                "{GRAPH} --posts posts.csv --predict-at 50 --viral-top 10% --keep-persistent"
            ))
    );
    let mut rows = Vec::from_iter(Table::parse(&features).rows.into_values());
    rows.sort_by(|a, b| b[0].total_cmp(&a[0]));
    let least_viral = rows[rows.len().div_ceil(10) - 1][0];
    assert!(rows.iter().all(|row| row[1] == f64::from(row[0] >= least_viral)));
}

#[test]
fn lists_of_hashtags_choose_the_rows_and_change_none() {
    let sandbox = Sandbox::with_world();
    let mut rows = Table::parse(&sandbox.features(&format!("{GRAPH} {POSTS}"))).rows;
    let names = Vec::from_iter(rows.keys().take(3).cloned());
    sandbox.write("only.txt", names.join("\n").to_uppercase());
    sandbox.write("not.txt", &names[0][1..]);
    rows.retain(|name, row| {
        row.truncate(PAPER_CELLS);
        names[1..].contains(name)
    });
    let chosen =
        sandbox.features(&format!("{GRAPH} {POSTS} --only-hashtags only.txt --exclude-hashtags not.txt"));
    Table::parse(&chosen).assert_begins_with(&rows, "chosen");
}
