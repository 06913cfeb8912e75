//! The links, joints, ropes and cloth of a random scene.

use super::*;

impl Draft {
    /// The centre or a corner of a body, as an anchor and as a link's end.
    fn anchor_on(&mut self, body: &Loose) -> (Anchor, String) {
        let at = if self.chance(0.5) { body.half_size } else { DVec3::ZERO };
        let end = format!("{{ body = '{}', at = {} }}", body.name, self.length(at));
        (Anchor { body: Some(body.name.clone()), at }, end)
    }

    /// Each body may be linked to an earlier one, or to the world, so there are chains and trees but no loops.
    pub(super) fn links(&mut self, may_tether: bool) {
        let (bodies, share) = (self.loose.clone(), self.one_of(&[0.0, 0.3, 0.8]));
        for (index, body) in bodies.iter().enumerate() {
            if !self.chance(share) || (index == 0 && !may_tether) {
                continue;
            }
            self.scene.is_gas = false;
            let (first, from) = self.anchor_on(body);
            let (second, to) = if index == 0 || (may_tether && self.chance(0.3)) {
                let at = body.position.with_y(RAFTER).with_x(self.number(3.0..7.0));
                (Anchor { body: None, at }, self.length(at))
            } else {
                let other = self.one_of(&bodies[..index]);
                self.anchor_on(&other)
            };
            let kind = self.one_of(&["rod", "string", "spring"]);
            let mut keys = format!("type = '{kind}'; between = [{from}, {to}]");
            // A rod that is not at rest along its length is jerked at the start, and a string when it goes taut.
            self.scene.is_conservative &= kind == "spring";
            if kind == "spring" {
                keys += &format!("; stiffness = '{}*M/T^2'", self.one_of(&[4, 40, 400]));
                if self.is_lossy && self.chance(0.5) {
                    keys += &format!("; damping = '{}*M/T'", self.number(0.1..2.0));
                }
            } else if self.chance(0.15) {
                keys += &format!("; breaks_at = '{}*M*L/T^2'", self.one_of(&[30, 300]));
            } else {
                self.scene.spans.push(Span { ends: [first, second], may_slacken: kind == "string" });
            }
            self.add("link", &keys);
        }
    }

    /// Each body that turns is joined to an earlier one, or to the world, so there are chains and trees but no loops.
    pub(super) fn joints(&mut self, may_tether: bool) {
        let bodies: Vec<_> = self.loose.iter().filter(|body| body.turns).cloned().collect();
        for (index, body) in bodies.iter().enumerate().skip(usize::from(!may_tether)) {
            // A joint jerks its bodies at the start.
            (self.scene.is_gas, self.scene.is_conservative) = (false, false);
            let other = (index > 0 && !(may_tether && self.chance(0.3))).then(|| self.one_of(&bodies[..index]));
            let names: Vec<_> = other.iter().chain([body]).map(|body| body.name.clone()).collect();
            self.scene.joined.extend(<[String; 2]>::try_from(names.clone()));
            let (axis, is_flat) = (self.around_zero(1.0) + 0.005 * DVec3::X, self.scene.dimensions == 2);
            let (axis, at) = (self.scene.vector(axis, "1"), body.position + self.around_zero(0.7));
            let (at, centre) = (self.length(at), format!("{}.pos", body.name));
            let kind = self.one_of(&["hinge", "hinge", "slider", "weld", "socket", "track", "formula"]);
            let keys = match kind {
                "hinge" | "socket" if is_flat => format!("type = 'hinge'; at = {at}"),
                "hinge" => format!("type = 'hinge'; at = {at}; axis = {axis}"),
                "socket" => format!("type = 'socket'; at = {at}; axis = {axis}; swing = 0.8; twist = 1.2"),
                "slider" => format!("type = 'slider'; axis = {axis}; limits = '[-0.5, 0.8]*L'"),
                "weld" => format!("type = 'weld'; at = {at}"),
                "track" => {
                    let curve = self.scene.formulas(["sin(u)", "0.5 - 0.5*cos(2*u)", "0.3*u"], "L");
                    format!("type = 'track'; range = [-1, 1.2]; curve = '{centre} + {}'", curve.trim_matches('\''))
                }
                _ => {
                    let from =
                        other.map_or_else(|| at.trim_matches('\'').into(), |other| format!("{}.pos", other.name));
                    self.add(
                        "joint",
                        &format!("type = 'formula'; name = 'stop{index}'; keep = 'len({centre} - {from}) <= 9*L'"),
                    );
                    continue;
                }
            };
            let (per, most) = if kind == "slider" || kind == "track" { ("L", "M*L/T^2") } else { ("1", "M*L^2/T^2") };
            let drives = [
                format!("; friction = '0.5*{most}'"),
                format!("; stiffness = '5*{most}/{per}'; damping = '0.05*{most}*T/{per}'"),
                format!("; motor = {{ speed = '2*cos(t/T)*{per}/T', max = '3*{most}' }}"),
                String::new(),
            ];
            let has_coordinate = keys.contains("'hinge'") || per == "L";
            let (drive, limits) = (self.one_of(&drives), keys.contains("'hinge'") && self.chance(0.5));
            let drive = if has_coordinate { drive.as_str() } else { "" };
            let name = if drive.contains("motor") { "motor" } else { "stop" };
            let limits = if limits { "; limits = [-0.6, 1.1]" } else { "" };
            self.add("joint", &format!("name = '{name}{index}'; between = {names:?}; {keys}{limits}{drive}"));
        }
        if let Some(body) = bodies.first().filter(|_| may_tether && self.chance(0.3)) {
            let torque = self.turn(0.1, "M*L^2/T^2");
            self.add("force", &format!("on = '{}'; torque = {torque}", body.name));
        }
    }

    /// Adds a rope or a cloth whose particles are joined in these pairs.
    fn particles(&mut self, table: &str, mut keys: String, is_pinned: bool, edges: impl Iterator<Item = [usize; 2]>) {
        (self.scene.is_conservative, self.scene.is_gas) = (false, false);
        keys += &format!("; mass = '{}*M'; radius = '0.1*L'", self.one_of(&[0.5, 2.0]));
        if is_pinned {
            keys += self.one_of(&["; pin = [0]", "; pin = [0, 3]"]);
        }
        if self.chance(0.3) {
            keys += "; bend = '0.4/T'";
        }
        self.add_free(table, table, &keys);
        let anchor = |index| Anchor { body: Some(format!("{table}[{index}]")), at: DVec3::ZERO };
        self.scene.spans.extend(edges.map(|ends| Span { ends: ends.map(anchor), may_slacken: false }));
    }

    pub(super) fn rope(&mut self, is_pinned: bool) {
        let (from, links) = (DVec3::new(self.number(2.0..5.0), RAFTER, 2.0), self.one_of(&[4, 9]));
        let (from, to) = (self.length(from), self.length(from + 2.7 * DVec3::X));
        let keys = format!("from = {from}; to = {to}; links = {links}; length = '2.75*L'");
        self.particles("rope", keys, is_pinned, (0..links).map(|link| [link, link + 1]));
    }

    pub(super) fn cloth(&mut self, is_pinned: bool) {
        let [corner, across, down] =
            [DVec3::new(4.0, RAFTER, 1.0), 1.8 * DVec3::X, 1.2 * DVec3::Z].map(|vector| self.length(vector));
        let keys = format!("corner = {corner}; across = {across}; down = {down}; grid = [4, 3]");
        let along_rows = (0..12).filter(|index| index % 4 < 3).map(|index| [index, index + 1]);
        self.particles("cloth", keys, is_pinned, along_rows.chain((0..8).map(|index| [index, index + 4])));
    }
}
