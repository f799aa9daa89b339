//! Files as people save them give the same result as clean ones.

use crate::{BOARD, pipe, run};

/// One file, saved in the ways that editors, shells and spreadsheets do.
fn saved(clean: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    vec![
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        clean.replace('\n', "\r").into(),
        clean.replace('\n', "  \n\n").into(),
        clean.trim_end().into(),
        [b"\xdcbung vom Montag\n\n", clean.as_bytes()].concat(),
    ]
}

#[test]
fn line_ends_encodings_and_titles_make_no_difference() {
    let muncher =
        "Puzzle NToTheKPuzzle(Manhattan) = {\nStartState = [[4,1,3],[7,2,6],[0,5,8]]\n}\nRun\n";
    let files: [(&[&str], &str); 9] = [
        (&["solve"], "4 1 3\n7 2 6\n0 5 8\n"),
        (&["solve"], "3\n4 1 3\n7 2 6\n0 5 8\n"),
        (&["solve"], "4;1;3\n7;2;6\n;5;8\n"),
        (&["solve"], "[\n  [4, 1, 3],\n  [7, 2, 6],\n  [null, 5, 8]\n]\n"),
        (&["solve"], "3 3\nstarting positions for each tile:\n6 1 4 2 0 7 5 3 8\n"),
        (&["solve"], muncher),
        (&["solve", "--batch"], "a\t6\t4 1 3 7 2 6 0 5 8\nb\t1\t1 2 0 3\n"),
        (&["query"], "2 2 1\n1 1\n1 1\n1 2 1 1 2 2\n"),
        (&["verify", BOARD], "7 4 1\n2 5 8\n"),
    ];
    for (args, clean) in files {
        let expected = pipe(args, clean).exits(0).stdout;
        assert!(!expected.is_empty());
        for bytes in saved(clean) {
            pipe(args, bytes).exits(0).prints(&expected);
        }
    }
}

#[test]
fn an_error_names_file_line_and_column() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("typo.csv");
    std::fs::write(&file, "4,1,3\n7,2,6\n0,5,5\n").unwrap();
    run(&["solve", file.to_str().unwrap()]).exits(2).says(&["typo.csv: line 3, column 5", "twice"]);
}

#[test]
fn a_puzzlemuncher_file_chooses_what_is_printed() {
    let script = "SolnPathLen MoveSeq OutFile = \"out.txt\"
        Puzzle NToTheKPuzzle(Any) = { StartState = [[1,2],[0,3]] GoalState = [[0,2],[1,3]] }
        Run Reset StatePath Run";
    pipe(&["solve"], script)
        .exits(0)
        .prints("SolnPathLen = 1\nMOVE 0: [0,0] -> [1,0]\n[[1,2],[0,3]]\n[[0,2],[1,3]]\n")
        .says(&["`OutFile` has no effect"]);
}
