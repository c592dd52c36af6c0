//! Numbers that come as text with their units, such as "1.2s" against a limit of "250ms".

use rust_decimal::prelude::ToPrimitive;

use crate::formats::quantity::{Quantity, Unit};
use crate::v1::{self, limit::Bound};
use crate::wire::{Refusal, check};
use crate::words::quoted;

/// Turns each into a plain number of one unit. Gives that unit's name, if it is a size or a time.
pub(super) fn convert(request: &mut v1::SearchRequest) -> Result<String, Refusal> {
    let bound = request.limit.as_mut().and_then(|limit| limit.bound.as_mut());
    if request.measurement_unit.is_empty() {
        let first = match &bound {
            Some(Bound::AtMostText(text) | Bound::AtLeastText(text)) => Some(text),
            Some(_) => None,
            None => request.probes.iter().find_map(|probe| probe.readings.first()),
        };
        let first = first.and_then(|text| text.trim().parse::<Quantity>().ok());
        request.measurement_unit = first.map(|first| first.unit.to_string()).unwrap_or_default();
    }
    // Any other unit, such as "rps", is only a label.
    let unit = Unit::named(&request.measurement_unit).unwrap_or_default();
    if let Some(bound) = bound {
        *bound = match &*bound {
            Bound::AtMostText(text) => Bound::AtMost(number("limit.at_most_text", text, &unit)?),
            Bound::AtLeastText(text) => Bound::AtLeast(number("limit.at_least_text", text, &unit)?),
            plain => plain.clone(),
        };
    }
    for (index, probe) in request.probes.iter_mut().enumerate() {
        for text in &probe.readings {
            probe.measurements.push(number(&format!("probes[{index}].readings"), text, &unit)?);
        }
    }
    Ok(unit.to_string())
}

fn number(path: &str, text: &str, unit: &Unit) -> Result<f64, Refusal> {
    let invalid = |rule: &str| check::invalid(path, quoted(text), rule);
    let quantity = text.trim().parse::<Quantity>().map_err(|rule| invalid(&rule))?;
    quantity.in_unit(unit).and_then(|number| number.to_f64()).ok_or_else(|| {
        if unit.is_none() {
            invalid("must have no unit, as the search has none")
        } else {
            invalid(&format!("must convert to {unit}"))
        }
    })
}
