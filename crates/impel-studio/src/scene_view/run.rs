//! The scene that is running, and how it stands to the document.

use impel::Scene;
use impel::internal::{Column, Compiled, Gesture, Inspect};
use impel_render::Stage;

use super::energy::Bars;
use super::remote::Remote;
use crate::play::{Checked, Launched, Look, Order};
use crate::text::{self, Recording, Version};

/// Seconds of playback that a scene is made to go on for after its last recorded input, if it is twice that long.
const AFTERMATH: f64 = 3.0;

pub struct Run {
    pub remote: Remote,
    pub look: Look,
    /// That which the run began with.
    pub(super) scene: Scene,
    /// The document's last sound version. It differs if the run has gone on through an edit.
    pub written: Checked,
    pub stage: Stage,
    /// What the sliders show, by slot.
    pub(super) values: Vec<f64>,
    pub bars: Bars,
    /// The params that the document has other values for, which the run is about to take.
    proposed: Vec<usize>,
    /// Whether to see first if they come too late to show.
    is_doubtful: bool,
    /// The params that it has taken on its way, though the document has them from the start, and the time of the last.
    tuned: Vec<usize>,
    tuned_at: f64,
    /// Whether they would have made another start.
    pub(super) wants_restart: bool,
}

impl Run {
    pub(super) fn new(written: Checked, launched: Launched, earlier: Option<&Self>, size: [u32; 2]) -> Self {
        let Launched { mut player, keeps_view, lowest } = launched;
        let (scene, stage, start) = (player.scene.clone(), player.stage.clone(), player.frame());
        let mut look = Look::of(scene.model());
        if let Some(earlier) = earlier {
            // A switch stays as the user left it, unless the text has changed its mind about it.
            let (asked, chosen, before) = (Look::of(earlier.scene.model()), earlier.look, &earlier.remote.shown.frame);
            look.trails = if look.trails == asked.trails { chosen.trails } else { look.trails };
            look.arrows = if look.arrows == asked.arrows { chosen.arrows } else { look.arrows };
            look.guides = if look.guides == asked.guides { chosen.guides } else { look.guides };
            look.viewpoint = if keeps_view { chosen.viewpoint } else { look.viewpoint };
            let row = chosen.selected.and_then(|id| before.view().index_of(id));
            let named = row.and_then(|row| scene.model().find(&before.view().name(row)));
            let row = named.and_then(|named| start.view().indices_of(named).next());
            look.selected = row.map(|row| start.view().ids()[row]);
        }
        Self {
            bars: Bars::new(lowest, earlier.map(|earlier| &earlier.bars)),
            values: start.view().params().to_vec(),
            remote: Remote::new(player, look, size),
            look,
            scene,
            written,
            stage,
            proposed: Vec::new(),
            is_doubtful: false,
            tuned: Vec::new(),
            tuned_at: 0.0,
            wants_restart: false,
        }
    }

    /// How long the document's scene lasts.
    pub fn duration(&self) -> f64 {
        self.written.scene.duration()
    }

    /// Half the picture's shorter side, in the world's units.
    pub(super) fn reach(&self) -> f64 {
        self.remote.shown.camera.outlook()[2].length()
    }

    pub(super) fn is_replaying(&self) -> bool {
        self.remote.shown.last_input.is_some_and(|last| last > self.remote.shown.frame.time())
    }

    /// Whether it has had inputs that the document lacks.
    pub(super) fn has_unrecorded(&self) -> bool {
        let (shown, written) = (&self.remote.shown, &self.written.scene.model().gestures);
        (shown.inputs, shown.last_input) != (written.len(), written.last().map(|last| last.t))
    }

    /// Whether going back to this time would show values that the document no longer has.
    pub(super) fn is_outdated_at(&self, t: f64) -> bool {
        !self.tuned.is_empty() && t < self.tuned_at
    }

    /// Has the run take a param from the document, once that is checked.
    pub(super) fn propose(&mut self, param: usize, is_doubtful: bool) {
        self.proposed.extend((!self.proposed.contains(&param)).then_some(param));
        self.is_doubtful |= is_doubtful;
    }

    /// Goes on under a new version of the document. `is_latest` if no newer one is waiting.
    pub(super) fn carry_on(&mut self, written: Checked, is_latest: bool) {
        let params: Vec<_> = self.proposed.iter().map(|&param| (param, written.scene.value(param).to_vec())).collect();
        if !params.is_empty() {
            let (ours, theirs) = (self.scene.start_view(), written.scene.start_view());
            let mut columns =
                [Column::POSITION, Column::VELOCITY].into_iter().flatten().chain([Column::MASS, Column::RADIUS]);
            self.wants_restart = columns.any(|column| ours.column(column) != theirs.column(column));
            self.tuned.extend(&self.proposed);
            self.tuned.sort_unstable();
            self.tuned.dedup();
            self.tuned_at = self.remote.time().next_up();
            let (change, reach) = (Gesture { params, ..Gesture::default() }, self.reach());
            let is_doubtful = std::mem::take(&mut self.is_doubtful);
            self.remote.order(if is_doubtful { Order::Try(change, reach) } else { Order::Act(change) });
        }
        self.proposed.retain(|_| !is_latest);
        self.written = written;
    }

    /// Forgets what was proposed and then refused, and sets the sliders to the moment shown.
    pub(super) fn settle(&mut self) {
        (self.proposed, self.is_doubtful) = (Vec::new(), false);
        self.remote.shown.frame.view().params().clone_into(&mut self.values);
    }

    /// The version of the document that repeats this run bit for bit: its params start as the run's did, and the run's
    /// inputs follow.
    pub(super) fn recorded(&mut self, version: &Version, recording: &Recording) -> Option<Version> {
        let mut version = version.clone();
        if !self.tuned.is_empty() {
            let began = (self.scene.text(), &text::tree(self.scene.text())?);
            let names = self.tuned.iter().map(|&param| &self.scene.model().params[param].name);
            version =
                version.patched(|tree, patch| names.for_each(|name| text::copy_param(patch, tree, name, began)))?;
        }
        let end = |own: f64| {
            let aftermath = (AFTERMATH * self.scene.model().view.speed).min(0.5 * own);
            text::snapped(recording.last + aftermath, 0.2 * aftermath)
        };
        let count = self.written.scene.model().gestures.len();
        let version = version.with_take(recording, count, self.duration(), end);
        version.filter(|version| version.size() <= impel::internal::limits::SCENE_BYTES).inspect(|_| self.tuned.clear())
    }
}
