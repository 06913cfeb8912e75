//! The ledger's running sums.

/// The energy that each source has added since the start, measured from its own forces or impulses.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// By `[[joint]]` and then by force, in the model's order. Empty if no ledger is kept.
    pub named: Vec<f64>,
    pub contacts: f64,
    pub merges: f64,
    pub links: f64,
    pub rules: f64,
    pub drives: f64,
    pub rates: f64,
}

/// A source whose work builds up smoothly, as the integral of a power.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    Links,
    Drives,
    Rates,
    /// A place in [`Work::named`].
    Named(usize),
}

impl Account {
    /// Its place in a list of powers.
    #[inline]
    pub fn place(self) -> usize {
        match self {
            Self::Links => 0,
            Self::Drives => 1,
            Self::Rates => 2,
            Self::Named(place) => 3 + place,
        }
    }
}

impl Work {
    /// Adds another's sums to its own.
    pub fn include(&mut self, other: &Self) {
        self.named.resize(self.named.len().max(other.named.len()), 0.0);
        self.accrue(&[&[other.links, other.drives, other.rates], &other.named[..]].concat(), 1.0);
        self.contacts += other.contacts;
        self.merges += other.merges;
        self.rules += other.rules;
    }

    /// An account's sum. None for a named one, if no ledger is kept.
    pub fn of(&mut self, account: Account) -> Option<&mut f64> {
        match account {
            Account::Links => Some(&mut self.links),
            Account::Drives => Some(&mut self.drives),
            Account::Rates => Some(&mut self.rates),
            Account::Named(place) => self.named.get_mut(place),
        }
    }

    /// Adds what a list of powers does in this much time.
    #[inline]
    pub fn accrue(&mut self, powers: &[f64], time: f64) {
        let sums = [&mut self.links, &mut self.drives, &mut self.rates].into_iter().chain(&mut self.named);
        sums.zip(powers).for_each(|(sum, power)| *sum += power * time);
    }
}
