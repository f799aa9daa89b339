use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Game, MoveStyle, read_moves};
use crate::puzzle::{Board, Goal, Invalid, Puzzle};

const BOARD: &str = "[[4,1,3],[7,2,6],[0,5,8]]";

/// The source cell of each move of `DDLUUL`, which solves [`BOARD`].
const SOLUTION: [usize; 6] = [3, 0, 1, 4, 7, 8];

fn puzzle(start: &str) -> Puzzle {
    let start: Board = start.parse().unwrap();
    Puzzle::new(start.clone(), Goal::Board(start)).unwrap()
}

/// The source cell of each move, which is `None` from the first illegal one on, and the notes.
fn read(
    board: &str,
    text: &str,
    style: Option<MoveStyle>,
) -> Result<(Vec<Option<usize>>, Vec<String>), Invalid> {
    let board = puzzle(board);
    let list = read_moves(text, &board, style)?;
    let (mut game, mut is_legal) = (Game::new(&board), true);
    let play = |parsed| {
        let source = game.play(parsed).ok().filter(|_| is_legal).map(|step| step.source);
        is_legal = source.is_some();
        source
    };
    let sources = list.iter().map(play).collect_vec();
    assert_eq!(sources.len() as u64, list.len);
    Ok((sources, list.notes))
}

/// Fails with every one of `texts` that is not read as the solution.
#[track_caller]
fn assert_solutions(texts: &[&str], has_notes: bool) {
    let results = texts.iter().map(|text| (text, read(BOARD, text, None)));
    let wrong = results.filter(|(_, result)| {
        !matches!(result, Ok((sources, notes)) if *sources == SOLUTION.map(Some) && notes.is_empty() != has_notes)
    });
    assert_none(wrong);
}

#[track_caller]
fn assert_none(failures: impl IntoIterator<Item: std::fmt::Debug>) {
    let failures = failures.into_iter().map(|it| format!("{it:?}")).join("\n");
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn decorated_lists_are_read_without_notes() {
    let texts = [
        "D2LU2L",
        "ddluul.",
        "Down, down, left, up, up, and left!",
        "**DDLUUL**",
        "`D D L U U L`",
        "“DDLUUL”…",
        "```\nDDL\nUUL\n```",
        "D-D-L-U-U-L",
        "down/down/left/up/up/left",
        "Down -> Down -> Left -> Up -> Up -> Left",
        "Down → Down → Left →\nUp → Up → Left.",
        "↓ ↓ ← ↑ ↑ ←",
        "⬇️⬇️⬅️⬆️⬆️⬅️",
        r"$\downarrow, \downarrow, \leftarrow, \uparrow, \uparrow, \leftarrow$",
        "down x2, left, up twice, left",
        "Dx2 L U (2 times) L",
        "D (down), D (down), L (left), Up (↑), U - up, L",
        "- down\n- down\n* left\n* up\n• up\n> left",
        "7 4 1 2 5 8.",
        "7 → 4 → 1 → 2 → 5 → 8",
        "7-4-1-2-5-8",
        "[7. 4. 1. 2. 5. 8.]",
        "7. 4. 1. 2. 5. 8.",
        "7.0,4.0,1.0,2.0,5.0,8.0",
        "7.\n4.\n1.\n2.\n5.\n8.",
        "(7) (4) (1) (2) (5) (8)",
        "(7 4 1) (2 5 8)",
        "[1] 7 4 1 2 5 8",
        "1. 7\n2. 4\n3. 1\n4. 2\n5. 5\n6. 8",
        "1. 7.\n2. 4.\n3. 1.\n4. 2.\n5. 5.\n6. 8.",
        "1) 7 2) 4 3) 1 4) 2 5) 5 6) 8",
        "(1) 7\n(2) 4\n(3) 1\n(4) 2\n(5) 5\n(6) 8",
        "0: 7\n1: 4\n2: 1\n3: 2\n4: 5\n5: 8",
        "1 - 7\n2 - 4\n3 - 1\n4 - 2\n5 - 5\n6 - 8",
        "1/6 7\n2/6 4\n3/6 1\n4/6 2\n5/6 5\n6/6 8",
        "[1/2] 7 4 1\n[2/2] 2 5 8",
        "Action: Down\nAction: Down\nAction: Left\nAction: Up\nAction: Up\nAction: Left",
        "Move 7 down one space, 4 down one step, 1 left, 2 up, 5 up, 8 left",
        "1. D\n1. D\n1. L\n1. U\n1. U\n1. L",
        "Step 1: 7, 4, 1\nStep 2: 2, 5, 8",
        "### Step 1\nDDL\n\n### Step 2\nUUL",
        "**Move #1:** 7\n**Move #2:** 4 1 2 5 8",
        "Move 7 down\nMove 4 down\nMove 1 left\nMove 2 up\nMove 5 up\nMove 8 left",
        "First, slide tile 7 down. Then push the 4 tile downwards into the empty space, 1 to the left, 2 up, 5 up and finally 8 left.",
        "7D 4D 1L 2U 5U 8L",
        "7↓ 4↓ 1← 2↑ 5↑ 8←",
        "7: down\n4: down\n1: left\n2: up\n5: up\n8: left",
        "[(7, 'down'), (4, 'down'), (1, 'left'), (2, 'up'), (5, 'up'), (8, 'left')]",
        "Move the blank up, up, right, down, down, right",
        "Swap the blank with 7. Swap 4 with the blank. Move 1, 2, 5, 8.",
        "(1,0) to (2,0); [0 0] -> [1 0]; MOVE 9 [0,1]→[0,0]; move tile 2 from (1,1) to (0,1)\n[2,1] ->\n[1,1] MOVE0: [2,2] => [2,1]",
        "<answer>DDLUUL</answer>",
        "<ANSWER>\n7 4 1 2 5 8\n",
        r#"{"moves": ["down", "down", "left", "up", "up", "left"]}"#,
        r#"{"solution": "DDL\nUUL"}"#,
        r#"["\u2193", "\u2193", "\u2190", "\u2191", "\u2191", "\u2190"]"#,
        r#"[{"tile": 7}, {"tile": 4}, {"tile": 1}, {"tile": 2}, {"tile": 5}, {"move": 6, "tile": 8}]"#,
    ];
    assert_solutions(&texts, false);
}

#[test]
fn whatever_is_skipped_gets_a_note() {
    let texts = [
        "Solution\nDDLUUL",
        "Answer: DDLUUL",
        "**Final answer:** D, D, L, U, U, L.",
        "The answer is 7 4 1 2 5 8.",
        "Sure! Here are the moves: DDLUUL",
        "moves = [7, 4, 1, 2, 5, 8]",
        "{'moves': ['down', 'down', 'left', 'up', 'up', 'left']}",
        "Solution for the 8-puzzle in 6 moves:\n7 4 1 2 5 8",
        "Puzzle 7\n7 4 1 2 5 8",
        "Moves: 6\n7 4 1 2 5 8",
        "Solution: 6 moves\nDDLUUL",
        "SolnPathLen = 6\nNodesOpened = 7\n7 4 1 2 5 8",
        "Board: 4 1 3/7 2 6/0 5 8\n7 4 1 2 5 8",
        "Key (U=up, D=down, L=left, R=right)\nDDLUUL",
        "DDL # not UUR\n# MOVE 0: [0,0] -> [0,1]\nUUL",
        "```text\nDDLUUL\n```",
        "DDLUUL (6 moves)",
        "DDLUUL # the blank ends in the corner",
        "DDLUUL\n\nThis solves the puzzle. I hope it helps!",
        "DDLUUL\nMoves: 6",
        "7 4 1 2 5 8\n[[4,1,3],[7,2,6],[0,5,8]]\n[[4,1,3],[0,2,6],[7,5,8]]",
        "| Step | Tile | Direction |\n|---|:-:|---|\n| 1 | 7 | down |\n| 2 | 4 | down |\n| 3 | 1 | left |\n| 4 | 2 | up |\n| 5 | 5 | up |\n| 6 | 8 | left |",
        "I'll go right, no, up. It goes in <answer> tags.\n<answer>DDLUUL</answer>\nRight?",
        "<think>Answer: UUR</think>\nDDLUUL",
        "The 7 must go down first, so\nAnswer: DDLUUL\n\nExplanation: 7 goes down, then 4.",
        "1. Move 7 down\n2. Move 4 down\n3. Move 1 left\n4. Move 2 up\n5. Move 5 up\n6. Move 8 left\n\n## Final answer\nDDLUUL",
        r"So 7 goes down, and we get \boxed{\text{DDLUUL}}.",
        "We start by going down.\n```json\n{\"reasoning\": \"not up\", \"moves\": [7, 4, 1, 2, 5, 8]}\n```",
    ];
    assert_solutions(&texts, true);
}

#[test]
fn a_first_line_that_is_a_move_is_not_dropped() {
    let (sources, _) = read(BOARD, "Right!\nDDLUUL", None).unwrap();
    assert_eq!(sources, [None; 7]);
}

#[test]
fn prose_and_lists_with_two_readings_are_refused() {
    let cases = [
        ("DDXU", "column 3: expected U, D, L or R, found `XU`"),
        ("D99999999999", "column 2: expected a count"),
        ("MOVE 0: [1] -> [2]", "column 9: expected a cell with a coordinate for each axis"),
        ("MOVE 0: [1,1] [1,2]", "expected `->`"),
        ("I think you should move the 7 down and then maybe left", "free prose"),
        ("I cannot solve this.", "free prose"),
        ("Your answer is right!", "free prose"),
        ("The answer is right.", "free prose"),
        ("Do not go right\nDDLUUL", "free prose"),
        ("First we slide 7\n4 1 2 5 8", "free prose"),
        ("DDL\nOops\nUUL", "`Oops`"),
        ("DDL\nThen do the same again", "`Then`"),
        ("DDLU\nUndo the last move", "`Undo`"),
        ("down (2 steps)", "`2`"),
        ("Dwon\nDown\nLeft", "`Dwon`"),
        ("D D ... L", "`...`"),
        ("~~up~~\ndown", "`~`"),
        ("7*2", "`*`"),
        ("D D L' U U L", "column 6: expected U, D, L or R"),
        ("DDL’UUL", "`’`"),
        ("down 2 left", "like the first move"),
        ("Up, →, Left", "`→`"),
        ("Move 7 to 4", "`to`"),
        ("1. down\n3. left", "expected step 2, found step 3"),
        ("1. 7\n4 1 3\n0 2 6", "no step number"),
        ("1,1 -> 1,2", "joined"),
        ("Legal moves: down, left\nDDLUUL", "label"),
        ("[[4,1,3],[7,2,6],[0,5,8]]\n[[4,1,3],[0,2,6],[7,5,8]]", "expected a move"),
        ("#1 down\n#2 down", "expected a move"),
        ("1 7\n2 4\n3 1", "tiles (give --move-style tiles) or a numbered list"),
        ("1. 7. 2. 4.", "or a numbered list"),
        ("6\n7 4 1 2 5 8", "or a count and then the tiles"),
        ("Move 7\n4 1 3\n0 2 6", "or a board"),
        ("1 down\n2 down\n3 left", "numbered directions (give --move-style tile-directions)"),
        ("2D 1L 2U 1L", "or counts and directions"),
        ("↓ → ↓ → ← → ↑", "separates moves"),
        ("Blank moves: UURDDR", "--move-style blank-directions"),
        ("UURDDR (blank moves)", "--move-style blank-directions"),
        ("# directions of the blank\nUURDDR", "--move-style blank-directions"),
        ("We begin by moving 7\n4 1 2 5 8", "a title (remove it) or moves"),
        (
            "Answer: DDLUUL\nAnswer: UURDDR",
            "the list `UURDDR` (remove the other) or the list `DDLUUL`",
        ),
        ("<answer>DDL</answer> <answer>DDLUUL</answer>", "the list `DDL`"),
        ("DDLUUL\nAnswer: 6", "the list `DDLUUL`"),
        (r#"{"moves": ["down", "le"#, "JSON"),
        (r#"{"moves": null}"#, "expected a move"),
        (r#"{"moves": [7, null, 4]}"#, "the list in the JSON"),
        (r#"[{"direction": "down", "times": 2}]"#, "`times`"),
        ("{\"moves\": [7]}\n{\"moves\": [4]}", "second JSON value"),
    ];
    let results = cases.iter().map(|(text, cause)| (text, cause, read(BOARD, text, None)));
    let wrong = results.filter(|(_, cause, result)| {
        !result.as_ref().is_err_and(|it| it.to_string().contains(**cause))
    });
    assert_none(wrong);
}

#[test]
fn a_flag_settles_the_reading() {
    let sources = |text, style| read(BOARD, text, Some(style)).unwrap().0;
    assert_eq!(sources("1 down\n2 down", MoveStyle::TileDirections), [Some(3), Some(0)]);
    assert_eq!(sources("1 down\n2 down", MoveStyle::Tiles), [None; 2]);
    assert_eq!(sources("1 7\n2 4", MoveStyle::Tiles), [None; 4]);
    assert_eq!(sources("Blank moves: UURDDR", MoveStyle::BlankDirections), SOLUTION.map(Some));
    assert!(read(BOARD, "blank up", Some(MoveStyle::TileDirections)).is_err());
}

#[test]
fn a_style_needs_a_board_on_which_it_is_unambiguous() {
    for (board, text, need) in [
        ("1 0/2 0", "U", "one blank"),
        ("1 1/2 0", "1", "distinct"),
        ("[[[1,0]]]", "U", "two axes"),
    ] {
        assert!(read(board, text, None).unwrap_err().to_string().contains(need));
    }
}

#[test]
fn the_echo_has_the_moves_and_nothing_else() {
    let board = puzzle(BOARD);
    for (text, echo) in [
        ("1. Down twice\n2. **Left**.", "DDL"),
        ("Answer: [7, 4]", "7 4"),
        ("Slide tile 7 down, then 4 up", "7D 4U"),
        ("(1,0) to (2,0), (3,-1) to (2,0)", "MOVE 0: [1,0] -> [2,0]\nMOVE 1: [3,-1] -> [2,0]\n"),
        ("[]", ""),
    ] {
        assert_eq!(read_moves(text, &board, None).unwrap().echo(), echo);
    }
}

/// Writes random walks of the blank on a solved 4x4 board, in random forms.
struct Writer(ChaCha8Rng);

impl Writer {
    const BOARD: &str = "1 2 3 4/5 6 7 8/9 10 11 12/13 14 0 15";

    fn below(&mut self, bound: usize) -> usize {
        self.0.next_u32() as usize % bound
    }

    /// One of the choices, which `¦` separates. `{}` in it stands for `inner`.
    fn pick(&mut self, choices: &str, inner: &str) -> String {
        let choices = choices.split('¦').collect_vec();
        choices[self.below(choices.len())].replace("{}", inner)
    }

    /// A text, and the source cell of each move in it.
    fn write(&mut self) -> (String, Vec<Option<usize>>) {
        let form = self.pick(
            "{letter}¦{word}¦{arrow}¦{tile}¦{tile}¦tile {tile}¦Move {tile}¦Move {word}¦{tile}{letter}¦\
             {tile} {arrow}¦Move {tile} {word}¦Slide tile {tile} {word}¦{tile} ({word})¦{letter} ({word})¦\
             Move the blank {opposite}¦[{source}] -> [{target}]¦from ({source}) to ({target})",
            "",
        );
        let form = self.pick("{}¦{}¦{}¦**{}**¦_{}_¦`{}`¦\"{}\"¦{}.", &form);
        let prefix = self.pick("¦¦¦¦¦- ¦* ¦• ¦{n}. ¦{n}) ¦({n}) ¦{n}: ¦{n} - ¦{n} ¦Step {n}: ¦**Step {n}.** ¦Move {n}: ", "");
        let separator = match prefix.as_str() {
            "" => self.pick(" ¦, ¦; ¦\n¦ -> ¦ → ¦ - ¦ then ¦, and ¦ | ", ""),
            _ => self.pick("\n¦\n¦\r\n¦\n\n¦, ¦ ", ""),
        };

        let mut cells = (1..15).chain([0, 15]).collect_vec();
        let (mut blank, mut moves, mut sources) = (14_usize, Vec::new(), Vec::new());
        // `1 7` and `← → ←` are lists in plainer forms, so they cannot be written for other moves.
        let length = if prefix == "{n} " { 3 } else { 1 } + self.below(12);
        let separator =
            if form.contains("{arrow}") { separator.replace('→', "->") } else { separator };
        while moves.len() < length {
            // The tile goes up, down, left or right.
            let direction = self.below(4);
            let source = blank.wrapping_add_signed([4, -4, 1, -1][direction]);
            if source >= 16 || direction >= 2 && source / 4 != blank / 4 {
                continue;
            }
            let words = ["Up", "down", "LEFT", "Right"];
            let text = format!("{prefix}{form}")
                .replace("{n}", &(moves.len() + 1).to_string())
                .replace("{tile}", &cells[source].to_string())
                .replace("{letter}", ["U", "D", "L", "R"][direction])
                .replace("{arrow}", ["↑", "↓", "←", "→"][direction])
                .replace("{word}", words[direction])
                .replace("{opposite}", words[direction ^ 1])
                .replace("{source}", &format!("{},{}", source / 4, source % 4))
                .replace("{target}", &format!("{}, {}", blank / 4, blank % 4));
            moves.push(text);
            sources.push(Some(source));
            cells.swap(source, blank);
            blank = source;
        }

        let list = match self.below(8) {
            0 => serde_json::json!(moves).to_string(),
            1 => format!("{:#}", serde_json::json!({ "moves": moves, "why": "Go up 3" })),
            _ => self
                .pick("{}¦{}¦{}.¦{}!¦[{}]¦```\n{}\n```¦```text\n{}\n```", &moves.join(&separator)),
        };
        let text = self.pick(
            "{}¦{}¦{}\n¦Solution\n{}¦Puzzle 11\n{}¦Answer: {}¦Here are my moves: {}¦{}\nThat solves it.¦\
             # Up first?\n{}¦Tile 3 could go left.\nFinal answer:\n{}¦Right!\n<answer>{}</answer>¦\
             <think>Up, up</think>\n{}",
            &list,
        );
        (text, sources)
    }
}

#[test]
fn a_written_list_reads_back_as_the_same_moves_or_is_refused() {
    const CASES: usize = 5_000;

    let (mut writer, mut read_count) = (Writer(ChaCha8Rng::seed_from_u64(11)), 0);
    let mut wrong = Vec::new();
    for _ in 0..CASES {
        let (text, expected) = writer.write();
        match read(Writer::BOARD, &text, None) {
            Ok((sources, _)) if sources == expected => read_count += 1,
            Ok((sources, _)) => wrong.push((text, sources)),
            Err(_) => {}
        }
    }
    assert_none(wrong);
    assert!(read_count > CASES * 90 / 100, "only {read_count} of {CASES} were read");
}

fn fragments() -> impl Strategy<Value = String> {
    let pieces = "0|1|2|7|.|:|-|>|→|↑| |\n|\r|,|#|*|_|[|]|(|)|{|}|\"|\\|é|U|down|x|MOVE|Step|tile|blank|to|\
        then|moves|Answer|is|title|<answer>|</answer>|</think>|\\boxed{|{\"moves\":|99999999999999999999";
    let piece = select(pieces.split('|').collect_vec());
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config {
        cases: 5000,
        rng_seed: RngSeed::Fixed(15),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn no_text_causes_a_panic(text in fragments(), board in select(&[BOARD, "[1,0]", "[[[1,0]]]"][..])) {
        let board = puzzle(board);
        for style in MoveStyle::ALL.map(Some).into_iter().chain([None]) {
            if let Ok(list) = read_moves(&text, &board, style) {
                let mut game = Game::new(&board);
                prop_assert_eq!(list.iter().map(|parsed| game.play(parsed)).count() as u64, list.len);
                prop_assert_eq!(list.echo().is_empty(), list.len == 0);
            }
        }
    }
}
