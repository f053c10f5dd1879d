//! Graphs in the shapes that graph tools and collection tools write.

use groundswell_core::{Key, Result};
use groundswell_input::{EdgeOrder, Format, Kind, Options, describe};

use crate::fixture::{assert_refused, case, follows, follows_with, named, one, pairs};

fn ordered() -> Options {
    Options { edges: Some(EdgeOrder::FollowerFirst), ..Options::default() }
}

fn read(file: impl Into<Vec<u8>>) -> Result<Vec<(Key, Key)>> {
    follows_with(one(file), &ordered())
}

#[test]
fn each_gives_its_graph() {
    let read = |name: &str| follows_with(case(name), &ordered()).expect(name);
    let graph = read("graph-ids.csv");
    let same = "g-adjacency.adjlist g-count-line.txt g-pandas-index.csv g-r-rownames.csv g-graph.graphml \
                g-graph.gexf g-node-link.json g-nodexl.csv g-follower-lists.jsonl";
    for name in same.split(' ') {
        assert_eq!(read(name), graph, "{name}");
        assert_eq!(describe(case(name).remove(0), &ordered()).expect(name).kind, Kind::Follows, "{name}");
    }
    assert_eq!(read("g-adjacency-long-first.adjlist").len(), 10);
    let mut both_ways = Vec::from_iter(graph.iter().flat_map(|&(from, to)| [(from, to), (to, from)]));
    both_ways.sort();
    for name in ["g-symmetric.mtx", "g-gephi-undirected.csv"] {
        assert_eq!(read(name), both_ways, "{name}");
        assert_eq!(follows_with(case(name), &Options::default()).expect(name), both_ways, "{name}");
    }
    assert_eq!(read("g-twarc2-followers.jsonl"), pairs([("9002", "9001"), ("9003", "9001")]));
    let [ann, bo, cy] = ["annashaaaaaaaaaaaaaaaaaa", "bobirchaaaaaaaaaaaaaaaaa", "cycedaraaaaaaaaaaaaaaaaa"]
        .map(|it| format!("did:plc:{it}"));
    assert_eq!(read("g-bluesky-followers.json"), pairs([(&*bo, &*ann), (&cy, &ann)]));
}

#[test]
fn what_is_not_read_is_refused_by_name_even_when_bad_rows_are_skipped() {
    for (name, words) in [
        ("g-follower-counts.csv", "counts"),
        ("g-pajek.net", "Pajek"),
        ("g-graph.gml", "GML"),
        ("g-matrix.csv", "adjacency matrix"),
        ("g-follower-map.json", "JSON map"),
        ("users-ids.csv", "follower"),
        ("troll-tweets.csv", "follows need a column"),
        ("brightdata.csv", "counts"),
    ] {
        assert_refused(follows_with(case(name), &Options { skip_bad_rows: true, ..ordered() }), words);
    }
    assert_refused(read("user_id,follower_count\n1,5\n2,7\n"), "--column follower=NAME");
    assert_refused(read("{\"user\":1,\"followers\":5}\n{\"user\":2,\"followers\":7}\n"), "counts");
    assert_refused(read("2024-03-14 10:00,1,kite\n2024-03-14 11:00,2,kite\n"), "belongs in posts");
}

#[test]
fn advice_leads_to_no_other_graph() {
    let rounded = "follower,followee\n1,2\n9.06e+17,2\n9.07e+17,2\n";
    assert!(!follows(rounded).unwrap_err().to_string().contains("--skip-bad-rows"));
    assert_refused(
        follows_with(one(rounded), &Options { skip_bad_rows: true, ..ordered() }),
        "not its graph",
    );
}

#[test]
fn a_third_column_that_may_be_a_weight_or_a_neighbour_is_asked_about() {
    let late = "7 8\n".repeat(10_000) + "1 2 3\n";
    for file in ["1 2 3\n2 1\n3 1\n", &late] {
        assert_refused(
            follows_with(one(file), &Options { skip_bad_rows: true, ..ordered() }),
            "--format adjacency",
        );
        let count =
            |format| follows_with(one(file), &Options { format: Some(format), ..ordered() }).unwrap().len();
        assert_eq!(
            [count(Format::Edges), count(Format::Adjacency)],
            [0, 1].map(|it| it + file.lines().count())
        );
    }
    assert_eq!(read("101 102 103\n102 101\n103 101\n104\n").unwrap().len(), 4);
    assert_refused(read("0,51,52\n1,53,51\n2,53,52\n3,54,53\n"), "may number the rows");
}

#[test]
fn a_first_line_is_a_count_only_if_it_counts_the_file() {
    let rows: String = (0..20_000).map(|edge| format!("{} {}\n", edge % 900, edge % 899)).collect();
    assert_eq!(read(format!("900 20000\n{rows}")).unwrap().len(), 20_000);
    assert_eq!(read(format!("900 20001\n{rows}")).unwrap().len(), 20_001);
}

#[test]
fn a_files_own_word_on_direction_is_believed() {
    let graphml = r#"<graphml><key id="v" for="node" attr.name="name"/><graph edgedefault="undirected">
        <node id="n0"><data key="v">1</data></node><edge source="n0" target="2"/></graph></graphml>"#;
    let gexf = r#"<gexf><graph defaultedgetype="directed"><edges><edge source="1" target="2" type="mutual"/></edges></graph></gexf>"#;
    let node_link = r#"{"directed": false, "nodes": [{"id": 1}], "links": [{"source": 1, "target": 2}]}"#;
    for file in [graphml, gexf, node_link, "# Undirected graph\n1 2\n", "% sym unweighted\n1 2\n"] {
        assert_eq!(follows(file), Ok(pairs([("1", "2"), ("2", "1")])), "{file}");
    }
    assert_refused(follows_with(case("g-graph.gexf"), &Options::default()), "--edges follower-first");
    assert_refused(follows(&graphml[..graphml.len() - 10]), "truncated");
}

#[test]
fn links_by_index_are_between_the_nodes_at_those_indices() {
    let graph = |nodes: &str| {
        read(format!(
            r#"{{"links": [{{"source": 0, "target": 1}}, {{"source": 2, "target": 1}}], "nodes": {nodes}}}"#
        ))
    };
    for nodes in [
        r#"[{"id": "ann"}, {"name": "B", "id": "Bo"}, {"id": 7}]"#,
        r#"[{"name": "ann"}, {"name": "bo"}, {"name": "7"}]"#,
    ] {
        assert_eq!(graph(nodes), Ok(pairs([("ann", "bo"), ("7", "bo")])), "{nodes}");
    }
    // The ends are ids if they all are a node's, if one cannot be an index, or if the nodes have no ids.
    for nodes in [r#"[{"id": 2}, {"id": 0}, {"id": 1}]"#, r#"[{"id": "ann"}, {"id": "bo"}]"#, "[{}, {}, {}]"]
    {
        assert_eq!(graph(nodes), Ok(pairs([("0", "1"), ("2", "1")])), "{nodes}");
    }
    assert_refused(graph(r#"[{"id": "ann"}, {"id": null}, {"id": "cy"}]"#), "in node 1, an id is empty");
}

#[test]
fn lists_say_who_follows_whom() {
    let following = r#"{"data":[{"id":"3","username":"c"}],"__twarc":{"url":"https://api.x.example/2/users/1/following?a=b"}}
        {"data":[{"id":"2","username":"b"}],"__twarc":{"url":"https://api.x.example/2/users/1/followers"}}"#;
    for file in [
        "user,followers,following\n1,[2],\"[3]\"\n4,[],[]\n",
        "{\"id\":1,\"followers\":[{\"id\":2}],\"friends\":[3]}",
        following,
    ] {
        assert_eq!(follows(file), Ok(pairs([("2", "1"), ("1", "3")])), "{file}");
    }
    assert_eq!(follows("user;followers\nAnn;bo cy\n"), Ok(pairs([("bo", "ann"), ("cy", "ann")])));
    assert_eq!(read("\"V1\" \"V2\"\n\"1\" 5 6\n\"2\" 7 8\n"), Ok(pairs([("5", "6"), ("7", "8")])));
}

#[test]
fn posts_that_lack_a_column_are_not_described_as_another_kind() {
    for file in [
        "when,user,text,location\n1,ann,#a,Oslo\n",
        "{\"at\":1,\"id\":1,\"user\":1,\"tags\":[],\"followers\":[]}",
        "when,source,target,tweet\n1,2,3,#a\n",
    ] {
        assert_refused(describe(named("file", file), &ordered()), "posts need a column \"time\"");
    }
}

#[test]
fn an_index_column_is_known_however_the_file_is_saved() {
    let file = ",0,1\n0,51,52\n1,53,51\n";
    for file in [file.replace(',', "\t"), file.replace('\n', ",\r\n"), format!("sep=,\nMy graph\n\n{file}")] {
        assert_eq!(read(&*file), Ok(pairs([("51", "52"), ("53", "51")])), "{file:?}");
    }
}

#[test]
fn adjacency_lists_of_other_shapes_are_read_or_asked_about() {
    let graph = Ok(pairs([
        ("101", "102"),
        ("101", "103"),
        ("102", "101"),
        ("102", "103"),
        ("103", "101"),
        ("103", "102"),
    ]));
    assert_eq!(read("101: 102 103\n102: 101 103\n103: 101 102\n"), graph);
    let options = Options { format: Some(Format::Adjacency), ..ordered() };
    for file in ["101 102 103\n102 101 103\n103 101 102\n", "101\t102,103\n102\t101,103\n103\t101,102\n"] {
        assert_refused(describe(named("file", file), &ordered()), "--format adjacency");
        assert_eq!(follows_with(one(file), &options), graph, "{file}");
    }
}

#[test]
fn neither_counts_nor_arrows_nor_headers_become_users() {
    let counts = "ann,200\nbo,31\ncy,1200\n";
    for header in ["", "username,follower\n", "name,fans\n"] {
        assert_refused(read(format!("{header}{counts}")), "seems to hold counts");
    }
    let options = Options { columns: vec![("follower".to_owned(), "follower".to_owned())], ..ordered() };
    assert_eq!(follows_with(one(format!("username,follower\n{counts}")), &options).unwrap().len(), 3);
    for profiles in ["followers,following\n200,31\n7,31\n", "user,follower,following\n1,200,31\n2,7,31\n"] {
        assert_refused(read(profiles), "seems to hold counts");
    }
    for edges in ["follower,following\n200,31\n", "id,follower,following\n1,200,31\n"] {
        assert_eq!(read(edges), Ok(pairs([("200", "31")])));
    }
    assert_refused(read("1700000000 1 kite\n1700000100 2 moss\n1700000200 1 kite\n"), "may hold posts");
    assert_refused(read("1 2\n\"3 4\n5 6\n"), "a quote is never closed");
    assert_refused(read("ann -> bo\nbo -> cy\n"), "followee=column3");
    assert_eq!(read("Person,Friend\nann,bo\n"), Ok(pairs([("ann", "bo")])));
    assert_eq!(follows("# undirected\nsource,target\n1,2\n"), Ok(pairs([("1", "2"), ("2", "1")])));
}

#[test]
fn a_workbooks_notes_are_no_follows() {
    assert_eq!(follows_with(case("g-with-notes.xlsx"), &ordered()), Ok(pairs([("1", "2"), ("3", "2")])));
}
