//! The fields of a Parquet file, and their types.

use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, SchemaDescriptor};
use percent_encoding::percent_decode_str;

use crate::fields::{Column, Field, Mapping, Plan};
use crate::table::ColumnTypes;
use crate::values::time::DAY;
use crate::values::{Parsed, shown};

/// The field of each leaf: `user.id` for a field of a struct, and the list's own name for its items.
pub(super) fn fields(schema: &SchemaDescriptor) -> Vec<Field> {
    let field = |column: &ColumnDescPtr| {
        let is_list_wrapper = |part: &str| {
            column.max_rep_level() > 0
                && matches!(part, "list" | "bag" | "array" | "element" | "item" | "array_element")
        };
        let parts = column.path().parts().iter().enumerate();
        let parts = parts.filter(|(depth, part)| *depth == 0 || !is_list_wrapper(part));
        Field::named(&Vec::from_iter(parts.map(|(_, part)| &**part)).join("."))
    };
    schema.columns().iter().map(field).collect()
}

/// Adds a field for each folder such as `lang=en` in a file's path, and returns their values.
pub(super) fn add_partitions(path: &str, fields: &mut Vec<Field>) -> Vec<Vec<u8>> {
    let mut values = Vec::new();
    for (key, value) in path.rsplit(['/', '\\']).skip(1).filter_map(|folder| folder.split_once('=')) {
        let partition = Field::named(key);
        if !fields.iter().any(|field| field.has_name_of(&partition)) {
            fields.push(partition);
            values.push(percent_decode_str(&value.replace("__HIVE_DEFAULT_PARTITION__", "")).collect());
        }
    }
    values
}

/// The types of the columns that are read. Fails if a type cannot hold its column.
pub(super) fn column_types(schema: &SchemaDescriptor, mapping: &Mapping) -> Parsed<ColumnTypes> {
    use Column::*;
    let mut types = ColumnTypes::default();
    for cell in Plan::new(mapping).cells.iter().filter(|cell| cell.index < schema.num_columns()) {
        let (leaf, read_as) = (schema.column(cell.index), cell.node.columns);
        let name = shown(mapping.fields[cell.index].name().as_bytes());
        if leaf.physical_type() == Type::FIXED_LEN_BYTE_ARRAY && !is_decimal(&leaf) && !is_uuid(&leaf) {
            return Err(format!("the column {name} holds raw bytes; cast it to text or to a number"));
        }
        let is_whole_list = leaf.max_rep_level() > 0 && cell.condition.is_none() && !cell.node.has_indices;
        if is_whole_list && read_as.has_any(&[Follower, Followee, Time, User, RepostOf, Geography]) {
            return Err(format!("the column {name} holds lists; explode it to a row for each value"));
        }
        if time_scale(&leaf).is_some() {
            types.times |= read_as;
        }
        if matches!(leaf.physical_type(), Type::INT32 | Type::INT64) {
            types.numbers |= read_as;
        }
    }
    Ok(types)
}

pub(super) fn is_decimal(column: &ColumnDescriptor) -> bool {
    column.converted_type() == ConvertedType::DECIMAL
}

fn is_uuid(column: &ColumnDescriptor) -> bool {
    matches!(column.logical_type_ref(), Some(LogicalType::Uuid))
}

/// What a column's integers are multiplied and divided by to give microseconds, if they are times.
pub(super) fn time_scale(column: &ColumnDescriptor) -> Option<(i64, i64)> {
    match (column.logical_type_ref(), column.converted_type()) {
        (Some(LogicalType::Timestamp(time)), _) => Some(unit_scale(&time.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Some((1_000, 1)),
        (_, ConvertedType::TIMESTAMP_MICROS) => Some((1, 1)),
        (_, ConvertedType::DATE) => Some((DAY, 1)),
        _ => (column.physical_type() == Type::INT96).then_some((1, 1)),
    }
}

pub(super) fn unit_scale(unit: &TimeUnit) -> (i64, i64) {
    match unit {
        TimeUnit::MILLIS => (1_000, 1),
        TimeUnit::MICROS => (1, 1),
        TimeUnit::NANOS => (1, 1_000),
    }
}
