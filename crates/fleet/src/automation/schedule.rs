//! Five-field cron in a time zone.

use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule, Seconds, Year};
use jiff::Timestamp;
use jiff::tz::TimeZone;

pub const MAX_CRON_CHARS: usize = 100;

pub struct Schedule {
    cron: Cron,
    zone: TimeZone,
}

pub fn parse_cron(text: &str) -> Result<Cron, String> {
    const HOW: &str = "give minute, hour, day, month and weekday, as in \"0 9 * * 1-5\", or @hourly, @daily, @weekly or @monthly";
    if text.len() > MAX_CRON_CHARS {
        return Err(format!("the limit is {MAX_CRON_CHARS} characters"));
    }
    let parser = CronParser::builder().seconds(Seconds::Disallowed).year(Year::Disallowed);
    // As in cron, "30 2,14 * * *" names times of day, which a change of the clocks neither skips nor doubles.
    let parser = parser.fixed_time_rule(FixedTimeRule::NoWildcard).build();
    let cron =
        parser.parse(text).map_err(|error| format!("{}; {HOW}", error.to_string().trim_end_matches('.')))?;
    let start = Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC);
    cron.find_next_occurrence(&start, false).map_err(|_| "no day is like that".to_owned())?;
    Ok(cron)
}

/// This reads the system's time zone database, once for each zone.
pub fn find_zone(name: &str) -> Result<TimeZone, String> {
    TimeZone::get(name).map_err(|_| {
        "give an IANA time zone that this machine's tzdata has, such as Europe/Berlin or UTC".into()
    })
}

impl Schedule {
    pub fn new(cron: &str, zone: &str) -> Result<Schedule, String> {
        Ok(Schedule { cron: parse_cron(cron)?, zone: find_zone(zone)? })
    }

    pub fn after(&self, at: Timestamp) -> Option<Timestamp> {
        let at = Timestamp::from_second(at.as_second()).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_next_occurrence(&at, false).ok()?.timestamp())
    }

    /// The last moment up to and including `at`.
    pub fn until(&self, at: Timestamp) -> Option<Timestamp> {
        let at = Timestamp::from_second(at.as_second()).ok()?.to_zoned_datetime(self.zone.clone());
        Some(self.cron.find_previous_occurrence(&at, true).ok()?.timestamp())
    }

    pub fn words(&self) -> String {
        format!("{} ({})", self.cron.describe().trim_end_matches('.'), self.zone.iana_name().unwrap_or("UTC"))
    }
}
