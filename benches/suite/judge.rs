//! Huarong Dao as the contest asks it, whole process.

use crate::chart::Chart;
use crate::process::{self, median_of};
use crate::{Suite, peer, slided};

pub fn run(suite: &Suite, chart: &mut Chart) {
    let Some(data) = &suite.data else { return println!("Needs --data.") };
    Chart::print_heading();
    for (name, case) in [("Huarong Dao, NOIP case 19", "19"), ("Huarong Dao, open 30x30", "open30")]
    {
        let read = |ending| {
            std::fs::read_to_string(data.join(format!("noip2013/{case}.{ending}"))).unwrap()
        };
        let (input, expected) = (read("in"), read("ans"));
        let time = |command: &dyn Fn() -> std::process::Command| {
            median_of(51, || {
                let run = process::run_on(command(), &input);
                assert!(
                    run.stdout.split_whitespace().eq(expected.split_whitespace()),
                    "{:?} is wrong",
                    command()
                );
                run
            })
        };
        let ours = time(&|| slided(&suite.cache_dir, &["query"]));
        let rivals = suite.peer_judge.iter().map(|command| time(&|| peer(command)));
        chart.compare(name, &ours, rivals.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).as_ref());
    }
}
