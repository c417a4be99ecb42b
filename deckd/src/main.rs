fn main() -> std::process::ExitCode {
    deckd::run_role_if_asked();
    deckd::service::main()
}
