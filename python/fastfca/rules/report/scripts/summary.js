// The parts of the page that no filter changes: the summary and the glossary.

function describeRanking() {
  const column = columns.find(({ key }) => key === report.rankedBy);
  return column.rankingName ?? column.key.replaceAll("_", " ");
}

function describeRuleSet() {
  const ruleCount = formatCount(report.ruleCount, "rule");
  const basketCount = formatCount(report.basketCount, terms.record);
  const sentence = `${ruleCount} from ${basketCount}, ranked by ${describeRanking()}.`;
  if (allRules.length < report.ruleCount) {
    return `${sentence} This page holds the best ${formatInteger(allRules.length)}.`;
  }
  return sentence;
}

function describeSignificance() {
  if (report.ruleCount === 0) {
    return "";
  }
  if (!hasSignificance) {
    return "Significance is unknown: these rules were saved without the number of items. Mine them again to test it.";
  }
  if (report.significantCount === 0) {
    return (
      "No rule is significant. Chance alone could have produced every rule below, however high its lift. " +
      `More ${terms.record}s, or fewer and broader ${terms.item}s, may reveal rules that hold.`
    );
  }
  if (report.ruleCount === 1) {
    return "The rule is significant: chance is an unlikely explanation for it.";
  }
  if (report.significantCount === report.ruleCount) {
    return `All ${formatInteger(report.ruleCount)} rules are significant: chance is an unlikely explanation for them.`;
  }
  const verb = report.significantCount === 1 ? "is" : "are";
  const share = `${formatInteger(report.significantCount)} of ${formatInteger(report.ruleCount)} rules`;
  return `${share} ${verb} significant. The others may be due to chance.`;
}

function describeThreshold() {
  if (report.minCount !== null) {
    const minCount = formatCount(report.minCount, terms.record);
    const minSupport = formatPercent(report.minCount / report.basketCount);
    return `Threshold: a rule occurs in at least ${minCount} (${minSupport}).`;
  }
  if (report.utilityThreshold !== null) {
    return `Threshold: support × mean utility of at least ${formatNumber(report.utilityThreshold)}.`;
  }
  return "";
}

function describeDropped() {
  if (report.dropped.length === 0) {
    return "";
  }
  return `Dropped from the data: ${report.dropped.join("; ")}.`;
}

function renderSummary() {
  document.title = report.title;
  getElement("title").textContent = report.title;
  getElement("summary").textContent = describeRuleSet();
  getElement("threshold").textContent = describeThreshold();
  getElement("dropped").textContent = describeDropped();
  getElement("significance").textContent = describeSignificance();
  getElement("significance").classList.toggle("warning", !report.significantCount);
}

function renderGlossary() {
  const glossary = getElement("glossary");
  for (const { title, description } of columns) {
    if (description !== undefined) {
      appendElement(glossary, "dt", {}, title);
      appendElement(glossary, "dd", {}, description);
    }
  }
}

/** Fill in the terms of the static text. */
function renderTerms() {
  for (const element of document.querySelectorAll("[data-term]")) {
    element.textContent = terms[element.dataset.term];
  }
  const searchPrompt = `Search for ${terms.item}s`;
  getElement("search").placeholder = searchPrompt;
  getElement("search").setAttribute("aria-label", searchPrompt);
}
