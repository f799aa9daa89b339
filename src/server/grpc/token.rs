//! The bearer token.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, anyhow, ensure};
use http::HeaderValue;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const VARIABLE: &str = "SLIDED_TOKEN";

/// A shared secret. It has no `Debug` or `Display`, so that no log can show it.
#[derive(Clone)]
pub(crate) struct Token(String);

impl Token {
    /// Reads the token from `file`, or else from the environment. There is no flag for the token
    /// itself, because `ps` would show it.
    pub fn load(file: Option<&Path>) -> anyhow::Result<Option<Self>> {
        let (text, origin) = match (file, env::var_os(VARIABLE)) {
            (Some(file), _) => {
                let origin = file.display().to_string();
                let text = fs::read_to_string(file);
                (text.with_context(|| format!("cannot read the token in {origin}"))?, origin)
            }
            (None, Some(text)) => (text.to_string_lossy().into_owned(), VARIABLE.to_owned()),
            (None, None) => return Ok(None),
        };
        let token = text.trim_start_matches('\u{feff}').trim();
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the token in {origin} must be one word of printable ASCII"
        );
        Ok(Some(Self(token.to_owned())))
    }

    /// A new token of 256 random bits.
    pub fn random() -> anyhow::Result<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        Ok(Self(hex::encode(bytes)))
    }

    /// The secret itself, for the parent of a private daemon.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// The value of an `authorization` header.
    pub(super) fn header(&self) -> HeaderValue {
        let mut header = HeaderValue::try_from(format!("Bearer {}", self.0)).expect("it is ASCII");
        header.set_sensitive(true);
        header
    }

    /// Whether an `authorization` header carries this token. The comparison takes constant time.
    pub(super) fn matches(&self, header: &str) -> bool {
        let Some((scheme, offered)) = header.split_once(' ') else { return false };
        // All digests have the same length, so timing does not reveal the token's length either.
        let same = Sha256::digest(offered.trim()).ct_eq(&Sha256::digest(&self.0));
        scheme.eq_ignore_ascii_case("bearer") && same.into()
    }
}
