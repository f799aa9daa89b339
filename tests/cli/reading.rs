//! The puzzle that is solved is the one that the user meant.

use crate::support::{data, data_rows};
use crate::{BOARD, pipe, run};

#[test]
#[cfg_attr(not(test_data), ignore = "needs SLIDED_TEST_DATA")]
fn files_after_public_reports_give_their_lengths() {
    let rows = data_rows("reports/expected.tsv");
    assert!(rows.len() > 20);
    for row in &rows[1..] {
        let [file, command, lengths, may_refuse] = &row[..] else { panic!("{row:?}") };
        let path = data(&format!("reports/{file}"));
        let (words, quoted) = command.split_once(" '").unwrap_or((command, ""));
        let mut args: Vec<&str> = words.split(' ').collect();
        args.extend(quoted.strip_suffix('\''));
        args.push(path.to_str().unwrap());
        let ran = run(&args);
        let found = match args[..] {
            ["query", ..] => ran.column(0).join(","),
            [_, "--batch", ..] => ran.column(2).join(",").trim_start_matches("-,").to_owned(),
            _ if ran.code == Some(2) => lengths.clone(),
            _ => ran.stdout.lines().count().to_string(),
        };
        assert_eq!(&found, lengths, "{file}: {ran:?}");
        let is_refused = ran.code == Some(2) && ran.stderr.contains("this could be");
        assert!(ran.code == Some(0) || (is_refused && may_refuse == "yes"), "{file}: {ran:?}");
    }
}

#[test]
fn the_flags_that_a_message_names_settle_it() {
    let text = "3 0 2/6 1 5/B 4 7";
    run(&["solve", text]).exits(2).says(&["this could be", "--blank `B`"]);
    run(&["solve", text, "--blank", "B"]).exits(0).says(&["count from 0", "6 moves"]);
    run(&["solve", "4 1 3/7 2 6/-5 5 8", "--blank", "-5"]).exits(0).says(&["6 moves"]);

    let lines = format!("{BOARD}\n4 1 3/0 2 6/7 5 8\n");
    pipe(&["solve"], &lines).exits(2).says(&["--format start-goal", "--batch"]);
    pipe(&["solve", "--format", "start-goal"], &lines).exits(0).prints("MOVE 0: [1,0] -> [2,0]\n");
    assert_eq!(pipe(&["solve", "--batch"], &lines).exits(0).column(2), ["6", "5"]);
}

#[test]
fn letters_between_slashes_are_no_file_name() {
    run(&["solve", "DAC/GBF/_EH", "--goal", "ABC/DEF/GH_"]).exits(0).says(&["6 moves"]);
    run(&["solve", "boards/missing.txt"]).says(&["cannot read boards/missing.txt"]);
}

#[test]
fn what_slided_writes_it_reads() {
    let scramble = ["scramble", "--shape", "2x3", "--distance", "9", "--seed", "1"];
    let plain = run(&scramble).exits(0).stdout;
    let json = run(&[&scramble[..], &["--json"]].concat()).exits(0).stdout;
    let answer = pipe(&["solve", "--json"], &plain).exits(0).stdout;
    let batch_answer = pipe(&["solve", "--batch", "--json"], &json).exits(0).stdout;
    for text in [&plain, &json, &answer, &batch_answer] {
        for (command, key) in [("solve", "length"), ("hint", "distance")] {
            assert_eq!(pipe(&[command, "--json"], text).exits(0).json()[0][key], 9, "{text}");
            let batch = pipe(&[command, "--batch", "--json"], text.repeat(2)).exits(0).json();
            assert!(batch.len() == 2 && batch.iter().all(|it| it[key] == 9), "{text}");
        }
    }
    assert_eq!(pipe(&["verify", "--batch"], &answer).exits(0).column(1), ["solved"]);

    let table = pipe(&["solve", "--batch"], &plain).exits(0).stdout;
    pipe(&["solve", "--batch"], table).exits(2).says(&["holds no board", "--json"]);
}

#[test]
fn an_answer_keeps_its_goal_when_it_is_read_back() {
    let answer = run(&["solve", "--json", "2 1 1/1 0 0", "--goal", "? ? 2/? ? ?"]).exits(0);
    let again = pipe(&["solve", "--json"], &answer.stdout).exits(0);
    for key in ["board", "goal", "length"] {
        assert_eq!(again.json()[0][key], answer.json()[0][key]);
    }
}
