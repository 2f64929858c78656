// Selecting the best rules without near copies, so that the top rules are refilled when a filter removes some.
// This is `RuleTable.select_diverse`, and tests/rules/test_report.py checks that the two agree.

// From strict to lenient: at least half of the antecedent's items are new, then one is, then any antecedent will do.
const ANTECEDENT_CONDITIONS = [
  (newCount, length) => 2 * newCount >= length,
  (newCount) => newCount > 0,
  () => true,
];

/** Each method walks `candidates`, best first, and adds some until there are `limit` rules. */
class DiverseSelector {
  selectedRules = new Set();
  #limit;
  #usedItemsets = new Set();
  #usedCounts = new Set();
  #usedAntecedentItems = new Set();
  #usedConsequentItems = new Set();

  constructor(limit) {
    this.#limit = limit;
  }

  get isFull() {
    return this.selectedRules.size >= this.#limit;
  }

  /** Add each rule whose itemset and consequent items are all new. */
  addNewConsequents(candidates) {
    this.#addRules(candidates, (rule) => !getConsequent(rule).some((item) => this.#usedConsequentItems.has(item)));
  }

  /** Add rules with new itemsets, preferring new antecedent items. */
  addNewAntecedents(candidates) {
    for (const condition of ANTECEDENT_CONDITIONS) {
      this.#addRules(candidates, (rule) => {
        const antecedent = getAntecedent(rule);
        const newItems = antecedent.filter((item) => !this.#usedAntecedentItems.has(item));
        return condition(newItems.length, antecedent.length);
      });
    }
  }

  addAnyRules(candidates) {
    for (const rule of candidates) {
      if (this.isFull) {
        return;
      }
      this.selectedRules.add(rule);
    }
  }

  #addRules(candidates, isAcceptable) {
    for (const rule of candidates) {
      if (this.isFull) {
        return;
      }
      if (isAcceptable(rule)) {
        this.#addIfNewItemset(rule);
      }
    }
  }

  #addIfNewItemset(rule) {
    const antecedent = getAntecedent(rule);
    const consequent = getConsequent(rule);
    const itemsetKey = [...antecedent, ...consequent].sort().join();
    // With the same consequent, equal counts nearly always mean the same baskets.
    const antecedentCount = report.itemsetCounts[report.antecedents[rule]];
    const countsKey = [report.consequents[rule], measures.count[rule], antecedentCount].join();
    if (this.#usedItemsets.has(itemsetKey) || this.#usedCounts.has(countsKey)) {
      return;
    }
    this.#usedCounts.add(countsKey);
    this.selectedRules.add(rule);
    this.#usedItemsets.add(itemsetKey);
    antecedent.forEach((item) => this.#usedAntecedentItems.add(item));
    consequent.forEach((item) => this.#usedConsequentItems.add(item));
  }
}

/** Return at most `limit` of `rules`. Both are in ranking order. */
function selectDiverseRules(rules, limit) {
  const selector = new DiverseSelector(limit);
  const candidates = rules.filter((rule) => !isRedundant(rule));
  if (report.rankedBy === "lift_low") {
    selector.addNewConsequents(rules.filter(isSignificant));
    selector.addNewAntecedents(candidates.filter(isSignificant));
  }
  selector.addNewConsequents(rules);
  selector.addNewAntecedents(candidates.filter(isSignificant));
  selector.addNewAntecedents(candidates);
  selector.addAnyRules(candidates);
  return rules.filter((rule) => selector.selectedRules.has(rule));
}
