//! Quantities with units.

use std::f64::consts::PI;

use impel_formula::{Dimension, Unit, constant, read_quantity};

#[test]
fn quantities_convert_to_the_last_bit() {
    let cases = [
        ("35 cm", 0.35, Dimension::LENGTH),
        ("\u{2212}50cm", -0.5, Dimension::LENGTH),
        ("36 km/h", 10.0, Dimension::SPEED),
        ("9.81 m/s^2", 9.81, Dimension::ACCELERATION),
        ("9.81 m/s²", 9.81, Dimension::ACCELERATION),
        ("9.81 m s-2", 9.81, Dimension::ACCELERATION),
        ("9.81 m/s/s", 9.81, Dimension::ACCELERATION),
        ("90°", PI / 2.0, Dimension::ANGLE),
        ("1 rpm", PI / 30.0, Dimension::ANGULAR_SPEED),
        ("1.989e30 kg", 1.989e30, Dimension::MASS),
        ("5.97×10^24 kg", 5.97e24, Dimension::MASS),
        ("5.97 x 10²⁴ kg", 5.97e24, Dimension::MASS),
        ("−1.6·10^−19 C", -1.6e-19, Dimension::CHARGE),
        ("2 g", 0.002, Dimension::MASS),
        ("1 lb", 0.453_592_37, Dimension::MASS),
        ("3 feet", 0.9144, Dimension::LENGTH),
        ("2 kilometres", 2000.0, Dimension::LENGTH),
        ("1 au", 149_597_870_700.0, Dimension::LENGTH),
        ("2 min", 120.0, Dimension::TIME),
        ("2 years", 63_115_200.0, Dimension::TIME),
        ("5 µs", 5e-6, Dimension::TIME),
        ("4 1/s", 4.0, Dimension::FREQUENCY),
        ("2 N·s/m", 2.0, Dimension::DAMPING),
        ("6.6743e-11 m^3/(kg s^2)", 6.6743e-11, Dimension::GRAVITATION),
        ("250 ml", 0.000_25, Dimension::VOLUME),
        ("2 l", 0.002, Dimension::VOLUME),
        ("1 kg/l", 1000.0, Dimension::DENSITY),
        ("3 Nm", 3.0, Dimension::ENERGY),
        ("3 kNm", 3000.0, Dimension::ENERGY),
        ("300 Ncm", 3.0, Dimension::ENERGY),
        ("3 nm", 3e-9, Dimension::LENGTH),
        ("2 Ns/m", 2.0, Dimension::DAMPING),
        ("2 kgm/s", 2.0, Dimension::MOMENTUM),
        ("2 kgm^2", 2.0, Dimension::INERTIA),
        ("5 Nm²/kg²", 5.0, Dimension::GRAVITATION),
        ("1 kWh", 3.6e6, Dimension::ENERGY),
        ("80%", 0.8, Dimension::NONE),
    ];
    for (text, value, dimension) in cases {
        assert_eq!(constant(text, Some(dimension)), Ok(value), "{text}");
    }
}

#[test]
fn formulas_are_not_quantities() {
    for text in [
        "2", "2*m", "2/s", "2x", "m", "-m", "1 - 2", "2 1", "1e3", "(2) m", "2*10^3*m", "2*10^3/s", "2*10^x",
        "2*10^0.5",
    ] {
        assert_eq!(read_quantity(text, None, |_| true), None, "{text}");
    }
    assert_eq!(constant("1/1920", Some(Dimension::TIME)), Ok(1.0 / 1920.0));
}

#[test]
fn a_wrong_or_doubtful_unit_is_explained() {
    let read = |text, expected| read_quantity(text, expected, |word| word == "g" || word == "m").unwrap();
    let message = |text, expected| read(text, expected).unwrap_err().to_string();
    assert!(message("3 kg", Some(Dimension::LENGTH)).contains("expected a length"));
    assert!(message("2 Hz", Some(Dimension::ANGULAR_SPEED)).contains("rad/s"));
    assert!(message("2m", Some(Dimension::MASS)).contains("`2*m`"));
    for warm in ["20 °C", "20°C", "20 ° C", "20 ℃", "68 °F", "20 degC", "20 degrees Celsius", "4 J/(kg °C)"] {
        assert!(message(warm, None).contains("absolute zero"), "{warm}");
    }
    assert!(message("2g", None).contains("`2*g`"));
    assert!(message("36 km/hourr", None).contains("`hour`"));
    assert_eq!(read("2 g", None).unwrap().value, 0.002);
    assert_eq!(read("2m", Some(Dimension::LENGTH)).unwrap().value, 2.0);
    assert!(constant("1/0", None).is_err() && constant("1e308 km", None).is_err() && constant("[1, 2]", None).is_err());
}

#[test]
fn a_unit_alone_converts_a_column() {
    let unit = Unit::parse(" cm / s ").unwrap();
    assert_eq!((unit.to_si(100_050.0), unit.dimension()), (1000.5, Dimension::SPEED));
    assert!(Unit::parse("").is_err() && Unit::parse("m/").is_err());
}
