//! GraphML and GEXF, as the CSV of edges that Gephi exports: `source,target,type`.

use std::io::{self, BufReader, Read, Write};

use foldhash::HashMap;
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event};

use super::members::{Members, members};
use super::stream::ExpansionBudget;

const MAX_ELEMENT_BYTES: u64 = 64 << 20;
const MAX_DEPTH: usize = 128;

pub(super) fn edges(stream: impl Read + Send + 'static, budget: ExpansionBudget) -> Members {
    members(budget, |sender| {
        let mut xml =
            Xml { reader: quick_xml::Reader::from_reader(BufReader::new(stream.take(0))), depth: 0 };
        let mut buffer = Vec::new();
        let layer = loop {
            match xml.next(&mut buffer)? {
                Event::Start(root) if root.local_name().as_ref() == "graphml" => break "GraphML",
                Event::Start(root) if root.local_name().as_ref() == "gexf" => break "GEXF",
                Event::Start(_) | Event::Empty(_) | Event::Eof => {
                    return Err(io::Error::other("it is XML, but neither GraphML nor GEXF; save it as CSV"));
                }
                _ => {}
            }
        };
        sender.table(" (as a list of edges)".to_owned(), layer, |table| write_edges(xml, table))
    })
}

struct Xml<R> {
    reader: quick_xml::Reader<BufReader<io::Take<R>>>,
    depth: usize,
}

impl<R: Read> Xml<R> {
    fn next<'a>(&mut self, buffer: &'a mut Vec<u8>) -> io::Result<Event<'a>> {
        buffer.clear();
        self.reader.get_mut().get_mut().set_limit(MAX_ELEMENT_BYTES);
        let event = self.reader.read_event_into(buffer);
        if self.reader.get_ref().get_ref().limit() == 0 {
            return Err(io::Error::other("an XML element is longer than the limit of 64 MiB"));
        }
        let malformed =
            |error| format!("the XML is malformed at byte {}: {error}", self.reader.error_position());
        let event = event.map_err(|error| io::Error::other(malformed(error)))?;
        match event {
            Event::Start(_) if self.depth == MAX_DEPTH => {
                return Err(io::Error::other(format!(
                    "the XML is nested deeper than the limit of {MAX_DEPTH}"
                )));
            }
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            _ => {}
        }
        Ok(event)
    }
}

fn attribute(element: &BytesStart<'_>, name: &str) -> io::Result<Option<String>> {
    let value = element.try_get_attribute(name).map_err(io::Error::other)?;
    let value = value.map(|it| it.normalized_value(XmlVersion::Implicit1_0).map(String::from));
    value.transpose().map_err(io::Error::other)
}

fn write_edges(mut xml: Xml<impl Read>, table: &mut csv::Writer<impl Write>) -> io::Result<()> {
    table.write_record(["source", "target", "type"])?;
    let (mut buffer, mut default_type) = (Vec::new(), None);
    // igraph numbers its nodes n0, n1 and so on, and keeps their ids in an attribute called `name`.
    let (mut name_key, mut node, mut is_in_name) = (None, None, false);
    let mut names: HashMap<String, String> = HashMap::default();
    loop {
        let element = match xml.next(&mut buffer)? {
            Event::Start(element) | Event::Empty(element) => element,
            Event::Text(text) if is_in_name && let Some(node) = node.clone() => {
                names.entry(node).or_default().push_str(&text.xml10_content());
                continue;
            }
            Event::End(_) => {
                is_in_name = false;
                continue;
            }
            Event::Eof => return Ok(()),
            _ => continue,
        };
        let value = |name| attribute(&element, name);
        is_in_name = false;
        match element.local_name().as_ref() {
            "graph" => default_type = value("edgedefault")?.or(value("defaultedgetype")?),
            "key"
                if value("attr.name")?.as_deref() == Some("name")
                    && value("for")?.as_deref() == Some("node") =>
            {
                name_key = value("id")?;
            }
            "node" => {
                let is_numbered =
                    |id: &String| id.strip_prefix('n').is_some_and(|it| it.parse::<u64>().is_ok());
                node = value("id")?.filter(is_numbered);
            }
            "data" => is_in_name = name_key.is_some() && value("key")? == name_key,
            "edge" => {
                let end = |name| io::Result::Ok(value(name)?.map(|id| names.get(&id).cloned().unwrap_or(id)));
                let own_type = match value("directed")?.as_deref() {
                    Some("false" | "0") => Some("undirected".to_owned()),
                    Some(_) => Some("directed".to_owned()),
                    None => value("type")?,
                };
                let cells = [end("source")?, end("target")?, own_type.or_else(|| default_type.clone())];
                table.write_record(cells.map(Option::unwrap_or_default))?;
            }
            "hyperedge" => return Err(io::Error::other("it has hyperedges, which are no follows")),
            _ => {}
        }
    }
}
