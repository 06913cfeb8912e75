//! The firings of named rules, as callers hear of them: up to the present moment, and each once.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Engine;
use crate::events::substep::Record;
use crate::events::{Agenda, Firing, LISTED};
use crate::integrate::adaptive::When;
use crate::model::Members;

/// What has been taken that the run may still come to list: the firings within its planned step, and those of a batch of
/// actions that is settled again.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    until: Option<f64>,
    of_batch: Arc<BTreeSet<(usize, Option<Members>)>>,
}

impl Heard {
    /// The firings of a record until some moment, but for those that have been taken.
    fn news(&self, record: &Record, when: When) -> impl Iterator<Item = Firing> {
        record.firings(when).filter(|firing| Some(firing.t) > self.until)
    }

    /// Adds those to the agenda's log.
    pub fn list(&self, record: &Record, when: When, agenda: &mut Agenda) {
        self.news(record, when).for_each(|firing| agenda.record(firing));
    }
}

impl Engine {
    /// The firings that have not been taken.
    pub fn firings(&mut self) -> Vec<Firing> {
        self.show_batch();
        let (run, mut log) = (&self.run, self.run.agenda.log.to_vec());
        log.retain(|firing| {
            Some(firing.t) != run.heard.until || !run.heard.of_batch.contains(&(firing.rule, firing.body))
        });
        if let Some(record) = run.plan.as_ref().and_then(|plan| plan.record.as_ref()) {
            log.extend(run.heard.news(record, When::at(run.state.t, run.now)).take(LISTED - log.len()));
        }
        log
    }

    /// The same, which are then no longer listed.
    pub fn take_firings(&mut self) -> Vec<Firing> {
        let (log, run) = (self.firings(), &mut self.run);
        if let Some(unsettled) = run.unsettled.as_mut().map(Arc::make_mut) {
            let settled = run.agenda.log.iter().skip(unsettled.agenda.log.len());
            let earlier = unsettled.heard.of_batch.iter().copied().filter(|_| unsettled.heard.until == Some(run.now));
            let of_batch = Arc::new(settled.map(|firing| (firing.rule, firing.body)).chain(earlier).collect());
            (unsettled.agenda.log, unsettled.heard) = (Arc::default(), Heard { until: Some(run.now), of_batch });
        }
        (run.agenda.log, run.heard) = (Arc::default(), Heard { until: Some(run.now), ..Heard::default() });
        log
    }
}
