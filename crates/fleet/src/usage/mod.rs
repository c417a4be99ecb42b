//! The login's usage limits.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What the person is shown of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// Why agents are held, in a few words, and until when.
    pub held: Option<(String, Timestamp)>,
    /// How much of the five-hour limit is used, and when that starts over.
    pub five_hour: Option<(f64, Timestamp)>,
    /// Dollars are then only a measure.
    pub is_subscription: bool,
}
