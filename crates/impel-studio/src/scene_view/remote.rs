//! The window's side of a player. It lends the player out for each frame, and keeps what comes back.

use std::time::Duration;

use crate::play::{Look, Order, Painter, Player, Request, Response};
use crate::task::{Crash, Crew, Deadline, Task, collect};

/// How long the window waits for a frame before it goes on without.
const WAIT: Duration = Duration::from_millis(12);
/// The most seconds of playback in one frame. After a longer gap, the scene does not leap to catch up.
const LONGEST_FRAME: f64 = 0.25;
/// Playback counts as slow below the first share of its speed, until it is back above the second.
const SLOW: [f64; 2] = [0.85, 0.96];

type Seat = Box<(Player, Painter)>;

/// What a still picture depends on.
type RequestKey = (Look, [u32; 2], Option<f64>, Vec<String>, bool);

pub struct Remote {
    pub shown: Response,
    seat: Option<Seat>,
    away: Option<Task<(Seat, Response)>>,
    orders: Vec<Order>,
    /// Whether it has taken orders with it.
    has_orders_away: bool,
    asked: Option<RequestKey>,
    /// The time that was last sought, until it is shown.
    sought: Option<f64>,
    /// The window's clock at the last frame.
    last_turn: f64,
    /// And at the last one that played.
    last_played: Option<f64>,
    /// The simulated time that real time called for, in the frame that is being made.
    owed: f64,
    /// The share of that which has been played: over many frames, and over the last few.
    shares: [f64; 2],
    is_slow: bool,
}

impl Remote {
    pub fn new(mut player: Player, look: Look, size: [u32; 2]) -> Self {
        let mut painter = Painter::default();
        Self {
            shown: player.reply(&mut painter, Request::plain(look, size), Deadline::never()),
            seat: Some(Box::new((player, painter))),
            away: None,
            orders: Vec::new(),
            has_orders_away: false,
            asked: None,
            sought: None,
            last_turn: f64::INFINITY,
            last_played: None,
            owed: 0.0,
            shares: [1.0; 2],
            is_slow: false,
        }
    }

    pub fn order(&mut self, order: Order) {
        // While a heavy scene is away, only the last of a row of moves or seeks matters.
        let is_move = |order: &Order| match order {
            Order::Act(gesture) => gesture.grab.is_none() && gesture.mouse_down.is_none() && gesture.params.is_empty(),
            Order::Hover(_) | Order::Seek(_) => true,
            Order::Try(..) | Order::Record(_) => false,
        };
        let is_alike =
            |last: &mut Order| std::mem::discriminant(last) == std::mem::discriminant(&order) && is_move(last);
        self.orders.pop_if(|last| is_move(&order) && is_alike(last));
        self.sought = if let Order::Seek(t) = order { Some(t) } else { self.sought };
        self.orders.push(order);
    }

    /// The time that is shown, or soon will be.
    pub fn time(&self) -> f64 {
        self.sought.unwrap_or(self.shown.frame.time())
    }

    /// Whether all that was ordered is shown, a passing mouse aside.
    pub fn has_obeyed(&self) -> bool {
        self.orders.iter().all(|order| matches!(order, Order::Hover(_))) && !self.has_orders_away
    }

    /// Whether it has also stopped working.
    pub fn is_settled(&self) -> bool {
        self.orders.is_empty() && self.away.is_none() && self.shown.seeking.is_none()
    }

    /// The share of its speed at which the scene plays, if that is too little.
    pub fn slowness(&self) -> Option<f64> {
        (self.is_slow && self.last_played.is_some()).then_some(self.shares[1])
    }

    /// The player, once it is back.
    pub fn player(&mut self) -> Result<&mut Player, Crash> {
        self.receive(Duration::MAX)?;
        Ok(&mut self.seat.as_mut().ok_or(Crash)?.0)
    }

    /// Asks for the next frame, if it would differ. `rate` is the simulated time in a second, and `now` is in seconds.
    pub fn turn(&mut self, crew: &Crew, mut request: Request, rate: f64, now: f64) -> Result<(), Crash> {
        self.receive(Duration::ZERO)?;
        let rate = if self.shown.halt.is_some() { 0.0 } else { rate };
        self.last_played = self.last_played.filter(|_| rate > 0.0);
        let key = Some((request.look, request.size, request.density, request.formulas.clone(), request.energy));
        let is_still = rate == 0.0 && self.orders.is_empty() && self.shown.seeking.is_none() && !self.shown.is_coarse;
        let Some(mut seat) = self.seat.take_if(|_| !is_still || key != self.asked) else { return Ok(()) };

        let seconds = if rate > 0.0 { self.last_played.replace(now).map_or(0.0, |last| now - last) } else { 0.0 };
        (request.passed, request.orders) = (rate * seconds.min(LONGEST_FRAME), std::mem::take(&mut self.orders));
        let is_overtaken = request.orders.iter().any(|order| !matches!(order, Order::Hover(_) | Order::Record(_)));
        request.orders.extend(self.shown.seeking.filter(|_| !is_overtaken).map(Order::Seek));
        let is_seeking = request.orders.iter().any(|order| matches!(order, Order::Seek(_)));
        (self.asked, self.owed) = (key, if is_seeking { 0.0 } else { rate * seconds });
        self.has_orders_away = request.orders.iter().any(|order| !matches!(order, Order::Hover(_)));
        // Where the window itself is slow to draw, the simulation gets as long as the rest of a frame does.
        let half_a_frame = Duration::try_from_secs_f64(0.5 * (now - std::mem::replace(&mut self.last_turn, now)));
        let slice = half_a_frame.unwrap_or_default().clamp(crew.pace.slice, crew.pace.slice.saturating_mul(8));
        self.away = Some(crew.start(move || {
            let (player, painter) = &mut *seat;
            let shown = player.reply(painter, request, Deadline::after(slice));
            (seat, shown)
        }));
        self.receive(WAIT)
    }

    fn receive(&mut self, wait: Duration) -> Result<(), Crash> {
        let Some((seat, mut shown)) = collect(&mut self.away, wait).transpose()? else { return Ok(()) };
        if self.owed > 0.0 && shown.halt.is_none() {
            let share = shown.played / self.owed;
            self.shares = [(0, 0.1), (1, 0.3)].map(|(k, gain)| self.shares[k] + gain * (share - self.shares[k]));
            self.is_slow = self.shares[0] < SLOW[usize::from(self.is_slow)];
        }
        if !self.orders.iter().any(|order| matches!(order, Order::Seek(_))) {
            self.sought = shown.seeking;
        }
        shown.is_too_late |= self.shown.is_too_late;
        shown.recording = shown.recording.or(self.shown.recording.take());
        (self.seat, self.shown, self.has_orders_away) = (Some(seat), shown, false);
        Ok(())
    }
}
