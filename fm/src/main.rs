fn main() -> std::process::ExitCode {
    deckd::run_role_if_asked_of_fm();
    deckd::make_stdin_pollable();
    // A package's `deckd` is a link to this program.
    match std::env::args_os().next() {
        Some(name) if std::path::Path::new(&name).ends_with("deckd") => deckd::service::main(),
        _ => fm::main(),
    }
}
