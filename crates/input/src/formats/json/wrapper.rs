//! Finds the keys under which a JSON file's records hold their rows, and the tool that wrote them.

use crate::fields::{Column, Field, Mapping, Refusal, Syntax, TOOLS, Tool};
use crate::formats::ONE_PERSONS_ARCHIVE;
use crate::values::shown;
use crate::{Format, Kind, Options};

/// How deep in a record its rows may be.
const MAX_WRAPPER_KEYS: usize = 3;
const MAX_WRAPPERS: usize = 100;

/// The mapping of the records themselves, or of the rows that they wrap. It may be incomplete.
pub(super) fn mapping(fields: &[Field], kind: Kind, options: &Options) -> Mapping {
    let is_usable = |mapping: &Mapping| mapping.tool.is_some() || mapping.is_complete();
    let has_most_columns = |mapping: &Mapping| mapping.required_found() >= 2;
    let mut best = mapping_within(&[], fields, kind, options);
    if is_usable(&best) {
        return best;
    }
    // A post that lacks a column must not give way to the post that it quotes.
    if !has_most_columns(&best) {
        for wrapper in possible_wrappers(fields) {
            let inner = mapping_within(wrapper, fields, kind, options);
            if is_usable(&inner) {
                return inner;
            }
            if has_most_columns(&inner) && !has_most_columns(&best) {
                best = inner;
            }
        }
    }
    // A stream may start with notices, and a response may have no rows.
    let mut tools = TOOLS.iter().filter(|tool| tool.kind == kind);
    let tool = match options.format.filter(|format| format.is_json()) {
        Some(Format::Json) => None,
        Some(format) => tools.find(|tool| tool.format == format),
        None if best.required_found() > 0 && kind == Kind::Posts => None,
        None => tools.find(|tool| is_empty_response(tool, fields) || are_notices(tool, fields)),
    };
    tool.map_or(best, |tool| Mapping::of_tool(kind, Syntax::Json, Vec::new(), Some(tool), options))
}

/// The paths of the objects that may be rows, the shortest first.
fn possible_wrappers(fields: &[Field]) -> Vec<&[String]> {
    let mut wrappers = Vec::new();
    for depth in 1..=MAX_WRAPPER_KEYS {
        for field in fields.iter().filter(|field| field.path.len() > depth) {
            if wrappers.len() < MAX_WRAPPERS && !wrappers.contains(&&field.path[..depth]) {
                wrappers.push(&field.path[..depth]);
            }
        }
    }
    wrappers
}

fn is_empty_response(tool: &Tool, fields: &[Field]) -> bool {
    fields.iter().any(|field| field.path == [tool.rows]) && fields.iter().all(|field| field.path.len() <= 3)
}

fn are_notices(tool: &Tool, fields: &[Field]) -> bool {
    let has = |key: &str| fields.iter().any(|field| field.path[0] == key);
    let notices = tool.fields.iter().filter(|(column, _)| *column == Column::Notice);
    notices.flat_map(|(_, keys)| keys.split(' ')).any(has)
        && (has("event") || fields.iter().all(|field| field.path.len() > 1))
}

fn mapping_within(wrapper: &[String], fields: &[Field], kind: Kind, options: &Options) -> Mapping {
    let inner =
        fields.iter().filter_map(|field| field.path.strip_prefix(wrapper)).filter(|it| !it.is_empty());
    let mapping =
        Mapping::new(kind, Syntax::Json, inner.map(|path| Field::new(path.to_vec())).collect(), options);
    Mapping { wrapper: wrapper.to_vec(), ..mapping.or_edges() }
}

/// Fails if the rows that a mapping finds are those of one entry in a map, whose other entries have rows too.
pub(super) fn check_wrapper(mapping: &Mapping, fields: &[Field], options: &Options) -> Result<(), Refusal> {
    let wrapper = &mapping.wrapper;
    for depth in 0..wrapper.len() {
        let beside = fields.iter().filter_map(|field| field.path.strip_prefix(&wrapper[..depth])?.first());
        let mut keys = Vec::from_iter(beside.filter(|key| **key != wrapper[depth]));
        keys.dedup();
        let has_rows = |key: &&String| {
            let mut other = wrapper.clone();
            other[depth].clone_from(key);
            mapping_within(&other, fields, mapping.kind, options).is_complete()
        };
        // One other may be the post that each row quotes or answers.
        let allowed = usize::from(wrapper[depth].parse::<u64>().is_err());
        let others = Vec::from_iter(keys.into_iter().take(MAX_WRAPPERS).filter(has_rows).take(2));
        let Some(other) = others.first() else { continue };
        let (kind, read, other) = (mapping.kind, shown(wrapper[depth].as_bytes()), shown(other.as_bytes()));
        if others.len() > allowed {
            return Err(format!(
                "it holds {kind} under many keys, such as {read} and {other}; write them as one array or one to a \
                 line, as pandas' to_json(orient=\"records\") does"
            )
            .into());
        }
        options
            .notes
            .warn(format!("The {kind} under the key {read} are read, and those under {other} are not."));
    }
    Ok(())
}

/// Why records that lack a column cannot be read, if they have a known shape.
pub(super) fn known_refusal(fields: &[Field], kind: Kind, options: &Options) -> Option<Refusal> {
    let has = |path| fields.iter().any(|field| field.is_under(&Field::named(path)));
    let is_number = |key: &String| key.parse::<u64>().is_ok();
    let cause = if has("orderedItems") {
        ONE_PERSONS_ARCHIVE.to_owned()
    } else if fields.iter().all(|field| field.path.get(1).is_some_and(is_number))
        || has("columns") && has("data")
    {
        "it holds a table by columns; write it with pandas' to_json(orient=\"records\")".to_owned()
    } else if fields.iter().all(|field| is_number(&field.path[0])) {
        "it is a JSON map from ids to values, which does not say what they are; write a line for each user, such as \
         {\"user\": 1, \"followers\": [2, 3]}, or use pandas' to_json(orient=\"records\")".to_owned()
    } else {
        let posts = Some(mapping(fields, Kind::Posts, options))
            .filter(|it| kind != Kind::Posts && it.is_complete())?;
        format!("it holds {} posts, not {kind}; pass it as --posts", posts.format())
    };
    Some(Refusal::Other(cause)).filter(|_| !fields.is_empty())
}
