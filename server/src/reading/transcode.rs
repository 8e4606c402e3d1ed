//! Between the schema's messages and protobuf's JSON.

use std::{io::Read, sync::LazyLock};

use bytes::Bytes;
use hashlane_proto::{DESCRIPTORS, SERVICE_NAME};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor, SerializeOptions,
    ServiceDescriptor,
};
use tonic::Status;

use super::batch_json;

/// serde's messages quote what they reject, however long it is.
const MAX_CAUSE_CHARS: usize = 200;

static SERVICE: LazyLock<ServiceDescriptor> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(DESCRIPTORS).expect("the build made it");
    pool.get_service_by_name(SERVICE_NAME)
        .expect("the schema has the service")
});

pub(crate) fn method(name: &str) -> MethodDescriptor {
    SERVICE
        .methods()
        .find(|method| method.name() == name)
        .expect("the schema has the call")
}

/// Gives the encoded message. A field has either of its names, and an unknown one is refused.
pub(crate) fn from_json(kind: &MessageDescriptor, json: &[u8]) -> Result<Bytes, Status> {
    let usual = (kind.name() == "HashBatchRequest").then(|| batch_json::from_json(json));
    usual
        .flatten()
        .map_or_else(|| from_any_json(kind, json), Ok)
}

pub(super) fn from_any_json(kind: &MessageDescriptor, json: &[u8]) -> Result<Bytes, Status> {
    let mut text = Vec::with_capacity(json.len());
    hashlane_storage::decode_text(json)
        .read_to_end(&mut text)
        .expect("memory can be read");
    let mut parser = serde_json::Deserializer::from_slice(&text);
    let message = DynamicMessage::deserialize(kind.clone(), &mut parser);
    let message = message.and_then(|message| parser.end().map(|()| message));
    let encoded = message.map(|message| message.encode_to_vec().into());
    encoded.map_err(|error| {
        let cause: String = error.to_string().chars().take(MAX_CAUSE_CHARS).collect();
        Status::invalid_argument(format!(
            "the body is not a {} in JSON: {cause}",
            kind.name()
        ))
    })
}

/// One line, with every field, so that a reader need not know the defaults.
pub(crate) fn to_json(kind: &MessageDescriptor, encoded: Bytes) -> Bytes {
    let message = DynamicMessage::decode(kind.clone(), encoded).expect("the server encoded it");
    let mut line = Vec::new();
    let options = SerializeOptions::new().skip_default_fields(false);
    message
        .serialize_with_options(&mut serde_json::Serializer::new(&mut line), &options)
        .expect("a vector grows");
    line.push(b'\n');
    line.into()
}
