//! A request's options, from the query of its URL.

use base64::{Engine, prelude::BASE64_STANDARD};
use hashlane_hashes::Quoted;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};
use tonic::Status;

/// The body and its end stand for the first two, and an upload cannot be suspended here.
const NOT_OPTIONS: [&str; 4] = ["data", "finish", "checkpoint", "suspend"];

/// A misspelt name is refused, since ignoring it would give another algorithm's digest, or skip
/// a check. A list may be repeated, or have commas.
pub(super) fn options(kind: &MessageDescriptor, query: &str) -> Result<DynamicMessage, Status> {
    let fields = || {
        kind.fields()
            .filter(|field| !NOT_OPTIONS.contains(&field.name()))
    };
    let mut options = DynamicMessage::new(kind.clone());
    let mut given = Vec::new();
    for (name, text) in form_urlencoded::parse(query.as_bytes()) {
        let field = fields().find(|field| field.name() == name || field.json_name() == name);
        let Some(field) = field else {
            let names: Vec<_> = fields().map(|field| field.name().to_owned()).collect();
            return Err(Status::invalid_argument(format!(
                "unknown parameter {}; choose {}",
                Quoted(&name),
                names.join(", ")
            )));
        };
        if given.contains(&field.number()) {
            let message = format!("repeated parameter {}; give it once", field.name());
            return Err(Status::invalid_argument(message));
        }
        if field.is_list() {
            let list = options
                .get_field_mut(&field)
                .as_list_mut()
                .expect("it is a list");
            list.extend(text.split(',').map(|item| Value::String(with_pluses(item))));
        } else if !text.is_empty() {
            options.set_field(&field, value(&field, &text)?);
            given.push(field.number());
        }
    }
    Ok(options)
}

fn value(field: &FieldDescriptor, text: &str) -> Result<Value, Status> {
    let (value, expected) = match field.kind() {
        Kind::Bool => (text.parse().ok().map(Value::Bool), "true or false"),
        Kind::Uint32 => (text.parse().ok().map(Value::U32), "a number of 32 bits"),
        Kind::Uint64 => (text.parse().ok().map(Value::U64), "a number"),
        Kind::Bytes => {
            let bytes = BASE64_STANDARD.decode(with_pluses(text)).ok();
            (bytes.map(|bytes| Value::Bytes(bytes.into())), "base64")
        }
        _ => return Ok(Value::String(text.into())),
    };
    value.ok_or_else(|| Status::invalid_argument(format!("{} is not {expected}", field.name())))
}

/// Base64 that was pasted into a query has its plus signs read as spaces.
fn with_pluses(text: &str) -> String {
    text.replace(' ', "+")
}
