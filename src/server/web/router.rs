//! Sends each request to gRPC, gRPC-Web, JSON or the page.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{ALLOW, CONTENT_LENGTH};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use tonic::Status;
use tonic::body::Body;
use tonic::service::Routes;

use super::grpc_web::{self, Encoding};
use super::headers::{self, JSON, JSON_LINES};
use super::sites::Sites;
use super::{assets, error, json, schema};
use crate::server::grpc::transport::{
    Connection, Handler, call_grpc, is_plain_grpc, media_type, send_whole,
};
use crate::server::jobs::Jobs;

pub(crate) struct Router {
    /// The gRPC services, which answer the calls of every protocol.
    pub routes: Routes,
    /// Its threads translate large JSON messages.
    pub jobs: Arc<Jobs>,
    pub sites: Sites,
    /// `http` or `https`
    pub scheme: &'static str,
}

impl Handler for Router {
    async fn respond(
        self: Arc<Self>,
        connection: Arc<Connection>,
        request: Request<Body>,
    ) -> Response<Body> {
        if is_plain_grpc(&request) {
            return call_grpc(self.routes.clone(), connection, request).await;
        }
        // Boxed, so that gRPC calls do not carry the state of the other protocols.
        Box::pin(self.respond_to_web(connection, request)).await
    }
}

impl Router {
    async fn respond_to_web(
        &self,
        connection: Arc<Connection>,
        request: Request<Body>,
    ) -> Response<Body> {
        let (mut response, other_site) = match self.sites.check(self.scheme, &request) {
            Ok(other_site) => (self.route(connection, request).await, other_site),
            Err(status) => (send_whole(&connection, error::response(&status)), None),
        };
        headers::protect(response.headers_mut(), other_site);
        response
    }

    async fn route(&self, connection: Arc<Connection>, request: Request<Body>) -> Response<Body> {
        let response = match *request.method() {
            Method::POST => return self.post(connection, request).await,
            Method::GET => get(request.uri().path()),
            Method::HEAD => without_body(get(request.uri().path())),
            Method::OPTIONS => headers::preflight(request.headers()),
            _ => wrong_method("GET, HEAD, POST, OPTIONS"),
        };
        send_whole(&connection, response)
    }

    async fn post(&self, connection: Arc<Connection>, request: Request<Body>) -> Response<Body> {
        let routes = self.routes.clone();
        let refusal = match &*media_type(request.headers()).to_ascii_lowercase() {
            "application/grpc-web" | "application/grpc-web+proto" => {
                return grpc_web::call(routes, connection, Encoding::Binary, request).await;
            }
            "application/grpc-web-text" | "application/grpc-web-text+proto" => {
                return grpc_web::call(routes, connection, Encoding::Base64, request).await;
            }
            JSON | JSON_LINES => match schema::method(request.uri().path()) {
                Some(method) => {
                    match json::call(routes, &self.jobs, &connection, method, request).await {
                        Ok(response) => return response,
                        Err(status) => error::response(&status),
                    }
                }
                None => unknown_method(),
            },
            _ => wrong_content_type(),
        };
        send_whole(&connection, refusal)
    }
}

fn get(path: &str) -> Response<Bytes> {
    assets::get(path).unwrap_or_else(|| match schema::method(path) {
        Some(_) => wrong_method("POST"),
        None => error::response(&Status::not_found("there is no such file; the page is at /")),
    })
}

fn without_body(mut response: Response<Bytes>) -> Response<Bytes> {
    let length = std::mem::take(response.body_mut()).len();
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    response
}

fn wrong_method(allowed: &'static str) -> Response<Bytes> {
    let status = Status::unimplemented("a call is a POST, with `content-type: application/json`");
    let mut response = error::refusal(StatusCode::METHOD_NOT_ALLOWED, &status);
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(allowed));
    response
}

fn unknown_method() -> Response<Bytes> {
    let message = "there is no such method; a path looks like /slided.v1.SolverService/Hint";
    error::refusal(StatusCode::NOT_FOUND, &Status::unimplemented(message))
}

fn wrong_content_type() -> Response<Bytes> {
    const ACCEPTED: &str = "application/json, application/grpc-web, application/grpc-web-text";
    let status = Status::invalid_argument(
        "a call needs the content type of JSON or gRPC-Web, or that of gRPC over HTTP/2; \
         with curl, add -H 'content-type: application/json'",
    );
    let mut response = error::refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, &status);
    response.headers_mut().insert("accept-post", HeaderValue::from_static(ACCEPTED));
    response
}
