//! The benchmark: `cargo bench --bench suite -- --help`.
//!
//! It times the real binary on two threads, from its start to its exit, and checks every answer.

mod args;
mod batch;
mod blocks;
mod boards;
mod chart;
#[cfg(feature = "cluster")]
mod cluster;
mod daemon;
mod http;
mod huarong;
mod judge;
mod load;
mod process;
mod proofs;
mod several_blanks;
mod short;

use clap::{Parser, ValueEnum};

use args::{Args, Section};
use chart::Chart;

fn main() {
    let (args, mut chart) = (Args::parse(), Chart::default());
    let mut sections = args.sections.clone();
    if sections.is_empty() {
        sections.extend(
            Section::value_variants()
                .iter()
                .filter(|it| ![Section::Fifty, Section::Climbs].contains(it)),
        );
    }
    for section in sections {
        println!("\n## {section:?}\n");
        match section {
            Section::Fifteen => proofs::fifteen(&args, &mut chart),
            Section::TwentyFour => proofs::twenty_four(&args, &mut chart),
            Section::Bulk => proofs::bulk(&args),
            Section::Harder => proofs::harder(&args),
            Section::Fifty => proofs::fifty(&args),
            Section::Table => proofs::table(&args, &mut chart),
            Section::Scaling => proofs::scaling(&args),
            Section::Eighty => proofs::eighty(&args),
            Section::Cubes => proofs::cubes(&args),
            Section::Shapes => proofs::shapes(&args),
            Section::Reach => proofs::reach(&args),
            Section::Short => short::within_limits(&args),
            Section::Large => short::large(&args),
            Section::SeveralBlanks => several_blanks::run(&args),
            Section::Blocks => blocks::beside_peers(&args, &mut chart),
            Section::OtherBlocks => blocks::other_layouts(&args),
            Section::Climbs => blocks::climbs(&args),
            Section::Metrics => blocks::metrics(&args, &mut chart),
            Section::Judge => judge::run(&args, &mut chart),
            Section::Huarong => huarong::run(&args.binary),
            Section::Daemon => daemon::run(&args.binary),
            Section::Http => http::run(&args),
            Section::Load => load::run(&args),
            #[cfg(feature = "cluster")]
            Section::Cluster => cluster::run(&args.binary),
        }
    }
    if let Some(path) = &args.chart {
        std::fs::write(path, chart.svg()).unwrap();
    }
}
