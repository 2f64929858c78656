// The data that writer.py embeds. A rule, an itemset and an item are each an index. Rules are in ranking order.

function parseReportData() {
  const data = JSON.parse(getElement("data").textContent);
  for (const values of Object.values(data.measures)) {
    values.forEach((value, rule) => {
      if (Math.abs(value) === data.infinitySentinel) {
        values[rule] = Math.sign(value) * Infinity;
      }
    });
  }
  return data;
}

const report = parseReportData();
const measures = report.measures;
const allRules = [...report.antecedents.keys()];
const itemNames = report.itemLabels ?? report.itemIds;
// Null if the rules were saved without the number of items, which the significance test needs.
const hasSignificance = report.significantCount !== null;

const ITEM_SEPARATOR = " + ";

function getAntecedent(rule) {
  return report.itemsets[report.antecedents[rule]];
}

function getConsequent(rule) {
  return report.itemsets[report.consequents[rule]];
}

function getSupport(rule) {
  return measures.count[rule] / report.basketCount;
}

function isSignificant(rule) {
  return report.significanceFlags[rule] === 1;
}

function isRedundant(rule) {
  return report.redundancyFlags[rule] === 1;
}

function formatItemset(items, names = itemNames) {
  return items.map((item) => names[item]).join(ITEM_SEPARATOR);
}
