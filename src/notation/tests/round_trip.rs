//! Random puzzles, written in random forms, read back as themselves or are refused.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::describe;
use crate::notation::{BatchReader, ReadOptions, read_puzzle};

const CASES: u64 = 2000;

/// Writes the boards of one text, all in the same notation.
struct Writer {
    rng: ChaCha8Rng,
    height: usize,
    width: usize,
    blank: String,
    /// The number that tile 1 is written as, or `None` for the letter A.
    first_tile: Option<usize>,
    form: usize,
    separator: &'static str,
}

/// The forms below this number take one line.
const ONE_LINE_FORMS: usize = 6;

impl Writer {
    fn new(seed: u64, one_line: bool, has_goal: bool) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let sides = [
            (3, 3),
            (3, 3),
            (3, 3),
            (4, 4),
            (4, 4),
            (2, 2),
            (2, 3),
            (3, 2),
            (3, 4),
            (4, 3),
            (2, 4),
            (5, 5),
        ];
        let &(height, width) = sides.choose(&mut rng).unwrap();
        let highest = (height * width).to_string();
        let blanks = ["0", "0", "0", "_", "x", ".", "-", "-1", "*", "None", "", "B", "#", &highest];
        let blank = blanks.choose(&mut rng).unwrap().to_string();
        let first_tile = match (&*blank, rng.random_range(0..5)) {
            ("_" | "-1" | "None", 0) => Some(0),
            ("_" | "." | "*", 1) if has_goal && height * width > 6 => None,
            _ => Some(1),
        };
        let form = rng.random_range(0..if one_line { ONE_LINE_FORMS } else { 14 });
        let separator = [" ", " ", ",", ", ", ";", "\t", "-", "|", "，"].choose(&mut rng).unwrap();
        Self { rng, height, width, blank, first_tile, form, separator }
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices.choose(&mut self.rng).unwrap()
    }

    /// Some boards are nearly solved, since their first rows are then puzzles too.
    fn board(&mut self) -> Vec<usize> {
        let count = self.height * self.width;
        let mut tiles = (1..count).chain([0]).collect_vec();
        let solved = tiles.clone();
        while tiles == solved {
            match self.rng.random_bool(0.3) {
                true => tiles.swap(self.rng.random_range(0..count), count - 1),
                false => tiles.shuffle(&mut self.rng),
            }
        }
        tiles
    }

    /// As [`describe`] gives it.
    fn meaning(&self, start: &[usize], goal: Option<&[usize]>) -> String {
        let rows =
            |tiles: &[usize]| tiles.chunks(self.width).map(|row| row.iter().join(" ")).join("/");
        [start].into_iter().chain(goal).map(rows).join(" > ")
    }

    fn write(&self, tiles: &[usize]) -> String {
        let Self { height, width, separator, .. } = *self;
        let cells = |empty: &str| {
            let cell = |&tile: &usize| match (tile, self.first_tile) {
                (0, _) if self.blank.is_empty() => empty.to_owned(),
                (0, _) => self.blank.clone(),
                (_, Some(first)) => (tile - 1 + first).to_string(),
                (_, None) => char::from(b'A' + tile as u8 - 1).to_string(),
            };
            tiles.iter().map(cell).collect_vec()
        };
        let rows = |empty: &str, pad: usize, between: &str| {
            let row = |row: &[String]| row.iter().map(|cell| format!("{cell:>pad$}")).join(between);
            cells(empty).chunks(width).map(row).collect_vec()
        };
        let (in_line, is_square) = (separator.replace('\t', " "), height == width);
        let is_short = cells("_").iter().all(|cell| cell.len() == 1);
        match self.form {
            1 if is_square => format!("({})", cells("''").join(", ")),
            2 if is_square => cells("0").join(&in_line),
            3 if is_short => rows("_", 0, "").join(if is_square { "" } else { "/" }),
            4 if self.blank == "0" => format!("{width}x{height}:{}", cells("").join(",")),
            1..=5 => rows("0", 0, &in_line).join("/"),
            6 => rows("0", 0, separator).join("\n"),
            7 => rows("", 4, " ").join("\n"),
            8 => format!("array([[{}]])", rows("0", 2, ", ").join("],\n       [")),
            9 => {
                let rule = format!("+{}", "------+".repeat(width));
                let framed = rows("", 4, " | ").into_iter().map(|row| format!("| {row} |\n{rule}"));
                format!("{rule}\n{}", framed.format("\n"))
            }
            10 => {
                let head = format!("|{}\n|{}", " |".repeat(width), ":-:|".repeat(width));
                format!("{head}\n|{}|", rows(" ", 0, "|").join("|\n|"))
            }
            11 if is_short => rows("_", 0, "").join("\n"),
            11 | 12 => rows("", 0, ",").join("\n"),
            13 => format!("[{}]", rows("''", 0, ", ").join("]\n[")),
            _ => format!("[[{}]]", rows("\"\"", 0, ",").join("],[")),
        }
    }

    fn pair(&mut self, start: &str, goal: &str) -> String {
        let labels = [
            ("Start:", "Goal:"),
            ("Initial state", "Final state"),
            ("start =", "goal ="),
            ("From:", "To:"),
            ("初始状态：", "目标状态："),
            ("# start", "# goal"),
        ];
        let &(start_label, goal_label) = labels.choose(&mut self.rng).unwrap();
        let is_inline = self.form < ONE_LINE_FORMS && !start_label.starts_with('#');
        let join = if is_inline { self.pick(&[" ", "\n"]) } else { "\n" };
        let gap = self.pick(&["\n", "\n\n"]);
        match self.rng.random_range(0..6) {
            0 => format!("{start}{gap}{goal}"),
            1 => start.lines().zip(goal.lines()).map(|(a, b)| format!("{a:30}  {b}")).join("\n"),
            2 => format!("{goal_label}{join}{goal}{gap}{start_label}{join}{start}"),
            3 => serde_json::json!({ "start": start, "goal": goal, "seed": 7 }).to_string(),
            _ => format!("{start_label}{join}{start}{gap}{goal_label}{join}{goal}"),
        }
    }

    fn decorate(&mut self, text: &str) -> String {
        let above = [
            "",
            "",
            "",
            "Homework 3, 2024-05-01\n",
            "# 8 puzzle\n",
            "```\n",
            "\n\n",
            "\u{feff}",
            "Help! It fails on this:\n\n",
        ];
        let below = [
            "",
            "\n",
            "\n",
            "\n\nWhat is the next move?",
            "\nExpected: 12 moves\n",
            "\n```",
            "\n# 1 of 20",
        ];
        let line_end = self.pick(&["\n", "\n", "\r\n", "\r", " \n"]);
        format!("{}{text}{}", self.pick(&above), self.pick(&below)).replace('\n', line_end)
    }

    /// A batch of these starts, with these goals if there are any.
    fn batch(&mut self, starts: &[String], goals: &[String]) -> String {
        let goal = |index: usize| goals.get(index).cloned();
        let kind = self.rng.random_range(0..4);
        if kind == 0 {
            let object =
                |(index, start)| serde_json::json!({ "board": start, "goal": goal(index) });
            let objects = starts.iter().enumerate().map(object).collect_vec();
            return match self.rng.random_bool(0.5) {
                true => objects.iter().join("\n"),
                false => serde_json::to_string_pretty(&objects).unwrap(),
            };
        }
        if kind == 1 && goals.is_empty() {
            let count = if self.rng.random_bool(0.5) {
                format!("{}\n", starts.len())
            } else {
                String::new()
            };
            return count + &starts.join(self.pick(&["\n", "\n\n"]));
        }
        let mut columns = vec!["id", self.pick(&["start", "board", "Initial State"]), "author"];
        columns.extend(goal(0).map(|_| "goal"));
        columns.shuffle(&mut self.rng);
        let separator = self.pick(&[",", ";", "\t"]);
        let row = |(index, start): (usize, &String)| {
            let field = |&column: &&str| match column {
                "id" => (1230 + index).to_string(),
                "author" => "O'Neil, A.".to_owned(),
                "goal" => goals[index].clone(),
                _ => start.clone(),
            };
            columns
                .iter()
                .map(|it| format!("\"{}\"", field(it).replace('"', "\"\"")))
                .join(separator)
        };
        format!("{}\n{}\n", columns.join(separator), starts.iter().enumerate().map(row).join("\n"))
    }
}

/// `cases` gives a text, what it means, and what was read.
#[track_caller]
fn assert_never_another(cases: impl Iterator<Item = (String, Vec<String>, Vec<String>)>) {
    let (mut read, mut wrong) = (0, Vec::new());
    for (text, meant, found) in cases {
        read += u64::from(found == meant);
        if found.iter().any(|it| !it.starts_with("refused") && !meant.contains(it))
            || found.is_empty()
        {
            wrong.push((text, meant, found));
        }
    }
    assert!(
        wrong.is_empty(),
        "{} are misread: {:?}",
        wrong.len(),
        wrong.iter().take(20).format("\n")
    );
    assert!(read >= CASES * 9 / 10, "only {read} of {CASES} are read");
}

#[test]
fn a_puzzle_is_never_read_as_another() {
    assert_never_another((0..CASES).map(|seed| {
        let has_goal = seed % 2 == 0;
        let mut writer = Writer::new(seed, false, has_goal);
        let (start, goal) = (writer.board(), has_goal.then(|| writer.board()));
        let mut text = writer.write(&start);
        if let Some(goal) = &goal {
            text = writer.pair(&text, &writer.write(goal));
        }
        let text = writer.decorate(&text);
        let found = describe(read_puzzle(&text, &ReadOptions::default()));
        (text, vec![writer.meaning(&start, goal.as_deref())], vec![found])
    }));
}

#[test]
fn a_batch_is_never_read_as_other_puzzles() {
    assert_never_another((0..CASES).map(|seed| {
        let has_goals = seed % 3 == 0;
        let mut writer = Writer::new(seed, seed % 2 == 0, has_goals);
        let starts = [writer.board(), writer.board()];
        let goals = if has_goals { vec![writer.board(), writer.board()] } else { Vec::new() };
        let written =
            |boards: &[Vec<usize>]| boards.iter().map(|it| writer.write(it)).collect_vec();
        let (start_texts, goal_texts) = (written(&starts), written(&goals));
        let text = writer.batch(&start_texts, &goal_texts);
        let items = BatchReader::new(ReadOptions::default()).items(text.as_bytes());
        let found = items.flatten().map(|item| describe(item.reading)).collect();
        let meaning =
            |index: usize| writer.meaning(&starts[index], goals.get(index).map(|it| &it[..]));
        (text, vec![meaning(0), meaning(1)], found)
    }));
}
