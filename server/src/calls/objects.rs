//! `HashObjects`.

use hashlane_proto::{replies::ObjectReplies, v1::HashObjectsRequest};
use hashlane_types::Objects;
use tonic::Status;

use super::source_job::AdmittedJob;
use crate::{
    admission::call::Call,
    reading::Reader,
    replying::{grpc::frame, pages::Replies, status::from_engine},
};

pub(super) async fn hash_objects(
    call: &Call,
    reader: Reader,
    replies: &Replies,
) -> Result<(), Status> {
    let fields: HashObjectsRequest = reader.only_list(Objects::MAX_PATHS).await?;
    let request = fields.request().map_err(from_engine)?;
    let objects = fields.into_objects().map_err(from_engine)?;
    let on_wire = ObjectReplies::new(&request, &objects);
    let mut running = AdmittedJob::start(call, request, objects).await?;
    while let Some(page) = running.next_page().await? {
        replies.send(call, frame(&on_wire.page(page))).await?;
    }
    let last = on_wire.last(running.job.summary(), running.job.read_bytes());
    replies.send(call, frame(&last)).await
}
