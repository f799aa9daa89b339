//! The files of the web page, which are part of the binary.

use bytes::Bytes;
use http::Response;
use include_dir::{Dir, include_dir};
use percent_encoding::percent_decode_str;

use super::headers::{JSON, with_type};

/// `build.rs` has the crate rebuilt when anything in this folder changes.
static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/server/web/page");

/// The file at the path of a URL.
pub(super) fn get(path: &str) -> Option<Response<Bytes>> {
    let name = percent_decode_str(path.strip_prefix('/')?).decode_utf8().ok()?;
    let name = if name.is_empty() { "index.html" } else { &name };
    Some(with_type(content_type(name), Bytes::from_static(PAGE.get_file(name)?.contents())))
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("json") => JSON,
        _ => "application/octet-stream",
    }
}
