//! The command: its arguments, and what it prints.

mod args;
mod command;
mod console;
mod filter;
mod flags;
mod helm_plugin;
mod help;
mod kinds;
mod mode;
mod parsing;
mod subcommands;

pub use command::main;
