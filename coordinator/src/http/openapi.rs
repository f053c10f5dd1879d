//! The OpenAPI description, made from the table of endpoints and the .proto files, so that it cannot fall behind.

use axum::http::Method;
use groundswell_core::{Error, Result};
use groundswell_proto::VERSION;
use prost_reflect::{FieldDescriptor, FileDescriptor, Kind, MessageDescriptor};
use serde_json::{Map, Value, json};

use super::endpoints::Endpoint;
use crate::json::DESCRIPTORS;

type Schemas = Map<String, Value>;

pub(super) fn describe(endpoints: &[Endpoint]) -> Result<Value> {
    let text = json!({ "type": "string" });
    let failure = json!({ "type": "object", "properties": { "code": text, "message": text } });
    let (mut paths, mut schemas) = (json!({}), Schemas::from_iter([("Failure".into(), failure)]));
    for endpoint in endpoints {
        paths[endpoint.path][endpoint.method.as_str().to_lowercase()] = operation(endpoint, &mut schemas)?;
    }
    Ok(json!({
        "openapi": "3.1.0",
        "info": { "title": "Groundswell", "version": VERSION },
        "security": [{ "token": [] }, {}],
        "paths": paths,
        "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    }))
}

fn operation(Endpoint { method, path, call, .. }: &Endpoint, schemas: &mut Schemas) -> Result<Value> {
    let services = DESCRIPTORS.services();
    let found = services.flat_map(|service| Vec::from_iter(service.methods())).find(|it| it.name() == *call);
    let found = found.ok_or_else(|| Error::Internal(format!("the API has no call {call}")))?;
    let (mut parameters, mut in_body, mut takes_file) = (Vec::new(), Map::new(), false);
    for field in found.input().fields() {
        let (is_in_path, schema) =
            (path.contains(&format!("{{{}}}", field.name())), field_schema(&field, schemas));
        if is_in_path || method == Method::GET {
            let place = if is_in_path { "path" } else { "query" };
            parameters
                .push(json!({ "name": field.name(), "in": place, "required": is_in_path, "schema": schema }));
        } else {
            takes_file |= field.kind() == Kind::Bytes;
            in_body.insert(field.name().into(), schema);
        }
    }
    let answer = json!({ "schema": message_schema(&found.output(), schemas) });
    let (media, meaning) = match found.is_server_streaming() {
        true => {
            ("text/event-stream", "Events named `alert`, with this as their data and its number as their id.")
        }
        false => ("application/json", "The answer."),
    };
    let mut operation = json!({
        "operationId": call,
        "description": comment(&found.parent_file(), found.path()),
        "parameters": parameters,
        "responses": {
            "200": { "description": meaning, "content": { media: answer } },
            "default": { "description": "A failure.", "content": { "application/json": { "schema": reference("Failure") } } },
        },
    });
    if !in_body.is_empty() {
        let content = match takes_file {
            true => {
                json!({ "application/octet-stream": { "schema": { "type": "string", "format": "binary" } } })
            }
            false => json!({ "application/json": { "schema": { "type": "object", "properties": in_body } } }),
        };
        operation["requestBody"] = json!({ "required": true, "content": content });
    }
    Ok(operation)
}

/// A reference to a message, which is added to `schemas` with all that it holds.
fn message_schema(message: &MessageDescriptor, schemas: &mut Schemas) -> Value {
    match message.full_name() {
        "google.protobuf.Timestamp" => return json!({ "type": "string", "format": "date-time" }),
        "google.protobuf.Duration" => return json!({ "type": "string", "examples": ["3600s"] }),
        _ => {}
    }
    if !schemas.contains_key(message.name()) {
        schemas.insert(message.name().into(), Value::Null);
        let properties =
            Map::from_iter(message.fields().map(|it| (it.name().into(), field_schema(&it, schemas))));
        let required = Vec::from_iter(
            message.fields().filter(|it| !it.supports_presence()).map(|it| it.name().to_owned()),
        );
        let description = comment(&message.parent_file(), message.path());
        schemas[message.name()] = json!({ "type": "object", "description": description, "properties": properties, "required": required });
    }
    reference(message.name())
}

fn field_schema(field: &FieldDescriptor, schemas: &mut Schemas) -> Value {
    let item = match field.kind() {
        Kind::Message(message) => message_schema(&message, schemas),
        Kind::Enum(choices) => {
            json!({ "type": "string", "enum": Vec::from_iter(choices.values().map(|it| it.name().to_owned())) })
        }
        Kind::Double | Kind::Float => json!({ "type": "number" }),
        Kind::Bool => json!({ "type": "boolean" }),
        Kind::String | Kind::Bytes => json!({ "type": "string" }),
        _ => json!({ "type": "integer" }),
    };
    let mut schema = if field.is_list() { json!({ "type": "array", "items": item }) } else { item };
    schema["description"] = comment(&field.parent_file(), field.path()).into();
    schema
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

/// The comment above something in a .proto file.
fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let mut places = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let text = places.find(|place| place.path == path).map_or("", |place| place.leading_comments());
    Vec::from_iter(text.split_whitespace()).join(" ")
}
