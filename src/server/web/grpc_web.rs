//! Calls in gRPC-Web, which tonic-web translates.

use std::convert::Infallible;
use std::sync::Arc;

use futures::FutureExt;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderValue, Request, Response};
use tonic::body::Body;
use tonic::service::Routes;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};

use crate::server::grpc::transport::{Connection, call_grpc, pace};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Binary,
    Base64,
}

pub(super) async fn call(
    routes: Routes,
    connection: Arc<Connection>,
    encoding: Encoding,
    mut request: Request<Body>,
) -> Response<Body> {
    // tonic-web knows only exact types, and answers text in binary unless `accept` asks for text.
    let content_type = HeaderValue::from_static(match encoding {
        Encoding::Binary => "application/grpc-web",
        Encoding::Base64 => "application/grpc-web-text",
    });
    let headers = request.headers_mut();
    if !headers.get(ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"application/grpc-web")) {
        headers.insert(ACCEPT, content_type.clone());
    }
    headers.insert(CONTENT_TYPE, content_type);

    let grpc = service_fn(move |request| {
        call_grpc(routes.clone(), connection.clone(), request).map(Ok::<_, Infallible>)
    });
    let Ok(response) = GrpcWebLayer::new().layer(grpc).oneshot(request).await;
    // Base64 copies each frame, and the gRPC call takes the dropped original for one that was sent.
    response.map(pace)
}
