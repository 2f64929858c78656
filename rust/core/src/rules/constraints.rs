//! The conditions that a generated rule must satisfy.

/// Restricts which splits of an itemset become rules.
pub struct RuleConstraints<'a> {
    /// By item, whether it may be in an antecedent.
    pub antecedent_mask: &'a [bool],
    /// By item, whether it may be in a consequent.
    pub consequent_mask: &'a [bool],
    /// The maximum number of items in a consequent.
    pub max_consequent: usize,
    pub min_confidence: f64,
}

impl RuleConstraints<'_> {
    /// Returns whether every item may be on either side of a rule.
    pub(super) fn allows_all_items(&self) -> bool {
        !self.antecedent_mask.contains(&false) && !self.consequent_mask.contains(&false)
    }

    /// Returns the largest antecedent count at which a rule with `rule_count` reaches `min_confidence`, or 0.
    ///
    /// Testing a rule is then one integer comparison, and no division.
    pub(super) fn compute_max_antecedent_count(&self, rule_count: u32) -> u32 {
        let rule_count = f64::from(rule_count);
        let estimate = if self.min_confidence > 0.0 { (rule_count / self.min_confidence) as u32 } else { u32::MAX };
        // A correctly rounded quotient equals the threshold whenever the exact one does.
        let is_confident = |&antecedent_count: &u32| rule_count / f64::from(antecedent_count) >= self.min_confidence;
        // Rounding can put the estimate off by one in either direction.
        let mut candidate_counts = estimate.saturating_sub(1)..=estimate.saturating_add(1);
        candidate_counts.rfind(is_confident).unwrap_or(0)
    }
}
