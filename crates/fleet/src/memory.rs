//! What agents are to remember, as Markdown.

use crate::numbered::numbered_id;

numbered_id!(EditId, 'E', "an edit's id looks like E4; `fm memory log` lists them");
