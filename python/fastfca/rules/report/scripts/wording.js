// The terms and sentences that differ between a shop's baskets and the rows of a table of values.

const SHOP_TERMS = {
  record: "basket",
  item: "product",
  verb: "contain",
  antecedentTitle: "Customers who buy",
  consequentTitle: "also buy",
  countTitle: "Baskets",
  gainPeriod: "over the whole period",
  gainSubject: "Over the period of the data, the sales beyond chance are worth",
  gainDescription:
    "The money that the right side brought in beyond chance in baskets with the left side, over the whole period " +
    "of the data. It is in the currency of the prices, at each product's typical price and quantity. " +
    "It is not a forecast, and since rules share baskets, their values do not add up.",
};

const TABLE_TERMS = {
  record: "row",
  item: "value",
  verb: "have",
  antecedentTitle: "Rows with",
  consequentTitle: "also have",
  countTitle: "Rows",
  gainPeriod: "over all rows",
  gainSubject: "Over the whole table, the rows beyond chance are worth",
  gainDescription:
    "The utility of the right side, times the number of rows with both sides beyond chance. " +
    "Rules share rows, so their values do not add up.",
};

const terms = report.isTable ? TABLE_TERMS : SHOP_TERMS;

/** Return the sentences that explain one rule. */
function describeRule(rule) {
  const confidence = measures.confidence[rule];
  const lift = measures.lift[rule];
  const consequentSupport = confidence / lift;
  const sentences = [
    `Of the ${terms.record}s with ${formatItemset(getAntecedent(rule))}, ${formatPercent(confidence)} ` +
      `also ${terms.verb} ${formatItemset(getConsequent(rule))}, ` +
      `against ${formatPercent(consequentSupport)} of all ${terms.record}s.`,
    `That is ${formatCount(measures.count[rule], terms.record)}, ` +
      `${formatNumber(lift)} times as many as chance would give.`,
  ];
  if (measures.gain?.[rule] > 0) {
    sentences.push(`${terms.gainSubject} about ${formatMoney(measures.gain[rule])}.`);
  }
  if (isSignificant(rule)) {
    sentences.push("The rule is significant.");
  } else if (hasSignificance) {
    sentences.push("The rule is not significant: it may be due to chance.");
  }
  return sentences.join(" ");
}
