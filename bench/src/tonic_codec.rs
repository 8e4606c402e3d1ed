//! Our engine, HTTP/2 settings and single network thread, behind tonic's codec. It has no limits
//! or metrics, so whatever the real server gains over it comes from its own framing.

use std::{num::NonZeroUsize, sync::Arc};

use anyhow::Result;
use bytes::Bytes;
use hashlane_cpu::CpuBackend;
use hashlane_engine::{Config, Engine};
use hashlane_hashes::Algorithm;
use hashlane_proto::v1::*;
use tonic::{
    Request, Response, Status, Streaming,
    transport::{Server, server::TcpIncoming},
};

use crate::generated::{HashService, HashServiceServer, description};

/// As in `server/src/admission/limits.rs`.
const FRAME_BYTES: u32 = 272 * 1024;

/// Prints its address, and serves until it is killed.
#[tokio::main(flavor = "current_thread")]
pub async fn serve() -> Result<()> {
    let mut config = Config::new(vec![Arc::new(CpuBackend::new("auto")?)]);
    config.workers = NonZeroUsize::new(2).expect("it is not zero");
    let service = HashServiceServer::new(WithEngine(Engine::start(config)?));
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
    println!("{}", incoming.local_addr()?);
    let server = Server::builder()
        .max_frame_size(FRAME_BYTES)
        .initial_stream_window_size(2 * FRAME_BYTES)
        .initial_connection_window_size(1 << 30);
    Ok(server.serve_with_incoming(service, incoming).await?)
}

fn failed(error: hashlane_engine::Error) -> Status {
    Status::internal(error.to_string())
}

struct WithEngine(Engine);

#[tonic::async_trait]
impl HashService for WithEngine {
    /// The load generator tries it first.
    async fn hash(&self, request: Request<HashRequest>) -> Result<Response<HashResponse>, Status> {
        let hashed = self
            .0
            .hash(Algorithm::default(), "", request.into_inner().data);
        let digest = Bytes::copy_from_slice(&hashed.await.map_err(failed)?.digest);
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
        let mut stream = self.0.open(Algorithm::default(), "").map_err(failed)?;
        while let Some(request) = requests.message().await? {
            stream.write([request.data]).await.map_err(failed)?;
        }
        let digest = Bytes::copy_from_slice(&stream.finish().await.map_err(failed)?.digest);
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
