//! The follows of a row: one edge, a change, or a user's lists.

use foldhash::HashSet;
use groundswell_core::Key;

use super::rules::Values;
use super::user::user;
use crate::fields::{Column, Columns, Field, Mapping, Refusal, Row};
use crate::output::Output;
use crate::values::{Parsed, case_folded, id, is_missing, list, shown, utf8};
use crate::{EdgeOrder, FollowAction, FollowChange, Kind, Options, Timing};

pub(super) const NO_ORDER: &str = "the file does not say who follows whom, and a wrong guess would reverse \
    every follow; pass --edges follower-first if the row \"A B\" means that A follows B, --edges followee-first \
    if B follows A, or --edges mutual";

/// Whether an edge's type is one of the words that Gephi, GEXF and GraphML have for both directions.
pub(super) fn is_undirected(direction: &[u8]) -> bool {
    let is_such_a_word = |word| matches!(case_folded(word).trim_end_matches('.'), "undirected" | "mutual");
    !direction.eq_ignore_ascii_case(b"directed") && utf8(direction).is_ok_and(is_such_a_word)
}

/// Fails if a column of users seems to hold counts of them. `numbers` are the columns whose type is a whole number.
pub(super) fn check_not_counts<'a>(
    mapping: &Mapping,
    numbers: Columns,
    options: &Options,
    first_values: &dyn Fn(Column) -> Values<'a>,
) -> Result<(), Refusal> {
    use Column::*;
    let is_count =
        |(text, is_list): (Vec<u8>, bool)| !is_list && (is_missing(&text) || id::may_be_count(&text));
    let pairs = [(Followers, User), (Followees, User), (Follower, Followee), (Followee, Follower)];
    for (column, owner) in pairs.into_iter().filter(|&(column, _)| mapping.has(column)) {
        // An edge list repeats its users.
        let mut owners = HashSet::default();
        let holds_counts = if owner == User {
            first_values(column).all(is_count)
                && (!mapping.ignored().is_empty() || first_values(User).all(|id| owners.insert(id)))
        } else {
            // The ends of an edge are named alike, so small numbers beside names are no ids. A header may come first.
            let is_beside_names = !numbers.has(owner)
                && first_values(owner)
                    .all(|id| id.0.iter().any(u8::is_ascii_alphabetic) && owners.insert(id))
                && owners.len() > 2;
            options.columns.is_empty()
                && (is_beside_names || is_headed_as_profiles(mapping))
                && first_values(column).skip(1).all(is_count)
        };
        if holds_counts {
            let name = shown(mapping.name_of(column).unwrap_or_default().as_bytes());
            let ours = if matches!(column, Follower | Followers) { "follower" } else { "followee" };
            return Err(Refusal::MissingColumn(format!(
                "the column {name} seems to hold counts, which are no graph; give a file of who follows whom. If each \
                 number really is one user's id, pass --column {ours}={name}"
            )));
        }
    }
    Ok(())
}

/// Whether the ends of an edge have the names of a profile's counts: both plural, or beside a column of users.
fn is_headed_as_profiles(mapping: &Mapping) -> bool {
    let is_name_of = |column, name: &String| {
        Kind::Follows.names_of(column).iter().any(|usual| usual.has_name_of(&Field::named(name)))
    };
    let is_plural = |end, list| mapping.name_of(end).is_some_and(|name| is_name_of(list, &name));
    // An `id` may well be the row's own.
    let names_users = |name: &String| is_name_of(Column::User, name) && !name.eq_ignore_ascii_case("id");
    is_plural(Column::Followee, Column::Followees)
        && (is_plural(Column::Follower, Column::Followers) || mapping.ignored().iter().any(names_users))
}

/// `order` tells which end of a directed edge is the follower, if that is known.
#[inline(always)]
pub(super) fn push(row: &impl Row, order: Option<EdgeOrder>, output: &mut Output) -> Parsed<()> {
    if row.stated().is_within(const { Columns::of(&[Column::Follower, Column::Followee]) }) && order.is_some()
    {
        let (follower, followee) =
            (user(row, Column::Follower, output)?, user(row, Column::Followee, output)?);
        output.push_follow(follower, followee);
        return Ok(());
    }
    push_general(row, order, output)
}

#[inline(never)]
fn push_general(row: &impl Row, order: Option<EdgeOrder>, output: &mut Output) -> Parsed<()> {
    if row.stated().has_any(&[Column::User, Column::Followers, Column::Followees]) {
        return push_lists(row, output);
    }
    if row.stated().has_any(&[Column::Operation, Column::Id]) {
        return push_change(row, order, output);
    }
    let (follower, followee) = (user(row, Column::Follower, output)?, user(row, Column::Followee, output)?);
    if row.stated().has(Column::Direction) && is_undirected(row.text(Column::Direction)) {
        output.push_follow(followee, follower);
    } else if order.is_none() {
        output.is_fatal = true;
        return Err(NO_ORDER.to_owned());
    }
    output.push_follow(follower, followee);
    Ok(())
}

fn push_change(row: &impl Row, order: Option<EdgeOrder>, output: &mut Output) -> Parsed<()> {
    let [follower, followee] = match order.ok_or(NO_ORDER)? {
        EdgeOrder::FolloweeFirst => [Column::Followee, Column::Follower],
        _ => [Column::Follower, Column::Followee],
    };
    let followee = row.is_given(followee).then(|| user(row, followee, output)).transpose()?;
    let (action, timing) = match row.stated().has(Column::Operation) {
        true => (row.text(Column::Operation), Timing::InputOrder),
        false => (&b"follow"[..], Timing::Snapshot),
    };
    let number = row.number(Column::Id).map(|number| number.to_string());
    let record = number.as_ref().map_or(row.text(Column::Id), String::as_bytes);
    let (action, user) = (FollowAction::of_row(action, followee, record)?, user(row, follower, output)?);
    output.follows.changes.push(FollowChange { user, action, timing });
    Ok(())
}

fn push_lists(row: &impl Row, output: &mut Output) -> Parsed<()> {
    let (mut followers, mut followees) =
        (users(row, Column::Followers, output)?, users(row, Column::Followees, output)?);
    let owner = match row.text(Column::User) {
        address if address.starts_with(b"https://api.") => {
            let (owner, are_followers) = parse_request(address)?;
            if !are_followers {
                std::mem::swap(&mut followers, &mut followees);
            }
            output.user(owner)?
        }
        _ => user(row, Column::User, output)?,
    };
    followers.into_iter().for_each(|follower| output.push_follow(follower, owner));
    followees.into_iter().for_each(|followee| output.push_follow(owner, followee));
    Ok(())
}

fn users(row: &impl Row, column: Column, output: &mut Output) -> Parsed<Vec<Key>> {
    let mut users = Vec::new();
    row.for_each(column, |text, is_item| {
        let mut add = |id: &[u8]| output.user(id).map(|user| users.push(user));
        if is_item { add(text) } else { list::for_each_item(text, &mut add) }
    })?;
    Ok(users)
}

/// Whose list an address of X's API asks for, and whether it is that of their followers.
fn parse_request(address: &[u8]) -> Parsed<(&[u8], bool)> {
    let path = address.split(|&byte| byte == b'?').next().unwrap_or(address);
    match Vec::from_iter(path.rsplit(|&byte| byte == b'/').take(3))[..] {
        [b"followers", owner, b"users"] => Ok((owner, true)),
        [b"following", owner, b"users"] => Ok((owner, false)),
        _ => Err(format!("{} asks for neither a user's followers nor whom they follow", shown(address))),
    }
}
