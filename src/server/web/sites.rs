//! Which web sites may call the daemon, and by which names it may be reached.
//!
//! Any page that a user visits can aim requests at loopback. `Origin` shows which page that is. A
//! page can also point its own host name at loopback (DNS rebinding), which shows only in `Host`.

use std::net::IpAddr;
use std::str::FromStr;

use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderValue, Request, Uri};
use tonic::Status;

/// What is allowed beside the daemon's own page, `localhost` and IP addresses.
#[derive(Default)]
pub(crate) struct Sites {
    pub origins: Vec<Origin>,
    pub hosts: Vec<HostName>,
}

/// An origin as a browser writes it, or `*` for all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin(String);

/// A host name without a port, or `*` for all.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HostName(String);

const ANY: &str = "*";

/// The most bytes of a refused header that the error repeats.
const QUOTED_BYTES: usize = 300;

impl Sites {
    /// Refuses a foreign request. Returns its origin if it comes from another site that is allowed.
    pub(super) fn check<B>(
        &self,
        scheme: &str,
        request: &Request<B>,
    ) -> Result<Option<HeaderValue>, Status> {
        let headers = request.headers();
        let host = match request.uri().authority() {
            Some(authority) => Some(authority.as_str().as_bytes()),
            None => headers.get(HOST).map(HeaderValue::as_bytes),
        };
        // Every browser sends a host, so a request without one needs no check.
        if let Some(host) = host.filter(|host| !self.allows_host(host)) {
            return Err(refusal("host", host));
        }
        let Some(origin) = headers.get(ORIGIN) else { return Ok(None) };
        let is_own = match origin.as_bytes() {
            // The policy `no-referrer` can hide our page's origin. No script can set this header.
            b"null" => headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin"),
            origin => host.is_some_and(|host| {
                origin.eq_ignore_ascii_case(&[scheme.as_bytes(), b"://", host].concat())
            }),
        };
        if is_own {
            Ok(None)
        } else if self.allows_every_origin() || self.origins.iter().any(|Origin(it)| it == origin) {
            Ok(Some(origin.clone()))
        } else if origin == "null" {
            Err(Status::permission_denied(
                "a page from a file or a sandbox has no origin that could be allowed; \
                 serve it over HTTP, and give that origin to --allow-origin",
            ))
        } else {
            Err(refusal("origin", origin.as_bytes()))
        }
    }

    pub fn allows_every_origin(&self) -> bool {
        self.origins.iter().any(|Origin(allowed)| allowed == ANY)
    }

    /// The port does not matter, since tunnels and containers change it.
    fn allows_host(&self, host: &[u8]) -> bool {
        let Ok(authority) = Authority::try_from(host) else { return false };
        let name = authority.host().trim_end_matches('.');
        // Nobody can rebind an address, or `localhost`.
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || name.eq_ignore_ascii_case("localhost")
            || self.hosts.iter().any(|HostName(it)| it == ANY || it.eq_ignore_ascii_case(name))
    }
}

fn refusal(header: &str, value: &[u8]) -> Status {
    let value = String::from_utf8_lossy(&value[..value.len().min(QUOTED_BYTES)]);
    Status::permission_denied(format!(
        "the {header} {value:?} is not allowed; to allow it, start the daemon with --allow-{header}"
    ))
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "an origin is a scheme, a host and perhaps a port, such as \
                                https://example.com or http://localhost:3000, or * for all";
        if text == ANY {
            return Ok(Self(ANY.into()));
        }
        let uri: Uri = text.to_ascii_lowercase().parse().or(Err(EXPECTED))?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).ok_or(EXPECTED)?;
        if uri.path() != "/" || text.contains(['?', '#', '@', '*']) {
            return Err(EXPECTED);
        }
        Ok(Self(match (scheme, authority.port_u16()) {
            ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{}", authority.host()),
            _ => format!("{scheme}://{authority}"),
        }))
    }
}

impl FromStr for HostName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.trim_end_matches('.');
        let is_name = name.chars().all(|it| it.is_ascii_alphanumeric() || "-._".contains(it));
        if name == ANY || (is_name && !name.is_empty()) {
            Ok(Self(name.into()))
        } else {
            Err("a host is a name without a scheme or a port, such as example.com, or * for all")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_kept_as_a_browser_writes_it() {
        for (given, kept) in [
            ("HTTPS://Example.com:443/", "https://example.com"),
            ("http://example.com:443", "http://example.com:443"),
            ("http://[::1]:80", "http://[::1]"),
            ("*", "*"),
        ] {
            assert_eq!(given.parse(), Ok(Origin(kept.into())));
        }
        for wrong in ["", "null", "example.com", "http://a/b", "http://*.a", "http://me@a"] {
            assert!(wrong.parse::<Origin>().is_err(), "{wrong}");
        }
    }

    #[test]
    fn a_host_has_no_scheme_and_no_port() {
        assert_eq!("solver.lan.".parse(), Ok(HostName("solver.lan".into())));
        for wrong in ["", "a:80", "http://a", "*.a"] {
            assert!(wrong.parse::<HostName>().is_err(), "{wrong}");
        }
    }
}
