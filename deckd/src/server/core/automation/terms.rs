//! What a run's tasks are given.

use crate::server::core::Core;

impl Core {
    /// For a definition that is being saved.
    pub(super) fn check_terms(
        &self,
        _: &std::path::Path,
        _: &fleet::automation::Terms,
    ) -> anyhow::Result<()> {
        Ok(())
    }
}
