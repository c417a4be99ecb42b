//! The tools as their callers meet them: over MCP and `fm tool`, in each role.

mod bridge;
mod clients;
mod limits;
pub mod rig;
mod roles;
