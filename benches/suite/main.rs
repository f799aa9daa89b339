//! The benchmark: `cargo bench --bench suite -- --help`.
//!
//! It times the real binary, whole process and on two threads, and checks every answer.

mod batch;
mod boards;
mod chart;
#[cfg(feature = "cluster")]
mod cluster;
mod daemon;
mod huarong;
mod judge;
mod process;
mod proofs;
mod short;

use std::path::{Path, PathBuf};
use std::process::Command;

use clap::{Parser, ValueEnum};

use chart::Chart;

const BINARY: &str = env!("CARGO_BIN_EXE_slided");

/// Measures slided, and prints Markdown tables.
#[derive(Parser)]
struct Suite {
    /// What to measure; everything by default
    sections: Vec<Section>,
    /// A folder of published sets; without it, seeded boards of the same kinds are used
    #[arg(long, env = "SLIDED_TEST_DATA")]
    data: Option<PathBuf>,
    /// A 15-puzzle solver: reads a board a line, blank first in the goal, and prints each length
    #[arg(long, value_name = "COMMAND")]
    peer_15: Option<String>,
    /// The same for 24-puzzles
    #[arg(long, value_name = "COMMAND")]
    peer_24: Option<String>,
    /// Builds one 6-tile table for 5x5
    #[arg(long, value_name = "COMMAND")]
    peer_table: Option<String>,
    /// A solution to the Huarong Dao problem; if several are given, the fastest counts
    #[arg(long, value_name = "COMMAND")]
    peer_judge: Vec<String>,
    /// Where tables are kept between runs
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/tables"))]
    cache_dir: PathBuf,
    /// Use only the first boards of each set of short solutions
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    boards: usize,
    /// Draw the comparisons with peers
    #[arg(long, value_name = "SVG")]
    chart: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Section {
    Fifteen,
    TwentyFour,
    Table,
    Scaling,
    Eighty,
    Cubes,
    Short,
    Large,
    Judge,
    Huarong,
    Daemon,
    #[cfg(feature = "cluster")]
    Cluster,
}

fn main() {
    let (suite, mut chart) = (Suite::parse(), Chart::default());
    let sections =
        if suite.sections.is_empty() { Section::value_variants() } else { &suite.sections };
    for section in sections {
        println!("\n## {section:?}\n");
        match section {
            Section::Fifteen => proofs::fifteen(&suite, &mut chart),
            Section::TwentyFour => proofs::twenty_four(&suite, &mut chart),
            Section::Table => proofs::table(&suite, &mut chart),
            Section::Scaling => proofs::scaling(&suite),
            Section::Eighty => proofs::eighty(&suite),
            Section::Cubes => proofs::cubes(&suite),
            Section::Short => short::within_limits(&suite),
            Section::Large => short::large(&suite),
            Section::Judge => judge::run(&suite, &mut chart),
            Section::Huarong => huarong::run(Path::new(BINARY)),
            Section::Daemon => daemon::run(Path::new(BINARY)),
            #[cfg(feature = "cluster")]
            Section::Cluster => cluster::run(Path::new(BINARY)),
        }
    }
    if let Some(path) = &suite.chart {
        std::fs::write(path, chart.svg()).unwrap();
    }
}

/// The binary, on two threads and 8 GiB, whatever the environment says.
fn slided(cache: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(BINARY);
    command.env_clear().env("SLIDED_THREADS", "2").env("SLIDED_MEMORY", "8GiB");
    command.env("SLIDED_CACHE_DIR", cache).args(arguments);
    command
}

/// A peer's command line, split at spaces: a shell would add to its time.
fn peer(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().expect("a peer's command"));
    command.args(words);
    command
}
