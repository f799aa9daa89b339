//! Huarong Dao on the contest's own input files, from the start of the process to its exit.

use crate::args::{Args, peer};
use crate::chart::Chart;
use crate::process::{self, median_of};

pub fn run(args: &Args, chart: &mut Chart) {
    let Some(data) = &args.data else { return println!("Needs --data.") };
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
        let ours = time(&|| args.slided(&["query"]));
        let peers = args.peer_judge.iter().map(|command| time(&|| peer(command)));
        chart.compare(name, &ours, peers.min_by(|a, b| a.seconds.total_cmp(&b.seconds)).as_ref());
    }
}
