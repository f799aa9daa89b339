//! Admits each call, and wraps its request and its replies.

use std::convert::Infallible;
use std::sync::Arc;

use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;
use tower::{Service, ServiceExt};

use super::call_memory::CallMemory;
use super::connections::Connection;
use super::replies::limit_replies;
use super::requests::RequestReader;

/// Serves `routes` to the connections of a [`Listener`](super::Listener), within their memory.
pub(crate) fn limit_calls(
    routes: Routes,
) -> impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send> + Clone
{
    let routes = routes.prepare();
    tower::service_fn(move |request| call(routes.clone(), request))
}

async fn call(routes: Routes, mut request: Request<Body>) -> Result<Response<Body>, Infallible> {
    let connection: Arc<Connection> = request.extensions_mut().remove().expect("tonic adds it");
    let (mut parts, body) = request.into_parts();
    let memory = match CallMemory::admit(connection, &parts.headers) {
        Ok(memory) => memory,
        Err(error) => return Ok(Status::from(error).into_http()),
    };
    let reader = RequestReader::new(&mut parts, body, memory.clone());
    let is_request_stream = reader.is_stream();
    let call = memory.connection.open_call(is_request_stream);
    let response = routes.oneshot(Request::from_parts(parts, reader.into_body())).await?;
    Ok(limit_replies(response, memory, is_request_stream, call))
}
