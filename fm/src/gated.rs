//! `fm gated`, which runs a gated command.

pub fn run(_: &[std::ffi::OsString]) -> crate::failure::Outcome {
    anyhow::bail!("not built yet")
}
