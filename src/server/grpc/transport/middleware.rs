//! Admits each call, and wraps its request and its replies.

use std::sync::Arc;

use http::request::Parts;
use http::{Request, Response};
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::ServiceExt;

use super::call_memory::CallMemory;
use super::connections::{Connection, OpenCall};
use super::headers::grpc_timeout;
use super::limits::DEADLINE_GRACE;
use super::replies::limit_replies;
use super::request_body::RequestBody;
use super::requests::RequestReader;
use crate::server::grpc::error::Error;

/// A call that has been given its memory. It keeps its connection busy.
pub(crate) struct AdmittedCall {
    memory: Arc<CallMemory>,
    is_request_stream: bool,
    open: OpenCall,
}

impl AdmittedCall {
    pub fn new(
        connection: Arc<Connection>,
        request: &Parts,
        body: Body,
    ) -> Result<(Self, RequestBody), Status> {
        let memory = CallMemory::admit(connection, &request.headers)?;
        let body = RequestBody::new(request.uri.path(), body, memory.clone());
        let open = memory.connection.open_call(body.is_stream());
        Ok((Self { memory, is_request_stream: body.is_stream(), open }, body))
    }

    /// Charges the replies to this call, and sends them no faster than the client reads.
    pub fn limit_replies(self, response: Response<Body>) -> Response<Body> {
        limit_replies(response, self.memory, self.is_request_stream, self.open)
    }
}

/// Serves a gRPC call within the memory of its connection.
pub(crate) async fn call_grpc(
    routes: Routes,
    connection: Arc<Connection>,
    request: Request<Body>,
) -> Response<Body> {
    let (mut parts, body) = request.into_parts();
    let (call, body) = match AdmittedCall::new(connection, &parts, body) {
        Ok(admitted) => admitted,
        Err(status) => return status.into_http(),
    };
    let body = RequestReader::new(&mut parts, body).into_body();
    match dispatch(routes, Request::from_parts(parts, body)).await {
        Ok(response) => call.limit_replies(response),
        Err(status) => status.into_http(),
    }
}

/// Calls the service. A handler enforces the deadline only once its request has arrived, so this
/// enforces it until then.
pub(crate) async fn dispatch(
    routes: Routes,
    request: Request<Body>,
) -> Result<Response<Body>, Status> {
    let (limit, call) = (grpc_timeout(request.headers()), routes.oneshot(request));
    let Ok(response) = match limit {
        Some(limit) => {
            timeout(limit + DEADLINE_GRACE, call).await.or(Err(Error::DeadlinePassed))?
        }
        None => call.await,
    };
    Ok(response)
}
