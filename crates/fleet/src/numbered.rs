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
                self.host().write_prefix(f)?;
                write!(f, "{}{}", $letter, self.bare().0)
            }
        }

        impl std::str::FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<$name, &'static str> {
                let number = text.trim().trim_start_matches([$letter, $letter.to_ascii_lowercase()]).parse();
                number.ok().filter(|&it| it <= $crate::host_id::MAX_NUMBER).map($name).ok_or($help)
            }
        }

        $crate::host_id::hosted_id!($name);
    };
}

pub(crate) use numbered_id;
