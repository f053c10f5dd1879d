//! adopters.graphml: the adopters, their exposures and the follows between them, for Gephi or networkx.
//!
//! Those programs read one graph from a file, so each hashtag is a separate part of the same graph. An edge leads
//! the way that posts flow.

use std::io::{self, Write};

use groundswell_core::{rfc3339, seconds};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::{Evidence, Explanation, Spread};

/// With more follows between a hashtag's adopters than this, only exposures are written. Gephi would not open more.
const MAX_FOLLOWS: usize = 500_000;

/// What each attribute belongs to, its name and its type.
const ATTRIBUTES: [[&str; 3]; 15] = [
    ["node", "label", "string"],
    ["node", "hashtag", "string"],
    ["node", "user", "string"],
    ["node", "adopter", "int"],
    ["node", "adopted_at", "string"],
    ["node", "seconds_after_first_post", "double"],
    ["node", "posts", "int"],
    ["node", "followers", "int"],
    ["node", "geography", "string"],
    ["node", "generation", "int"],
    ["node", "exposed", "int"],
    ["node", "downstream", "int"],
    ["edge", "evidence", "string"],
    ["edge", "is_exposure", "boolean"],
    ["edge", "is_follow", "boolean"],
];

type Xml<'a> = Writer<&'a mut dyn Write>;

impl Spread {
    /// Whether the GraphML has every follow between its adopters, and not only those that are exposures.
    pub fn exports_all_follows(&self) -> bool {
        self.follows.len() <= MAX_FOLLOWS
    }
}

pub(crate) fn write(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new(out);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.write_event(Event::Comment(BytesText::new(" Written by Groundswell ")))?;
    let root =
        xml.create_element("graphml").with_attribute(("xmlns", "http://graphml.graphdrawing.org/xmlns"));
    root.write_inner_content(|xml| {
        for [owner, name, kind] in ATTRIBUTES {
            let attributes = [("id", name), ("for", owner), ("attr.name", name), ("attr.type", kind)];
            end_line(xml.create_element("key").with_attributes(attributes).write_empty()?)?;
        }
        let graph = xml.create_element("graph").with_attribute(("edgedefault", "directed"));
        let graph = graph.write_inner_content(|xml| {
            // Nodes are numbered through all hashtags, from 1.
            let mut first = 1;
            for spread in &explanation.spreads {
                nodes(xml, spread, first)?;
                edges(xml, spread, first, explanation.has_follows())?;
                first += spread.adopters.len();
            }
            Ok(())
        });
        graph.map(drop)
    })?;
    end_line(&mut xml)
}

fn nodes(xml: &mut Xml, spread: &Spread, first: usize) -> io::Result<()> {
    for (rank, adopter) in spread.adopters.iter().enumerate() {
        let data = [
            ("label", Some(adopter.name().to_owned())),
            ("hashtag", Some(spread.hashtag.clone())),
            ("user", Some(adopter.id.clone())),
            ("adopter", Some((rank + 1).to_string())),
            ("adopted_at", Some(rfc3339(adopter.adopted_at))),
            ("seconds_after_first_post", Some(seconds(adopter.adopted_at - spread.began_at()).to_string())),
            ("posts", Some(adopter.posts.to_string())),
            ("followers", adopter.followers.map(|followers| followers.to_string())),
            ("geography", adopter.geography.clone()),
            ("generation", Some(adopter.generation.to_string())),
            ("exposed", Some(adopter.exposed.to_string())),
            ("downstream", Some(adopter.downstream.to_string())),
        ];
        element(xml, "node", &[("id", first + rank)], &data)?;
    }
    Ok(())
}

/// Writes one edge for each pair of adopters with an exposure, a follow or both.
fn edges(xml: &mut Xml, spread: &Spread, first: usize, has_follows: bool) -> io::Result<()> {
    let mut edge = |source: u32, target: u32, evidence: Option<Evidence>, is_follow: bool| {
        let data = [
            ("evidence", evidence.map(|evidence| evidence.word().to_owned())),
            ("is_exposure", Some(evidence.is_some().to_string())),
            ("is_follow", has_follows.then(|| is_follow.to_string())),
        ];
        element(
            xml,
            "edge",
            &[("source", first + source as usize), ("target", first + target as usize)],
            &data,
        )
    };
    for (rank, exposure) in (0..).zip(&spread.adopters).filter_map(|(rank, it)| Some((rank, it.exposure?))) {
        let follow =
            spread.follows.binary_search_by_key(&(exposure.by, rank), |it| (it.followee, it.follower));
        edge(exposure.by, rank, Some(exposure.evidence), follow.is_ok())?;
    }
    if !spread.exports_all_follows() {
        return Ok(());
    }
    for follow in &spread.follows {
        if spread.adopters[follow.follower as usize].exposure.is_none_or(|it| it.by != follow.followee) {
            edge(follow.followee, follow.follower, None, true)?;
        }
    }
    Ok(())
}

/// Writes a node or an edge, with those of its `data` that are known.
fn element(
    xml: &mut Xml,
    name: &str,
    nodes: &[(&str, usize)],
    data: &[(&str, Option<String>)],
) -> io::Result<()> {
    let mut element = xml.create_element(name);
    for (attribute, node) in nodes {
        element = element.with_attribute((*attribute, &*node.to_string()));
    }
    end_line(element.write_inner_content(|xml| {
        for (key, value) in data.iter().filter_map(|(key, value)| Some((*key, value.as_ref()?))) {
            let text = value.replace(is_forbidden, "\u{fffd}");
            xml.create_element("data")
                .with_attribute(("key", key))
                .write_text_content(BytesText::new(&text))?;
        }
        Ok(())
    })?)
}

/// XML 1.0 has no way to write these characters, even escaped.
fn is_forbidden(letter: char) -> bool {
    matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

fn end_line(xml: &mut Xml) -> io::Result<()> {
    xml.get_mut().write_all(b"\n")
}
