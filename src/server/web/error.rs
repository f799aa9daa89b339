//! Errors in the form of the Connect protocol.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use bytes::Bytes;
use http::{Response, StatusCode};
use prost::Message;
use prost_reflect::DynamicMessage;
use serde::Serialize;
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::headers::{JSON, with_type};
use super::schema;

/// A struct keeps the message before the details, where a person sees it.
#[derive(Serialize)]
struct ConnectError<'a> {
    code: &'static str,
    message: &'a str,
    details: Vec<Value>,
}

/// The response to a failed call. Its HTTP status follows from the code.
pub(super) fn response(status: &Status) -> Response<Bytes> {
    let http_status = StatusCode::from_u16(name_and_http_status(status.code()).1);
    refusal(http_status.expect("it has three digits"), status)
}

/// The response to a request that is no call, for which HTTP has a status of its own.
pub(super) fn refusal(http_status: StatusCode, status: &Status) -> Response<Bytes> {
    let mut response = with_type(JSON, format!("{}\n", object(status)).into());
    *response.status_mut() = http_status;
    response
}

/// The line that ends a failed stream.
pub(super) fn last_line(status: &Status) -> Bytes {
    format!("{{\"error\":{}}}\n", object(status)).into()
}

fn object(status: &Status) -> String {
    let details = tonic_types::pb::Status::decode(status.details()).unwrap_or_default().details;
    let error = ConnectError {
        code: name_and_http_status(status.code()).0,
        message: status.message(),
        details: details.iter().map(detail).collect(),
    };
    serde_json::to_string(&error).expect("all its keys are strings")
}

/// `debug` repeats `value` in JSON, for clients that have no protobuf library.
fn detail(detail: &prost_types::Any) -> Value {
    let name = detail.type_url.rsplit('/').next().unwrap_or_default();
    let mut object = json!({ "type": name, "value": BASE64_STANDARD_NO_PAD.encode(&detail.value) });
    if let Some(descriptor) = schema::message(name)
        && let Ok(message) = DynamicMessage::decode(descriptor, &*detail.value)
        && let Ok(debug) = serde_json::to_value(message)
    {
        object["debug"] = debug;
    }
    object
}

fn name_and_http_status(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    }
}
