use clap::Parser;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::sample::{self, NodeSample};
use super::{TuningOptions, candidates, tune};
use crate::pdb::PdbCollection;
use crate::pdb::collection_spec::{CollectionSpec, parse_tiers};
use crate::pdb::partition;
use crate::pdb::tests::{collections, estimate};
use crate::puzzle::geometry::bitboard::Bitboard;
use crate::puzzle::{Cell, Classic};

const SMALL: &str = "--shape 3x3 --patterns 2 --tiles 4 --boards 12 --held-out-boards 4 --nodes 64";

fn options(arguments: &str) -> (TuningOptions, Bitboard) {
    let options =
        TuningOptions::parse_from(["tune"].into_iter().chain(arguments.split_whitespace()));
    let grid = Bitboard::of(&options.shape).unwrap();
    (options, grid)
}

#[test]
fn the_candidates_include_the_tuned_partitions_of_the_24_puzzle() {
    let (options, grid) = options("--shape 5x5 --patterns 4 --tiles 6");
    let (candidates, found) = candidates::list(&grid, 0, &options);
    assert_eq!(found, 2182);
    for tuned in parse_tiers(include_str!("../tuned.txt"), &grid, 0).concat() {
        let tuned = tuned.into_iter().sorted().collect();
        assert!(candidates.iter().any(|candidate| candidate.images.contains(&tuned)));
    }
}

#[test]
fn a_cube_has_too_many_partitions_and_gets_the_most_compact() {
    let list = |count| {
        let (options, grid) =
            options(&format!("--shape 3x3x3 --patterns 5 --tiles 6 --candidates {count}"));
        candidates::connected_partitions(&grid, 0, &options)
    };
    let (few, many) = (list(20), list(2000));
    assert_eq!((few.len(), many.len()), (20, 2000));
    assert!(few.iter().all(|partition| many.contains(partition)));
    assert!(many.iter().all(|it| it.len() == 5 && it.iter().sum::<u32>() == (1 << 27) - 2));
}

#[test]
fn a_sample_estimates_the_exact_size_of_a_tree() {
    fn count(pdbs: &PdbCollection, board: &Classic, previous: Cell, moves_left: u64) -> u64 {
        if estimate(pdbs, board) > moves_left {
            return 0;
        }
        let next =
            board.shape.neighbours(board.blank).filter(|&it| it != previous && moves_left > 0);
        let below = next.map(|blank| {
            let mut child = Classic { blank, ..board.clone() };
            child.homes.swap(blank, board.blank);
            count(pdbs, &child, board.blank, moves_left - 1)
        });
        1 + below.sum::<u64>()
    }

    const RUNS: u32 = 40;
    let (options, grid) = options(&format!("{SMALL} --slack 4"));
    let (pdbs, mut rng) = (&collections("3x3", 0, u64::MAX)[0], ChaCha8Rng::seed_from_u64(1));
    let (board, mut samples) = (sample::random_board(&grid, 0, &mut rng), [NodeSample::default()]);
    for _ in 0..RUNS {
        samples[0].add_tree(pdbs, &board, 1.0 / f64::from(RUNS), &options, &mut rng);
    }
    let exact = count(pdbs, &board, board.blank, estimate(pdbs, &board) + 8) as f64;
    assert!(exact > 500.0, "{exact} nodes are too few to need sampling");
    let estimated = samples[0].reference_weight();
    assert!((estimated / exact - 1.0).abs() < 0.1, "{estimated} for {exact}");

    // The same partitions give the same estimate when they are looked up as candidates.
    let standard = CollectionSpec::tiers(&grid, 0).remove(0).standard.unwrap();
    let candidates = [candidates::Candidate { images: standard.partitions, slots: standard.slots }];
    sample::look_up_patterns(&mut samples, &grid, &candidates, |_| ()).unwrap();
    assert_eq!(samples[0].weight_of(&samples[0].unpruned(&candidates[0].images)), estimated);
}

#[test]
fn the_output_depends_on_the_seed_alone_and_reads_back_within_the_limits() {
    let run = |more: &str| {
        tune(&options(&format!("{SMALL} --blank-home 8 --max-tables 3 {more}")).0, |_| ()).unwrap()
    };
    let training_nodes = |text: &str| -> f64 {
        let line = text.lines().find(|line| line.contains("these partitions")).unwrap();
        line.split_whitespace().nth(3).unwrap().parse().unwrap()
    };
    let text = run("--steps 300");
    assert_eq!(text, run("--steps 300"));
    assert_ne!(training_nodes(&text), training_nodes(&run("--steps 300 --seed 1")));
    assert!(training_nodes(&text) < training_nodes(&run("--steps 300 --max-partitions 2")));

    let grid = options(SMALL).1;
    let (tiers, symmetries) = (parse_tiers(&text, &grid, 0), grid.symmetries());
    let mirrors = symmetries.iter().copied().filter(|it| it.cell(0) == 0).collect_vec();
    let images = tiers[0].iter().flat_map(|it| partition::images(it, &mirrors)).unique();
    let spec = CollectionSpec::new(&grid, 0, &symmetries, images);
    assert!(spec.tables.len() <= 3 && spec.standard.unwrap().partitions.len() > 2, "{text}");
}

#[test]
fn impossible_requests_are_errors() {
    for wrong in [
        "--patterns 1 --tiles 4",
        "--patterns 0 --tiles 4",
        "--patterns 2 --tiles 9",
        "--patterns 2 --tiles 0",
        "--patterns 2 --tiles 4 --max-tables 0",
        "--patterns 2 --tiles 4 --max-partitions 65",
        "--patterns 2 --tiles 4 --blank-home 9",
    ] {
        assert!(tune(&options(&format!("--shape 3x3 {wrong}")).0, |_| ()).is_err(), "{wrong}");
    }
}
