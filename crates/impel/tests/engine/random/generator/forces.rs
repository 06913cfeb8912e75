//! The forces and rules of a random scene.

use super::*;

impl Draft {
    fn force(&mut self, name: &str, keys: &str) {
        self.add("force", &format!("name = '{name}'; on = {:?}; {keys}", self.free_groups));
    }

    /// Those between the bodies, which keep their momentum.
    pub(super) fn inner_forces(&mut self) {
        if !self.scene.has_heap && self.chance(0.15) {
            self.force("attraction", "type = 'gravitation'; G = '2*L^3/M/T^2'; softening = '0.3*L'");
        }
        if !self.scene.has_heap && self.chance(0.15) {
            let bump = format!("'{}*M*(L/T)^2*max(0, 1 - r/(2*L))^3'", self.one_of(&[-5, 5, 60]));
            self.force("bump", &format!("type = 'pair'; cutoff = '2*L'; potential = {bump}"));
        }
    }

    pub(super) fn outer_forces(&mut self) {
        if self.chance(0.2) {
            self.scene.is_conservative = false;
            let law = self.one_of(&["linear = '0.4*M/T'", "quadratic = '0.1*M/L'"]);
            let region = self.one_of(&["", "; where = 'y < 2.5*L'"]);
            self.force("drag", &format!("type = 'drag'; {law}{region}"));
        }
        if self.chance(0.12) {
            self.force("bowl", "potential = '0.5*m*(x - 5*L)^2/T^2'");
        }
        if self.chance(0.12) {
            self.scene.is_conservative = false;
            let push = self.scene.formulas(["6*sin(3*t/T)", "0", "1"], "L/T^2");
            self.force("gust", &format!("where = 't > 1.5*T'; acceleration = {push}"));
        }
    }

    fn rule(&mut self, keys: &str) {
        self.scene.is_conservative = false;
        self.add("rule", keys);
    }

    pub(super) fn rules(&mut self) {
        let groups = self.free_groups.iter().filter(|name| !["rope", "cloth"].contains(&name.as_str()));
        let groups: Vec<String> = groups.cloned().collect();
        if self.chance(0.2) {
            let at = self.length(DVec3::new(0.4, 7.6, 2.0));
            let (velocity, material) = (self.scene.formulas(["2.5 + nudge", "-1", "0.2"], "L/T"), self.material());
            let keys = format!("position = {at}; velocity = {velocity}; radius = '0.16*L'; mass = '0.4*M'{material}");
            self.add("body", &format!("name = 'drop'; count = 0; {keys}"));
            self.rule("every = '0.37*T'; spawn = 'drop'");
            if self.chance(0.3) {
                self.rule("on = 'drop'; touches = 'room'; remove = true");
            }
        }
        if self.chance(0.15) {
            let (group, kick) = (self.one_of(&groups), self.around_zero(1.0));
            self.rule(&format!("on = '{group}'; at = '1.3*T'; impulse = {}", self.scene.vector(kick, "M*L/T")));
        }
        if self.chance(0.12) {
            let (group, height) = (self.one_of(&groups), self.number(0.6..GROUND));
            self.rule(&format!("on = '{group}'; when = 'y < {height}*L'; remove = true"));
            self.scene.drain = Some((group, height));
        }
        if self.chance(0.12) {
            let group = self.one_of(&groups);
            self.add("rule", &format!("name = 'hit'; on = '{group}'; touches = 'room'"));
        }
    }
}
