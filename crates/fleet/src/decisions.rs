//! What a project has decided.
