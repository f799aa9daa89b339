//! The `slided` command.

fn main() -> std::process::ExitCode {
    slided::run_command_line()
}
