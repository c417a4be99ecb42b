fn main() -> std::process::ExitCode {
    deckd::run_role_if_asked();
    fm::main()
}
