//! The sliders and number fields of every panel. They read numbers as a scene does, and let a finger scroll past them.

use std::ops::RangeInclusive;

use eframe::egui::style::ScrollAnimation;
use eframe::egui::{Context, DragValue, Event, Id, Response, Slider, SliderClamping, TouchPhase, Ui, Vec2, vec2};
use impel::Scene;
use impel::internal::Compiled;
use impel_formula::Dimension;

use crate::look::{self, named};
use crate::text::{WrittenUnit, tidy};

/// A finger that has moved this many points has shown which way it is going.
const SWIPE: f32 = 8.0;

/// What the finger on the screen is doing.
#[derive(Clone, Copy, Default, PartialEq)]
enum Finger {
    /// There is none, or it taps or goes sideways.
    #[default]
    Sets,
    /// Something is pressed. In a browser, only the next frame tells whether that is a finger.
    Pressed,
    Undecided,
    Scrolls,
}

impl Finger {
    fn id() -> Id {
        Id::unique("finger")
    }

    fn now(context: &Context) -> Self {
        context.data(|data| data.get_temp(Self::id())).unwrap_or_default()
    }

    /// Passes a swipe that began on a control on to the panel around it.
    fn scroll(self, ui: &Ui, control: &Response) {
        if self == Self::Scrolls && control.is_pointer_button_down_on() {
            let moved = ui.input(|input| input.pointer.delta().y);
            ui.scroll_with_delta_animation(vec2(0.0, moved), ScrollAnimation::none());
        }
    }
}

/// Call it once in a frame, before any field.
pub fn follow_finger(context: &Context) {
    let before = Finger::now(context);
    let finger = context.input(|input| {
        let lands = input.events.iter().any(|event| matches!(event, Event::Touch { phase: TouchPhase::Start, .. }));
        let pointer = &input.pointer;
        let finger = match before {
            _ if lands => Finger::Undecided,
            _ if pointer.any_pressed() && !pointer.any_released() => Finger::Pressed,
            Finger::Pressed => Finger::Sets,
            _ => before,
        };
        let moved = pointer.interact_pos().zip(pointer.press_origin()).map_or(pointer.delta(), |(at, from)| at - from);
        match finger {
            _ if !pointer.any_down() && !pointer.any_released() => Finger::Sets,
            Finger::Undecided if moved.length() >= SWIPE && moved.y.abs() > moved.x.abs() => Finger::Scrolls,
            Finger::Undecided if moved.length() >= SWIPE || pointer.any_released() => Finger::Sets,
            finger => finger,
        }
    });
    context.data_mut(|data| data.insert_temp(Finger::id(), finger));
    (finger == Finger::Pressed).then(|| context.request_repaint());
}

/// A value that a control can read, and may set unless the finger on it is scrolling.
fn guarded(value: &mut f64, finger: Finger) -> impl FnMut(Option<f64>) -> f64 {
    move |new| {
        *value = new.filter(|_| finger == Finger::Sets).unwrap_or(*value);
        *value
    }
}

/// A number, and how its controls count.
pub struct Number<'a> {
    pub name: &'a str,
    /// That which it is shown in, and which a bare number is typed in.
    pub unit: WrittenUnit,
    /// The kind of quantity that can be typed, if it is known.
    pub kind: Option<Dimension>,
    /// In SI units. A typed value outside it is refused.
    pub allowed: RangeInclusive<f64>,
    /// The change for each point that the field is dragged by, in SI units.
    pub speed: f64,
    /// A typed formula may use its params.
    pub scene: Option<&'a Scene>,
}

impl<'a> Number<'a> {
    pub fn new(name: &'a str, kind: Option<Dimension>, speed: f64) -> Self {
        Self { name, unit: WrittenUnit::default(), kind, allowed: f64::MIN..=f64::MAX, speed, scene: None }
    }

    /// A slider over a range, in SI units. Says whether the user changed the value.
    pub fn slider(&self, ui: &mut Ui, value: &mut f64, range: RangeInclusive<f64>, step: Option<f64>) -> bool {
        let (size, finger) = (self.unit.size, Finger::now(ui.ctx()));
        let mut shown = *value / size;
        let slider = Slider::from_get_set(range.start() / size..=range.end() / size, guarded(&mut shown, finger));
        let slider = slider.show_value(false).clamping(SliderClamping::Edits).step_by(step.unwrap_or(0.0) / size);
        let response = named(ui.add(slider), &format!("{} slider", self.name));
        finger.scroll(ui, &response);
        self.take(value, shown)
    }

    /// A field that shows five figures, and its unit. Says whether the user changed the value.
    pub fn field(&self, ui: &mut Ui, value: &mut f64, room: Vec2) -> bool {
        let shown = *value / self.unit.size;
        let spelled = tidy(format!("{shown:.4e}").parse().unwrap_or(shown));
        let before = *value;
        self.spelled_field(ui, value, ["", &spelled], room, &format!("{} value", self.name));
        *value != before
    }

    /// A field with this prefix and these figures, and this `label` for screen readers.
    pub fn spelled_field(&self, ui: &mut Ui, value: &mut f64, text: [&str; 2], room: Vec2, label: &str) -> Response {
        let ([prefix, spelled], size, symbol) = (text, self.unit.size, &self.unit.symbol);
        let (before, finger, context) = (*value / size, Finger::now(ui.ctx()), ui.ctx().clone());
        let (mut shown, typed) = (before, std::cell::Cell::new(None));
        // The field gives its text back whenever it is left, and figures that were only looked at must not round the value.
        let is_text = |event: &Event| matches!(event, Event::Text(_) | Event::Paste(_));
        let was_edited = ui.data(|data| data.get_temp(Id::unique("field is edited"))) == Some(true);
        let is_edited = was_edited || ui.input(|input| input.events.iter().any(is_text));
        let read = |text: &str| {
            let number =
                (is_edited || text != spelled).then(|| self.read(text).map_err(|why| look::tell(&context, why)).ok());
            typed.set(number.flatten());
            None
        };
        let field = DragValue::from_get_set(guarded(&mut shown, finger))
            .speed(self.speed / size)
            .range(self.allowed.start() / size..=self.allowed.end() / size)
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(|_, _| spelled.into())
            .custom_parser(read)
            .prefix(prefix)
            .suffix(if symbol.is_empty() || symbol == "°" { symbol.clone() } else { format!(" {symbol}") });
        let response = named(if room == Vec2::ZERO { ui.add(field) } else { ui.add_sized(room, field) }, label);
        finger.scroll(ui, &response);
        if response.has_focus() {
            let is_edited = is_edited && !response.gained_focus();
            ui.data_mut(|data| data.insert_temp(Id::unique("field is edited"), is_edited));
        }
        self.take(value, shown);
        *value = typed.get().unwrap_or(*value);
        response
    }

    /// Takes what a control shows, unless that differs only by the round-off of its unit.
    fn take(&self, value: &mut f64, shown: f64) -> bool {
        let is_changed = shown != *value / self.unit.size && tidy(shown) != tidy(*value / self.unit.size);
        if is_changed {
            let new = tidy(shown).parse().unwrap_or(shown) * self.unit.size;
            *value = new.max(*self.allowed.start()).min(*self.allowed.end());
        }
        is_changed
    }

    /// What a typed text means in SI units, or else a sentence that says why it has no meaning here.
    fn read(&self, text: &str) -> Result<f64, String> {
        // A comma that cannot part thousands is a decimal one, as many keyboards have it. The reader explains any other.
        let is_decimal = |(whole, rest): (&str, &str)| {
            let fraction = rest.chars().take_while(char::is_ascii_digit).count();
            whole.parse::<i64>().is_ok_and(|whole| whole == 0 || fraction != 3)
        };
        let text = text.trim();
        let text = if text.split_once(',').is_some_and(is_decimal) { text.replacen(',', ".", 1) } else { text.into() };
        let bare = impel_formula::constant(&text, Some(Dimension::NONE)).map(|number| number * self.unit.size);
        let value = bare.or_else(|_| match self.scene {
            Some(scene) => {
                scene.number("value", &text, self.kind).map_err(|error| error.problems()[0].message().into())
            }
            None => impel_formula::constant(&text, self.kind).map_err(|errors| errors[0].to_string()),
        });
        let value = value.map_err(|why| look::sentence(format!("`{text:.40}` is not taken: {why}")))?;
        let bound = |side, end: f64| {
            let end = format!("{} {}", tidy(end / self.unit.size), self.unit.symbol);
            Err(format!("`{text:.40}` is not taken: {} must be at {side} {}.", self.name.trim(), end.trim()))
        };
        match (*self.allowed.start(), *self.allowed.end()) {
            (low, _) if value < low => bound("least", low),
            (_, high) if value > high => bound("most", high),
            _ => Ok(value),
        }
    }
}

/// A field for a moment of a scene's run, with this prefix and these figures.
pub fn time(ui: &mut Ui, scene: &Scene, name: &str, t: &mut f64, text: [&str; 2]) -> Response {
    let speed = scene.model().view.speed / crate::play::FRAMES;
    let number =
        Number { allowed: 0.0..=f64::MAX, scene: Some(scene), ..Number::new(name, Some(Dimension::TIME), speed) };
    number.spelled_field(ui, t, text, vec2(92.0, 24.0), name)
}
