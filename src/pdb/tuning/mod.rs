//! The search for good partitions, behind `tuned.txt` and the `tune-partitions` program.
//!
//! It lists the partitions into connected patterns ([`candidates`]), samples nodes from the search
//! trees of random boards ([`sample`]), and chooses the partitions that leave the fewest of those
//! nodes unpruned ([`anneal`]).

mod anneal;
mod candidates;
mod options;
mod sample;
#[cfg(test)]
mod tests;

use anyhow::{Context, ensure};
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::collection_spec::CollectionSpec;
use super::limits::{MAX_PARTITIONS, MAX_PATTERN_TILES, MAX_PATTERNS, MAX_TABLE_BYTES};
use super::loader::PdbLoader;
use super::partition::Partition;
use super::ranking::Ranking;
use crate::puzzle::geometry::bitboard::Bitboard;
use crate::runtime::MemoryBudget;
use anneal::Usage;
pub use options::TuningOptions;
use sample::NodeSample;

/// Chooses partitions, and returns them as a paragraph for `tuned.txt`, after a comment with their
/// estimated effect. `log` is called with a line about each stage.
pub fn tune(options: &TuningOptions, mut log: impl FnMut(&str)) -> anyhow::Result<String> {
    let TuningOptions { shape, patterns, tiles, .. } = options;
    let grid =
        Bitboard::of(shape).context("the shape needs two or more axes and at most 32 cells")?;
    let cells = grid.shape().cell_count();
    ensure!(options.blank_home < cells, "{shape} has no cell {}", options.blank_home);
    ensure!(
        (1..cells.min(MAX_PATTERN_TILES + 1)).contains(tiles)
            && Ranking::estimate_bytes(&grid, *tiles) <= MAX_TABLE_BYTES,
        "there are no pattern databases of {tiles} tiles for {shape}"
    );
    ensure!(
        options.max_partitions <= MAX_PARTITIONS,
        "at most {MAX_PARTITIONS} partitions fit a node"
    );
    ensure!(*patterns <= MAX_PATTERNS, "a partition has at most {MAX_PATTERNS} patterns");
    // `tuned.txt` is read for the lowest of the cells that are congruent to the blank's home.
    let congruent = grid.symmetries().into_iter().map(|symmetry| symmetry.cell(options.blank_home));
    let home = congruent.min().expect("the identity");

    let (mut candidates, found) = candidates::list(&grid, home, options);
    candidates.retain(|candidate| Usage::of([candidate]).is_within(options));
    ensure!(
        !candidates.is_empty(),
        "no partition into {patterns} connected patterns of up to {tiles} tiles is within the limits"
    );
    log(&format!(
        "{found} partitions, of which {} differ by more than a mirror image and fit the limits",
        candidates.len()
    ));

    let tiers = CollectionSpec::tiers(&grid, home);
    let comparable = tiers.iter().rfind(|tier| tier.tables[0].0.tiles() <= *tiles);
    let current = comparable.unwrap_or(&tiers[0]);
    log("building the tables that are in use now");
    let loader = PdbLoader::new(None, MemoryBudget::new(u64::MAX));
    let pdbs = loader.request(current).finish(1, || ()).and_then(|tier| tier.collection);
    let pdbs = pdbs.context("the tables could not be built")?;

    log("sampling search trees");
    let mut rng = ChaCha8Rng::seed_from_u64(options.seed);
    let mut samples = [options.boards, options.held_out_boards]
        .map(|boards| NodeSample::of_random_boards(&pdbs, home, boards.get(), options, &mut rng));
    let current_usage = Usage::of_collection(&pdbs, current.tables.len());
    drop(pdbs);
    sample::look_up_patterns(&mut samples, &grid, &candidates, &mut log)?;

    log("annealing");
    let chosen = anneal::choose(&candidates, &samples[0], options, &mut rng);
    let usage = Usage::of(chosen.iter().copied());
    let mut text = format!("# {options}\n");
    text += "# Estimated nodes a board:     training     held out  partitions  slots  tables\n";
    let partitions = chosen.iter().flat_map(|candidate| &candidate.images).collect_vec();
    let chosen_nodes =
        samples.each_ref().map(|it| it.weight_of(&it.unpruned(partitions.iter().copied())));
    let current_nodes = samples.each_ref().map(NodeSample::reference_weight);
    for (name, [training, held_out], Usage { partitions, slots, tables }) in [
        ("these partitions", chosen_nodes, usage),
        ("those in use now", current_nodes, current_usage),
    ] {
        text += &format!(
            "#   {name:<22}{training:>13.0}{held_out:>13.0}{partitions:>12}{slots:>7}{tables:>8}\n"
        );
    }
    let listed = chosen.iter().map(|candidate| &candidate.images[0]).collect_vec();
    Ok(text + &paragraph(&grid, &listed))
}

/// The shape's name, and then the partitions side by side.
fn paragraph(grid: &Bitboard, partitions: &[&Partition]) -> String {
    let shape = grid.shape();
    let letter = |partition: &Partition, cell: usize| {
        let by_first_cell = partition.iter().sorted_by_key(|homes| homes.trailing_zeros());
        let mut lettered = by_first_cell.zip(('A'..='Z').chain('a'..='z'));
        lettered.find(|(homes, _)| *homes >> cell & 1 == 1).map_or('.', |(_, letter)| letter)
    };
    let width = shape.sides()[shape.axes() - 1];
    let mut text = format!("{shape}\n");
    for first in (0..shape.cell_count()).step_by(width) {
        let row = |partition| (first..first + width).map(|cell| letter(partition, cell)).join("");
        text += &(partitions.iter().copied().map(row).join(" ") + "\n");
    }
    text
}
