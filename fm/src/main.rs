fn main() -> std::process::ExitCode {
    deckd::run_role_if_asked();
    deckd::make_stdin_pollable();
    fm::main()
}
