//! Calls in proto3's JSON mapping. Each becomes a gRPC call, whose replies become JSON again.

mod replies;
mod requests;
mod scanner;

use std::sync::Arc;

use bytes::Bytes;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http::{HeaderMap, HeaderValue, Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost_reflect::MethodDescriptor;
use tonic::body::Body;
use tonic::service::Routes;
use tonic::{Code, Status};

use super::error;
use super::headers::{JSON, JSON_LINES, with_type};
use super::limits::INLINE_MESSAGE_BYTES;
use crate::server::grpc::invalid_request;
use crate::server::grpc::transport::{
    AdmittedCall, Charge, Committed, Connection, dispatch, send_whole,
};
use crate::server::jobs::Jobs;
use replies::ReplyWriter;
use requests::{JsonReader, LateError};

/// Fails with the status of a call that has ended before its first reply.
pub(super) async fn call(
    routes: Routes,
    jobs: &Arc<Jobs>,
    connection: &Arc<Connection>,
    method: MethodDescriptor,
    request: Request<Body>,
) -> Result<Response<Body>, Status> {
    let (mut parts, body) = request.into_parts();
    let (call, body) = AdmittedCall::new(connection.clone(), &parts, body)?;
    let length = parts.headers.get(CONTENT_LENGTH).and_then(|it| it.to_str().ok()?.parse().ok());
    translate_headers(&mut parts.headers)?;
    let reader = JsonReader::new(body, length, method.input(), jobs.clone(), connection.clone());
    let (body, late_error) = reader.into_body();

    let response = dispatch(routes, Request::from_parts(parts, body)).await?;
    check_status(response.headers())?;
    let writer = ReplyWriter {
        message_type: method.output(),
        is_committed: response.extensions().get::<Committed>().is_some(),
        jobs: jobs.clone(),
        connection: connection.clone(),
    };
    let lines = call.limit_replies(response.map(|body| writer.into_body(body))).into_body();
    let mut lines = Lines { body: lines, late_error };

    let first = lines.next().await?;
    if method.is_server_streaming() {
        return Ok(with_type(JSON_LINES, lines.into_stream(first)));
    }
    while lines.next().await?.is_some() {}
    drop(lines);
    Ok(send_whole(connection, with_type(JSON, first.unwrap_or_default())))
}

/// The replies of a call, as JSON.
struct Lines {
    body: Body,
    late_error: LateError,
}

impl Lines {
    /// One or more whole lines, or nothing once the call has succeeded.
    async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        match self.body.frame().await.transpose()?.map(Frame::into_data) {
            Some(Ok(lines)) => return Ok(Some(lines)),
            Some(Err(frame)) => check_status(&frame.into_trailers().unwrap_or_default())?,
            None => {}
        }
        self.late_error.get().map_or(Ok(None), |status| Err(status.clone()))
    }

    fn into_stream(mut self, first: Option<Bytes>) -> Body {
        let frames = async_stream::stream! {
            let mut next = Ok(first);
            while let Some(lines) = next.transpose() {
                match lines {
                    Ok(lines) => yield Ok::<_, Status>(Frame::data(lines)),
                    Err(status) => return yield Ok(Frame::data(error::last_line(&status))),
                }
                next = self.next().await;
            }
        };
        Body::new(StreamBody::new(frames))
    }
}

fn check_status(headers: &HeaderMap) -> Result<(), Status> {
    Status::from_header_map(headers).filter(|status| status.code() != Code::Ok).map_or(Ok(()), Err)
}

/// Turns Connect's headers into gRPC's.
fn translate_headers(headers: &mut HeaderMap) -> Result<(), Status> {
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Status::unimplemented("the only content-encoding for JSON is identity"));
    }
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let digits = timeout.to_str().ok().filter(|digits| digits.len() <= 10);
        let Some(millis) = digits.and_then(|digits| digits.parse::<u64>().ok()) else {
            return Err(invalid_request("connect-timeout-ms must be a number of up to 10 digits"));
        };
        // gRPC has room for only 8 digits.
        let timeout = match millis {
            ..100_000_000 => format!("{millis}m"),
            _ => format!("{}S", millis / 1000),
        };
        headers.insert("grpc-timeout", HeaderValue::try_from(timeout).expect("it is ASCII"));
    }
    headers.remove("grpc-accept-encoding");
    Ok(())
}

/// Translates one message, whose memory `charge` covers. A large one goes to a compute thread.
async fn translate<T: Send + 'static>(
    jobs: &Arc<Jobs>,
    charge: Charge,
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    if charge.bytes() <= INLINE_MESSAGE_BYTES {
        return work();
    }
    // The work goes on even if the call is dropped, so it keeps the charge.
    let result = jobs.pool().call(move || (work(), charge).0).await;
    result.map_err(|fault| Status::internal(fault.to_string()))?
}
