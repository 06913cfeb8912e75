//! Guesses which word was meant.

/// No one mistypes a word this long, and comparing costs the product of the lengths.
const LONGEST_WORD: usize = 100;

/// The candidate that `word` is most likely a slip for, if any is close. At a tie, the first wins.
///
/// Case is ignored. A third of the letters may be wrong, or one word may be the start of the other.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let length = word.chars().count();
    if length > LONGEST_WORD {
        return None;
    }
    let allowed = (length / 3).max(1);
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let other = candidate.chars().count();
        if other > LONGEST_WORD {
            return None;
        }
        let distance = strsim::osa_distance(&word, &candidate);
        let shortened = length.min(other) >= 3 && (candidate.starts_with(&word) || word.starts_with(&candidate));
        let similar = distance <= allowed && distance < length.max(other);
        (similar || shortened).then(|| (distance, candidate.chars().next() != word.chars().next()))
    };
    let scored = candidates.into_iter().filter_map(|candidate| Some((score(candidate)?, candidate)));
    scored.min_by_key(|&(score, _)| score).map(|(_, candidate)| candidate)
}

/// "did you mean …?", if any candidate is close.
pub(crate) fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, candidates).map(|meant| format!("did you mean `{meant}`?"))
}
