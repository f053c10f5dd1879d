//! How the rows of one file are read, as its fields and its first rows tell.

use std::sync::Arc;

use groundswell_core::Micros;

use super::follow::{self, NO_ORDER, check_not_counts, is_undirected};
use super::post::{BASIC, PostRules};
use super::time::{needs_date, time, time_rules};
use super::user::{of_pair, user};
use crate::fields::Column::*;
use crate::fields::{CellRow, Column, Columns, Kind, Mapping, Plan, Record, RecordRow, Refusal, Row, Syntax};
use crate::joins::links::Aliasing;
use crate::output::Output;
use crate::values::time::TimeRules;
use crate::values::{Parsed, check_length, cleaned, is_missing};
use crate::{EdgeOrder, Format, Options};

/// How many rows tell whether a column holds ids or counts, and whether edges are undirected.
const SAMPLED_ROWS: usize = 1_000;

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub mapping: Mapping,
    pub plan: Arc<Plan>,
    /// The columns that every row of a table has.
    pub columns: Columns,
    pub times: TimeRules,
    pub posts: PostRules,
    /// Which end of a directed edge is the follower. Without it, only undirected edges can be read.
    pub order: Option<EdgeOrder>,
    follows_until: Option<Micros>,
}

/// What a format that stores types says about the columns.
#[derive(Clone, Copy, Default)]
pub(crate) struct ColumnTypes {
    /// The columns of whole numbers.
    pub numbers: Columns,
    /// The columns of times, which are given as microseconds.
    pub times: Columns,
}

/// The first records of a file.
pub(crate) type Records<'a> = Box<dyn Iterator<Item = Record<'a>> + 'a>;

/// Reads the first records of a file by a plan. It may leave out all but the given column.
type Sampler<'a, 'b> = &'b dyn Fn(Arc<Plan>, Column) -> Records<'a>;

/// The values that a column has in the first rows, each with whether it comes from a list.
pub(super) type Values<'a> = Box<dyn Iterator<Item = (Vec<u8>, bool)> + 'a>;

fn values<'a>(sample: Sampler<'a, '_>, plan: &Arc<Plan>, column: Column) -> Values<'a> {
    Box::new(sample(plan.clone(), column).flat_map(move |record| {
        let mut values = Vec::new();
        record.for_each_row(|row| values.push((row.text(column).to_vec(), row.is_list(column))));
        values
    }))
}

impl Table {
    /// Works out the rules from a file's first records.
    pub fn new(
        mut mapping: Mapping,
        types: ColumnTypes,
        options: &Options,
        sample: Sampler<'_, '_>,
    ) -> Result<Self, Refusal> {
        let mut plan = Arc::new(Plan::new(&mapping));
        let first =
            |column| values(sample, &plan, column).map(|(text, _)| text).find(|text| !text.is_empty());
        if mapping.has(Date) && !needs_date(&first(Time).unwrap_or_default(), || first(Date))? {
            mapping.unbind(&[Date]);
            plan = Arc::new(Plan::new(&mapping));
        }
        let times = time_rules(&mapping, types, options, &|column| values(sample, &plan, column))?;

        let first_values =
            |column| -> Values<'_> { Box::new(values(sample, &plan, column).take(SAMPLED_ROWS)) };
        if mapping.kind == Kind::Follows && mapping.tool.is_none() {
            check_not_counts(&mapping, types.numbers, options, &first_values)?;
        }
        let order = match options.edges {
            Some(EdgeOrder::Mutual) => Some(EdgeOrder::Mutual),
            given if mapping.needs_order => given,
            _ => Some(EdgeOrder::FollowerFirst),
        };
        let are_undirected =
            || mapping.has(Direction) && first_values(Direction).all(|(it, _)| is_undirected(&it));
        if order.is_none() && !are_undirected() {
            return Err(NO_ORDER.into());
        }

        let posts = PostRules {
            has_our_names: mapping.has_our_names(),
            embeds_originals: mapping.syntax == Syntax::Json
                && mapping.tool.is_some_and(|it| it.embeds_originals),
            has_whole_items: mapping.tool.is_some(),
            has_twitter_zones: mapping.format() == Format::TwitterV1,
        };
        let mut columns = Columns::default();
        plan.cells.iter().for_each(|cell| columns |= cell.node.columns);
        let follows_until =
            options.follows_until.filter(|_| mapping.has(Time) || mapping.format() == Format::Bluesky);
        Ok(Self { mapping, plan, columns, times, posts, order, follows_until })
    }

    /// Whether every row is one follow, and nothing but its two ids matters.
    pub fn has_basic_follows(&self) -> bool {
        self.mapping.kind == Kind::Follows && self.columns.is_within(Columns::of(&[Follower, Followee]))
    }

    /// Whether every row is a post with a list of hashtags, and none of the rarer columns.
    pub fn has_basic_posts(&self) -> bool {
        self.mapping.kind == Kind::Posts && self.columns.is_within(BASIC)
    }

    /// Tells an output which joins its posts need.
    pub fn prepare(&self, output: &mut Output) {
        let is_read = |column| self.mapping.bindings.iter().any(|binding| binding.column == column);
        let is_general_json = self.mapping.syntax == Syntax::Json && self.mapping.tool.is_none();
        output.links.keeps_originals = if is_general_json {
            self.mapping.has(OriginalId)
        } else {
            is_read(OriginalId) && !self.posts.embeds_originals
        };
        output.links.aliasing = is_read(Handle).then(|| match self.mapping.format() {
            Format::Mastodon => Aliasing::Everyone,
            _ => Aliasing::References,
        });
    }

    /// Whether a follow is later than `--follows-until`.
    #[inline(always)]
    pub fn is_too_late(&self, row: &impl Row) -> Parsed<bool> {
        self.follows_until.map_or(Ok(false), |until| Ok(time(row, Time, &self.times)? > until))
    }

    /// Pushes a row whose cells can be read as they stand, as most can. If it returns `false`, the row must be read as
    /// a record, which finds JSON in cells and reports what is wrong with a bad row.
    pub fn try_push(&self, row: &CellRow<'_>, output: &mut Output) -> bool {
        self.push(row, output).inspect_err(|_| output.keep_posts(output.posts.posts.len())).is_ok()
    }

    #[inline(always)]
    fn push(&self, row: &impl Row, output: &mut Output) -> Parsed<()> {
        match self.mapping.kind {
            Kind::Follows if self.is_too_late(row)? => Ok(()),
            Kind::Follows => follow::push(row, self.order, output),
            Kind::Posts => self.posts.push(row, &self.times, output),
            Kind::Users => push_user(row, output),
        }
    }

    /// Pushes the rows of a record that starts at `offset`, and rejects the bad ones.
    pub fn push_record(&self, record: &Record<'_>, offset: usize, output: &mut Output) {
        record.included_users().for_each(|pair| drop(of_pair(pair, output)));
        let rows = record.for_each_row(|row| {
            if let Err(cause) = self.push_record_row(row, output) {
                output.reject(offset + row.offset, cause);
            }
        });
        output.tally.notices += u64::from(rows == 0);
    }

    /// Pushes the one row of a record that was read from a table's cells.
    pub fn push_cells(&self, record: &Record<'_>, output: &mut Output) -> Parsed<()> {
        let mut pushed = Ok(());
        record.for_each_row(|row| pushed = self.push_record_row(row, output));
        pushed
    }

    fn push_record_row(&self, row: &RecordRow<'_>, output: &mut Output) -> Parsed<()> {
        let mut may_repeat = Columns::LISTS;
        may_repeat |= const { Columns::of(&[Notice, Location]) };
        if !row.repeated.is_within(may_repeat) {
            let mut columns = self.mapping.kind.columns().iter().map(|&(column, _)| column);
            if let Some(column) = columns.find(|&it| row.repeated.has(it) && !Columns::LISTS.has(it)) {
                return Err(format!(
                    "{} is a list, where one value should be",
                    self.mapping.kind.our_name(column)
                ));
            }
        }
        self.push(row, output)
    }
}

fn push_user(row: &impl Row, output: &mut Output) -> Parsed<()> {
    let user = user(row, User, output)?;
    // NA is Namibia, or North America.
    let geography =
        Some(row.text(Geography)).filter(|&text| text == b"NA" || !is_missing(text)).unwrap_or_default();
    check_length("geography", geography)?;
    output.users.geographies.push(&cleaned(geography)?);
    output.users.users.push(user);
    Ok(())
}
