//! `--svg`.

use crate::{BOARD, run};

fn picture(args: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("out.svg");
    run(&[args, &["--svg", file.to_str().unwrap()]].concat()).exits(0);
    std::fs::read_to_string(file).unwrap()
}

/// Where each moving tile comes to rest, in the order of the start.
fn resting_places(svg: &str) -> Vec<&str> {
    let moving = svg.lines().filter(|line| line.contains("<animateTransform"));
    moving.map(|line| line.rsplit(';').next().unwrap().split('"').next().unwrap()).collect()
}

#[test]
fn tiles_travel_to_their_goal_cells() {
    let svg = picture(&["solve", BOARD]);
    assert_eq!(resting_places(&svg), ["0 40", "0 0", "0 80", "40 0", "40 40", "40 80"]);
    assert!(svg.contains(">6 moves<") && !svg.contains("href") && !svg.contains("<script"));
}

#[test]
fn a_third_axis_lies_side_by_side() {
    let svg = picture(&["solve", "[[[1,2],[3,0]],[[5,6],[7,4]]]"]);
    assert_eq!(resting_places(&svg), ["40 40"]);
    assert!(svg.contains("translate(140 40)"));
}

#[test]
fn a_query_moves_its_piece_to_the_target() {
    let svg = picture(&["query", "2 2 2/1 1/1 1/1 2 1 1 1 1/1 2 1 1 2 2"]);
    assert_eq!(resting_places(&svg)[0], "40 40");
}

#[test]
fn a_long_solution_is_cut_short_and_says_so() {
    let scrambled = run(&["scramble", "--shape", "20x20", "--seed", "1"]);
    let svg = picture(&["solve", scrambled.column(1)[0], "--time-limit", "1s"]);
    assert!(svg.contains("first 5000 of") && svg.len() < 1 << 20);
}

#[test]
fn an_unwritable_picture_does_not_cost_the_answer() {
    let ran = run(&["solve", BOARD, "--svg", "examples"]).exits(1).says(&["cannot write"]);
    assert_eq!(ran.stdout.lines().count(), 6);
}

#[test]
fn a_block_moves_whole_and_pieces_differ_in_colour() {
    let svg =
        picture(&["solve", "AAB./..B./...C", "--pieces", "blocks", "--goal", "????/????/?AA?"]);
    assert_eq!(resting_places(&svg), ["40 80"]);
    let colours = svg.split("fill=\"hsl").skip(1).map(|rest| rest.split('"').next());
    assert_eq!(colours.collect::<std::collections::HashSet<_>>().len(), 3);
    assert!(svg.contains(r#"width="76" height="36""#));
}
