//! The value of `--nats`: the URLs of one broker's nodes, and the secrets in them.

use anyhow::{Context, ensure};
use async_nats::ServerAddr;
use itertools::Itertools;

pub(super) struct BrokerAddresses {
    /// Without the secrets, so that no log can show them.
    pub urls: Vec<String>,
    /// A user and a password, or a token and none. It serves for every node.
    pub login: Option<(String, Option<String>)>,
}

impl BrokerAddresses {
    /// Reads URLs that are separated by commas. No error quotes them, since they may hold secrets.
    pub fn parse(list: &str) -> anyhow::Result<Self> {
        const EXPECTED: &str =
            "--nats is not a URL such as nats://host:4222, or a list with commas";
        let (mut urls, mut logins) = (Vec::new(), Vec::new());
        for url in split(list).map(str::trim).filter(|url| !url.is_empty()) {
            let address: ServerAddr = url.parse().context(EXPECTED)?;
            let password = address.password().map(unescaped);
            logins.extend(address.username().map(|user| (unescaped(user), password)));
            let mut bare = address.into_inner();
            _ = (bare.set_username(""), bare.set_password(None));
            urls.push(bare.to_string());
        }
        ensure!(!urls.is_empty(), EXPECTED);
        ensure!(logins.iter().all_equal(), "the URLs in --nats have different credentials");
        Ok(Self { urls, login: logins.pop() })
    }
}

/// Splits at commas, except at those in a password: there, an `@` follows before any `://`.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let is_in_password =
        |at: usize| list[at..].split("://").next().is_some_and(|it| it.contains('@'));
    let commas = list.match_indices(',').map(|(at, _)| at).filter(move |&at| !is_in_password(at));
    let cuts = itertools::chain!([0], commas, [list.len()]);
    cuts.tuple_windows().map(|(start, end)| list[start..end].trim_start_matches(','))
}

/// Undoes a URL's `%40`.
fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_read_as_people_type_them() {
        let both = ["nats://a:1", "nats://b:2"];
        for list in ["nats://a:1,nats://b:2", " nats://a:1, nats://b:2,", "a:1,b:2"] {
            let BrokerAddresses { urls, login } = BrokerAddresses::parse(list).unwrap();
            assert_eq!((urls, login), (both.map(String::from).to_vec(), None), "{list}");
        }
        for list in ["nats://me:x,y%40@a:1,b:2", "nats://me:x,y%40@a:1,nats://me:x,y%40@b:2"] {
            let BrokerAddresses { urls, login } = BrokerAddresses::parse(list).unwrap();
            assert_eq!(urls, both, "{list}");
            assert_eq!(login, Some(("me".into(), Some("x,y@".into()))), "{list}");
        }
        for list in ["", " , ", "a:1,http://b", "nats://me:sesame@a,nats://you:sesame@b"] {
            let error = format!("{:#}", BrokerAddresses::parse(list).err().expect(list));
            assert!(error.contains("--nats") && !error.contains("sesame"), "{error}");
        }
    }
}
