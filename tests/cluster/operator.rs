//! A broker's operator, who signs accounts and their users.

use data_encoding::BASE64URL_NOPAD;
use nkeys::KeyPair;
use serde_json::{Value, json};

/// The configuration of a broker that admits only the users of `account`.
pub fn broker_config(account: &KeyPair) -> String {
    let (operator, system) = (KeyPair::new_operator(), KeyPair::new_account());
    let limits = json!({
        "subs": -1, "data": -1, "payload": -1, "conn": -1, "wildcards": true,
        "mem_storage": -1, "disk_storage": -1, "streams": -1, "consumer": -1,
    });
    let config = json!({
        "operator": token(&operator, &operator, json!({"type": "operator"})),
        "system_account": system.public_key(),
        "resolver": "MEMORY",
        "resolver_preload": {
            system.public_key(): token(&operator, &system, json!({"type": "account"})),
            account.public_key(): token(&operator, account, json!({"type": "account", "limits": limits})),
        },
    });
    format!("{config:#}")
}

/// The `.creds` file of a new user of `account`.
pub fn credentials(account: &KeyPair) -> String {
    let user = KeyPair::new_user();
    let jwt = token(account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n\n");
    block("NATS USER JWT", jwt) + &block("USER NKEY SEED", user.seed().unwrap())
}

fn token(issuer: &KeyPair, subject: &KeyPair, mut grant: Value) -> String {
    grant["version"] = 2.into();
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": grant});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let signed = parts.map(|part| BASE64URL_NOPAD.encode(part.to_string().as_bytes())).join(".");
    format!("{signed}.{}", BASE64URL_NOPAD.encode(&issuer.sign(signed.as_bytes()).unwrap()))
}
