//! Notes for flags that have no effect beside the other flags of a command.

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::console::say;

const LIMITS: &[&str] = &["time_limit", "node_limit"];
const RESOURCES: &[&str] = &["threads", "memory", "cache_dir", "cache_limit"];
const PUBLIC_SETTINGS: &[&str] = &[
    "listen",
    "data_dir",
    "retention",
    "tls_cert",
    "tls_key",
    "token_file",
    "allow_origin",
    "allow_host",
    "metrics_listen",
];

/// Only typed flags get a note, since a variable in the environment is meant for many commands.
pub(super) fn note(command: &str, matches: &ArgMatches) {
    let source = |id: &str| match matches.try_contains_id(id) {
        Ok(true) => matches.value_source(id),
        _ => None,
    };
    let has = |id: &str| match matches.try_get_one::<bool>(id) {
        Ok(switch) => switch == Some(&true),
        Err(_) => source(id).is_some(),
    };
    let (solves, is_remote) = (command == "solve", has("server"));
    let prints_no_moves = solves && has("batch") && !has("json") && !has("detach");
    let uses_no_search =
        command == "scramble" && !has("distance") && !has("input") && !has("unique");
    let builds_no_tables = matches!(command, "tables list" | "tables clear");
    let is_local = command != "serve" && !is_remote;

    let rules: [(bool, &[&str], &str); 10] = [
        (is_remote, RESOURCES, "with --server: the daemon has its own"),
        (is_local, &["tls_ca", "token_file"], "without --server"),
        (solves && !is_remote, &["priority", "label"], "without --server"),
        (solves && has("detach"), &["move_style", "states"], "with --detach; see `jobs watch`"),
        (prints_no_moves, &["move_style", "states"], "in a batch, unless you add --json"),
        (has("replay_only"), LIMITS, "with --replay-only"),
        (uses_no_search, LIMITS, "without --distance"),
        (command == "hint" && has("json"), &["move_style"], "with --json"),
        (has("private"), PUBLIC_SETTINGS, "with --private"),
        (builds_no_tables, &["threads", "memory", "cache_limit"], "here"),
    ];
    for (applies, flags, when) in rules {
        for flag in flags {
            if applies && source(flag) == Some(ValueSource::CommandLine) {
                say!("note: --{} has no effect {when}", flag.replace('_', "-"));
            }
        }
    }
}
