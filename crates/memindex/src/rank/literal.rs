//! Keeps the models from costing a query what it asks for literally: a rare name, its keywords, or a quotation.

/// Keeps a literal match just ahead, and literal matches that are all lifted in their order.
const STEP: f32 = 0.001;

/// Takes the items in their earlier order, each with whether it is a literal match and with its new score. Raises
/// the score of each literal match over those of the other items that it was ahead of.
pub(crate) fn keep_literal_matches_ahead<'a>(items: impl DoubleEndedIterator<Item = (bool, &'a mut f32)>) {
    let mut best_behind = f32::NEG_INFINITY;
    for (is_literal_match, score) in items.rev() {
        if !is_literal_match {
            best_behind = best_behind.max(*score);
        } else if *score <= best_behind {
            best_behind += STEP;
            *score = best_behind;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_match_loses_no_place_to_another_kind_and_gains_none() {
        let mut items = [(false, 9.0), (true, 1.0), (true, 7.0), (true, 2.0), (false, 5.0), (true, 3.0)];
        keep_literal_matches_ahead(items.iter_mut().map(|(is_literal, score)| (*is_literal, score)));
        assert_eq!(items.map(|(_, score)| score), [9.0, 5.0 + STEP + STEP, 7.0, 5.0 + STEP, 5.0, 3.0]);
    }
}
