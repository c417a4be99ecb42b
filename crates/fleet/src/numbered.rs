//! Ids that are a letter and a number.

/// `$help` is what is said of text that is no such id.
macro_rules! numbered_id {
    ($name:ident, $letter:literal, $help:literal) => {
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
        )]
        #[serde(try_from = "String", into = "String")]
        pub struct $name(pub u64);

        impl $name {
            /// The id that `text` is, letter and all, where it could be a name as well.
            pub fn spelled(text: &str) -> Option<$name> {
                text.starts_with([$letter, $letter.to_ascii_lowercase()]).then(|| text.parse().ok())?
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "{}{}", $letter, self.0)
            }
        }

        impl std::str::FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<$name, &'static str> {
                let number = text.trim().trim_start_matches([$letter, $letter.to_ascii_lowercase()]).parse();
                number.map($name).map_err(|_| $help)
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(text: String) -> Result<$name, Self::Error> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.to_string()
            }
        }
    };
}

pub(crate) use numbered_id;
