//! The `podstamp` command.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    podstamp::main()
}
