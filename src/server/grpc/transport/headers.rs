//! What the headers of a request say about its protocol and its deadline.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderMap, Request, Version};

/// The content type without its parameters, or nothing if there is none.
pub(crate) fn media_type(headers: &HeaderMap) -> &str {
    let value = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    value.and_then(|value| value.split(';').next()).unwrap_or_default().trim()
}

/// No foreign page can send this. Browsers speak HTTP/2 only over TLS, where the certificate stops
/// rebinding, and they ask in a preflight request before they send this type to another site.
pub(crate) fn is_plain_grpc<B>(request: &Request<B>) -> bool {
    let subtype = media_type(request.headers()).strip_prefix("application/grpc");
    request.version() == Version::HTTP_2
        && subtype.is_some_and(|subtype| subtype.is_empty() || subtype.starts_with('+'))
}

/// Parses the `grpc-timeout` header. tonic's own parser is private.
pub(crate) fn grpc_timeout(headers: &HeaderMap) -> Option<Duration> {
    let header = headers.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
