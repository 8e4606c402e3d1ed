//! The server that anyone would write in an afternoon: tonic as it comes, and `ring` for each call.

use anyhow::Result;
use bytes::Bytes;
use hashlane_proto::v1::*;
use ring::digest::{Context, SHA512_256, digest};
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};

use crate::generated::{HashService, HashServiceServer, description};

/// Prints its address, and serves until it is killed.
#[tokio::main]
pub async fn serve() -> Result<()> {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    println!("{}", incoming.local_addr()?);
    Ok(Server::builder()
        .serve_with_incoming(HashServiceServer::new(PlainService), incoming)
        .await?)
}

struct PlainService;

#[tonic::async_trait]
impl HashService for PlainService {
    async fn hash(&self, request: Request<HashRequest>) -> Result<Response<HashResponse>, Status> {
        let digest = Bytes::copy_from_slice(digest(&SHA512_256, &request.get_ref().data).as_ref());
        Ok(Response::new(HashResponse {
            digest,
            ..Default::default()
        }))
    }

    async fn hash_stream(
        &self,
        request: Request<Streaming<HashStreamRequest>>,
    ) -> Result<Response<HashStreamResponse>, Status> {
        let mut requests = request.into_inner();
        let mut context = Context::new(&SHA512_256);
        while let Some(request) = requests.message().await? {
            context.update(&request.data);
        }
        let digest = Bytes::copy_from_slice(context.finish().as_ref());
        Ok(Response::new(HashStreamResponse {
            digest,
            ..Default::default()
        }))
    }

    async fn describe(
        &self,
        _: Request<DescribeRequest>,
    ) -> Result<Response<DescribeResponse>, Status> {
        Ok(Response::new(description()))
    }
}
