//! The public API's messages in Protobuf's JSON form: every field, named as in the .proto files, and plain numbers.

use std::sync::LazyLock;

use groundswell_core::{Error, Result};
use groundswell_proto::v1;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::Value;

use crate::blocking::bug;

pub(crate) static DESCRIPTORS: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(v1::DESCRIPTORS).expect("the build compiled them"));

/// A message of the public API as JSON. `name` is its type, such as "Job".
pub fn to_json(name: &str, message: &impl Message) -> Result<Value> {
    let message = DynamicMessage::decode(descriptor(name)?, &message.encode_to_vec()[..]).map_err(bug)?;
    let options = SerializeOptions::new()
        .use_proto_field_name(true)
        .skip_default_fields(false)
        .stringify_64_bit_integers(false);
    message.serialize_with_options(serde_json::value::Serializer, &options).map_err(bug)
}

/// A message of the public API from the JSON that a caller sent.
pub(crate) fn from_json<T: Message + Default>(name: &str, json: Value) -> Result<T> {
    let message = DynamicMessage::deserialize(descriptor(name)?, json);
    message
        .map_err(|error| Error::BadInput(format!("the request is wrong: {error}")))?
        .transcode_to()
        .map_err(bug)
}

pub(crate) fn descriptor(name: &str) -> Result<MessageDescriptor> {
    DESCRIPTORS.get_message_by_name(&format!("groundswell.v1.{name}")).ok_or_else(|| bug(name))
}
