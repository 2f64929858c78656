// The columns of the table. Each has:
//   key          its name in fastfca's tables
//   title        its heading, and optionally a subtitle and a description
//   rankingName  optionally, how the summary names it after "ranked by"
//   getValue     (rule, view) => the value to sort by
//   format       value => the cell's text; or else getItems, rule => the cell's items

const MEASURE_PRESENTATIONS = {
  count: {
    title: terms.countTitle,
    subtitle: "with both sides",
    description: `The number of ${terms.record}s that ${terms.verb} both sides of the rule.`,
    format: formatInteger,
  },
  confidence: {
    title: "How often",
    subtitle: "confidence",
    description: `Of the ${terms.record}s with the left side, the share that also ${terms.verb} the right side.`,
    format: formatPercent,
  },
  lift: {
    title: "Against chance",
    subtitle: "lift",
    description: "How many times as often the sides occur together as they would if they were independent.",
    format: formatRatio,
  },
  lift_low: {
    title: "Lift at least",
    rankingName: "the lower bound of the lift",
    subtitle: "lift_low",
    description:
      "A lower bound on the lift at 95% confidence, corrected for the number of possible rules of that length. " +
      `It is far below the lift if a rule rests on few ${terms.record}s.`,
    format: formatRatio,
  },
  gain: {
    title: "Extra value",
    rankingName: "extra value",
    subtitle: `gain, ${terms.gainPeriod}`,
    description: terms.gainDescription,
    format: formatMoney,
  },
  expression: {
    title: "Score",
    rankingName: "a custom score",
    subtitle: "custom ranking",
  },
  support: { format: formatPercent },
  confidence_low: { format: formatPercent },
  confidence_high: { format: formatPercent },
  p_value: { sortsAscendingFirst: true },
};

const SIGNIFICANCE_COLUMN = {
  key: "significant",
  title: "Significant",
  subtitle: "lift_low > 1",
  description:
    "Whether chance is an unlikely explanation for the rule. A significant rule is an association, " +
    "and does not show that one side causes the other.",
  getValue: isSignificant,
  format: (value) => (value ? "yes" : "no"),
};

/** Return the rank from 1. The top rules are numbered consecutively, without the near copies between them. */
function getRank(rule, view) {
  if (view.topRules === null) {
    return rule + 1;
  }
  return view.topRules.indexOf(rule) + 1;
}

function buildItemsetColumn(key, title, getItems) {
  const getValue = (rule) => formatItemset(getItems(rule)).toLowerCase();
  return { key, title, getItems, getValue, sortsAscendingFirst: true };
}

function buildMeasureColumn(key) {
  return {
    key,
    title: key.replaceAll("_", " "),
    description: report.descriptions[key],
    getValue: (rule) => measures[key][rule],
    format: formatNumber,
    ...MEASURE_PRESENTATIONS[key],
  };
}

function buildColumns() {
  const result = [
    { key: "rank", title: "Rank", getValue: getRank, format: formatInteger, sortsAscendingFirst: true },
    buildItemsetColumn("antecedent", terms.antecedentTitle, getAntecedent),
    buildItemsetColumn("consequent", terms.consequentTitle, getConsequent),
  ];
  for (const key of Object.keys(measures)) {
    result.push(buildMeasureColumn(key));
    if (key === "lift_low" && hasSignificance) {
      result.push(SIGNIFICANCE_COLUMN);
    }
  }
  return result;
}

const columns = buildColumns();
