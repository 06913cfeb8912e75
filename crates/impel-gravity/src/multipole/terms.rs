//! The terms of a Taylor series in three variables, and tables of how they combine.
//!
//! A term is a triple of powers **n**, of degree |**n**|. Terms are numbered by rising degree. The kernels unroll these
//! tables with `seq!`, which needs their lengths as literals; each table checks its own when it is built.

/// The highest degree of the potential's series.
pub const ORDER: usize = 5;

/// The terms up to [`ORDER`].
pub const TERMS: usize = up_to(ORDER);

/// The terms of a source's moments. Those of degree [`ORDER`] would add nothing to a force.
pub const MOMENTS: usize = up_to(ORDER - 1);

/// The first moment that is stored: about the centre of mass, the monopole is 1 and the dipole 0.
pub const FIRST_MOMENT: usize = up_to(1);

/// How many terms have at most this degree.
const fn up_to(degree: usize) -> usize {
    (degree + 1) * (degree + 2) * (degree + 3) / 6
}

pub const fn number([x, y, z]: [usize; 3]) -> usize {
    let degree = x + y + z;
    degree * (degree + 1) * (degree + 2) / 6 + (y + z) * (y + z + 1) / 2 + z
}

const POWERS: [[usize; 3]; TERMS] = {
    let mut powers = [[0; 3]; TERMS];
    let mut code = 0;
    while code < (ORDER + 1).pow(3) {
        let term = [code % (ORDER + 1), code / (ORDER + 1) % (ORDER + 1), code / (ORDER + 1).pow(2)];
        if term[0] + term[1] + term[2] <= ORDER {
            powers[number(term)] = term;
        }
        code += 1;
    }
    powers
};

pub const fn degree(term: usize) -> usize {
    POWERS[term][0] + POWERS[term][1] + POWERS[term][2]
}

/// The term whose power along an axis differs by `change`.
pub const fn along(term: usize, axis: usize, change: isize) -> usize {
    let mut powers = POWERS[term];
    powers[axis] = powers[axis].saturating_add_signed(change);
    number(powers)
}

/// How a term is built from lower ones.
#[derive(Clone, Copy)]
pub struct Ancestry {
    /// The axis with the least power that is not zero.
    pub axis: usize,
    pub power: usize,
    /// With that power less by one.
    pub parent: usize,
    /// With that power less by two, if it is at least two.
    pub grandparent: usize,
}

pub const fn ancestry(term: usize) -> Ancestry {
    let powers = POWERS[term];
    let (mut axis, mut other) = (0, 1);
    while other < 3 {
        if powers[axis] == 0 || (powers[other] != 0 && powers[other] < powers[axis]) {
            axis = other;
        }
        other += 1;
    }
    Ancestry { axis, power: powers[axis], parent: along(term, axis, -1), grandparent: along(term, axis, -2) }
}

/// One product of T(**n**) = Σ Q(**m**)·D(**n** + **m**).
#[derive(Clone, Copy)]
pub struct Product {
    pub local: usize,
    pub moment: usize,
    pub derivative: usize,
    /// Whether it completes its sum.
    pub is_last: bool,
}

/// Every product, sum by sum. Each sum starts with the monopole.
pub const PRODUCTS: [Product; 336] = {
    let mut table = [Product { local: 0, moment: 0, derivative: 0, is_last: false }; 336];
    let (mut count, mut local) = (0, 0);
    while local < TERMS {
        let mut moment = 0;
        while moment < MOMENTS && degree(local) + degree(moment) <= ORDER {
            let (n, m) = (POWERS[local], POWERS[moment]);
            let derivative = number([n[0] + m[0], n[1] + m[1], n[2] + m[2]]);
            table[count] = Product { local, moment, derivative, is_last: false };
            count += 1;
            moment = if moment == 0 { FIRST_MOMENT } else { moment + 1 };
        }
        table[count - 1].is_last = true;
        local += 1;
    }
    assert!(count == table.len());
    table
};

/// Two terms that differ by `power` along `axis`.
#[derive(Clone, Copy)]
pub struct Shift {
    pub low: usize,
    pub high: usize,
    pub axis: usize,
    pub power: usize,
}

/// Every such pair, axis by axis and by rising `low`: an order in which a series can move its centre in place.
pub const SHIFTS: [Shift; 210] = {
    let mut table = [Shift { low: 0, high: 0, axis: 0, power: 0 }; 210];
    let (mut count, mut code) = (0, 0);
    while code < 3 * TERMS {
        let (axis, low, mut power) = (code / TERMS, code % TERMS, 1);
        while degree(low) + power <= ORDER {
            table[count] = Shift { low, high: along(low, axis, power as isize), axis, power };
            count += 1;
            power += 1;
        }
        code += 1;
    }
    assert!(count == table.len());
    table
};

const _: () = assert!(TERMS == 56 && MOMENTS == 35, "the kernels unroll these counts");
