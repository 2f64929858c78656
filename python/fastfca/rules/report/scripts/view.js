// Filtering and sorting: from the reader's settings to the rules to display.

const PAGE_SIZE = 50;

const searchTexts = itemNames.map((name, item) => normalizeText(`${name} ${report.itemIds[item]}`));

/** Return a predicate that tests whether either side of a rule has an item that satisfies `isMatchingItem`. */
function buildItemPredicate(isMatchingItem) {
  // There are far fewer items and itemsets than rules, so each is tested once.
  const itemMask = itemNames.map((_, item) => isMatchingItem(item));
  const itemsetMask = report.itemsets.map((items) => items.some((item) => itemMask[item]));
  return (rule) => itemsetMask[report.antecedents[rule]] || itemsetMask[report.consequents[rule]];
}

function filterRules(settings) {
  let rules = allRules;
  if (settings.significantOnly) {
    rules = rules.filter(isSignificant);
  }
  if (settings.hiddenItems.size > 0) {
    const hasHiddenItem = buildItemPredicate((item) => settings.hiddenItems.has(item));
    rules = rules.filter((rule) => !hasHiddenItem(rule));
  }
  const searchWords = normalizeText(settings.query).match(/\S+/g) ?? [];
  for (const word of searchWords) {
    rules = rules.filter(buildItemPredicate((item) => searchTexts[item].includes(word)));
  }
  return rules;
}

/** Compare two sort keys. Null is last in both directions. */
function compareKeys(first, second, isDescending) {
  if (first === second) {
    return 0;
  }
  if (first === null) {
    return 1;
  }
  if (second === null) {
    return -1;
  }
  const order = first < second ? -1 : 1;
  return isDescending ? -order : order;
}

/** Return `view.rules` sorted by a column. The sort is stable, so ties stay in ranking order. */
function sortRules(view, settings) {
  const keys = view.rules.map((rule) => settings.sortColumn.getValue(rule, view));
  const order = [...keys.keys()];
  order.sort((first, second) => compareKeys(keys[first], keys[second], settings.isDescending));
  return order.map((index) => view.rules[index]);
}

/**
 * Return the view for `settings`:
 *   matchingRules  the rules that pass the filters, in ranking order
 *   topRules       the best of those without near copies, or null if the table lists all of them
 *   rules          the rows of the table on all pages, in display order
 */
function buildView(settings) {
  const matchingRules = filterRules(settings);
  let topRules = null;
  if (settings.topOnly) {
    const isFiltered = matchingRules.length < allRules.length;
    // The embedded selection also covers the rules that a truncated report omits.
    topRules = isFiltered ? selectDiverseRules(matchingRules, report.topRuleCount) : report.topRules;
  }
  const view = { matchingRules, topRules, rules: topRules ?? matchingRules };
  return { ...view, rules: sortRules(view, settings) };
}

function getPageRules(view, pageIndex) {
  const start = pageIndex * PAGE_SIZE;
  return view.rules.slice(start, start + PAGE_SIZE);
}
