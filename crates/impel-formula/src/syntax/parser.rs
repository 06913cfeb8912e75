//! Builds expressions from tokens by precedence climbing. Chains of operators loop, so only nesting recurses.

use super::lexer::{Kind, Token};
use super::{Expression, Form, MAX_NESTING, Operator};
use crate::{Error, ErrorKind, Span, Unit};

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Nothing,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Power,
}

impl Operator {
    fn binding(self) -> Binding {
        match self {
            Self::Or => Binding::Or,
            Self::And => Binding::And,
            Self::Add | Self::Subtract => Binding::Sum,
            Self::Multiply | Self::Divide => Binding::Product,
            Self::Power => Binding::Power,
            _ => Binding::Comparison,
        }
    }
}

/// The expressions, which are complete only if no error was added.
pub(super) fn parse(text: &str, tokens: &[Token], errors: &mut Vec<Error>) -> Vec<Expression> {
    let mut parser = Parser { text, tokens, next: 0, depth: 0, expressions: Vec::new(), errors };
    if parser.expression(Binding::Nothing).is_some() && parser.peek().kind != Kind::End {
        parser.trailing();
    }
    parser.expressions
}

/// Its methods give an expression's index, or `None` after a mistake that it cannot read past.
struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    next: usize,
    depth: usize,
    expressions: Vec<Expression>,
    errors: &'a mut Vec<Error>,
}

impl<'a> Parser<'a> {
    /// An expression whose operators bind more tightly than `floor`.
    fn expression(&mut self, floor: Binding) -> Option<usize> {
        if self.depth > MAX_NESTING {
            let message = format!("this formula is nested deeper than the limit of {MAX_NESTING} levels");
            let error = Error::new(ErrorKind::Limit, self.peek().span.clone(), message);
            self.errors.push(error.help("name its parts with `let`"));
            return None;
        }
        self.depth += 1;
        let mut left = self.operand()?;
        // The right side of the last comparison, which `a < b < c` uses again.
        let mut compared = None;
        while let Some(operator) = self.operator(floor, left) {
            let binding = operator.binding();
            let right = self.expression(if binding == Binding::Power { Binding::Product } else { binding })?;
            left = match compared {
                Some(middle) if binding == Binding::Comparison => {
                    let second = self.binary(operator, middle, right);
                    self.binary(Operator::And, left, second)
                }
                _ => self.binary(operator, left, right),
            };
            compared = (binding == Binding::Comparison).then_some(right);
        }
        self.depth -= 1;
        Some(left)
    }

    /// Takes the next operator, if it binds more tightly than `floor`. A missing one is reported and read as `*`.
    fn operator(&mut self, floor: Binding, left: usize) -> Option<Operator> {
        match self.peek().kind {
            Kind::Operator(operator) if operator.binding() > floor => {
                self.next += 1;
                Some(operator)
            }
            Kind::Number(_) | Kind::Name | Kind::Quoted | Kind::Open if Binding::Product > floor => {
                self.missing_operator(left);
                Some(Operator::Multiply)
            }
            _ => None,
        }
    }

    fn operand(&mut self) -> Option<usize> {
        let token = self.peek();
        let (start, word) = (token.span.start, self.word(token));
        self.next += 1;
        let form = match token.kind {
            Kind::Operator(Operator::Add) => return self.expression(Binding::Product),
            Kind::Operator(Operator::Subtract) => Form::Negate(self.expression(Binding::Product)?),
            Kind::Not => Form::Not(self.expression(Binding::And)?),
            Kind::Number(value) => Form::Number(value),
            Kind::Name if self.take(Kind::Open) => {
                Form::Call { function: word.to_owned(), arguments: self.list(Kind::Close)? }
            }
            Kind::Name => Form::Name(word.to_owned()),
            Kind::Quoted => Form::Name(word[1..word.len() - 1].to_owned()),
            Kind::OpenSquare => Form::Vector(self.list(Kind::CloseSquare)?),
            Kind::Open => {
                let inner = self.group(token)?;
                return self.suffixes(inner, start);
            }
            _ => return self.missing_value(token),
        };
        let operand = self.push(form, start);
        self.suffixes(operand, start)
    }

    /// Any `.member`, `[index]` and raised exponents after an operand.
    fn suffixes(&mut self, mut owner: usize, start: usize) -> Option<usize> {
        loop {
            let token = self.peek();
            let form = if self.take(Kind::Dot) {
                let member = self.word(self.peek()).to_owned();
                if !self.take(Kind::Name) {
                    return self.fail(token.span.clone(), "a name must follow `.`", Some("for example `pos.x`".into()));
                }
                Form::Member { owner, member }
            } else if self.take(Kind::OpenSquare) {
                let index = self.expression(Binding::Nothing)?;
                self.close(token, Kind::CloseSquare)?;
                Form::Index { owner, index }
            } else if let Kind::Superscript(exponent) = token.kind {
                self.next += 1;
                Form::Binary(Operator::Power, owner, self.push(Form::Number(exponent), token.span.start))
            } else {
                return Some(owner);
            };
            owner = self.push(form, start);
        }
    }

    fn group(&mut self, open: &Token) -> Option<usize> {
        let inner = self.expression(Binding::Nothing)?;
        if self.peek().kind == Kind::Comma {
            return self.stray_comma();
        }
        self.close(open, Kind::Close)?;
        self.expressions[inner].span = open.span.start..self.previous().span.end;
        Some(inner)
    }

    /// The items after an opening bracket.
    fn list(&mut self, close: Kind) -> Option<Vec<usize>> {
        let open = self.previous();
        let mut items = Vec::new();
        while self.peek().kind != close {
            items.push(self.expression(Binding::Nothing)?);
            if !self.take(Kind::Comma) {
                break;
            }
        }
        self.close(open, close)?;
        Some(items)
    }

    fn close(&mut self, open: &Token, close: Kind) -> Option<()> {
        let (found, wanted) = (self.peek(), if close == Kind::Close { ")" } else { "]" });
        match found.kind {
            _ if self.take(close) => Some(()),
            Kind::End => {
                let message = format!("this `{}` is never closed", self.word(open));
                self.fail(open.span.clone(), message, Some(format!("add `{wanted}`")))
            }
            _ => self.fail(found.span.clone(), format!("expected `{wanted}`, but found `{}`", self.word(found)), None),
        }
    }

    fn trailing(&mut self) -> Option<usize> {
        let token = self.peek();
        let problem = match token.kind {
            Kind::Comma => return self.stray_comma(),
            Kind::Close | Kind::CloseSquare => "closes nothing",
            _ => "cannot stand here",
        };
        self.fail(token.span.clone(), format!("this `{}` {problem}", self.word(token)), None)
    }

    fn stray_comma(&mut self) -> Option<usize> {
        let (before, comma, after) = (self.previous(), self.peek(), &self.tokens[self.next + 1]);
        let (whole, fraction) = (self.word(before), self.word(after));
        let digits = |word: &str| word.starts_with(|c: char| c.is_ascii_digit()) && !word.contains('.');
        if digits(whole) && digits(fraction) && before.span.end + 1 == after.span.start {
            let grouped =
                if fraction.len() == 3 { format!(", or `{whole}{fraction}` for thousands") } else { String::new() };
            let help = format!("write decimals with a point, as in `{whole}.{fraction}`{grouped}");
            return self.fail(before.span.start..after.span.end, "a number cannot contain a comma", Some(help));
        }
        self.fail(
            comma.span.clone(),
            "this `,` is in no list",
            Some("write a vector in square brackets: `[a, b]`".into()),
        )
    }

    fn missing_value(&mut self, token: &Token) -> Option<usize> {
        match token.kind {
            Kind::End if self.tokens.len() == 1 => self.fail(0..self.text.len(), "the formula is empty", None),
            Kind::End => {
                let last = &self.tokens[self.tokens.len() - 2];
                self.fail(last.span.clone(), format!("a value must follow `{}`", self.word(last)), None)
            }
            _ => self.fail(token.span.clone(), format!("expected a value, but found `{}`", self.word(token)), None),
        }
    }

    fn missing_operator(&mut self, left: usize) {
        let (before, after) = (self.previous(), self.peek());
        let (first, second) = (self.word(before), self.word(after));
        let product = format!("write `{first}*{second}`");
        let (message, help) = match (before.kind, after.kind) {
            (Kind::Number(_), Kind::Number(_)) => {
                ("two numbers stand side by side", "put an operator or `,` between them".into())
            }
            (Kind::Number(_), Kind::Name) if Unit::parse(second).is_ok() => (
                "an operator is missing, or a unit is inside a formula",
                format!(
                    "{product} for a product; a quantity such as \"{first} {second}\" must stand alone, so give it a name as a param"
                ),
            ),
            (Kind::Number(_), Kind::Name) => match Unit::nearest(second).filter(|_| second.len() > 1) {
                Some(unit) => (
                    "an operator is missing, or this unit is unknown",
                    format!("{product}, or did you mean the unit `{unit}`?"),
                ),
                None => ("an operator is missing", product),
            },
            (Kind::Name, _)
                if matches!(self.expressions[left].form, Form::Name(_)) && crate::Function::named(first).is_some() =>
            {
                ("a function needs brackets", format!("write `{first}({second})`"))
            }
            _ => ("an operator is missing", product),
        };
        self.errors.push(Error::new(ErrorKind::Syntax, before.span.start..after.span.end, message).help(help));
    }

    fn fail<T>(&mut self, span: Span, message: impl Into<String>, help: Option<String>) -> Option<T> {
        self.errors.push(Error::new(ErrorKind::Syntax, span, message).maybe_help(help));
        None
    }

    fn binary(&mut self, operator: Operator, left: usize, right: usize) -> usize {
        self.push(Form::Binary(operator, left, right), self.expressions[left].span.start)
    }

    /// Adds an expression that ends with the last token taken.
    fn push(&mut self, form: Form, start: usize) -> usize {
        self.expressions.push(Expression { form, span: start..self.previous().span.end });
        self.expressions.len() - 1
    }

    fn take(&mut self, kind: Kind) -> bool {
        let found = self.peek().kind == kind;
        self.next += usize::from(found);
        found
    }

    fn peek(&self) -> &'a Token {
        &self.tokens[self.next]
    }

    fn previous(&self) -> &'a Token {
        &self.tokens[self.next - 1]
    }

    fn word(&self, token: &Token) -> &'a str {
        &self.text[token.span.clone()]
    }
}
